"""Chooses the claims that a flag is about. Whoever flags names only the two entries."""

from collections.abc import Sequence
from itertools import product

from decisis.decisions.sentry.settled import Settled
from decisis.judge.claims import combined
from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.results import Comparison
from decisis.records.states import EntryState, QuestionState
from decisis.text.rewording import likeness, same_meaning


def choose(
    judge: Judge, prior: EntryState, new: EntryState, known: Sequence[QuestionState]
) -> Judgement | None:
    """Return the judgement on the likeliest conflict among the claims that have no ruling, or None."""
    settled = Settled(known, (), ())
    if settled.untouched(prior, new):
        return judge.judge_pairs([(prior, new)])[0]

    def is_open(prior: EntryState, new: EntryState, old: Claim, young: Claim) -> bool:
        return settled.leaves(prior, new, old, young) and not same_meaning(old.text, young.text)

    [judged] = judge.judge_claims([(prior, new)], is_open)
    if judged:
        return combined(judged)
    # The judge compares only claims that are close, and a flag is for what it misses.
    left = [claims for claims in product(_decided(prior), _decided(new)) if is_open(prior, new, *claims)]
    if not left:
        return None
    old, young = max(left, key=lambda claims: likeness(claims[0].text, claims[1].text))
    return Judgement(prior, new, old, young, Comparison("unsure", 0.0, "", was_read=False), "nearby")


def _decided(state: EntryState) -> list[Claim]:
    return [claim for claim in state.claims if claim.role == "decision"] or state.binding
