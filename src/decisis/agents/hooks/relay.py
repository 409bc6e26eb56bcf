"""Lets a hook use the models that a running `decisis mcp` has already loaded.

The server listens on loopback, and leaves its port and two secrets in an address file that only the user can
read. It proves itself with the first secret before the hook says anything, since the port of a server that
was killed may have gone to another program. The hook then proves itself with the second.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from decisis.location import Location, takes_local_files
from decisis.text.ids import digest

_TIMEOUT_SECONDS, _MAX_LINE_BYTES = 1.0, 1 << 20


def _address_folder(location: Location) -> Path:
    return location.folder / "local/servers" / digest(location.url or "")


def ask(location: Location, request: object) -> Any:
    """Return a running server's reply, or None if no server is ready and answers in time.

    The three newest servers are tried, and the address file of one that has died is deleted.
    """
    folder = _address_folder(location)
    for file in sorted(folder.glob("*.json"), reverse=True)[:3] if folder.is_dir() else ():
        try:
            if (reply := _ask_one(json.loads(file.read_bytes()), request)) is not None:
                return reply
        except TimeoutError:
            return None
        except (ConnectionRefusedError, ValueError, LookupError, TypeError, OverflowError):
            with suppress(OSError):
                file.unlink()
        except OSError:
            continue
    return None


def _ask_one(address: dict[str, Any], request: object) -> Any:
    import socket

    with socket.socket() as connection:
        connection.settimeout(_TIMEOUT_SECONDS)
        connection.connect(("127.0.0.1", address["port"]))
        with connection.makefile("rwb") as stream:
            if stream.readline(100).strip().decode() != address["greeting"]:
                raise ValueError("another program has the port")
            stream.write(f"{address['key']}\n{json.dumps(request)}\n".encode())
            stream.flush()
            return json.loads(stream.readline(_MAX_LINE_BYTES) or "null")


class RelayServer:
    """A server that answers hooks on threads of its own. If `answer` returns None, the hook works alone."""

    def __init__(self, location: Location, answer: Callable[[Any], object]) -> None:
        import hmac
        import socketserver
        import threading
        import time

        self._location, greeting, key = location, os.urandom(16).hex(), os.urandom(16).hex()
        self._address_file = _address_folder(location) / f"{time.time_ns()}-{os.getpid()}.json"
        announce = self._announce

        class Handler(socketserver.StreamRequestHandler):
            timeout = 5

            def handle(self) -> None:
                with suppress(OSError):  # The hook has given up.
                    self.wfile.write(f"{greeting}\n".encode())
                    if hmac.compare_digest(self.rfile.readline(100).strip(), key.encode()):
                        reply = answer(json.loads(self.rfile.readline(_MAX_LINE_BYTES)))
                        self.wfile.write(f"{json.dumps(reply)}\n".encode())

        class Server(socketserver.ThreadingTCPServer):
            daemon_threads = True

            def service_actions(self) -> None:
                announce()

        self._server = Server(("127.0.0.1", 0), Handler)
        self._text = json.dumps({"port": self._server.server_address[1], "greeting": greeting, "key": key})
        announce()
        threading.Thread(target=self._server.serve_forever, name="decisis-relay", daemon=True).start()

    def close(self) -> None:
        """Stop the server, and delete its address file."""
        self._server.shutdown()
        self._server.server_close()
        self.withdraw()

    def withdraw(self) -> None:
        """Delete the address file. A server that goes on running writes it again."""
        with suppress(OSError):
            self._address_file.unlink()

    def _announce(self) -> None:
        """Write the address file if it is missing.

        This is called repeatedly, since the ledger may be created later, and `git clean` removes the file.
        """
        if self._address_file.exists() or not takes_local_files(self._location.folder):
            return
        with suppress(OSError):  # Without the file, hooks search by words alone.
            self._address_file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._address_file.with_suffix(".tmp")
            draft.touch(mode=0o600)
            draft.write_text(self._text, "ascii")
            draft.replace(self._address_file)
