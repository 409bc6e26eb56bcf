"""What every request passes before any route, and what every reply carries."""

import ipaddress
from collections.abc import Awaitable, Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decisis.web.errors import Refused

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Borders:
    def __init__(
        self,
        app: ASGIApp,
        hosts: Collection[str],
        refuse: Callable[[Request, Exception], Awaitable[Response]],
    ) -> None:
        self._app, self._refuse = app, refuse
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        refused = self._refusal(request := Request(scope))
        app = await self._refuse(request, refused) if refused else self._app
        return await app(scope, receive, send_marked)

    def _refusal(self, request: Request) -> Refused | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not self._is_ours(host):
            return Refused(400, "This server does not answer to that name; start it with --allow-host NAME.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return Refused(403, "Requests from other sites are refused.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot be served from an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (name in self._hosts or bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
