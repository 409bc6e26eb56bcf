"""Judges each pair of claims: by rules, then by the local model, then by an LLM if there is one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decisis.catalogue.catalogue import Catalogue
from decisis.judge import reasons, rules
from decisis.judge.llm_opinion import SecondOpinion
from decisis.judge.scorer import Scorer, if_compatible
from decisis.judge.wording import with_note
from decisis.models.calibration import JUDGE
from decisis.models.runtime import Floats
from decisis.records.results import Comparison
from decisis.text.language import is_english
from decisis.text.pieces import opening, pieces
from decisis.text.words import terms

NOT_ENGLISH = "the judge's model reads only English"
TOO_LONG = "a sentence is too long for the judge's model"
UNREADABLE = (NOT_ENGLISH, TOO_LONG)
UNSURE_SCORE = 0.5
"""The score of a pair that nothing could judge, and the least that a conflict found by a sure rule keeps."""
# Two claims and two contexts of these sizes fit in the model together, with room to spare.
_CLAIM_SIZE, _CONTEXT_SIZE = 56, 16


class Pair(NamedTuple):
    """Two claims to compare, each with the context that it needs to stand alone, such as its ADR's title."""

    prior: str
    new: str
    prior_context: str = ""
    new_context: str = ""
    english: bool = False
    """Whether both are known to be in English. If not, their own words must show it."""

    @property
    def in_context(self) -> tuple[str, str]:
        """The (prior, new) texts that the model reads, each with its context in front."""
        return f"{self.prior_context} {self.prior}".strip(), f"{self.new_context} {self.new}".strip()

    @property
    def other_views(self) -> list[tuple[str, str]]:
        """Further ways for the model to read the pair: backwards, and perhaps without contexts.

        The contexts are left out if only one side has one, since it could blur what the two have in common.
        """
        views = [self.in_context[::-1]]
        if bool(self.prior_context) != bool(self.new_context):
            views += [(self.prior, self.new), (self.new, self.prior)]
        return views

    @property
    def in_pieces(self) -> list["Pair"]:
        """Shorter pairs that stand for this one, in which every piece of either claim takes part.

        Each piece meets the piece of the other claim with which it shares most words.
        """
        priors, news = (pieces(claim, _CLAIM_SIZE) for claim in (self.prior, self.new))
        words = {piece: set(terms(piece)) for piece in (*priors, *news)}

        def closest(piece: str, others: list[str]) -> str:
            return max(others, key=lambda other: len(words[piece] & words[other]))

        texts = [(each, closest(each, news)) for each in priors]
        texts += [(closest(each, priors), each) for each in news]
        before, after = (opening(each, _CONTEXT_SIZE) for each in (self.prior_context, self.new_context))
        return [Pair(prior, new, before, after, english=True) for prior, new in dict.fromkeys(texts)]


