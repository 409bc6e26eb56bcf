"""Holds the calls that list and undo the journal's writes."""

from typing import TYPE_CHECKING

from decisis.calls.base import ReviewerCall
from decisis.calls.paging import Paged, PagedCall
from decisis.records.results import Step, Written

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger


class WritePage(Paged):
    """One page of the journal's writes."""

    writes: list[Step]


class ListWrites(PagedCall, kw_only=True):
    """The writes, the latest first, with the ids that undo takes."""

    result = WritePage

    def run(self, ledger: "Ledger") -> WritePage:
        """Return one page of the log."""
        found = ledger.log(self.offset + self.limit + 1)  # One more tells whether a page follows.
        return WritePage(found[self.page], next_offset=self.next_offset(len(found)))


class UndoWrite(ReviewerCall, kw_only=True):
    """Undo a write, or a question's last answer."""

    id: str

    def run(self, ledger: "Ledger") -> Written:
        """Undo what `id` names, which is a write or a question."""
        return ledger.undo(self.id)
