"""Adapts calls for agents, where they need fewer arguments or a smaller result than the API gives.

A view runs its call, and takes its role and lane from it. These two leave out paging: `tools.success` cuts a
long list short, and says how much is left.
"""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from decisis.calls.base import Call
from decisis.calls.questions import ListQuestions
from decisis.calls.system import ListFindings
from decisis.records.entries import Question
from decisis.records.system.signals import Findings

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class Questions(Struct):
    """Every question that waits."""

    questions: list[Question]
    unjudged: int = 0


class QuestionsView(Call, kw_only=True):
    """The questions that wait for a person's ruling."""

    result, role, lane = Questions, ListQuestions.role, ListQuestions.lane

    def run(self, ledger: "Ledger") -> Questions:
        """Return the questions of all pages."""
        page = ListQuestions.unpaged().run(ledger)
        return Questions(page.questions, page.unjudged)


class FindingsView(Call, kw_only=True):
    """Where the running system breaks a decision."""

    result, role, lane = Findings, ListFindings.role, ListFindings.lane
    all: Annotated[bool, Meta(description="Also those that are closed.")] = False

    def run(self, ledger: "Ledger") -> Findings:
        """Return the findings of all pages."""
        found = ListFindings.unpaged(all=self.all).run(ledger)
        return Findings(found.findings, found.failures, found.waiting)
