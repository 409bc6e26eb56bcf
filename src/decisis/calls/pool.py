"""Ledgers for a server's threads. They share one copy of the models, and never download."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from anyio import CapacityLimiter, to_thread

from decisis.location import Location
from decisis.records.events import Author
from decisis.records.progress import Progress
from decisis.text.sentences import printable

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

T = TypeVar("T")
Lane = Literal["reading", "writing", "judging"]


class Logged(Progress):
    def notice(self, message: str) -> None:
        logging.getLogger("decisis").warning("%s", printable(message))


class Pool:
    def __init__(self, location: Location, progress: Progress, **options: Any) -> None:
        """Nothing is opened until it is needed. `options` go to `Ledger.open`."""
        self.location, self._progress, self._options = location, progress, options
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
                ledger.sign(author.channel, agent=author.agent, who=author.who)
            yield ledger
        finally:
            self._idle.append(ledger)

    def open(self) -> "Ledger":
        """One more, which is the caller's to close."""
        from decisis.config import model_files
        from decisis.ledger.ledger import Ledger
        from decisis.models.classifier import Deberta
        from decisis.models.embedder import MiniLM

        with self._opening:
            files = replace(model_files(), download=False)
            self._options.setdefault("embedder", MiniLM(files, self._progress))
            self._options.setdefault("classifier", Deberta(files, self._progress))
        return Ledger.open(self.location, progress=self._progress, **self._options)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
