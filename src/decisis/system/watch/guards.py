"""Tests guards on the facts that changed, and keeps their findings in step.

Whether a guard is broken depends only on a fact's latest state. So however changes are batched, and however
often a window is replayed, the same findings are open in the end.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain

from decisis.records.system.graph import SUPPORTING_KINDS, WORKLOAD, Guard, Relation, Resource, ends, sha256
from decisis.records.system.signals import Case, Change, Failure, Finding, FindingStatus, Signal
from decisis.store.state.findings import CaseResult
from decisis.store.state.graph import Graph
from decisis.store.state.state import State
from decisis.system.watch.cel import Expression, RuleError
from decisis.system.watch.decisions import Decisions
from decisis.system.watch.describe_facts import describe, places_of
from decisis.system.watch.snapshots import Snapshots
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id


def is_named(resource: Resource, globs: str) -> bool:
    """Return whether one of the comma-separated globs matches a resource's name, id or alias.

    Letter case is ignored. Kinds such as Services and policies never match.
    """
    if resource.kind in SUPPORTING_KINDS:
        return False
    names = (resource.name, resource.id, f"{resource.namespace}/{resource.name}", *resource.aliases)
    return any(fnmatchcase(name.lower(), glob.strip().lower()) for glob in globs.split(",") for name in names)


def names_resource(guard: Guard, resource: Resource) -> bool:
    """Return whether one of a guard's globs matches a resource. A CEL guard has no globs."""
    return guard.kind != "cel" and any(is_named(resource, globs) for globs in guard.arguments)


def breaks(guard: Guard, case: Case) -> bool:
    """Return whether a case breaks a guard. Raises RuleError if a CEL rule cannot be evaluated."""
    fact, first = case.fact, guard.arguments[0]
    if guard.kind == "cel":
        return _compiled_rule(first)(case)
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
def _compiled_rule(expression: str) -> Callable[[Case], bool]:
    """Return the test for a CEL rule. If the rule does not compile, the test raises RuleError when used."""
    try:
        return Expression(expression).matches
    except RuleError as error:
        reason = str(error)

    def fail(_: Case) -> bool:
        raise RuleError(reason)

    return fail


def all_cases(graph: Graph) -> Iterator[Case]:
    """Yield a case for every resource and every relation in the graph."""
    resources = {each.id: each for each in graph.all(Resource)}
    yield from (Case(each, (each,)) for each in resources.values())
    yield from (Case(each, (resources[each.from_], resources[each.to])) for each in graph.all(Relation))


def finding_id(guard: str, fact: str) -> str:
    """Return the id of a guard's finding on a fact, which is the same in every clone."""
    return f"finding:sha256:{sha256(('rule', guard, fact))}"


class Enforcer:
    """A run of the guards, which opens and closes their findings.

    Use it inside a transaction. `signals` collects a signal for each match that begins.
    """

    def __init__(self, state: State, decisions: Decisions, seq: int, now: datetime) -> None:
        self._state, self._decisions, self._seq, self._now = state, decisions, seq, now
        self._guards = {guard.id: guard for guard in state.seen.all(Guard)}
        self._changes: dict[str, Change] = {}
        self.signals: list[Signal] = []

    def enforce(self, snapshots: Snapshots) -> None:
        """Test new and changed guards on the whole graph, and the others on what the window changed.

        The findings of guards that left are closed.
        """
        self._changes = snapshots.changes
        renewed = set()
        for change in snapshots.changes.values():
            if isinstance(change.before, Guard):
                self._withdraw(change.before)
            if isinstance(change.after, Guard):
                renewed.add(change.id)
                self._test_whole_graph(change.after)
        if guards := [guard for key, guard in self._guards.items() if key not in renewed]:
            cases = snapshots.cases()
            known = {
                (each.guard, each.case.fact.id): each
                for each in self._state.cases.of_facts(c.fact.id for c in cases)
            }
            for guard in guards:
                for case in cases:
                    self._test(guard, case, known.get((guard.id, case.fact.id)))

    def retry(self) -> None:
        """Test again each case on which a guard in force has failed with an error."""
        for each in self._state.cases.failed():
            if guard := self._guards.get(each.guard):
                self._test(guard, each.case, each)

    def _withdraw(self, guard: Guard) -> None:
        """Close the findings of a guard that has changed or left, with a note that says why."""
        status: FindingStatus = "resolved"
        if guard.id in self._guards:
            status, note = "invalidated", "its guard was changed"
        elif guard.id not in self._decisions.all_guards:
            status, note = "invalidated", "suspended while its guard is absent, as on another branch"
        else:
            note = (
                "its decision no longer stands"
                if guard.id in self._decisions.unremoved_guards
                else "its guard was removed"
            )
        for each in self._state.cases.of_guard(guard.id):
            self._close(guard, each.case, status, note)
            # A removal leaves no trace in the graph, so it is kept in case the guard returns.
            if not each.case.removed:
                self._state.cases.put(CaseResult(guard.id, each.case, matched=False))

    def _test_whole_graph(self, guard: Guard) -> None:
        """Test a new or changed guard on every fact, and on the removals that were kept for it."""
        kept = {each.case.fact.id: each.case for each in self._state.cases.of_guard(guard.id)}
        for key in self._state.seen.get(kept):
            self._state.cases.put(CaseResult(guard.id, kept.pop(key), matched=False))
        for case in chain(kept.values(), all_cases(self._state.seen)):
            self._test(guard, case, None)

    def _test(self, guard: Guard, case: Case, known: CaseResult | None) -> None:
        """Test a guard on one case, store the result, and open or close its finding to match."""
        was = known is not None and known.matched
        try:
            matched = breaks(guard, case)
        except RuleError as error:
            self._state.cases.put(CaseResult(guard.id, case, was, str(error)))
            return
        if matched or known:
            self._state.cases.put(CaseResult(guard.id, case, matched))
        if matched and (not known or not was or _ways_in(known.case) != _ways_in(case)):
            self._open(guard, case)
        elif was and not matched:
            self._close(guard, case, "resolved", "its cause is gone")

    def _open(self, guard: Guard, case: Case) -> None:
        """Raise a signal for a match, and open a finding unless the guard is a shadow."""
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
    """Return the ways in which a resource is public.

    They are part of a finding's cause, so that acknowledging one way in does not cover the next.
    """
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


def failures(failed: Iterable[CaseResult], in_force: Iterable[str]) -> list[Failure]:
    """Return one failure for each guard in force that could not be tested on some facts."""
    by_guard: dict[str, list[CaseResult]] = {guard: [] for guard in in_force}
    for each in failed:
        by_guard.get(each.guard, []).append(each)
    return [
        Failure(
            guard,
            f"guard {short_id(guard)} could not be tested on {counted(len(found), 'fact')}, "
            f"such as “{found[0].case.fact.id}”: {found[0].error}",
        )
        for guard, found in by_guard.items()
        if found
    ]


def unmatched_glob_warnings(guard: Guard, graph: Graph) -> list[str]:
    """Return a warning for each of a guard's globs that matches no resource, since most are typos."""
    from difflib import get_close_matches

    resources = [each for each in graph.all(Resource) if each.kind not in SUPPORTING_KINDS]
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
