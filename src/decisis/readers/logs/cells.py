"""Finds what the further cells of a register's row add to its decision: an answer, and remarks."""

import re

from decisis.readers.markup.blocks import Block

_ANSWER = re.compile(
    r"\W*(?:decided|decision|answer(?:ed)?|resolved|resolution|recorded|agreed|approved|chosen|confirmed)"
    r"(?: by [^:()]{1,40}|[^:()]{0,14}\d{4}[^:()]{0,30})?(?: ?\([^()]{1,80}\))?"
    r"(?:[:：]| [–—-]) ?[^\d]*[^\W\d]",
    re.I,
)
_LONGEST_NAME = 7


def split_answer(cell: Block) -> tuple[Block, Block]:
    """Return a cell's remarks, and its answer: all from a sentence like "Decided 2025-03-04: …" on."""
    first = next((each for each in cell.sentences() if _ANSWER.match(each.flat)), None)
    start = cell.text.index(first.text) if first else len(cell.text)
    return cell.cut(0, start), cell.cut(start)


def is_prose(cell: Block) -> bool:
    """Return whether a cell holds sentences, and not a name, a tag or a date."""
    words = len(cell.text.split())
    return words > _LONGEST_NAME or (words > 1 and cell.text.endswith((".", "!", "?")))
