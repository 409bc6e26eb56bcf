"""Check everything against everything: a ledger, or files that need none."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath

from decisis.core import Core
from decisis.decisions.sentry import raise_questions, word_questions
from decisis.decisions.sentry.pairs import Settled, Survey, Surveyor
from decisis.decisions.sentry.report import answers_in, top_possible
from decisis.decisions.writes import moved_files, purge
from decisis.decisions.writes.plan import plan_for, preview
from decisis.decisions.writes.result import outdated
from decisis.records.documents import Document, Problem, ProblemKind, Skipped
from decisis.records.events import Ask
from decisis.records.results import Audit
from decisis.records.states import EntryState
from decisis.replay.snapshot import EntryLink
from decisis.repository.working_tree import Material
from decisis.search.searcher import Searcher
from decisis.store.index.index import Index
from decisis.text.sentences import counted


def audit_files(core: Core, material: Material) -> Audit:
    """The files as they would be if they were ingested, which is how the ledger's rulings come to count."""
    plan = plan_for(
        core, replace(material, statements=[replace(each, name=None) for each in material.statements])
    )
    snapshot = preview(core, plan)
    states = [snapshot.entries[entry] for entry in plan.outcomes]
    ties = snapshot.ties
    known = core.index.get(tie.target for tie in ties) | snapshot.entries
    documents = list(plan.files.documents.values()) if plan.files else []
    audit = _overview(states, _problems(core, states, known, documents, ties))
    audit = replace(audit, skipped=material.skipped, warnings=material.warnings)
    core.progress.surveyed(audit)
    with closing(Index.of(states)) as index:
        searcher, settled = Searcher(index, core.vectors), Settled(snapshot.questions.values(), ties)
        survey = Surveyor(core.judge, [searcher], settled, core.progress).survey(states, {})
    return _with_survey(audit, survey)


def audit_ledger(core: Core) -> Audit:
    """Each conflict, or likely answer to an open point, that nobody was asked about becomes a question."""
    if refusal := core.working_tree.sync_files(core.store):
        core.progress.notice(f"This checkout's files were not read. {refusal}")
    moved_files.follow(core)
    index = core.index
    states = [state for state in index.entries() if not state.private]
    ties, documents = index.readings.ties(), index.readings.documents()
    known = {state.id: state for state in states}
    unreadable = [Skipped(ref, error) for ref, error in index.readings.errors().items()]
    problems = _problems(core, states, known, documents, ties) + _untracked(core, documents)
    audit = _overview(states, problems + purge.leftovers(core, states))
    audit = replace(audit, skipped=unreadable, warnings=Material(documents).warnings)
    core.progress.surveyed(audit)
    settled = Settled(index.questions_about(known), ties)
    survey = Surveyor(core.judge, [core.searcher], settled, core.progress).survey(states, {})
    if unreadable and not survey.unchecked:
        survey.unchecked = f"{counted(len(unreadable), 'tracked file')} could not be read"

    def unasked() -> list[Ask]:
        points = raise_questions.context(answers_in(survey, known))
        asked = core.index.questions(ask.question for ask in points)
        conflicts = raise_questions.conflicts(survey.tier("conflicts"), core.index.waiting_questions())
        return conflicts + [ask for ask in points if ask.question not in asked]

    if unasked():
        with core.store.writing():
            if asks := unasked():
                core.store.commit(core.draft("audit", asks))
    return _with_questions(core, _with_survey(audit, survey))


def _overview(states: Sequence[EntryState], problems: list[Problem]) -> Audit:
    return Audit(
        records=len(states),
        problems=problems,
        statuses=dict(Counter(state.entry.status for state in states)),
        replaced=[state.entry for state in states if not state.stands and state.entry.status != "proposed"],
    )


def _with_survey(audit: Audit, survey: Survey) -> Audit:
    return replace(
        audit,
        conflicts=[each.conflict() for each in survey.tier("conflicts")],
        possible=[each.conflict() for each in top_possible(survey.tier("possible"), audit.records)],
        skipped=[*audit.skipped, *survey.skipped],
        unchecked=survey.unchecked,
    )


def _with_questions(core: Core, audit: Audit) -> Audit:
    """A conflict that waits for a ruling is listed as its question has it, even one that was only flagged."""
    index = core.index
    waiting = [each for each in index.waiting_questions() if each.ask.kind == "supersession"]
    entries = index.get(entry for each in waiting for entry in each.ask.entries)
    pairs = {frozenset(each.ask.entries) for each in waiting}
    return replace(
        audit,
        conflicts=[word_questions.conflict_of(each, entries) for each in waiting],
        possible=[each for each in audit.possible if frozenset((each.prior.id, each.new.id)) not in pairs],
        questions=word_questions.worded(index, index.open_questions()),
    )


def _problems(
    core: Core,
    states: Sequence[EntryState],
    known: dict[str, EntryState],
    documents: Sequence[Document],
    ties: Iterable[EntryLink],
) -> list[Problem]:
    refs = {state.ref for state in states}
    problems = [problem for problem in core.working_tree.links(documents)[1] if problem.ref in refs]
    cited: dict[str, list[EntryState]] = {}
    for tie in sorted(ties):
        if tie.target in known:
            cited.setdefault(tie.source, []).append(known[tie.target])
    for state in states:
        if not state.ref:
            continue
        line = state.status_line or state.entry.sources[0].line
        if message := outdated(state, known):
            kind: ProblemKind = "stale_rule" if state.entry.kind == "rule" else "outdated_status"
            problems.append(Problem(kind, state.ref, line, message))
        elif state.entry.kind == "rule" and (message := _points_at_retired(cited.get(state.id, []), known)):
            problems.append(Problem("stale_rule", state.ref, line, message))
    return problems


def _points_at_retired(cited: list[EntryState], known: dict[str, EntryState]) -> str | None:
    """A rule that also cites the successor is telling agents about the change."""
    ids = {state.id for state in cited}
    for state in cited:
        status, successors = state.entry.status, state.entry.superseded_by
        if status in ("superseded", "retired", "rejected", "dropped") and not ids.intersection(successors):
            names = " and ".join(
                known[each].ref or known[each].entry.text for each in successors if each in known
            )
            return f"this rule points agents at {state.ref}, which is {status}" + (
                f" by {names}" if names else ""
            )
    return None


def _untracked(core: Core, documents: Sequence[Document]) -> list[Problem]:
    """ADRs that were written beside the tracked ones since the last ingest."""
    tracked = core.index.readings.stamps().keys()
    own = (core.working_tree.own(document.ref) for document in documents if document.kind == "adr")
    folders = {str(PurePosixPath(ref).parent) for ref in own if ref}
    return [
        Problem("untracked", ref, None, "this ADR is not in the ledger; add it with `decisis ingest`")
        for folder in sorted(folders)
        for ref in core.working_tree.adrs_in(folder, leaving=tracked)
    ]
