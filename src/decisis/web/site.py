"""What one server's requests share, and who is behind each."""

import secrets
import time
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from decisis.calls.pool import Pool
from decisis.records.access import ServerToken
from decisis.records.results import Written
from decisis.text.sentences import digest
from decisis.web.errors import Refused
from decisis.web.limits import Rate
from decisis.web.watcher import Watcher

SESSION_SECONDS = 7 * 24 * 3600
_SESSIONS, _GUESSES_A_MINUTE = 2000, 60


@dataclass
class Session:
    """It lasts only while the token `secret` does. The sign-in link has none."""

    token: ServerToken
    secret: str | None
    csrf: str = field(default_factory=secrets.token_urlsafe)
    began: float = field(default_factory=time.time)
    undoable: list[str] = field(default_factory=list)
    done: tuple[str, Written] | None = None
    """What the last form did, to be shown once."""


class Site:
    def __init__(self, pool: Pool, watcher: Watcher | None, per_minute: int, owner: str) -> None:
        """`owner` names the one who follows the sign-in link."""
        self.pool, self.watcher, self._owner = pool, watcher, owner
        self.code: str | None = secrets.token_urlsafe()
        # Browsers share cookies between ports, and one machine may serve several ledgers.
        self.cookie = f"decisis-{digest(str(pool.location.folder))}"
        self._sessions: dict[str, Session] = {}
        self._rate, self._guesses = Rate(per_minute), Rate(_GUESSES_A_MINUTE)

    async def bearer(self, request: HTTPConnection) -> ServerToken:
        """Programs never use the cookie, so no page elsewhere can make a browser call the API."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        token = await self._holder(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None:
            raise self._stranger(
                request, "Send a token as `Authorization: Bearer`; `decisis token create` makes one."
            )
        self._rate.spend(token.name)
        return token

    async def session(self, request: HTTPConnection) -> Session | None:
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
        """Returns the cookie's value."""
        if not (self.code and matches(code, self.code)):
            raise self._stranger(request, "This link has been used, or is from an earlier start.")
        self.code = None
        return self._begin(Session(ServerToken(self._owner, "reviewer"), None))

    async def sign_in(self, request: HTTPConnection, secret: str) -> str:
        if (token := await self._holder(secret)) is None:
            raise self._stranger(request, "That token is not known here.")
        self._rate.spend(token.name)
        # One holder's many sign-ins must not push out everyone else's.
        for key in [key for key, each in self._sessions.items() if each.secret == secret][:-20]:
            del self._sessions[key]
        return self._begin(Session(token, secret))

    def sign_out(self, request: HTTPConnection) -> None:
        self._sessions.pop(request.cookies.get(self.cookie, ""), None)

    def _begin(self, session: Session) -> str:
        self._sessions[key := secrets.token_urlsafe()] = session
        if len(self._sessions) > _SESSIONS:
            del self._sessions[next(iter(self._sessions))]
        return key

    async def _holder(self, secret: str) -> ServerToken | None:
        return await self.pool.run(lambda ledger: ledger.access.holder(secret))

    def _stranger(self, request: HTTPConnection, message: str) -> Refused:
        self._guesses.spend(request.client.host if request.client else "")
        return Refused(401, message, {"WWW-Authenticate": "Bearer"})


def matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def site_of(request: HTTPConnection) -> Site:
    site: Site = request.app.state.site
    return site
