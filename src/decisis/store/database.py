"""What the tables need of a database. Their SQL is what SQLite and PostgreSQL share, with `?` for values."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

from decisis.records.errors import StoreError

AMONG = "IN ?"
"""Tests against a list of any length, passed as `listed(values)`."""


class Unusable(StoreError):
    """The database failed: the disk is full or read-only, or it stayed locked."""


class Damaged(Unusable):
    """The file is not a sound database."""


def listed(values: Iterable[str | int]) -> list[str | int]:
    return list(values)


class Database(ABC):
    DIFFERS = "IS DISTINCT FROM"
    HOLDS = "position(? IN {}) > 0"
    """Whether a column of bytes holds some others."""
    SKIP_LOCKED = ""
    """Ends a SELECT that must pass over rows which another worker is taking."""

    @abstractmethod
    def rows(self, sql: str, *arguments: Any) -> list[Any]: ...

    @abstractmethod
    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """They take turns, so what one numbers is never committed after a higher number. They nest."""

    @abstractmethod
    def pinned(self) -> Self:
        """Another connection, which sees only what is committed at this moment."""

    @abstractmethod
    def wipe_free_space(self) -> None:
        """Leave as little trace of deleted rows as this database can."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def is_lost(self) -> bool:
        """Whether its file was removed or replaced since it was opened, as `git clean` does."""
        return False

    def verify(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Raises Damaged."""

    def renumber(self, table: str) -> None:  # noqa: B027 (SQLite does it unasked)
        """After rows were copied in with their numbers, go on counting from the highest."""

    def column(self, sql: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *arguments)]

    def starting_with(self, table: str, prefix: str, column: str = "id") -> list[str]:
        """Enough to tell whether a prefix is unique."""
        sql = f"SELECT DISTINCT {column} FROM {table} WHERE {column} >= ? AND {column} < ? LIMIT 6"
        return self.column(sql, prefix, f"{prefix}~")
