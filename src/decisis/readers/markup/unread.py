"""Describes the parts of a file that a reader could not read, and that may hold a decision."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_MOST_NAMED = 5
_SIGNS_OF_PROSE = (
    r"^[ \t>]*+(?:#{2,6}|={2,6}) +\w",  # A heading below the title.
    r"\n\n# \w.*+\n\n",  # The title, which only its blank lines tell from a comment in code.
    r"^[ \t>]*+\W{0,4}Status\W{1,4}[A-Z]",
    r"^[ \t>]*+(?:[-*+]|\d+\.) \W{0,3}\w+\W{0,3} \W?\w",  # A bullet of two words or more.
    # A sentence that opens with a capital, with a name in backticks, or in lower case after a blank line.
    r"^[ \t>]*+[*_]{0,2}[A-ZÀ-ÞА-Я][\w'’]*+[*_,:]{0,3} [^\s=]++(?: [^\s=]|[.!]$|(?<=[.!])$)",
    r"^[ \t]*+`[^`\n]++` (?:\S++ ){4}",
    r"\n\n[^\W\d_]++(?: [\w'’,-]++){2,}+[.!]?$",
    r"^[^\n#/。]*+。",
)
_PROSE = re.compile("|".join(_SIGNS_OF_PROSE), re.M)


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
