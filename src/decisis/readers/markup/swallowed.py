"""Finds the places where Markdown's parser hides prose: blocks without an end, and deep nesting."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from decisis.readers.markup.unread import Unread, holds_prose, unclosed

MAX_NESTING = 20
"""The depth at which the parser gives up. A list in a list takes two levels."""

# Each of these opens a block of HTML that goes on over blank lines, up to its own end.
_HTML_ENDS = {
    "<!--": "-->",
    "<?": "?>",
    "<![cdata[": "]]>",
    **{f"<{tag}": f"</{tag}>" for tag in ("script", "style", "pre", "textarea")},
}
_HEADING = re.compile(r"^#{1,6} +\w", re.M)


def swallowed(tokens: Sequence[Token]) -> Iterator[Unread]:
    """Yield each place where the tokens of a parsed file hide some of its prose."""
    for token in tokens:
        start, end = token.map or (0, 0)
        if token.type == "fence" and _fence_swallows(token, end - start):
            yield unclosed(start + 1, "code block", token.markup[:10])
        elif token.type == "html_block" and (closing := _missing_end(token.content)):
            yield unclosed(start + 1, "comment" if closing == "-->" else "tag", closing)
        elif token.tag in ("li", "blockquote") and token.nesting == 1 and token.level + 1 >= MAX_NESTING:
            yield Unread(start + 1, "lists or quotes are nested too deeply to read on; indent this less")


def _fence_swallows(token: Token, lines: int) -> bool:
    """Return whether a code block holds prose because it has no end, or ends with the next block."""
    if len(token.content.removesuffix("\n").split("\n")) >= lines - 1:
        return holds_prose(token.content)
    if token.info.strip().lower() in ("markdown", "md", "mdx", "mdc"):
        return False  # An example of Markdown may show prose and the start of a block.
    following = re.search(rf"^ {{0,3}}{token.markup[0]}{{{len(token.markup)},}}+ ?\w", token.content, re.M)
    return bool(following and holds_prose(token.content[: following.start()]))


def _missing_end(source: str) -> str | None:
    """Return the end that a block of HTML lacks, if it hides prose for that reason."""
    lowered = source.lstrip().lower()
    for opening, closing in _HTML_ENDS.items():
        if re.match(re.escape(opening) + (r"\b(?!-)" if opening[-1].isalpha() else ""), lowered):
            if closing not in lowered:
                return closing if holds_prose(source) else None
            # The end of the next comment also ends one that was left open.
            inside, reopened, _ = lowered[len(opening) :].partition(closing)[0].partition("<!--")
            return closing if opening == "<!--" and reopened and _HEADING.search(inside) else None
    return None
