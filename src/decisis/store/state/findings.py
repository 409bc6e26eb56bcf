"""What detection records: the cases that guards matched or failed on, signals, and findings."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from decisis.records.system.graph import canonical
from decisis.records.system.signals import Case, Disposition, Finding, FindingStatus, Signal
from decisis.replay.drafts import PURGED
from decisis.store.database import AMONG, Database, listed

SIGNAL_AGE = timedelta(days=7)
SIGNALS = 50_000
CLOSED_FINDINGS = 10_000
# An invalidated finding is about to come back or to be resolved, and neither is known yet.
_UNTOLD = "told {} status AND status != 'invalidated'"


class Tested(NamedTuple):
    """With an `error`, `matched` is what the last test that worked had found."""

    guard: str
    case: Case
    matched: bool
    error: str | None = None


class Cases:
    def __init__(self, database: Database) -> None:
        self._db = database

    def about(self, facts: Iterable[str]) -> list[Tested]:
        return self._tested(f"fact {AMONG}", listed(facts))

    def of(self, guard: str) -> list[Tested]:
        return self._tested("guard = ?", guard)

    def failed(self) -> list[Tested]:
        return self._tested("error IS NOT NULL")

    def put(self, tested: Tested) -> None:
        guard, case, matched, error = tested
        if matched or error:
            row = (guard, case.fact.id, bool(matched), error, canonical(case))
            self._db.rows(
                """INSERT INTO cases VALUES (?, ?, ?, ?, ?) ON CONFLICT (guard, fact)
                   DO UPDATE SET matched = excluded.matched, error = excluded.error, body = excluded.body""",
                *row,
            )
        else:
            self._db.rows("DELETE FROM cases WHERE guard = ? AND fact = ?", guard, case.fact.id)

    def _tested(self, condition: str, *arguments: object) -> list[Tested]:
        rows = self._db.rows(f"SELECT guard, body, matched, error FROM cases WHERE {condition}", *arguments)
        return [
            Tested(guard, msgspec.json.decode(body, type=Case), bool(m), error)
            for guard, body, m, error in rows
        ]


class SignalTable:
    """A signal is `told` once a `watch` has returned it."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, signals: Sequence[Signal], now: datetime) -> None:
        rows = [(each.id, now.timestamp(), canonical(each)) for each in signals]
        self._db.many(
            "INSERT INTO signals (id, at, told, body) VALUES (?, ?, FALSE, ?) ON CONFLICT DO NOTHING", rows
        )
        self._db.rows("DELETE FROM signals WHERE at < ? AND told", (now - SIGNAL_AGE).timestamp())
        self._db.rows("DELETE FROM signals WHERE number <= (SELECT max(number) FROM signals) - ?", SIGNALS)

    def dispose(self, ids: Iterable[str], disposition: Disposition, note: str) -> None:
        """That one could not be judged is news, even if the signal was not."""
        changed = [replace(each, disposition=disposition, note=note) for each in self.get(ids)]
        self._db.many(
            "UPDATE signals SET body = ?, told = told AND ? WHERE id = ?",
            [(canonical(each), disposition != "unjudged", each.id) for each in changed],
        )

    def all(self) -> list[Signal]:
        return self._signals("TRUE")

    def get(self, ids: Iterable[str]) -> list[Signal]:
        return self._signals(f"id {AMONG}", listed(ids))

    def starting_with(self, prefix: str) -> list[str]:
        return self._db.starting_with("signals", f"signal:sha256:{prefix}")

    def unjudged(self) -> list[Signal]:
        return self._signals(self._db.HOLDS.format("body"), b'"disposition":"unjudged"')

    def untold(self) -> list[Signal]:
        return self._signals("NOT told")

    def tell(self) -> None:
        self._db.rows("UPDATE signals SET told = TRUE WHERE NOT told")

    def _signals(self, condition: str, *arguments: object) -> list[Signal]:
        found = self._db.column(f"SELECT body FROM signals WHERE {condition} ORDER BY number", *arguments)
        return [msgspec.json.decode(body, type=Signal) for body in found]


