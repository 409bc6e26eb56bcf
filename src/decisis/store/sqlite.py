"""Opens and queries one SQLite file, and turns its failures into StoreErrors."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from decisis.records.errors import NewerFormat, StoreError, cause
from decisis.store.database import AMONG, Damaged, Database, Unusable

_BUSY_SECONDS = 120.0
_OLDEST_SQLITE = (3, 35)
"""The first version with RETURNING, which is the newest feature that the queries use."""


class Sqlite(Database):
    """A SQLite database, in a file or in memory.

    Unless it has a `loss`, it can be rebuilt: a file in an older format is emptied, and a damaged one
    replaced.
    """

    DIFFERS = "IS NOT"
    HOLDS = "instr({}, ?)"

    def __init__(self, path: Path | None, schema: str, version: int, *, loss: str | None = None) -> None:
        """Open the file, or with no path a database in memory, and create the schema. Raises StoreError.

        Give `loss` for a file that cannot be rebuilt. It tells the user what to do after deleting a damaged
        one.
        """
        self.path, self._schema, self._version, self._loss = path, schema, version, loss
        try:
            self._open()
        except Damaged:
            if loss:
                raise
            self.replace()

    @classmethod
    def open_existing(cls, path: Path, version: int) -> "Sqlite":
        """Open a file for a hook, which cannot wait. Raises StoreError at once if it is locked.

        Nothing is created or mended, so a file that is missing, damaged or of another version is an error
        too.
        """
        database = cls.__new__(cls)
        database.path, database._loss = path, None
        database._connect(f"{path.as_uri()}?mode=rw", busy_seconds=0.1)
        try:
            if database.column("PRAGMA user_version")[0] != version:
                raise Unusable(f"{path} was made by another version of decisis.")
        except StoreError:
            database.close()
            raise
        return database

    @property
    def is_lost(self) -> bool:
        """Whether the file was removed or replaced since it was opened."""
        return self._identity() != self._opened_as

    def _identity(self) -> int | None:
        try:
            return self.path.stat().st_ino if self.path else None
        except OSError:
            return None

    def replace(self) -> None:
        """Delete the file, and open an empty one in its place."""
        self.close()
        try:
            for suffix in ("-wal", "-shm", "") if self.path else ():
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
        except OSError as error:
            raise Unusable(f"Cannot replace {self.path}: {cause(error)}.") from error
        self._open()

    def close(self) -> None:
        """Close the connection."""
        self._connection.close()

    def rows(self, sql: str, *arguments: Any) -> list[Any]:
        """Run one statement, and return its rows. Lists for AMONG are passed as JSON."""
        if AMONG in sql:
            sql = sql.replace(AMONG, "IN (SELECT value FROM json_each(?))")
            arguments = tuple(json.dumps(each) if type(each) is list else each for each in arguments)
        try:
            return self._connection.execute(sql, arguments).fetchall()
        except sqlite3.Error as error:
            raise self._translated(error) from error

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement once for each row of arguments."""
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._translated(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, and commit at the end. A nested transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def pinned(self) -> "Sqlite":
        """Return a second connection in a read transaction.

        Without a write-ahead log that would keep writers out, so it is then to a copy in memory.
        """
        other = Sqlite(self.path, self._schema, self._version, loss=self._loss)
        if self.path is None:
            self._connection.backup(other._connection)
        elif not other._has_wal():
            with closing(other) as file:
                other = Sqlite(None, self._schema, self._version)
                try:
                    file._connection.backup(other._connection)
                except sqlite3.Error as error:
                    raise self._translated(error) from error
        other.rows("BEGIN")
        other.rows("SELECT count(*) FROM sqlite_master")
        return other

    def verify(self) -> None:
        """Run SQLite's quick integrity check. Raises Damaged."""
        if self.column("PRAGMA quick_check(1)") != ["ok"]:
            raise self._damaged("it fails its integrity check")

    def wipe_free_space(self) -> None:
        """Rewrite the file and empty its write-ahead log. Raises StoreError if a reader prevents that."""
        self.rows("VACUUM")
        if self.path and self.column("PRAGMA wal_checkpoint(TRUNCATE)")[0]:
            raise StoreError(
                f"Another process is reading {self.path}", remedy="stop it and run the command again."
            )

    def _connect(self, uri: str, busy_seconds: float) -> None:
        _check_version()
        try:
            self._connection = sqlite3.connect(
                uri, uri=True, timeout=busy_seconds, isolation_level=None, check_same_thread=False
            )
            self._opened_as = self._identity()
        except sqlite3.Error as error:
            raise self._translated(error) from error

    def _open(self) -> None:
        self._connect(self.path.absolute().as_uri() if self.path else ":memory:", _BUSY_SECONDS)
        try:
            self._prepare()
        except StoreError:
            self.close()
            raise

    def _prepare(self) -> None:
        """Check the file's format, and create the schema if the file is new or older."""
        if (found := self.column("PRAGMA user_version")[0]) > self._version:
            raise NewerFormat(str(self.path), found, self._version)
        self.rows("PRAGMA secure_delete = ON")
        if on_network := self._is_on_network():
            self._leave_wal()
        else:
            self.rows("PRAGMA synchronous = NORMAL")
            self.rows("PRAGMA mmap_size = 268435456")
        if found == self._version:
            return
        if found and self._loss:
            raise StoreError(f"{self.path} is in format {found}, which this decisis cannot migrate.")
        if not on_network:
            self._use_wal()
        with self.transaction():
            if self.column("PRAGMA user_version")[0] == self._version:
                return
            # Virtual tables first: dropping one drops the tables behind it.
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            for name in self.column(f"{tables} ORDER BY rootpage"):
                self.rows(f'DROP TABLE IF EXISTS "{name}"')
            for statement in self._schema.split(";"):
                self.rows(statement)
            self.rows(f"PRAGMA user_version = {self._version}")

    def _is_on_network(self) -> bool:
        if self.path is None:
            return False
        from decisis.store.file_systems import is_on_network

        return is_on_network(self.path.parent)

    def _has_wal(self) -> bool:
        return self.column("PRAGMA journal_mode") == ["wal"]

    def _leave_wal(self) -> None:
        """Switch to a rollback journal, which needs no shared memory. An open file is left for next time."""
        try:
            self._connection.execute("PRAGMA journal_mode = DELETE").fetchall()
        except sqlite3.Error as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise self._translated(error) from error

    def _use_wal(self) -> None:
        """Switch to write-ahead logging, retrying while the file is busy.

        The switch ignores the busy timeout, and processes may start together.
        """
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.Error as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise self._translated(error) from error
                time.sleep(0.01)

    def _damaged(self, why: str) -> Damaged:
        return Damaged(
            f"{self.path} is damaged ({why})", remedy=f"delete it, and {self._loss or 'it will be rebuilt'}."
        )

    def _translated(self, error: sqlite3.Error) -> StoreError:
        if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._damaged(str(error))
        return Unusable(f"Cannot use {self.path or 'the index'}: {error}.")


def _check_version() -> None:
    """Raise StoreError if SQLite is too old. Not Unusable, which callers meet by working in memory."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        found, needed = (".".join(map(str, each)) for each in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise StoreError(
            f"This Python has SQLite {found}, but decisis needs {needed} or later",
            remedy="upgrade the system's SQLite, or install decisis with a Python that has a newer one.",
        )


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
