"""Lets a record's dated amendment win over the older text that it contradicts."""

from dataclasses import replace
from datetime import date

from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.words import terms

_CLOSEST = 3


def unless_amended(judge: Judge, found: Judgement) -> Judgement:
    """Return a judgement, but as merely nearby if one side has since been amended to agree with the other."""
    sides = (
        (found.prior, found.prior_claim, found.new_claim),
        (found.new, found.new_claim, found.prior_claim),
    )
    if found.tier == "nearby" or not any(_has_given_way(judge, *side) for side in sides):
        return found
    return replace(found, tier="nearby", comparison=replace(found.comparison, verdict="related"))


def _has_given_way(judge: Judge, record: EntryState, claim: Claim, other: Claim) -> bool:
    """Return whether a later amendment says what `other` does, or contradicts `claim` and not `other`."""
    later = [
        each for each in record.binding if (each.amended_on or date.min) > (claim.amended_on or date.min)
    ]
    words = set(terms(f"{claim.text} {other.text}"))
    for amendment in sorted(later, key=lambda each: -len(words.intersection(terms(each.text))))[:_CLOSEST]:
        with_old, with_other = judge.compare([(claim.text, amendment.text), (amendment.text, other.text)])
        if with_other.verdict == "same" or with_old.verdict == "conflict" != with_other.verdict:
            return True
    return False
