"""Chooses the claims of different ADRs that are worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from decisis.commitments.reading import Reading
from decisis.judge import rules
from decisis.judge.adr.claim_likeness import SHORT, ClaimLikeness
from decisis.judge.judgement import Unsettled
from decisis.judge.readable import is_readable
from decisis.judge.shortlists import pages
from decisis.models.calibration import SEARCH
from decisis.records.documents import Claim
from decisis.records.states import EntryState, by_decision_date
from decisis.search.vectors import Vectors
from decisis.text.words import terms

_PAGE = 2

_Cell = tuple[int, int]


class ClaimPair(NamedTuple):
    """Two ADRs by position, the earlier first, and a claim of each."""

    prior: int
    new: int
    claims: tuple[Claim, Claim]


class CloseClaims:
    """The decisions' claims of a set of ADRs, indexed by meaning and by wording."""

    def __init__(
        self,
        adrs: Sequence[EntryState],
        readings: Sequence[Reading],
        vectors: Vectors,
        unsettled: Unsettled,
        are_near: Callable[[int, int], bool],
    ) -> None:
        """`are_near` tells whether two ADRs are on one subject."""
        self.adrs, self._unsettled, self._are_near = adrs, unsettled, are_near
        own = [[claim for claim in adr.claims if claim.role == "decision"] for adr in adrs]
        self._claims = [claim for claims in own for claim in claims]
        self._owners = [position for position, claims in enumerate(own) for _ in claims]
        self._starts = [0, *accumulate(map(len, own))]
        binding = {claim for reading in readings for claim in reading.commitments}
        bare = _without_lead_ins([claim.text for claim in self._claims])
        self._terms = list(map(_terms, bare))
        texts = [
            text if claim in binding and _stands_alone(text) else ""
            for claim, text in zip(self._claims, bare, strict=True)
        ]
        self._likeness = ClaimLikeness(texts, vectors)
        self._skeletons = [rules.skeleton(claim.text) for claim in self._claims]
        self._worded_alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, skeleton in enumerate(self._skeletons):
            self._worded_alike[skeleton].append(number)

    def shortlists(self, position: int) -> list[Iterator[Sequence[ClaimPair]]]:
        """Return the lists of pairs by which to check one ADR, each in pages and the most alike first.

        One holds all that the rules call a conflict, and one the ADR's close pairs. Each claim also has a
        list of its own, of the claims that are much like it, so that a long ADR's claims all get a turn.
        """
        close = {cell: value for cell, value in self._close(position).items() if self._is_worth_reading(cell)}
        by_claim: dict[int, list[_Cell]] = defaultdict(list)
        for cell, likeness in close.items():
            if likeness >= SEARCH.twin_claims or self._share_half_their_terms(cell):
                by_claim[cell[0]].append(cell)
        return [
            iter([list(self._pairs(self._against_the_rules(position)))]),
            pages(self._pairs(close), _PAGE),
            *(pages(self._pairs(filter(self._can_conflict, cells)), 1) for cells in by_claim.values()),
        ]

    def between(self, one: int, other: int) -> list[ClaimPair]:
        """Return every pair of claims on which two ADRs could be found to conflict."""
        cells = [
            *(cell for cell in self._against_the_rules(one) if self._owners[cell[1]] == other),
            *(c for c in self._close(one) if self._owners[c[1]] == other and self._can_conflict(c)),
        ]
        return list(dict.fromkeys(self._pairs(cells)))

    def _close(self, position: int) -> dict[_Cell, float]:
        """Return the likeness of each close (claim of this ADR, claim of another), the most alike first."""
        start, end = self._starts[position : position + 2]
        if start == end:
            return {}
        likeness = self._likeness.rows(start, end)
        likeness[:, start:end] = 0
        rows, columns = np.nonzero(likeness >= SEARCH.alike_claims)
        values = likeness[rows, columns]
        order = np.argsort(-values, kind="stable")
        cells = zip((rows[order] + start).tolist(), columns[order].tolist(), strict=True)
        return dict(zip(cells, values[order].tolist(), strict=True))

    def _against_the_rules(self, position: int) -> Iterator[_Cell]:
        """Yield each (claim of this ADR, claim of another) that a sure rule calls a conflict."""
        for own in range(*self._starts[position : position + 2]):
            for other in self._worded_alike[self._skeletons[own]]:
                texts = self._claims[own].text, self._claims[other].text
                if self._owners[other] != position and rules.surely_conflict(*texts):
                    yield own, other

    def _is_worth_reading(self, cell: _Cell) -> bool:
        """Return whether two claims are short, worded alike, or alike in part and in near ADRs."""
        if all(len(self._terms[number]) <= SHORT for number in cell) or self._share_half_their_terms(cell):
            return True
        one, other = cell
        return self._are_near(self._owners[one], self._owners[other]) and are_short_or_alike(
            self._claims[one], self._claims[other]
        )

    def _share_half_their_terms(self, cell: _Cell) -> bool:
        """Return whether two claims are worded alike. One changed name pulls their vectors far apart."""
        ours, theirs = (self._terms[number] for number in cell)
        return 2 * len(ours & theirs) >= max(len(ours), len(theirs))

    def _can_conflict(self, cell: _Cell) -> bool:
        """Return whether the model's word on two claims would be taken for a conflict."""
        return are_short_or_alike(self._claims[cell[0]], self._claims[cell[1]]) and all(
            is_readable(self.adrs[self._owners[number]], self._claims[number]) for number in cell
        )

    def _pairs(self, cells: Iterable[_Cell]) -> Iterator[ClaimPair]:
        """Yield the cells as pairs, without those whose claims are identical or settled."""
        for cell in cells:
            one, other = (self.adrs[self._owners[number]] for number in cell)
            first, second = cell if by_decision_date(one, other)[0] is one else cell[::-1]
            pair = ClaimPair(
                self._owners[first], self._owners[second], (self._claims[first], self._claims[second])
            )
            if pair.claims[0].text != pair.claims[1].text and self._unsettled(
                self.adrs[pair.prior], self.adrs[pair.new], *pair.claims
            ):
                yield pair


def are_short_or_alike(one: Claim, other: Claim) -> bool:
    """Return whether both claims are short, or share half the terms of the shorter.

    Between two long and different sentences, the model is often sure and wrong.
    """
    ours, theirs = _terms(one.text), _terms(other.text)
    return max(len(ours), len(theirs)) <= SHORT or 2 * len(ours & theirs) >= min(len(ours), len(theirs))


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _without_lead_ins(texts: Sequence[str]) -> list[str]:
    """Return the texts without the words that lead into several, which would make two lists look alike."""
    split = [text.partition(": ") for text in texts]
    uses = Counter(lead for lead, _, rest in split if rest)
    return [
        rest if uses[lead] > 2 and _stands_alone(rest) else text
        for text, (lead, _, rest) in zip(texts, split, strict=True)
    ]


def _stands_alone(text: str) -> bool:
    """Return whether a claim says something by itself. A lead-in, or a label such as "Option 2", does not."""
    return not text.endswith(":") and len(terms(text)) >= (2 if text.endswith((".", "!")) else 3)
