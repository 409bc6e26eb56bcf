"""Recognises the records and agent files that have moved to another path."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from decisis.readers.file_names import parse_name
from decisis.records.documents import Document
from decisis.records.events import Track
from decisis.text.rewording import likeness
from decisis.text.words import terms

# How alike two records must be to be one. The less their file names agree, the more their texts must.
# A later record on the same subject has another number, so a renumbered one must say the same.
_WITH_SAME_NAME, _WITH_SAME_NUMBER_OR_SLUG, _UNNUMBERED, _RENUMBERED = 0.3, 0.6, 0.9, 1.0
_SHARED_RULES = 0.5


@lru_cache(maxsize=4096)
def slug_of(ref: str) -> str:
    """Return a record's file name without its number and extension."""
    return re.sub(r"^(?:adr)?[\W\d_]*", "", _name_of(ref).lower())


def pair_moves(gone: Mapping[str, Sequence[Document]], fresh: Iterable[Document]) -> dict[str, str]:
    """Return the ref that each new file had before, by its new ref.

    `gone` gives what each vanished file last held, if that is known, and `fresh` the new files' documents.
    """
    arrived = _by_ref(fresh if gone else ())
    scored = [(_score(old, gone[old], new, arrived[new]), old, new) for old in gone for new in arrived]
    return _best_pairs(scored)


def pair_by_hashes(tracks: Iterable[Track], fresh: Iterable[Document]) -> dict[str, str]:
    """Return what `pair_moves` does, where only the journal's hashes tell what the vanished files held."""
    held: dict[str, set[str]] = {}
    for track in tracks:
        held.setdefault(track.ref, set()).add(track.key or track.judged)
    found = {ref: {each.key or each.version for each in read} for ref, read in _by_ref(fresh).items()}
    shares = ((len(held[old] & found[new]) / len(held[old]), old, new) for old in held for new in found)
    return _best_pairs(each for each in shares if each[0] >= _SHARED_RULES)


def marked(documents: Iterable[Document], moved: Mapping[str, str]) -> list[Document]:
    """Return the documents, each with the ref that its file has moved from."""
    return [
        each if each.moved_from == moved.get(each.ref) else replace(each, moved_from=moved.get(each.ref))
        for each in documents
    ]


def _by_ref(documents: Iterable[Document]) -> dict[str, list[Document]]:
    found: dict[str, list[Document]] = {}
    for document in documents:
        found.setdefault(document.ref, []).append(document)
    return found


def _best_pairs(scored: Iterable[tuple[float, str, str]]) -> dict[str, str]:
    """Return the old ref for each new one, given (score, old, new). Each ref is used once."""
    moved: dict[str, str] = {}
    for _, old, new in sorted((each for each in scored if each[0]), key=lambda each: (-each[0], each[1:])):
        if new not in moved and old not in moved.values():
            moved[new] = old
    return moved


def _score(old: str, before: Sequence[Document], new: str, after: Sequence[Document]) -> float:
    """Return how likely it is that the new file continues the old one, or 0 if it does not."""
    if not before:
        return 0.2 if _name_of(old) == _name_of(new) else 0.1 if slug_of(old) == slug_of(new) != "" else 0
    if before[0].kind != after[0].kind:
        return 0
    if before[0].key or after[0].key:
        shared = len({each.key for each in before} & {each.key for each in after}) / len(before)
        return shared if shared >= _SHARED_RULES else 0
    needed, texts = _likeness_needed(old, new), (before[0].text[:2000], after[0].text[:2000])
    ours, theirs = map(_terms, texts)
    # Comparing every text with every other in full is slow.
    if 2 * len(ours & theirs) < (needed - 0.3) * (len(ours) + len(theirs)):
        return 0
    alike = likeness(*texts)
    return alike + 1 - needed if alike >= needed else 0


def _likeness_needed(old: str, new: str) -> float:
    one, other = parse_name(old).number, parse_name(new).number
    if _name_of(old) == _name_of(new):
        return _WITH_SAME_NAME
    if one is not None and other is not None:
        return _WITH_SAME_NUMBER_OR_SLUG if one == other else _RENUMBERED
    return _WITH_SAME_NUMBER_OR_SLUG if slug_of(old) == slug_of(new) != "" else _UNNUMBERED


@lru_cache(maxsize=1024)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=4096)
def _name_of(ref: str) -> str:
    path = PurePosixPath(ref)
    return path.parent.name if path.stem.lower() in ("index", "readme") else path.stem
