"""Holds `System`, through which a ledger observes the running system, guards it and reads its findings."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from decisis.core import Core, resolve
from decisis.readers.secret_warnings import field_warnings
from decisis.readers.statements import clean_label, clean_text
from decisis.records.errors import InputError
from decisis.records.events import Acknowledge, Event, SetGuard, Unguard
from decisis.records.results import Lag
from decisis.records.system.graph import (
    CALLS,
    GUARD_ARGUMENTS,
    RISKS,
    Guard,
    GuardKind,
    Relation,
    Resource,
    Risk,
)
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
    short_hash,
)
from decisis.store.state.state import State
from decisis.system.watch import guards, pipeline, reach
from decisis.system.watch.cel import Expression, RuleError
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.describe_facts import places_of
from decisis.text.display import counted
from decisis.text.ids import digest, short_id
from decisis.text.secrets import mask

if TYPE_CHECKING:
    from decisis.system.readers.inputs import SourceReading

_UNOBSERVED = Failure("", "nothing has been observed yet")


class System:
    """The operations on the observed system that need no model: observing, detection, guards and findings."""

    def __init__(self, core: Core, state: State | None = None) -> None:
        """Use the core's ledger. Given a `state` of its own, it leaves the ledger's state alone."""
        self.core, self._state = core, state
        self._decisions: Decisions | None = None
        # The index's generation and the outbox's head when the graph last caught up with the ledger.
        self._followed: tuple[int, int] | None = None

    def close(self) -> None:
        """Close the state's database, if it was opened. The core stays open."""
        if self._state:
            self._state.close()

    @property
    def state(self) -> State | None:
        """The state's tables, or None until something has been observed. It reopens a replaced file."""
        if self._state and self._state.database.is_lost:
            self._state.close()
            self._state = self._followed = None
        self._state = self._state or self.core.store.open_state()
        return self._state

    @property
    def decisions(self) -> Decisions:
        """The watcher's view of the ledger, made anew whenever the index has changed."""
        if self._decisions is None or not self._decisions.is_current_for(self.core.index):
            self._decisions = Decisions(self.core.index)
        return self._decisions

    def observe(self, paths: Sequence[Path], source: str, options: Options) -> Observed:
        """Read manifests or traces from paths, and store them under a source. Raises InputError."""
        from decisis.system.readers.inputs import Reader

        source, working_tree = clean_label(source, "source"), self.core.working_tree
        remembered = self.state.shares.hops(source) if self.state else []
        return self.store_reading(
            source, Reader(working_tree.root, working_tree.ref, options, remembered).read(paths)
        )

    def observe_text(self, text: str, source: str, options: Options) -> Observed:
        """Store Kubernetes objects or graph lines from a string under a source. Raises InputError."""
        from decisis.system.readers.inputs import read_posted_text

        return self.store_reading(clean_label(source, "source"), read_posted_text(text, options.namespace))

    def observe_spans(self, request: bytes, source: str, protobuf: bool) -> Observed:
        """Add the spans of one OTLP request, in JSON or protobuf, to a source. Raises InputError."""
        from decisis.system.readers.inputs import read_request, traffic_of

        source = clean_label(source, "source")
        batches = read_request(request, protobuf)
        state = self._open_or_create_state()
        # One transaction, or two requests at once would each overwrite the other's remembered spans.
        with state.database.transaction():
            return self.store_reading(source, traffic_of(batches, state.shares.hops(source)))

    def lag(self) -> Lag:
        """Return how far the watcher is behind: unread rows, the oldest one's age, and waiting jobs."""
        if (state := self.state) is None:
            return Lag()
        cursor, oldest = state.outbox.cursor, state.outbox.next_checkpoint()
        seconds = max(0.0, (self.core.store.now() - oldest.at).total_seconds()) if oldest else 0.0
        return Lag(state.outbox.head - cursor, round(seconds, 1), state.queue.waiting())

    def store_reading(self, source: str, reading: "SourceReading") -> Observed:
        """Store what was read under a source, creating the state if need be. Raises InputError."""
        from decisis.system.watch.observing import observe

        state = self._open_or_create_state()
        # The ledger's changes go first, so that a guard sees every change that came after it.
        self._follow_ledger(state)
        observed = observe(state, source, reading, self.core.store.now())
        self.core.store.holdings.add("source", *state.shares.sources())
        return observed

    def _open_or_create_state(self) -> State:
        if self.state is None:
            with self.core.store.writing():
                self._state = self.core.store.open_state(create=True)
        assert self._state is not None
        return self._state

    def forget(self, source: str) -> Observed:
        """Remove a source and all that it contributed to the graph. Raises InputError if it is unknown."""
        from decisis.system.watch.observing import forget

        if (state := self.state) is None:
            raise InputError("Nothing has been observed yet.")
        self._follow_ledger(state)
        observed = forget(state, source, self.core.store.now())
        self.core.store.holdings.remove("source", source)
        return observed

    def detect(self, *, retry: bool = False) -> State | None:
        """Catch up with the ledger and the outbox, and return the state, or None if nothing is observed.

        With `retry`, guards that failed are tested again.
        """
        if state := self.state:
            self._follow_ledger(state)
            while state.outbox.cursor < state.outbox.head:
                # The decisions are read inside the transaction, or they might be older than the window.
                with state.database.transaction():
                    pipeline.process_next_window(state, self.decisions, self.core.store.now())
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

    def take_unreported(self) -> Watched:
        """Return what no `watch` has reported yet, whichever process detected it, and mark it reported."""
        if (state := self.state) is None:
            return Watched(failures=[_UNOBSERVED])
        with state.database.transaction():
            signals, (new, closed) = state.signals.unreported(), state.findings.unreported()
            state.signals.mark_reported()
            state.findings.mark_reported()
        failures = self._failures(state, signals)
        return Watched(signals, self._up_to_date(state, new), closed, failures, state.queue.waiting())

    def findings(self, everything: bool) -> Findings:
        """Return the open and acknowledged findings, or `everything`, once detection has caught up.

        Open ones come first, and among them the most severe.
        """
        if (state := self.detect()) is None:
            return Findings(failures=[_UNOBSERVED])
        found = self._up_to_date(state, state.findings.all(open_only=not everything))
        found.sort(key=lambda each: (each.status != "open", -RISKS.index(each.severity)))
        return Findings(found, self._failures(state, state.signals.unjudged()), state.queue.waiting())

    def finding(self, prefix: str) -> Finding:
        """Return the finding whose id starts with a prefix. Raises InputError unless there is exactly one."""
        state = self.detect() or State()
        key = resolve(prefix.rpartition(":")[2], "finding", state.findings.starting_with)
        return self._up_to_date(state, state.findings.get([key]))[0]

    def signals(self) -> list[Signal]:
        """Return the stored signals, the oldest first, once detection has caught up."""
        return state.signals.all() if (state := self.detect()) else []

    def _up_to_date(self, state: State, findings: Iterable[Finding]) -> list[Finding]:
        """Return findings with the journal's acknowledgements applied.

        A guard's open finding also gets the lines on which its evidence stands today.
        """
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
        """Return what was not checked: failed guards and jobs, unjudged signals, invalidated findings."""
        investigations = [
            Failure(each.id, f"signal {short_hash(each.id)} could not be investigated: {job.error}")
            for job in state.queue.failed()
            for each in job.request.signals[:1]
        ]
        unjudged = [each for each in signals if each.disposition == "unjudged"]
        present = state.seen.get(each.fact for each in unjudged)
        gaps = {each.note: each.id for each in unjudged if each.fact in present}
        return [
            *guards.failures(state.cases.failed(), self.decisions.guards),
            *investigations,
            *(Failure(key, f"signal {short_hash(key)} was not judged: {why}") for why, key in gaps.items()),
            *(
                Failure(each.id, f"finding {short_hash(each.id)} waits for `decisis watch` to look again")
                for each in state.findings.invalidated()
                if not each.guard
            ),
        ]

    def graph(self) -> SystemGraph:
        """Return the whole graph, with the entries that name or guard each resource, and blocked calls."""
        if (state := self.state) is None:
            return SystemGraph()
        with state.pinned() as pinned:
            resources = {
                each.id: each for each in sorted(pinned.graph.all(Resource), key=lambda each: each.id)
            }
            relations = sorted(pinned.graph.all(Relation), key=lambda each: each.id)
            governing = self.decisions.entries_naming(resources.values(), pinned.graph)
            sources = pinned.shares.sources()
        for guard in self.decisions.guards.values():
            for key in (key for key, each in resources.items() if guards.names_resource(guard, each)):
                governing[key] = sorted({*governing[key], guard.entry})
        blocked = reach.blocked(
            [each for each in relations if each.kind in (CALLS, "governed_by")], resources
        )
        governed = {key: entries for key, entries in governing.items() if entries}
        return SystemGraph(list(resources.values()), relations, governed, blocked, sources)

    def guard(
        self, entry: str, kind: GuardKind, arguments: Sequence[str], severity: Risk, shadow: bool
    ) -> Guarded:
        """Put a guard on a standing entry, and return it with what breaks it today. Raises InputError.

        Setting a guard that is already there, unchanged, writes nothing.
        """
        state = self.core.entry(entry)
        if not state.stands:
            raise InputError(
                f"Entry {short_id(state.id)} is {state.entry.status}", remedy="a guard needs one that stands."
            )
        if len(arguments) != GUARD_ARGUMENTS[kind]:
            raise InputError(f"A {kind} guard takes {counted(GUARD_ARGUMENTS[kind], 'argument')}.")
        if severity not in RISKS:
            raise InputError(f"A severity is one of {', '.join(RISKS)}.")
        given = (
            (_checked_expression(arguments[0]),)
            if kind == "cel"
            else tuple(clean_label(each, "name") for each in arguments)
        )
        key = digest("guard", state.id, kind, *given)
        guard = Guard(id=key, entry=state.id, kind=kind, arguments=given, severity=severity, shadow=shadow)
        event = SetGuard(
            entry=state.id, guard=key, kind=kind, arguments=given, severity=severity, shadow=shadow
        )
        write = None if self.decisions.guards.get(key) == guard else self._write("guard", event)
        told = field_warnings(names=arguments)
        if (seen := self.detect()) is None:
            return Guarded(
                write, guard, warnings=[*told, "Nothing has been observed yet, so the guard was not checked."]
            )
        findings = self._up_to_date(
            seen, (each for each in seen.findings.all(open_only=True) if each.guard == key)
        )
        matched = {each.case.fact.id for each in seen.cases.of_guard(key) if each.matched and shadow}
        signals = {
            each.fact: each for each in seen.signals.all() if each.guard == key and each.fact in matched
        }
        failures = guards.failures(seen.cases.failed(), [key])
        return Guarded(
            write,
            guard,
            findings,
            list(signals.values()),
            failures,
            [*told, *guards.unmatched_glob_warnings(guard, seen.graph)],
        )

    def unguard(self, prefix: str) -> Guarded:
        """Remove the guard whose id starts with a prefix. Raises InputError unless there is exactly one."""
        known = self.decisions.unremoved_guards
        guard = known[resolve(prefix, "guard", lambda start: [key for key in known if key.startswith(start)])]
        return Guarded(self._write("guard", Unguard(entry=guard.entry, guard=guard.id)), guard)

    def acknowledge(self, prefix: str, reason: str) -> Acknowledged:
        """Record in the journal that a finding's cause is accepted, and why.

        Raises InputError if the finding is unknown, resolved or invalidated.
        """
        finding, note = self.finding(prefix), clean_text(reason, "reason")
        if finding.status not in ("open", "acknowledged"):
            raise InputError(
                f"Finding {short_hash(finding.id)} is {finding.status}, so there is nothing to acknowledge."
            )
        write = self._write(
            "acknowledge", Acknowledge(cause=finding.cause, reason=note, entries=finding.entries)
        )
        accepted = replace(finding, status="acknowledged", note=note)
        return Acknowledged(write, accepted, field_warnings(reason=reason))

    def _write(self, command: str, event: Event) -> str:
        """Commit one event to the journal, and return the write's id."""
        with self.core.store.writing():
            write = self.core.draft(command, [event])
            self.core.store.commit(write)
        return write.id


def _checked_expression(text: str) -> str:
    """Return a CEL rule as it is stored. Raises InputError if it is invalid or seems to hold a secret."""
    if mask(text) != text:
        raise InputError("The rule seems to hold a secret, and the graph holds none to compare it with.")
    try:
        Expression(text.encode(errors="replace").decode()).check_patterns()
    except RuleError as error:
        raise InputError(f"The rule cannot be used: {error}.") from error
    return text.encode(errors="replace").decode().strip()
