"""Scans reStructuredText into blocks, with the Sphinx roles that records use."""

import re
from itertools import pairwise
from typing import NamedTuple

from decisis.readers.markup.blocks import (
    CELL,
    LABEL_SCHEME,
    Block,
    Kind,
    ScannedFile,
    bounded_parts,
    make_block,
    marked_link,
)
from decisis.text.bullets import MARK, NUMBER

_RULE = re.compile(r"""([=\-~^"'`#*+_:.])\1{2,}+""")
# An item may also be numbered `(1)`, `a.` or `#.`.
_BULLET = re.compile(rf"\s*+(?:{MARK}|\(?(?:{NUMBER}|[#a-z][.)]))(?: +|$)")
_DIRECTIVE = re.compile(r"\s*+\.\. +([\w:-]{1,40}?) ?::\s*+(.*)")
_TARGET = re.compile(r"^[ \t]*+\.\. _`?([^`\n]{1,200}?)`?:(?:[ \t]++(\S++))?[ \t]*+$", re.M)
_FIELD = re.compile(r"\s*+:([^:`]{1,40}):(?: +|$)")
_SIMPLE_BORDER = re.compile(r"\s*+=++(?: ++=++)++")
_ADMONITION = re.compile("admonition|attention|caution|danger|error|hint|important|note|tip|warning|topic")
_WITHOUT_PROSE = re.compile(
    r".*(?:code|diag|uml|graph|include|image|table-of|toc).*|contents|mermaid|math|raw|meta|index|highlight|role"
    r"|default-\w+|auto\w+|doctest|test\w+|parsed-literal|sectnum|sectionauthor|tabularcolumns|rst-class|todo"
)
_GRID_BORDER = re.compile(r"\+[-=][-=+ ]*+")
_NESTED = re.compile(rf"(?:\.\. +(?ai:{_ADMONITION.pattern}) ?::\s*+)++")
_INLINE = re.compile(
    r"``(?P<literal>[^`]{1,500})``"
    r"|(?::(?P<role>[\w:+-]{1,30}):)?`(?P<text>[^`]{1,500})`(?P<linked>_{0,2})"
    r"|(?<![\w*])\*{1,2}(?P<strong>[^*\s][^*]{0,500})\*{1,2}"
    r"| ?\[(?:\d{1,3}|#[\w-]{0,30}|\*)\]_"
    r"|(?<![\w-])(?P<word>[A-Za-z0-9][A-Za-z0-9.-]{0,60})_(?![\w*])"
)


def scan_rst(text: str) -> ScannedFile:
    """Return the blocks of a reStructuredText text, and the labels that it defines."""
    return _RstScanner(text).scan()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _Row(NamedTuple):
    line_index: int
    cells: list[list[str]]  # The lines of each cell.


