"""Groups the documents that are one decision in several places."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Sequence

from decisis.records.documents import Document, Edge
from decisis.store.index.continuing import repository_of
from decisis.text.rewording import same_meaning

Place = tuple[str, str]
"""A file's ref, and the key of a document in it."""


def twins(documents: Sequence[Document], edges: Sequence[Edge], *, typos: bool) -> list[list[Document]]:
    """Return each group of one repository's documents that say the same, the original first.

    Other records must say the same of them too. With `typos`, the wordings may differ by those.
    """
    at = {each.place: each for each in documents}
    fates = _fates(at, edges)
    names: dict[Hashable, int] = {}
    group_of = {
        place: names.setdefault((repository_of(each.ref), each.content, fates[place]), len(names))
        for place, each in at.items()
    }
    joined: dict[int, int] = {}

    def root(place: Place) -> int:
        group = group_of[place]
        while group in joined:
            group = joined[group]
        return group

    for edge in (each for each in edges if typos and each.relation == "copies"):
        copy, original = (edge.source, edge.source_key), (edge.target, edge.target_key)
        is_apart = root(copy) != root(original)
        if is_apart and fates[copy] == fates[original] and _differ_in_typos(at[copy], at[original]):
            joined[root(copy)] = root(original)
    groups: dict[int, list[Document]] = defaultdict(list)
    for place, each in at.items():
        groups[root(place)].append(each)
    return [sorted(group, key=lambda each: each.precedence) for group in groups.values() if len(group) > 1]


def _fates(at: dict[Place, Document], edges: Sequence[Edge]) -> dict[Place, frozenset[Hashable]]:
    """Return, for each document, what the records that supersede or amend it say, or may."""
    said: dict[Place, set[Hashable]] = defaultdict(set)
    for edge in edges:
        if edge.relation not in ("mentions", "copies"):
            later = at[edge.source, edge.source_key]
            said[edge.target, edge.target_key].add((edge.relation, later.title, later.status, edge.claims))
    sweeping: dict[str, set[Hashable]] = defaultdict(set)
    for each in at.values():
        if any(link.relation == "supersedes_all" for link in each.links):
            sweeping[posixpath.dirname(each.ref)].add((each.number, each.status, each.title))
    return {
        place: frozenset(
            (*said[place], *(sweeping[posixpath.dirname(each.ref)] if each.kind == "adr" else ()))
        )
        for place, each in at.items()
    }


def _differ_in_typos(one: Document, other: Document) -> bool:
    if one.kind == "rule":
        return same_meaning(one.text, other.text)
    return (one.status, len(one.claims)) == (other.status, len(other.claims)) and all(
        ours.role == theirs.role and (ours.text == theirs.text or same_meaning(ours.text, theirs.text))
        for ours, theirs in zip(one.claims, other.claims, strict=True)
    )
