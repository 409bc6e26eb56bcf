"""A promoted assessment made into a finding. Advice that does not hold up is dropped; the finding stays."""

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
from decisis.system.investigation.gate import cited, eligible
from decisis.system.investigation.inquiry import Inquiry
from decisis.system.watch.guards import breaks
from decisis.text.secrets import mask
from decisis.text.sentences import short

_ADVICE = {
    "network.declare-ingress-isolation": "Give {} a network policy that admits only its own callers.",
    "transport.require-mutual-tls": "Require mutual TLS for calls to {}.",
    "gateway.prevent-route-delivery": "Stop sending outside traffic to {}.",
}


def finding_id(signals: Sequence[str], graph_digest: str) -> str:
    parts = ("decisis finding 1", *sorted(signals), graph_digest)
    return "finding:sha256:" + hashlib.sha256("\0".join(parts).encode()).hexdigest()


def finding(found: Assessment, inquiry: Inquiry, graph: Graph, now: datetime) -> Finding:
    signals, places = eligible(found, inquiry), inquiry.viewer.places
    facts = sorted({inquiry.signals[key].fact for key in signals})
    handles = tuple(
        dict.fromkeys(each for claim in found.claims for each in claim.supporting_ids if each in places)
    )
    present = [fact for fact in graph.get(facts).values() if isinstance(fact, Resource | Relation)]
    entries = tuple(sorted(found.entry_ids))
    return Finding(
        id=finding_id(signals, inquiry.token.graph_digest),
        origin="investigation",
        status="open",
        severity=cast(Risk, found.severity),
        summary=" ".join(mask(found.summary).split()).rstrip("."),
        resources=found.affected_entity_ids,
        entries=entries,
        evidence=handles,
        places=tuple(places[each] for each in handles),
        cause=_cause(facts, entries, found.category, present),
        facts=tuple(fact.id for fact in present),
        signals=tuple(signals),
        opened_at=now,
        category=found.category,
        remedies=tuple(dict.fromkeys(_remedies(found, inquiry))),
        offered_guard=_offered_guard(found, present, graph),
    )


def _cause(
    facts: list[str], entries: tuple[str, ...], category: str, present: Sequence[Resource | Relation]
) -> str:
    """With no decision to tell two problems of one resource apart, the category does."""
    ways = [each.exposure for each in present if isinstance(each, Resource) and category == "new_exposure"]
    return sha256((facts, entries or category, ways))[:24]


def _remedies(found: Assessment, inquiry: Inquiry) -> Iterator[Remedy]:
    for each in found.remediation_suggestions:
        if each.intent in _ADVICE and _holds_up(each, found, inquiry):
            target = inquiry.resources[each.target_entity_ids[0]]
            yield Remedy(each.intent, target.id, _ADVICE[each.intent].format(target.names[0]))


def _holds_up(suggestion: Suggestion, found: Assessment, inquiry: Inquiry) -> bool:
    """It shares with one claim a signal, a fact about its one target, and that fact's evidence."""
    targets = suggestion.target_entity_ids
    if (
        len(targets) != 1
        or targets[0] not in found.affected_entity_ids
        or set(suggestion.supporting_ids) - inquiry.citable
    ):
        return False
    for claim in found.claims:
        shared = set(claim.supporting_ids) & set(suggestion.supporting_ids)
        facts = [fact for fact in cited(tuple(shared), inquiry) if targets[0] in fact.resources]
        if shared.intersection(eligible(found, inquiry)) and any(
            shared.intersection(f.evidence) for f in facts
        ):
            return True
    return False


def _offered_guard(found: Assessment, facts: Sequence[Resource | Relation], graph: Graph) -> tuple[str, ...]:
    """Only one that would have caught this."""
    offer = found.guard
    if not offer or not found.entry_ids or offer.kind == "cel":
        return ()
    if len(offer.arguments) != GUARD_ARGUMENTS.get(offer.kind):
        return ()
    if not all(each.isprintable() and len(each) < 500 and mask(each) == each for each in offer.arguments):
        return ()
    guard = Guard(
        id="", entry=found.entry_ids[0], kind=cast(GuardKind, offer.kind), arguments=offer.arguments
    )
    resources = graph.resources(end for fact in facts for end in ends(fact))
    caught = any(breaks(guard, Case(fact, tuple(resources[end] for end in ends(fact)))) for fact in facts)
    return (short(guard.entry), f"--{guard.kind}", *guard.arguments) if caught else ()
