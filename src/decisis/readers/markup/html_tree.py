"""Parses a page of HTML into a tree, without what is struck out, hidden, or the frame of a site."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from decisis.readers.decoding import Unreadable

_MAX_DEPTH = 120
_EMPTY = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
# HTML lets these end tags be left out. Each tag ends an open one in its set, but none outside a holder.
_ENDS = {
    **{tag: {"p"} for tag in ("p", "div", "ul", "ol", "dl", "table", "pre", *_HEADINGS)},
    "body": {"head"},
    "li": {"li"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
    "td": {"td", "th"},
    "th": {"td", "th"},
    "tr": {"tr"},
}
_HOLDERS = {"ul", "ol", "dl", "table", "ac:structured-macro"}
_LEFT_OUT_TAGS = {
    *("script", "style", "svg", "template", "noscript", "xml", "nav", "footer", "button", "select"),
    *("s", "del", "strike"),
    *("ac:placeholder", "ac:task-id", "ac:task-uuid", "ac:task-status", "ac:adf-attribute", "ac:image"),
}
# The ids, classes and roles of a page's frame, of Confluence's attachments and comments, and of Word's notes.
_LEFT_OUT_NAMES = re.compile(
    r"breadcrumbs?(?:-section)?|footer|navigation|sidebar|toc|toc-macro|headerlink|hidden|pageSection"
    r"|text-placeholder|expand-control|mso(?:Del|Toc\d|CommentText|CommentReference)|(?:foot|end)note-.*",
    re.I,
)
_LEFT_OUT_STYLE = re.compile(r"line-through|display:\s*+none|mso-list:\s*+ignore", re.I)


@dataclass(slots=True)
class Element:
    """An element, with the line on which it starts."""

    tag: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Its id, its classes and its role."""
        return " ".join(self.attributes.get(key, "") for key in ("id", "class", "role")).split()

    @property
    def text(self) -> str:
        """All the text inside it."""
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def inside(self, *, but_not_in: str = "") -> Iterator["Element"]:
        """Yield the elements inside it in the order of the page, without entering those of one tag."""
        pending = self.children[::-1]
        while pending:
            if isinstance(each := pending.pop(), Element):
                yield each
                pending += each.children[::-1] if each.tag != but_not_in else []


def parse_html(text: str, ref: str) -> Element:
    """Return the root of a page. Raises Unreadable if some of it cannot be parsed."""
    parser = _Parser(ref)
    try:
        # A last line break flushes the text. `close` would guess at an unclosed tag, in quadratic time.
        parser.feed(text + "\n" * 40)
    except (AssertionError, ValueError) as error:
        raise Unreadable(ref, f"its HTML is damaged near line {parser.getpos()[0]}") from error
    if parser.rawdata.strip():
        raise Unreadable(ref, f"a tag or a comment at line {parser.getpos()[0]} is not closed")
    return parser.open[0]


def _is_left_out(element: Element) -> bool:
    if element.tag == "ac:parameter":  # Of a macro's settings, only its title shows, as a status's word does.
        return element.attributes.get("ac:name") != "title"
    if element.tag in _LEFT_OUT_TAGS or _LEFT_OUT_STYLE.search(element.attributes.get("style", "")):
        return True
    # A heading's id is made from its words, so it may be any name.
    may_be_frame = element.tag not in ("html", "body", "section", *_HEADINGS)
    return "hidden" in element.attributes or (
        may_be_frame and any(map(_LEFT_OUT_NAMES.fullmatch, element.names))
    )


class _Parser(HTMLParser):
    def __init__(self, ref: str) -> None:
        super().__init__()
        self.ref = ref
        self.open = [Element("", 1)]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._end(_ENDS.get(tag, set()), _HOLDERS)
        element = Element(tag, self.getpos()[0], {name: value or "" for name, value in attrs})
        if not _is_left_out(element):
            self.open[-1].children.append(element)
        if tag not in _EMPTY:
            self.open.append(element)
        if len(self.open) > _MAX_DEPTH:
            raise Unreadable(self.ref, f"its tags are nested too deeply at line {element.line}")

    def handle_endtag(self, tag: str) -> None:
        self._end({tag}, set())

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)

    def _end(self, tags: set[str], holders: set[str]) -> None:
        """End the innermost open element with one of the tags, unless it is outside one of the holders."""
        for index in range(len(self.open) - 1 if tags else 0, 0, -1):
            if self.open[index].tag in tags:
                del self.open[index:]
                return
            if self.open[index].tag in holders:
                return
