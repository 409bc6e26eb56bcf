"""Runs the server until it is told to stop."""

import getpass
import logging
import signal
import socket
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

import uvicorn

from decisis.calls.pool import LoggedProgress, Pool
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
    """Serve the ledger until SIGINT or SIGTERM, and then finish the requests under way.

    `announce` gets the sign-in link. `names` are further host names to answer to. With `watch`, the watcher
    runs too. `per_minute` limits each token's requests.

    Raises DecisisError if the ledger cannot be read or the address cannot be listened on.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    pool, host = Pool(location, LoggedProgress()), address[0]
    with pool.lend() as ledger:
        ledger.internal.lag()  # Fail at the start if the ledger cannot be read, not at the first request.
    site = Site(pool, Watcher(pool) if watch else None, per_minute, _user())
    config = uvicorn.Config(
        application(site, [host, *names]),
        log_config=None,
        access_log=False,  # It would hold the sign-in link, and what people search for.
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with _listen(address) as listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        # uvicorn raises the signal again once it has stopped, so make it a KeyboardInterrupt.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            announce(f"http://{shown}:{listener.getsockname()[1]}/sign-in?code={site.code}")
            threading.Thread(target=_warm_up, args=(pool,), daemon=True).start()
            uvicorn.Server(config).run([listener])


def _listen(address: tuple[str, int]) -> socket.socket:
    try:
        listener = socket.create_server(
            address, family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        )
    except OSError as error:
        why = cause(error).partition(" (while")[0]
        raise DecisisError(
            f"Cannot listen on {address[0]}:{address[1]}: {why}", remedy="try another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(pool: Pool) -> None:
    """Run one search, so that the first request finds the search model loaded."""
    with suppress(DecisisError), pool.lend() as ledger:  # The first request will report an error.
        ledger.search("decisions")


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "the server's owner"
