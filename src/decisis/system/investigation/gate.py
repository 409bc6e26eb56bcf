"""Validation, which earns one repair, and the stricter gate, which earns none."""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import msgspec

from decisis.records.errors import DecisisError
from decisis.records.system.analyses import Assertion, Assessment, FactView
from decisis.records.system.graph import at_least
from decisis.system.investigation.inquiry import Inquiry


class Invalid(DecisisError):
    """The message says what to repair."""


class Gated(NamedTuple):
    outcome: Literal["promoted", "rejected", "suppressed"]
    reason: str


def validate(answer: object, inquiry: Inquiry) -> Assessment:
    """Raises Invalid unless the answer has the schema's shape and names only what it was shown."""
    try:
        found = msgspec.convert(answer, Assessment)
        msgspec.json.encode(found)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Invalid(str(error).encode(errors="replace").decode()[:500]) from error
    if fault := next(_faults(found, inquiry), None):
        raise Invalid(fault)
    return found


def _faults(found: Assessment, inquiry: Inquiry) -> Iterator[str]:
    citable = inquiry.citable
    named: list[tuple[str, tuple[str, ...], Container[str]]] = [
        ("affectedEntityIds", found.affected_entity_ids, inquiry.resources),
        ("signalIds", found.signal_ids, inquiry.signals),
        ("entryIds", found.entry_ids, inquiry.decisions),
        *(("supportingIds", claim.supporting_ids, citable) for claim in found.claims),
    ]
    for field, ids, known in named:
        yield from (f"{field} holds {each[:100]!r}, which was not shown" for each in ids if each not in known)
        if len(set(ids)) < len(ids):
            yield f"{field} repeats an id"
    if found.decision == "candidate_finding":
        if not found.claims or not found.signal_ids:
            yield "a candidate needs at least one claim and one signal"
        if not all(set(claim.supporting_ids) & set(found.signal_ids) for claim in found.claims):
            yield "each claim's supportingIds must hold one of signalIds"


def suppression(inquiry: Inquiry) -> Gated | None:
    """These need no analyzer."""
    if not any(at_least(each.risk, "medium") for each in inquiry.packet.signals):
        return Gated("suppressed", "no_investigation_signal")
    return None


def promote(found: Assessment, inquiry: Inquiry) -> Gated:
    """The first failure is the reason."""
    anchors = {anchor for key in found.signal_ids for anchor in inquiry.signals[key].anchors}
    failures = {
        "model_did_not_select_candidate": found.decision != "candidate_finding",
        "candidate_context_truncated": inquiry.truncated,
        "novelty_without_security_consequence": found.category == "new_observed_communication",
        "candidate_without_severity": found.severity == "none",
        "candidate_too_uncertain": found.model_uncertainty == "high",
        "candidate_without_affected_anchor": not anchors.intersection(found.affected_entity_ids),
        "candidate_validation_failed": not all(_is_backed(claim, found, inquiry) for claim in found.claims),
        "no_eligible_candidate_selected": not eligible(found, inquiry),
    }
    reason = next((reason for reason, failed in failures.items() if failed), None)
    return Gated("rejected", reason) if reason else Gated("promoted", "evidence_backed_signal")


def eligible(found: Assessment, inquiry: Inquiry) -> list[str]:
    """The selected signals that are serious enough, and that a claim is about."""
    supported = {each for claim in found.claims for each in claim.supporting_ids}
    return sorted(
        key
        for key in supported.intersection(found.signal_ids)
        if at_least(inquiry.signals[key].risk, "medium")
    )


def cited(ids: tuple[str, ...], inquiry: Inquiry) -> list[FactView]:
    return [inquiry.facts[each] for each in ids if each in inquiry.facts]


def _is_backed(claim: Assertion, found: Assessment, inquiry: Inquiry) -> bool:
    """Each fact must come with evidence of its own, and touch an anchor of the claim's signal."""
    ids = set(claim.supporting_ids)
    anchors = {
        anchor for key in ids.intersection(found.signal_ids) for anchor in inquiry.signals[key].anchors
    }
    facts = cited(claim.supporting_ids, inquiry)
    return bool(facts) and all(
        ids.intersection(f.evidence) and anchors.intersection(f.resources) for f in facts
    )
