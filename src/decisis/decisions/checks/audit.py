"""Checks every entry against all the others, in a ledger or in files that need none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.checks.problems import file_problems, untracked_adrs
from decisis.decisions.sentry import raise_questions, word_questions
from decisis.decisions.sentry.conflicts import Against, FoundPairs, find_conflicts
from decisis.decisions.sentry.open_points import likely_answers
from decisis.decisions.writes import moved_files, purge
from decisis.decisions.writes.plan import plan_for, preview
from decisis.records.documents import Problem, Skipped
from decisis.records.events import Ask
from decisis.records.results import Audit
from decisis.records.states import EntryState
from decisis.repository.working_tree import Material
from decisis.text.display import counted


def audit_files(core: Core, material: Material) -> Audit:
    """Check files against each other, writing nothing.

    They are taken as they would be if they were ingested, so that the ledger's rulings on them count.
    """
    plan = plan_for(
        core, replace(material, statements=[replace(each, name=None) for each in material.statements])
    )
    snapshot = preview(core, plan)
    states = [snapshot.entries[entry] for entry in plan.outcomes]
    links = snapshot.links
    known = core.index.get(link.target for link in links) | snapshot.entries
    documents = list(plan.files.documents.values()) if plan.files else []
    audit = _overview(states, file_problems(core, states, known, documents, links))
    audit = replace(audit, skipped=material.skipped, warnings=material.warnings)
    core.progress.surveyed(audit)
    against = Against(ledger=False, entries=states, questions=snapshot.questions.values(), links=links)
    return _with_pairs(audit, find_conflicts(core, states, against))


def audit_ledger(core: Core) -> Audit:
    """Check the whole ledger, and raise a question for each new conflict or likely answer."""
    if refusal := core.working_tree.sync_files(core.store):
        core.progress.notice(f"This checkout's files were not read. {refusal}")
    moved_files.follow(core)
    index = core.index
    states = [state for state in index.entries() if not state.private]
    links, documents = index.tracked_files.links(), index.tracked_files.documents()
    known = {state.id: state for state in states}
    unreadable = [Skipped(ref, error) for ref, error in index.tracked_files.errors().items()]
    problems = file_problems(core, states, known, documents, links) + untracked_adrs(core, documents)
    audit = _overview(states, problems + purge.leftovers(core, states))
    audit = replace(audit, skipped=unreadable, warnings=Material(documents).warnings)
    core.progress.surveyed(audit)
    found = find_conflicts(
        core, states, Against(ledger=True, questions=index.questions_about(known), links=links)
    )
    if unreadable and not found.unchecked:
        found = replace(found, unchecked=f"{counted(len(unreadable), 'tracked file')} could not be read")

    def unasked() -> list[Ask]:
        points = raise_questions.context(likely_answers(found, known))
        asked = core.index.questions(ask.question for ask in points)
        conflicts = raise_questions.conflicts(found.conflicts, core.index.waiting_questions())
        return conflicts + [ask for ask in points if ask.question not in asked]

    if unasked():
        with core.store.writing():
            if asks := unasked():
                core.store.commit(core.draft("audit", asks))
    return _with_questions(core, _with_pairs(audit, found))


def _overview(states: Sequence[EntryState], problems: list[Problem]) -> Audit:
    return Audit(
        records=len(states),
        problems=problems,
        statuses=dict(Counter(state.entry.status for state in states)),
        replaced=[state.entry for state in states if not state.stands and state.entry.status != "proposed"],
    )


def _with_pairs(audit: Audit, found: FoundPairs) -> Audit:
    return replace(
        audit,
        conflicts=[each.conflict() for each in found.conflicts],
        possible=[each.conflict() for each in found.possible],
        skipped=[*audit.skipped, *found.skipped],
        unchecked=found.unchecked,
    )


def _with_questions(core: Core, audit: Audit) -> Audit:
    """Return the audit with the waiting questions as its conflicts, flagged ones included."""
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
