"""Checks only what a working tree adds to a base commit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from decisis.core import Core
from decisis.decisions.checks.sides import Sides, both_sides
from decisis.decisions.sentry import word_questions
from decisis.decisions.sentry.conflicts import Against, FoundPairs, find_conflicts
from decisis.decisions.sentry.coverage import coverage_of, kinds_of, why_incomplete
from decisis.decisions.sentry.neighbours import is_judged
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.entries import Conflict
from decisis.records.errors import InputError
from decisis.records.results import BranchChecked, LostGuard, Report
from decisis.records.states import EntryState
from decisis.replay.guards import unremoved_guards
from decisis.replay.snapshot import UNRECORDED, Snapshot
from decisis.repository.branch import Branch


def check_base(core: Core, base: str, paths: Sequence[Path], untracked: bool) -> BranchChecked:
    """Replay the ledger as the base has it and as the merge would leave it, and check what is new."""
    branch = Branch(core.working_tree, base, untracked=untracked)
    sides = both_sides(core, branch, [_inside(path, branch.root) for path in paths])
    report, changed, found = _judge(core, sides)
    places = {state.id: sides.changed_in.get(state.id, "") for state in changed}
    others = kinds_of(
        each for each in sides.after.entries.values() if is_judged(each) and each.id not in places
    )
    if not sides.in_git:
        others += core.index.standing_kinds() - kinds_of(each for each in _own_files(core) if each.stands)
    checked = kinds_of(sides.after.entries[key] for key in places)
    return BranchChecked(
        report if report.conflicts or report.possible else None,
        why_incomplete(found, sides.unread),
        coverage_of(checked, others, found, sides.unread),
        changed=places,
        lost_guards=_lost_guards(sides),
    )


def _judge(core: Core, sides: Sides) -> tuple[Report, list[EntryState], FoundPairs]:
    """Return the report, the entries that changed, and all that the judge found.

    Newness goes by claims, so that a file which is renamed, or edited elsewhere, brings up no old conflict.
    """
    before, after = sides.before, sides.after
    known = {
        (claim.hash, stands)
        for s in before.entries.values()
        if is_judged(s)
        for claim in s.binding
        for stands in (False, s.stands)
    }

    def is_new(claim: Claim, state: EntryState) -> bool:
        return state.id in after.entries and (claim.hash, state.stands) not in known

    states = [state for state in after.entries.values() if is_judged(state)]
    fresh = {state.id for state in states if any(is_new(claim, state) for claim in state.binding)}
    states = [
        replace(state, order=(UNRECORDED if state.id in fresh else 0, at)) for at, state in enumerate(states)
    ]
    incoming = [state for state in states if state.id in fresh]
    raised = _raised(before, after)
    asked = {frozenset((each.prior.id, each.new.id)) for each in raised}

    def counts(pair: Judgement) -> bool:
        has_new_claim = is_new(pair.prior_claim, pair.prior) or is_new(pair.new_claim, pair.new)
        return has_new_claim and frozenset((pair.prior.id, pair.new.id)) not in asked

    # A ledger outside git takes part too, but this repository's files count as the branch has them.
    stored = [] if sides.in_git else _own_files(core)
    ended = {each.id: replace(each, entry=replace(each.entry, status="retired")) for each in stored}
    against = Against(
        ledger=not sides.in_git,
        entries=states if incoming else (),
        changed=ended | {state.id: state for state in states},
        questions=after.questions.values(),
        links=after.links,
    )
    found = find_conflicts(core, incoming, against, counts)
    report = Report(
        conflicts=[*raised, *(each.conflict() for each in found.conflicts)],
        possible=[each.conflict() for each in found.possible],
    )
    reopened = [
        after.entries[each.new.id or ""] for each in raised if not fresh & {each.prior.id, each.new.id}
    ]
    return report, [*incoming, *reopened], found


def _own_files(core: Core) -> list[EntryState]:
    """Return the ledger's entries that are read from this repository's files."""
    return [each for each in core.index.of_kind("adr", "rule") if core.working_tree.own(each.ref or "")]


def _raised(before: Snapshot, after: Snapshot) -> list[Conflict]:
    """Return the conflicts that the branch leaves open: it raised them, or ruled against the base."""
    found = []
    for key, question in after.questions.items():
        was_open = key in before.questions and before.questions[key].waits
        present = after.entries.keys() >= set(question.ask.entries)
        if question.waits and question.ask.kind == "supersession" and present and not was_open:
            conflict = word_questions.conflict_of(question, after.entries)
            found.append(
                replace(conflict, reason=". ".join(filter(None, (conflict.reason, question.reopened))))
            )
    return found


def _lost_guards(sides: Sides) -> list[LostGuard]:
    """Return the guards that the branch keeps, though it ends their entries."""
    before, after = (
        {key for key, state in side.entries.items() if state.stands} for side in (sides.before, sides.after)
    )
    # A shared ledger's statements are on no branch.
    ended = {key for key in before - after if sides.before.entries[key].ref or key in sides.after.entries}
    guards = unremoved_guards(each.event for each in sides.events).values()
    return [
        LostGuard(sides.before.entries[guard.entry].entry, guard.id, str(guard))
        for guard in guards
        if guard.entry in ended
    ]


def _inside(path: Path, root: Path) -> str:
    if not path.exists() or not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is not in the git repository.")
    return path.resolve().relative_to(root).as_posix()
