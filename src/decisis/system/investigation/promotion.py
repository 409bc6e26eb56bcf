"""Makes a finding from a promoted assessment. Advice that does not hold up is dropped; the finding stays."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import cast

from decisis.records.system.analyses import Assessment, Suggestion
from decisis.records.system.graph import (
    GUARD_ARGUMENTS,
    Guard,
    GuardKind,
    Relation,
    Resource,
    Risk,
    ends,
    sha256,
)
from decisis.records.system.signals import Case, Finding, Remedy
from decisis.store.state.graph import Graph
from decisis.system.investigation.gate import cited_facts, eligible_signals
from decisis.system.investigation.inquiry import Inquiry
from decisis.system.watch.guards import breaks
from decisis.text.ids import short_id
from decisis.text.secrets import mask

_ADVICE = {
    "network.declare-ingress-isolation": "Give {} a network policy that admits only its own callers.",
    "transport.require-mutual-tls": "Require mutual TLS for calls to {}.",
    "gateway.prevent-route-delivery": "Stop sending outside traffic to {}.",
}


def finding_id(signals: Sequence[str], graph_digest: str) -> str:
    """Return the id of an investigation's finding: a hash of its signals' ids and the graph's digest."""
    parts = ("decisis finding 1", *sorted(signals), graph_digest)
    return "finding:sha256:" + hashlib.sha256("\0".join(parts).encode()).hexdigest()


def finding(assessment: Assessment, inquiry: Inquiry, graph: Graph, now: datetime) -> Finding:
    """Return the open finding for an assessment that the gate has promoted."""
    signals, places = eligible_signals(assessment, inquiry), inquiry.viewer.places
    facts = sorted({inquiry.signals[key].fact for key in signals})
    handles = tuple(
        dict.fromkeys(each for claim in assessment.claims for each in claim.supporting_ids if each in places)
    )
    present = [fact for fact in graph.get(facts).values() if isinstance(fact, Resource | Relation)]
    entries = tuple(sorted(assessment.entry_ids))
    return Finding(
        id=finding_id(signals, inquiry.token.graph_digest),
        origin="investigation",
        status="open",
        severity=cast(Risk, assessment.severity),
        summary=" ".join(mask(assessment.summary).split()).rstrip("."),
        resources=assessment.affected_entity_ids,
        entries=entries,
        evidence=handles,
        places=tuple(places[each] for each in handles),
        cause=_cause(facts, entries, assessment.category, present),
        facts=tuple(fact.id for fact in present),
        signals=tuple(signals),
        opened_at=now,
        category=assessment.category,
        remedies=tuple(dict.fromkeys(_remedies(assessment, inquiry))),
        offered_guard=_offered_guard(assessment, present, graph),
    )


def _cause(
    facts: list[str], entries: tuple[str, ...], category: str, present: Sequence[Resource | Relation]
) -> str:
    """Return the hash that identifies a problem across investigations, and that an acknowledgement names.

    With no decision to tell two problems of one resource apart, the category does.
    """
    ways = [each.exposure for each in present if isinstance(each, Resource) and category == "new_exposure"]
    return sha256((facts, entries or category, ways))[:24]


def _remedies(assessment: Assessment, inquiry: Inquiry) -> Iterator[Remedy]:
    for each in assessment.remediation_suggestions:
        if each.intent in _ADVICE and _holds_up(each, assessment, inquiry):
            target = inquiry.resources[each.target_entity_ids[0]]
            yield Remedy(each.intent, target.id, _ADVICE[each.intent].format(target.names[0]))


def _holds_up(suggestion: Suggestion, assessment: Assessment, inquiry: Inquiry) -> bool:
    """Return whether a suggestion rests on a claim's evidence.

    It must have one target, and share with one claim a signal, a fact about that target, and that fact's
    evidence.
    """
    targets = suggestion.target_entity_ids
    if (
        len(targets) != 1
        or targets[0] not in assessment.affected_entity_ids
        or set(suggestion.supporting_ids) - inquiry.citable
    ):
        return False
    for claim in assessment.claims:
        shared = set(claim.supporting_ids) & set(suggestion.supporting_ids)
        facts = [fact for fact in cited_facts(tuple(shared), inquiry) if targets[0] in fact.resources]
        if shared.intersection(eligible_signals(assessment, inquiry)) and any(
            shared.intersection(f.evidence) for f in facts
        ):
            return True
    return False


def _offered_guard(
    assessment: Assessment, facts: Sequence[Resource | Relation], graph: Graph
) -> tuple[str, ...]:
    """Return the `guard` command's arguments for the analyzer's offer, if that guard catches these facts."""
    offer = assessment.guard
    if not offer or not assessment.entry_ids or offer.kind == "cel":
        return ()
    if len(offer.arguments) != GUARD_ARGUMENTS.get(offer.kind):
        return ()
    if not all(each.isprintable() and len(each) < 500 and mask(each) == each for each in offer.arguments):
        return ()
    guard = Guard(
        id="", entry=assessment.entry_ids[0], kind=cast(GuardKind, offer.kind), arguments=offer.arguments
    )
    resources = graph.resources(end for fact in facts for end in ends(fact))
    caught = any(breaks(guard, Case(fact, tuple(resources[end] for end in ends(fact)))) for fact in facts)
    return (short_id(guard.entry), f"--{guard.kind}", *guard.arguments) if caught else ()
