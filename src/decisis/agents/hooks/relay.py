"""How a hook reaches the models of a running `decisis mcp`.

The server listens on loopback, and leaves its port and two secrets in a file that only the user can read.
It proves itself with the first before the hook says anything, since the port of a server that was killed
may have gone to another program.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from decisis.location import Location, takes_local_files
from decisis.text.sentences import digest

_PATIENCE, _LONGEST = 1.0, 1 << 20


def _address_folder(location: Location) -> Path:
    return location.folder / "local/servers" / digest(location.url or "")


def ask(location: Location, request: object) -> Any:
    """A server's reply, or None if none is running, ready and quick."""
    cards = _address_folder(location)
    for card in sorted(cards.glob("*.json"), reverse=True)[:3] if cards.is_dir() else ():
        try:
            if (reply := _ask_one(json.loads(card.read_bytes()), request)) is not None:
                return reply
        except TimeoutError:
            return None
        except (ConnectionRefusedError, ValueError, LookupError, TypeError, OverflowError):
            with suppress(OSError):
                card.unlink()
        except OSError:
            continue
    return None


def _ask_one(card: dict[str, Any], request: object) -> Any:
    import socket

    with socket.socket() as connection:
        connection.settimeout(_PATIENCE)
        connection.connect(("127.0.0.1", card["port"]))
        with connection.makefile("rwb") as stream:
            if stream.readline(100).strip().decode() != card["greeting"]:
                raise ValueError("another program has the port")
            stream.write(f"{card['key']}\n{json.dumps(request)}\n".encode())
            stream.flush()
            return json.loads(stream.readline(_LONGEST) or "null")


class RelayServer:
    """Answers hooks on threads of its own. `answer` returns None to leave a hook to itself."""

    def __init__(self, location: Location, answer: Callable[[Any], object]) -> None:
        import hmac
        import socketserver
        import threading
        import time

        self._location, greeting, key = location, os.urandom(16).hex(), os.urandom(16).hex()
        self._card = _address_folder(location) / f"{time.time_ns()}-{os.getpid()}.json"
        announce = self._announce

        class Handler(socketserver.StreamRequestHandler):
            timeout = 5

            def handle(self) -> None:
                with suppress(OSError):  # The hook has given up.
                    self.wfile.write(f"{greeting}\n".encode())
                    if hmac.compare_digest(self.rfile.readline(100).strip(), key.encode()):
                        reply = answer(json.loads(self.rfile.readline(_LONGEST)))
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
        self._server.shutdown()
        self._server.server_close()
        self.withdraw()

    def withdraw(self) -> None:
        with suppress(OSError):
            self._card.unlink()

    def _announce(self) -> None:
        """Again and again: the ledger may be created later, and `git clean` removes the card."""
        if self._card.exists() or not takes_local_files(self._location.folder):
            return
        with suppress(OSError):  # Without the card, hooks work by words alone.
            self._card.parent.mkdir(parents=True, exist_ok=True)
            draft = self._card.with_suffix(".tmp")
            draft.touch(mode=0o600)
            draft.write_text(self._text, "ascii")
            draft.replace(self._card)
