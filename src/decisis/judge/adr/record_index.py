"""Indexes a team's records by their words, to measure how any two relate."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from decisis.commitments.reading import Reading
from decisis.models.runtime import Floats
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.removals import removals
from decisis.text.words import terms

_OPENING_CHARS = 3000
_TITLE_WEIGHT = 3
_RARE = 3
# Every second record says these, whatever its subject. In a small folder their counts cannot show that.
_STOCK_TERMS = frozenset(
    terms("use adopt decide decision choose chosen option new add need make adr approach support record")
)
_PURPOSE = re.compile(r"\s(?:to|for|as|in|on|with|when|over)\s|[:(]", re.I)
_LOOKS_BACK = re.compile(
    r"\b(?:no longer|instead|previous(?:ly)?|original(?:ly)?|earlier|former(?:ly)?|until now|today|currently"
    r"|now|old|replac\w+|remov\w+|retir\w+|revis\w+|revert\w*|drop\w*|delet\w+|chose|decided|wrong|gone)\b",
    re.I,
)


@dataclass(frozen=True)
class Sentence:
    """A claim with what is often looked up about it."""

    claim: Claim
    terms: frozenset[str]

    @cached_property
    def looks_back(self) -> bool:
        """Whether it speaks of how things were, or of changing them."""
        return bool(_LOOKS_BACK.search(self.claim.text))

    @cached_property
    def removed(self) -> list[frozenset[str]]:
        """The terms of each thing that it removes or replaces."""
        return [subject_terms(each.target) for each in removals(self.claim.text)]


def subject_terms(text: str) -> frozenset[str]:
    """Return the terms of a text that say what it is about."""
    return frozenset(terms(text)) - _STOCK_TERMS


class RecordIndex:
    """A team's records with a TF-IDF index of their words. Methods name a record by its position."""

    def __init__(self, states: Sequence[EntryState]) -> None:
        repeats = Counter(text for state in states for text in {claim.text for claim in state.claims})
        self.records = [
            Reading(_without_template(state, repeats), title)
            for state, title in zip(states, _subjects(states), strict=True)
        ]
        self.sentences = [
            [Sentence(claim, subject_terms(claim.text)) for claim in record.state.claims]
            for record in self.records
        ]
        self.titles = [subject_terms(record.title) for record in self.records]
        wholes = [Counter(term for each in own for term in each.terms) for own in self.sentences]
        self._frequency = Counter(term for whole in wholes for term in whole)
        self._terms = [frozenset(whole) for whole in wholes]
        self.wholes = _Cosines([self._weighted(whole) for whole in wholes])
        self.openings = _Cosines([self._weighted(self._opening(each)) for each in range(len(states))])

    def rarity(self, term: str) -> float:
        """Return how telling it is that a record holds the term."""
        # Counted as if there were ten more records, so that a word in two of only three does not look common.
        return math.log((len(self.records) + 11) / (self._frequency[term] + 1))

    def named(self, prior: int, sentence: Sentence) -> float:
        """Return the share of the prior's title that a sentence repeats, from 0 to 1."""
        return self._share(self.titles[prior], sentence.terms)

    def ended(self, prior: int, sentence: Sentence) -> float:
        """Return the share of the prior's title, or of the choice in it, that a sentence does away with."""
        if sentence.terms.isdisjoint(self.titles[prior]):
            return 0.0
        # In "Use Redis for sessions", what a later record may remove is Redis.
        parts = map(subject_terms, _PURPOSE.split(self.records[prior].title))
        wanted = (self.titles[prior], next(filter(None, parts), frozenset()))
        return max((self._share(each, gone) for each in wanted for gone in sentence.removed), default=0.0)

    def rare_terms(self, prior: int, new: int) -> float:
        """Return the share of the prior's rare terms that the new record holds too, from 0 to 1."""
        rare = [term for term in self._terms[prior] if 1 < self._frequency[term] <= _RARE]
        return len(self._terms[new].intersection(rare)) / (len(rare) + 5)

    def _share(self, wanted: frozenset[str], found: frozenset[str]) -> float:
        """Return the share of the wanted terms that were found, with rare ones counting most."""
        total = 0 if wanted.isdisjoint(found) else sum(self.rarity(term) ** 2 for term in wanted)
        return sum(self.rarity(term) ** 2 for term in wanted & found) / total if total else 0.0

    def _opening(self, position: int) -> Counter[str]:
        """Return how often each term occurs in the start of a record, with extra weight on its title."""
        counts, length = Counter([*self.titles[position]] * _TITLE_WEIGHT), 0
        for each in self.sentences[position]:
            if length < _OPENING_CHARS:
                counts.update(each.terms)
                length += len(each.claim.text)
        counts.update(subject_terms(self.records[position].main.text))
        return counts

    def _weighted(self, counts: Counter[str]) -> dict[str, float]:
        """Return the TF-IDF weights of the counted terms, scaled to length 1."""
        weights = {term: (1 + math.log(count)) * self.rarity(term) for term, count in counts.items()}
        length = math.sqrt(sum(weight**2 for weight in weights.values())) or 1
        return {term: weight / length for term, weight in weights.items()}


class _Cosines:
    """The cosines between sparse vectors of unit length."""

    def __init__(self, vectors: list[dict[str, float]]) -> None:
        self._vectors = vectors
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        for position, vector in enumerate(vectors):
            for term, weight in vector.items():
                postings[term][position] = weight
        self._postings = {
            term: (np.array(list(each)), np.array(list(each.values()), np.float32))
            for term, each in postings.items()
            if len(each) > 1
        }
        self._rows: dict[int, Floats] = {}

    def row(self, position: int) -> Floats:
        """Return one vector's cosine with each, and 0 for itself."""
        if position not in self._rows:
            row = self._rows[position] = np.zeros(len(self._vectors), np.float32)
            for term, weight in self._vectors[position].items():
                if term in self._postings:
                    others, weights = self._postings[term]
                    row[others] += weight * weights
            row[position] = 0
        return self._rows[position]


def _without_template(state: EntryState, repeats: Counter[str]) -> EntryState:
    """Return a record without the sentences that three records share, which are the team's template."""
    own = tuple(claim for claim in state.claims if claim.role == "title" or repeats[claim.text] < 3)
    return replace(state, claims=own) if any(claim.binds for claim in own) else state


def _subjects(states: Sequence[EntryState]) -> list[str]:
    """Return each record's title, or its file name if the title is not unique and the name says more.

    A record that began as a copy of another may still have the other's title.
    """
    titles = [state.entry.title or "" for state in states]
    uses = Counter(titles)

    def subject(title: str, ref: str) -> str:
        name = " ".join(re.findall(r"[^\W\d_]+", PurePosixPath(ref).name.partition(".")[0]))
        named = subject_terms(name) - {"index", "readm"}
        return name.capitalize() if named - subject_terms(title) and uses[title] > 1 else title

    return [subject(title, state.ref or "") for title, state in zip(titles, states, strict=True)]
