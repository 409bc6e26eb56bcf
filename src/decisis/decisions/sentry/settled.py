"""Knows which pairs of entries, and which pairs of their claims, need no judging."""

from collections.abc import Collection, Iterable

from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.states import EntryState, QuestionState
from decisis.replay.snapshot import EntryLink


class Settled:
    """The claims that a person has ruled on, and the entries that the files link or that were just judged."""

    def __init__(
        self, questions: Iterable[QuestionState], links: Collection[EntryLink], judged: Iterable[Judgement]
    ) -> None:
        self.mentions = {(link.target, link.source) for link in links if link.relation == "mentions"}
        """The ids of each entry that another's file names, and of that other."""
        self._whole = {frozenset((link.source, link.target)) for link in links if link.settles}
        self._whole |= {frozenset((each.prior.id, each.new.id)) for each in judged}
        self.ruled: dict[frozenset[str], set[frozenset[tuple[str, str]]]] = {}
        """For the ids of two entries with a ruling, each pair of (id, claim's hash) that it settles."""
        self._excused: set[tuple[str, str, str]] = set()
        """An entry's id, its claim's hash, and the hash of a claim that was ruled to hold beside it."""
        for question in questions:
            if question.phase == "answered" and question.ask.kind == "supersession":
                entries = question.ask.entries
                for old, young in (pair.claims for pair in question.ask.pairs if question.key == "keep_both"):
                    self._excused |= {(entries[0], old, young), (entries[1], young, old)}
                self.ruled.setdefault(frozenset(entries), set()).update(
                    frozenset(zip(entries, pair.claims, strict=True)) for pair in question.ask.pairs
                )

    def covers(self, one: EntryState, other: EntryState) -> bool:
        """Return whether the two entries need no judging at all."""
        return frozenset((one.id, other.id)) in self._whole

    def untouched(self, one: EntryState, other: EntryState) -> bool:
        """Return whether nothing about the two entries is settled."""
        return not self.covers(one, other) and frozenset((one.id, other.id)) not in self.ruled

    def leaves(self, one: EntryState, other: EntryState, claim: Claim, counterpart: Claim) -> bool:
        """Return whether a claim of one entry and a claim of the other still need judging."""
        ruled = self.ruled.get(frozenset((one.id, other.id)))
        if ruled and frozenset(((one.id, claim.hash), (other.id, counterpart.hash))) in ruled:
            return False
        if other.is_plan and (one.id, claim.hash, counterpart.hash) in self._excused:
            return False
        return not self.covers(one, other)
