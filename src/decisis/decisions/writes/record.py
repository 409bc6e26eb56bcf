"""Records statements and files: plans the write, checks it, raises its questions, and saves it once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

import msgspec

from decisis.core import Core
from decisis.decisions.sentry import groups, raise_questions
from decisis.decisions.sentry.blanket import besides, blanket_questions, unmatched
from decisis.decisions.sentry.coverage import coverage_of, kinds_of, unread_files, why_incomplete
from decisis.decisions.sentry.report import Reconciliation, reconcile, refreshed
from decisis.decisions.writes import capture, follow
from decisis.decisions.writes.merge_by_name import Names
from decisis.decisions.writes.outside import Outside, look_outside, together
from decisis.decisions.writes.plan import Plan, plan_for, preview
from decisis.decisions.writes.result import warnings_on, written
from decisis.records.documents import Statement
from decisis.records.errors import InputError
from decisis.records.events import Add, Ask, Track
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.repository.material import Material
from decisis.text.ids import short_id
from decisis.text.sentences import normalise


def record(core: Core, command: str, material: Material, topic: str | None, *, check: bool = True) -> Written:
    """Record what `add` or `ingest` was given, in one write. Without `check`, the judge does not run."""
    names_files = bool(material.documents or material.folders)
    if names_files:
        core.working_tree.require_own([*material.folders, *(each.ref for each in material.documents)])
        if refusal := core.working_tree.sync_files(core.store, material.documents):
            raise InputError(refusal)
    # Outside git, the folder of a first `add` may be anything, such as a home folder.
    if check and not names_files and (core.working_tree.root / ".git").exists():
        outside = look_outside(core)
    else:
        core.store.look_for_moves()
        outside = Outside(unread=material.unread)
    # Changes in the files came first, so they are recorded first.
    earlier = record_changes(core, {document.ref for document in material.documents}, check=check)
    names = Names(core, judging=check)
    missed = capture.extend_minutes(core, material) if check else None
    result = commit_plan(
        core, command, lambda: plan_for(core, material, names), topic, check=check, outside=outside
    )
    result = _joined(result, earlier) if earlier else result
    return replace(
        result,
        skipped=[*material.skipped, *result.skipped],
        unchecked=result.unchecked or names.failure or missed,
        warnings=list(
            dict.fromkeys(
                [*result.warnings, *warnings_on(core, material), *_unchanged(material.statements, result)]
            )
        ),
    )


def record_changes(core: Core, leaving: Collection[str] = (), *, check: bool) -> Written | None:
    """Record the followed files that are new, moved or edited, in a write of their own, if there are any.

    Without `check`, they stay marked for the next command that can check them.
    """

    def plan() -> Plan:
        changes = follow.plan_changes(core, leaving)
        return changes if check else follow.left_unjudged(core, changes)

    follow.merge_copies(core)
    if not plan().events:
        return None
    waiting = {question.id for question in core.index.waiting_questions()}
    result = commit_plan(core, "follow", plan, check=check)
    fresh = [question for question in result.questions if question.id not in waiting]
    return replace(result, questions=fresh) if check else None


def _joined(result: Written, other: Written) -> Written:
    """Return a write's result, with the questions and doubts of another that the same command made."""
    known = {question.id for question in result.questions}
    return replace(
        result,
        questions=[*result.questions, *(each for each in other.questions if each.id not in known)],
        notes=list(dict.fromkeys([*result.notes, *other.notes])),
        warnings=list(dict.fromkeys([*result.warnings, *other.warnings])),
        unchecked=result.unchecked or other.unchecked,
    )


def _unchanged(statements: Sequence[Statement], result: Written) -> Iterator[str]:
    """Yield a warning for each group, driver or date that was given, but that the entry already had.

    Saying a thing again fills the blanks of its entry, and changes nothing that is filled.
    """
    entries = {normalise(entry.text): entry for entry in result.entries if entry.outcome == "same"}
    for statement in statements if entries else ():
        if not (entry := entries.get(normalise(statement.text))):
            continue
        for name, label in (("group", "group"), ("driver", "driver"), ("decided_on", "date")):
            given, kept = getattr(statement, name), getattr(entry, name)
            if given and kept and normalise(str(given)) != normalise(str(kept)):
                yield f"{short_id(entry.id or '')} keeps its {label} {kept}, and not {given}."


def rechecked(core: Core, result: Written, entries: list[str]) -> Written:
    """Check some entries again after a write, and return its result with any further questions."""
    if not entries:
        return result
    more = commit_plan(core, "check", lambda: Plan(outcomes=dict.fromkeys(entries, "same"), incoming=entries))
    return _joined(result, more)


def propose(core: Core, statements: Sequence[Statement], missed: str | None) -> Written:
    """Record statements as private proposals. `missed` says why the LLM could not look for more."""
    result = commit_plan(core, "corrections", lambda: capture.plan_proposals(core, statements))
    return replace(result, unchecked=result.unchecked or missed)


