"""Finds conflicts of detail between ADRs: one claim against another, whatever the rest is about."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from decisis.judge import rules
from decisis.judge.adr.claim_likeness import SHORT
from decisis.judge.adr.close_claims import ClaimPair, CloseClaims
from decisis.judge.cascade import UNREADABLE, UNSURE_SCORE, Cascade
from decisis.judge.claims import in_context
from decisis.judge.judgement import Judgement
from decisis.judge.shortlists import pages, rounds
from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.progress import Progress
from decisis.text.words import terms

_CHUNK = 8


class ClaimPairJudge:
    """The judge for single claims of two ADRs."""

    def __init__(self, close: CloseClaims, cascade: Cascade) -> None:
        self._close, self._cascade = close, cascade
        self._outcomes: dict[ClaimPair, Judgement | None] = {}
        self.judgements: dict[tuple[int, int], list[Judgement]] = {}
        """For each (prior, new) by position, its claims that conflict, may conflict or could not be read."""

    def conflicts(self, focus: Collection[int], progress: Progress) -> Iterator[tuple[int, int]]:
        """Judge the claims of the ADRs in focus, and yield each (prior, new) that conflicts, once.

        By then, `judgements` holds all the claims on which the two conflict.
        """
        told: set[tuple[int, int]] = set()
        done = 0
        for chunk in pages(focus, _CHUNK):
            shortlists = [each for position in chunk for each in self._close.shortlists(position)]
            for pairs in rounds(shortlists, self._conflicts):
                self._judge(pairs)
            for adrs, judgements in list(self.judgements.items()):
                if adrs not in told and any(each.tier == "conflicts" for each in judgements):
                    self.judge_all_between(*adrs)
                    told.add(adrs)
                    yield adrs
            done += len(chunk)
            if len(focus) > _CHUNK:
                progress.advance("Comparing claims", done, len(focus))

    def judge_all_between(self, one: int, other: int) -> None:
        """Add to `judgements` every claim on which two ADRs conflict, given that they do on something.

        Their titles are then no sign of two scopes, so what a sure rule calls a conflict is one.
        """
        self._judge(self._close.between(one, other))
        for adrs in self.judgements.keys() & {(one, other), (other, one)}:
            self.judgements[adrs] = [_by_the_rules(each) for each in self.judgements[adrs]]

    def _conflicts(self, pair: ClaimPair) -> bool:
        judgement = self._outcomes[pair]
        return judgement is not None and judgement.tier == "conflicts"

    def _judge(self, pairs: Sequence[ClaimPair]) -> None:
        """Judge the pairs that have not been. The LLM is asked only about what the model cannot read."""
        fresh = [pair for pair in pairs if pair not in self._outcomes]
        adrs = self._close.adrs
        asked = [in_context(adrs[pair.prior], adrs[pair.new], *pair.claims) for pair in fresh]
        comparisons = self._cascade.compare(asked, ask_llm=False)
        for pair, texts, local in zip(fresh, asked, comparisons, strict=True):
            comparison = self._cascade.compare([texts])[0] if local.unchecked in UNREADABLE else local
            unplaced = Judgement(adrs[pair.prior], adrs[pair.new], *pair.claims, comparison, "nearby")
            self._outcomes[pair] = judgement = _placed(unplaced)
            if judgement:
                self.judgements.setdefault((pair.prior, pair.new), []).append(judgement)


def _placed(pair: Judgement) -> Judgement | None:
    """Return the pair in its tier, or None if it was read and is neither a conflict nor a possible one."""
    claims, comparison = (pair.prior_claim, pair.new_claim), pair.comparison
    if comparison.unchecked:
        return replace(pair, comparison=replace(comparison, score=0.0))
    if comparison.verdict == "conflict" and comparison.score >= _conflict_threshold(*claims):
        return replace(pair, tier="conflicts")
    rule = rules.compare(pair.prior_claim.text, pair.new_claim.text)
    if rule and rule.sure and comparison.score >= UNSURE_SCORE:
        doubtful = replace(pair, tier="possible")
        return _by_the_rules(doubtful) if _one_title_is_the_subject(pair) else doubtful
    return None


def _by_the_rules(pair: Judgement) -> Judgement:
    """Return the pair as a conflict if a sure rule calls it one, and otherwise as it is."""
    rule = rules.compare(pair.prior_claim.text, pair.new_claim.text)
    if pair.tier == "conflicts" or not (rule and rule.sure and rule.comparison.verdict == "conflict"):
        return pair
    return replace(pair, comparison=replace(rule.comparison, score=JUDGE.adr_claims), tier="conflicts")


def _one_title_is_the_subject(pair: Judgement) -> bool:
    """Return whether the claims give different amounts for one subject, which just one title names.

    Two titles are usually two scopes. Under "Log retention", though, "Logs are…" is about all logs.
    """
    subject = terms(pair.prior_claim.text)[:1]
    in_prior_title, in_new_title = (
        set(subject) <= set(terms(adr.entry.title or "")) for adr in (pair.prior, pair.new)
    )
    return (
        subject == terms(pair.new_claim.text)[:1]
        and in_prior_title != in_new_title
        and rules.amounts_differ(pair.prior_claim.text, pair.new_claim.text)
    )


def _conflict_threshold(one: Claim, other: Claim) -> float:
    """Return the score from which the two claims count as a conflict.

    It is lower for claims that differ in a word or two, or are short and differ in an amount, since those
    are seldom alike by chance.
    """
    ours, theirs = set(terms(one.text)), set(terms(other.text))
    measured = max(len(ours), len(theirs)) <= SHORT and rules.amounts_differ(one.text, other.text)
    return (
        JUDGE.adr_twin_claims
        if len(ours & theirs) >= 2 and (measured or len(ours ^ theirs) <= 3)
        else JUDGE.adr_claims
    )
