"""Scans Markdown into blocks, with the HTML and the template tags that records hold."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline, backtick
from markdown_it.token import Token

from decisis.readers.markup.blocks import (
    CELL,
    CLOSE,
    EXPONENT,
    OPEN,
    TARGET,
    Block,
    Kind,
    ScannedFile,
    bounded_parts,
    make_block,
    marked_link,
)
from decisis.readers.markup.swallowed import MAX_NESTING, swallowed
from decisis.readers.markup.unread import Unread
from decisis.readers.status_words import is_status_word
from decisis.records.limits import MAX_LABEL_CHARS
from decisis.text.bullets import PASTED_MARK

# A tag inside a code span is what the sentence is about, and stays.
_TEMPLATE_TAG = re.compile(
    r"(?P<code>`[^`\n]++`)"
    r"|<%[^%]{0,2000}+%>|\{%[^%]{0,2000}+%\}|\{\{[<%][^{}]{0,500}+\}\}|\{/\*[^*]{0,2000}+\*/\}"
)
_ADMONITION_SENTENCE = re.compile(r"^:{3,}+ ?\w++ +(\w\S*+ \S++ \S.*?)(?: ?:::)?$", re.M)
_DIRECTIVE_LINE = re.compile(r"^(?::::.*|\[\[?_?TOC_?\]\]?)$", re.M)
_MDX_IMPORT = re.compile(r"^import .{1,200} from ['\"].*$", re.M)
_TIGHT_HEADING = re.compile(r"^(#{2,6}|\A#)(?=[A-Z]|\d+\. )", re.M)
_EMBEDDED_DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")
_PASTED_BULLET = re.compile(rf"^( {{0,8}}){PASTED_MARK}[ \t]+", re.M)
_MARKUP = re.compile(r"[\\`*_~\[<&]")
_TAG = re.compile(
    r"</?(?:a|abbr|b|big|blockquote|br|center|code|col|colgroup|d[dlt]|del|details|div|em|figcaption|figure"
    r"|font|h[1-6r]|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|section|small|source|span|strike|strong"
    r"|su[bp]|summary|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|video)(?=[\s/>])[^<>]*+>",
    re.I,
)
# A span of code is matched too, so that it stays as it is.
_POWER = re.compile(rf"`[^`\n]{{1,200}}`|(?<=\d)<sup>(?P<exponent>{EXPONENT})</sup>", re.I)
_STRIKE = re.compile("</?(?:s|del|strike)>")
_HTML_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|pre|svg)\b.*?(?:</\1>|\Z)", re.S | re.I)
_HTML_BLOCK = re.compile(r"(?=<(?:h[1-6]|tr|li|p|div|summary)[\s>])|(?<=</h[1-6]>)", re.I)
_HTML_LINK = re.compile(r"""<a\s[^<>]{0,200}?href=["']([^"'<>]*+)["'][^<>]*+>([^<]*+)</a>""", re.I)
_BARE_CODE = re.compile(
    r"__[a-z_]{1,30}__(?=\.\w|\()|\*\*/(?:[\w.-]{1,60}/){0,9}\*\*?|(?<=[\s/])\*(?=\.\w)|(?<=\d)\*(?=\d)"
)
_BRACKETS = re.compile(r"(?:!?\[){9,}+")
# `html.unescape` fails on a number of thousands of digits.
_NO_CHARACTER = re.compile(r"&#\d{20,};?")
# A heading stays though it is struck out, or its section would seem to belong to the one above.
_STRUCK_HEADING = re.compile(r"(?:[\w-]{0,10}\d[.:]? )?~~[^~]++~~\s*+(?:[(\[–—-].*|(?i:super[sc]eded).*)?")
_ALERT = re.compile(r"\A\s*(?:\[![A-Za-z]+\]|!!! \w+)|\[\^[\w-]{1,30}\]:?")


def scan_markdown(text: str, *, keep_imports: bool = False) -> ScannedFile:
    """Return the blocks of a Markdown text. Struck-out text, comments and template tags are left out."""
    text = _TEMPLATE_TAG.sub(lambda tag: tag["code"] or _line_breaks(tag), _EMBEDDED_DATA.sub("", text))
    text = _ADMONITION_SENTENCE.sub(r"\1", text if keep_imports else _MDX_IMPORT.sub("", text))
    text = _PASTED_BULLET.sub(r"\1- ", _TIGHT_HEADING.sub(r"\1 ", _DIRECTIVE_LINE.sub("", text)))
    found: dict[str, Any] = {"unread": []}  # The parser adds the definitions of links.
    tokens = _parser().parse(text, found)
    blocks = tuple(_blocks(tokens, lambda source: _inline(source, found)))
    return ScannedFile(blocks, unread=(*found["unread"], *swallowed(tokens)))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    # Inline markup is parsed on demand, in pieces of bounded size.
    parser.core.ruler.disable(["inline", "text_join"])
    parser.inline.ruler.at("backticks", _code_span)
    parser.inline.ruler.before("emphasis", "bare_code", _bare_code)
    parser.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    return parser


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table by the standard rule, unless earlier tables have made far more tokens than text.

    Short rows are filled up to the header's width, so a few lines could stand for millions of cells.
    """
    count = len(state.tokens)
    if count >= 20_000 + 2 * state.bMarks[start]:
        if table(state, start, end, True):
            advice = "the tables above have too many missing cells to read this one; give them fewer columns"
            state.env["unread"].append(Unread(start + 1, advice))
        return False
    found = table(state, start, end, silent)
    _keep_extra_cells(state, state.tokens[count:])
    return found


