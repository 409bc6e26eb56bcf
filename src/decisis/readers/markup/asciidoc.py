"""Scans AsciiDoc into blocks."""

import re
from typing import NamedTuple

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
from decisis.readers.markup.unread import Unread, holds_prose, unclosed, unpaired
from decisis.records.limits import MAX_TEXT_CHARS

_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_ATTRIBUTE = re.compile(r":!?([\w-]{1,60})!?:(?: +(.*))?")
# AsciiDoc has marks of its own: repeating `*` or `.` nests an item, and `+` and `1)` start none.
_BULLET = re.compile(r"\s*+(\*{1,5}|-|\.{1,5}|\d{1,3}\.|<\d+>) +")
_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|```.*")
# A line that starts with a dot is a caption, unless it ends like a sentence, as ".NET is used." does.
_NO_PROSE = re.compile(r"//.*|\[.*\]|[=*_']{3,}+|--|\+|<<<|[a-z]{2,12}::\S*+.*\]|\.[^\s.].*(?<!\.)")
_CELL_STYLE = re.compile(r"\s*+(?:[\d.]++[*+])?[<^>.]{0,3}[adehlmsv]?")
_REVISION = re.compile(r"v?\d[\w.]{0,12}, *(.+)")
_TERM = re.compile(r"(?m)^([^:\n]{1,60})::(?= |$)")
_ADMONITION = re.compile(r"\A(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): | \+$", re.M)
_INLINE = re.compile(
    r"`\+?(?P<code>[^`]{1,500}?)\+?`"
    r"|(?:image|footnote|icon|anchor):[^\s\[]{0,300}+\[[^\]]{0,500}+\]|\[\[[\w-]{1,80}\]\]"
    r"|<!--[^<>]{0,500}-->|pass:\w{0,9}\[(?:<[^<>]{0,200}>)?(?P<passed>[^<\]]{0,300}+)[^\]]{0,200}+\]"
    r"|\[\.?line-through\]#[^#]{1,500}#"
    r"|(?:(?:link|xref):|(?=https?://))(?P<target>[^\s\[]{1,500}+)\[(?P<label>[^\]]{0,500}+)\]"
    r"|<<(?P<xref>[^<>,]{1,300}+)(?:,(?P<name>[^<>]{0,300}+))?>>"
    r"|(?<![\w*])(?P<mark>\*\*?|__?)(?P<strong>[^*_\s][^*\n]{0,300}?)(?P=mark)(?![^\W_])"
)


def scan_asciidoc(text: str) -> ScannedFile:
    """Return the blocks of an AsciiDoc text, and its attributes and revision date as fields."""
    return _AsciiDocScanner(text).scan()


def _inline(match: re.Match[str]) -> str:
    """Return the plain text, or the marked link, for one piece of inline markup."""
    if target := match["target"] or match["xref"]:
        return marked_link((match["label"] or match["name"] or target).rstrip("^"), target)
    if match["strong"]:
        return _INLINE.sub(_inline, match["strong"])
    return match["code"] or match["passed"] or "\n" * match.group().count("\n")


class _Cell(NamedTuple):
    line_index: int
    lines: list[str]


class _AsciiDocScanner:
    """A cursor over the lines. Each step reads the line at `at` and those that belong with it."""

    def __init__(self, text: str) -> None:
        self.lines = [line.rstrip() for line in text.split("\n")] + [""]
        self.blocks: list[Block] = []
        self.fields: list[Field] = []
        self.unread: list[Unread] = []
        self.with_prose: dict[str, int] = {}  # For each delimiter, the first line where it opens prose.
        self.attributes = {"nbsp": " ", "empty": ""}
        # How many characters attributes may still expand to, so that a small file cannot grow huge.
        self.room = 5 * MAX_TEXT_CHARS + len(text)
        self.markers: list[str] = []
        self.in_header = False
        self.at = 0

    def scan(self) -> ScannedFile:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if _VERBATIM.fullmatch(line):
                self._verbatim()
            elif line.startswith("|==="):
                self._table()
            elif self._single_line(line):
                self.at += 1
            else:
                self._paragraph()
        return ScannedFile(tuple(self.blocks), tuple(self.fields), unread=tuple(self.unread))

    def _expanded(self, reference: re.Match[str]) -> str:
        """Return the value of an attribute, or the reference as written once `room` is used up."""
        value = self.attributes.get(reference[1], reference[0])
        self.room -= len(value)
        return value if self.room >= 0 else reference[0]

    def _blocks(self, kind: Kind, index: int, source: str, level: int = 0) -> list[Block]:
        """Return the text as blocks, with attributes expanded, inline markup removed and links marked."""
        had_room = self.room >= 0
        source = re.sub(r"\{([\w-]{1,60})\}", self._expanded, source)
        if had_room and self.room < 0:
            self.unread.append(Unread(index + 1, "attributes expand to too much text; use them less often"))
        return [
            make_block(kind, line, _INLINE.sub(_inline, piece), level)
            for line, piece in bounded_parts(index + 1, source)
        ]

    def _add(self, kind: Kind, index: int, source: str, level: int = 0) -> None:
        self.blocks += self._blocks(kind, index, source, level)

    def _add_field(self, name: str, value: str) -> None:
        name = field_name(name).removeprefix("page ")
        self.fields += [Field(name, block, "line") for block in self._blocks("paragraph", self.at, value)]

    def _single_line(self, line: str) -> bool:
        """Read a heading, an attribute or a line without prose. Return False if a paragraph starts here."""
        if heading := _HEADING.fullmatch(line):
            self.in_header = heading[1] == "=" and not self.blocks
            self._add("heading", self.at, heading[2].rstrip("= "), len(heading[1]))
        elif attribute := _ATTRIBUTE.fullmatch(line):
            self._add_field(attribute[1], attribute[2] or "")
            self.attributes[attribute[1]] = attribute[2] or ""
        elif self.in_header and (revision := _REVISION.fullmatch(line)):
            self._add_field("revdate", revision[1])
        elif not line:
            self.in_header = False
        elif not (self.in_header and _is_author(line)):
            return bool(_NO_PROSE.fullmatch(line))
        return True

    def _closing(self, delimiter: str) -> int:
        """Return the index of the line that ends the block here. One without an end runs to the file's."""
        last = len(self.lines) - 1
        end = next((i for i in range(self.at + 1, last) if self.lines[i] == delimiter), last)
        prose = holds_prose("\n".join(self.lines[self.at + 1 : end]))
        if end == last and prose:
            self.unread.append(unclosed(self.at + 1, "block", delimiter[:20]))
        elif end == last and delimiter in self.with_prose:
            self.unread.append(unpaired(self.with_prose[delimiter]))
        elif prose:
            self.with_prose.setdefault(delimiter, self.at + 1)
        return end

    def _verbatim(self) -> None:
        line = self.lines[self.at]
        end = self._closing("```" if line.startswith("`") else line)
        if not line.startswith("/"):
            self.blocks.append(Block("code", self.at + 1, "\n".join(self.lines[self.at + 1 : end])))
        self.at = end + 1

    def _table(self) -> None:
        """Read a table.

        Each cell may have a line of its own, so `cols` or the first line says how many make a row.
        """
        end = self._closing(self.lines[self.at])
        cells: list[_Cell] = []
        for index in range(self.at + 1, end):
            before, *opened = self.lines[index].split("|")
            is_text = not opened or not _CELL_STYLE.fullmatch(before)
            if cells and is_text:
                cells[-1].lines.append(before)
            elif is_text and before:
                cells.append(_Cell(index, [before]))
            cells += [_Cell(index, [cell]) for cell in opened]
        options = self.lines[self.at - 1]
        columns = re.search(r'cols="([^"]*,[^"]*)"', options[:500])
        on_first_line = sum(index == cells[0].line_index for index, _ in cells)
        width = columns[1].count(",") + 1 if columns else max(on_first_line, 2)
        has_header = "header" in options or (on_first_line > 1 and not self.lines[cells[0].line_index + 1])
        for start in range(0, len(cells), width):
            row = cells[start : start + width]
            ends = [index for index, _ in row[1:]] + [row[-1].line_index]
            source = CELL.join(
                " ".join(lines) + "\n" * (end - index) for (index, lines), end in zip(row, ends, strict=True)
            )
            self._add("row", row[0].line_index, source, 0 if has_header and start == 0 else 1)
        self.at = end + 1

    def _paragraph(self) -> None:
        start, bullet = self.at, _BULLET.match(self.lines[self.at])
        self.at += 1
        while (line := self.lines[self.at]) and not _starts_block(line):
            self.at += 1
        lines = ["" if line.startswith("//") else line for line in self.lines[start : self.at]]
        source = _TERM.sub(r"\1:", _ADMONITION.sub("", "\n".join(lines)[bullet.end() if bullet else 0 :]))
        if bullet:
            marker = re.sub(r"\d", "", bullet[1])
            known = self.markers.index(marker) if marker in self.markers else len(self.markers)
            self.markers[known:] = [marker]
            self._add("item", start, source, len(self.markers))
        else:
            self.markers = []
            self._add("paragraph", start, source)


def _is_author(line: str) -> bool:
    return ":" not in line and not line.endswith(".") and ("@" in line or line.istitle())


def _starts_block(line: str) -> bool:
    if line.startswith("//") and not _VERBATIM.fullmatch(line):
        return False
    patterns = (_HEADING, _VERBATIM, _NO_PROSE, _ATTRIBUTE)
    return line.startswith("|===") or bool(_BULLET.match(line)) or any(p.fullmatch(line) for p in patterns)
