"""Checks the host and origin of every request, and adds security headers to every response."""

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


class SecurityMiddleware:
    """Middleware that refuses unknown host names and other sites' requests before any route sees them."""

    def __init__(
        self,
        app: ASGIApp,
        hosts: Collection[str],
        refuse: Callable[[Request, Exception], Awaitable[Response]],
    ) -> None:
        self._app, self._refuse = app, refuse
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request or pass it on, and add the headers to the response either way."""
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        refused = self._refusal(request := Request(scope))
        app = await self._refuse(request, refused) if refused else self._app
        return await app(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Refused | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not self._is_allowed_host(host):
            return Refused(400, "This server does not answer to that name; start it with --allow-host NAME.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return Refused(403, "Requests from other sites are refused.")
        return None

    def _is_allowed_host(self, host: str) -> bool:
        """Return whether the Host header holds an allowed name or any IP address.

        Another site can point its own name at this machine (DNS rebinding), but cannot do so with an address.
        """
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (name in self._hosts or bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
