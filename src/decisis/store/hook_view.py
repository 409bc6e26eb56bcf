"""Reads the little that a hook needs from the index, without the record classes, which are slow to import."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from decisis.records.errors import StoreError
from decisis.store import stamps
from decisis.store.database import AMONG, Database, listed
from decisis.store.index import schema
from decisis.store.index.fulltext import FullText
from decisis.store.sqlite import Sqlite
from decisis.store.state.acknowledgements import acknowledged_causes
from decisis.text.globs import governs

AMENDED = "Amended on"
_MAX_FILES_BEHIND = 25


class EntrySummary(NamedTuple):
    """What a hook tells an agent of an entry. `claims` are those that bind, without the title."""

    id: str
    title: str
    claims: list[str]
    source: str
    decided_on: str | None
    status: str
    contested: bool
    partly_superseded_by: list[str]
    amended_by: list[str]


class OpenItem(NamedTuple):
    """An open question or finding. `about` is a question's reason, or a finding's summary."""

    id: str
    kind: str
    about: str
    entries: list[str]


class HookView:
    """Read-only look-ups of entries, questions and findings, for briefing an agent."""

    def __init__(self, index: Database, fulltext: FullText, open_findings: Callable[[], list[bytes]]) -> None:
        self._db, self._open_findings = index, open_findings
        self.fulltext = fulltext

    def standing(self, numbers: Iterable[int]) -> dict[int, EntrySummary]:
        """Return those of the entries with these row numbers that stand, by number."""
        sql = f"SELECT number, state FROM entries WHERE number {AMONG} AND stands ORDER BY number"
        return {number: _summary(body) for number, body in self._db.rows(sql, listed(numbers))}

    def get(self, ids: Iterable[str]) -> dict[str, EntrySummary]:
        """Return the entries with these ids, by id, whether or not they stand."""
        rows = self._db.rows(f"SELECT id, state FROM entries WHERE id {AMONG}", listed(ids))
        return {key: _summary(body) for key, body in rows}

    def governing(self, refs: list[str]) -> list[EntrySummary]:
        """Return up to 200 standing entries whose globs govern any of the files, narrowest globs first."""
        rows = self._db.rows("SELECT number, paths FROM entries WHERE paths IS NOT NULL AND stands = TRUE")
        fitting = {paths for paths in {paths for _, paths in rows} if governs(paths.split("\n"), refs)}
        glob_length = {number: min(map(len, paths.split("\n"))) for number, paths in rows if paths in fitting}
        found = self.standing(sorted(glob_length, key=lambda number: -glob_length[number])[:200])
        return [found[number] for number in sorted(found, key=lambda number: -glob_length[number])]

    def questions(self) -> list[OpenItem]:
        """Return the open questions, newest first."""
        states = map(json.loads, self._db.column("SELECT state FROM questions WHERE phase = 'open'"))
        asks = [state["ask"] for state in sorted(states, key=lambda state: state["order"], reverse=True)]
        return [OpenItem(ask["question"], ask["kind"], ask.get("reason", ""), ask["entries"]) for ask in asks]

    def findings(self) -> list[OpenItem]:
        """Return the open findings that nobody has acknowledged, newest first."""
        if not (found := [json.loads(body) for body in self._open_findings()]):
            return []
        accepted = acknowledged_causes(self._db)
        return [
            OpenItem(each["id"].rpartition(":")[2][:8], each["severity"], each["summary"], each["entries"])
            for each in found
            if each["cause"] not in accepted
        ]

    def count_statements(self, status: str) -> int:
        """Return how many statements have this status."""
        sql = "SELECT count(*) FROM entries WHERE kind = 'statement' AND status = ?"
        return int(self._db.column(sql, status)[0])


def changed_paths(
    index: Database, stamp_of: Callable[[str], str], names_in: Callable[[str], str]
) -> Iterator[str]:
    """Yield the files that may have changed since they were read, and the folders that may hold new ones."""
    for ref, old in index.rows("SELECT ref, stamp FROM readings"):
        if old != stamps.LISTED and (not old or stamp_of(ref) != old):
            yield ref
    for ref, old, names in index.rows("SELECT ref, stamp, names FROM watched"):
        if (not old or stamp_of(ref) != old) and (not names or names_in(ref) != names):
            yield ref


def files_behind(folder: Path, stamp_of: Callable[[str], str], names_in: Callable[[str], str]) -> int:
    """Return how many journal files, tracked files and followed folders the index is behind by.

    Raises StoreError at once if the index is locked or damaged.
    """
    names = stamps.journal_names(folder)
    with _index_in(folder) as index:
        if index is None:
            return len(names)
        known = set(index.column("SELECT name FROM journal_files"))
        return len(names ^ known) + len(list(changed_paths(index, stamp_of, names_in)))


def refuse_rebuilding(folder: Path, behind: int) -> None:
    """Raise StoreError if the index is missing, or too far behind for a hook to bring up to date in time."""
    if behind > _MAX_FILES_BEHIND or (behind and not (folder / stamps.INDEX).exists()):
        raise StoreError(
            "Its index is out of date", remedy="any decisis command, such as `decisis list`, renews it."
        )


@contextmanager
def open_hook_view(folder: Path) -> Iterator[HookView | None]:
    """Yield a view of the folder's index, or None if there is no index. It creates and mends nothing."""
    with _index_in(folder) as index:
        yield (
            HookView(index, FullText(index), lambda: open_findings_in(folder / stamps.STATE))
            if index
            else None
        )


def _index_in(folder: Path) -> AbstractContextManager[Database | None]:
    path = folder / stamps.INDEX
    return closing(Sqlite.open_existing(path, schema.VERSION)) if path.exists() else nullcontext()


def open_findings(state: Database) -> list[bytes]:
    """Return the JSON of each open finding in a state database, newest first."""
    return state.column("SELECT body FROM findings WHERE status = 'open' ORDER BY number DESC")


def open_findings_in(path: Path) -> list[bytes]:
    """Return the JSON of each open finding in a state file, or none if the file is missing."""
    if not path.exists():
        return []
    with closing(Sqlite.open_existing(path, schema.STATE_VERSION)) as state:
        return open_findings(state)


def _summary(body: bytes) -> EntrySummary:
    state: dict[str, Any] = json.loads(body)
    entry = state["entry"]
    source = next((f"{s['ref']}:{s['line']}" if s["line"] else s["ref"] for s in entry["sources"]), "")
    source = source or (f"recorded by {entry['agent']}" if entry["agent"] else "the ledger")
    claims = [
        f"{AMENDED} {claim['amended_on']}: {claim['text']}" if claim["amended_on"] else claim["text"]
        for claim in state["claims"]
        if claim["role"] == "decision"
    ]
    title = entry["title"] or "" if entry["kind"] == "adr" else ""
    return EntrySummary(
        state["id"],
        title,
        claims,
        source,
        entry["decided_on"],
        entry["status"],
        entry["contested"],
        entry["partly_superseded_by"],
        entry["amended_by"],
    )
