"""Holds the methods of Ledger that look entries and questions up, or export them."""

from typing import Literal

from decisis.ledger.arguments import Day, optional_day
from decisis.ledger.internals import Internals
from decisis.readers.statements import clean_text
from decisis.records.entries import Entry, Hit, Question
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.results import Shown, Step


class QueryMethods:
    """Reads the ledger. No method here adds an event or creates a ledger."""

    internal: Internals

    def search(
        self, query: str, *, top_k: int = TOP_K, min_confidence: float = MIN_CONFIDENCE, as_of: Day = None
    ) -> list[Hit]:
        """Return the standing entries closest to the query, or the closest that held on the day `as_of`.

        Raises InputError for an empty query, a bad day or a limit out of range, and StoreError.
        """
        from decisis.decisions.queries.history import search

        core = self.internal.fresh_core()
        return search(core, clean_text(query, "query"), top_k, min_confidence, optional_day(as_of))

    def entries(self, *, all: bool = False, as_of: Day = None) -> list[Entry]:
        """Return the live and pending entries, or `all` of them, or those that held on the day `as_of`.

        Raises InputError for a bad day, and StoreError.
        """
        from decisis.decisions.queries.history import entries

        return entries(self.internal.fresh_core(), all, optional_day(as_of))

    def show(self, id: str) -> Shown:
        """Return an entry with its commitments, its history and its links.

        Raises InputError for an unknown or ambiguous id, and StoreError.
        """
        from decisis.decisions.queries.history import show

        core = self.internal.fresh_core()
        return show(core, core.entry(id))

    def questions(self) -> list[Question]:
        """Return the questions that wait for a ruling, in the order to ask them. Raises StoreError."""
        from decisis.decisions.sentry.word_questions import worded

        index = self.internal.fresh_core().index
        return worded(index, index.open_questions())

    def question(self, id: str) -> Question:
        """Return one question that waits.

        Raises InputError if it is unknown, was answered or has lapsed, and StoreError.
        """
        from decisis.decisions.writes.answer import waiting

        return waiting(self.internal.fresh_core(), id)

    def proposals(self) -> list[Entry]:
        """Return what was captured from conversations and waits to be accepted. Raises StoreError."""
        return [state.entry for state in self.internal.fresh_core().index.proposals()]

    def log(self, count: int = 20) -> list[Step]:
        """Return the latest writes, newest first. Raises StoreError."""
        from decisis.decisions.queries.history import latest

        return latest(self.internal.fresh_core().index, count)

    def export(self, form: Literal["jsonl", "digest"] = "jsonl") -> str:
        """Return the standing entries, as JSON lines that `ingest` reads back or as Markdown by group.

        Raises InputError for an unknown form, and StoreError.
        """
        from decisis.decisions.export.write import export_standing

        return export_standing(self.internal.fresh_core(), form)
