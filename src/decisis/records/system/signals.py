"""From a change in the graph to a finding: what each stage hands to the next."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from decisis.records.documents import Skipped
from decisis.records.system.graph import FURNITURE, Evidence, Fact, Guard, Operation, Relation, Resource, Risk
from decisis.records.system.shares import Count

Origin = Literal["rule", "shadow", "novelty"]
Disposition = Literal[
    "rule_finding", "shadow", "below_threshold", "queued", "investigated", "unjudged", "skipped", "failed"
]
FindingStatus = Literal["open", "acknowledged", "resolved", "invalidated"]
Topology = Literal["baseline", "unknown", "unchanged", "changed"]

LOOK_AGAIN = "decision_applies"
"""The reason of a signal for a fact that is not new in itself, but new to a decision."""


class Change(Struct, frozen=True, tag=True):
    id: str
    before: Fact | None
    after: Fact | None

    @property
    def verb(self) -> Literal["added", "changed", "removed"]:
        return "removed" if self.after is None else "added" if self.before is None else "changed"


class Sighting(Struct, frozen=True, tag=True):
    """Traffic on a relation. It feeds the baselines, whether or not it changed the graph."""

    relation: str
    from_: str
    to: str
    operation: Operation
    count: Count


class Checkpoint(Struct, frozen=True):
    """The graph was whole after the outbox row `seq`, and had this digest."""

    seq: int
    digest: str
    at: datetime
    first_sight: bool = False


class Window(Struct, frozen=True):
    """The rows after `cursor`, up to a checkpoint. In a rebase, the net difference of two whole graphs."""

    cursor: int
    checkpoint: Checkpoint
    changes: list[Change]
    sightings: list[Sighting] = []
    rebase: bool = False


class Case(Struct, frozen=True):
    """What a guard is tested on: a fact with the resources at its ends, as they were when last seen."""

    fact: Resource | Relation
    ends: tuple[Resource, ...]
    removed: bool = False


class Signal(Struct, frozen=True, kw_only=True):
    """Something happened to one fact. `entries` are the decisions that name its anchors."""

    id: str
    origin: Origin
    risk: Risk
    reasons: tuple[str, ...]
    anchors: tuple[str, ...]
    disposition: Disposition
    summary: str
    at: datetime
    fact: str
    change: Literal["added", "changed", "removed", "none"] = "none"
    entries: tuple[str, ...] = ()
    guard: str | None = None
    places: tuple[Evidence, ...] = ()
    note: str | None = None


class Baseline(Struct, frozen=True):
    id: str
    from_: str
    to: str
    operation: Operation
    count: Count
    windows: int


class Moment(Struct, frozen=True):
    """One line of the timeline."""

    id: str
    at: datetime
    anchors: tuple[str, ...]
    summary: str
    places: tuple[Evidence, ...]


class Request(Struct, frozen=True, kw_only=True):
    """Asks for an investigation. It carries its own context, so the outbox and the history may move on."""

    signals: tuple[Signal, ...]
    first_seq: int
    last_seq: int
    topology: Topology
    changes: tuple[Change, ...] = ()
    moments: tuple[Moment, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    insists: bool = False
    """It follows from a finding, and so is never skipped to save work."""
    continues: tuple[str, ...] = ()
    """The findings that lost their ground, and wait for this answer."""

    @property
    def anchors(self) -> set[str]:
        return {anchor for signal in self.signals for anchor in signal.anchors}


class Remedy(Struct, frozen=True):
    """Advice. Nothing acts on it."""

    intent: str
    resource: str
    text: str


class Finding(Struct, frozen=True, kw_only=True):
    """`places` are what the `evidence` handles stand for. An acknowledgement goes by `cause`."""

    id: str
    origin: Literal["rule", "investigation"]
    status: FindingStatus
    severity: Risk
    summary: str
    resources: tuple[str, ...]
    entries: tuple[str, ...]
    evidence: tuple[str, ...]
    places: tuple[Evidence, ...]
    cause: str
    facts: tuple[str, ...]
    signals: tuple[str, ...]
    opened_at: datetime
    category: str = "detection_rule_match"
    guard: str | None = None
    note: str | None = None
    """Why it was acknowledged, resolved or invalidated."""
    remedies: tuple[Remedy, ...] = ()
    offered_guard: tuple[str, ...] = ()
    """The arguments of the `guard` command that would make this check exact."""


class Failure(Struct, frozen=True):
    """A guard or an investigation could not be carried out. `subject` is its id."""

    subject: str
    reason: str

    @property
    def is_fault(self) -> bool:
        """False for the remark that nothing has been observed yet."""
        return bool(self.subject)


class Observed(Struct, frozen=True):
    changes: int
    source: str
    resources: int
    relations: int
    spans: int = 0
    first_sight: bool = False
    skipped: list[Skipped] = []
    warnings: list[str] = []
    invalid_spans: int = 0


class Watched(Struct, frozen=True):
    """What is new since the last `watch`. `waiting` counts the investigations that are still to come."""

    signals: list[Signal] = []
    findings: list[Finding] = []
    resolved: list[Finding] = []
    failures: list[Failure] = []
    waiting: int = 0

    @property
    def open(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "open"]


class Findings(Struct, frozen=True):
    findings: list[Finding] = []
    failures: list[Failure] = []
    waiting: int = 0


class Guarded(Struct, frozen=True):
    """`findings` are what breaks the guard today, and `signals` what would, for one in shadow."""

    id: str | None
    guard: Guard
    findings: list[Finding] = []
    signals: list[Signal] = []
    failures: list[Failure] = []
    warnings: list[str] = []


class Acknowledged(Struct, frozen=True):
    """`id` is that of the write, which `undo` takes."""

    id: str
    finding: Finding


class SystemGraph(Struct, frozen=True):
    """`governing` has the entries that name or guard a resource, `blocked` the calls that policies stop."""

    resources: list[Resource] = []
    relations: list[Relation] = []
    governing: dict[str, list[str]] = {}
    blocked: list[str] = []
    sources: list[str] = []

    @property
    def parts(self) -> dict[str, Resource]:
        """The resources that people think of as the system, by id."""
        return {each.id: each for each in self.resources if each.kind not in FURNITURE}


def short_id(identifier: str) -> str:
    """The part of `finding:sha256:…` that is shown to people."""
    return identifier.rpartition(":")[2][:8]
