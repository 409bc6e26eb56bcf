"""Decides what becomes of a statement whose name is already taken."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from decisis.consolidation.consolidator import Consolidator
from decisis.core import Core
from decisis.decisions.sentry.report import reconcile
from decisis.judge import rules
from decisis.judge.judgement import Judgement
from decisis.records.events import Track
from decisis.records.limits import MAX_TEXT_CHARS
from decisis.records.results import Comparison
from decisis.records.states import EntryState, by_decision_date
from decisis.replay.snapshot import Snapshot
from decisis.text.sentences import joined, normalise

_UNMERGED = "one name, but"


class Repeated(NamedTuple):
    """The outcome for a statement that says what the entry with this id says."""

    entry: str


class Merged(NamedTuple):
    """The outcome for a statement that is compatible with the name's holder: one text for both."""

    holder: EntryState
    text: str


class Disputed(NamedTuple):
    """The outcome for a statement that cannot be merged, so that a person must rule."""

    judgement: Judgement


class Names:
    """The merging of named statements within one write. Unless `judging`, nothing is merged."""

    def __init__(self, core: Core, *, judging: bool) -> None:
        self._core, self._judging = core, judging
        # A write that was overtaken is planned again, and must not pay for the same answer twice.
        self._resolve = cache(Consolidator(core.llm.ask, core.llm.model).resolve) if core.llm else None
        self.failure: str | None = None

    def consolidate(
        self, holders: Sequence[EntryState], new: EntryState
    ) -> Repeated | Merged | Disputed | None:
        """Return the outcome for a statement, given the entries that hold its name.

        None means that it is stored by itself, and checked like any other.
        """
        if same := next((holder for holder in holders if _repeats(holder, new)), None):
            return Repeated(same.id)
        # Joining an open point to its answer would keep the words "still open", and skip the question.
        settled = [each for each in holders if each.entry.status == "live" and not self._has_file(each)]
        if not settled or new.entry.status == "context_pending":
            return None
        judgements = self._weigh(settled, new)
        for holder, judgement in zip(settled, judgements, strict=True):
            if judgement.repeats and len(new.claims) == 1:
                return Repeated(holder.id)
        holder, judgement = max(zip(settled, judgements, strict=True), key=lambda each: each[1].score)
        text, reason = self._merge(holder, new, judgement.comparison)
        if text is None:
            comparison = replace(judgement.comparison, verdict="conflict", reason=reason)
            return Disputed(replace(judgement, comparison=comparison, tier="conflicts"))
        # Were it merged and then dropped for a conflict elsewhere, the stored claims would go with it.
        cleared = [replace(each, tier="nearby") for each in judgements]
        return (
            None
            if reconcile(self._core, [new], None, Snapshot(), cleared).pairs.conflicts
            else Merged(holder, text)
        )

    def _has_file(self, holder: EntryState) -> bool:
        """Return whether it was written out as a record, whose text would hide whatever is merged into it."""
        return any(isinstance(each.event, Track) for each in self._core.index.log.about([holder.id]))

    def _weigh(self, holders: list[EntryState], new: EntryState) -> list[Judgement]:
        pairs = [by_decision_date(holder, new) for holder in holders]
        if self._judging:
            return self._core.judge.judge_pairs(pairs, ask_llm=False)
        unjudged = Comparison("unsure", 0.5, "the two were not compared")
        return [
            Judgement(prior, young, prior.claims[0], young.claims[0], unjudged, "nearby")
            for prior, young in pairs
        ]

    def _merge(self, holder: EntryState, new: EntryState, local: Comparison) -> tuple[str | None, str]:
        """Return the merged text, or else None and the reason."""
        existing, addition = holder.entry.text, new.entry.text
        whole = joined(existing, addition)
        why = "the two could not be compared" if local.unchecked else local.reason or "they may disagree"
        reason = local.reason if local.verdict == "conflict" else f"{_UNMERGED} {why}"
        if len(whole) > MAX_TEXT_CHARS:
            return None, f"{_UNMERGED} too long to merge"
        if self._resolve and self._judging:
            resolution = self._resolve(existing_body=existing, new_body=addition)
            self.failure = self.failure or resolution.failure
            if resolution.merged_body is None:
                return (
                    None,
                    reason
                    if local.verdict == "conflict"
                    else f"{_UNMERGED} the LLM gave no safe way to merge them",
                )
            return resolution.merged_body, ""
        self.failure = self.failure or local.unchecked
        return (
            (whole, "")
            if local.verdict in ("related", "parallel") and not local.unchecked
            else (None, reason)
        )


def _repeats(holder: EntryState, new: EntryState) -> bool:
    """Return whether the holder already makes every claim of the statement, as far as rules can tell."""
    if normalise(holder.entry.text) == normalise(new.entry.text):
        return True
    return all(any(rules.say_the_same(old.text, claim.text) for old in holder.claims) for claim in new.claims)
