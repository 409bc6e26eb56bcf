"""Holds the calls that look for conflicts."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, field

from decisis.calls.base import Call, WriterCall
from decisis.records.results import Audit, Checked, Comparison, Preflight

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class RunPreflight(Call, kw_only=True):
    """Before you design or change something: the team's decisions on a topic, and the open questions."""

    result = Preflight
    topic: Annotated[str, Meta(description="Two to six words, such as 'session expiry'.")]
    path: Annotated[str | list[str], Meta(description="Files about to change.")] = field(default_factory=list)

    def run(self, ledger: "Ledger") -> Preflight:
        """Return the entries that bear on the topic or govern the files, and every question that waits."""
        return ledger.preflight(self.topic, paths=self.path)


class CheckPlan(Call, kw_only=True):
    """Check a plan or a statement against the team's decisions. Writes nothing."""

    result, lane = Checked, "judging"
    text: Annotated[str, Meta(description="What would be done: a sentence, or a whole plan in Markdown.")]
    topic: str | None = None

    def run(self, ledger: "Ledger") -> Checked:
        """Return the entries that the text conflicts with, or is close to."""
        return ledger.check(self.text, topic=self.topic)


class Comparisons(Struct):
    """The judge's verdicts. `unchecked` says why a pair could not be judged, if one could not."""

    results: list[Comparison]
    unchecked: str | None


class CompareStatements(Call, kw_only=True):
    """The judge's verdict on two statements."""

    result, lane = Comparisons, "judging"
    prior: str
    new: str

    def run(self, ledger: "Ledger") -> Comparisons:
        """Return the one verdict in a list, as `decisis compare --json` does."""
        from decisis.decisions.checks.compare import failure_among

        results = [ledger.compare(self.prior, self.new)]
        return Comparisons(results, failure_among(results))


class RunAudit(WriterCall, kw_only=True):
    """Check the whole ledger. Each unsettled conflict becomes a question."""

    result = Audit

    def run(self, ledger: "Ledger") -> Audit:
        """Check the entries against each other, and return the conflicts."""
        return ledger.audit()
