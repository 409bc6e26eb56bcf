"""Puts the API, the pages, MCP, the trace receiver and the health check into one application."""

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
from decisis.text.display import printable
from decisis.web import api, traces
from decisis.web.errors import error_response, json_response, log, refusal_for
from decisis.web.limits import BODY_BYTES
from decisis.web.pages.rendering import error_page
from decisis.web.pages.routes import PAGE_ROUTES
from decisis.web.security import SecurityMiddleware
from decisis.web.site import Site, site_of

_MOST_LAG_SECONDS = 60


class _Mcp:
    """The application at /mcp, which checks the token and hands the request to the MCP SDK."""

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
    """Report on the store and the watcher. This needs no token, so only the log names a failure's cause."""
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
    watcher = "behind" if watcher == "running" and lag.seconds > _MOST_LAG_SECONDS else watcher
    healthy = writable and watcher in ("off", "running")
    report = {"status": "ok" if healthy else "failing", "store": "ok" if writable else "read-only"}
    return json_response(report | {"watcher": watcher, "lag": lag}, 200 if healthy else 503)


async def _refuse(request: Request, error: Exception) -> Response:
    """Return an error in the form that the path's callers read: OTLP's status, JSON or a page."""
    refused, path = refusal_for(error), request.scope["path"]
    if path == traces.PATH:
        return traces.status_response(request, refused)
    is_for_programs = path.startswith(("/api", "/v1/", "/mcp", "/healthz"))
    return error_response(refused) if is_for_programs else error_page(refused)


def _api_routes() -> list[Route]:
    """Return one Starlette route for each of the API's paths, so that a 405 names all of its methods."""
    by_path: dict[str, dict[str, api.ApiRoute]] = {}
    for each in api.API_ROUTES:
        by_path.setdefault(each.path, {})[each.method] = each

    def endpoint(methods: dict[str, api.ApiRoute]) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            return await methods[request.method.replace("HEAD", "GET")].respond(request)

        return respond

    return [Route(path, endpoint(methods), methods=list(methods)) for path, methods in by_path.items()]


def application(site: Site, hosts: Collection[str] = ()) -> ASGIApp:
    """Return the server's ASGI application. It answers to `hosts`, to localhost and to IP addresses."""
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
    return SecurityMiddleware(app, hosts, _refuse)
