"""Holds what each stage hands to the next, from a change in the graph to a signal and then a finding."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from decisis.records.documents import Skipped
from decisis.records.system.graph import (
    SUPPORTING_KINDS,
    Evidence,
    Fact,
    Guard,
    Operation,
    Relation,
    Resource,
    Risk,
)
from decisis.records.system.shares import Count

Origin = Literal["rule", "shadow", "novelty"]
"""What raised a signal: a guard, a guard in shadow mode, or the detection of something new."""
Disposition = Literal[
    "rule_finding", "shadow", "below_threshold", "queued", "investigated", "unjudged", "skipped", "failed"
]
"""What became of a signal."""
FindingStatus = Literal["open", "acknowledged", "resolved", "invalidated"]
Topology = Literal["unknown", "unchanged", "changed"]
"""Whether a window added or removed resources or relations. It is `unknown` after a rebase."""

DECISION_APPLIES = "decision_applies"
"""The reason of a signal for a fact that is not new in itself, but new to a decision."""


class Change(Struct, frozen=True, tag=True):
    """One fact before and after it was added, changed or removed. A side is None where it did not exist."""

    id: str
    before: Fact | None
    after: Fact | None

    @property
    def verb(self) -> Literal["added", "changed", "removed"]:
        """The word for what happened to the fact."""
        return "removed" if self.after is None else "added" if self.before is None else "changed"


class Sighting(Struct, frozen=True, tag=True):
    """The traffic of one operation on a relation. It feeds the baselines, even if the graph is unchanged."""

    relation: str
    from_: str
    to: str
    operation: Operation
    count: Count


class Checkpoint(Struct, frozen=True):
    """The end of one observation in the outbox: after the row `seq`, the graph had this digest."""

    seq: int
    digest: str
    at: datetime
    first_sight: bool = False
    """Whether it was the first observation of its source, so that little in it counts as new."""


class Window(Struct, frozen=True):
    """The changes and traffic of one observation: the outbox rows after `cursor`, up to a checkpoint."""

    cursor: int
    checkpoint: Checkpoint
    changes: list[Change]
    sightings: list[Sighting] = []
    rebase: bool = False
    """Whether the rows could not be used, so that `changes` is the difference between two whole graphs."""


class Case(Struct, frozen=True):
    """What a guard is tested on: a fact with the resources at its ends, as they were when last seen."""

    fact: Resource | Relation
    ends: tuple[Resource, ...]
    removed: bool = False
    """Whether the fact has left the graph."""


class Signal(Struct, frozen=True, kw_only=True):
    """A notice that something happened to one fact, which may or may not matter."""

    id: str
    origin: Origin
    risk: Risk
    reasons: tuple[str, ...]
    anchors: tuple[str, ...]
    """The ids of the resources that it is about."""
    disposition: Disposition
    summary: str
    at: datetime
    fact: str
    """The id of the fact."""
    change: Literal["added", "changed", "removed", "none"] = "none"
    entries: tuple[str, ...] = ()
    """The ids of the decisions that name its anchors, or of the one whose guard raised it."""
    guard: str | None = None
    """The id of the guard that raised it, if one did."""
    places: tuple[Evidence, ...] = ()
    note: str | None = None
    """What came of it, in words."""


class Baseline(Struct, frozen=True):
    """The traffic seen so far for one operation of one call."""

    id: str
    from_: str
    to: str
    operation: Operation
    count: Count
    windows: int
    """The number of windows in which it was seen."""


class Moment(Struct, frozen=True):
    """One line of the timeline of changes. `anchors` are the ids of the resources that it is about."""

    id: str
    at: datetime
    anchors: tuple[str, ...]
    summary: str
    places: tuple[Evidence, ...]


class InvestigationRequest(Struct, frozen=True, kw_only=True):
    """A queued request to investigate some signals.

    It carries its own copy of their context, so that the outbox and the history may be trimmed meanwhile.
    """

    signals: tuple[Signal, ...]
    first_seq: int
    """The first of the outbox rows that it covers. `last_seq` is the last."""
    last_seq: int
    topology: Topology
    changes: tuple[Change, ...] = ()
    moments: tuple[Moment, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    insists: bool = False
    """Whether it follows from a finding, in which case it is never skipped to save work."""
    continues: tuple[str, ...] = ()
    """The ids of the invalidated findings that wait for its result."""

    @property
    def anchors(self) -> set[str]:
        """The ids of the resources that its signals are about."""
        return {anchor for signal in self.signals for anchor in signal.anchors}


class Remedy(Struct, frozen=True):
    """Advice on how to mend a finding at one resource. decisis never acts on it."""

    intent: str
    resource: str
    text: str


class Finding(Struct, frozen=True, kw_only=True):
    """A problem in the system, found by a guard or by an investigation."""

    id: str
    origin: Literal["rule", "investigation"]
    status: FindingStatus
    severity: Risk
    summary: str
    resources: tuple[str, ...]
    """The ids of the resources involved."""
    entries: tuple[str, ...]
    """The ids of the decisions that it breaks."""
    evidence: tuple[str, ...]
    """The handles of its evidence."""
    places: tuple[Evidence, ...]
    """The file lines and spans that those handles stand for."""
    cause: str
    """A hash of what is wrong. An acknowledgement holds for every finding with the same cause."""
    facts: tuple[str, ...]
    signals: tuple[str, ...]
    opened_at: datetime
    category: str = "detection_rule_match"
    guard: str | None = None
    """The id of the guard that found it, if one did."""
    note: str | None = None
    """Why it was acknowledged, resolved or invalidated."""
    remedies: tuple[Remedy, ...] = ()
    offered_guard: tuple[str, ...] = ()
    """The arguments of a `guard` command that would catch the same problem without a model."""


class Failure(Struct, frozen=True):
    """A guard or an investigation that could not be carried out, with the reason."""

    subject: str
    """The id of the guard, signal or finding concerned, or `store`. It may be empty: see `is_fault`."""
    reason: str

    @property
    def is_fault(self) -> bool:
        """Whether something went wrong. It is false for the remark that nothing has been observed yet."""
        return bool(self.subject)


class Observed(Struct, frozen=True):
    """The result of observing or forgetting a source."""

    changes: int
    """The number of facts that were added, changed or removed."""
    source: str
    resources: int
    """The number of resources in the whole graph afterwards."""
    relations: int
    """The number of relations in the whole graph afterwards."""
    spans: int = 0
    """The number of spans that were read."""
    first_sight: bool = False
    """Whether these were the source's first manifests, or its first traces."""
    skipped: list[Skipped] = []
    warnings: list[str] = []
    invalid_spans: int = 0
    """The number of spans that could not be used, because of an invalid id."""


