"""Lists the sections and the items of a record by the numbers and letters that other texts call them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.readers.adr.notes import last_line
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import CELL, Block
from decisis.records.documents import Segment

_LABEL = re.compile(
    r"[^\w(]*+(?:(?P<noun>[^\W\d_]{3,14}) [#§]?|(?:D|R|C|P)-?(?=\d))?\(?"
    r"(?P<number>\d{1,2}(?:\.\d{1,2})*+[a-z]?|[A-Z]|(?<=\()[a-z]|[a-z](?=\))|[Oo]ne|[Tt]wo|[Tt]hree|[Ff]our)"
    r"(?P<end>[.:)]+(?:\s+|$)|\s*[-–—:\x1f]\s*|\s*$|\s+)"
)
_NOUNS = re.compile(
    "option|alternative|approach|solution|proposal|candidate|choice|variant|section|decision|part|point|item"
    "|clause|rule|step|phase|component|principle"
)
NUMBER_WORDS = {
    word: str(number)
    for words in ("one two three four five six", "first second third fourth fifth sixth")
    for number, word in enumerate(words.split(), 1)
}
_LONGEST_HEADING = 120


def segments_of(placed: Sequence[PlacedBlock]) -> list[Segment]:
    """Return a segment for each subsection, each item of a list, and each labelled paragraph or row."""
    found: list[Segment] = []
    open_ones: list[tuple[int, int]] = []  # The rank of each segment that has not ended, and its index.
    for item, rank, segment in _openings(placed):
        while open_ones and open_ones[-1][0] >= rank:
            open_ones.pop()
        if segment:
            open_ones.append((rank, len(found)))
            found.append(segment)
        for _, index in open_ones:
            found[index] = replace(found[index], last=last_line(item.block))
    return found


def _openings(placed: Sequence[PlacedBlock]) -> Iterator[tuple[PlacedBlock, int, Segment | None]]:
    """Yield each block with its rank and the segment that it opens. A block ends all segments of its rank."""
    position = 0
    for item in placed:
        block = item.block
        labelled = _labelled(block) if block.kind != "code" else None
        if block.kind == "heading":
            position = 0
            plain = None if part_named(block.text) else Segment(block.line, 0, heading=_heading(block.text))
            yield item, block.level, labelled or plain
        elif block.kind == "item" and block.level == 1 and not block.continues:
            position += 1
            counted = Segment(block.line, 0, "item", str(position), _heading(block.sentences()[0].text))
            yield item, 30, labelled or counted
        elif block.kind == "item" or block.kind == "code":
            yield item, 40, None
        else:
            position = 0
            yield item, 20 if labelled else 30, labelled


def _labelled(block: Block) -> Segment | None:
    """Return the segment that a block opens with a label such as "3.", "D2:" or "Option C"."""
    label = _LABEL.match(block.text)
    noun = (label["noun"] or "").lower() if label else ""
    if not label or (noun and not _NOUNS.fullmatch(noun)):
        return None
    is_marked = bool(label["end"].strip(" \n")) or label.end() == len(block.text)
    if not is_marked and not (block.kind == "heading" and (noun or label["number"][0].isdigit())):
        return None
    number = label["number"].lower()
    name = block.text[label.end() :].strip().split(CELL)[0]
    name = (
        name
        if block.kind == "heading" or not name
        else replace(block, text=name, anchors=()).sentences()[0].text
    )
    return Segment(block.line, 0, noun, NUMBER_WORDS.get(number, number), _heading(name))


def _heading(text: str) -> str:
    return " ".join(text[:_LONGEST_HEADING].split())
