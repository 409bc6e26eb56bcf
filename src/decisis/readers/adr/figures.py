"""Gives words to the rows of a table that hold only numbers, so that they can be claims."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import CELL

_LONGEST_NAME = 40


def with_figures_named(placed: Iterable[PlacedBlock]) -> Iterator[PlacedBlock]:
    """Yield the blocks, with each row of numbers that may bind written out: "Zone 2: Weight 1.5"."""
    names: list[str] = []
    for item in placed:
        block = item.block
        if block.kind != "row" or not block.level:
            names = block.text.split(CELL) if block.kind == "row" else []
        elif item.part in ("decision", "proposal", "body") and not any(map(str.isalpha, block.text)):
            cells = block.text.split(CELL)
            pairs = zip(names, cells, strict=False)
            named = [f"{name[:_LONGEST_NAME]} {cell}".strip() for name, cell in pairs if cell.strip()]
            if len(named) > 1:
                text = f"{named[0]}: {'; '.join(named[1:])}{CELL * (len(cells) - 1)}"
                item = replace(item, block=replace(block, text=text, anchors=()))
        yield item
