import socket
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pytest
import uvicorn
from helpers import Notices

from decisis.calls.pool import Pool
from decisis.location import locate
from decisis.records.access import ROLES
from decisis.web.app import application
from decisis.web.site import Site
from decisis.web.watcher import Watcher


@dataclass
class Served:
    url: str
    site: Site
    tokens: dict
    stack: ExitStack

    @property
    def link(self):
        return f"{self.url}/sign-in?code={self.site.code}"

    def client(self, role=None):
        headers = {"Authorization": f"Bearer {self.tokens.get(role, role)}"} if role else {}
        return self.stack.enter_context(
            httpx2.Client(base_url=self.url, headers=headers, trust_env=False, timeout=120)
        )

    def signed_in(self, role):
        """A client with a session's cookie, and that session's CSRF value."""
        client = self.client()
        page = client.post("/sign-in", data={"token": self.tokens[role]}, follow_redirects=True)
        return client, page.text.partition('name="csrf" value="')[2].partition('"')[0]


@pytest.fixture
def serve(ledger, store, models):
    """Starts a real server on the test's ledger, with a token named after each role."""
    with ExitStack() as stack:

        def start(*, watch=False, rate=10**6, hosts=()):
            pool = Pool(locate(store), Notices(), models=models)
            site = Site(pool, Watcher(pool) if watch else None, rate, "owner")
            config = uvicorn.Config(
                application(site, hosts), log_config=None, ws="none", timeout_graceful_shutdown=2
            )
            server, listener = (
                uvicorn.Server(config),
                stack.enter_context(socket.create_server(("127.0.0.1", 0))),
            )
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            (thread := threading.Thread(target=server.run, args=([listener],))).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            tokens = {role: ledger.access.create(role, role) for role in ROLES}
            return Served(f"http://127.0.0.1:{listener.getsockname()[1]}", site, tokens, stack)

        yield start


@pytest.fixture
def served(serve):
    return serve()
