"""Checks statements against the ledger. Nothing is written."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.sentry.coverage import coverage_of, kinds_of, why_incomplete, with_unfollowed
from decisis.decisions.sentry.report import reconcile
from decisis.decisions.writes.outside import Outside, look_outside, together
from decisis.decisions.writes.plan import plan_for, preview
from decisis.readers.plans import read_plan
from decisis.records.documents import Statement
from decisis.records.results import Checked, Report, Written
from decisis.records.states import EntryState
from decisis.replay.snapshot import UNRECORDED, Snapshot
from decisis.repository.material import Material


def check_statements(core: Core, statements: Sequence[Statement], topic: str | None) -> Checked:
    """Check statements as if they were added.

    One that repeats an entry is checked as that entry, so that the rulings on it count.
    """
    outside = look_outside(core)
    plan = plan_for(core, Material(statements=list(statements)))
    ahead = preview(core, plan)
    incoming = [ahead.entries[entry] for entry in plan.outcomes]
    repeated = [state.entry for state in incoming if plan.outcomes[state.id] == "same"]
    unsaved = [state if plan.outcomes[state.id] == "same" else _unsaved(state) for state in incoming]
    steps = {claim.text for state in unsaved if state.is_plan for claim in state.binding}
    ruled = core.index.questions_about(each.id for step in steps for each in core.index.worded(step))
    ahead = replace(ahead, questions={each.id: each for each in ruled} | ahead.questions)
    checked = _check(core, unsaved, topic, ahead, outside)
    if repeated:
        report = checked.report or Report()
        return replace(checked, report=replace(report, nearby=[*repeated, *report.nearby]))
    return checked


def check_write(core: Core, write: Written, topic: str | None) -> Checked:
    """Check the entries of an earlier write again."""
    outside, ids = look_outside(core), [entry.id for entry in write.entries if entry.id]
    return _check(core, list(core.index.get(ids).values()), topic, core.index.preview(ids, (), None), outside)


def _unsaved(state: EntryState) -> EntryState:
    """Return a statement without an id, as the latest of all: later than files that no write has recorded."""
    entry, claims = replace(state.entry, id=None, recorded_at=None), tuple(read_plan(state.entry.text))
    order = (UNRECORDED + 2, state.order[1])
    return replace(state, entry=entry, claims=claims, is_plan=len(claims) > 1, order=order)


def _check(
    core: Core, incoming: list[EntryState], topic: str | None, ahead: Snapshot, outside: Outside
) -> Checked:
    found = reconcile(core, incoming, topic, together(ahead, outside.snapshot), besides=outside.entries)
    coverage = coverage_of(
        kinds_of(incoming), outside.standing_kinds(core, incoming), found.pairs, outside.unread
    )
    return Checked(found.report, why_incomplete(found.pairs, outside.unread), with_unfollowed(core, coverage))
