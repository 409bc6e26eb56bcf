"""Finds a window's signals: facts that are new in themselves, and facts that are new to a decision."""

from collections.abc import Iterator

from decisis.records.system.graph import (
    CALLS,
    SUPPORTING_KINDS,
    Decision,
    Guard,
    Relation,
    Resource,
    Risk,
    ends,
    sha256,
)
from decisis.records.system.mentions import EXPOSURE_WORDS
from decisis.records.system.signals import DECISION_APPLIES, Case, Signal, Window
from decisis.system.watch.decisions import Decisions, decision_id
from decisis.system.watch.describe_facts import describe, places_of
from decisis.system.watch.novelty import HIGH, LOW, MEDIUM, Novelty, novelty
from decisis.system.watch.snapshots import Snapshots


def detect(window: Window, snapshots: Snapshots, decisions: Decisions) -> list[Signal]:
    """Return the window's signals other than those of guards, at most one for each fact."""
    first_sight = window.checkpoint.first_sight
    found: dict[str, tuple[Case, Novelty]] = {}
    unremarkable: list[Case] = []
    for change in window.changes:
        if case := snapshots.case_of(change):
            if new := novelty(change, case, snapshots, first_sight):
                found[change.id] = case, new
            elif not case.removed and (first_sight or change.before is None) and _may_break_a_decision(case):
                unremarkable.append(case)
    cases = [*(case for case, _ in found.values()), *unremarkable]
    naming = decisions.entries_naming(
        {end.id: end for case in cases for end in case.ends}.values(), snapshots.after
    )

    def entries(case: Case) -> set[str]:
        exposed = (
            isinstance(case.fact, Resource) and case.fact.public and case.fact.kind not in SUPPORTING_KINDS
        )
        general = decisions.entries_using(EXPOSURE_WORDS) if exposed and first_sight else set()
        return general | {entry for end in case.ends for entry in naming.get(end.id, ())}

    signals = {
        key: _signal(window, snapshots, case, new, entries(case))
        for key, (case, new) in found.items()
        if new.score >= LOW or entries(case)
    }
    # A fact that arrives with no signal is still new to the decisions that name it. A decision that the
    # watcher has not seen yet is left out here, since its own window will cover the fact.
    seen = snapshots.after.get({decision_id(entry) for case in unremarkable for entry in entries(case)})
    again = [
        (case, {entry for entry in entries(case) if decision_id(entry) in seen}) for case in unremarkable
    ]
    for case, named_by in (*again, *_affected_by_ledger_changes(snapshots, decisions)):
        if named_by and case.fact.id not in signals:
            look = Novelty(MEDIUM, (DECISION_APPLIES,), describe(case))
            signals[case.fact.id] = _signal(window, snapshots, case, look, named_by)
    return list(signals.values())


def _may_break_a_decision(case: Case) -> bool:
    return case.fact.kind == CALLS if isinstance(case.fact, Relation) else case.fact.public


def _affected_by_ledger_changes(
    snapshots: Snapshots, decisions: Decisions
) -> Iterator[tuple[Case, set[str]]]:
    """Yield each fact that a changed entry concerns, with the entries to check it against.

    An entry or a guard that leaves counts too: it may have allowed the fact, or covered it.
    """
    graph, changes = snapshots.after, snapshots.changes.values()
    facts = [each.after or each.before for each in changes if not isinstance(each.after, Guard)]
    changed = {fact.entry for fact in facts if isinstance(fact, Decision | Guard)}
    if not changed or not graph.has_resources():
        return
    named = graph.resources(set[str]().union(*decisions.resources_named_by(changed, graph).values()))
    naming = decisions.entries_naming(named.values(), graph)
    concerned: list[Resource | Relation] = [*named.values(), *graph.touching(named)]
    for case in map(snapshots.case, concerned):
        if isinstance(case.fact, Resource) or case.fact.kind == CALLS:
            yield case, {entry for end in ends(case.fact) for entry in naming.get(end, ())}
    if general := changed & decisions.entries_using(EXPOSURE_WORDS):
        yield from (
            (snapshots.case(each), general)
            for each in graph.all(Resource)
            if each.exposure and each.kind not in SUPPORTING_KINDS
        )


def _signal(window: Window, snapshots: Snapshots, case: Case, new: Novelty, entries: set[str]) -> Signal:
    """Return the signal for a novelty. Its risk is at least medium if any entries name its resources."""
    score, reasons, fact = new.score, new.reasons, case.fact
    if entries and DECISION_APPLIES not in reasons:
        score, reasons = max(score, MEDIUM), (*reasons, "named_by_decision")
    risk: Risk = "high" if score >= HIGH else "medium" if score == MEDIUM else "low"
    change = snapshots.changes.get(fact.id)
    return Signal(
        id=f"signal:sha256:{sha256((fact.id, reasons, window.checkpoint.seq, window.checkpoint.digest))}",
        origin="novelty",
        risk=risk,
        reasons=reasons,
        anchors=ends(fact) if not case.removed else (*ends(fact), *snapshots.lost_relation_to(fact.id)),
        disposition="below_threshold" if risk == "low" else "queued",
        summary=new.summary,
        at=window.checkpoint.at,
        fact=fact.id,
        change=change.verb if change else "none",
        entries=tuple(sorted(entries)),
        places=places_of(fact),
    )
