"""Connects to PostgreSQL, and turns its failures into StoreErrors that never hold the password."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from decisis.records.errors import InputError, StoreError, Unreachable
from decisis.store.database import AMONG, Database, Unusable

_DEFAULTS = {"connect_timeout": "10", "application_name": "decisis", "keepalives_idle": "30"}
_SETTINGS = {
    "search_path": "decisis, public, extensions",
    "lock_timeout": "10min",
    "jit": "off",
    "client_min_messages": "error",
    # The server finds a dead machine within a minute, and frees its locks for the next in line.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "hnsw.iterative_scan": "relaxed_order",
    "hnsw.ef_search": "100",
}


class _BadAddress(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The ledger's address cannot be read",
            remedy="check its parameters, and in a password write @ as %40, / as %2F and % as %25.",
        )


class Connection:
    """One session with the server, opened on first use. Raises InputError for an unreadable address."""

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            raise _BadAddress() from None  # The library's message quotes the address.
        host, port, name = (str(given.get(key) or "") for key in ("host", "port", "dbname"))
        # With an unescaped @ or / in it, part of the password is taken for one of these.
        if "@" in host + name or not all(each.isdigit() for each in port.split(",") if each):
            raise _BadAddress()
        self.url, self.place = url, f"postgresql://{host}{':' if port else ''}{port}/{name}"
        self._options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "utf8"}
        self._raw: psycopg.Connection[Any] | None = None
        self._locks_held = 0

    def close(self) -> None:
        """End the session, which frees its locks."""
        if self._raw:
            self._raw.close()

    def revive(self) -> None:
        """Drop a dead session, so that the next use connects again, as after a restart of the server.

        It does nothing while a lock is held: the lock went with the session, so the work must fail.
        """
        if self._raw and not self._locks_held:
            try:
                self._raw.execute("SELECT 1")
            except psycopg.OperationalError:
                self._raw.close()
                self._raw = None

    @contextmanager
    def used(self) -> Iterator["psycopg.Connection[Any]"]:
        """Yield psycopg's connection, connecting if need be, and raise its errors as StoreError."""
        try:
            if self._raw is None:
                raw = psycopg.connect(**self._options, autocommit=True)
                sql = "SELECT set_config(k, v, false) FROM unnest(%s::text[], %s::text[]) AS given (k, v)"
                raw.execute(sql, (list(_SETTINGS), list(_SETTINGS.values())))
                self._raw = raw
            yield self._raw
        except psycopg.Error as error:
            raise self._translated(error) from None

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Wait for the advisory lock `name`, and hold it. The server frees it if this process dies."""
        with self.used() as raw:
            raw.execute("SELECT pg_advisory_lock(%s)", [lock_key(name)])
        try:
            with self.holding():
                yield
        finally:
            with suppress(psycopg.OperationalError):  # The session has ended, and its lock with it.
                raw.execute("SELECT pg_advisory_unlock(%s)", [lock_key(name)])

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Note that a lock is held, so that `revive` leaves the session alone meanwhile."""
        self._locks_held += 1
        try:
            yield
        finally:
            self._locks_held -= 1

    def _translated(self, error: psycopg.Error) -> StoreError:
        reason = (str(error).strip().splitlines() or ["no reason was given"])[0].rpartition("failed: ")[2]
        reason = " ".join(reason.removeprefix("FATAL:").split()).rstrip(".")
        if password := self._options.get("password"):
            reason = reason.replace(password, "…")
        if self._raw is None:
            return Unreachable(
                f"Cannot connect to {self.place}: {reason}", remedy="check the server and the address."
            )
        if self._raw.closed:
            return Unreachable(f"The connection to {self.place} was lost: {reason}.")
        return Unusable(f"Cannot use {self.place}: {reason}.")


def lock_key(name: str) -> int:
    """Return the number of the advisory lock `name`. Its high bits set it apart from other programs'."""
    return zlib.crc32(b"decisis") << 31 | zlib.crc32(name.encode()) >> 1


class Postgres(Database):
    """One group of tables on a connection. Transactions with the same `name` run one at a time."""

    SKIP_LOCKED = "FOR UPDATE SKIP LOCKED"

    def __init__(self, connection: Connection, name: str, *, owner: bool = False) -> None:
        self._connection, self._name, self._owner = connection, name, owner

    def close(self) -> None:
        """Close the connection if this object is its `owner`."""
        if self._owner:
            self._connection.close()

    def rows(self, sql: str, *arguments: Any) -> list[Any]:
        """Run one statement, and return its rows."""
        with self._connection.used() as raw:
            # A prepared plan does not know how long the list is, and may read a whole table.
            cursor = raw.execute(
                _for_psycopg(sql), _storable(arguments), prepare=False if AMONG in sql else None
            )
            return cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement once for each row of arguments."""
        if given := [_storable(row) for row in rows]:
            with self._connection.used() as raw:
                raw.cursor().executemany(_for_psycopg(sql), given)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a transaction that holds this group's advisory lock.

        Sequence order is not commit order. Without the lock, one transaction could number its rows 5 and
        commit after another has committed 6, and a reader whose cursor is at 6 would never see 5.
        """
        with self._connection.used() as raw, self._connection.holding(), raw.transaction():
            raw.execute("SELECT pg_advisory_xact_lock(%s)", [lock_key(self._name)])
            yield

    def pinned(self) -> "Postgres":
        """Return a new connection in a read-only transaction, which sees no later commit."""
        other = Postgres(Connection(self._connection.url), self._name, owner=True)
        other.rows("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        other.rows("SELECT 1")
        return other

    def wipe_free_space(self) -> None:
        """Vacuum the tables that may have held purged text."""
        self.rows("VACUUM journal, events, entries, questions, fulltext, terms, passages, analyses, findings")

    def renumber(self, table: str) -> None:
        """Make each identity column of the table go on from its highest value."""
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attidentity != ''"
        for column in self.column(sql, table):
            highest = f"(SELECT coalesce(max({column}), 0) + 1 FROM {table})"
            self.rows(f"SELECT setval(pg_get_serial_sequence(?, ?), {highest}, false)", table, column)


@lru_cache(maxsize=1024)
def _for_psycopg(sql: str) -> str:
    return sql.replace(AMONG, "= ANY (?)").replace("%", "%%").replace("?", "%s")


def _storable(values: Sequence[Any]) -> list[Any]:
    """Return the values with NUL replaced, since PostgreSQL's text cannot hold it.

    What users wrote is kept as bytes, so only keys are affected.
    """
    return [
        _storable(each) if type(each) is list else each.replace("\0", "\ufffd") if type(each) is str else each
        for each in values
    ]
