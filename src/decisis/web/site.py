"""Holds what one server's requests share, and finds out who sent each."""

import secrets
import time
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from decisis.calls.pool import Pool
from decisis.records.access import ServerToken
from decisis.records.results import Written
from decisis.text.ids import digest
from decisis.web.errors import Refused
from decisis.web.limits import RateLimit
from decisis.web.watcher import Watcher

SESSION_SECONDS = 7 * 24 * 3600
_MOST_SESSIONS, _GUESSES_A_MINUTE = 2000, 60


@dataclass(frozen=True)
class Confirmation:
    """What a form has just done, for the inbox to tell the person."""

    message: str
    written: Written
    is_undo: bool = False


@dataclass
class Session:
    """One browser's time signed in. It is kept in memory, so it ends when the server stops."""

    token: ServerToken
    secret: str | None
    """The token that was typed in, whose revocation ends the session. None after the sign-in link."""
    csrf: str = field(default_factory=secrets.token_urlsafe)
    began: float = field(default_factory=time.time)
    undoable: list[str] = field(default_factory=list)
    """The ids of this session's writes that the inbox offers to undo, the latest last."""
    confirmation: Confirmation | None = None
    """What the last form did, to be shown once."""


class Site:
    """The state of one server: its ledgers, its watcher, its sessions and its rate limits."""

    def __init__(self, pool: Pool, watcher: Watcher | None, per_minute: int, owner: str) -> None:
        """Allow each token `per_minute` requests. `owner` names the person who follows the sign-in link."""
        self.pool, self.watcher, self._owner = pool, watcher, owner
        self.code: str | None = secrets.token_urlsafe()
        """The secret in the sign-in link, or None once the link has been used."""
        # Browsers share cookies between ports, and one machine may serve several ledgers.
        self.cookie = f"decisis-{digest(str(pool.location.folder))}"
        self._sessions: dict[str, Session] = {}
        self._rate, self._guesses = RateLimit(per_minute), RateLimit(_GUESSES_A_MINUTE)

    async def bearer(self, request: HTTPConnection) -> ServerToken:
        """Return the token in the Authorization header. Raises Refused if it is unknown or over its rate.

        The cookie does not count here, so no page elsewhere can make a browser call the API.
        """
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        token = await self._holder(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            raise self._unauthorized(
                request, "Send a token as `Authorization: Bearer`; `decisis token create` makes one."
            )
        self._rate.spend(token.name)
        return token

    async def session(self, request: HTTPConnection) -> Session | None:
        """Return the cookie's session, or None if it has ended. Raises Refused if it is over its rate."""
        key = request.cookies.get(self.cookie, "")
        if (session := self._sessions.get(key)) is None:
            return None
        if time.time() - session.began > SESSION_SECONDS or (
            session.secret and not await self._holder(session.secret)
        ):
            self._sessions.pop(key, None)
            return None
        self._rate.spend(session.token.name)
        return session

    def follow_link(self, request: HTTPConnection, code: str) -> str:
        """Use up the sign-in link, and return the cookie's value for a reviewer. Raises Refused."""
        if not (self.code and is_same_secret(code, self.code)):
            raise self._unauthorized(request, "This link has been used, or is from an earlier start.")
        self.code = None
        return self._store_session(Session(ServerToken(self._owner, "reviewer"), None))

    async def sign_in(self, request: HTTPConnection, secret: str) -> str:
        """Start a session for a token's holder, and return the cookie's value. Raises Refused."""
        if (token := await self._holder(secret)) is None:
            raise self._unauthorized(request, "That token is not known here.")
        self._rate.spend(token.name)
        # One holder's many sign-ins must not push out everyone else's.
        for key in [key for key, each in self._sessions.items() if each.secret == secret][:-20]:
            del self._sessions[key]
        return self._store_session(Session(token, secret))

    def sign_out(self, request: HTTPConnection) -> None:
        """End the session that the request's cookie names, if there is one."""
        self._sessions.pop(request.cookies.get(self.cookie, ""), None)

    def _store_session(self, session: Session) -> str:
        self._sessions[key := secrets.token_urlsafe()] = session
        if len(self._sessions) > _MOST_SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return key

    async def _holder(self, secret: str) -> ServerToken | None:
        return await self.pool.run(lambda ledger: ledger.access.holder(secret))

    def _unauthorized(self, request: HTTPConnection, message: str) -> Refused:
        """Count a wrong guess against the request's address, and return the refusal to raise."""
        self._guesses.spend(request.client.host if request.client else "")
        return Refused(401, message, {"WWW-Authenticate": "Bearer"})


def is_same_secret(given: str, secret: str) -> bool:
    """Return whether the two are equal, in a time that does not tell where they differ."""
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def site_of(request: HTTPConnection) -> Site:
    """Return the Site of the server that received the request."""
    site: Site = request.app.state.site
    return site
