"""Runs the server until it is told to stop."""

import getpass
import logging
import signal
import socket
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

import uvicorn

from decisis.calls.pool import Logged, Pool
from decisis.location import Location
from decisis.records.errors import DecisisError, cause
from decisis.web.app import application
from decisis.web.site import Site
from decisis.web.watcher import Watcher

_GRACE_SECONDS = 120


def serve(
    location: Location,
    address: tuple[str, int],
    announce: Callable[[str], None],
    *,
    names: Collection[str],
    watch: bool,
    per_minute: int,
) -> None:
    """`announce` gets the sign-in link. On SIGINT or SIGTERM, requests under way are finished first."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    pool, host = Pool(location, Logged()), address[0]
    with pool.lend() as ledger:
        ledger.internal.lag()  # A ledger that cannot be read is an error now, and not at the first request.
    site = Site(pool, Watcher(pool) if watch else None, per_minute, _user())
    config = uvicorn.Config(
        application(site, [host, *names]),
        log_config=None,
        access_log=False,  # It would hold the sign-in link, and what people search for.
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listening(address) as listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        signal.signal(
            signal.SIGTERM, signal.default_int_handler
        )  # uvicorn raises the signal again at its end.
        with suppress(KeyboardInterrupt):
            announce(f"http://{shown}:{listener.getsockname()[1]}/sign-in?code={site.code}")
            threading.Thread(target=_warm_up, args=(pool,), daemon=True).start()
            uvicorn.Server(config).run([listener])


def _listening(address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(
            address, family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        )
    except OSError as error:
        why = cause(error).partition(" (while")[0]
        raise DecisisError(
            f"Cannot listen on {address[0]}:{address[1]}: {why}; try another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(pool: Pool) -> None:
    with suppress(DecisisError), pool.lend() as ledger:  # The first request will report it.
        ledger.search("decisions")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "the server's owner"
