"""Scans Org-mode into blocks."""

import re
from dataclasses import replace

from decisis.readers.adr.section_names import part_named
from decisis.readers.markup.blocks import (
    CELL,
    Block,
    Field,
    Kind,
    ScannedFile,
    bounded_parts,
    field_name,
    make_block,
    marked_link,
)
from decisis.readers.markup.unread import Unread, holds_prose, unclosed
from decisis.readers.status_words import is_status_word

_HEADING = re.compile(r"(\*++) ++(.*)")
_AROUND_A_HEADING = re.compile(r"\[#\w\] |\[\d*+(?:/\d*+|%)\]|(?<= ):[\w@#%:]{1,200}:$")
_KEYWORD = re.compile(r"\s*+#\+([\w-]{1,60}+):\s*+(.*)")
_PROPERTY = re.compile(r"\s*+:([\w-]{1,60}+)\+?:(?:\s++(.*))?")
_BEGIN = re.compile(r"\s*+#\+begin_(src|example|export|comment)\b.*", re.I)
_BULLET = re.compile(r"\s*+(?:[-+•]|(?<=\s)\*|\d{1,3}[.)]) ++(?:\[@\d++\] )?")
_FIXED_WIDTH = re.compile(r"\s*+:(?: .*)?")
_NO_PROSE = re.compile(r"\s*+(?:#(?:[ +].*)?|-{5,}+|(?:CLOSED|SCHEDULED|DEADLINE|CLOCK): .*|\[fn:\w++\] .*|)")
_TERM = re.compile(r"\A([^\n]{1,80}?):? ::(?=\s|$)")
_INLINE = re.compile(
    r"\[\[(?P<target>[^\[\]]{1,500}+)\](?:\[(?P<label>[^\[\]]{1,500}+)\])?\]"
    r"|[<\[](?P<day>\d{4}-\d\d-\d\d)[^<>\[\]\n]{0,30}+[>\]]"
    r"|\[fn:[^\[\]]{1,300}+\]|\\\\$"
    r"|(?<![^\s('\"{-])(?P<mark>[*/_=~+])(?=\S)(?P<inner>(?s:.){1,300}?)(?<=\S)(?P=mark)"
    r"(?![^\s.,;:!?'\")}\[-])",
    re.M,
)
_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|svg)$", re.I)
# Org's own words for the state of a heading, each with the status that it gives a record.
_STATES = {"TODO": "Proposed", "DONE": "Accepted", "CANCELLED": "Withdrawn", "CANCELED": "Withdrawn"}


def scan_org(text: str) -> ScannedFile:
    """Return the blocks of an Org text, and its keywords and opening properties as fields."""
    return _OrgScanner(text).scan()


