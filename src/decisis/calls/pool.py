"""Ledgers for a server's threads. They share one copy of the models, and never download."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeVar

from anyio import CapacityLimiter, to_thread

from decisis.location import Location
from decisis.records.events import Author
from decisis.records.progress import Progress
from decisis.text.sentences import printable

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger
    from decisis.models.loader import Models

T = TypeVar("T")
Lane = Literal["reading", "writing", "judging"]


class Logged(Progress):
    def notice(self, message: str) -> None:
        logging.getLogger("decisis").warning("%s", printable(message))


class Pool:
    def __init__(self, location: Location, progress: Progress, models: "Models | None" = None) -> None:
        """Nothing is opened until it is needed. The default `models` never download."""
        self.location, self._progress, self._models = location, progress, models
        self._idle: list[Ledger] = []
        self._opening = threading.Lock()
        self._lanes = {
            "reading": CapacityLimiter(4),
            "writing": CapacityLimiter(2),
            "judging": CapacityLimiter(2),
        }

    async def run(
        self, work: Callable[["Ledger"], T], author: Author | None = None, *, lane: Lane = "reading"
    ) -> T:
        """Each kind of work has its own lane, so a search or a ruling never queues behind a long check."""

        def lent() -> T:
            with self.lend(author) as ledger:
                return work(ledger)

        return await to_thread.run_sync(lent, limiter=self._lanes[lane])

    @contextmanager
    def lend(self, author: Author | None = None) -> Iterator["Ledger"]:
        """The one that was used last, since it is the warmest."""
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
        """One more, which is the caller's to close."""
        from decisis.config import model_files
        from decisis.ledger.ledger import Ledger
        from decisis.models.loader import load_models

        with self._opening:
            self._models = self._models or load_models(replace(model_files(), download=False), self._progress)
        return Ledger.open(self.location, progress=self._progress, models=self._models)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
