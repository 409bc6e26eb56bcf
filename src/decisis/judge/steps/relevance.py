"""Ranks the points of a team's records by how much they bear on a step.

Two small learned scores do it: which record the step is about, and which of that record's points.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.reading import Point, Reading
from decisis.models.runtime import Floats
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.search.searcher import blend
from decisis.search.vectors import Vectors, by_words
from decisis.text.pieces import pieces
from decisis.text.words import terms

WEIGHTS = Path(__file__).with_name("relevance.json")
_OPENING = 6
# Points are ranked in this many records at least, and in every further one with this share.
_FEWEST_RECORDS, _LEAST_SHARE = 6, 0.008

Features = dict[str, Floats]


class Tools(NamedTuple):
    """The tools that a text names, and the jobs that they do or that it speaks of."""

    named: frozenset[str]
    jobs: frozenset[str]


_NO_TOOLS = Tools(frozenset(), frozenset())


@dataclass(frozen=True, eq=False)
class Step:
    """A claim of a statement, a rule or a plan, or a piece of a long one, ready to be compared."""

    claim: Claim
    text: str
    vector: Floats
    rarity: dict[str, float]
    """The rarity of each of its terms, and half that of its context's."""
    tools: Tools
    rivals: frozenset[str]


class Candidate(NamedTuple):
    """A step and a point of a record, with the probability that the point is what the step is about."""

    step: Step
    record: Reading
    point: Point
    relevance: float

    @property
    def claims(self) -> tuple[Reading, Claim, Claim]:
        """The record, the point's claim and the step's."""
        return self.record, self.point.claim, self.step.claim


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


def _shares(features: Features, weights: dict[str, float]) -> Floats:
    """Return the softmax of the weighted sums of the features."""
    scores = np.sum([weights[name] * values for name, values in features.items()], axis=0)
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum(), np.float32)


