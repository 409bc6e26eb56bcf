"""Tests guards on the facts that changed, and keeps their findings in step.

Whether a guard is broken depends only on a fact's latest state. So however changes are batched, and however
often a window is replayed, the same findings are open in the end.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain

from decisis.records.system.graph import FURNITURE, WORKLOAD, Guard, Relation, Resource, ends, sha256
from decisis.records.system.signals import Case, Change, Failure, Finding, FindingStatus, Signal
from decisis.store.state.findings import Tested
from decisis.store.state.graph import Graph
from decisis.store.state.state import State
from decisis.system.watch.cel import Expression, RuleError
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.describe_facts import describe, places_of
from decisis.system.watch.snapshots import Snapshots
from decisis.text.sentences import counted, short, shorten


def is_named(resource: Resource, globs: str) -> bool:
    """Several globs are separated by commas."""
    if resource.kind in FURNITURE:
        return False
    names = (resource.name, resource.id, f"{resource.namespace}/{resource.name}", *resource.aliases)
    return any(fnmatchcase(name.lower(), glob.strip().lower()) for glob in globs.split(",") for name in names)


def concerns(guard: Guard, resource: Resource) -> bool:
    return guard.kind != "cel" and any(is_named(resource, globs) for globs in guard.arguments)


def breaks(guard: Guard, case: Case) -> bool:
    """Raises RuleError."""
    fact, first = case.fact, guard.arguments[0]
    if guard.kind == "cel":
        return _rule(first)(case)
    if case.removed:
        return False
    if isinstance(fact, Resource):
        return guard.kind == "not-public" and fact.public and is_named(fact, first)
    if (
        guard.kind == "not-public"
        or not fact.is_direct_call
        or not is_named(case.ends[1], guard.arguments[1])
    ):
        return False
    return is_named(case.ends[0], first) == (guard.kind == "no-call")


@lru_cache(maxsize=512)
def _rule(expression: str) -> Callable[[Case], bool]:
    try:
        return Expression(expression).matches
    except RuleError as error:
        reason = str(error)

    def fail(_: Case) -> bool:
        raise RuleError(reason)

    return fail


def all_cases(graph: Graph) -> Iterator[Case]:
    resources = {each.id: each for each in graph.all(Resource)}
    yield from (Case(each, (each,)) for each in resources.values())
    yield from (Case(each, (resources[each.from_], resources[each.to])) for each in graph.all(Relation))


def finding_id(guard: str, fact: str) -> str:
    return f"finding:sha256:{sha256(('rule', guard, fact))}"


class Enforcer:
    """Use it inside a transaction. `signals` are those of the matches that began."""

    def __init__(self, state: State, decisions: Decisions, seq: int, now: datetime) -> None:
        self._state, self._decisions, self._seq, self._now = state, decisions, seq, now
        self._guards = {guard.id: guard for guard in state.seen.all(Guard)}
        self._changes: dict[str, Change] = {}
        self.signals: list[Signal] = []

    def enforce(self, snapshots: Snapshots) -> None:
        self._changes = snapshots.changes
        renewed = set()
        for change in snapshots.changes.values():
            if isinstance(change.before, Guard):
                self._lift(change.before)
            if isinstance(change.after, Guard):
                renewed.add(change.id)
                self._impose(change.after)
        if guards := [guard for key, guard in self._guards.items() if key not in renewed]:
            cases = snapshots.cases()
            known = {
                (each.guard, each.case.fact.id): each
                for each in self._state.cases.about(c.fact.id for c in cases)
            }
            for guard in guards:
                for case in cases:
                    self._test(guard, case, known.get((guard.id, case.fact.id)))

    def retry(self) -> None:
        for each in self._state.cases.failed():
            if guard := self._guards.get(each.guard):
                self._test(guard, each.case, each)

    def _lift(self, guard: Guard) -> None:
        status: FindingStatus = "resolved"
        if guard.id in self._guards:
            status, note = "invalidated", "its guard was changed"
        elif guard.id not in self._decisions.ever_guarded:
            status, note = "invalidated", "suspended while its guard is absent, as on another branch"
        else:
            note = (
                "its decision no longer stands"
                if guard.id in self._decisions.unremoved
                else "its guard was removed"
            )
        for each in self._state.cases.of(guard.id):
            self._close(guard, each.case, status, note)
            # A removal leaves no trace in the graph, so it is kept in case the guard returns.
            if not each.case.removed:
                self._state.cases.put(Tested(guard.id, each.case, matched=False))

    def _impose(self, guard: Guard) -> None:
        kept = {each.case.fact.id: each.case for each in self._state.cases.of(guard.id)}
        for key in self._state.seen.get(kept):
            self._state.cases.put(Tested(guard.id, kept.pop(key), matched=False))
        for case in chain(kept.values(), all_cases(self._state.seen)):
            self._test(guard, case, None)

    def _test(self, guard: Guard, case: Case, known: Tested | None) -> None:
        was = known is not None and known.matched
        try:
            matched = breaks(guard, case)
        except RuleError as error:
            self._state.cases.put(Tested(guard.id, case, was, str(error)))
            return
        if matched or known:
            self._state.cases.put(Tested(guard.id, case, matched))
        if matched and (not known or not was or _ways_in(known.case) != _ways_in(case)):
            self._open(guard, case)
        elif was and not matched:
            self._close(guard, case, "resolved", "its cause is gone")

    def _open(self, guard: Guard, case: Case) -> None:
        fact, places = case.fact, places_of(case.fact)
        summary = f"{describe(case)}, but {shorten(str(guard), 200)}"
        change = self._changes.get(fact.id)
        signal = Signal(
            id=f"signal:sha256:{sha256((guard.id, guard.shadow, fact.id, self._seq))}",
            origin="shadow" if guard.shadow else "rule",
            risk=guard.severity,
            reasons=(guard.kind.replace("-", "_"),),
            anchors=ends(fact),
            disposition="shadow" if guard.shadow else "rule_finding",
            summary=summary,
            at=self._now,
            fact=fact.id,
            change=change.verb if change else "none",
            entries=(guard.entry,),
            guard=guard.id,
            places=places,
        )
        self.signals.append(signal)
        if not guard.shadow:
            self._state.findings.open(_finding(guard, signal, case), [signal])

    def _close(self, guard: Guard, case: Case, status: FindingStatus, note: str) -> None:
        for finding in self._state.findings.get([finding_id(guard.id, case.fact.id)]):
            if finding.status == "open":
                self._state.findings.close(finding, status, note)


def _ways_in(case: Case) -> tuple[str, ...]:
    """Whoever accepted one way in has not accepted the next."""
    return case.fact.exposure if isinstance(case.fact, Resource) else ()


def _finding(guard: Guard, signal: Signal, case: Case) -> Finding:
    identifier, places = finding_id(guard.id, signal.fact), signal.places
    return Finding(
        id=identifier,
        origin="rule",
        status="open",
        severity=guard.severity,
        summary=signal.summary,
        resources=signal.anchors,
        entries=signal.entries,
        evidence=tuple(each.handle for each in places),
        places=places,
        cause=sha256((identifier, _ways_in(case)))[:24],
        facts=(signal.fact,),
        signals=(signal.id,),
        opened_at=signal.at,
        guard=guard.id,
    )


def failures(failed: Iterable[Tested], in_force: Iterable[str]) -> list[Failure]:
    by_guard: dict[str, list[Tested]] = {guard: [] for guard in in_force}
    for each in failed:
        by_guard.get(each.guard, []).append(each)
    return [
        Failure(
            guard,
            f"guard {short(guard)} could not be tested on {counted(len(found), 'fact')}, "
            f"such as “{found[0].case.fact.id}”: {found[0].error}",
        )
        for guard, found in by_guard.items()
        if found
    ]


def unmatched(guard: Guard, graph: Graph) -> list[str]:
    """Warnings for globs that match nothing, which are most often slips."""
    from difflib import get_close_matches

    resources = [each for each in graph.all(Resource) if each.kind not in FURNITURE]
    globs = (
        [] if guard.kind == "cel" else [glob.strip() for each in guard.arguments for glob in each.split(",")]
    )
    warnings = []
    for glob in (glob for glob in globs if resources and not any(is_named(each, glob) for each in resources)):
        names = [each.name for each in resources if each.kind == WORKLOAD]
        close = [name for name in names if glob.lower() in name.lower()] or get_close_matches(glob, names, 1)
        warnings.append(
            f"Nothing in the graph is named {glob}" + (f"; did you mean {close[0]}?" if close else ".")
        )
    return warnings
