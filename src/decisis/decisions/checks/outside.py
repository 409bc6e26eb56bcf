"""Brings into a check the records and rules of the working tree that the ledger does not hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from decisis.core import Core
from decisis.decisions.sentry.coverage import kinds_of, unread_files
from decisis.decisions.writes.plan import plan_for, preview
from decisis.records.documents import Document, Skipped
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot


class Outside(NamedTuple):
    """The entries that the working tree would add to the ledger or change in it."""

    entries: list[EntryState]
    snapshot: Snapshot
    """Those entries and all that they are linked to, as they would be if the files were ingested."""
    unread: list[Skipped]
    """The files that could not be read, in the ledger or outside it."""
    documents: Sequence[Document] = ()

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
    unread = [*unread_files(core), *material.unread]
    if not material.documents:
        return Outside([], Snapshot(), unread)
    plan = plan_for(core, material)
    snapshot = preview(core, plan)
    return Outside([snapshot.entries[entry] for entry in plan.outcomes], snapshot, unread, material.documents)


def together(one: Snapshot, other: Snapshot) -> Snapshot:
    """Return one snapshot of both. Where both hold an entry, the second counts."""
    return Snapshot(one.entries | other.entries, one.questions | other.questions, one.links | other.links)