class _RstScanner:
    """A cursor over the lines. Each step reads the line at `at` and those that belong with it."""

    def __init__(self, text: str) -> None:
        self.lines = [line.rstrip() for line in text.expandtabs().split("\n")] + ["", ""]
        self.targets = {name.lower(): target for name, target in _TARGET.findall(text)}
        self.blocks: list[Block] = []
        self.heading_styles: list[str] = []
        self.bullet_indents: list[int] = []
        self.at = 0

    def scan(self) -> ScannedFile:
        while self.at < len(self.lines) - 2:
            line = self.lines[self.at].strip()
            if self._heading():
                continue
            if not line or _RULE.fullmatch(line):
                self.at += 1
            elif line == ".." or line.startswith(".. "):
                self._explicit()
            elif _GRID_BORDER.fullmatch(line):
                self._grid_table()
            elif _SIMPLE_BORDER.fullmatch(line):
                self._simple_table()
            else:
                self._paragraph()
        labels = tuple(name for name, target in self.targets.items() if not target)
        return ScannedFile(tuple(self.blocks), labels=labels)

    def _add(self, kind: Kind, index: int, source: str, level: int = 0) -> None:
        for line, piece in bounded_parts(index + 1, source):
            self.blocks.append(make_block(kind, line, _INLINE.sub(self._inline, piece), level))

    def _add_row(self, index: int, cells: list[str], *, header: bool) -> None:
        self._add("row", index, CELL.join(cells), 0 if header else 1)

    def _inline(self, match: re.Match[str]) -> str:
        """Return the plain text, or the marked link, for one piece of inline markup."""
        if match["strong"]:
            return _INLINE.sub(self._inline, match["strong"])
        text = match["text"] or match["word"]
        if not text:
            return match["literal"] or ""
        label, target = text, text
        if text.endswith(">") and "<" in text:
            label, _, target = text[:-1].rpartition("<")
        label = label.rstrip(" ") or target
        if match["role"] in ("ref", "doc"):
            return marked_link(label, LABEL_SCHEME + target if match["role"] == "ref" else target)
        if match["linked"] or match["word"]:
            return marked_link(
                label, self.targets.get(target.lower().rstrip("_")) or ("#" if target == text else target)
            )
        return label

    def _heading(self) -> bool:
        """Read a heading if one starts here, and return whether one did."""
        over = bool(_RULE.fullmatch(self.lines[self.at]))
        start = self.at + 1 if over else self.at
        title, under = self.lines[start : start + 2]
        if not title or _RULE.fullmatch(title) or not _RULE.fullmatch(under) or (_indent(title) and not over):
            return False
        style = under[0] * 2 if over else under[0]
        if style not in self.heading_styles:
            self.heading_styles.append(style)
        self._add("heading", start, title, self.heading_styles.index(style) + 1)
        self.at = start + 2
        return True

    def _end_of_indented(self, start: int, indent: int) -> int:
        end = start
        while end < len(self.lines) - 2 and (not self.lines[end] or _indent(self.lines[end]) > indent):
            end += 1
        return end

    def _explicit(self) -> None:
        """Read a construct that starts with `..`.

        Comments, targets, code and pictures hold no prose, and are skipped. Any other directive loses its
        opening, and its body is then read like any other text.
        """
        start, directive = self.at, _DIRECTIVE.match(self.lines[self.at])
        if directive and _ADMONITION.fullmatch(directive[1].lower()):
            body = directive[2][nested.end() :] if (nested := _NESTED.match(directive[2])) else directive[2]
            self.lines[start] = " " * (_indent(self.lines[start]) + 3) + body if body else ""
            return
        if directive and directive[1] != "list-table" and not _WITHOUT_PROSE.fullmatch(directive[1].lower()):
            # A short argument is a version, a class or a file's name.
            if len(directive[2].split()) > 2:
                self._add("paragraph", start, directive[2])
            self.at += 1
            while _indent(self.lines[self.at]) and _FIELD.match(self.lines[self.at]):
                self.at += 1
            return
        self.at = self._end_of_indented(start + 1, _indent(self.lines[start]))
        if directive and directive[1] == "list-table":
            self._list_table(start + 1, self.at)
        elif directive and "code" in directive[1]:
            self.blocks.append(Block("code", start + 1, ""))

    def _list_table(self, start: int, end: int) -> None:
        rows: list[_Row] = []
        column = 0
        for index in range(start, end):
            line = self.lines[index]
            if opening := re.match(r"\s*+[*-] +(?=-(?: |$))", line):
                rows.append(_Row(index, []))
                column = opening.end()
            if rows and line[column : column + 2].rstrip() == "-" and (opening or _indent(line) == column):
                rows[-1].cells.append([line[column + 2 :]])
            elif rows and rows[-1].cells:
                rows[-1].cells[-1].append(line.strip())
        has_header = any(":header-rows:" in line for line in self.lines[start:end])
        for position, (index, cells) in enumerate(rows):
            # Each cell starts on a line of its own.
            self._add_row(
                index, ["\n".join(cell) + "\n" for cell in cells], header=has_header and position == 0
            )

    def _grid_table(self) -> None:
        columns: list[list[str]] = []
        first = self.at
        while True:
            line = self.lines[self.at].strip()
            if line.startswith("|"):
                # Where cells are merged, the lines of one row differ in their number of cells.
                cells = line[1:].removesuffix("|").split("|")
                columns += [[] for _ in cells[len(columns) :]]
                for column, cell in zip(columns, cells, strict=False):
                    column.append(cell.strip())
            else:
                is_border = line.startswith(("+-", "+=", "+  "))
                if columns:
                    self._add_row(first, list(map(" ".join, columns)), header=is_border and "=" in line)
                if not is_border:
                    return
                columns, first = [], self.at + 1
            self.at += 1

    def _simple_table(self) -> None:
        starts = [match.start() for match in re.finditer("=+", self.lines[self.at])][:50]
        first = self.at = self.at + 1
        while line := self.lines[self.at]:
            if not _SIMPLE_BORDER.fullmatch(line):
                ruled = _SIMPLE_BORDER.fullmatch(self.lines[self.at + 1]) and self.lines[self.at + 2]
                cells = [line[start:end] for start, end in pairwise([*starts, len(line)])]
                self._add_row(self.at, cells, header=self.at == first and bool(ruled))
            self.at += 1

    def _paragraph(self) -> None:
        start, first = self.at, self.lines[self.at]
        bullet, indent = _BULLET.match(first), _indent(first)
        self.at += 1
        while (line := self.lines[self.at]) and not _RULE.fullmatch(self.lines[self.at + 1]):
            if _BULLET.match(line) or _FIELD.match(line) or line.lstrip().startswith(".. "):
                break
            self.at += 1
        while self.bullet_indents and self.bullet_indents[-1] >= indent:
            self.bullet_indents.pop()
        if bullet:
            self.bullet_indents.append(indent)
            first = first[bullet.end() :]
        elif field := _FIELD.match(first):
            first = f"{field[1]}: {first[field.end() :]}"
        source = "\n".join(
            line.strip().removeprefix("| ") for line in [first, *self.lines[start + 1 : self.at]]
        )
        literal = source.endswith("::")
        self._add(
            "item" if self.bullet_indents else "paragraph",
            start,
            source[: -1 if literal else None],
            len(self.bullet_indents),
        )
        if literal:
            self.blocks.append(Block("code", self.at + 1, ""))
            self.at = self._end_of_indented(self.at, bullet.end() if bullet else indent)