def _inline(match: re.Match[str]) -> str:
    """Return the plain text, or the marked link, for one piece of inline markup."""
    if target := match["target"]:
        path = target.removeprefix("file:").partition("::")[0]
        label = _INLINE.sub(_inline, match["label"]) if match["label"] else path
        if _IMAGE.search(label):
            return ""
        return label if target.startswith(("id:", "*", "#")) else marked_link(label, path)
    if match["mark"] in ("=", "~"):
        return match["inner"]
    if match["mark"] in ("*", "/", "_"):
        return _INLINE.sub(_inline, match["inner"])
    return match["day"] or "\n" * match.group().count("\n")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _OrgScanner:
    """A cursor over the lines. Each step reads the line at `at` and those that belong with it."""

    def __init__(self, text: str) -> None:
        self.lines = [line.rstrip() for line in text.expandtabs(8).split("\n")] + [""]
        self.blocks: list[Block] = []
        self.fields: list[Field] = []
        self.unread: list[Unread] = []
        self.states = set(_STATES)
        self.has_title = self.is_below_heading = False
        self.indents: list[int] = []  # Those of the open list items.
        self.at = 0

    def scan(self) -> ScannedFile:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if heading := _HEADING.fullmatch(line):
                self._heading(len(heading[1]), heading[2])
            elif begin := _BEGIN.fullmatch(line):
                self._verbatim(begin[1].lower())
            elif keyword := _KEYWORD.fullmatch(line):
                self._keyword(field_name(keyword[1]), keyword[2])
            elif drawer := _PROPERTY.fullmatch(line):
                self._drawer(drawer[1].upper(), drawer[2])
            elif line.lstrip().startswith("|"):
                self._row(line.strip())
            elif _FIXED_WIDTH.fullmatch(line):
                self.blocks.append(Block("code", self.at + 1, line.lstrip()[2:]))
            elif not _NO_PROSE.fullmatch(line):
                self._paragraph()
            self.at += 1
        return ScannedFile(tuple(self.blocks), tuple(self.fields), unread=tuple(self.unread))

    def _blocks(self, kind: Kind, index: int, source: str, level: int = 0) -> list[Block]:
        return [
            make_block(kind, line, CELL.join(_INLINE.sub(_inline, each) for each in part.split(CELL)), level)
            for line, part in bounded_parts(index + 1, source)
        ]

    def _add_field(self, name: str, value: str) -> None:
        self.fields += [Field(name, block, "front") for block in self._blocks("paragraph", self.at, value)]

    def _keyword(self, name: str, value: str) -> None:
        if name == "title" and not (self.has_title or self.is_below_heading):
            self.has_title = True
            self.blocks += self._blocks("heading", self.at, value, 1)
        elif name in ("todo", "seq todo", "typ todo"):
            self.states.update(word.partition("(")[0] for word in value.split())
        elif name == "filetags":
            self._add_field("tags", ", ".join(value.replace(":", " ").split()))
        elif name == "property":
            key, _, rest = value.partition(" ")
            self._add_field(field_name(key), rest)
        else:
            self._add_field(name, value)

    def _heading(self, stars: int, text: str) -> None:
        """Read a heading. A keyword before the title of a record is its status."""
        self.is_below_heading, self.indents = True, []
        word, _, rest = text.partition(" ")
        if word == "COMMENT":
            self.at = self._next_heading(stars) - 1
            return
        is_keyword = bool(rest) and (word in self.states or (word.isupper() and is_status_word(word)))
        is_status = is_keyword and stars <= 2 and self._holds_a_decision(stars)
        words = rest if is_status or (is_keyword and word in _STATES) else text
        self.blocks += self._blocks(
            "heading", self.at, _AROUND_A_HEADING.sub("", words), stars + self.has_title
        )
        if is_status:
            self.blocks += self._blocks("paragraph", self.at, f"Status: {_STATES.get(word, word)}")

    def _holds_a_decision(self, stars: int) -> bool:
        """Return whether the heading here is a record's title, and not a task."""
        below = self.lines[self.at + 1 : self._next_heading(stars)]
        return any(line.startswith("*") and part_named(line) == "decision" for line in below)

    def _next_heading(self, stars: int) -> int:
        """Return the index of the next heading with at most so many stars, or else of the last line."""
        for index in range(self.at + 1, len(self.lines)):
            if (heading := _HEADING.fullmatch(self.lines[index])) and len(heading[1]) <= stars:
                return index
        return len(self.lines) - 1

    def _closing(self, closing: str) -> int:
        """Return the index of the line that ends the block here. One without an end runs to the file's."""
        last = len(self.lines) - 1
        end = next((i for i in range(self.at + 1, last) if self.lines[i].strip().lower() == closing), last)
        inside = self.lines[self.at + 1 : end]
        # Org escapes its own marks inside a block, so these mean that the end is a later block's.
        runs_on = any(map(_HEADING.fullmatch, inside)) and any(map(_BEGIN.fullmatch, inside))
        if (end == last or runs_on) and holds_prose("\n".join(inside)):
            self.unread.append(unclosed(self.at + 1, "block", closing))
        return end

    def _verbatim(self, kind: str) -> None:
        end = self._closing(f"#+end_{kind}")
        if kind != "comment":
            self.blocks.append(Block("code", self.at + 1, "\n".join(self.lines[self.at + 1 : end])))
        self.at = end

    def _drawer(self, name: str, value: str | None) -> None:
        """Read a line of a drawer. A property below a heading belongs to that heading alone."""
        if name == "LOGBOOK":
            self.at = self._closing(":end:")
        elif value and not self.is_below_heading:
            self._add_field(field_name(name), value)
        elif value and re.match("STATUS|DATE|CREATED|DECIDED|SUPERSEDE|AMEND", name):
            self.blocks += self._blocks("paragraph", self.at, f"{field_name(name).capitalize()}: {value}")

    def _row(self, line: str) -> None:
        """Read a line of a table. A rule makes a header of the first row."""
        if line.startswith("|-"):
            rows = [block for block in self.blocks[-2:] if block.kind == "row" and block.line >= self.at - 2]
            if len(rows) == 1 and rows[0] is self.blocks[-1]:
                self.blocks[-1] = replace(rows[0], level=0)
        else:
            cells = (cell.strip() for cell in line[1:].removesuffix("|").split("|"))
            self.blocks += self._blocks("row", self.at, CELL.join(cells), 1)

    def _paragraph(self) -> None:
        start, bullet = self.at, _BULLET.match(self.lines[self.at])
        indent = _indent(self.lines[start])
        self.indents = [*(outer for outer in self.indents if outer < indent), *([indent] if bullet else [])]
        while not _starts_block(line := self.lines[self.at + 1]) and not (bullet and _indent(line) <= indent):
            self.at += 1
        first = self.lines[start][bullet.end() if bullet else indent :]
        source = "\n".join([first, *(line.lstrip() for line in self.lines[start + 1 : self.at + 1])])
        source = _TERM.sub(r"\1:", source) if bullet else source
        self.blocks += self._blocks("item" if self.indents else "paragraph", start, source, len(self.indents))


def _starts_block(line: str) -> bool:
    patterns = (_NO_PROSE, _HEADING, _PROPERTY, _FIXED_WIDTH)
    is_listed = line.lstrip().startswith("|") or bool(_BULLET.match(line))
    return is_listed or any(pattern.fullmatch(line) for pattern in patterns)