def _keep_extra_cells(state: StateBlock, tokens: list[Token]) -> None:
    """Add to each row's last cell the cells beyond the header's width, which the standard rule drops."""
    cells: list[Token] = []
    for token in tokens:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[-1].map:
            written = escapedSplit(getLine(state, cells[-1].map[0]).strip().removeprefix("|"))
            if any(cell.strip() for cell in written[len(cells) :]):
                cells[-1].content = "|".join(written[len(cells) - 1 :]).strip("| ")
            cells = []


def _bare_code(state: StateInline, silent: bool) -> bool:
    """Take code that is typed without backticks as plain text, and a long run of brackets too.

    People who type `__init__.py` or a glob do not mean emphasis.
    """
    place = (state.src, state.pos, state.posMax)
    # In a run of brackets, the parser would search for a link from each one.
    if found := _BARE_CODE.match(*place) or _BRACKETS.match(*place):
        state.pending += "" if silent else found.group()
        state.pos = found.end()
    return bool(found)


def _code_span(state: StateInline, silent: bool) -> bool:
    """Parse a code span by the standard rule, but keep its line breaks, so that lines stay right."""
    start, count = state.pos, len(state.tokens)
    found = backtick(state, silent)
    if len(state.tokens) > count and "\n" in (source := state.src[start : state.pos]):
        state.tokens[-1].content = source.strip("`")
    return found


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * match.group().count("\n")


def _blocks(tokens: list[Token], inline: Callable[[str], str]) -> Iterator[Block]:
    depth = quotes = line = 0
    cells: list[str] = []
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        depth += token.nesting if token.tag == "li" else 0
        quotes += token.nesting if token.tag == "blockquote" else 0
        parent = tokens[index - 1]
        if token.type in ("fence", "code_block"):
            yield Block("code", line, token.content)
        elif token.type == "html_block":
            yield from _html_blocks(line, token.content)
        elif token.type == "tr_close":
            for _, source in bounded_parts(line, CELL.join(cells)):
                marked = CELL.join(map(inline, source.split(CELL)))
                yield make_block("row", line, marked, int(parent.tag == "td"))
            cells = []
        elif token.type == "inline" and parent.tag in ("td", "th"):
            cells.append(token.content)
        elif token.type == "inline":
            kind, level = _kind(parent, token, depth)
            struck = kind == "heading" and bool(_STRUCK_HEADING.fullmatch(token.content))
            continues = kind == "item" and tokens[index - 2].type != "list_item_open"
            for start, source in bounded_parts(line, token.content):
                block = make_block(kind, start, inline(source.replace("~~", "") if struck else source), level)
                is_plain = not (quotes or struck or continues)
                yield (
                    block
                    if is_plain
                    else replace(block, quoted=bool(quotes), struck=struck, continues=continues)
                )


