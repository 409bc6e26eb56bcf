"""Stores the record of each investigation, and which signals were lately found harmless."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from decisis.store.database import AMONG, Database, listed
from decisis.store.state.findings import SIGNAL_AGE


class Analyses:
    """The table of analyses.

    Each is filed under its subjects: its signals, its finding, and the entries that it quotes.
    """

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, body: bytes, subjects: Iterable[str], now: datetime) -> None:
        """Store an encoded analysis, and delete those older than a week that no finding refers to."""
        [number] = self._db.column(
            "INSERT INTO analyses (at, body) VALUES (?, ?) RETURNING number", now.timestamp(), body
        )
        self._db.many(
            "INSERT INTO analysed VALUES (?, ?) ON CONFLICT DO NOTHING", [(each, number) for each in subjects]
        )
        needed = "SELECT analysis FROM findings JOIN analysed ON subject = id"
        self._delete(f"at < ? AND number NOT IN ({needed})", (now - SIGNAL_AGE).timestamp())

    def add_unfinished(self, now: datetime) -> None:
        """Store an empty analysis for one that failed or went out of date while it ran.

        It cost as much as any other, and so counts against the budget.
        """
        self.add(b"", (), now)

    def latest(self, subject: str) -> bytes | None:
        """Return the newest encoded analysis of a signal, a finding or an entry, if there is one."""
        sql = """SELECT body FROM analysed JOIN analyses ON number = analysis
                 WHERE subject = ? ORDER BY number DESC LIMIT 1"""
        return next(iter(self._db.column(sql, subject)), None)

    def count_in_last_hour(self, now: datetime) -> int:
        """Return how many analyses count against the hourly budget.

        Those dated up to an hour ahead count too, since clocks may differ.
        """
        since = (now - timedelta(hours=1)).timestamp()
        return int(
            self._db.column("SELECT count(*) FROM analyses WHERE at > ? AND at < ?", since, since + 7200)[0]
        )

    def forget(self, entry: str) -> list[str]:
        """Delete the analyses that are filed under an entry or mention it, and return all their subjects."""
        filed = "number IN (SELECT analysis FROM analysed WHERE subject = ?)"
        return self._delete(f"{filed} OR {self._db.HOLDS.format('body')}", entry, entry.encode())

    def mark_harmless(self, keys: Iterable[str], now: datetime) -> None:
        """Remember for an hour that the signals with these duplicate keys were found harmless."""
        self._db.rows("DELETE FROM cleared WHERE at <= ?", (now - timedelta(hours=1)).timestamp())
        self._db.many(
            "INSERT INTO cleared VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET at = excluded.at",
            [(key, now.timestamp()) for key in keys],
        )

    def harmless_in_last_hour(self, keys: Iterable[str], now: datetime) -> set[str]:
        """Return those of the duplicate keys that were marked harmless within the last hour."""
        sql = f"SELECT key FROM cleared WHERE key {AMONG} AND at > ?"
        return set(self._db.column(sql, listed(keys), (now - timedelta(hours=1)).timestamp()))

    def _delete(self, condition: str, *arguments: object) -> list[str]:
        """Delete the analyses that meet an SQL condition, and return their subjects."""
        gone = self._db.column(f"DELETE FROM analyses WHERE {condition} RETURNING number", *arguments)
        return self._db.column(f"DELETE FROM analysed WHERE analysis {AMONG} RETURNING subject", listed(gone))
