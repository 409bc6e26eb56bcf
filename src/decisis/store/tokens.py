"""Stores the server's access tokens. Only their hashes are kept, and never in the journal."""

import hashlib
import secrets
from datetime import datetime

from decisis.records.access import Role, ServerToken
from decisis.records.errors import InputError
from decisis.store.database import Database

VERSION = 1
SCHEMA = """
CREATE TABLE tokens (
    name TEXT PRIMARY KEY, role TEXT NOT NULL, created_at TEXT NOT NULL, hash TEXT NOT NULL UNIQUE
)
"""


class Tokens:
    """The table of access tokens, each with a name and a role."""

    def __init__(self, database: Database) -> None:
        self.database = self._db = database

    def create(self, name: str, role: Role, now: datetime) -> str:
        """Make a token, and return its secret. Raises InputError if the name is taken."""
        secret = f"decisis_{secrets.token_urlsafe(32)}"
        sql = "INSERT INTO tokens VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1"
        if not self._db.rows(sql, name, role, now.isoformat(), _hash(secret)):
            raise InputError(
                f"A token is already named {name!r}", remedy="revoke it first, or choose another name."
            )
        return secret

    def revoke(self, name: str) -> bool:
        """Delete the token with this name, and return whether there was one."""
        return bool(self._db.rows("DELETE FROM tokens WHERE name = ? RETURNING 1", name))

    def all(self) -> list[ServerToken]:
        """Return every token, in order of name."""
        return self._tokens("TRUE")

    def holder(self, secret: str) -> ServerToken | None:
        """Return the token that has this secret, or None."""
        return next(iter(self._tokens("hash = ?", _hash(secret))), None)

    def _tokens(self, condition: str, *arguments: object) -> list[ServerToken]:
        sql = f"SELECT name, role, created_at FROM tokens WHERE {condition} ORDER BY name"
        return [
            ServerToken(name, role, datetime.fromisoformat(at))
            for name, role, at in self._db.rows(sql, *arguments)
        ]


def _hash(secret: str) -> str:
    """Return the secret's SHA-256. A token has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
