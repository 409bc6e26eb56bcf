"""Serves MCP to one agent on stdio. Its loaded models also answer that agent's hooks."""

import logging
import os
import signal
import sys
import threading
from contextlib import closing
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from decisis.agents.hooks.relay import RelayServer
from decisis.agents.mcp.server import ToolService
from decisis.calls.pool import LoggedProgress, Pool
from decisis.location import Location
from decisis.records.errors import DecisisError

_log = logging.getLogger(__name__)
_WARM_UP_DELAY_SECONDS = 0.2


class Briefer:
    """Answers hooks' requests for a briefing, with the models that this server has loaded.

    A hook cannot wait, so one that comes while the ledger is loading or busy gets no answer.
    """

    def __init__(self, pool: Pool) -> None:
        self._pool, self._busy, self._started = pool, threading.Lock(), False

    def warm_up(self) -> None:
        """Load the ledger and the search model in the background, once, just after the handshake."""
        if not self._started:
            self._started = True
            timer = threading.Timer(_WARM_UP_DELAY_SECONDS, self.answer, [["prompt", "decisions", [], []]])
            timer.daemon = True
            timer.start()

    def answer(self, request: list[Any]) -> object:
        """Return the briefing for an Occasion given as a list, or None if the ledger is busy or fails."""
        from decisis.decisions.queries.briefing import Occasion

        if not self._busy.acquire(timeout=0.2):
            return None
        try:
            with self._pool.lend() as ledger:
                return ledger.internal.brief(Occasion(*request))
        except DecisisError as error:
            _log.warning("%s", error)
            return None
        finally:
            self._busy.release()


def serve(location: Location) -> None:
    """Serve MCP on stdin and stdout until the client closes stdin or sends a signal."""
    debug = os.environ.get("DECISIS_DEBUG", "0") not in ("", "0")
    logging.basicConfig(stream=sys.stderr, level=logging.DEBUG if debug else logging.WARNING)
    pool = Pool(location, LoggedProgress())
    service, briefer = ToolService(pool), Briefer(pool)
    service.on_listed = briefer.warm_up

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await service.server.run(incoming, outgoing, service.server.create_initialization_options())

    with closing(pool), closing(listener := RelayServer(location, briefer.answer)):

        def leave(*_: object) -> None:
            """Exit at once, since agents do not wait after a signal. A write is either whole or absent."""
            listener.withdraw()
            os._exit(0)

        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, leave)
        anyio.run(run)
