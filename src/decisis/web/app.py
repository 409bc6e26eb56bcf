"""The routes, put together."""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from pathlib import Path

from anyio import to_thread
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from decisis.agents.mcp.server import Context, ToolService
from decisis.records.access import ServerToken
from decisis.records.errors import DecisisError
from decisis.text.sentences import printable
from decisis.web import api, traces
from decisis.web.errors import error_response, json_response, log, refusal_for
from decisis.web.limits import BODY_BYTES
from decisis.web.pages.rendering import error_page
from decisis.web.pages.routes import PAGE_ROUTES
from decisis.web.security import Borders
from decisis.web.site import Site, site_of

_WORST_LAG = 60


class _Mcp:
    def __init__(self, site: Site) -> None:
        self._site = site
        server = ToolService(site.pool, _token_of).server
        self.sessions = StreamableHTTPSessionManager(server, max_request_body_size=BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        token = scope["decisis.token"] = await self._site.bearer(Request(scope))
        # The SDK lets only the one who opened a session use it, if it is told who that is.
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=token.name, scopes=[]))
        await self.sessions.handle_request(scope, receive, send)


def _token_of(context: Context) -> ServerToken:
    assert context.request is not None
    token: ServerToken = context.request.scope["decisis.token"]
    return token


async def _health(request: Request) -> Response:
    """It needs no token, so it names no cause; the log does."""
    site = site_of(request)
    try:
        lag = await site.pool.run(lambda ledger: ledger.internal.lag())
    except DecisisError as error:
        log.error("%s", printable(str(error)))
        return json_response({"status": "failing", "store": "unavailable"}, 503)
    folder = site.pool.location.folder
    writable = bool(site.pool.location.url) or os.access(
        folder if folder.exists() else folder.parent, os.W_OK
    )
    watcher = "off" if site.watcher is None else "running" if site.watcher.is_working else "failing"
    watcher = "behind" if watcher == "running" and lag.seconds > _WORST_LAG else watcher
    sound = writable and watcher in ("off", "running")
    report = {"status": "ok" if sound else "failing", "store": "ok" if writable else "read-only"}
    return json_response(report | {"watcher": watcher, "lag": lag}, 200 if sound else 503)


async def _refuse(request: Request, error: Exception) -> Response:
    refused, path = refusal_for(error), request.scope["path"]
    if path == traces.PATH:
        return traces.status_response(request, refused)
    is_for_programs = path.startswith(("/api", "/v1/", "/mcp", "/healthz"))
    return error_response(refused) if is_for_programs else error_page(refused)


def _api_routes() -> list[Route]:
    """One route for each path, so that a 405 names all of its methods."""
    by_path: dict[str, dict[str, api.Operation]] = {}
    for each in api.OPERATIONS:
        by_path.setdefault(each.path, {})[each.method] = each

    def endpoint(methods: dict[str, api.Operation]) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            return await methods[request.method.replace("HEAD", "GET")].respond(request)

        return respond

    return [Route(path, endpoint(methods), methods=list(methods)) for path, methods in by_path.items()]


def application(site: Site, hosts: Collection[str] = ()) -> ASGIApp:
    """`hosts` are the names that it answers to, besides localhost and plain addresses."""
    mcp, description = _Mcp(site), api.openapi()

    async def describe(request: Request) -> Response:
        if not await site.session(request):
            await site.bearer(request)
        return json_response(description)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        if site.watcher:
            site.watcher.start()
        try:
            async with mcp.sessions.run():
                yield
        finally:
            if site.watcher:
                await to_thread.run_sync(site.watcher.stop)
            site.pool.close()

    routes = [
        Route("/healthz", _health),
        Route("/api/openapi.json", describe),
        *_api_routes(),
        Route(traces.PATH, traces.receive, methods=["POST"]),
        Route("/mcp", mcp, methods=["GET", "POST", "DELETE"]),
        *PAGE_ROUTES,
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    handled = (DecisisError, HTTPException, ClientDisconnect, Exception)
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers=dict.fromkeys(handled, _refuse))
    app.router.redirect_slashes, app.state.site = False, site
    return Borders(app, hosts, _refuse)
