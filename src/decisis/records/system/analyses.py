"""Holds what an analyzer is shown, what it may answer, and the record that is kept of both."""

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


class _View(Struct, frozen=True, rename="camel", omit_defaults=True):
    """The base of all that an analyzer is shown."""


class ResourceView(_View, frozen=True):
    """A resource as an analyzer sees it: without labels, images or file paths."""

    id: str
    kind: str
    names: tuple[str, ...]
    public: bool = False
    store: bool = False
    attributes: dict[str, str] = {}


class FactView(_View, frozen=True):
    """A fact as an analyzer sees it, which its claims may cite."""

    id: str
    type: FactType
    resources: tuple[str, ...]
    """The ids of the resources that it is about. For a relation, its two ends in order."""
    properties: dict[str, str]
    evidence: tuple[str, ...] = ()
    """The handles of its evidence, which reveal no file or span."""


class NamedSpan(_View, frozen=True):
    """A stretch of a claim's text, from `start` to `end`, with the ids of the resources that it names."""

    start: int
    end: int
    resources: tuple[str, ...]


class ClaimView(_View, frozen=True):
    """One claim of a decision, with the places where it names resources."""

    text: str
    names: tuple[NamedSpan, ...] = ()


class DecisionView(_View, frozen=True):
    """A decision as an analyzer sees it. Of two decisions, the one of higher `rank` is the later."""

    id: str
    rank: int
    claims: tuple[ClaimView, ...]


class SignalView(_View, frozen=True):
    """A signal as an analyzer sees it. `anchors` are the ids of the resources that it is about."""

    id: str
    risk: Risk
    reasons: tuple[str, ...]
    anchors: tuple[str, ...]
    fact: str


class ChangeView(_View, frozen=True):
    """The id of a fact, and whether it was added, changed or removed."""

    fact: str
    change: str


class Packet(_View, frozen=True):
    """All that an analyzer sees before it calls any tool."""

    graph_digest: str
    first_seq: int
    """The first of the outbox rows that the packet covers. `last_seq` is the last."""
    last_seq: int
    topology_change: Topology
    signals: tuple[SignalView, ...]
    changes: tuple[ChangeView, ...]
    resources: tuple[ResourceView, ...]
    facts: tuple[FactView, ...]
    decisions: tuple[DecisionView, ...]
    omitted: dict[str, int] = {}
    """How many items of each kind were left out for lack of room."""


class AnalysisToken(_View, frozen=True):
    """The identity of one analysis and of the graph that it sees. Each tool's answer carries it."""

    analysis_id: str
    graph_digest: str


class Retrieval(_View, frozen=True):
    """A tool's answer to an analyzer."""

    token: AnalysisToken
    closure: Literal["untruncated", "truncated"]
    """Whether the answer was cut short. If it was, the analysis cannot lead to a finding."""
    resources: tuple[ResourceView, ...] = ()
    facts: tuple[FactView, ...] = ()
    decisions: tuple[DecisionView, ...] = ()
    omitted: dict[str, int] = {}
    """How many items of each kind were left out for lack of room."""


class _Answer(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """The base of an analyzer's answer and its parts.

    The docstrings of its subclasses are part of the schema in the LLM analyzer's prompt.
    """


class Assertion(_Answer, frozen=True):
    """A claim and its support. `supporting_ids` are a signal, facts, and an evidence handle of each fact."""

    mode: Literal["observed", "configured", "inferred_by_model", "unknown"]
    text: _Text
    supporting_ids: _Ids


class Suggestion(_Answer, frozen=True):
    """Advice on how to remedy the problem."""

    intent: str
    target_entity_ids: _Ids
    supporting_ids: _Ids


class GuardOffer(_Answer, frozen=True):
    """An exact check that would catch the problem."""

    kind: str
    arguments: _Ids


class Assessment(_Answer, frozen=True):
    """An analyzer's answer. `entry_ids` are the decisions that are broken."""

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
    """One call of a tool by an analyzer, with either its result or the reason why it was refused."""

    tool: str
    arguments: str
    result: Retrieval | None = None
    refusal: str | None = None


class Analysis(Struct, frozen=True, kw_only=True):
    """The record of one investigation: what the analyzer saw, what it answered, and what came of it."""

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
    """Whether the answer became a finding, did not, or no analyzer was asked."""
    reason: str
    places: dict[str, Evidence] = {}
    """The file line or span behind each evidence handle that was cited. No analyzer sees it."""

    @property
    def retrieved_entries(self) -> set[str]:
        """The ids of the decisions that the tools' results showed."""
        return {each.id for use in self.calls if use.result for each in use.result.decisions}


class Explanation(Struct, frozen=True):
    """The trail of a finding or a signal: the signals, and the finding and analysis if there are any."""

    signals: list[Signal]
    finding: Finding | None = None
    analysis: Analysis | None = None
