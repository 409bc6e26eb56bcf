"""Stores what detection finds: the cases that guards matched or failed on, signals, and findings."""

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
# An invalidated finding is not reported: it will reopen or be resolved, and which is not known yet.
_UNREPORTED = "told {} status AND status != 'invalidated'"


class CaseResult(NamedTuple):
    """The result of testing one guard on one case.

    With an `error`, `matched` is the result of the last test that worked.
    """

    guard: str
    case: Case
    matched: bool
    error: str | None = None


class Cases:
    """The table of results of guards. It keeps only those that matched or failed."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of_facts(self, facts: Iterable[str]) -> list[CaseResult]:
        """Return every guard's stored results for the facts with these ids."""
        return self._results(f"fact {AMONG}", listed(facts))

    def of_guard(self, guard: str) -> list[CaseResult]:
        """Return one guard's stored results for all facts."""
        return self._results("guard = ?", guard)

    def failed(self) -> list[CaseResult]:
        """Return the results whose last test ended in an error."""
        return self._results("error IS NOT NULL")

    def put(self, result: CaseResult) -> None:
        """Store a result that matched or failed. Any other deletes what was stored for its guard and fact."""
        guard, case, matched, error = result
        if matched or error:
            row = (guard, case.fact.id, bool(matched), error, canonical(case))
            self._db.rows(
                """INSERT INTO cases VALUES (?, ?, ?, ?, ?) ON CONFLICT (guard, fact)
                   DO UPDATE SET matched = excluded.matched, error = excluded.error, body = excluded.body""",
                *row,
            )
        else:
            self._db.rows("DELETE FROM cases WHERE guard = ? AND fact = ?", guard, case.fact.id)

    def erase_errors(self, but: Iterable[str]) -> None:
        """Blank the errors, which may quote a guard, of all guards `but` those with these ids."""
        sql = f"UPDATE cases SET error = ? WHERE error IS NOT NULL AND NOT (guard {AMONG})"
        self._db.rows(sql, PURGED, listed(but))

    def _results(self, condition: str, *arguments: object) -> list[CaseResult]:
        rows = self._db.rows(f"SELECT guard, body, matched, error FROM cases WHERE {condition}", *arguments)
        return [
            CaseResult(guard, msgspec.json.decode(body, type=Case), bool(matched), error)
            for guard, body, matched, error in rows
        ]


class SignalTable:
    """The table of signals. A row's `told` column is true once a `watch` has reported it."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, signals: Sequence[Signal], now: datetime) -> None:
        """Store the signals that are new. Delete reported ones older than a week, and any past the limit."""
        rows = [(each.id, now.timestamp(), canonical(each)) for each in signals]
        self._db.many(
            "INSERT INTO signals (id, at, told, body) VALUES (?, ?, FALSE, ?) ON CONFLICT DO NOTHING", rows
        )
        self._db.rows("DELETE FROM signals WHERE at < ? AND told", (now - SIGNAL_AGE).timestamp())
        self._db.rows("DELETE FROM signals WHERE number <= (SELECT max(number) FROM signals) - ?", SIGNALS)

    def set_disposition(self, ids: Iterable[str], disposition: Disposition, note: str) -> None:
        """Record what became of these signals.

        One that becomes `unjudged` is reported again, even if the signal itself already was.
        """
        changed = [replace(each, disposition=disposition, note=note) for each in self.get(ids)]
        self._db.many(
            "UPDATE signals SET body = ?, told = told AND ? WHERE id = ?",
            [(canonical(each), disposition != "unjudged", each.id) for each in changed],
        )

    def erase(self, entry: str, *, guards: bool) -> None:
        """Blank what an analyzer said of an entry's signals, and with `guards` what its guards said."""
        about = self._signals(self._db.HOLDS.format("body"), entry.encode())
        erased = [
            _erased(each) for each in about if (guards if each.guard else each.disposition == "unjudged")
        ]
        self._db.many(
            "UPDATE signals SET body = ? WHERE id = ?", [(canonical(each), each.id) for each in erased]
        )

    def all(self) -> list[Signal]:
        """Return every stored signal, the oldest first."""
        return self._signals("TRUE")

    def get(self, ids: Iterable[str]) -> list[Signal]:
        """Return the stored signals among these ids, the oldest first."""
        return self._signals(f"id {AMONG}", listed(ids))

    def starting_with(self, prefix: str) -> list[str]:
        """Return a few ids whose hash starts with the prefix: enough to tell whether it is unique."""
        return self._db.starting_with("signals", f"signal:sha256:{prefix}")

    def unjudged(self) -> list[Signal]:
        """Return the signals whose investigation could not say whether they matter."""
        return self._signals(self._db.HOLDS.format("body"), b'"disposition":"unjudged"')

    def unreported(self) -> list[Signal]:
        """Return the signals that no `watch` has reported yet."""
        return self._signals("NOT told")

    def mark_reported(self) -> None:
        """Mark every signal as reported by a `watch`."""
        self._db.rows("UPDATE signals SET told = TRUE WHERE NOT told")

    def _signals(self, condition: str, *arguments: object) -> list[Signal]:
        found = self._db.column(f"SELECT body FROM signals WHERE {condition} ORDER BY number", *arguments)
        return [msgspec.json.decode(body, type=Signal) for body in found]


