"""Writes headings, tables, links and plain text in Markdown, reStructuredText and AsciiDoc."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from decisis.readers.file_names import Markup, without_extension
from decisis.text.bullets import BULLET

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\u200b\u2060\ufeff]")
_MARKER = rf"{BULLET}[ \t]+(?=\S)"
_BLOCK_BREAK = re.compile(rf"\n\s*\n|\n(?=[ \t]*{_MARKER})")
_CODE = re.compile(r"(?<![^\s(])`([^`\s{<](?:[^`{<]*[^`\s{<])?)`(?![^\s.,;:!?)])")
_FOOTER = re.compile(r"\W{0,4}(?:Status|Date) ?[:：]")
_MARKDOWN = re.compile(r"[\\`*\[~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=#*$)")
# Site generators run `<%`, `{%` and `{{` before Markdown is parsed, so a backslash would not stop them.
_TEMPLATING = re.compile(r"<(?=\S)|\{(?=[{%#/])")
_ACTIVE: dict[Markup, re.Pattern[str]] = {
    "rst": re.compile(r"[*`\\]|\|\S|[\w\]]_(?!\w)|::$"),
    "asciidoc": re.compile(r"[*`]|(?<!\w)[_#+]\S|__|##|\{\w|\S\[|\[\[|<<|<!--|::$|;;$|([~^]).+\1"),
}
_OPENS_A_BLOCK: dict[Markup, re.Pattern[str]] = {
    "markdown": re.compile(r"[-+#>=|:!•–]|\d+(?=[.)](?: |$))"),
    "rst": re.compile(r"([^\w\s])\1+(?: |$)|[-+•|>=:](?!\w+ )|\(?(?:\d+|#|[a-zA-Z])[.)](?: |$)|_{2,}"),
    "asciidoc": re.compile(r"[-=#:./|\[<>+'_]|\w+\. |[A-Z]+: "),
}


@dataclass(frozen=True)
class Heading:
    """A style of heading. `mark` is a prefix such as `##` or `==`, or the character of an underline."""

    mark: str
    underlined: bool = False
    overlined: bool = False

    def of(self, text: str) -> str:
        """Return the text as a heading in this style."""
        if not self.underlined:
            return f"{self.mark} {text}"
        rule = self.mark * max(_width(text), 4)
        return "\n".join([rule, text, rule] if self.overlined else [text, rule])


def one_line(text: str) -> str:
    """Return the text on one line, without control characters and zero-width spaces."""
    return " ".join(_CONTROL.sub("", text).split())


def escaped(text: str, markup: Markup) -> str:
    """Return the text as one line that renders as it was typed. Only `code` keeps its meaning as markup."""
    parts = _CODE.split(one_line(text))
    code = "``{}``" if markup == "rst" else "`{}`" if markup == "markdown" else "`+{}+`"
    line = "".join(code.format(p) if i % 2 else _inline(p, markup) for i, p in enumerate(parts))
    opening = _OPENS_A_BLOCK[markup].match(line)
    if not opening:
        return line
    if markup == "markdown":
        at = opening.end() if line[0].isdigit() else 0
        return f"{line[:at]}\\{line[at:]}" if line[at].isascii() else f"&#{ord(line[0])};{line[1:]}"
    return "{empty}" + line if markup == "asciidoc" else re.sub(r"\S+", r"``\g<0>``", line, count=1)


def _inline(text: str, markup: Markup) -> str:
    if markup == "markdown":
        text = _MARKDOWN.sub(r"\\\g<0>", text)
        return _TEMPLATING.sub(lambda mark: "&lt;" if mark[0] == "<" else "&#123;", text)
    # A literal is the one escape that the renderers and our reader all understand.
    literal = "``{}``" if markup == "rst" else "`+{}+`"
    return re.sub(r"\S+", lambda w: literal.format(w[0]) if _ACTIVE[markup].search(w[0]) else w[0], text)


def prose(text: str, markup: Markup, bullet: str) -> str:
    """Return the text in the markup, with its paragraphs and lists kept and all other markup escaped."""
    written, listing = "", False
    for block in filter(str.strip, _BLOCK_BREAK.split(_CONTROL.sub("", "\n".join(text.splitlines())))):
        marker = re.match(rf"\s*({_MARKER})", block)
        lead = "" if not marker else _list_marker(marker[1], markup, bullet)
        body = block[marker.end() if marker else 0 :].strip()
        # Near the end of a file, a paragraph that opens so would be read as the record's own status or date.
        body = f"Note: {body}" if _FOOTER.match(body) else body
        indent = "" if markup == "asciidoc" else " " * len(lead)
        lines = f"\n{indent}".join(escaped(line, markup) for line in body.split("\n"))
        written += ("\n" if listing and marker else "\n\n") + lead + lines
        listing = bool(marker)
    return written.strip()


def _list_marker(typed: str, markup: Markup, bullet: str) -> str:
    if not typed[0].isdigit():
        return f"{bullet} "
    return f"{typed.strip()[:-1]}. " if markup == "asciidoc" else f"{typed.strip()} "


def link(label: str, target: str, markup: Markup) -> str:
    """Return a link to the file at a relative path, without any character that would end the link early."""
    if markup == "rst":
        label, document = (re.sub("[`<>]", "", text) for text in (label, without_extension(target)))
        return f":doc:`{label} <{one_line(document)}>`"
    label = label.replace("[", "(").replace("]", ")").replace("|", "/")
    return f"link:{quote(target)}[{label}]" if markup == "asciidoc" else f"[{label}]({quote(target)})"


def table(style: str, rows: Sequence[Sequence[str]]) -> str:
    """Return the rows as a table.

    `style` is `pipe` for Markdown, whose first row is the header, `grid` or `list` for reStructuredText, or
    `asciidoc`.
    """
    if style == "list":
        return ".. list-table::\n\n" + "\n".join("   * - " + "\n     - ".join(row) for row in rows)
    rows = [[cell.replace("|", "/") for cell in row] for row in rows]
    if style == "asciidoc":
        return "\n".join(["|===", *("|" + " |".join(row) for row in rows), "|==="])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "| " + " | ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)) + " |"
        for row in rows
    ]
    corner = "+" if style == "grid" else "|"
    rule = corner + corner.join("-" * (width + 2) for width in widths) + corner
    if style == "grid":
        return "\n".join([rule, *(f"{line}\n{rule}" for line in lines)])
    return "\n".join([lines[0], rule, *lines[1:]])


def _width(text: str) -> int:
    """Return how many columns the text takes, where a wide East Asian character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
