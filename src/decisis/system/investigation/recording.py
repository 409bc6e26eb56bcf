"""Stores what an investigation came to. Call all of it inside one transaction."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from decisis.records.system.analyses import Analysis
from decisis.records.system.graph import at_least, canonical, fingerprint
from decisis.records.system.signals import Finding, Signal, short_id
from decisis.store.state.graph import Graph
from decisis.store.state.state import State
from decisis.system.watch import invalidation
from decisis.text.sentences import shorten


def record(
    state: State, analysis: Analysis, finding: Finding | None, pinned: State, now: datetime
) -> list[Signal]:
    """Returns the signals that it answered. An assessment is about one problem, so others may be left."""
    found = analysis.assessment
    selected = (
        finding.signals
        if finding
        else found.signal_ids
        if found and found.decision == "candidate_finding"
        else ()
    )
    answered = [each for each in analysis.signals if not selected or each.id in selected]
    shown = (each.id for each in analysis.packet.decisions)
    subjects = [*(each.id for each in answered), *shown, *analysis.retrieved_entries]
    if finding is None:
        note = "no finding" if is_cleared(analysis) else f"no finding, because of {analysis.reason}"
    elif known := _known(state, finding):
        note = f"the same as finding {short_id(known.id)}"
    else:
        note = f"finding {short_id(finding.id)}"
        subjects.append(finding.id)
        state.findings.open(finding, answered, ground := invalidation.of(finding))
        if _fingerprints(pinned.seen, ground) != _fingerprints(state.seen, ground):
            invalidation.reopen(state, finding, state.outbox.cursor)
    state.analyses.add(canonical(analysis), subjects, now)
    gap = _gap(analysis)
    state.signals.dispose([each.id for each in answered], "unjudged" if gap else "investigated", gap or note)
    return answered


def is_cleared(analysis: Analysis) -> bool:
    return analysis.assessment is not None and analysis.assessment.decision == "no_finding"


def restore(state: State, invalidated: Iterable[str], signals: Sequence[Signal]) -> None:
    """A second look that reached no verdict has cleared nothing."""
    ids = {each.id for each in signals}
    for old in state.findings.get(invalidated):
        if old.status == "invalidated" and ids.intersection(old.signals):
            note = "its ground has changed, and a second look reached no verdict"
            state.findings.open(
                replace(old, status="open", note=note), state.findings.signals_of(old), invalidation.of(old)
            )


def settle(state: State, invalidated: Iterable[str]) -> None:
    """Resolve those that a second look has not brought back."""
    for old in state.findings.get(invalidated):
        if old.status == "invalidated":
            heirs = [each for each in state.findings.all(open_only=True) if each.facts == old.facts]
            note = (
                f"finding {short_id(heirs[-1].id)} takes its place"
                if heirs
                else "a second look found no cause for it"
            )
            state.findings.close(old, "resolved", note)


def _known(state: State, finding: Finding) -> Finding | None:
    """An open finding with the same cause, or a guard's that says as much."""
    for each in state.findings.all(open_only=True):
        as_much = (
            set(finding.entries) <= set(each.entries)
            if finding.entries
            else at_least(each.severity, finding.severity)
        )
        if each.cause == finding.cause or (each.guard and each.facts == finding.facts and as_much):
            return each
    return None


def _fingerprints(graph: Graph, ids: set[str]) -> set[str]:
    return {fingerprint(fact) for fact in (*graph.get(ids).values(), *graph.touching(ids))}


def _gap(analysis: Analysis) -> str | None:
    """Why the lack of a finding says nothing here."""
    if analysis.reason == "candidate_context_truncated":
        return "the analyzer suspected a problem, but its view of the graph was cut short"
    found = analysis.assessment
    return shorten(found.summary, 200) if found and found.decision == "unsupported" else None
