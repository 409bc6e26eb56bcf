"""Runs one investigation, from a request to the gate's result. It stores nothing."""

from datetime import datetime

from msgspec.structs import replace

from decisis.records.system.analyses import Analysis, Assessment
from decisis.records.system.signals import Finding, InvestigationRequest
from decisis.store.state.state import State
from decisis.system.investigation import gate, promotion
from decisis.system.investigation.gate import GateResult, InvalidAnswer
from decisis.system.investigation.inquiry import Analyzer, Inquiry
from decisis.system.watch.decisions import Decisions
from decisis.text.secrets import mask


def investigate(
    request: InvestigationRequest, analyzer: Analyzer, pinned: State, decisions: Decisions, now: datetime
) -> tuple[Analysis, Finding | None]:
    """Return the record of a request's analysis, and its finding if the gate promotes one.

    Raises DecisisError if the analyzer fails, or if its answer is still invalid after the repair.
    """
    inquiry = Inquiry(pinned, decisions, request, analyzer.max_calls)
    assessment, repaired = None, None
    if (result := gate.suppression(inquiry)) is None:
        result, assessment, repaired = _assess(inquiry, analyzer)
    promoted = assessment and result.outcome == "promoted"
    finding = promotion.finding(assessment, inquiry, pinned.seen, now) if assessment and promoted else None
    supporting = (
        {each for claim in assessment.claims for each in claim.supporting_ids} if assessment else set()
    )
    analysis = Analysis(
        id=inquiry.token.analysis_id,
        at=now,
        analyzer=analyzer.name,
        signals=request.signals,
        packet=inquiry.packet,
        calls=tuple(inquiry.calls),
        assessment=assessment and _masked(assessment),
        repaired=repaired and mask(repaired),
        outcome=result.outcome,
        reason=result.reason,
        places={handle: place for handle, place in inquiry.viewer.places.items() if handle in supporting},
    )
    return analysis, finding


def _assess(inquiry: Inquiry, analyzer: Analyzer) -> tuple[GateResult, Assessment | None, str | None]:
    """Return the gate's result, the assessment, and the first answer's fault if it was repaired."""
    answer, fault = analyzer.analyze(inquiry), None
    try:
        assessment = gate.validate(answer, inquiry)
    except InvalidAnswer as error:
        fault = str(error)
        if inquiry.truncated and isinstance(answer, dict) and answer.get("decision") == "candidate_finding":
            return GateResult("rejected", "candidate_context_truncated"), None, None
        try:
            assessment = gate.validate(analyzer.repair(inquiry, answer, fault), inquiry)
        except InvalidAnswer as again:
            raise InvalidAnswer(mask(f"the answer was invalid, even after a repair: {again}")) from again
    return gate.promote(assessment, inquiry), assessment, fault


def _masked(found: Assessment) -> Assessment:
    """Return an assessment as it is stored: with secrets masked, and without its unchecked advice."""
    return replace(
        found,
        summary=mask(found.summary),
        uncertainties=tuple(map(mask, found.uncertainties)),
        claims=tuple(replace(claim, text=mask(claim.text)) for claim in found.claims),
        remediation_suggestions=(),
        guard=None,
    )
