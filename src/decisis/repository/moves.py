"""Recognises a tracked file, or a rule, that has moved to another path."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from decisis.records.documents import Document


class Marks(NamedTuple):
    """What a document is recognised by after a move, the strongest first. An empty mark matches nothing."""

    name: str
    """A record's file name without its extension, or a rule's key."""
    text: str = ""
    slug: str = ""
    """The file name without the record's number."""


def marks_of(ref: str, key: str, document: Document | None) -> Marks:
    """Return the marks of the record at `ref`, or of its rule `key`. The text needs the `document`."""
    if key:
        return Marks(key)
    path = PurePosixPath(ref)
    name = path.parent.name if path.stem.lower() in ("index", "readme") else path.stem
    return Marks(name, document.text if document else "", re.sub(r"^(?:adr)?[\W\d_]*", "", name.lower()))


def pair_moves(
    gone: dict[str, tuple[str, str]], fresh: Sequence[Document], last_read: dict[str, Document]
) -> dict[Document, str]:
    """Return the vanished entry that each new document continues, by the strongest mark that only they share.

    `gone` gives the ref and key of each vanished entry, and `last_read` what each ref last held.
    """
    left = {entry: marks_of(ref, key, last_read.get(ref)) for entry, (ref, key) in gone.items()}
    arrived = {document: marks_of(document.ref, document.key, document) for document in fresh} if left else {}
    moved = {}
    for strength in range(len(Marks._fields)):
        for entry, marks in list(left.items()):
            mark = marks[strength]
            matching = [document for document, theirs in arrived.items() if mark and theirs[strength] == mark]
            if len(matching) == 1 and sum(other[strength] == mark for other in left.values()) == 1:
                moved[matching[0]] = entry
                del left[entry], arrived[matching[0]]
    return moved
