"""What an analyzer is shown, what it may answer, and the record that is kept of both."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from decisis.records.system.graph import Evidence, Risk
from decisis.records.system.signals import Finding, Signal, Topology

FactType = Literal["relationship", "facet", "telemetry", "event", "baseline"]
Category = Literal[
    "new_observed_communication",
    "boundary_crossing",
    "loss_of_governance",
    "new_exposure",
    "identity_reuse",
    "possible_lateral_path",
    "unknown_security_effect",
]
Intent = Literal[
    "network.declare-ingress-isolation", "transport.require-mutual-tls", "gateway.prevent-route-delivery"
]
_Text = Annotated[str, Meta(min_length=1, max_length=4000)]
_Ids = Annotated[tuple[str, ...], Meta(max_length=100)]


class _Shown(Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class ResourceView(_Shown, frozen=True):
    id: str
    kind: str
    names: tuple[str, ...]
    public: bool = False
    store: bool = False
    attributes: dict[str, str] = {}


class FactView(_Shown, frozen=True):
    """What a claim may rest on. For a relation, `resources` are its two ends in order."""

    id: str
    type: FactType
    resources: tuple[str, ...]
    properties: dict[str, str]
    evidence: tuple[str, ...] = ()


class Naming(_Shown, frozen=True):
    """These words of a claim name these resources."""

    start: int
    end: int
    resources: tuple[str, ...]


class ClaimView(_Shown, frozen=True):
    text: str
    names: tuple[Naming, ...] = ()


class DecisionView(_Shown, frozen=True):
    """Of two decisions, the one of higher `rank` is the later."""

    id: str
    rank: int
    claims: tuple[ClaimView, ...]


class SignalView(_Shown, frozen=True):
    id: str
    risk: Risk
    reasons: tuple[str, ...]
    anchors: tuple[str, ...]
    fact: str


class ChangeView(_Shown, frozen=True):
    fact: str
    change: str


class Packet(_Shown, frozen=True):
    """All that an analyzer sees before it asks for more."""

    graph_digest: str
    first_seq: int
    last_seq: int
    topology_change: Topology
    signals: tuple[SignalView, ...]
    changes: tuple[ChangeView, ...]
    resources: tuple[ResourceView, ...]
    facts: tuple[FactView, ...]
    decisions: tuple[DecisionView, ...]
    omitted: dict[str, int] = {}


class AnalysisToken(_Shown, frozen=True):
    analysis_id: str
    graph_digest: str


class Retrieval(_Shown, frozen=True):
    token: AnalysisToken
    closure: Literal["untruncated", "truncated"]
    resources: tuple[ResourceView, ...] = ()
    facts: tuple[FactView, ...] = ()
    decisions: tuple[DecisionView, ...] = ()
    omitted: dict[str, int] = {}


class _Answered(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    pass


class Assertion(_Answered, frozen=True):
    """`supporting_ids` are a signal, facts, and an evidence handle of each fact."""

    mode: Literal["observed", "configured", "inferred_by_model", "unknown"]
    text: _Text
    supporting_ids: _Ids


class Suggestion(_Answered, frozen=True):
    intent: str
    target_entity_ids: _Ids
    supporting_ids: _Ids


class GuardOffer(_Answered, frozen=True):
    kind: str
    arguments: _Ids


class Assessment(_Answered, frozen=True):
    """`entry_ids` are the decisions that are broken."""

    decision: Literal["no_finding", "candidate_finding", "unsupported"]
    summary: _Text
    severity: Literal["none", "low", "medium", "high"] = "none"
    model_uncertainty: Literal["low", "medium", "high"] = "low"
    category: Category = "new_observed_communication"
    affected_entity_ids: _Ids = ()
    signal_ids: _Ids = ()
    entry_ids: _Ids = ()
    uncertainties: Annotated[tuple[_Text, ...], Meta(max_length=100)] = ()
    claims: Annotated[tuple[Assertion, ...], Meta(max_length=100)] = ()
    remediation_suggestions: Annotated[tuple[Suggestion, ...], Meta(max_length=8)] = ()
    guard: GuardOffer | None = None


class ToolUse(Struct, frozen=True):
    """A call has a result, or else a `refusal`."""

    tool: str
    arguments: str
    result: Retrieval | None = None
    refusal: str | None = None


class Analysis(Struct, frozen=True, kw_only=True):
    """`places` gives the file line or span behind each handle that was cited. No analyzer sees it."""

    id: str
    at: datetime
    analyzer: str
    signals: tuple[Signal, ...]
    packet: Packet
    calls: tuple[ToolUse, ...] = ()
    assessment: Assessment | None = None
    repaired: str | None = None
    """What was wrong with the first answer, if there was a second."""
    outcome: Literal["promoted", "rejected", "suppressed"]
    reason: str
    places: dict[str, Evidence] = {}

    @property
    def retrieved_entries(self) -> set[str]:
        """The decisions that tools showed, beside those in the packet."""
        return {each.id for use in self.calls if use.result for each in use.result.decisions}


class Explanation(Struct, frozen=True):
    signals: list[Signal]
    finding: Finding | None = None
    analysis: Analysis | None = None
