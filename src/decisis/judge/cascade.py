"""One verdict for each pair of claims: the rules, then the local model, then an LLM if there is one."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from decisis.judge import rules
from decisis.judge.llm_opinion import SecondOpinion
from decisis.judge.reasons import explain
from decisis.models.calibration import JUDGE
from decisis.models.classifier import LABELS, Classifier
from decisis.models.runtime import Floats
from decisis.records.errors import ModelError
from decisis.records.results import Comparison, Verdict
from decisis.store.cache import Cache
from decisis.text.language import is_english
from decisis.text.sentences import digest

NOT_ENGLISH = "the judge's model reads only English"
TOO_LONG = "a sentence is too long for the judge's model"
UNREADABLE = (NOT_ENGLISH, TOO_LONG)


class Pair(NamedTuple):
    """Each context is what its claim needs to stand alone, such as the title of its ADR."""

    prior: str
    new: str
    prior_context: str = ""
    new_context: str = ""

    @property
    def in_context(self) -> tuple[str, str]:
        return f"{self.prior_context} {self.prior}".strip(), f"{self.new_context} {self.new}".strip()

    @property
    def other_views(self) -> list[tuple[str, str]]:
        """Backwards; and bare, if a title on one side only could blur what the two have in common."""
        bare = [(self.prior, self.new), (self.new, self.prior)]
        return [self.in_context[::-1], *(bare if bool(self.prior_context) != bool(self.new_context) else [])]


class Cascade:
    """When the model cannot be had, the rules still run and `failure` says why."""

    def __init__(self, classifier: Classifier, cache: Cache, opinion: SecondOpinion | None = None) -> None:
        self._classifier, self._cache, self.opinion = classifier, cache, opinion
        self.failure: str | None = None

    def compare(self, pairs: Sequence[Pair], *, consult: bool = True) -> list[Comparison]:
        """Without `consult`, the LLM is not asked."""
        by_rule = [rules.compare(pair.prior, pair.new) for pair in pairs]
        # The same sentence under two titles may be about two things.
        settled = [
            rule is not None and rule.sure and not (pair.prior_context and pair.new_context)
            for pair, rule in zip(pairs, by_rule, strict=True)
        ]
        readable = [i for i, pair in enumerate(pairs) if not settled[i] and all(map(is_english, pair[:2]))]
        chances = dict(zip(readable, self._considered([pairs[i] for i in readable]), strict=True))
        local = [self._verdict(pair, by_rule[i], chances.get(i)) for i, pair in enumerate(pairs)]
        return [self._consulted(*each) for each in zip(pairs, local, strict=True)] if consult else local

    def _considered(self, pairs: Sequence[Pair]) -> Floats:
        """Where the model suspects a conflict it reads the pair in other ways too: each has its quirks."""
        chances = self.chances([pair.in_context for pair in pairs])
        lowest, highest = JUDGE.reread
        suspects = [i for i, row in enumerate(chances) if lowest < row[0] < highest]
        again = iter(self.chances([view for i in suspects for view in pairs[i].other_views])[:, 0].tolist())
        for i in suspects:
            chances[i, 0] = np.nanmean([chances[i, 0], *(next(again) for _ in pairs[i].other_views)])
        return chances

    def _consulted(self, pair: Pair, local: Comparison) -> Comparison:
        if self.opinion is None or local.verdict != "unsure":
            return local
        return self.opinion.on(
            *pair.in_context, local, lambda verdict: explain(verdict, pair.prior, pair.new)
        )

    def chances(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The chance of each label for each pair; NaN where the model could not say."""
        result = np.full((len(pairs), len(LABELS)), np.nan, np.float32)
        if not pairs:
            return result
        keys = [digest(*pair) for pair in pairs]
        found = self._cache.get(self._classifier.id, keys)
        if (
            missing := {k: p for k, p in zip(keys, pairs, strict=True) if k not in found}
        ) and not self.failure:
            try:
                logits = self._classifier.logits(list(missing.values()))
            except ModelError as error:
                self.failure = str(error)
            else:
                made = {
                    key: row.astype(np.float32).tobytes() for key, row in zip(missing, logits, strict=True)
                }
                self._cache.put(self._classifier.id, made)
                found |= made
        for i, key in enumerate(keys):
            if key in found:
                odds = np.exp(np.frombuffer(found[key], np.float32))
                result[i] = odds / odds.sum()
        return result

    def _verdict(self, pair: Pair, rule: rules.RuleVerdict | None, chances: Floats | None) -> Comparison:
        if chances is None or np.isnan(chances[0]):
            if rule:
                return rule.comparison
            why = NOT_ENGLISH if chances is None else self.failure or TOO_LONG
            return Comparison("unsure", 0.5, why, unchecked=why, was_read=False)
        score = float(chances[0])
        verdict = cast(Verdict, LABELS[1 + int(np.argmax(chances[1:]))])
        if rule and rule.sure and rule.comparison.verdict == "conflict":
            # Only the titles could save these two, by showing that they are about different things.
            if verdict != "parallel" or score >= JUDGE.claims.conflicts:
                return rule.comparison
            return Comparison("unsure", max(0.5, round(score, 3)), f"may disagree: {rule.comparison.reason}")
        if score >= JUDGE.claims.conflicts:
            verdict = "conflict"
        elif score > JUDGE.compatible or (verdict == "same" and _plainly_differ(pair.prior, pair.new)):
            verdict = "unsure"
        agreed = rule and rule.comparison.verdict == verdict
        reason = rule.comparison.reason if rule and agreed else explain(verdict, pair.prior, pair.new)
        return Comparison(verdict, round(score, 3), reason)


def _plainly_differ(prior: str, new: str) -> bool:
    """A model hardly notices these, and a wrong `same` is the one verdict that hides a statement."""
    return rules.amounts_differ(prior, new) or rules.trade_places(prior, new)
