"""Finds the names of tools in prose, however they are spaced or capitalised."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from decisis.catalogue.listing import ORDINARY

_WORD = re.compile(r"\.(?<!\w\.)NET\b|[^\W_]+[+#]*")
_JOINTS = frozenset({" ", "-", "_", ".", "/", "::", "'", "\n"})
_LONGEST = 5
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:]\s)\W*$")
# "Sentry is" names a tool, and "Go with" or "Notify users" does not.
_AS_A_SUBJECT = re.compile(r"\s*(?:$|[.:(]|(?:is|was|will|has|for|as|and|can|should|must|stays|remains)\b)")


class Mention(NamedTuple):
    """A tool's name in a text."""

    tool: str
    """The name that the catalogue gives it."""
    start: int
    end: int


class _Spelling(NamedTuple):
    tool: str
    written: str
    is_ordinary: bool


class Names:
    """The spellings of tools' names, indexed by their letters and digits."""

    def __init__(self) -> None:
        self._spellings: dict[str, list[_Spelling]] = {}
        self._beginnings: set[str] = set()

    def add(self, tool: str, spelling: str) -> None:
        """Note one way to write a tool's name. Of two tools that are written alike, the first wins."""
        written = spelling.removeprefix(ORDINARY)
        key = written.lower() if written.isalnum() else "".join(_WORD.findall(written)).lower()
        self._spellings.setdefault(key, []).append(_Spelling(tool, written, written != spelling))
        self._beginnings.update(accumulate(key))

    def find(self, text: str, is_expected: Callable[[str], bool]) -> Iterator[Mention]:
        """Yield the names in the text, in order. The longest wins where two overlap.

        An ordinary word counts in any case if the text's subject means that the tool `is_expected`.
        """
        words, taken = list(_WORD.finditer(text)), 0
        for first, word in enumerate(words):
            if word.start() < taken or word.group().lower() not in self._beginnings:
                continue
            key, found, end = "", None, word.start()
            for last in words[first : first + _LONGEST]:
                if key and text[end : last.start()] not in _JOINTS:
                    break
                key, end = key + last.group().lower(), last.end()
                if key not in self._beginnings:
                    break
                for spelling in self._spellings.get(key, ()):
                    if _fits(spelling, text, word.start(), end) or (
                        spelling.is_ordinary and last is word and is_expected(spelling.tool)
                    ):
                        found = Mention(spelling.tool, word.start(), end)
                        break
            if found:
                taken = found.end
                yield found


def _fits(spelling: _Spelling, text: str, start: int, end: int) -> bool:
    """Return whether a part of the text, which has the spelling's letters, is meant as the name."""
    written = text[start:end]
    if written.count(" ") > spelling.written.count(" ") and not written.istitle():
        return False  # "Good job" is not GoodJob.
    if not spelling.is_ordinary or "_" in written or text[start - 1 : start] == "@":
        return True
    if written != spelling.written or written.islower():
        return False
    is_first = _OPENS_A_SENTENCE.search(text, max(0, start - 6), start) and written.istitle()
    return not is_first or bool(_AS_A_SUBJECT.match(text, end))