class Watched(Struct, frozen=True):
    """What is new since the last `watch`."""

    signals: list[Signal] = []
    findings: list[Finding] = []
    resolved: list[Finding] = []
    failures: list[Failure] = []
    waiting: int = 0
    """The number of investigations that are still to come."""

    @property
    def open(self) -> list[Finding]:
        """Those of the new findings that are open."""
        return [finding for finding in self.findings if finding.status == "open"]


class Findings(Struct, frozen=True):
    """The system's findings, with what could not be checked."""

    findings: list[Finding] = []
    failures: list[Failure] = []
    waiting: int = 0
    """The number of investigations that are still to come."""


class Guarded(Struct, frozen=True):
    """The result of setting or removing a guard."""

    id: str | None
    """The id of the write, which `undo` takes. It is None if there was nothing new to record."""
    guard: Guard
    findings: list[Finding] = []
    """What breaks the guard today."""
    signals: list[Signal] = []
    """For a guard in shadow mode, what would break it."""
    failures: list[Failure] = []
    warnings: list[str] = []


class Acknowledged(Struct, frozen=True):
    """The result of acknowledging a finding."""

    id: str
    """The id of the write, which `undo` takes."""
    finding: Finding
    warnings: list[str] = []


class SystemGraph(Struct, frozen=True):
    """The system's resources and relations, with the decisions that govern them."""

    resources: list[Resource] = []
    relations: list[Relation] = []
    governing: dict[str, list[str]] = {}
    """For each resource's id, the ids of the entries that name or guard it."""
    blocked: list[str] = []
    """The ids of the calls that network policies stop."""
    sources: list[str] = []
    """The names of the sources that have been observed."""

    @property
    def parts(self) -> dict[str, Resource]:
        """The resources by id, without Services, policies and the other objects around workloads."""
        return {each.id: each for each in self.resources if each.kind not in SUPPORTING_KINDS}


def short_hash(identifier: str) -> str:
    """Return the eight characters of an id such as `finding:sha256:…` that are shown to people."""
    return identifier.rpartition(":")[2][:8]
