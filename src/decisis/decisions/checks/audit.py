"""Checks every entry against all the others, in a ledger or in files that need none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.checks.problems import file_problems, untracked_adrs
from decisis.decisions.sentry import raise_questions, word_questions
from decisis.decisions.sentry.blanket import besides, blanket_questions, unmatched
from decisis.decisions.sentry.conflicts import Against, FoundPairs, find_conflicts
from decisis.decisions.sentry.coverage import coverage_of, kinds_of, why_incomplete, with_unfollowed
from decisis.decisions.sentry.neighbours import is_judged
from decisis.decisions.sentry.open_points import likely_answers
from decisis.decisions.writes import follow, purge
from decisis.decisions.writes.outside import look_outside
from decisis.decisions.writes.plan import Plan, plan_for, preview
from decisis.decisions.writes.result import warnings_on
from decisis.records.documents import Document, Problem, Skipped
from decisis.records.events import Ask
from decisis.records.results import Audit
from decisis.records.states import EntryState
from decisis.repository.material import Material


def audit_files(core: Core, material: Material) -> Audit:
    """Check files against each other, writing nothing.

    They are taken as they would be if they were ingested, so that the ledger's rulings on them count.
    """
    core.store.look_for_moves()
    plan = plan_for(
        core, replace(material, statements=[replace(each, name=None) for each in material.statements])
    )
    snapshot = preview(core, plan)
    states = [snapshot.entries[entry] for entry in plan.outcomes]
    links = snapshot.links
    known = core.index.get(link.target for link in links) | snapshot.entries
    documents = _with_stored(core, material.documents)
    audit = _overview(states, file_problems(core, states, known, documents, links))
    audit = replace(audit, skipped=material.skipped, warnings=warnings_on(core, material))
    core.progress.surveyed(audit)
    against = Against(ledger=False, entries=states, questions=snapshot.questions.values(), links=links)
    return _with_pairs(audit, states, find_conflicts(core, states, against), material.unread)


def audit_ledger(core: Core) -> Audit:
    """Check the whole ledger, and raise a question for each new conflict or likely answer.

    Records that the ledger does not hold take part too, but a conflict with one is only listed.
    """
    if refusal := core.working_tree.sync_files(core.store):
        core.progress.notice(f"This checkout's files were not stored in the ledger. {refusal}")
    follow.merge_copies(core)
    outside, index = look_outside(core), core.index
    known = {state.id: state for state in index.entries() if not state.private} | outside.snapshot.entries
    states = list(known.values())
    links, stored = index.tracked_files.links() | outside.snapshot.links, index.tracked_files.documents()
    refs = {document.ref for document in outside.documents}
    documents = _with_stored(core, outside.documents)
    problems = file_problems(core, states, known, documents, links) + untracked_adrs(core, stored, refs)
    audit = _overview(states, problems + purge.leftovers(core, states))
    audit = replace(audit, skipped=list(outside.unread), warnings=warnings_on(core, Material(documents)))
    core.progress.surveyed(audit)
    changes = follow.plan_changes(core)
    against = Against(
        ledger=True,
        entries=outside.entries,
        changed=outside.snapshot.entries,
        questions=(
            outside.snapshot.questions | {each.id: each for each in index.questions_about(known)}
        ).values(),
        links=links,
    )
    found = find_conflicts(core, states, against)
    _ask(core, replace(found, conflicts=outside.without(found.conflicts)), known, changes)
    audit = _with_questions(core, _with_pairs(audit, states, found, outside.unread))
    asked = {frozenset((each.prior.id, each.new.id)) for each in audit.conflicts}
    more = [
        each.conflict()
        for each in found.conflicts
        if (pair := frozenset((each.prior.id, each.new.id))) not in asked and pair & outside.ids
    ]
    coverage = audit.coverage and with_unfollowed(core, audit.coverage)
    warnings = [*audit.warnings, *unmatched(core, changes.incoming)]
    return replace(audit, conflicts=[*audit.conflicts, *more], coverage=coverage, warnings=warnings)


def _with_stored(core: Core, documents: Sequence[Document]) -> list[Document]:
    """Return the documents, and those of the ledger's other files. Copies are among them."""
    refs = {each.ref for each in documents}
    return [*documents, *(each for each in core.index.tracked_files.documents() if each.ref not in refs)]


def _ask(core: Core, found: FoundPairs, known: dict[str, EntryState], changes: Plan) -> None:
    """Save the questions that nobody was asked yet, with the `changes` in the audited files."""
    tracks = (follow.left_unjudged(core, changes) if core.judge.failure else changes).events

    def unasked() -> list[Ask]:
        answers = likely_answers(found, known)
        stored = core.index.get(each.answer.id for each in answers)
        points = raise_questions.context([each for each in answers if each.answer.id in stored])
        asked = core.index.questions(ask.question for ask in points)
        blanket = blanket_questions(core, core.index.of_kind("adr"), {}, by_meaning=True)
        conflicts = raise_questions.conflicts(
            besides(blanket, found.conflicts), core.index.questions_about(known)
        )
        return blanket + conflicts + [ask for ask in points if ask.question not in asked]

    if tracks or unasked():
        with core.store.writing():
            if events := [*tracks, *unasked()]:
                core.store.commit(core.draft("audit", events))


def _overview(states: Sequence[EntryState], problems: list[Problem]) -> Audit:
    return Audit(
        records=len(states),
        problems=problems,
        statuses=dict(Counter(state.entry.status for state in states)),
        replaced=[state.entry for state in states if not state.stands and state.entry.status != "proposed"],
    )


def _with_pairs(
    audit: Audit, states: Sequence[EntryState], found: FoundPairs, unread: Sequence[Skipped]
) -> Audit:
    return replace(
        audit,
        conflicts=[each.conflict() for each in found.conflicts],
        possible=[each.conflict() for each in found.possible],
        skipped=[*audit.skipped, *found.skipped],
        unchecked=why_incomplete(found, unread),
        coverage=coverage_of(kinds_of(filter(is_judged, states)), None, found, unread),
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
