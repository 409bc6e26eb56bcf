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
_SEARCH_PATH = "decisis, public, extensions"
_PGVECTOR_SCHEMA = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
_SETTINGS = {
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
_WITH_TEXT = "journal events entries questions fulltext terms passages analyses findings"


class _BadAddress(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The ledger's address cannot be read",
            remedy="check its parameters, and in a password write @ as %40, / as %2F and % as %25.",
        )


class Connection:
    """One session with the server, opened on first use. Raises InputError for an unreadable address.

    A pooler such as PgBouncer may hand each transaction to another of the server's sessions. So behind one,
    nothing is left on the session: every statement runs in a transaction that carries the settings, no
    statement is prepared, and a transaction stays open for as long as a lock is held.
    """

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
        self._is_pooled = False
        self._pgvector_schema: str | None = None
        # These three are used only behind a pooler.
        self._keeps_session = self._in_transaction = False
        self._after_unlock: list[str] = []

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
                self._raw = self._connect()
            yield self._raw
        except psycopg.Error as error:
            raise self._translated(error) from None

    @contextmanager
    def statement(self) -> Iterator["psycopg.Connection[Any]"]:
        """Yield psycopg's connection as `used` does, ready for a statement that needs the settings."""
        with self.used() as raw:
            if self._is_pooled and not self._in_transaction:
                with self._pooled_transaction(raw):
                    yield raw
            else:
                yield raw

    @contextmanager
    def transaction(self) -> Iterator["psycopg.Connection[Any]"]:
        """Yield psycopg's connection in a transaction, or in a savepoint if one is open."""
        with self.used() as raw, self.holding():
            is_own = self._is_pooled and not self._in_transaction
            with self._pooled_transaction(raw) if is_own else raw.transaction():
                yield raw

    def begin_snapshot(self) -> None:
        """Begin a read-only transaction that sees no later commit, and lasts until `close`."""
        with self.used() as raw:
            raw.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            self._in_transaction = True
            self._configure(raw)

    def run_alone(self, sql: str) -> None:
        """Run a statement that no transaction may hold. Behind a pooler, it waits until the lock is freed."""
        with self.used() as raw:
            if self._keeps_session:
                self._after_unlock.append(sql)
            else:
                raw.execute(sql.encode())

    def find_pgvector(self) -> str | None:
        """Return the schema that pgvector is installed in, if any, and put it on the search path."""
        with self.statement() as raw:
            if self._pgvector_schema is None and (found := raw.execute(_PGVECTOR_SCHEMA).fetchone()):
                self._pgvector_schema = found[0]
                self._configure(raw)
        return self._pgvector_schema

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Wait for the advisory lock `name`, and hold it. The server frees it if this process dies."""
        with self._same_session():
            with self.statement() as raw:
                try:
                    raw.execute("SELECT pg_advisory_lock(%s)", [lock_key(name)])
                except KeyboardInterrupt:
                    raw.close()  # The lock may have been granted just then.
                    raise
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

    def _connect(self) -> "psycopg.Connection[Any]":
        raw = psycopg.connect(**self._options, autocommit=True)
        [(process, self._pgvector_schema)] = raw.execute(f"SELECT pg_backend_pid(), ({_PGVECTOR_SCHEMA})")
        # A pooler greets its clients with a process id of its own making.
        self._is_pooled = process != raw.info.backend_pid
        if self._is_pooled:
            raw.prepare_threshold = None
        else:
            self._configure(raw)
        return raw

    def _configure(self, raw: "psycopg.Connection[Any]") -> None:
        """Apply the settings to the session, or behind a pooler to the open transaction."""
        path = ", ".join(filter(None, (_SEARCH_PATH, self._pgvector_schema)))
        settings = _SETTINGS | {"search_path": path}
        sql = "SELECT set_config(k, v, %s) FROM unnest(%s::text[], %s::text[]) AS given (k, v)"
        raw.execute(sql, (self._is_pooled, list(settings), list(settings.values())))

    @contextmanager
    def _pooled_transaction(self, raw: "psycopg.Connection[Any]") -> Iterator[None]:
        """Run a transaction with the settings. If the session is being kept, the next begins as it ends."""
        chain = " AND CHAIN" if self._keeps_session else ""
        self._in_transaction = True
        try:
            if not chain:
                raw.execute("BEGIN")
            self._configure(raw)
            yield
        except BaseException:
            with suppress(psycopg.OperationalError):  # The session has ended, which rolled it back.
                raw.execute(f"ROLLBACK{chain}".encode())
            raise
        else:
            raw.execute(f"COMMIT{chain}".encode())
        finally:
            self._in_transaction = False

    @contextmanager
    def _same_session(self) -> Iterator[None]:
        """Keep a pooler from taking the session away, by never being outside a transaction.

        If this process dies meanwhile, the pooler ends the session, which frees its locks.
        """
        with self.used() as raw:
            is_needed = self._is_pooled and not self._keeps_session and not self._in_transaction
            if is_needed:
                raw.execute("BEGIN")
        if not is_needed:
            yield
            return
        self._keeps_session = True
        try:
            yield
        finally:
            self._keeps_session = False
            waiting, self._after_unlock = self._after_unlock, []
            with suppress(psycopg.OperationalError):  # The session has ended, and holds nothing.
                raw.execute("ROLLBACK")
        for sql in waiting:
            self.run_alone(sql)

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
        with self._connection.statement() as raw:
            # A prepared plan does not know how long the list is, and may read a whole table.
            cursor = raw.execute(
                _for_psycopg(sql), _storable(arguments), prepare=False if AMONG in sql else None
            )
            return cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement once for each row of arguments."""
        if given := [_storable(row) for row in rows]:
            with self._connection.statement() as raw:
                raw.cursor().executemany(_for_psycopg(sql), given)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a transaction that holds this group's advisory lock.

        Sequence order is not commit order. Without the lock, one transaction could number its rows 5 and
        commit after another has committed 6, and a reader whose cursor is at 6 would never see 5.
        """
        with self._connection.transaction() as raw:
            raw.execute("SELECT pg_advisory_xact_lock(%s)", [lock_key(self._name)])
            yield

    def pinned(self) -> "Postgres":
        """Return a new connection in a read-only transaction, which sees no later commit."""
        connection = Connection(self._connection.url)
        connection.begin_snapshot()
        return Postgres(connection, self._name, owner=True)

    def wipe_free_space(self) -> None:
        """Vacuum the tables that may have held purged text."""
        self._connection.run_alone(f"VACUUM {', '.join(f'decisis.{table}' for table in _WITH_TEXT.split())}")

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
