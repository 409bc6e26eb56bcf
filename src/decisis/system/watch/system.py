"""The system's side of a ledger: observing it, and asking what has become of it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from decisis.core import Core, resolve
from decisis.readers.statements import clean_label, clean_text
from decisis.records.errors import InputError
from decisis.records.events import Acknowledge, Event, SetGuard, Unguard
from decisis.records.results import Lag
from decisis.records.system.graph import CALLS, RISKS, Guard, GuardKind, Relation, Resource, Risk
from decisis.records.system.shares import Options
from decisis.records.system.signals import (
    Acknowledged,
    Failure,
    Finding,
    Findings,
    Guarded,
    Observed,
    Signal,
    SystemGraph,
    Watched,
    short_id,
)
from decisis.store.state.state import State
from decisis.system.watch import guards, pipeline, reach
from decisis.system.watch.cel import Expression, RuleError
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.describe_facts import places_of
from decisis.text.secrets import mask
from decisis.text.sentences import digest, short

if TYPE_CHECKING:
    from decisis.system.readers.inputs import Reading

_UNOBSERVED = Failure("", "nothing has been observed yet")


class System:
    def __init__(self, core: Core, state: State | None = None) -> None:
        """With a `state` of its own, it leaves the ledger's alone."""
        self.core, self._state = core, state
        self._decisions: Decisions | None = None
        self._followed: tuple[int, int] | None = None

    def close(self) -> None:
        if self._state:
            self._state.close()

    @property
    def state(self) -> State | None:
        """None until something has been observed."""
        if self._state and self._state.database.is_lost:
            self._state.close()
            self._state = self._followed = None
        self._state = self._state or self.core.store.open_state()
        return self._state

    @property
    def decisions(self) -> Decisions:
        if self._decisions is None or not self._decisions.is_of(self.core.index):
            self._decisions = Decisions(self.core.index)
        return self._decisions

    def observe(self, paths: Sequence[Path], source: str, options: Options) -> Observed:
        from decisis.system.readers.inputs import Reader

        source, working_tree = clean_label(source, "source"), self.core.working_tree
        remembered = self.state.shares.hops(source) if self.state else []
        return self.store_reading(
            source, Reader(working_tree.root, working_tree.ref, options, remembered).read(paths)
        )

    def observe_text(self, text: str, source: str, options: Options) -> Observed:
        from decisis.system.readers.inputs import read_sent

        return self.store_reading(clean_label(source, "source"), read_sent(text, options.namespace))

    def observe_spans(self, request: bytes, source: str, protobuf: bool) -> Observed:
        from decisis.system.readers.inputs import read_request, traffic_of

        source, batches, state = (
            clean_label(source, "source"),
            read_request(request, protobuf),
            self._created(),
        )
        # In one turn, or two requests at once would each forget the other's spans.
        with state.database.transaction():
            return self.store_reading(source, traffic_of(batches, state.shares.hops(source)))

    def lag(self) -> Lag:
        if (state := self.state) is None:
            return Lag()
        cursor, oldest = state.outbox.cursor, state.outbox.next_checkpoint()
        seconds = max(0.0, (self.core.store.now() - oldest.at).total_seconds()) if oldest else 0.0
        return Lag(state.outbox.head - cursor, round(seconds, 1), state.queue.waiting())

    def store_reading(self, source: str, reading: "Reading") -> Observed:
        from decisis.system.watch.observing import observe

        state = self._created()
        # First, so that a guard sees every change that came after it.
        self._follow_ledger(state)
        return observe(state, source, reading, self.core.store.now())

    def _created(self) -> State:
        if self.state is None:
            with self.core.store.writing():
                self._state = self.core.store.open_state(create=True)
        assert self._state is not None
        return self._state

    def forget(self, source: str) -> Observed:
        from decisis.system.watch.observing import forget

        if (state := self.state) is None:
            raise InputError("Nothing has been observed yet.")
        self._follow_ledger(state)
        return forget(state, source, self.core.store.now())

    def detect(self, *, retry: bool = False) -> State | None:
        """Catch up with the ledger and the outbox. With `retry`, guards that failed are tested again."""
        if state := self.state:
            self._follow_ledger(state)
            while state.outbox.cursor < state.outbox.head:
                # The decisions are read once the turn is ours, or they might be older than the window.
                with state.database.transaction():
                    pipeline.take_window(state, self.decisions, self.core.store.now())
            if retry:
                pipeline.retry_failed_guards(state, self.decisions, self.core.store.now())
        return state

    def _follow_ledger(self, state: State) -> None:
        if self._followed != (self.decisions.generation, state.outbox.head):
            with state.database.transaction():
                decisions = self.decisions
                pipeline.follow_ledger(state, decisions, self.core.store.now())
                followed = decisions.generation, state.outbox.head
            self._followed = followed

    def news(self) -> Watched:
        """What no `watch` has returned yet, whichever process detected it."""
        if (state := self.state) is None:
            return Watched(failures=[_UNOBSERVED])
        with state.database.transaction():
            signals, (new, closed) = state.signals.untold(), state.findings.untold()
            state.signals.tell()
            state.findings.tell()
        failures = self._failures(state, signals)
        return Watched(signals, self._current(state, new), closed, failures, state.queue.waiting())

    def findings(self, everything: bool) -> Findings:
        if (state := self.detect()) is None:
            return Findings(failures=[_UNOBSERVED])
        found = self._current(state, state.findings.all(open_only=not everything))
        found.sort(key=lambda each: (each.status != "open", -RISKS.index(each.severity)))
        return Findings(found, self._failures(state, state.signals.unjudged()), state.queue.waiting())

    def finding(self, prefix: str) -> Finding:
        state = self.detect() or State()
        key = resolve(prefix.rpartition(":")[2], "finding", state.findings.starting_with)
        return self._current(state, state.findings.get([key]))[0]

    def signals(self) -> list[Signal]:
        return state.signals.all() if (state := self.detect()) else []

    def _current(self, state: State, findings: Iterable[Finding]) -> list[Finding]:
        """With the journal's acknowledgements, and the lines on which a guard's evidence stands today."""
        found = []
        for each in findings:
            if each.status == "open" and each.guard:
                fact = state.graph.get(each.facts).get(each.facts[0])
                places = places_of(fact) if isinstance(fact, Resource | Relation) else each.places
                each = replace(each, places=places, evidence=tuple(place.handle for place in places))
            reason = self.decisions.acknowledged.get(each.cause) if each.status == "open" else None
            found.append(replace(each, status="acknowledged", note=reason) if reason else each)
        return found

    def _failures(self, state: State, signals: Sequence[Signal]) -> list[Failure]:
        investigations = [
            Failure(each.id, f"signal {short_id(each.id)} could not be investigated: {job.error}")
            for job in state.queue.troubled()
            for each in job.request.signals[:1]
        ]
        unjudged = [each for each in signals if each.disposition == "unjudged"]
        present = state.seen.get(each.fact for each in unjudged)
        gaps = {each.note: each.id for each in unjudged if each.fact in present}
        return [
            *guards.failures(state.cases.failed(), self.decisions.guards),
            *investigations,
            *(Failure(key, f"signal {short_id(key)} was not judged: {why}") for why, key in gaps.items()),
            *(
                Failure(each.id, f"finding {short_id(each.id)} waits for `decisis watch` to look again")
                for each in state.findings.invalidated()
                if not each.guard
            ),
        ]

    def graph(self) -> SystemGraph:
        if (state := self.state) is None:
            return SystemGraph()
        with state.pinned() as pinned:
            resources = {
                each.id: each for each in sorted(pinned.graph.all(Resource), key=lambda each: each.id)
            }
            relations = sorted(pinned.graph.all(Relation), key=lambda each: each.id)
            governing, sources = (
                self.decisions.naming(resources.values(), pinned.graph),
                pinned.shares.sources(),
            )
        for guard in self.decisions.guards.values():
            for key in (key for key, each in resources.items() if guards.concerns(guard, each)):
                governing[key] = sorted({*governing[key], guard.entry})
        blocked = reach.blocked(
            [each for each in relations if each.kind in (CALLS, "governed_by")], resources
        )
        governed = {key: entries for key, entries in governing.items() if entries}
        return SystemGraph(list(resources.values()), relations, governed, blocked, sources)

    def guard(
        self, entry: str, kind: GuardKind, arguments: Sequence[str], severity: Risk, shadow: bool
    ) -> Guarded:
        state = self.core.entry(entry)
        if not state.stands:
            raise InputError(
                f"Entry {short(state.id)} is {state.entry.status}; a guard needs one that stands."
            )
        if severity not in RISKS:
            raise InputError(f"A severity is one of {', '.join(RISKS)}.")
        given = (
            (_expression(arguments[0]),)
            if kind == "cel"
            else tuple(clean_label(each, "name") for each in arguments)
        )
        key = digest("guard", state.id, kind, *given)
        guard = Guard(id=key, entry=state.id, kind=kind, arguments=given, severity=severity, shadow=shadow)
        event = SetGuard(
            entry=state.id, guard=key, kind=kind, arguments=given, severity=severity, shadow=shadow
        )
        write = None if self.decisions.guards.get(key) == guard else self._write("guard", event)
        if (seen := self.detect()) is None:
            return Guarded(
                write, guard, warnings=["Nothing has been observed yet, so the guard was not checked."]
            )
        findings = self._current(
            seen, (each for each in seen.findings.all(open_only=True) if each.guard == key)
        )
        matched = {each.case.fact.id for each in seen.cases.of(key) if each.matched and shadow}
        signals = {
            each.fact: each for each in seen.signals.all() if each.guard == key and each.fact in matched
        }
        failures = guards.failures(seen.cases.failed(), [key])
        return Guarded(
            write, guard, findings, list(signals.values()), failures, guards.unmatched(guard, seen.graph)
        )

    def unguard(self, prefix: str) -> Guarded:
        known = self.decisions.unremoved
        guard = known[resolve(prefix, "guard", lambda start: [key for key in known if key.startswith(start)])]
        return Guarded(self._write("guard", Unguard(entry=guard.entry, guard=guard.id)), guard)

    def acknowledge(self, prefix: str, reason: str) -> Acknowledged:
        finding, reason = self.finding(prefix), clean_text(reason, "reason")
        if finding.status not in ("open", "acknowledged"):
            raise InputError(
                f"Finding {short_id(finding.id)} is {finding.status}, so there is nothing to acknowledge."
            )
        write = self._write(
            "acknowledge", Acknowledge(cause=finding.cause, reason=reason, entries=finding.entries)
        )
        return Acknowledged(write, replace(finding, status="acknowledged", note=reason))

    def _write(self, command: str, event: Event) -> str:
        with self.core.store.writing():
            write = self.core.draft(command, [event])
            self.core.store.commit(write)
        return write.id


def _expression(text: str) -> str:
    if mask(text) != text:
        raise InputError("The rule seems to hold a secret, and the graph holds none to compare it with.")
    try:
        Expression(text.encode(errors="replace").decode()).try_out()
    except RuleError as error:
        raise InputError(f"The rule cannot be used: {error}.") from error
    return text.encode(errors="replace").decode().strip()
