"""Recognises the records and agent files that have moved to another path."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from decisis.readers.file_names import parse_name
from decisis.records.documents import Document
from decisis.text.rewording import likeness

# How alike two records must be to be one. The less their file names agree, the more their texts must.
_WITH_SAME_NAME, _WITH_SAME_NUMBER_OR_SLUG, _OTHERWISE = 0.3, 0.6, 0.9


@lru_cache(maxsize=4096)
def slug_of(ref: str) -> str:
    """Return a record's file name without its number and extension."""
    return re.sub(r"^(?:adr)?[\W\d_]*", "", _name_of(ref).lower())


def pair_moves(gone: Mapping[str, Sequence[Document]], fresh: Iterable[Document]) -> dict[str, str]:
    """Return the ref that each new file had before, by its new ref.

    `gone` gives what each vanished file last held, if that is known, and `fresh` the new files' documents.
    """
    arrived: dict[str, list[Document]] = {}
    for document in fresh if gone else ():
        arrived.setdefault(document.ref, []).append(document)
    moved: dict[str, str] = {}
    # Most files keep their names, and comparing every text with every other is slow.
    for by_name in (True, False):
        olds, news = gone.keys() - set(moved.values()), arrived.keys() - moved.keys()
        pairs = ((old, new) for old in olds for new in news if not by_name or slug_of(old) == slug_of(new))
        scored = [(_score(old, gone[old], new, arrived[new]), old, new) for old, new in pairs]
        for score, old, new in sorted(scored, key=lambda each: (-each[0], each[1:])):
            if score and new not in moved and old not in moved.values():
                moved[new] = old
    return moved


def marked(documents: Iterable[Document], moved: Mapping[str, str]) -> list[Document]:
    """Return the documents, each with the ref that its file has moved from."""
    return [
        each if each.moved_from == moved.get(each.ref) else replace(each, moved_from=moved.get(each.ref))
        for each in documents
    ]


def _score(old: str, before: Sequence[Document], new: str, after: Sequence[Document]) -> float:
    """Return how likely it is that the new file continues the old one, or 0 if it does not."""
    same_name, same_slug = _name_of(old) == _name_of(new), slug_of(old) == slug_of(new) != ""
    if not before:
        return 0.2 if same_name else 0.1 if same_slug else 0
    if before[0].kind != after[0].kind:
        return 0
    if before[0].kind == "rule":
        shared = {each.key for each in before} & {each.key for each in after}
        return len(shared) / len(before)
    number = parse_name(old).number
    needed = _OTHERWISE
    if same_name:
        needed = _WITH_SAME_NAME
    elif same_slug or (number is not None and number == parse_name(new).number):
        needed = _WITH_SAME_NUMBER_OR_SLUG
    alike = likeness(before[0].text[:2000], after[0].text[:2000])
    return alike + 1 - needed if alike >= needed else 0


def _name_of(ref: str) -> str:
    path = PurePosixPath(ref)
    return path.parent.name if path.stem.lower() in ("index", "readme") else path.stem