def _kind(parent: Token, token: Token, depth: int) -> tuple[Kind, int]:
    """Return the kind and the level of the block that holds an inline token."""
    # A rule typed right under a sentence or under metadata makes a heading by accident.
    accident = parent.markup == "-" and ("\n" in token.content or token.content.endswith("."))
    if parent.type == "heading_open" and not accident:
        return "heading", int(parent.tag[1])
    return ("item", depth) if depth else ("paragraph", 0)


def _inline(source: str, definitions: dict[str, Any]) -> str:
    """Return the text without its inline markup, and with its links marked for `make_block`."""
    if not _MARKUP.search(source):
        return source
    parser, parts, targets, struck = _parser(), [], [], 0
    # A lone `<s>` inside a sentence is spoken of, and strikes nothing out.
    strikes = _STRIKE.match(source) or any(tag[0][1] == "/" for tag in _STRIKE.finditer(source))
    for token in parser.inline.parse(_POWER.sub(_as_power, source), parser, definitions, []):
        if token.tag == "s" or (strikes and token.type == "html_inline" and _STRIKE.fullmatch(token.content)):
            struck = max(0, struck + (token.nesting or (-1 if "/" in token.content else 1)))
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif struck:
            continue
        elif token.type == "link_open":
            targets.append(unquote(str(token.attrs["href"])[:MAX_LABEL_CHARS]))
            parts.append(OPEN)
        elif token.type == "link_close" and targets:
            parts.append(TARGET + targets.pop() + CLOSE)
        elif token.type == "image":
            parts.append(_badge(token))
        elif token.type == "html_inline":
            parts.append(_without_tags(_HTML_HIDDEN.sub(_line_breaks, token.content)))
        else:
            parts.append(token.content.replace("\xa0", " "))
    return _ALERT.sub("", "".join(parts))


def _as_power(match: re.Match[str]) -> str:
    return f"^{match['exponent']}" if match["exponent"] else match.group()


def _badge(image: Token) -> str:
    """Return `Status: ...` for an image that shows a status, and an empty text for any other."""
    address = unquote(str(image.attrs["src"])[:MAX_LABEL_CHARS])
    words = [*re.split("[-?.]", address.partition("/badge/")[2].replace("_", " ")), image.content]
    return next((f"Status: {word} " for word in words if is_status_word(word)), "")


def _without_tags(source: str) -> str:
    source = _POWER.sub(_as_power, source)
    return _TAG.sub(
        lambda tag: _line_breaks(tag) or (" " if re.match("(?i)<(br|/?li|/?p)", tag[0]) else ""), source
    )


def _html_blocks(line: int, source: str) -> Iterator[Block]:
    for part in _HTML_BLOCK.split(_HTML_HIDDEN.sub(_line_breaks, source)):
        kind: Kind = "paragraph"
        level, marked = 0, _HTML_LINK.sub(lambda match: marked_link(match[2], match[1]), part)
        if heading := re.match(r"(?i)<h([1-6])", part):
            kind, level = "heading", int(heading[1])
        elif part[:3].lower() == "<li":
            kind, level = "item", 1
        elif part[:3].lower() == "<tr":
            kind, level = "row", int("<td" in part.lower())
            marked = CELL.join(_html_cells(marked))
        for start, piece in bounded_parts(line, marked):
            text = html.unescape(_NO_CHARACTER.sub("\ufffd", _without_tags(piece)))
            yield make_block(kind, start, text, level)
        line += part.count("\n")


def _html_cells(row: str) -> list[str]:
    """Return the cells of a row of HTML, whose end tags are optional."""
    *closed, rest = re.split(r"(?i)</t[dh]>", row)
    return closed + [cell for cell in re.split(r"(?i)(?=<t[dh][\s>])", rest) if _without_tags(cell).strip()]
