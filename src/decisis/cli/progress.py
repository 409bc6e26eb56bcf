"""Progress on stderr: a bar on a terminal, and only notices anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from decisis.cli.output import warn
from decisis.records.entries import Conflict
from decisis.records.progress import Progress
from decisis.records.results import Audit

_QUIET_SECONDS = 0.3
_WIDTH = 24


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self.on_surveyed: Callable[[Audit], None] | None = None
        self.on_found: Callable[[Conflict], None] | None = None
        self._started = time.monotonic()
        self._drawn = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def notice(self, message: str) -> None:
        with self._aside():
            warn(message)

    def advance(self, task: str, done: int, total: int) -> None:
        if done >= total:
            self._draw("")
        elif sys.stderr.isatty() and time.monotonic() - self._started > _QUIET_SECONDS:
            filled = _WIDTH * done // total
            self._draw(f"{task} [{'#' * filled}{'-' * (_WIDTH - filled)}] {100 * done // total}%")

    def surveyed(self, audit: Audit) -> None:
        if self.on_surveyed:
            with self._aside():
                self.on_surveyed(audit)

    def found(self, conflict: Conflict) -> None:
        if self.on_found:
            with self._aside():
                self.on_found(conflict)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        bar = self._drawn
        self._draw("")
        yield
        self._draw(bar)

    def _draw(self, bar: str) -> None:
        if bar != self._drawn:
            sys.stderr.write(f"\r{' ' * len(self._drawn)}\r{bar}")
            sys.stderr.flush()
            self._drawn = bar
