"""Tells a slip of the fingers from another word, with no dictionary."""

from itertools import takewhile

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiouy", "csz")
# Each of these looks like a slip for another of them, and is not.
_WORDS = """
adapting adopting adaptive adoptive alter later latter arise raise arises raises arising raising asserted
assorted backing baking beat beta best bets blacking blocking bonded bounded braking breaking caches catches
caching catching casing casting causing casual causal choose chose collision collusion commands commends
compete complete competed completed computed competing computing compiled complied compiles complies complaint
compliant confirms conforms contact contract contacts contracts convert covert coping copying crafted crated
created crates creates crashing crushing deciding decoding defied defined defies defines ensues ensures exist
exits existing exiting expanded expended expanding expending field filed files flies flashing flushing form
from fraction friction handed handled handing handling hosing hosting indicated indicted leaning learning
liking linking lining linting looser loser lose loose lost lots makers markers making marking masking nothing
noting perfect prefect picked pickled picking pickling polices policies poling polling pooling precious
previous presents presets probably provably promoting prompting protected protested quiet quite refuses reuses
relaying replaying repaying replying relies replies remainder reminder restarting restating retired retried
retires retries servers severs spanning spinning spelling spilling staring starting stating started stated
stands strands statues statuses stepping stopping storing string though through throughout throughput tier
tire tiers tires tired tried tries traced tracked tracer tracker tracers trackers tracing tracking trail trial
trails trials trailing trialing united untied waking walking warp wrap warps wraps
"""
_REAL_WORDS = frozenset(_WORDS.split())


def is_slip(one: str, other: str) -> bool:
    """Return whether one lower-case English word is a slip for the other.

    Each kind of slip counts only in words so long that it seldom gives another word.
    """
    if not ((one + other).isascii() and (one + other).isalpha()) or {one, other} <= _REAL_WORDS:
        return False
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    lost, gained = one[start : len(one) - end], other[start : len(other) - end]
    shortest = min(len(one), len(other))
    if len(lost) == 2 and lost == gained[::-1]:
        return shortest >= (3 if start else 5)
    if start and lost + gained == one[start - 1]:  # A doubled letter.
        return shortest >= 4 and (end > 0 or lost + gained != "e")
    # A prefix turns a word round (sync, async), and an ending changes its part (employer, employee).
    if start < 2 or end < 2:
        return False
    if len(lost + gained) == 1:
        return shortest >= 6
    if len(lost) == len(gained) == 1:
        return shortest >= 8 and _easily_confused(lost, gained)
    return shortest >= 8 and one.replace("ally", "ly") == other.replace("ally", "ly")


def _easily_confused(one: str, other: str) -> bool:
    """Return whether two letters sound alike, or lie side by side on a keyboard."""
    side_by_side = any(one + other in row or other + one in row for row in _KEYBOARD)
    return side_by_side or any(one in letters and other in letters for letters in _SOUND_ALIKE)


def _shared_start(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
