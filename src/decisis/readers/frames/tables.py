"""Turns the rows of a table into items that can be understood alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.labels import BANS, CROSS, TICK, Stance, stance_of
from decisis.readers.frames.wording import shape_of, under, without_mark
from decisis.readers.markup.blocks import CELL, Block

_LONGEST_COLUMN_NAME = 100
_LONGEST_SUBJECT = 40
_AVOID, _BANNED = Stance("avoid"), Stance("banned", "Banned")
_PERMITS = re.compile(r"\W*(?:allowed|permitted)\W*", re.I)
_VERDICT = re.compile(rf"(?:(?P<yes>yes|[{TICK}])|no|[{CROSS}])\W*", re.I)
_MARKED_LINE = re.compile(rf"^[{CROSS}{TICK}]", re.M)


class Item(NamedTuple):
    """A block to be read as prose."""

    placed: PlacedBlock
    row: str | None = None
    """For one side of a "Do and don't" table: the whole row's text for its first ban, and else nothing."""


def with_rows_as_items(placed: Sequence[PlacedBlock]) -> Iterator[Item]:
    """Yield the blocks, with each table row as an item that names its columns.

    Where a column holds what is banned, each side of a row is an item of its own.
    """
    columns: list[str] = []
    for item in placed:
        if item.block.kind != "row":
            columns = []
            yield from map(Item, _marked_lines(item))
            continue
        cells = [" ".join(cell.split()) for cell in item.block.text.split(CELL)]
        if not item.block.level:
            # Each row repeats the names, so a long one is given once instead.
            columns = [cell if len(cell) <= _LONGEST_COLUMN_NAME else "" for cell in cells]
            yield from (Item(_as_item(item, cell)) for cell in cells if len(cell) > _LONGEST_COLUMN_NAME)
            continue
        names = columns if len(columns) == len(cells) else [""] * len(cells)
        row = _joined(names, cells)
        sides = list(_sides(names, cells))
        # Format 1 knew only the whole row, and a guard on it is there to keep the ban.
        heir = next((at for at, (_, is_ban) in enumerate(sides) if is_ban), 0)
        items = [Item(_as_item(item, side), row if at == heir else "") for at, (side, _) in enumerate(sides)]
        yield from items or [Item(_as_item(item, row))]


def _marked_lines(item: PlacedBlock) -> list[PlacedBlock]:
    """Return a block, or its lines as items if crosses and ticks serve as their bullets."""
    block = item.block
    starts = [mark.start() for mark in _MARKED_LINE.finditer(block.text)] if block.kind == "paragraph" else []
    if not starts or starts == [0]:
        return [item]
    lines = (block.cut(start, end) for start, end in zip(starts, [*starts[1:], None], strict=True))
    opening = [replace(item, block=block.cut(0, starts[0]))] if starts[0] else []
    return [*opening, *(replace(item, block=replace(line, kind="item", level=1)) for line in lines)]


def _as_item(row: PlacedBlock, text: str) -> PlacedBlock:
    return replace(row, block=Block("item", row.block.line, text, 1))


def _joined(names: Sequence[str], cells: Sequence[str]) -> str:
    named = zip(names[1:] if len(cells) > 2 else [""], cells[1:], strict=False)
    values = "; ".join(f"{name} {cell}".strip() for name, cell in named if cell)
    return ": ".join(filter(None, (cells[0], values)))


def _sides(names: Sequence[str], cells: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield each side of a row and whether its column holds bans, or nothing if none does."""
    stances = [None if each == Stance("unsure") else each for each in map(stance_of, names)]
    if verdict := _verdict(names, cells):
        yield verdict, False
        return
    if not any(stance and stance.kind in BANS for stance in stances):
        return
    # A first column that takes no side names the subject, and any other gives a reason.
    has_subject = not stances[0] and 0 < len(cells[0]) <= _LONGEST_SUBJECT
    opening = f"{cells[0]}: " if has_subject else ""
    remarks = [
        f"{name}: {cell}"
        for name, cell, stance in list(zip(names, cells, stances, strict=True))[has_subject:]
        if not stance and _has_words(cell)
    ]
    for cell, stance in zip(cells, stances, strict=True):
        if stance and _has_words(cell) and not _VERDICT.fullmatch(cell):
            is_ban = stance.kind in BANS
            side = _banned(stance, cell) if is_ban else _wanted(cell)
            yield opening + side + (f" ({'; '.join(remarks)})" if remarks and is_ban else ""), is_ban


def _verdict(names: Sequence[str], cells: Sequence[str]) -> str | None:
    """Return a row whose cells say yes or no under "Allowed" or "Forbidden" as a ban or as leave."""
    allows, remarks = set(), []
    for name, cell in zip(names[1:], cells[1:], strict=True):
        permits, answer = bool(_PERMITS.fullmatch(name)), _VERDICT.fullmatch(cell)
        # A cross under "Forbidden" may tick the box or deny it.
        if answer and (permits or (stance_of(name) == _BANNED and cell[0] not in CROSS)):
            allows.add(permits == bool(answer["yes"]))
        elif _has_words(cell):
            remarks.append(f"{name}: {cell}")
    if len(allows) != 1 or not cells[0]:
        return None
    side = f"Allowed: {cells[0]}" if allows.pop() else _banned(_BANNED, cells[0])
    return side + (f" ({'; '.join(remarks)})" if remarks else "")


def _has_words(cell: str) -> bool:
    return any(map(str.isalnum, cell))


def _banned(stance: Stance, cell: str) -> str:
    """Return a cell as a ban. Unlike a bullet, a cell is more often a piece of code than an order."""
    shape = shape_of(cell)
    if shape in ("advice", "remark") or cell.startswith("No "):
        return f"Wrong: {without_mark(cell)}"
    is_soft = stance.kind in ("avoid", "trap") and shape != "statement"
    stance = stance if shape == "order" and not is_soft else _AVOID if is_soft else _BANNED
    return under(stance, cell, stance.words or "Avoid")


def _wanted(cell: str) -> str:
    text = without_mark(cell)
    is_a_name = " " not in text or (shape_of(text) in ("thing", "unknown") and len(text.split()) <= 4)
    return f"Use {text}" if is_a_name else text
