"""Describes the parts of a file that a reader could not read, and that may hold a decision."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_MOST_NAMED = 5
# A heading below the title, a status, a bullet or a sentence. A lone `#` is as often a comment in code.
_PROSE = re.compile(
    r"^[ \t>]*+(?:(?:#{2,6}|={2,6}) +\w|\W{0,4}Status\W{1,4}[A-Z]|(?:[-*+]|\d+\.) \W{0,3}\w+\W{0,3} \W?\w"
    r"|[*_]{0,2}[A-ZÀ-ÞА-Я][\w'’]*+[*_,:]{0,3} [^\s=]++(?: [^\s=]|[.!]$|(?<=[.!])$))|^[^\n#/。]*+。"
    r"|\n\n[^\W\d_]++(?: [\w'’,-]++){2,}+[.!]?$",
    re.M,
)


class Unread(NamedTuple):
    """A place that could not be read, with words that say what is wrong and what to change."""

    line: int
    advice: str


def described(places: Iterable[Unread]) -> tuple[str, ...]:
    """Return the first few places as "line 40: ...", and a count of the others."""
    texts = [f"line {line}: {advice}" for line, advice in sorted(set(places))]
    more = len(texts) - _MOST_NAMED
    return (*texts[:_MOST_NAMED], f"and {more:,} more") if more > 0 else tuple(texts)


def holds_prose(text: str) -> bool:
    """Return whether a text that counts as code or as a comment has lines that read like a document's."""
    return bool(_PROSE.search(text))


def unclosed(line: int, what: str, closing: str) -> Unread:
    """Return the place of a block that hides the text after it, because its end is missing."""
    return Unread(line, f"this {what} is not closed and hides the text after it; end it with {closing}")


def unpaired(line: int) -> Unread:
    """Return the place of a block that seems to have taken the start of the next one for its end."""
    return Unread(line, "this block or a later one is not closed, so text is taken for code; close it")
