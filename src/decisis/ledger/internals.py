"""Holds what the command, the servers and the hooks need of a ledger beyond its public methods."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import TYPE_CHECKING

from decisis.core import Core
from decisis.ledger.arguments import optional_day
from decisis.readers.statements import clean_text
from decisis.records.entries import Entry
from decisis.records.events import Author
from decisis.records.results import Lag, Page, Written
from decisis.text.display import shorten

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from decisis.decisions.queries.briefing import Briefing, Occasion
    from decisis.records.system.signals import Observed, Watched
    from decisis.system.watch.system import System


class Internals:
    """The part of a Ledger that only decisis itself uses. Any release may change it."""

    def __init__(self, open_core: Callable[[], Core]) -> None:
        """Open the core. `open_core` is kept, because a worker's thread needs a core of its own."""
        self._open_core = open_core
        self.core = open_core()
        self._system: System | None = None

    def close(self) -> None:
        """Close the store, the cache and the system's state."""
        if self._system:
            self._system.close()
        self.core.close()

    def fresh_core(self) -> Core:
        """Return the core, caught up with what other processes have written."""
        self.core.refresh()
        return self.core

    @property
    def system(self) -> "System":
        """The system wing, opened on first use."""
        from decisis.system.watch.system import System

        self._system = self._system or System(self.core)
        return self._system

    def fresh_system(self) -> "System":
        """Return the system wing, caught up with what other processes have written."""
        system = self.system
        self.core.refresh()
        return system

    @property
    def place(self) -> str:
        """The ledger's folder, or the database's address without its password."""
        return self.core.store.place

    @property
    def guided(self) -> bool:
        """False in advisory mode, where writes return notes in place of questions."""
        return self.core.settings.guided_mode

    def sign(self, channel: str, *, agent: str | None = None, who: str | None = None) -> None:
        """Set the author that the next writes record.

        `who` names a server's caller, whose paths are never looked up on this disk.
        """
        self.core.store.author = Author(channel, _author_name(agent), _author_name(who))
        self.core.working_tree.is_remote = bool(who)

    def count_unjudged(self) -> int:
        """Return how many records and rules are new or edited, and have not been judged against the rest."""
        from decisis.decisions.writes.follow import count_unjudged

        return count_unjudged(self.fresh_core())

    def judge_changes(self) -> Written:
        """Judge the records and rules that are new or edited, and raise their questions."""
        from decisis.decisions.writes.record import record_changes

        return record_changes(self.fresh_core(), check=True) or Written(None)

    def verify(self) -> None:
        """Read every file of the ledger through. Raises StoreError if one is damaged."""
        self.fresh_core().store.verify()

    def brief(self, occasion: "Occasion") -> "Briefing":
        """Return what a coding agent should know at this point of its work, in at most 4,000 characters."""
        from decisis.decisions.checks.preflight import brief

        return brief(self.fresh_core(), occasion)

    def cited(self, ids: Iterable[str]) -> dict[str, Entry]:
        """Return the entries that findings, guards or the graph refer to, by their whole ids."""
        return {key: state.entry for key, state in self.core.index.get(ids).items()}

    def page(
        self,
        *,
        query: str | None = None,
        status: str = "standing",
        kind: str | None = None,
        group: str | None = None,
        as_of: date | str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> Page:
        """Return one page of entries: the latest first, or the closest to a query. `status` may be `all`."""
        from decisis.decisions.queries.browse import Filter, page

        wanted = Filter(status, kind, group, optional_day(as_of))
        return page(self.fresh_core(), query and clean_text(query, "query"), wanted, offset, limit)

    def groups(self) -> dict[str, int]:
        """Return the number of standing entries in each group."""
        return self.fresh_core().index.groups()

    def observe_text(self, text: str, *, source: str, namespace: str | None = None) -> "Observed":
        """Observe Kubernetes objects or graph lines in a string. No file is read."""
        from decisis.records.system.shares import Options

        return self.fresh_system().observe_text(text, source, Options(namespace, (), []))

    def observe_spans(self, request: bytes, *, source: str, protobuf: bool = False) -> "Observed":
        """Observe one OTLP request. Its spans are joined with those of the source's earlier requests."""
        return self.fresh_system().observe_spans(request, source, protobuf)

    def lag(self) -> Lag:
        """Return how far detection and investigation are behind."""
        return self.fresh_system().lag()

    def watching(
        self, *, detect_only: bool = False, retry: bool = False, quiet: bool = False
    ) -> "AbstractContextManager[Callable[[], Watched]]":
        """Start a thread that investigates, and give a function that detects, to be called in a loop.

        With `quiet`, that function returns only failures, and leaves new findings for another watch.
        """
        from decisis.system.investigation.service import watching

        return watching(self.system, None if detect_only else self._open_core, retry, quiet)

    def serve_tools(self, id: str) -> None:
        """Serve the investigator's tools for a finding or a signal over MCP on stdio."""
        from decisis.system.investigation.service import serve_tools

        serve_tools(self.fresh_system(), id)


def _author_name(text: str | None) -> str | None:
    return clean_text(shorten(text), "name") if text and text.isprintable() and text.strip() else None
