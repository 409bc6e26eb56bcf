"""Turns statements and documents into the events that would record them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from decisis.core import Core
from decisis.decisions.writes.merge_by_name import Disputed, Merged, Names, Repeated
from decisis.judge.judgement import Judgement
from decisis.records.documents import Document, Statement
from decisis.records.entries import Outcome
from decisis.records.events import Add, Event, Follow, Merge, Track, recorded
from decisis.records.states import EntryState
from decisis.replay.snapshot import Files, Snapshot
from decisis.repository.folders import is_within
from decisis.repository.material import Material
from decisis.store.index.places import Places, is_up_to_date, track_of
from decisis.text.ids import digest
from decisis.text.names import name_key
from decisis.text.sentences import normalise


@dataclass
class Plan:
    """A write that is not checked or saved yet. `incoming` are the ids of the entries to check."""

    events: list[Event] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    incoming: list[str] = field(default_factory=list)
    files: Files | None = None
    disputed: list[Judgement] = field(default_factory=list)
    """Pairs under one name that could not be merged."""

    @property
    def added(self) -> set[str]:
        """The ids of the entries that this write adds. The answer `drop` removes these."""
        return {each for each in self.incoming if self.outcomes.get(each) != "same"} or set(self.incoming)


def preview(core: Core, plan: Plan) -> Snapshot:
    """Return the plan's entries, and all that they are linked to, as they would be after the write."""
    return core.index.preview(plan.outcomes, recorded(core.store.draft("preview", plan.events)), plan.files)


def plan_for(core: Core, material: Material, names: Names | None = None) -> Plan:
    """Return the plan that records the material. Without `names`, named statements are not merged."""
    plan = Plan()
    if material.documents:
        _plan_documents(core, material, plan)
    if material.statements:
        _Statements(core, plan, names).plan(material.statements)
    if material.folders:
        followed = core.index.log.followed().folders
        plan.events += [Follow(ref=each) for each in dict.fromkeys(material.folders) if each not in followed]
    return plan


def statement_id(text: str, again: int = 0) -> str:
    """Return an id made from the text, so that two branches which add the same words add one entry.

    `again` tells apart later entries with the same words.
    """
    return digest("statement", normalise(text), *["again"] * again)


def fresh_id(core: Core, text: str) -> str:
    """Return the first id for the text that no entry has."""
    candidates = (statement_id(text, again) for again in count())
    return next(each for each in candidates if not core.index.starting_with(each))


def _plan_documents(core: Core, material: Material, plan: Plan) -> None:
    from decisis.repository.moves import marked, pair_moves

    tracked, followed = core.index.tracked_files, core.index.log.followed()
    stored, refs = tracked.documents(), {document.ref for document in material.documents}
    known = Places(followed.tracks).refs
    moved = {each.ref: each.moved_from for each in stored if each.moved_from}
    gone: dict[str, list[Document]] = defaultdict(list)
    for each in tracked.documents(absent=True):
        if each.ref not in moved.values():
            gone[each.ref].append(each)
    moved |= pair_moves(
        gone, (each for each in material.documents if each.ref not in known and each.ref not in moved)
    )
    given = marked(material.documents, moved)
    documents = [*given, *(each for each in stored if each.ref not in refs)]
    places = Places(followed.tracks, documents, core.working_tree.edges(documents))
    plan.files = places.files()
    for document in given:
        entry = places.id_of(document)
        if places.is_copy(document):
            plan.outcomes.setdefault(entry, "same" if entry in places.last else "new")
            continue
        track, last = track_of(entry, document, document.version), places.last.get(entry)
        if last is None or not is_up_to_date(last, track):
            plan.events.append(track)
        plan.outcomes[entry] = "same" if last else "new"
        plan.incoming.append(entry)  # An earlier check may have been incomplete.
    tracked_now = known | {event.ref for event in plan.events if isinstance(event, Track)}
    folders = [*followed.folders, *material.folders]
    plan.events += [Follow(ref=ref) for ref in sorted(refs - tracked_now) if not is_within(ref, folders)]