class FindingTable:
    """The table of findings.

    A row's `told` column is the status that a `watch` last reported. Acknowledgements are in the journal, not
    here.
    """

    def __init__(self, database: Database) -> None:
        self._db, self._unreported = database, _UNREPORTED.format(database.DIFFERS)

    def open(self, finding: Finding, signals: Sequence[Signal], dependencies: Iterable[str] = ()) -> None:
        """Store a finding as open, with its signals, in place of closed ones with the same cause.

        It is invalidated when a fact among `dependencies` changes. If a finding with its cause was last
        reported as open, it is not reported again.
        """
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
            [(each, finding.id) for each in dependencies],
        )

    def close(self, finding: Finding, status: FindingStatus, note: str) -> None:
        """Mark a finding as resolved or invalidated, with a note that says why, and drop its dependencies."""
        body = canonical(replace(finding, status=status, note=note))
        self._db.rows("UPDATE findings SET status = ?, body = ? WHERE id = ?", status, body, finding.id)
        self._db.rows("DELETE FROM grounds WHERE finding = ?", finding.id)

    def erase(self, ids: Iterable[str]) -> None:
        """Blank all that these findings say in words, since they may quote a purged entry or its guard."""
        for finding in self.get(ids):
            body = canonical(replace(finding, summary=PURGED, remedies=(), offered_guard=()))
            signals = canonical([_erased(each) for each in self.signals_of(finding)])
            self._db.rows("UPDATE findings SET body = ?, signals = ? WHERE id = ?", body, signals, finding.id)

    def invalidated(self) -> list[Finding]:
        """Return the findings that are invalidated, and so neither open nor resolved."""
        return self._findings(f"told {self._db.DIFFERS} status AND status = 'invalidated'")

    def all(self, *, open_only: bool = False) -> list[Finding]:
        """Return every stored finding, or only the open ones, the oldest first."""
        return self._findings("status = 'open' OR NOT ?", open_only)

    def get(self, ids: Iterable[str]) -> list[Finding]:
        """Return the stored findings among these ids, the oldest first."""
        return self._findings(f"id {AMONG}", listed(ids))

    def signals_of(self, finding: Finding) -> tuple[Signal, ...]:
        """Return a finding's own copy of its signals, which it keeps because it may outlive their rows."""
        found = self._db.column("SELECT signals FROM findings WHERE id = ?", finding.id)
        return msgspec.json.decode(found[0] if found else b"[]", type=tuple[Signal, ...])

    def depending_on(self, dependencies: Iterable[str]) -> list[Finding]:
        """Return the open findings that depend on any of the facts with these ids."""
        return self._findings(
            f"id IN (SELECT finding FROM grounds WHERE ground {AMONG})", listed(dependencies)
        )

    def starting_with(self, prefix: str) -> list[str]:
        """Return a few ids whose hash starts with the prefix: enough to tell whether it is unique."""
        return self._db.starting_with("findings", f"finding:sha256:{prefix}")

    def unreported(self) -> tuple[list[Finding], list[Finding]]:
        """Return the findings that no `watch` has reported: the new ones, and the newly closed ones."""
        new = self._findings(f"{self._unreported} AND coalesce(told, '') != 'open'")
        closed = self._findings(f"{self._unreported} AND told = 'open'")
        return new, closed

    def mark_reported(self) -> None:
        """Mark each finding's status as reported, and delete the oldest closed findings past the limit."""
        if self._db.rows(f"UPDATE findings SET told = status WHERE {self._unreported} RETURNING 1"):
            closed = """SELECT number FROM findings WHERE status != 'open'
                        ORDER BY number DESC LIMIT 1000000 OFFSET ?"""
            self._db.rows(f"DELETE FROM findings WHERE number IN ({closed})", CLOSED_FINDINGS)

    def _findings(self, condition: str, *arguments: object) -> list[Finding]:
        found = self._db.column(f"SELECT body FROM findings WHERE {condition} ORDER BY number", *arguments)
        return [msgspec.json.decode(body, type=Finding) for body in found]


def _erased(signal: Signal) -> Signal:
    """Return a signal without its note, and without its summary if that quotes a guard."""
    return replace(signal, summary=PURGED if signal.guard else signal.summary, note=signal.note and PURGED)
