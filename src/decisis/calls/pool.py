"""Lends ledgers to a server's threads, and runs calls on them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from anyio import CapacityLimiter, to_thread

from decisis.calls.base import Call, Lane
from decisis.location import Location
from decisis.records.access import ServerToken
from decisis.records.events import Author
from decisis.records.progress import Progress
from decisis.store.receipts import telling_what_was_saved
from decisis.text.display import printable

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger
    from decisis.models.loader import Models

T = TypeVar("T")


class LoggedProgress(Progress):
    """A Progress that sends notices to the log, since a server has no terminal."""

    def notice(self, message: str) -> None:
        """Log the message as a warning."""
        logging.getLogger("decisis").warning("%s", printable(message))


class Pool:
    """Open ledgers that threads borrow one at a time. They share one copy of the models."""

    def __init__(self, location: Location, progress: Progress, models: "Models | None" = None) -> None:
        """Set the pool up, and open nothing until it is needed. The default `models` never download."""
        self.location, self._progress, self._models = location, progress, models
        self._idle: list[Ledger] = []
        self._opening = threading.Lock()
        self._lanes = {
            "reading": CapacityLimiter(4),
            "writing": CapacityLimiter(2),
            "judging": CapacityLimiter(2),
        }

    async def call(self, call: Call, caller: ServerToken, author: Author | None = None) -> Any:
        """Run a call for a caller in the call's lane, and return its result. Raises what `run_as` raises."""
        return await self.run(lambda ledger: call.run_as(caller, ledger), author, lane=call.lane)

    async def run(
        self, work: Callable[["Ledger"], T], author: Author | None = None, *, lane: Lane = "reading"
    ) -> T:
        """Run `work` on a borrowed ledger in a thread, once its lane has room, and return its result."""

        def borrow_and_work() -> T:
            with self.lend(author) as ledger, telling_what_was_saved():
                return work(ledger)

        return await to_thread.run_sync(borrow_and_work, limiter=self._lanes[lane])

    @contextmanager
    def lend(self, author: Author | None = None) -> Iterator["Ledger"]:
        """Lend a ledger whose writes record `author`. The one used last goes first: its caches are warm."""
        with self._opening:
            ledger = self._idle.pop() if self._idle else None
        ledger = ledger or self.open()
        try:
            if author:
                ledger.internal.sign(author.channel, agent=author.agent, who=author.who)
            yield ledger
        finally:
            self._idle.append(ledger)

    def open(self) -> "Ledger":
        """Return a new ledger that shares the pool's models. The caller must close it."""
        from decisis.config import model_files
        from decisis.ledger.ledger import Ledger
        from decisis.models.loader import load_models

        with self._opening:
            self._models = self._models or load_models(replace(model_files(), download=False), self._progress)
        return Ledger.open(self.location, progress=self._progress, models=self._models)

    def close(self) -> None:
        """Close the ledgers that are not lent out."""
        while self._idle:
            self._idle.pop().close()
