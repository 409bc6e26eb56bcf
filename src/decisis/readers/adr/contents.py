"""Leaves out a record's table of contents, which states nothing."""

import re
from collections.abc import Sequence
from itertools import groupby

from decisis.readers.adr.foreign_names import translations
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock

_CAPTION = re.compile(
    rf"(?:(?:table of )?contents|toc|{translations('contents')})(?:\s+generated with \w+)?\W*", re.I
)


def without_contents(placed: Sequence[PlacedBlock]) -> list[PlacedBlock]:
    """Return the blocks without the lists of links to the page's own sections, and their captions."""
    kept: list[PlacedBlock] = []
    for linked, group in groupby(placed, _only_links_within):
        run = list(group)
        if not (linked and _is_contents(run)):
            kept += run
        elif kept and kept[-1].block.kind == "paragraph" and _CAPTION.fullmatch(kept[-1].block.text):
            kept.pop()
    return kept


def _only_links_within(item: PlacedBlock) -> bool:
    """Return whether a block has no words but those of links to places in the page."""
    block = item.block
    if block.kind not in ("item", "paragraph") or not block.anchors:
        return False
    starts = [0, *(anchor.end for anchor in block.anchors)]
    ends = [*(anchor.start for anchor in block.anchors), len(block.text)]
    between = "".join(block.text[start:end] for start, end in zip(starts, ends, strict=True))
    return all(anchor.target.startswith("#") for anchor in block.anchors) and not any(
        map(str.isalpha, between)
    )


def _is_contents(run: list[PlacedBlock]) -> bool:
    """Return False for links that say something: the options, the one that was chosen, or the status."""
    if run[0].part in ("header", "metadata"):
        return True
    labels = [item.block.text[a.start : a.end] for item in run for a in item.block.anchors]
    return len(labels) > 1 and any(part_named(label) not in (None, "option") for label in labels)
