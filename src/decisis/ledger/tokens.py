"""Manages the tokens that let programs and people into the server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from decisis.readers.statements import clean_text
from decisis.records.access import ROLES, Role, ServerToken
from decisis.records.errors import InputError, NotFound
from decisis.store.store import Store
from decisis.store.tokens import Tokens

_LONGEST_NAME = 80


class Access:
    """A ledger's server tokens."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, name: str, role: Role) -> str:
        """Create a token and return its secret. Only a hash is kept, so it cannot be shown again.

        Raises InputError for a bad role, or a name that is bad or taken.
        """
        name = clean_text(name, "name")
        if role not in ROLES:
            raise InputError(f"A role is one of {', '.join(ROLES)}.")
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(f"A token's name is one line of at most {_LONGEST_NAME} characters.")
        with self._store.writing(), self._tokens(create=True) as tokens:
            assert tokens is not None
            secret = tokens.create(name, role, self._store.now())
        self._store.holdings.add("token", name)
        return secret

    def revoke(self, name: str) -> None:
        """Delete the token with this name. Raises InputError if there is none."""
        name = clean_text(name, "name")
        with self._tokens() as tokens:
            if tokens is None or not tokens.revoke(name):
                raise NotFound(f"No token is named {name!r}", remedy="`decisis token list` shows them.")
        self._store.holdings.remove("token", name)

    def tokens(self) -> list[ServerToken]:
        """Return the name, role and date of every token."""
        with self._tokens() as tokens:
            return tokens.all() if tokens else []

    def holder(self, secret: str) -> ServerToken | None:
        """Return the token that has this secret, or None."""
        with self._tokens() as tokens:
            return tokens.holder(secret) if tokens else None

    @contextmanager
    def _tokens(self, *, create: bool = False) -> Iterator[Tokens | None]:
        if (tokens := self._store.open_tokens(create=create)) is None:
            yield None
            return
        with closing(tokens.database):
            yield tokens
