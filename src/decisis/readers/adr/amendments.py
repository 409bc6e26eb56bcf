"""Finds the dated amendments inside a record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from decisis.readers.adr.notes import last_line
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import CELL, Block
from decisis.text.dates import find_date

_WORD = r"amendments?|amended|addend(?:um|a)|errat(?:um|a)|updated?|updates|revised|revision|correction"
_NAMES_ONE = re.compile(rf"\b(?:{_WORD})\b|追記|改訂|修订|补充|nachtrag|mise à jour", re.I)
_HOLDS_SEVERAL = re.compile(r"\W*(?:amendments|addenda|errata|updates|corrections)\W*", re.I)
_LABEL = re.compile(
    rf"[^:：—–\n]{{0,12}}?\b(?:{_WORD})\b[^:：—–\n]{{0,50}}?(?:[:：]|\s[—–-]|\)\.)\s+(?=\S+ \S+ \S)", re.I
)
_ONLY_A_LABEL = re.compile(rf"\W*(?:\w+ )?(?:{_WORD})?[\W\d]*", re.I)
_DATE_LABEL = re.compile(r"[\w ,/-]{6,20}?(?:[:：]|\s[—–-])\s+")
_CHANGE_COLUMN = re.compile(r"\b(?:changes?|amendment|update|description|summary|decision|what)\b", re.I)
_LONGEST_DATE = 30


def mark_amendments(placed: Sequence[PlacedBlock]) -> tuple[list[PlacedBlock], dict[int, date]]:
    """Return the blocks with the dated amendments marked, and the day of each of their lines."""
    marked: list[PlacedBlock] = []
    days: dict[int, date] = {}
    section: tuple[Block, date | None] | None = None
    quote: date | None = None
    columns: list[Block] = []
    for item in placed:
        block = item.block
        if section and block.kind == "row":
            columns = columns if block.level else block.split(CELL)
            if row := _dated_row(item, columns):
                days[block.line] = row[0]
                marked += row[1]
                continue
        if block.kind == "heading":
            within = section if section and section[0].level < block.level else None
            day = _day(block.text) if within or _NAMES_ONE.search(block.text) else None
            opens = day or (not within and _HOLDS_SEVERAL.fullmatch(block.text))
            section = ((within or (block,))[0], day) if opens else within
        own = _labelled_day(block, listed=bool(section)) if item.part not in ("option", "status") else None
        quote = (own or quote) if block.quoted else None
        day = own or quote or (section[1] if section else None)
        is_background = item.heading and part_named(item.heading.text) in ("context", "consequence", "option")
        if day and (own or quote or not is_background) and (section or item.part != "changelog"):
            days |= dict.fromkeys(range(block.line, last_line(block) + 1), day)
            item = replace(item, part="amendment")
        marked.append(item)
    return marked, days


def _dated_row(row: PlacedBlock, columns: Sequence[Block]) -> tuple[date, list[PlacedBlock]] | None:
    """Return the day of a row in a table of amendments, its change as an item, and the rest as context."""
    cells = dict(enumerate(cell.flat for cell in row.block.split(CELL)))
    dated = next((at for at, cell in cells.items() if len(cell) <= _LONGEST_DATE and _day(cell)), None)
    day = None if dated is None else _day(cells.pop(dated))
    if not day or not cells:
        return None
    named = [at for at, name in enumerate(columns) if at in cells and _CHANGE_COLUMN.search(name.text)]
    change = cells.pop(max(named or cells, key=lambda at: len(cells[at])))
    item, rest = Block("item", row.block.line, f"{day}: {change}", 1), "; ".join(filter(None, cells.values()))
    remarks = [replace(row, block=replace(item, text=rest), part="context")] if rest else []
    return day, [replace(row, block=item, part="amendment"), *remarks]


def _day(text: str) -> date | None:
    written = find_date(text)
    return written.days[0] if written and written.days else None


def _labelled_day(block: Block, *, listed: bool) -> date | None:
    """Return the day of a block that opens with "Update (date):", or in a list of amendments with a date."""
    if block.kind not in ("paragraph", "item"):
        return None
    label = _LABEL.match(block.text) or (_DATE_LABEL.match(block.text) if listed else None)
    if not label:
        return None
    dated = _DATE_LABEL.match(block.text, label.end())
    return _day(block.text[: dated.end() if dated else label.end()])


def without_label(text: str) -> str:
    """Return the first sentence of an amendment without the label and the date that open it."""
    if (written := find_date(text)) and _ONLY_A_LABEL.fullmatch(text.replace(written.text, "")):
        return ""
    for pattern in (_LABEL, _DATE_LABEL):
        label = pattern.match(text)
        if label and (_day(label.group()) or _day(text[label.end() : label.end() + 20])):
            text = text[label.end() :]
    return text
