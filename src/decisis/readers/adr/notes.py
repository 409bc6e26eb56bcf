"""Finds the part of a decision that a note such as "Superseded by ADR 9" stands beside."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import Block
from decisis.readers.status_words import SUPERSEDED
from decisis.records.documents import RecordLink

_OPENS_A_NOTE = re.compile(r"\W*(?:note|nb|update|edit|amendment|warning|important|caution)\b", re.I)
_IS_ALL_NOTE = re.compile(
    rf"{_OPENS_A_NOTE.pattern}|\W*(?:\w+ )?(?:{SUPERSEDED})"
    rf"|\W*(?:this|these|the) (?:(?!\. ).){{0,60}} (?:{SUPERSEDED})",
    re.I,
)
TELLS_OF_A_LATER = re.compile(rf"\W*(?:\w+ )?(?:{SUPERSEDED}|amended)[\w -]{{0,9}} by\b", re.I)
_POINTS_DOWN = re.compile(r"\b(?:below|following|next)\b", re.I)
_WHOLE_SECTION = re.compile(r"\bthis (?:sub-?)?section\b", re.I)
_REACH = 200
_BARE_NOTE = 5
NOWHERE = (0, 0)
"""The lines of a part that is not known, or that is outside the decision."""


def is_note(item: PlacedBlock) -> bool:
    """Return whether a block is a remark on the record itself: a banner, a quote or a labelled note."""
    return item.part == "header" or item.block.quoted or bool(_OPENS_A_NOTE.match(item.block.text))


def without_notes(placed: Sequence[PlacedBlock], links: Iterable[RecordLink]) -> list[PlacedBlock]:
    """Return the blocks, with each that only tells of a later record as context, and no decision."""
    lines = {link.line for link in links if link.relation.endswith("_by")}

    def is_all_note(item: PlacedBlock) -> bool:
        block = item.block
        is_worded_so = block.quoted or _OPENS_A_NOTE.match(block.text) or TELLS_OF_A_LATER.match(block.text)
        return bool(is_worded_so) and not lines.isdisjoint(range(block.line, last_line(block) + 1))

    decides = ("decision", "proposal", "body", "header")
    return [
        replace(item, part="context") if item.part in decides and is_all_note(item) else item
        for item in placed
    ]


def last_line(block: Block) -> int:
    """Return the line on which a block ends."""
    return block.line + block.text.count("\n")


def noted_lines(placed: Sequence[PlacedBlock], at: int) -> tuple[int, int] | None:
    """Return the lines that the block at `at` is a note on, or None if it may speak of the whole record."""
    note = placed[at]
    if note.part not in ("decision", "proposal", "body", "consequence") or not note.heading:
        return None
    near = placed[max(0, at - _REACH) : at + _REACH]
    meant = _meant(placed, at)
    rest = [
        item
        for item in near
        if item.part in ("decision", "proposal", "body") and item.block.kind != "heading" and item is not note
    ]
    if meant is None or all(any(item is each for each in meant) for item in rest):
        return None
    return (meant[0].block.line, last_line(meant[-1].block)) if meant else NOWHERE


def _meant(placed: Sequence[PlacedBlock], at: int) -> Sequence[PlacedBlock] | None:
    """Return the blocks that a note speaks of: none if that is unclear, and None for the whole record."""
    note, before, after = placed[at], placed[at - 1], placed[at + 1 : at + 2]
    block = note.block
    if block.kind != "heading" and not _IS_ALL_NOTE.match(block.text):
        # What follows a bare note may be the new decision, or the rest of the old one.
        inner = (each.flat for each in block.sentences()[1:-1])
        is_unclear = any(TELLS_OF_A_LATER.match(each) and len(each.split()) <= _BARE_NOTE for each in inner)
        return [] if is_unclear else [note]
    if block.kind == "item" and block.text.startswith("("):
        return []  # It is what is left of an item that was struck out.
    if block.kind == "heading" or before.block.kind == "heading" or _WHOLE_SECTION.search(block.text):
        return _section(placed, at)
    if _POINTS_DOWN.search(block.text):
        return after
    is_last = not after or (after[0].block.kind == "heading" and part_named(after[0].block.text))
    if is_last and not block.quoted and block.kind != "item" and not _OPENS_A_NOTE.match(block.text):
        return None  # A line at the end of a section of the template is where teams put a status.
    if note.part == "consequence" and not block.quoted:
        return None
    # Below a list, it may be about the last item or all of them.
    return [before] if before.block.kind != "item" or block.kind == "item" else []


def _section(placed: Sequence[PlacedBlock], at: int) -> Sequence[PlacedBlock] | None:
    """Return the blocks of the section around a block, or None if that is a whole part of the record."""
    heading = placed[at].heading
    if heading is None or part_named(heading.text):
        return None
    start = next((n for n in range(at, max(0, at - _REACH) - 1, -1) if placed[n].block is heading), at)
    ends = (
        n
        for n in range(at + 1, min(len(placed), at + _REACH))
        if placed[n].block.kind == "heading" and placed[n].block.level <= heading.level
    )
    return placed[start : next(ends, at + _REACH)]
