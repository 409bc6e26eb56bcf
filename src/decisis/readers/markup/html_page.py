"""Scans a page of HTML into blocks, as Confluence and Word save it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from decisis.readers.adr.section_names import part_named
from decisis.readers.decoding import plain_spaces
from decisis.readers.markup.blocks import (
    CELL,
    EXPONENT,
    Anchor,
    Block,
    Field,
    Kind,
    ScannedFile,
    bounded_parts,
    make_block,
    marked_link,
)
from decisis.readers.markup.html_tree import Element, parse_html
from decisis.text.bullets import PASTED_MARK

_BLOCK_TAGS = re.compile(
    r"h[1-6r]|p|div|[uod]l|li|d[td]|table|pre|blockquote|section|article|main|header|aside|details|summary"
    r"|figure|html|head|title|body|ac:(?:layout.*|rich-text-body|plain-text-body|task)"
)
_WORD_LIST = re.compile(r"mso-list:\s*+l\d++\s++level(\d)")
# Word writes out its bullets as letters of a symbol font.
_BULLET = re.compile(rf"\A(?:{PASTED_MARK}|[-·§\uf0b7\uf0a7]) +")
_WORD_MARKER = re.compile(r"\A(?:o|\w{1,3}[.)]) +")
_SAVED_ON = re.compile(r"(last (?:modified|updated)|created)(?: by [^,]{1,80}?)? on (.{6,30})", re.I)
_A_TITLE = re.compile(r"(?!status\b|date\b)\S+ .{1,120}[^.:]", re.I)
_SECTIONS = ("decision", "context", "consequence", "option")
_LOWEST_HEADING = 6


def scan_html(text: str, ref: str) -> ScannedFile:
    """Return the blocks of a page, and what its head says as fields. Raises Unreadable.

    A block that shares its line with an earlier one counts as the next line, so that lines tell blocks apart.
    """
    root = parse_html(text, ref)
    mains = (each for each in root.inside() if "main" in (each.tag, each.attributes.get("role")))
    main = next(mains, root)
    blocks, line = [], 1
    for block in _with_title([block for block in _blocks(main, 0) if block.text.strip()], main):
        blocks.append(replace(block, line=max(block.line, line)))
        line = blocks[-1].line + block.text.count("\n") + 1
    return ScannedFile(tuple(blocks), tuple(_fields(root)), source=_plain_text(blocks))


def _plain_text(blocks: Sequence[Block]) -> str:
    """Return the text of the blocks, each on its line, with the marks of Markdown."""
    lines: list[str] = []
    for block in blocks:
        mark = {"heading": "#" * block.level + " ", "item": "- ", "row": "| "}.get(block.kind, "")
        lines += [""] * (block.line - 1 - len(lines))
        lines += (mark + block.text.replace(CELL, " | ")).split("\n")
    return "\n".join(lines)


def _fields(root: Element) -> Iterator[Field]:
    """Yield the page's title, the program that made it, and the day on which Confluence saved it."""
    for each in root.inside():
        found = []
        if each.tag == "title":
            found = [("title", each.text)]
        elif each.tag == "meta" and each.attributes.get("name", "").lower() == "generator":
            found = [("generator", each.attributes.get("content", ""))]
        elif "page-metadata" in each.names:
            found = _SAVED_ON.findall(_spaced(each.text))
        for name, value in found:
            blocks = _made("paragraph", each.line, _spaced(value))
            yield from (Field(name.lower(), block, "front") for block in blocks)


def _with_title(blocks: list[Block], main: Element) -> list[Block]:
    """Return the blocks, the first as a heading if it is all in bold, as a title typed in Word is."""
    if not blocks or blocks[0].kind != "paragraph" or not _A_TITLE.fullmatch(blocks[0].text):
        return blocks
    bold = next((each.text for each in main.inside() if each.tag in ("b", "strong")), "")
    is_title = _spaced(bold).strip() == blocks[0].text
    return [replace(blocks[0], kind="heading", level=1), *blocks[1:]] if is_title else blocks


