"""Cuts the blocks of meeting notes into remarks.

People who take minutes start a new remark with a line break, not with a blank line.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decisis.readers.markup.blocks import CELL, Block
from decisis.text.bullets import BULLET, MARK, PASTED_MARK

_CHAT = re.compile(r"(?:[\[(]?\d\d:\d\d(?::\d\d)?[\])]? +)?(?:<[^<>\s]{1,30}> +)?")
_STARTS = re.compile(r"(?:[\w#'’.()-]{1,25} ){0,3}[\w#'’.()-]{1,25}:(?: |$)|…|\.\.\.|[+-]1\b|RESOLVED\b|#\w")
_ATTRIBUTES = re.compile(r"\{:[^{}]{0,200}\}")
_BULLET = re.compile(rf"(?:{BULLET}|{PASTED_MARK})[ \t]")
_LIST_MARK = re.compile(rf"\A(?:{MARK}|\(?[a-z]\)|\d{{1,2}}(?:\.\d{{1,2}}){{1,3}}\.?) +")
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|to|of|for|in|on|with|and|or|that|by|from|as|is|are|use))$")
_NARROWEST_WRAP = 55


@dataclass(frozen=True, slots=True)
class Remark:
    """A heading, an item, a row or what one person said, on one line."""

    text: str
    line: int
    block: int  # The index of its block. Remarks of one paragraph share it.
    heading: int = 0  # The level of a heading, or 0.
    depth: int = 0  # How deep it is in a list, or 0.
    cells: tuple[str, ...] = ()
    header: bool = False  # Whether it is a table's header row.


def as_markdown(text: str) -> str:
    """Return plain text with its indents and bullets made regular, so that it parses as Markdown.

    Plain text indents at will, and Markdown would take that for code. Each line keeps its number.
    """
    lines: list[str] = []
    indents: list[int] = []
    for line in text.expandtabs(4).split("\n"):
        content = line.lstrip()
        indent = len(line) - len(content)
        if _BULLET.match(content):
            indents = [*(outer for outer in indents if outer < indent), indent][:8]
            # Always a dash, since a list that starts at 2 cannot interrupt a paragraph.
            content = "  " * (len(indents) - 1) + _BULLET.sub("- ", content, count=1)
        elif content and indents and indent <= indents[0]:
            indents = []
        lines.append(content)
    return "\n".join(lines)


def read_remarks(blocks: Sequence[Block]) -> list[Remark]:
    """Return the remarks in a file's blocks, in order."""
    remarks: list[Remark] = []
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            remarks.append(Remark(block.flat, block.line, index, heading=block.level))
        elif block.kind == "row":
            cells = tuple(" ".join(cell.split()) for cell in block.text.split(CELL))
            remarks.append(Remark(" ".join(cells), block.line, index, cells=cells, header=not block.level))
        else:
            remarks += _lines(block, index)
    return remarks


def below(remarks: Sequence[Remark], at: int) -> Iterator[Remark]:
    """Yield the remarks that the heading or lead-in at `at`, such as "Decisions:", introduces."""
    lead = remarks[at]
    for index in range(at + 1, len(remarks)):
        remark = remarks[index]
        if lead.heading:
            inside = not remark.heading or remark.heading > lead.heading
        else:
            follows = (index == at + 1 and not lead.depth) or remark.block == remarks[index - 1].block
            listed = remark.depth > lead.depth or bool(remark.cells)
            inside = not remark.heading and (listed or follows)
        if not inside:
            return
        yield remark


def _lines(block: Block, index: int) -> Iterator[Remark]:
    """Yield the remarks of one paragraph, list item or code block, with wrapped lines joined."""
    parts: list[tuple[int, list[str]]] = []
    previous = ""
    for offset, line in enumerate(block.text.split("\n")):
        line = " ".join(_ATTRIBUTES.sub("", line).split())
        chat = _CHAT.match(line)
        said = line[chat.end() :] if chat else line
        if block.kind == "code" and said == line:
            said = ""  # Of code, only a pasted chat log is the meeting's own.
        if said and said == line and _is_wrapped(previous, line):
            _, lines = parts[-1]
            lines.append(said)
        elif said:
            # A code block's text starts on the line after its fence.
            parts.append((offset + 1 if block.kind == "code" else offset, [_LIST_MARK.sub("", said)]))
        previous = said
    for offset, lines in parts:
        text = " ".join(lines)
        # A label at the margin ends a list, though Markdown counts it to the last item.
        depth = 0 if offset and is_label(text) else block.level
        yield Remark(text, block.line + offset, index, depth=depth)


def is_label(text: str) -> bool:
    """Return whether a line serves as a heading: it is short, and in capitals or ends in a colon."""
    return len(text.split()) <= 4 and (text.endswith(":") or text.isupper())


def _is_wrapped(previous: str, line: str) -> bool:
    """Return whether a line continues the previous one, and starts no new remark."""
    if not previous or previous.endswith(":") or _LIST_MARK.match(line) or is_label(previous):
        return False
    if _UNFINISHED.search(previous[-10:]):
        return True
    if _STARTS.match(line) or is_label(line):
        return False
    return line[0].islower() or (len(previous) >= _NARROWEST_WRAP and previous[-1] not in ".!?")
