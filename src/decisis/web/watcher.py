"""Runs detection and one investigating worker inside the server."""

import threading

from decisis.calls.pool import Pool
from decisis.text.display import printable
from decisis.web.errors import log

_POLL_SECONDS, _RETRY_SECONDS = 1.0, 5.0


class Watcher:
    """A thread that does the work of `decisis watch`, and starts over after an error."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._stop = pool, threading.Event()
        self._thread = threading.Thread(target=self._run, name="decisis-watcher", daemon=True)
        self._error: str | None = None

    @property
    def is_working(self) -> bool:
        """Whether the thread is running, and its last round had no error."""
        return self._thread.is_alive() and self._error is None

    def start(self) -> None:
        """Start the thread, and return at once."""
        self._thread.start()

    def stop(self) -> None:
        """Tell the thread to stop, and wait for it for up to ten seconds.

        A window that is cut short is rolled back, and read again at the next start.
        """
        self._stop.set()
        self._thread.join(10)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                with self._pool.open() as ledger, ledger.internal.watching(quiet=True) as poll:
                    while not self._stop.is_set():
                        self._set_error(next((each.reason for each in poll().failures), None))
                        self._stop.wait(_POLL_SECONDS)
            except Exception as error:  # noqa: BLE001 (it is logged, and fails the health check)
                self._set_error(str(error) or type(error).__name__)
                self._stop.wait(_RETRY_SECONDS)

    def _set_error(self, error: str | None) -> None:
        """Keep the error for the health check, and log it unless it repeats the last one."""
        if error and error != self._error:
            log.error("The watcher cannot work: %s", printable(error))
        self._error = error
