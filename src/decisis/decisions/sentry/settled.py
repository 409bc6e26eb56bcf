"""Knows which pairs of entries need no judging."""

from collections.abc import Iterable

from decisis.judge.judgement import Judgement
from decisis.records.states import EntryState, QuestionState
from decisis.replay.snapshot import EntryLink


class Settled:
    """The pairs that a person has ruled on, whose relation the files state, or that were just judged."""

    def __init__(
        self, questions: Iterable[QuestionState], links: Iterable[EntryLink], judged: Iterable[Judgement]
    ) -> None:
        self._pairs = {frozenset((link.source, link.target)) for link in links if link.relation != "mentions"}
        self._pairs |= {frozenset((each.prior.id, each.new.id)) for each in judged}
        self._amended: set[frozenset[str]] = set()
        for question in questions:
            if question.phase == "answered" and question.ask.kind == "supersession":
                pairs = self._amended if question.key == "amend" else self._pairs
                pairs.add(frozenset(question.ask.entries))

    def covers(self, one: EntryState, other: EntryState) -> bool:
        """Return whether the two entries need no judging."""
        pair = frozenset((one.id, other.id))
        # An amendment settles one claim, and the judge no longer sees that one. Two ADRs are judged whole.
        return pair in self._pairs or (pair in self._amended and one.entry.kind == other.entry.kind == "adr")
