"""Reads how one record relates to another, in languages other than English."""

from decisis.records.documents import LinkKind


def foreign_relation(skeleton: str) -> LinkKind | None:
    """Return the relation that a sentence states."""
    return None
