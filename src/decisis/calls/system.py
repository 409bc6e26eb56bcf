"""Holds the calls that concern the running system: its graph, guards, signals and findings."""

from typing import TYPE_CHECKING

from msgspec.structs import asdict

from decisis.calls.base import Call, ReviewerCall, WriterCall
from decisis.calls.paging import Paged, PagedCall
from decisis.records.system.analyses import Explanation
from decisis.records.system.graph import Guard, Risk
from decisis.records.system.signals import (
    Acknowledged,
    Failure,
    Finding,
    Guarded,
    Observed,
    Signal,
    SystemGraph,
)

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class ShowGraph(Call, kw_only=True):
    """The system, whole, and the decisions that govern it."""

    result = SystemGraph

    def run(self, ledger: "Ledger") -> SystemGraph:
        """Return every resource and relation."""
        return ledger.graph()


class ObserveSource(WriterCall, kw_only=True):
    """Replace a source's share of the graph with Kubernetes objects or graph lines."""

    result, lane = Observed, "writing"
    source: str
    text: str
    namespace: str | None = None

    def run(self, ledger: "Ledger") -> Observed:
        """Read `text` as the source's share. No file is read."""
        return ledger.internal.observe_text(**asdict(self))


class ObserveSpans(WriterCall, kw_only=True):
    """Add the calls that one OTLP request shows to a source's share of the graph."""

    result, lane = Observed, "writing"
    request: bytes
    source: str
    protobuf: bool

    def run(self, ledger: "Ledger") -> Observed:
        """Read `request` as protobuf or as JSON, and join its spans with the source's earlier ones."""
        return ledger.internal.observe_spans(self.request, source=self.source, protobuf=self.protobuf)


class ForgetSource(ReviewerCall, kw_only=True):
    """Remove a source's share of the graph."""

    result = Observed
    source: str

    def run(self, ledger: "Ledger") -> Observed:
        """Remove the share, and return what that changed."""
        return ledger.forget(self.source)


class GuardPage(Paged):
    """One page of guards."""

    guards: list[Guard]


class ListGuards(PagedCall, kw_only=True):
    """The guards in force."""

    result = GuardPage

    def run(self, ledger: "Ledger") -> GuardPage:
        """Return one page of the guards of all entries."""
        found = ledger.guards()
        return GuardPage(found[self.page], next_offset=self.next_offset(len(found)))


class AddGuard(ReviewerCall, kw_only=True):
    """Attach one rule to an entry."""

    result = Guarded
    entry: str
    no_call: tuple[str, str] | None = None
    only_caller: tuple[str, str] | None = None
    not_public: str | None = None
    cel: str | None = None
    severity: Risk = "high"
    shadow: bool = False

    def run(self, ledger: "Ledger") -> Guarded:
        """Add the guard, and return it with what breaks it in the graph as it stands."""
        return ledger.guard(**asdict(self))


class RemoveGuard(ReviewerCall, kw_only=True):
    """Remove a guard."""

    result = Guarded
    id: str

    def run(self, ledger: "Ledger") -> Guarded:
        """Remove the guard, which ends its findings."""
        return ledger.remove_guard(self.id)


class SignalPage(Paged):
    """One page of signals."""

    signals: list[Signal]


class ListSignals(PagedCall, kw_only=True):
    """The last week's signals, the latest first."""

    result = SignalPage

    def run(self, ledger: "Ledger") -> SignalPage:
        """Return one page of the signals, once detection has caught up."""
        found = ledger.signals()[::-1]
        return SignalPage(found[self.page], next_offset=self.next_offset(len(found)))


class FindingPage(Paged):
    """One page of findings, with what could not be checked and the number of investigations that wait."""

    findings: list[Finding]
    failures: list[Failure]
    waiting: int


class ListFindings(PagedCall, kw_only=True):
    """The open and acknowledged findings, or all of them."""

    result = FindingPage
    all: bool = False

    def run(self, ledger: "Ledger") -> FindingPage:
        """Return one page of the findings, the open and the most severe first."""
        found = ledger.findings(all=self.all)
        next_offset = self.next_offset(len(found.findings))
        return FindingPage(found.findings[self.page], found.failures, found.waiting, next_offset=next_offset)


class ExplainFinding(Call, kw_only=True):
    """The evidence and the analysis behind a finding or a signal."""

    result = Explanation
    id: str

    def run(self, ledger: "Ledger") -> Explanation:
        """Return the explanation of what `id` names, which is a finding or a signal."""
        return ledger.explain(self.id)


class AcknowledgeFinding(ReviewerCall, kw_only=True):
    """Accept a finding, with the reason."""

    result = Acknowledged
    id: str
    reason: str

    def run(self, ledger: "Ledger") -> Acknowledged:
        """Accept the finding, and any later one with the same cause."""
        return ledger.acknowledge(self.id, self.reason)
