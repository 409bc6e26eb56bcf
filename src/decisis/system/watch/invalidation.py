"""Invalidates an investigation's finding when something that it was based on changes."""

from decisis.records.system.graph import Decision, Guard, ends
from decisis.records.system.signals import Finding, InvestigationRequest, Window
from decisis.store.state.state import State
from decisis.system.watch.decisions import Decisions, decision_id


def dependencies(finding: Finding) -> set[str]:
    """Return the ids of the resources, facts and decisions whose change invalidates a finding."""
    return {*finding.resources, *finding.facts, *map(decision_id, finding.entries)}


def invalidate(state: State, window: Window, decisions: Decisions) -> None:
    """Close the investigations' findings that a window affects, and queue them again.

    A rebase affects all.
    """
    if window.rebase:
        affected = [each for each in state.findings.all(open_only=True) if each.origin == "investigation"]
    else:
        facts = [fact for change in window.changes for fact in (change.before, change.after) if fact]
        touched = {end for fact in facts for end in (fact.id, *ends(fact))}
        touched |= {decision_id(fact.entry) for fact in facts if isinstance(fact, Guard)}
        # A new decision may allow what an older one forbade.
        changed = [fact.entry for fact in facts if isinstance(fact, Decision)]
        if changed and state.findings.all(open_only=True):
            touched.update(*decisions.resources_named_by(changed, state.seen).values())
        affected = state.findings.depending_on(touched)
    for finding in affected:
        investigate_again(state, finding, window.checkpoint.seq)


def investigate_again(state: State, finding: Finding, seq: int) -> None:
    """Close a finding, and queue its signals for another investigation.

    It is resolved if one of its facts is gone, and otherwise invalidated. The second look keeps a real
    problem from vanishing with an unrelated edit.
    """
    if len(state.seen.get(finding.facts)) < len(finding.facts):
        state.findings.close(finding, "resolved", "its cause is gone")
    else:
        state.findings.close(
            finding, "invalidated", "what it rests on has changed, so it is investigated again"
        )
    if signals := state.findings.signals_of(finding):
        again = InvestigationRequest(
            signals=signals,
            first_seq=seq,
            last_seq=seq,
            topology="unchanged",
            insists=True,
            continues=(finding.id,),
        )
        state.queue.enqueue(again)
