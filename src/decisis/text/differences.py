"""Finds the words in which two claims differ, so that they can be highlighted."""

import re
from difflib import SequenceMatcher

from decisis.text.words import CJK, STOP_WORDS, stem

_WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:[.,:'’-][^\W{CJK}]+)*")
_UNMARKED = STOP_WORDS - {"no", "nor", "not", "only", "all", "before", "after"}


def differing_spans(prior: str, new: str) -> list[list[tuple[int, int]]]:
    """Return, for each of the two claims, the start and end of each word that the other lacks."""
    words = [list(_WORD.finditer(text)) for text in (prior, new)]
    keys = [[stem(word.group().casefold()) for word in side] for side in words]
    # Between two sentences with little in common everything differs, and marks would say nothing.
    if SequenceMatcher(None, keys[0], keys[1]).ratio() < 0.1 and max(map(len, keys)) > 12:
        return [[], []]
    return [
        [
            word.span()
            for word, key in zip(side, own, strict=True)
            if key not in other and word.group().casefold() not in _UNMARKED
        ]
        for side, own, other in zip(words, keys, map(set, keys[::-1]), strict=True)
    ]