def commit_plan(
    core: Core,
    command: str,
    make: Callable[[], Plan],
    topic: str | None = None,
    *,
    check: bool = True,
    outside: Outside | None = None,
) -> Written:
    """Make a plan, check it, and save it with its questions as one write.

    Judging is slow, so it is done before taking the lock, and again only if another write came between.
    What lies `outside` the ledger is compared too, but can be the subject of no question.
    """
    seen, outside = core.index.log.version(), outside or Outside()
    plan = make()
    found = _examine(core, plan, topic, check, outside)
    write = None
    if plan.events:
        with core.store.writing():
            if core.index.log.version() != seen:
                plan = make()
                found = _examine(core, plan, topic, check, outside)
            if plan.events:
                write = core.draft(command, plan.events)
                core.store.commit(write)
    # Saying again what is already contested must not look like an all-clear.
    contested = core.index.questions_about(plan.outcomes) if check else []
    result = written(
        core, write, plan.outcomes, [q.id for q in contested if q.ask.kind in ("supersession", "batch")]
    )
    result = replace(result, warnings=[*result.warnings, *unmatched(core, plan.incoming)])
    if found is None:
        return replace(result, unchecked="the check was skipped on request" if plan.incoming else None)
    report, pairs = refreshed(found.report, core.index), found.pairs
    unread = list(dict.fromkeys([*outside.unread, *unread_files(core)]))
    checked = kinds_of(state for state in core.index.get(plan.incoming).values() if state.stands)
    others = outside.standing_kinds(core) - checked
    coverage = coverage_of(checked, others, pairs, unread)
    return replace(
        result,
        report=report,
        notes=[*result.notes, *outside.notes(pairs.conflicts)],
        unchecked=why_incomplete(pairs, unread),
        skipped=pairs.skipped,
        coverage=coverage if checked else None,
    )


def _examine(
    core: Core, plan: Plan, topic: str | None, check: bool, outside: Outside
) -> Reconciliation | None:
    """Check the plan, and complete it with its group and its questions."""
    if not check:
        choice = groups.choose(topic, core.index.groups(), ()) if topic else None
        if choice and choice.ambiguous:
            fresh = (
                state for key, state in preview(core, plan).entries.items() if plan.outcomes.get(key) == "new"
            )
            plan.events += raise_questions.naming(choice, [state for state in fresh if not state.entry.group])
        elif choice:
            _set_group(plan, choice.recommended)
        plan.events += raise_questions.conflicts(plan.disputed, (), plan.added)
        links = (
            link for each in (plan.files.documents.values() if plan.files else ()) for link in each.links
        )
        if any(link.relation == "supersedes_all" for link in links):
            states = preview(core, plan).entries
            plan.events += blanket_questions(
                core, map(states.__getitem__, plan.outcomes), states, by_meaning=False
            )
        return None
    ahead = preview(core, plan)
    incoming = [ahead.entries[entry] for entry in plan.incoming if entry in ahead.entries]
    found = reconcile(
        core, incoming, topic, together(ahead, outside.snapshot), plan.disputed, outside.entries
    )
    if core.judge.failure:
        plan.events = follow.left_unjudged(core, plan).events
    if found.choice and not found.choice.ambiguous:
        _set_group(plan, found.choice.recommended)
        incoming = [_in_group(state, found.choice.recommended) for state in incoming]
    asks = blanket_questions(core, incoming, ahead.entries, by_meaning=True)
    asks += raise_questions.conflicts(
        besides(asks, outside.without(found.pairs.conflicts)), ahead.questions.values(), plan.added
    )
    asks += _other_questions(core, found, incoming, plan, room=raise_questions.MOST_AT_ONCE - len(asks))
    plan.events += [
        ask for ask in asks if ask.question not in ahead.questions and outside.ids.isdisjoint(ask.entries)
    ]
    for each in found.pairs.conflicts:
        plan.outcomes |= {
            s.id: "conflict" for s in (each.prior, each.new) if plan.outcomes.get(s.id) == "new"
        }
    return found


def _other_questions(
    core: Core, found: Reconciliation, incoming: list[EntryState], plan: Plan, room: int
) -> list[Ask]:
    """Return the questions about context, naming and drivers. A first write asks at most `room`."""
    asks = raise_questions.context(found.answers)
    if not core.index.fulltext.size():  # A first ingest must not greet its user with a questionnaire.
        return asks[: max(0, room)]
    created = {event.entry for event in plan.events if isinstance(event, Add | Track)}
    fresh = [state for state in incoming if state.id in created and plan.outcomes[state.id] != "same"]
    if found.choice:
        asks += raise_questions.naming(found.choice, [state for state in fresh if not state.entry.group])
    return asks + raise_questions.driver(core.index, fresh)


def _set_group(plan: Plan, group: str) -> None:
    plan.events = [
        msgspec.structs.replace(event, group=group)
        if isinstance(event, Add | Track) and not event.group
        else event
        for event in plan.events
    ]


def _in_group(state: EntryState, group: str) -> EntryState:
    return state if state.entry.group else replace(state, entry=replace(state.entry, group=group))
