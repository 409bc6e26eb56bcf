"""Checks an analyzer's answer. A malformed answer may be retried once; a rejected one may not."""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import msgspec

from decisis.records.errors import DecisisError
from decisis.records.system.analyses import Assertion, Assessment, FactView
from decisis.records.system.graph import at_least
from decisis.system.investigation.inquiry import Inquiry


class InvalidAnswer(DecisisError):
    """An analyzer's answer is malformed. The message says what to repair."""


class GateResult(NamedTuple):
    """Whether an investigation gives a finding, and the code for the reason."""

    outcome: Literal["promoted", "rejected", "suppressed"]
    reason: str


def validate(answer: object, inquiry: Inquiry) -> Assessment:
    """Return an answer as an Assessment.

    Raises InvalidAnswer unless it has the schema's shape and names only what the analyzer was shown.
    """
    try:
        assessment = msgspec.convert(answer, Assessment)
        msgspec.json.encode(assessment)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidAnswer(str(error).encode(errors="replace").decode()[:500]) from error
    if fault := next(_faults(assessment, inquiry), None):
        raise InvalidAnswer(fault)
    return assessment


def _faults(assessment: Assessment, inquiry: Inquiry) -> Iterator[str]:
    citable = inquiry.citable
    named: list[tuple[str, tuple[str, ...], Container[str]]] = [
        ("affectedEntityIds", assessment.affected_entity_ids, inquiry.resources),
        ("signalIds", assessment.signal_ids, inquiry.signals),
        ("entryIds", assessment.entry_ids, inquiry.decisions),
        *(("supportingIds", claim.supporting_ids, citable) for claim in assessment.claims),
    ]
    for field, ids, known in named:
        yield from (f"{field} holds {each[:100]!r}, which was not shown" for each in ids if each not in known)
        if len(set(ids)) < len(ids):
            yield f"{field} repeats an id"
    if assessment.decision == "candidate_finding":
        if not assessment.claims or not assessment.signal_ids:
            yield "a candidate needs at least one claim and one signal"
        if not all(set(claim.supporting_ids) & set(assessment.signal_ids) for claim in assessment.claims):
            yield "each claim's supportingIds must hold one of signalIds"


def suppression(inquiry: Inquiry) -> GateResult | None:
    """Return the result for a request that needs no analyzer, as its risk is low, or else None."""
    if not any(at_least(each.risk, "medium") for each in inquiry.packet.signals):
        return GateResult("suppressed", "no_investigation_signal")
    return None


def promote(assessment: Assessment, inquiry: Inquiry) -> GateResult:
    """Decide whether a valid assessment becomes a finding. The first check that fails is the reason."""
    anchors = {anchor for key in assessment.signal_ids for anchor in inquiry.signals[key].anchors}
    failures = {
        "model_did_not_select_candidate": assessment.decision != "candidate_finding",
        "candidate_context_truncated": inquiry.truncated,
        "novelty_without_security_consequence": assessment.category == "new_observed_communication",
        "candidate_without_severity": assessment.severity == "none",
        "candidate_too_uncertain": assessment.model_uncertainty == "high",
        "candidate_without_affected_anchor": not anchors.intersection(assessment.affected_entity_ids),
        "candidate_validation_failed": not all(
            _is_backed(claim, assessment, inquiry) for claim in assessment.claims
        ),
        "no_eligible_candidate_selected": not eligible_signals(assessment, inquiry),
    }
    reason = next((reason for reason, failed in failures.items() if failed), None)
    return GateResult("rejected", reason) if reason else GateResult("promoted", "evidence_backed_signal")


def eligible_signals(assessment: Assessment, inquiry: Inquiry) -> list[str]:
    """Return the ids of the selected signals that are of medium risk or more, and that a claim cites."""
    supported = {each for claim in assessment.claims for each in claim.supporting_ids}
    return sorted(
        key
        for key in supported.intersection(assessment.signal_ids)
        if at_least(inquiry.signals[key].risk, "medium")
    )


def cited_facts(ids: tuple[str, ...], inquiry: Inquiry) -> list[FactView]:
    """Return the facts among these ids that the analyzer was shown."""
    return [inquiry.facts[each] for each in ids if each in inquiry.facts]


def _is_backed(claim: Assertion, assessment: Assessment, inquiry: Inquiry) -> bool:
    """Return whether a claim cites facts, each with its evidence and on an anchor of the claim's signal."""
    ids = set(claim.supporting_ids)
    anchors = {
        anchor for key in ids.intersection(assessment.signal_ids) for anchor in inquiry.signals[key].anchors
    }
    facts = cited_facts(claim.supporting_ids, inquiry)
    return bool(facts) and all(
        ids.intersection(f.evidence) and anchors.intersection(f.resources) for f in facts
    )
