"""Scores how likely one record is to overturn another, first by their words and then with the judge's model.

`training/ranker.py` fits the weights of each stage.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np

from decisis.commitments.stances import stances
from decisis.judge.adr.record_index import RecordIndex
from decisis.judge.adr.views import View, views, worded
from decisis.judge.cascade import NOT_ENGLISH, TOO_LONG, Cascade
from decisis.judge.readable import is_readable
from decisis.judge.scorer import Scorer, conflict_odds
from decisis.models.calibration import JUDGE, SEARCH
from decisis.models.runtime import Floats
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.pieces import opening
from decisis.text.scoring import log_odds, probability

WEIGHTS = Path(__file__).with_name("ranker.json")
_FIRST_VIEWS, _MOST_VIEWS = 2, 6
_NEAR = 2
_CUT_TO = 70
# Beyond this cosine, two records are as likely to be copies of one template as answers to one question.
_ALIKE = 0.4


@cache
def weights() -> dict[str, dict[str, float]]:
    """Return the weight of each feature at each stage, with that stage's bias."""
    return dict(json.loads(WEIGHTS.read_text("utf-8")))


@dataclass
class Ranked:
    """Two records by position, and what is known about them."""

    prior: int
    new: int
    features: dict[str, float]
    views: list[View] = field(default_factory=list)
    """The views, the most telling first."""
    odds: dict[View, float] = field(default_factory=dict)
    """The model's log-odds of conflict for each view that it has read."""
    unread: str | None = None
    """Why the model could not read the two, if it should have."""
    removes: bool = False
    """Whether the new record says, in its first view, that it does away with what the prior chose."""

    @property
    def view(self) -> View:
        """The most telling view."""
        return self.views[0]

    @property
    def score(self) -> float:
        """The probability that the new record overturns all or a part of the prior."""
        return 0.0 if self.unread else round(_chance("judge", self.judged) if self.odds else self.by_words, 3)

    @property
    def by_words(self) -> float:
        """That probability before the model has read the pair."""
        return _chance("words", self.features)

    @property
    def judged(self) -> dict[str, float]:
        """The features of the second stage. The model must have read a view."""
        odds = self.odds.values()
        return {"words": log_odds(self.by_words), "judge": max(odds), "judge's mean": fmean(odds)}

    @property
    def first_views(self) -> int:
        """The number of views that the model reads first. A record meets its closest prior and its rivals."""
        if self.by_words >= JUDGE.adr_judged or self.features["rival tools"]:
            return _FIRST_VIEWS
        return 0 if self.features["closer priors"] or self.by_words < JUDGE.adr_glanced_at else 1


def _chance(stage: str, features: dict[str, float]) -> float:
    return probability(weights()[stage], features, bias=weights()[stage]["bias"])


