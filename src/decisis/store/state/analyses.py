"""The record of the investigations that were made."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from decisis.store.database import AMONG, Database, listed
from decisis.store.state.findings import SIGNAL_AGE


class Analyses:
    """Each is filed under its subjects: its signals, its finding, and the entries that it quotes."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, body: bytes, subjects: Iterable[str], now: datetime) -> None:
        [number] = self._db.column(
            "INSERT INTO analyses (at, body) VALUES (?, ?) RETURNING number", now.timestamp(), body
        )
        self._db.many(
            "INSERT INTO analysed VALUES (?, ?) ON CONFLICT DO NOTHING", [(each, number) for each in subjects]
        )
        needed = "SELECT analysis FROM findings JOIN analysed ON subject = id"
        self._delete(f"at < ? AND number NOT IN ({needed})", (now - SIGNAL_AGE).timestamp())

    def add_fruitless(self, now: datetime) -> None:
        """One that failed or was overtaken has cost as much, and so counts against the budget."""
        self.add(b"", (), now)

    def latest(self, subject: str) -> bytes | None:
        sql = """SELECT body FROM analysed JOIN analyses ON number = analysis
                 WHERE subject = ? ORDER BY number DESC LIMIT 1"""
        return next(iter(self._db.column(sql, subject)), None)

    def in_last_hour(self, now: datetime) -> int:
        since = (now - timedelta(hours=1)).timestamp()
        return int(
            self._db.column("SELECT count(*) FROM analyses WHERE at > ? AND at < ?", since, since + 7200)[0]
        )

    def forget(self, subject: str) -> list[str]:
        """Returns all the subjects of what was forgotten."""
        return self._delete("number IN (SELECT analysis FROM analysed WHERE subject = ?)", subject)

    def clear(self, keys: Iterable[str], now: datetime) -> None:
        """These were found harmless."""
        self._db.rows("DELETE FROM cleared WHERE at <= ?", (now - timedelta(hours=1)).timestamp())
        self._db.many(
            "INSERT INTO cleared VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET at = excluded.at",
            [(key, now.timestamp()) for key in keys],
        )

    def cleared_in_last_hour(self, keys: Iterable[str], now: datetime) -> set[str]:
        sql = f"SELECT key FROM cleared WHERE key {AMONG} AND at > ?"
        return set(self._db.column(sql, listed(keys), (now - timedelta(hours=1)).timestamp()))

    def _delete(self, condition: str, *arguments: object) -> list[str]:
        gone = self._db.column(f"DELETE FROM analyses WHERE {condition} RETURNING number", *arguments)
        return self._db.column(f"DELETE FROM analysed WHERE analysis {AMONG} RETURNING subject", listed(gone))
