"""Works down lists of candidates, the likeliest first, for as long as they give conflicts."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

_Candidate = TypeVar("_Candidate", bound=Hashable)


def pages(candidates: Iterable[_Candidate], length: int) -> Iterator[list[_Candidate]]:
    """Yield the candidates `length` at a time, taking no more of them than is asked for."""
    rest = iter(candidates)
    while page := list(islice(rest, length)):
        yield page


def rounds(
    shortlists: Iterable[Iterator[Sequence[_Candidate]]], conflicts: Callable[[_Candidate], bool]
) -> Iterator[list[_Candidate]]:
    """Yield the first pages of all shortlists together, then the next page of each that held a conflict.

    The caller judges a round before it takes the next, so that `conflicts` knows the outcome. No candidate
    is yielded twice.
    """
    going = list(shortlists)
    seen: set[_Candidate] = set()
    while going:
        taken = [next(shortlist, ()) for shortlist in going]
        fresh = list(dict.fromkeys(each for page in taken for each in page if each not in seen))
        seen.update(fresh)
        if fresh:
            yield fresh
        going = [shortlist for shortlist, page in zip(going, taken, strict=True) if any(map(conflicts, page))]