class Cascade:
    """The stages that judge a pair of claims, cheapest first: rules, the judge's model, an LLM.

    When the model is unavailable, the rules still run and `failure` says why.
    """

    def __init__(self, judge: Scorer, catalogue: Catalogue, opinion: SecondOpinion | None = None) -> None:
        self.judge, self.catalogue, self.opinion = judge, catalogue, opinion

    @property
    def failure(self) -> str | None:
        """The reason why the model was unavailable."""
        return self.judge.failure

    def compare(self, pairs: Sequence[Pair], *, ask_llm: bool = True) -> list[Comparison]:
        """Return a verdict, score and reason for each pair. Without `ask_llm`, the LLM is not asked."""
        local = [
            self._in_pieces(pair) if whole.unchecked == TOO_LONG else whole
            for pair, whole in zip(pairs, self._locally(pairs), strict=True)
        ]
        return (
            [self._ask_llm_if_unsure(*each) for each in zip(pairs, local, strict=True)] if ask_llm else local
        )

    def _in_pieces(self, pair: Pair) -> Comparison:
        """Return the verdict on a pair that is too long for the model: that on its likeliest conflict."""
        judged = self._locally(pair.in_pieces)
        worst = max(judged, key=lambda each: (each.verdict == "conflict", bool(each.unchecked), each.score))
        if worst.verdict == "same":  # Of one piece, which says nothing of the rest.
            return Comparison("related", worst.score, reasons.explain("related", ""))
        return worst

    def _locally(self, pairs: Sequence[Pair]) -> list[Comparison]:
        """Return the verdict of the rules and the local model on each pair, read whole."""
        by_rule = [rules.compare(pair.prior, pair.new) for pair in pairs]
        # The same sentence under two titles may be about two things.
        settled = [
            rule is not None and rule.sure and not (pair.prior_context and pair.new_context)
            for pair, rule in zip(pairs, by_rule, strict=True)
        ]
        readable = [
            i
            for i, pair in enumerate(pairs)
            if not settled[i] and (pair.english or (is_english(pair.prior) and is_english(pair.new)))
        ]
        chances = dict(zip(readable, self._chances_with_rereading([pairs[i] for i in readable]), strict=True))
        return [self._verdict(pair, by_rule[i], chances.get(i)) for i, pair in enumerate(pairs)]

    def _chances_with_rereading(self, pairs: Sequence[Pair]) -> Floats:
        """Return the judge's chances, with each doubtful one of conflict averaged over other views.

        The model errs differently in each view.
        """
        chances = self.judge.chances([with_note(self.catalogue, *pair.in_context) for pair in pairs])
        lowest, highest = JUDGE.reread
        suspects = [i for i, row in enumerate(chances) if lowest < row[0] < highest]
        views = [with_note(self.catalogue, *view) for i in suspects for view in pairs[i].other_views]
        again = iter(self.judge.chances(views)[:, 0].tolist())
        for i in suspects:
            chances[i, 0] = np.nanmean([chances[i, 0], *(next(again) for _ in pairs[i].other_views)])
        return chances

    def _ask_llm_if_unsure(self, pair: Pair, local: Comparison) -> Comparison:
        if self.opinion is None or local.verdict != "unsure":
            return local
        return self.opinion.on(*pair.in_context, local, self._difference(pair))

    def _difference(self, pair: Pair) -> str:
        return reasons.difference(self.catalogue, pair.prior, pair.new, pair.prior_context)

    def _verdict(self, pair: Pair, rule: rules.RuleVerdict | None, chances: Floats | None) -> Comparison:
        """Combine the rules' verdict with the model's probabilities, which are None if it was not asked."""
        if chances is None or np.isnan(chances[0]):
            if rule:
                return rule.comparison
            why = NOT_ENGLISH if chances is None else self.failure or TOO_LONG
            return Comparison("unsure", UNSURE_SCORE, why, unchecked=why, was_read=False)
        score = float(chances[0])
        verdict = if_compatible(chances)
        if rule and rule.sure and rule.comparison.verdict == "conflict":
            # The rule's conflict stands, unless the titles show that the two are about different things.
            if verdict != "parallel" or score >= JUDGE.claims.conflicts:
                return rule.comparison
            lowered = max(UNSURE_SCORE, round(score, 3))
            return Comparison("unsure", lowered, f"may disagree: {rule.comparison.reason}")
        if score >= JUDGE.claims.conflicts:
            verdict = "conflict"
        elif score > JUDGE.compatible or (verdict == "same" and _plainly_differ(pair.prior, pair.new)):
            verdict = "unsure"
        difference = self._difference(pair) if verdict in ("conflict", "unsure") else ""
        reason = reasons.explain(verdict, difference)
        if rule and rule.comparison.verdict == verdict and not difference:
            reason = rule.comparison.reason
        return Comparison(verdict, round(score, 3), reason)


def _plainly_differ(prior: str, new: str) -> bool:
    """Return whether the claims differ in an amount, or in two words that have changed places.

    A model hardly notices these, and a wrong `same` is the one verdict that hides a statement.
    """
    return rules.amounts_differ(prior, new) or rules.trade_places(prior, new)
