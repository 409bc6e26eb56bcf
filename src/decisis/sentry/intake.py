"""Statements and files on their way into the ledger: reconcile, raise questions, and write once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from decisis.records.documents import Statement
from decisis.records.entries import Outcome
from decisis.records.events import Add, Ask, Event, Track, recorded
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.records.text import digest, normalise
from decisis.sentry import asking, naming
from decisis.sentry.desk import Desk
from decisis.sentry.outcome import written
from decisis.sentry.reconcile import Reconciliation, reconcile, refreshed
from decisis.store.readings import Places
from decisis.store.replay import Files, Snapshot
from decisis.tracking import Material


@dataclass
class Plan:
    """A write before the sentry has seen it. `incoming` are the entries that it should check."""

    events: list[Event] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    incoming: list[str] = field(default_factory=list)
    files: Files | None = None


def take(
    desk: Desk, command: str, make: Callable[[], Plan], topic: str | None = None, *, check: bool = True
) -> Written:
    """Judging is slow, so it is done before taking the lock, and again only if another write came between."""
    seen = desk.index.log.version()
    plan = make()
    found = _examine(desk, plan, topic, check)
    write = None
    if plan.events:
        with desk.store.writing():
            if desk.index.log.version() != seen:
                plan = make()
                found = _examine(desk, plan, topic, check)
            if plan.events:
                write = desk.draft(command, plan.events)
                desk.store.commit(write)
    # Saying again what is already contested must not look like an all-clear.
    contested = desk.index.questions_about(plan.outcomes) if check else []
    result = written(
        desk, write, plan.outcomes, [q.id for q in contested if q.ask.kind in ("supersession", "batch")]
    )
    if found is None:
        return replace(result, unchecked="the check was skipped on request" if plan.incoming else None)
    report, survey = refreshed(found.report, desk.index), found.survey
    return replace(result, report=report, unchecked=survey.unchecked, skipped=survey.skipped)


def _examine(desk: Desk, plan: Plan, topic: str | None, check: bool) -> Reconciliation | None:
    """Completes the plan with its group and its questions."""
    if not check:
        if topic:
            _set_group(plan, naming.choose(topic, desk.index.groups(), ()).recommended)
        return None
    ahead = preview(desk, plan)
    incoming = [ahead.entries[entry] for entry in plan.incoming if entry in ahead.entries]
    found = reconcile(desk, incoming, topic, ahead)
    if found.choice and not found.choice.ambiguous:
        _set_group(plan, found.choice.recommended)
        incoming = [_in_group(state, found.choice.recommended) for state in incoming]
    asks = asking.conflicts(found.conflicts, ahead.questions.values(), set(plan.incoming))
    asks += _other_questions(desk, found, incoming, plan, room=asking.CAP - len(asks))
    plan.events += [ask for ask in asks if ask.question not in ahead.questions]
    for each in found.conflicts:
        plan.outcomes |= {
            s.id: "conflict" for s in (each.prior, each.new) if plan.outcomes.get(s.id) == "new"
        }
    return found


def _other_questions(
    desk: Desk, found: Reconciliation, incoming: list[EntryState], plan: Plan, room: int
) -> list[Ask]:
    asks = asking.context(found.answers)
    if not desk.index.fulltext.size():  # A first ingest must not greet its user with a questionnaire.
        return asks[: max(0, room)]
    created = {event.entry for event in plan.events if isinstance(event, Add | Track)}
    fresh = [state for state in incoming if state.id in created]
    if found.choice:
        asks += asking.naming(found.choice, [state for state in fresh if not state.entry.group])
    return asks + asking.driver(desk.index, fresh)


def preview(desk: Desk, plan: Plan) -> Snapshot:
    """The plan's entries, and all that they are tied to, as they would be after it."""
    return desk.index.preview(plan.outcomes, recorded(desk.store.draft("preview", plan.events)), plan.files)


def _set_group(plan: Plan, group: str) -> None:
    plan.events = [
        msgspec.structs.replace(event, group=group)
        if isinstance(event, Add | Track) and not event.group
        else event
        for event in plan.events
    ]


def _in_group(state: EntryState, group: str) -> EntryState:
    return state if state.entry.group else replace(state, entry=replace(state.entry, group=group))


def plan_for(desk: Desk, material: Material) -> Plan:
    plan = Plan()
    if material.documents:
        _plan_documents(desk, material, plan)
    _plan_statements(desk, material.statements, plan)
    return plan


def _plan_documents(desk: Desk, material: Material, plan: Plan) -> None:
    readings, tracks = desk.index.readings, desk.index.log.tracks()
    fresh = desk.tracker.tracks(material.documents, Places(tracks), readings.documents(absent=True))
    places = Places([*tracks, *fresh])
    refs = {document.ref for document in material.documents}
    documents = [*material.documents, *(each for each in readings.documents() if each.ref not in refs)]
    plan.files = places.files(documents, desk.tracker.edges(documents))
    plan.events += fresh
    new = {track.entry for track in fresh} - {track.entry for track in tracks}
    for entry in map(places.id_of, material.documents):
        plan.outcomes[entry] = "new" if entry in new else "same"
        plan.incoming.append(entry)  # A file may have changed since it was last checked.


def _plan_statements(desk: Desk, statements: Sequence[Statement], plan: Plan) -> None:
    groups = {normalise(group): group for group in desk.index.groups()} if statements else {}
    ids: dict[str, str] = {}
    for statement in statements:
        wording = normalise(statement.text)
        if wording not in ids:
            same = _same(desk, statement)
            ids[wording] = same.id if same else _fresh_id(desk, wording)
            plan.outcomes[ids[wording]] = "same" if same else "new"
            plan.incoming += [] if same else [ids[wording]]
        plan.events.append(
            Add(
                entry=ids[wording],
                text=statement.text,
                name=statement.name,
                group=groups.setdefault(normalise(statement.group), statement.group)
                if statement.group
                else None,
                driver=statement.driver,
                decided_on=statement.decided_on,
                source=statement.source and desk.tracker.relative(statement.source),
                line=statement.line,
                paths=tuple(map(desk.tracker.relative, statement.paths)),
                open=statement.open,
            )
        )


def _same(desk: Desk, statement: Statement) -> EntryState | None:
    """The entry that this repeats. Reading an import again must not bring back what was ruled out since."""
    alike = desk.index.worded(statement.text)
    imported = (
        s for s in alike if statement.line and any(each.ref == statement.source for each in s.entry.sources)
    )
    return next((state for state in alike if state.stands), None) or next(imported, None)


def _fresh_id(desk: Desk, wording: str) -> str:
    """From the text, so that two branches which add the same words add one entry."""
    parts = ["statement", wording]
    while desk.index.starting_with(digest(*parts)):
        parts.append("again")
    return digest(*parts)
