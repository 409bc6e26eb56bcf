"""Shows progress on stderr: a bar and notices on a terminal, and only notices anywhere else."""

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
    """Progress for the command line. As a context manager, it erases its bar at the end.

    A command sets `on_surveyed` and `on_found` to print an audit's results as they arrive.
    """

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
        """Print a message on stderr, above the bar."""
        with self._bar_hidden():
            warn(message)

    def advance(self, task: str, done: int, total: int) -> None:
        """Draw the bar, or erase it when the task is done. A quick command shows none."""
        if done >= total:
            self._draw("")
        elif sys.stderr.isatty() and time.monotonic() - self._started > _QUIET_SECONDS:
            filled = _WIDTH * done // total
            self._draw(f"{task} [{'#' * filled}{'-' * (_WIDTH - filled)}] {100 * done // total}%")

    def surveyed(self, audit: Audit) -> None:
        """Pass an audit's overview to `on_surveyed`, with the bar hidden meanwhile."""
        if self.on_surveyed:
            with self._bar_hidden():
                self.on_surveyed(audit)

    def found(self, conflict: Conflict) -> None:
        """Pass a conflict to `on_found`, with the bar hidden meanwhile."""
        if self.on_found:
            with self._bar_hidden():
                self.on_found(conflict)

    @contextmanager
    def _bar_hidden(self) -> Iterator[None]:
        bar = self._drawn
        self._draw("")
        yield
        self._draw(bar)

    def _draw(self, bar: str) -> None:
        if bar != self._drawn:
            sys.stderr.write(f"\r{' ' * len(self._drawn)}\r{bar}")
            sys.stderr.flush()
            self._drawn = bar
