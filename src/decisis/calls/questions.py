"""Holds the calls that list, raise and answer questions."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, field
from msgspec.structs import asdict

from decisis.calls.base import ReviewerCall, WriterCall
from decisis.calls.paging import Paged, PagedCall
from decisis.records.entries import Question
from decisis.records.results import Written

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class QuestionPage(Paged):
    """One page of questions."""

    questions: list[Question]
    unjudged: int = 0
    """The number of new or edited records and rules that have not been judged, and may bring more."""


class ListQuestions(PagedCall, kw_only=True):
    """The questions that wait for a ruling."""

    result = QuestionPage

    def run(self, ledger: "Ledger") -> QuestionPage:
        """Return one page of the questions, in the order to ask them."""
        found, unjudged = ledger.questions(), ledger.internal.count_unjudged()
        return QuestionPage(found[self.page], unjudged, next_offset=self.next_offset(len(found)))


class JudgeChanges(WriterCall, kw_only=True):
    """Judge the records and rules that are new or edited."""

    def run(self, ledger: "Ledger") -> Written:
        """Check them against the rest, and raise their questions."""
        return ledger.internal.judge_changes()


class FlagConflict(WriterCall, kw_only=True):
    """Report that two recorded decisions contradict each other. The user is asked to rule."""

    prior: Annotated[str, Meta(description="The id of the earlier one.")]
    new: Annotated[str, Meta(description="The id of the later one.")]

    def run(self, ledger: "Ledger") -> Written:
        """Raise a question about the two entries."""
        return ledger.flag(self.prior, self.new)


class AnswerQuestion(ReviewerCall, kw_only=True):
    """Pass on the user's own ruling on a question. Never choose for them."""

    question: Annotated[str, Meta(description="Its id.")]
    key: Annotated[str, Meta(description="The key of the option that the user chose.")]
    text: Annotated[str | None, Meta(description="The name or driver, for the key 'other'.")] = None
    overrides: Annotated[dict[str, str], Meta(description="In naming, a group by entry id.")] = field(
        default_factory=dict
    )
    version: Annotated[str | None, Meta(description="Refuse if the question's version differs.")] = None

    def run(self, ledger: "Ledger") -> Written:
        """Record the ruling. Raises Changed if the question is no longer at `version`."""
        return ledger.answer(**asdict(self))