class _Statements:
    def __init__(self, core: Core, plan: Plan, names: Names | None) -> None:
        self._core, self._plan, self._names = core, plan, names
        self._groups = {normalise(group): group for group in core.index.groups()}
        self._ids: dict[str, str] = {}
        self._named: dict[str, list[Add | Merge]] = defaultdict(list)

    def plan(self, statements: Sequence[Statement]) -> None:
        """Add the events and outcomes for the statements to the plan."""
        for statement in statements:
            if known := self._imported_before(statement):
                self._plan.outcomes.setdefault(known, "same")
                self._plan.events += [self._add(known, statement)] if self._fills(known, statement) else []
                continue
            events = self._under_its_name(statement) or [self._alone(statement)]
            self._plan.events += events
            if statement.name:
                self._named[name_key(statement.name)] += events
        # A repeat is checked too: the first time may have gone unchecked.
        self._plan.incoming = list(self._plan.outcomes)

    def _imported_before(self, statement: Statement) -> str | None:
        """Return the id of the entry that this line of a file gave before, if any.

        Reading a file again must not bring back what was since replaced, dropped, edited or purged.
        """
        if not statement.line:
            return None
        index = self._core.index
        for state in (*index.worded(statement.text), *index.get([statement_id(statement.text)]).values()):
            if state.entry.purged or any(source.ref == statement.source for source in state.entry.sources):
                return state.id
        # One that was merged into another entry is only in that entry's history.
        holders = index.ever_named(name_key(statement.name)) if statement.name else []
        history = (each.event for each in index.log.about(holders)) if holders else ()
        said = (statement.text, statement.source)
        return next((e.entry for e in history if isinstance(e, Add) and (e.text, e.source) == said), None)

    def _fills(self, known: str, statement: Statement) -> bool:
        """Return whether the line has gained a date, group or driver since it was imported."""
        given = [name for name in ("decided_on", "group", "driver") if getattr(statement, name)]
        state = self._core.index.get([known])[known] if given else None
        return state is not None and state.stands and any(not getattr(state.entry, name) for name in given)

    def _alone(self, statement: Statement) -> Add:
        """Return the event for a statement that is not merged. The same words join their entry."""
        wording, key = normalise(statement.text), statement.name and name_key(statement.name)
        if wording not in self._ids:
            # An entry has one name, so the same words under a second name are a second entry.
            alike = [
                state
                for state in self._core.index.worded(statement.text)
                if not key or name_key(state.entry.name or key) == key
            ]
            same = next((state.id for state in alike if state.stands), None)
            proposal = next(
                (each.id for each in alike if each.private and each.entry.status == "proposed"), None
            )
            self._ids[wording] = entry = same or proposal or fresh_id(self._core, statement.text)
            self._plan.outcomes.setdefault(entry, "same" if same else "new")
        return self._add(self._ids[wording], statement)

    def _under_its_name(self, statement: Statement) -> list[Add | Merge]:
        """Return the events for a statement whose name is taken, or none if it stands alone."""
        holders = self._holders(name_key(statement.name)) if statement.name and self._names else []
        if not holders or not self._names:
            return []
        plan, alone = self._plan, self._add(fresh_id(self._core, statement.text), statement)
        [new] = self._states([alone.entry], [alone])
        match self._names.consolidate(holders, new):
            case Repeated(entry):
                plan.outcomes.setdefault(entry, "same")
                return [self._add(entry, statement)]
            case Merged(holder, text):
                plan.outcomes[holder.id] = "merged"
                base, day = digest(holder.entry.text), statement.decided_on
                merge = Merge(entry=holder.id, addition=statement.text, base=base, text=text, decided_on=day)
                return [self._add(holder.id, replace(statement, decided_on=None)), merge]
            case Disputed(judgement):
                self._ids[normalise(statement.text)] = alone.entry
                plan.outcomes[alone.entry] = "conflict"
                plan.disputed.append(judgement)
                return [alone]
        return []

    def _holders(self, key: str) -> list[EntryState]:
        """Return the entries under the name, as this batch has left them so far."""
        stored, events = self._core.index.named(key), self._named[key]
        if not events:
            return stored
        return self._states([*(state.id for state in stored), *(event.entry for event in events)], events)

    def _states(self, entries: list[str], events: Sequence[Event]) -> list[EntryState]:
        draft = recorded(self._core.store.draft("preview", events))
        states = self._core.index.preview(entries, draft, None).entries
        return [states[entry] for entry in dict.fromkeys(entries)]

    def _add(self, entry: str, statement: Statement) -> Add:
        relative, group = self._core.working_tree.relative, statement.group
        return Add(
            entry=entry,
            text=statement.text,
            name=statement.name,
            group=group and self._groups.setdefault(normalise(group), group),
            driver=statement.driver,
            decided_on=statement.decided_on,
            source=statement.source and relative(statement.source),
            line=statement.line,
            paths=tuple(map(relative, statement.paths)),
            open=statement.open,
        )
