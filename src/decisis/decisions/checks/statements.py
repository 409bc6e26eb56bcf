"""Checks statements against the ledger. Nothing is written."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.sentry.report import reconcile
from decisis.decisions.writes import moved_files
from decisis.decisions.writes.plan import plan_for, preview
from decisis.records.documents import Statement
from decisis.records.results import Checked, Report, Written
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot
from decisis.repository.working_tree import Material


def check_statements(core: Core, statements: Sequence[Statement], topic: str | None) -> Checked:
    """Check statements as if they were added.

    One that repeats an entry is checked as that entry, so that the rulings on it count.
    """
    plan = plan_for(core, Material(statements=list(statements)))
    ahead = preview(core, plan)
    incoming = [ahead.entries[entry] for entry in plan.outcomes]
    repeated = [state.entry for state in incoming if plan.outcomes[state.id] == "same"]
    unsaved = [
        replace(state, entry=replace(state.entry, id=None, recorded_at=None))
        if plan.outcomes[state.id] != "same"
        else state
        for state in incoming
    ]
    checked = _check(core, unsaved, topic, ahead)
    if repeated:
        report = checked.report or Report()
        return replace(checked, report=replace(report, nearby=[*repeated, *report.nearby]))
    return checked


def check_write(core: Core, write: Written, topic: str | None) -> Checked:
    """Check the entries of an earlier write again."""
    ids = [entry.id for entry in write.entries if entry.id]
    return _check(core, list(core.index.get(ids).values()), topic, core.index.preview(ids, (), None))


def _check(core: Core, incoming: list[EntryState], topic: str | None, ahead: Snapshot) -> Checked:
    found = reconcile(core, incoming, topic, ahead)
    return Checked(found.report, found.pairs.unchecked or unread_files(core))


def unread_files(core: Core) -> str | None:
    """Return why a result is incomplete, if a tracked file cannot be read or has moved."""
    errors = (error.rstrip(".") for error in core.index.tracked_files.errors().values())
    return next(errors, None) or moved_files.unfollowed(core)
