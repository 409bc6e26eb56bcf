"""Defines the interface to a database. Queries use the SQL that SQLite and PostgreSQL share, with `?`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

from decisis.records.errors import StoreError

AMONG = "IN ?"
"""SQL that tests for membership of a list of any length. Pass the list as `listed(values)`."""


class Unusable(StoreError):
    """The database failed: the disk is full or read-only, or it stayed locked."""


class Damaged(Unusable):
    """The file is not a sound database."""


def listed(values: Iterable[str | int]) -> list[str | int]:
    """Return the values as the argument for AMONG."""
    return list(values)


class Database(ABC):
    """A connection to SQLite or PostgreSQL. Its failures are raised as StoreError."""

    DIFFERS = "IS DISTINCT FROM"
    """The SQL operator for "not equal" that treats NULL as a value."""
    HOLDS = "position(? IN {}) > 0"
    """SQL that tests whether the column put in `{}` contains the bytes passed for `?`."""
    SKIP_LOCKED = ""
    """SQL to end a SELECT with, so that it skips rows which another worker has locked."""

    @abstractmethod
    def rows(self, sql: str, *arguments: Any) -> list[Any]:
        """Run one statement, and return its rows."""

    @abstractmethod
    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement once for each row of arguments."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Return a context that commits when it ends, or rolls back on an error. It may be nested.

        Transactions run one at a time, so a row is never committed after one with a higher number.
        """

    @abstractmethod
    def pinned(self) -> Self:
        """Return another connection, which goes on seeing only what is committed at this moment."""

    @abstractmethod
    def wipe_free_space(self) -> None:
        """Leave as little trace of deleted rows as this database can."""

    @abstractmethod
    def close(self) -> None:
        """Release the connection."""

    @property
    def is_lost(self) -> bool:
        """Whether its file was removed or replaced since it was opened, as `git clean` does."""
        return False

    def verify(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Check the integrity of the database's file, if it is a local one. Raises Damaged."""

    def renumber(self, table: str) -> None:  # noqa: B027 (SQLite does it unasked)
        """Make the table's automatic numbers go on from its highest, after rows were copied in."""

    def column(self, sql: str, *arguments: Any) -> list[Any]:
        """Run one statement, and return the first value of each row."""
        return [row[0] for row in self.rows(sql, *arguments)]

    def starting_with(self, table: str, prefix: str, column: str = "id") -> list[str]:
        """Return up to six values of the column that start with `prefix`: enough to tell if it is unique."""
        sql = f"SELECT DISTINCT {column} FROM {table} WHERE {column} >= ? AND {column} < ? LIMIT 6"
        return self.column(sql, prefix, f"{prefix}~")
