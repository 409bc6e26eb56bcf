"""The server beside one agent. It also lends its models to that agent's hooks."""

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
from decisis.calls.pool import Logged, Pool
from decisis.location import Location
from decisis.records.errors import DecisisError

_log = logging.getLogger(__name__)
_AFTER_HANDSHAKE = 0.2


class Briefer:
    """A hook cannot wait, so one that comes while the ledger is loading or busy gets no answer."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._busy, self._started = pool, threading.Lock(), False

    def warm_up(self) -> None:
        if not self._started:
            self._started = True
            timer = threading.Timer(_AFTER_HANDSHAKE, self.answer, [["prompt", "decisions", [], []]])
            timer.daemon = True
            timer.start()

    def answer(self, request: list[Any]) -> object:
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
    debug = os.environ.get("DECISIS_DEBUG", "0") not in ("", "0")
    logging.basicConfig(stream=sys.stderr, level=logging.DEBUG if debug else logging.WARNING)
    pool = Pool(location, Logged())
    service, briefer = ToolService(pool), Briefer(pool)
    service.on_listed = briefer.warm_up

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await service.server.run(incoming, outgoing, service.server.create_initialization_options())

    with closing(pool), closing(listener := RelayServer(location, briefer.answer)):

        def leave(*_: object) -> None:
            """Agents stop a server with a signal and do not wait. Each write is whole or absent."""
            listener.withdraw()
            os._exit(0)

        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, leave)
        anyio.run(run)