def _spaced(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", plain_spaces(text))


def _made(kind: Kind, line: int, marked: str, level: int = 0) -> Iterator[Block]:
    text = "\n".join(filter(None, (" ".join(each.split()) for each in marked.split("\n"))))
    return (make_block(kind, start, part, level) for start, part in bounded_parts(line, text) if part)


def _inline(node: Element | str) -> str:
    """Return the text of a node, with its links marked."""
    if isinstance(node, str):
        return _spaced(node)
    if node.tag == "br":
        return "\n"
    text = "".join(map(_inline, node.children))
    if node.tag == "sup" and re.fullmatch(EXPONENT, text):
        return f"^{text}"
    target = node.attributes.get("href", "#")
    if node.tag == "a" and text.strip() and not target.startswith("#"):
        return marked_link(text, _spaced(target))
    # Confluence stores a date and a link to a page as empty tags.
    return text or _spaced(node.attributes.get("datetime") or node.attributes.get("ri:content-title", ""))


def _is_block(node: Element | str) -> bool:
    """Return whether a node is a block, or holds one."""
    if isinstance(node, str):
        return False
    return bool(_BLOCK_TAGS.fullmatch(node.tag)) or any(map(_is_block, node.children))


def _blocks(element: Element, depth: int) -> Iterator[Block]:
    """Yield the blocks of an element that is inside `depth` list items."""
    if element.tag == "title" or "page-metadata" in element.names:
        return
    if element.tag in ("pre", "ac:plain-text-body"):
        yield make_block("code", element.line, element.text)
    elif element.tag == "table":
        yield from _table(element)
    elif re.fullmatch("h[1-6]", element.tag):
        text = _inline(element).replace("\n", " ")
        # Confluence puts the name of the space before the title.
        text = text.split(" : ", 1)[-1] if "title-heading" in element.names else text
        yield from _made("heading", element.line, text, int(element.tag[1]))
    elif "MsoTitle" in element.names:
        yield from _made("heading", element.line, _inline(element), 1)
    else:
        inner = _children(element, depth + (element.tag in ("li", "ac:task")))
        yield from (replace(block, quoted=True) for block in inner) if element.tag == "blockquote" else inner


def _children(element: Element, depth: int) -> Iterator[Block]:
    for is_block, nodes in groupby(element.children, _is_block):
        if is_block:
            yield from (
                block for each in nodes if isinstance(each, Element) for block in _blocks(each, depth)
            )
        else:
            yield from _paragraph(element, "".join(map(_inline, nodes)).strip(), depth)


def _paragraph(element: Element, marked: str, depth: int) -> Iterator[Block]:
    """Yield a run of text as a paragraph, or as an item. Word saves a list as paragraphs."""
    if level := _WORD_LIST.search(element.attributes.get("style", "")):
        depth = int(level[1])
    elif any(name.startswith("MsoList") for name in element.names):
        depth, marked = 2 if marked.startswith("o ") else 1, _WORD_MARKER.sub("", marked)
    elif _BULLET.match(marked):
        depth = depth or 1
    return _made("item" if depth else "paragraph", element.line, _BULLET.sub("", marked), depth)


def _table(table: Element) -> Iterator[Block]:
    """Yield the rows of a table, or the blocks in its cells if it only lays out the page."""
    rows = [
        cells
        for row in table.inside(but_not_in="table")
        if row.tag == "tr"
        and (
            cells := [each for each in row.children if isinstance(each, Element) and each.tag in ("td", "th")]
        )
    ]
    if all(len(row) == 1 for row in rows):
        yield from (block for row in rows for block in _blocks(row[0], 0))
        return
    sections = _section_rows(rows)
    for index, row in enumerate(rows):
        if index not in sections:
            yield _row(row, is_header=index == 0 and (len(row) > 2 or _is_stressed(row[-1])))
    for label, content in (rows[index] for index in sorted(sections)):
        yield from _made("heading", label.line, _spaced(label.text), _LOWEST_HEADING)
        yield from _blocks(content, 0)


def _section_rows(rows: Sequence[Sequence[Element]]) -> set[int]:
    """Return which rows are a record's sections, if the table is a form with their names down its side."""
    parts = [
        part_named(row[0].text) if len(row) == 2 and not part_named(row[1].text) else None for row in rows
    ]
    is_form = "decision" in parts and len(set(parts) & {"status", *_SECTIONS}) > 1
    return {index for index, part in enumerate(parts) if is_form and part in _SECTIONS}


def _is_stressed(cell: Element) -> bool:
    """Return whether a cell looks like the head of a column. Word makes one by bold type alone."""
    return cell.tag == "th" or any(each.tag in ("b", "strong") for each in cell.inside())


def _row(cells: Sequence[Element], *, is_header: bool) -> Block:
    text, anchors = "", list[Anchor]()
    for cell in cells:
        for index, block in enumerate(_blocks(cell, 0)):
            text += " " if index else ""
            anchors += [Anchor(a.start + len(text), a.end + len(text), a.target) for a in block.anchors]
            text += block.text.replace("\n", " ").replace(CELL, " ")
        text += CELL
    # A secret may show only beside the label in the cell before it, and masking it would move the links.
    row = make_block("row", cells[0].line, text[:-1], int(not is_header))
    return replace(row, anchors=tuple(anchors)) if row.text == text[:-1] else row
