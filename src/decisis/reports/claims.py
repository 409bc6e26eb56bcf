"""Splits a conflict into its pairs of claims, for the surfaces that show each."""

from dataclasses import replace

from decisis.records.entries import Conflict


def claim_pairs(conflict: Conflict) -> list[Conflict]:
    """Return one conflict, with no `more`, for each pair of claims on which the two entries disagree."""
    first = replace(conflict, more=[])
    return [first, *(replace(first, **vars(each)) for each in conflict.more)]