class Relevance:
    """A team's records, indexed by their words, their meaning and their tools."""

    def __init__(self, records: Sequence[EntryState], vectors: Vectors, catalogue: Catalogue) -> None:
        self.records = [Reading(state) for state in records]
        self._vectors, self.catalogue = vectors, catalogue
        self._known_tools: dict[str, Tools] = {}
        passages = [state.passages for state in records]
        self._starts = [0, *accumulate(map(len, passages))]
        self._rows = [
            {text: start + at for at, text in enumerate(each)}
            for start, each in zip(self._starts, passages, strict=False)
        ]
        self._matrix = vectors.or_words([text for each in passages for text in each])
        self._is_by_meaning = not vectors.failure
        counts = [
            Counter(terms(" ".join([*(c.text for c in state.claims), *state.entry.forks])))
            for state in records
        ]
        self._sizes = np.array([each.total() for each in counts], np.float32)
        self._postings: dict[str, dict[int, int]] = defaultdict(dict)
        for position, each in enumerate(counts):
            for term, count in each.items():
                self._postings[term][position] = count

    def steps(self, claims: Sequence[Claim]) -> list[Step]:
        """Return a step for each claim, or for each piece of a long one."""
        texts = [(claim, piece) for claim in claims for piece in pieces(claim.text)]
        plain = [text for _, text in texts]
        vectors = self._vectors.or_words(plain)
        if self._is_by_meaning and self._vectors.failure:  # The records' vectors were cached, and these not.
            passages = [text for rows in self._rows for text in rows]
            self._matrix, self._is_by_meaning = by_words(passages), False
        return [self._step(*each, vector) for each, vector in zip(texts, vectors, strict=True)]

    def _step(self, claim: Claim, text: str, vector: Floats) -> Step:
        rarity = {term: self._rarity(term) / 2 for term in terms(claim.context)}
        rarity |= {term: self._rarity(term) for term in terms(text)}
        tools = self._tools(text)
        rivals = frozenset(rival for tool in tools.named for rival in self.catalogue.rivals_of(tool))
        return Step(claim, text, vector, rarity, tools, rivals)

    def holding(self, wanted: Iterable[str]) -> list[Reading]:
        """Return the records that hold all of the terms."""
        holders = [self._postings.get(term, {}).keys() for term in wanted]
        return (
            [self.records[each] for each in sorted(set(holders[0]).intersection(*holders[1:]))]
            if holders
            else []
        )

    def ranked(self, steps: Sequence[Step]) -> list[list[Candidate]]:
        """Return, for each step, the points of the records that it may be about, the likeliest first."""
        result = []
        for step, features in zip(steps, self.record_features(steps), strict=True):
            shares, found = _shares(features, _weights()["record"]), []
            count = max(_FEWEST_RECORDS, int((shares >= _LEAST_SHARE).sum()))
            for position in np.argsort(-shares, kind="stable")[:count].tolist():
                record = self.records[position]
                within = _shares(self.point_features(step, position), _weights()["point"]) * shares[position]
                found += [
                    Candidate(step, record, *each)
                    for each in zip(record.points, within.tolist(), strict=True)
                ]
            result.append(sorted(found, key=lambda each: -each.relevance))
        return result

    def record_features(self, steps: Sequence[Step]) -> list[Features]:
        """Return, for each step of one text, the features of every record."""
        found = [self._against_records(step) for step in steps]
        whole = {
            f"text's {name}": np.mean([each[name] for each in found], axis=0) for name in ("meaning", "words")
        }
        return [each | whole for each in found]

    def _against_records(self, step: Step) -> Features:
        cosines, total = self._matrix @ step.vector, sum(step.rarity.values()) + 5
        words, rarest, titles = (np.zeros(len(self.records), np.float32) for _ in range(3))
        damping = 0.4 + 0.8 * self._sizes / (self._sizes.mean() or 1)
        for term, rarity in step.rarity.items():
            for position, count in self._postings.get(term, {}).items():
                words[position] += rarity * count / (count + damping[position])
                rarest[position] = max(rarest[position], rarity)
                titles[position] += rarity * (term in self.records[position].title_terms)
        return {
            "meaning": np.maximum.reduceat(cosines, self._starts[:-1]),
            "mean meaning": np.add.reduceat(cosines, self._starts[:-1]) / np.diff(self._starts),
            "title's meaning": cosines[self._starts[:-1]],
            "words": words / total,
            "rarest word": rarest / 4,
            "title's words": titles / total,
            "size": np.log1p(self._sizes) / 4,
        } | self._tool_features(step, self._openings)

    def point_features(self, step: Step, position: int) -> Features:
        """Return the features of each point of one record."""
        record, rows = self.records[position], self._rows[position]
        points, total = record.points, sum(step.rarity.values()) + 5
        shared = [[step.rarity[term] for term in point.terms & step.rarity.keys()] for point in points]
        columns: dict[str, Sequence[float]] = {
            "words": [sum(each) / total for each in shared],
            "rarest word": [max(each, default=0) / 4 for each in shared],
            "length": [math.log1p(len(point.terms)) for point in points],
            "binds": [point.binds for point in points],
            "main": [point.claim == record.main for point in points],
            "no vector": [point.text not in rows for point in points],
            "title": [point.kind == "title" for point in points],
            "turned down": [point.kind == "turned_down" for point in points],
            "taken up": [names_option(self.catalogue, step.text, point) for point in points],
        }
        own = [rows.get(point.text, self._starts[position]) for point in points]
        return (
            {name: np.array(values, np.float32) for name, values in columns.items()}
            | {"meaning": self._matrix[own] @ step.vector}
            | self._tool_features(step, [point.text for point in points])
        )

    def likeness(self, step: Step, record: Reading, share: float) -> float:
        """Return how close a step is to a record, from 0 to 1, given the chance that it is about that one."""
        position = self.records.index(record)
        cosine = (self._matrix[self._starts[position] : self._starts[position + 1]] @ step.vector).max()
        held = sum(rarity for term, rarity in step.rarity.items() if position in self._postings.get(term, ()))
        return blend(float(cosine), held / (sum(step.rarity.values()) or 1)) * (0.8 + 0.6 * share)

    def _rarity(self, term: str) -> float:
        # Counted as if there were ten more records, so that a word in two of only three does not look common.
        return math.log((len(self.records) + 11) / (len(self._postings.get(term, ())) + 1))

    def _tool_features(self, step: Step, texts: Sequence[str]) -> Features:
        # A step with no job has no tool either, so the texts need not be searched.
        others = list(map(self._tools, texts)) if step.tools.jobs else [_NO_TOOLS] * len(texts)
        columns = {
            "same tool": [not step.tools.named.isdisjoint(each.named) for each in others],
            "rival tool": [not step.rivals.isdisjoint(each.named) for each in others],
            "same job": [not step.tools.jobs.isdisjoint(each.jobs) for each in others],
        }
        return {name: np.array(values, np.float32) for name, values in columns.items()}

    def _tools(self, text: str) -> Tools:
        if text not in self._known_tools:
            named = self.catalogue.tools_in(text)
            jobs = self.catalogue.jobs_in(text).union(*map(self.catalogue.jobs_of, named))
            self._known_tools[text] = Tools(frozenset(named), frozenset(jobs))
        return self._known_tools[text]

    @cached_property
    def _openings(self) -> list[str]:
        """Each record's title, first decisions and options. Looking for tools in all of each is too slow."""
        states = [record.state for record in self.records]
        return [
            ". ".join([*(claim.text for claim in state.binding[:_OPENING]), *state.entry.forks])
            for state in states
        ]


def names_option(catalogue: Catalogue, text: str, point: Point) -> bool:
    """Return whether a point is a turned-down option, and a text has its tool or most of its words."""
    if point.kind != "turned_down":
        return False
    has_tool = not set(catalogue.tools_in(point.text)).isdisjoint(catalogue.tools_in(text))
    return has_tool or 3 * len(point.terms.intersection(terms(text))) > 2 * len(point.terms)
