"""Holds the blocks and fields that Markdown, reStructuredText and AsciiDoc are all scanned into."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from decisis.readers.markup.unread import Unread
from decisis.records.limits import MAX_LABEL_CHARS, MAX_TEXT_CHARS
from decisis.text.secrets import mask
from decisis.text.sentences import sentence_spans

Kind = Literal["heading", "paragraph", "item", "row", "code"]

# Decoding removes control characters, so scanners can use them to carry links through their own rewrites.
OPEN, TARGET, CLOSE = "\x02", "\x03", "\x04"
CELL = "\x1f"
"""Separates the cells in the text of a table's row."""
EXPONENT = r"[-−+]?\d{1,4}"
"""What a superscript holds if it is a power, which is written `10^6`."""
LABEL_SCHEME = "label:"
"""Opens the target of a link that names a Sphinx label instead of a file."""

_MARKED_LINK = re.compile(f"{OPEN}([^{OPEN}-{CLOSE}]*){TARGET}([^{OPEN}-{CLOSE}]*){CLOSE}")
_STRAY_MARK = re.compile(r"[\x00-\x08]")
# A stop after a number is not one to cut at: it may be inside a link, as in "16. Use Redis".
_UP_TO_LAST_STOP = re.compile(r".*(?:\D[.!?]\s|[。！？])", re.S)


@dataclass(frozen=True, slots=True)
class Anchor:
    """A hyperlink, by the place of its label in a block's text."""

    start: int
    end: int
    target: str


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item, table row or code block, as text without markup.

    The text keeps the file's line breaks, so the line of any part of it can be worked out. `level` is a
    heading's rank or an item's depth, from 1. A table's header row has level 0, and its other rows 1.
    """

    kind: Kind
    line: int
    text: str
    level: int = 0
    anchors: tuple[Anchor, ...] = ()
    quoted: bool = False
    struck: bool = False
    """Whether it is a heading that is struck out. Other struck-out text is left out."""
    continues: bool = False
    """Whether it is a further paragraph of the list item above."""

    @property
    def flat(self) -> str:
        """The text on one line, with single spaces."""
        return " ".join(self.text.split())

    def cut(self, start: int, end: int | None = None) -> "Block":
        """Return a part of the block, stripped of white space, with its own line and links."""
        part = self.text[start:end]
        start += len(part) - len(part.lstrip())
        text = part.strip()
        # Anchors are in order and apart, so a block of many links is not searched once for each part.
        first = bisect_right(self.anchors, start, key=lambda a: a.end)
        last = bisect_left(self.anchors, start + len(text), key=lambda a: a.start)
        anchors = tuple(
            Anchor(max(a.start - start, 0), min(a.end - start, len(text)), a.target)
            for a in self.anchors[first:last]
        )
        line = self.line + self.text.count("\n", 0, start)
        return Block(self.kind, line, text, self.level, anchors, self.quoted, self.struck, self.continues)

    def split(self, separator: str) -> list["Block"]:
        """Return the parts between the separators, each as a block."""
        parts, start = [], 0
        for piece in self.text.split(separator):
            parts.append(self.cut(start, start + len(piece)))
            start += len(piece) + len(separator)
        return parts

    def sentences(self) -> list["Block"]:
        """Return each sentence as a block.

        A full stop inside a link's label, as in "16. Use Redis", does not end a sentence.
        """
        text = self.text
        for a in self.anchors:
            label = re.sub(r"[.!?](?=\s)", ",", text[a.start : a.end])
            text = text[: a.start] + label + text[a.end :]
        return [self.cut(start, end) for start, end in sentence_spans(text)]


@dataclass(frozen=True, slots=True)
class Field:
    """A named piece of metadata, such as a status.

    `layout` says where the file has it: in front matter, in a `Name: value` line, in a table's row, or
    without a name of its own, as under a heading.
    """

    name: str
    value: Block
    layout: Literal["front", "line", "row", "section"]


@dataclass(frozen=True, slots=True)
class ScannedFile:
    """A file's blocks, the fields that its markup declares, its Sphinx labels, and what could not be read."""

    blocks: tuple[Block, ...]
    fields: tuple[Field, ...] = ()
    labels: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()
    source: str = ""
    """The text that was scanned, with all that the blocks leave out."""


def marked_link(label: str, target: str) -> str:
    """Return a hyperlink in the marked form that `make_block` turns into an `Anchor`."""
    # The target is cut short, because it may be defined once and used any number of times.
    return f"{OPEN}{label}{TARGET}{target[:MAX_LABEL_CHARS]}{CLOSE}"


def make_block(kind: Kind, line: int, marked: str, level: int = 0) -> Block:
    """Return a block for a text with marked links. Each link becomes an `Anchor`, and secrets are masked."""
    # Masked once more, because removing markup can join the halves of a secret.
    pieces = _MARKED_LINK.split(mask(marked))
    text, anchors = _STRAY_MARK.sub("", pieces[0]), []
    for label, target, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        anchors.append(Anchor(len(text), len(text) + len(label), " ".join(target.split())))
        text += label + _STRAY_MARK.sub("", after)
    block = Block(kind, line, text, level, tuple(anchors))
    return block if kind == "row" else block.cut(0)


def bounded_parts(line: int, source: str) -> Iterator[tuple[int, str]]:
    """Yield a paragraph with its line: whole, or in parts if it is oversized.

    Parts of bounded size keep the cost of all later steps linear.
    """
    start = 0
    while len(source) - start > MAX_TEXT_CHARS:
        limit = start + MAX_TEXT_CHARS // 4
        stop = _UP_TO_LAST_STOP.match(source, start, limit)
        end = stop.end() if stop else max(source.rfind(c, start, limit) for c in f" \n{CELL}") + 1
        end = end if end > start + 1 else limit
        yield line, source[start:end]
        line += source.count("\n", start, end)
        start = end
    yield line, source[start:]


def field_name(text: str) -> str:
    """Return a field's name as lower-case words, so that `Superseded-By` and `supersededBy` are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:MAX_LABEL_CHARS].replace("(s)", "s"))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
