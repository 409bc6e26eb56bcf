"""Reconcile without writing: a topic, some descriptions, or a write that was already made."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.queries import briefing
from decisis.decisions.queries.briefing import Briefing, Occasion
from decisis.decisions.sentry import word_questions
from decisis.decisions.sentry.report import reconcile
from decisis.decisions.writes import moved_files
from decisis.decisions.writes.plan import plan_for, preview
from decisis.judge.cascade import UNREADABLE
from decisis.records.documents import Statement
from decisis.records.entries import Conflict, Entry
from decisis.records.results import Checked, Comparison, Preflight, Report, Written
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot
from decisis.repository.working_tree import Material
from decisis.store.hook_view import HookView
from decisis.text.globs import governs


def check_statements(core: Core, statements: Sequence[Statement], topic: str | None) -> Checked:
    """A statement that repeats an entry is checked as that entry, so the rulings on it count."""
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
    ids = [entry.id for entry in write.entries if entry.id]
    return _check(core, list(core.index.get(ids).values()), topic, core.index.preview(ids, (), None))


def _check(core: Core, incoming: list[EntryState], topic: str | None, ahead: Snapshot) -> Checked:
    found = reconcile(core, incoming, topic, ahead)
    return Checked(found.report, found.survey.unchecked or _out_of_reach(core))


def _out_of_reach(core: Core) -> str | None:
    errors = (error.rstrip(".") for error in core.index.readings.errors().values())
    return next(errors, None) or moved_files.unfollowed(core)


def compare(core: Core, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
    core.begin()
    results: list[Comparison] = []
    for start in range(0, len(pairs), 64):
        results += core.judge.compare(pairs[start : start + 64])
        core.progress.advance("Comparing", len(results), len(pairs))
    return results


def failure_among(results: Sequence[Comparison]) -> str | None:
    """For text that the model cannot read, `unsure` is the whole answer. A missing model is a failure."""
    return next((each.unchecked for each in results if each.unchecked not in (None, *UNREADABLE)), None)


def preflight(core: Core, topic: str, refs: Sequence[str]) -> Preflight:
    """Every open question and point comes back, whatever the topic, so that a dropped session loses none."""
    found, refs = reconcile(core, [], topic, Snapshot()), _by_both_names(core, refs)
    tied = (
        [state.entry for state in core.index.with_paths() if governs(state.entry.paths, refs)] if refs else []
    )
    nearby = found.report.nearby if found.report else []
    entries = list({entry.id: entry for entry in (*tied, *nearby)}.values())
    ids = {entry.id for entry in entries}
    asked = word_questions.worded(core.index, core.index.open_questions())
    asked.sort(key=lambda question: not ids.intersection(question.entries))
    report = found.report and replace(found.report, conflicts=_open_conflicts(core, entries))
    pending = [state.entry for state in core.index.open_points()]
    return Preflight(entries, report, asked, found.survey.unchecked or _out_of_reach(core), pending)


def _open_conflicts(core: Core, entries: list[Entry]) -> list[Conflict]:
    about = core.index.questions_about(entry.id for entry in entries if entry.id)
    waiting = [each for each in about if each.waits and each.ask.kind == "supersession"]
    states = core.index.get(entry for each in waiting for entry in each.ask.entries)
    return [word_questions.conflict_of(each, states) for each in waiting]


def _by_both_names(core: Core, refs: Sequence[str]) -> tuple[str, ...]:
    """In a shared ledger, a rule's globs name its repository and a statement's name none."""
    return tuple(dict.fromkeys([*refs, *map(core.working_tree.keyed, refs)]))


def brief(core: Core, occasion: Occasion) -> Briefing:
    occasion = occasion._replace(refs=_by_both_names(core, occasion.refs))
    return briefing.brief(
        occasion,
        HookView(core.index.database, core.index.fulltext, core.store.open_findings),
        core.searcher.meaning,
    )