class FindingTable:
    """`told` is the status that a `watch` last reported. Acknowledgements are in the journal, not here."""

    def __init__(self, database: Database) -> None:
        self._db, self._untold = database, _UNTOLD.format(database.DIFFERS)

    def open(self, finding: Finding, signals: Sequence[Signal], grounds: Iterable[str] = ()) -> None:
        """It is invalidated when one of its `grounds` changes. One that continues another is not news."""
        known = self._db.rows("SELECT 1 FROM findings WHERE cause = ? AND told = 'open'", finding.cause)
        told = "open" if known else None
        self._db.rows(
            "DELETE FROM findings WHERE cause = ? AND status != 'open' OR id = ?", finding.cause, finding.id
        )
        row = (finding.id, finding.cause, told, canonical(signals), canonical(finding))
        self._db.rows(
            "INSERT INTO findings (id, cause, status, told, signals, body) VALUES (?, ?, 'open', ?, ?, ?)",
            *row,
        )
        self._db.many(
            "INSERT INTO grounds VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(each, finding.id) for each in grounds],
        )

    def close(self, finding: Finding, status: FindingStatus, note: str) -> None:
        body = canonical(replace(finding, status=status, note=note))
        self._db.rows("UPDATE findings SET status = ?, body = ? WHERE id = ?", status, body, finding.id)
        self._db.rows("DELETE FROM grounds WHERE finding = ?", finding.id)

    def erase(self, ids: Iterable[str]) -> None:
        """An analyzer's words may quote a purged entry."""
        erased = [replace(each, summary=PURGED, offered_guard=()) for each in self.get(ids)]
        self._db.many(
            "UPDATE findings SET body = ? WHERE id = ?", [(canonical(each), each.id) for each in erased]
        )

    def invalidated(self) -> list[Finding]:
        return self._findings(f"told {self._db.DIFFERS} status AND status = 'invalidated'")

    def all(self, *, open_only: bool = False) -> list[Finding]:
        return self._findings("status = 'open' OR NOT ?", open_only)

    def get(self, ids: Iterable[str]) -> list[Finding]:
        return self._findings(f"id {AMONG}", listed(ids))

    def signals_of(self, finding: Finding) -> tuple[Signal, ...]:
        """A finding keeps its own, since it may outlive them."""
        found = self._db.column("SELECT signals FROM findings WHERE id = ?", finding.id)
        return msgspec.json.decode(found[0] if found else b"[]", type=tuple[Signal, ...])

    def resting_on(self, grounds: Iterable[str]) -> list[Finding]:
        return self._findings(f"id IN (SELECT finding FROM grounds WHERE ground {AMONG})", listed(grounds))

    def starting_with(self, prefix: str) -> list[str]:
        return self._db.starting_with("findings", f"finding:sha256:{prefix}")

    def untold(self) -> tuple[list[Finding], list[Finding]]:
        """Those that are new, and the known ones that have closed."""
        return self._findings(f"{self._untold} AND coalesce(told, '') != 'open'"), self._findings(
            f"{self._untold} AND told = 'open'"
        )

    def tell(self) -> None:
        if self._db.rows(f"UPDATE findings SET told = status WHERE {self._untold} RETURNING 1"):
            closed = """SELECT number FROM findings WHERE status != 'open'
                        ORDER BY number DESC LIMIT 1000000 OFFSET ?"""
            self._db.rows(f"DELETE FROM findings WHERE number IN ({closed})", CLOSED_FINDINGS)

    def _findings(self, condition: str, *arguments: object) -> list[Finding]:
        found = self._db.column(f"SELECT body FROM findings WHERE {condition} ORDER BY number", *arguments)
        return [msgspec.json.decode(body, type=Finding) for body in found]
