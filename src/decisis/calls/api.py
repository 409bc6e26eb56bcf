"""The API's calls beyond those that agents have too. None takes the path of a file to read."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from decisis.calls.common import Call, Reviewing, Writing
from decisis.decisions.checks.statements import failure_among
from decisis.ledger.ledger import Ledger
from decisis.records.entries import Entry, EntryKind, Question, Status
from decisis.records.results import Audit, Comparison, Shown, Step, Written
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


class Paged(Struct, kw_only=True):
    """`next_offset` is null on the last page."""

    next_offset: int | None


class EntryPage(Paged):
    entries: list[Entry]
    total: int


class QuestionPage(Paged):
    questions: list[Question]


class FindingPage(Paged):
    findings: list[Finding]
    failures: list[Failure]
    waiting: int


class SignalPage(Paged):
    signals: list[Signal]


class GuardPage(Paged):
    guards: list[Guard]


class WritePage(Paged):
    writes: list[Step]


class Comparisons(Struct):
    results: list[Comparison]
    unchecked: str | None


class Exported(Struct):
    text: str


class Paging(Call, kw_only=True):
    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 100

    @property
    def part(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def after(self, total: int) -> int | None:
        return self.offset + self.limit if self.offset + self.limit < total else None


class ListEntries(Paging, kw_only=True):
    """The entries, the latest first. With a query, the closest first."""

    result = EntryPage
    query: str | None = None
    status: Literal["standing", "all"] | Status = "standing"
    kind: EntryKind | None = None
    group: str | None = None
    as_of: date | None = None

    def run(self, ledger: Ledger) -> EntryPage:
        page = ledger.internal.page(**asdict(self))
        return EntryPage(page.entries, page.total, next_offset=self.after(page.total))


class ListQuestions(Paging, kw_only=True):
    """The questions that wait for a ruling."""

    result = QuestionPage

    def run(self, ledger: Ledger) -> QuestionPage:
        found = ledger.questions()
        return QuestionPage(found[self.part], next_offset=self.after(len(found)))


class ListFindings(Paging, kw_only=True):
    """The open and acknowledged findings, or all of them."""

    result = FindingPage
    all: bool = False

    def run(self, ledger: Ledger) -> FindingPage:
        found = ledger.findings(all=self.all)
        after = self.after(len(found.findings))
        return FindingPage(found.findings[self.part], found.failures, found.waiting, next_offset=after)


class ListSignals(Paging, kw_only=True):
    """The last week's signals, the latest first."""

    result = SignalPage

    def run(self, ledger: Ledger) -> SignalPage:
        found = ledger.signals()[::-1]
        return SignalPage(found[self.part], next_offset=self.after(len(found)))


class ListGuards(Paging, kw_only=True):
    """The guards in force."""

    result = GuardPage

    def run(self, ledger: Ledger) -> GuardPage:
        found = ledger.guards()
        return GuardPage(found[self.part], next_offset=self.after(len(found)))


class ListWrites(Paging, kw_only=True):
    """The writes, the latest first, with the ids that undo takes."""

    result = WritePage

    def run(self, ledger: Ledger) -> WritePage:
        found = ledger.log(self.offset + self.limit + 1)
        return WritePage(found[self.part], next_offset=self.after(len(found)))


class Show(Call, kw_only=True):
    """An entry with its history and links."""

    result = Shown
    id: str

    def run(self, ledger: Ledger) -> Shown:
        return ledger.show(self.id)


class Explain(Call, kw_only=True):
    """The trail behind a finding or a signal."""

    result = Explanation
    id: str

    def run(self, ledger: Ledger) -> Explanation:
        return ledger.explain(self.id)


class ShowGraph(Call, kw_only=True):
    """The system, whole, and the decisions that govern it."""

    result = SystemGraph

    def run(self, ledger: Ledger) -> SystemGraph:
        return ledger.graph()


class Export(Call, kw_only=True):
    """The standing entries, as JSON lines or as Markdown."""

    result = Exported
    format: Literal["jsonl", "digest"] = "jsonl"

    def run(self, ledger: Ledger) -> Exported:
        return Exported(ledger.export(self.format))


class Compare(Call, kw_only=True):
    """The judge's verdict on two statements."""

    result, lane = Comparisons, "judging"
    prior: str
    new: str

    def run(self, ledger: Ledger) -> Comparisons:
        results = [ledger.compare(self.prior, self.new)]
        return Comparisons(results, failure_among(results))


class Line(Struct, kw_only=True, forbid_unknown_fields=True):
    text: str
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    source: str | None = None
    date: str | None = None


class Ingest(Writing, kw_only=True):
    """Record several statements in one write, and check them."""

    statements: Annotated[list[Line], Meta(min_length=1, max_length=200)]
    topic: str | None = None

    def run(self, ledger: Ledger) -> Written:
        return ledger.add_all([asdict(each) for each in self.statements], topic=self.topic)


class RunAudit(Writing, kw_only=True):
    """Check the whole ledger. Each unsettled conflict becomes a question."""

    result = Audit

    def run(self, ledger: Ledger) -> Audit:
        return ledger.audit()


class Observe(Writing, kw_only=True):
    """Replace a source's share of the graph with Kubernetes objects or graph lines."""

    result, lane = Observed, "writing"
    source: str
    text: str
    namespace: str | None = None

    def run(self, ledger: Ledger) -> Observed:
        return ledger.internal.observe_text(**asdict(self))


class Forget(Reviewing, kw_only=True):
    """Remove a source's share of the graph."""

    result = Observed
    source: str

    def run(self, ledger: Ledger) -> Observed:
        return ledger.forget(self.source)


class Accept(Reviewing, kw_only=True):
    """Make a proposed, waiting or retired entry live."""

    id: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.accept(self.id)


class Retire(Reviewing, kw_only=True):
    """End a decision that nothing replaces, or reject a proposal."""

    id: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.retire(self.id)


class Edit(Reviewing, kw_only=True):
    """Correct a statement."""

    id: str
    text: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.edit(self.id, self.text)


class Supersede(Reviewing, kw_only=True):
    """Record that another entry replaces this one."""

    id: str
    by: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.supersede(self.id, self.by)


class Purge(Reviewing, kw_only=True):
    """Erase a statement's text. This cannot be undone."""

    id: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.purge(self.id)


class Undo(Reviewing, kw_only=True):
    """Undo a write, or a question's last answer."""

    id: str

    def run(self, ledger: Ledger) -> Written:
        return ledger.undo(self.id)


class SetGuard(Reviewing, kw_only=True):
    """Attach one rule to an entry."""

    result = Guarded
    entry: str
    no_call: tuple[str, str] | None = None
    only_caller: tuple[str, str] | None = None
    not_public: str | None = None
    cel: str | None = None
    severity: Risk = "high"
    shadow: bool = False

    def run(self, ledger: Ledger) -> Guarded:
        return ledger.guard(**asdict(self))


class RemoveGuard(Reviewing, kw_only=True):
    """Remove a guard."""

    result = Guarded
    id: str

    def run(self, ledger: Ledger) -> Guarded:
        return ledger.remove_guard(self.id)


class Acknowledge(Reviewing, kw_only=True):
    """Accept a finding, with the reason."""

    result = Acknowledged
    id: str
    reason: str

    def run(self, ledger: Ledger) -> Acknowledged:
        return ledger.acknowledge(self.id, self.reason)