class Ranker:
    """The ranker for one set of records, which its methods name by position."""

    def __init__(
        self,
        states: Sequence[EntryState],
        cites: Collection[tuple[int, int]],
        cascade: Cascade,
        vectors: Vectors,
    ) -> None:
        self.index, self._cites, self._cascade = RecordIndex(states), cites, cascade
        self._titles = vectors.or_words([each.title for each in self.index.records])
        self._rows: dict[int, Floats] = {}
        self._chosen = [
            {tool for text in (each.title, each.main.text) for tool in stances(cascade.catalogue, text).taken}
            for each in self.index.records
        ]
        self._choosers: dict[str, list[int]] = defaultdict(list)
        for position, tools in enumerate(self._chosen):
            for tool in tools:
                self._choosers[tool].append(position)

    def closest(self, position: int) -> list[int]:
        """Return the records that are close enough to one to be ranked with it, the closest first."""
        row = self._closeness(position)
        return list(np.argsort(-row, kind="stable")[: int((row >= SEARCH.adr_neighbours).sum())].tolist())

    def are_near(self, one: int, other: int) -> bool:
        """Return whether either of two records is among the few that are closest to the other."""
        return any(
            (row := self._closeness(first))[second] >= SEARCH.adr_neighbours
            and (row > row[second]).sum() < _NEAR
            for first, second in ((one, other), (other, one))
        )

    def rivals(self, position: int) -> set[int]:
        """Return the records that chose a tool whose place one of this record's would take."""
        own = self._chosen[position]
        return {
            other
            for tool in own
            for rival in self._cascade.catalogue.rivals_of(tool)
            for other in self._choosers.get(rival, ())
            if rival not in own and tool not in self._chosen[other]
        }

    def likeliest_first(self, pairs: Iterable[tuple[int, int]]) -> list[Ranked]:
        """Return each (prior, new) as the first stage ranks it, which needs no model of the judge."""
        return sorted(
            (Ranked(*pair, self._features(*pair)) for pair in sorted(pairs)), key=lambda each: -each.score
        )

    def rank(self, candidates: Sequence[Ranked]) -> list[Ranked]:
        """Have the model read the likelier pairs, and more of those that it suspects.

        A pair in which the new record decides nothing of its own is left out.
        """
        for each in candidates:
            each.views = views(self.index, each.prior, each.new, _MOST_VIEWS if each.first_views else 1)
        ranked = [each for each in candidates if each.views]
        self._read([(each, each.views[: each.first_views]) for each in ranked if each.first_views])
        self._read([(each, each.views) for each in ranked if each.odds and each.score >= JUDGE.adr_follow_up])
        for each in ranked:
            sentence = next(s for s in self.index.sentences[each.new] if s.claim == each.view.claim)
            each.removes = self.index.ended(each.prior, sentence) >= 0.5
        return ranked

    def _read(self, wanted: Sequence[tuple[Ranked, list[View]]]) -> None:
        """Have the model read these views of each pair, and put its views in the order of suspicion."""
        records, catalogue = self.index.records, self._cascade.catalogue
        chosen = [(each, [view for view in own if self._is_readable(each, view)]) for each, own in wanted]
        texts = [
            worded(catalogue, records[each.prior], records[each.new], view)
            for each, own in chosen
            for view in own
        ]
        odds = iter(_odds(self._cascade.judge, texts))
        for each, own in chosen:
            read = {v: o for v, o in zip(own, islice(odds, len(own)), strict=True) if not math.isnan(o)}
            each.odds = read
            each.unread = None if read else self._cascade.failure or (TOO_LONG if own else NOT_ENGLISH)
            # A sentence of the background may give it away, but a ruling should be on a decision.
            each.views.sort(key=lambda view: -read.get(view, -math.inf) - view.claim.binds)

    def _is_readable(self, ranked: Ranked, view: View) -> bool:
        old, young = (self.index.records[each].state for each in (ranked.prior, ranked.new))
        return is_readable(old, view.point.claim) and is_readable(young, view.claim)

    def _closeness(self, position: int) -> Floats:
        """Return one record's closeness to each, by their openings, their whole texts and their titles."""
        if position not in self._rows:
            words = self.index.openings.row(position) + self.index.wholes.row(position)
            row = words / 2 + self._titles @ self._titles[position] / 5
            row[position] = 0
            self._rows[position] = row
        return self._rows[position]

    def _features(self, prior: int, new: int) -> dict[str, float]:
        index, sentences = self.index, self.index.sentences[new]
        looking_back = [each for each in sentences if each.looks_back]
        of_new, of_prior = self._closeness(new), self._closeness(prior)
        return {
            "openings": min(_ALIKE, float(index.openings.row(new)[prior])),
            "wholes": min(_ALIKE, float(index.wholes.row(new)[prior])),
            "titles": float(self._titles[prior] @ self._titles[new]),
            "closer priors": math.log1p((of_new[:new] > of_new[prior]).sum()),
            "closer successors": math.log1p((of_prior[prior:] > of_prior[new]).sum()),
            "rare terms": index.rare_terms(prior, new),
            "looks back": len(looking_back) / (len(sentences) + 10),
            "named": max((index.named(prior, each) for each in looking_back), default=0.0),
            "ended": max(index.ended(prior, each) * (1 if each.claim.binds else 0.5) for each in sentences),
            "rival tools": prior in self.rivals(new),
            "cited": (prior, new) in self._cites,
            "consecutive": abs(new - prior) <= 2,
            "prior's length": math.log(len(index.sentences[prior]) + 10),
        }


def _odds(model: Scorer, pairs: list[tuple[str, str]]) -> list[float]:
    """Return the model's log-odds of conflict for each pair, or for its opening if the whole is too long."""
    chances = model.chances(pairs)
    long = np.flatnonzero(np.isnan(chances[:, 0]))
    chances[long] = model.chances(
        [(opening(pairs[at][0], _CUT_TO), opening(pairs[at][1], _CUT_TO)) for at in long]
    )
    return conflict_odds(chances)
