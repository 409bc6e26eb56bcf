"""Stores the outcome of an investigation. Call all of it inside one transaction."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from msgspec.structs import replace

from decisis.records.system.analyses import Analysis
from decisis.records.system.graph import at_least, canonical, fingerprint
from decisis.records.system.signals import Finding, Signal, short_hash
from decisis.store.state.graph import Graph
from decisis.store.state.state import State
from decisis.system.watch import invalidation
from decisis.text.display import shorten


def record(
    state: State, analysis: Analysis, finding: Finding | None, pinned: State, now: datetime
) -> list[Signal]:
    """Store an analysis and its finding, and return the signals that it answered.

    An assessment is about one problem, so other signals may be left. A finding whose dependencies have
    changed since `pinned` is investigated again at once.
    """
    found = analysis.assessment
    selected: tuple[str, ...] = ()
    if finding:
        selected = finding.signals
    elif found and found.decision == "candidate_finding":
        selected = found.signal_ids
    answered = [each for each in analysis.signals if not selected or each.id in selected]
    shown = (each.id for each in analysis.packet.decisions)
    subjects = [*(each.id for each in answered), *shown, *analysis.retrieved_entries]
    if finding is None:
        note = "no finding" if is_harmless(analysis) else f"no finding, because of {analysis.reason}"
    elif known := _equivalent_finding(state, finding):
        note = f"the same as finding {short_hash(known.id)}"
    else:
        note = f"finding {short_hash(finding.id)}"
        subjects.append(finding.id)
        dependencies = invalidation.dependencies(finding)
        state.findings.open(finding, answered, dependencies)
        if _fingerprints(pinned.seen, dependencies) != _fingerprints(state.seen, dependencies):
            invalidation.investigate_again(state, finding, state.outbox.cursor)
    state.analyses.add(canonical(analysis), subjects, now)
    unjudged = _why_unjudged(analysis)
    state.signals.set_disposition(
        [each.id for each in answered], "unjudged" if unjudged else "investigated", unjudged or note
    )
    return answered


def is_harmless(analysis: Analysis) -> bool:
    """Return whether the analyzer answered `no_finding`, as opposed to being unsure or rejected."""
    return analysis.assessment is not None and analysis.assessment.decision == "no_finding"


def restore_invalidated(state: State, invalidated: Iterable[str], signals: Sequence[Signal]) -> None:
    """Reopen the invalidated findings of these signals, after a second look that reached no verdict."""
    ids = {each.id for each in signals}
    for old in state.findings.get(invalidated):
        if old.status == "invalidated" and ids.intersection(old.signals):
            note = "its ground has changed, and a second look reached no verdict"
            state.findings.open(
                replace(old, status="open", note=note),
                state.findings.signals_of(old),
                invalidation.dependencies(old),
            )


def resolve_invalidated(state: State, invalidated: Iterable[str]) -> None:
    """Resolve those of these findings that are still invalidated, as the second look did not confirm them."""
    for old in state.findings.get(invalidated):
        if old.status == "invalidated":
            successors = [each for each in state.findings.all(open_only=True) if each.facts == old.facts]
            note = (
                f"finding {short_hash(successors[-1].id)} takes its place"
                if successors
                else "a second look found no cause for it"
            )
            state.findings.close(old, "resolved", note)


def _equivalent_finding(state: State, finding: Finding) -> Finding | None:
    """Return an open finding with the same cause, or a guard's finding that says as much."""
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


def _why_unjudged(analysis: Analysis) -> str | None:
    """Return why the lack of a finding proves nothing for this analysis, or None if it was judged."""
    if analysis.reason == "candidate_context_truncated":
        return "the analyzer suspected a problem, but its view of the graph was cut short"
    found = analysis.assessment
    return shorten(found.summary, 200) if found and found.decision == "unsupported" else None
