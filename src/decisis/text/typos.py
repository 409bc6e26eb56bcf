"""Tells a slip of the fingers from another word."""

from collections.abc import Container, Iterator
from functools import cache
from itertools import takewhile
from string import ascii_lowercase

from decisis.text.words import stem

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiouy", "csz")
_ENDINGS = ("s", "ed", "er", "ers", "ing")
_SHORTEST_WORD, _SHORTEST_JARGON = 3, 8


def is_slip(one: str, other: str) -> bool:
    """Return whether one lower-case word is a slip for the other.

    They must differ by one letter or one swap, and not both be English words.
    """
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    lost, gained = one[start : len(one) - end], other[start : len(other) - end]
    is_swap = len(lost) == 2 and lost == gained[::-1]
    is_mistyped = len(lost) == len(gained) == 1 and _easily_confused(lost, gained)
    is_close = is_swap or is_mistyped or len(lost + gained) == 1 or lost + gained == "al"  # "publically"
    if not (is_close and (one + other).isascii() and (one + other).isalpha()):
        return False
    is_doubled = start > 0 and lost + gained == one[start - 1]
    # A prefix turns a word round (sync, async), and a final s makes it several.
    if not is_doubled and ((start == 0 and not is_swap) or (end == 0 and lost + gained == "s")):
        return False
    unknown = [word for word in (one, other) if word not in _dictionary()]
    if len(unknown) != 1:
        return bool(unknown) and min(len(one), len(other)) >= _SHORTEST_JARGON
    # The dictionary has "shard" and "sharing", but not "sharding".
    is_derived = any(unknown[0].removesuffix(ending) in _dictionary() for ending in _ENDINGS)
    if is_derived and not is_doubled and stem(one) != stem(other):
        return False
    return min(len(one), len(other)) >= _SHORTEST_WORD


@cache
def _dictionary() -> Container[str]:
    from spellchecker import SpellChecker  # It takes a moment to load, and few commands meet a typo.

    return SpellChecker().word_frequency.dictionary


def one_slip_away(text: str) -> Iterator[str]:
    """Yield every text that one lost, added, changed or swapped letter makes of a lower-case text."""
    for at in range(len(text) + 1):
        head, tail = text[:at], text[at:]
        yield from (head + letter + tail for letter in ascii_lowercase)
        if tail[:1].isalpha():
            yield head + tail[1:]
            yield head + tail[1:2] + tail[0] + tail[2:]
            yield from (head + each + tail[1:] for each in ascii_lowercase if _easily_confused(each, tail[0]))


def _easily_confused(one: str, other: str) -> bool:
    """Return whether two letters sound alike, or lie side by side on a keyboard."""
    side_by_side = any(one + other in row or other + one in row for row in _KEYBOARD)
    return side_by_side or any(one in letters and other in letters for letters in _SOUND_ALIKE)


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
