"""Finds the places where Markdown's parser hides prose: blocks without an end, and deep nesting."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from decisis.readers.markup.unread import Unread, holds_prose, unclosed, unpaired

MAX_NESTING = 20
"""The depth at which the parser gives up. A list in a list takes two levels."""

# Each of these opens a piece of HTML that is not shown, up to its own end.
_HTML_ENDS = {
    "<!--": "-->",
    "<?": "?>",
    "<![cdata[": "]]>",
    **{f"<{tag}": f"</{tag}>" for tag in ("script", "style", "pre", "textarea", "svg")},
}
_HTML_OPENING = re.compile(
    r"<!--|\A\s*+(?:<\?|<!\[cdata\[)|<(?:script|style|pre|textarea|svg)(?![\w-])", re.I | re.A
)


def swallowed(tokens: Sequence[Token]) -> Iterator[Unread]:
    """Yield each place where the tokens of a parsed file hide some of its prose."""
    yield from _in_fences([token for token in tokens if token.type == "fence"])
    for token in tokens:
        if token.type == "html_block":
            yield from _in_html(token.content, _line(token))
        elif token.tag in ("li", "blockquote") and token.nesting == 1 and token.level + 1 >= MAX_NESTING:
            yield Unread(_line(token), "lists or quotes are nested too deeply to read on; indent this less")


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _in_fences(fences: Sequence[Token]) -> list[Unread]:
    """Return the code blocks that hold prose because a fence is missing."""
    found = [
        unclosed(_line(each), "code block", each.markup[:10])
        for each in fences
        if holds_prose(_overrun(each) or "")
    ]
    # After a missing fence, each opening closes and each closing opens, so the fault may show only later.
    last = max((_line(each) for each in fences if not each.info and _overrun(each) is not None), default=0)
    earlier = [
        unpaired(_line(each)) for each in fences if _line(each) < last and _ends_in_prose(each.content)
    ]
    return found or earlier[:1]


def _overrun(fence: Token) -> str | None:
    """Return the text of a code block that runs into the next one or has no end, or None for a sound one."""
    start, end = fence.map or (0, 0)
    inside = fence.content.removesuffix("\n").count("\n") + bool(fence.content)
    if end - start < inside + 2:
        return fence.content
    if fence.info.strip().lower() in ("markdown", "md", "mdx", "mdc"):
        return None  # An example of Markdown may show prose and the start of a block.
    following = re.search(rf"^ {{0,3}}{fence.markup[0]}{{{len(fence.markup)},}}+ ?\w", fence.content, re.M)
    return fence.content[: following.start()] if following else None


def _ends_in_prose(code: str) -> bool:
    """Return whether code ends as the text before a fence does: in a paragraph at the margin."""
    _, blank, last = code.rstrip().rpartition("\n\n")
    return bool(blank) and not last[0].isspace() and holds_prose(last)


def _in_html(source: str, line: int) -> Iterator[Unread]:
    """Yield the first comment or tag in a block of HTML that hides prose for want of its own end."""
    at = 0
    while opening := _HTML_OPENING.search(source, at):
        closing = _HTML_ENDS[opening.group().lstrip().lower()]
        end = re.compile(re.escape(closing), re.I).search(source, opening.end())
        inside = source[opening.end() : end.start() if end else None]
        if end:  # The end of the next comment also ends one that was left open.
            inside = inside.rpartition("<!--")[0] if closing == "-->" else ""
        if holds_prose(inside):
            start = line + source.count("\n", 0, opening.start())
            yield unclosed(start, "comment" if closing == "-->" else "tag", closing)
            return
        at = end.end() if end else len(source)
