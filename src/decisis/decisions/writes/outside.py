"""Brings into a check the records and rules of the working tree that the ledger does not hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from decisis.core import Core
from decisis.decisions.sentry.coverage import kinds_of, unread_files
from decisis.decisions.writes.plan import plan_for, preview
from decisis.judge.judgement import Judgement
from decisis.records.documents import Document, Skipped
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot
from decisis.text.display import with_reason


@dataclass(frozen=True)
class Outside:
    """The entries that the working tree would add to the ledger or change in it."""

    entries: Sequence[EntryState] = ()
    snapshot: Snapshot = field(default_factory=Snapshot)
    """The part of the ledger around those entries, as it would be if their files were ingested."""
    unread: Sequence[Skipped] = ()
    """The files that could not be read, in the ledger or outside it."""
    documents: Sequence[Document] = ()

    @cached_property
    def ids(self) -> set[str]:
        """The ids of the entries. No question can be asked about one."""
        return {state.id for state in self.entries}

    def without(self, judgements: Iterable[Judgement]) -> list[Judgement]:
        """Return the judgements in which none of the entries takes part."""
        return [each for each in judgements if self.ids.isdisjoint((each.prior.id, each.new.id))]

    def notes(self, conflicts: Iterable[Judgement]) -> list[str]:
        """Return a note for each conflict with one of the entries, in place of its question."""
        return [
            with_reason(
                f"This conflicts with “{claim.text}” in {state.source_of(claim)}", each.comparison.reason
            )
            + ". The ledger lacks that text, so there is no question until `decisis ingest` adds the file."
            for each in conflicts
            for state, claim in ((each.prior, each.prior_claim), (each.new, each.new_claim))
            if state.id in self.ids
        ]

    def standing_kinds(self, core: Core, leaving: Iterable[EntryState] = ()) -> Counter[str]:
        """Return how many entries of each kind stand, in the ledger or outside it, but for `leaving`."""
        left = {state.id for state in leaving}
        stored = core.index.get(left | self.snapshot.entries.keys()).values()
        now = (state for state in self.snapshot.entries.values() if state.stands and state.id not in left)
        return (
            core.index.standing_kinds() - kinds_of(state for state in stored if state.stands) + kinds_of(now)
        )


def look_outside(core: Core) -> Outside:
    """Follow any moved files, and read what the ledger lacks. No event is written."""
    core.store.look_for_moves()
    material = core.working_tree.outside_ledger(core.store)
    unread = [*unread_files(core), *material.unread, *core.working_tree.missing_journal(core.store)]
    if not material.documents:
        return Outside(unread=unread)
    plan = plan_for(core, material)
    snapshot = preview(core, plan)
    return Outside([snapshot.entries[entry] for entry in plan.outcomes], snapshot, unread, material.documents)


def together(one: Snapshot, other: Snapshot) -> Snapshot:
    """Return one snapshot of both. Where both hold an entry, the second counts."""
    return Snapshot(one.entries | other.entries, one.questions | other.questions, one.links | other.links)
