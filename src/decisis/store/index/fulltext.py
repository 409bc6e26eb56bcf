"""Stores each entry's terms, for search by words, and its passages, for search by meaning."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from decisis.store.database import AMONG, Database, listed
from decisis.text.ids import digest
from decisis.text.words import terms

if TYPE_CHECKING:
    from decisis.records.states import EntryState
    from decisis.store.index.neighbours import Neighbours


def searchable(state: "EntryState") -> str:
    """Return the text that a search by words looks at: the entry's claims, title, labels and forks."""
    entry = state.entry
    labels = (entry.title, entry.name, entry.group, entry.driver, *entry.forks)
    return " ".join([*(claim.text for claim in state.claims), *filter(None, labels)])


class FullText:
    """The search tables, with SQLite's FTS5. Entries are named here by their row number in the index."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def update(self, gone: Iterable[int], arrived: Mapping[int, "EntryState"]) -> None:
        """Remove the entries that are `gone`, and add those that `arrived`. One that changed is in both."""
        numbers, change = listed(gone), Counter[str]()
        removed = self._db.column(f"SELECT terms FROM fulltext WHERE rowid {AMONG}", numbers)
        for text in removed:
            change.subtract(set(text.split()))
        self._db.rows(f"DELETE FROM fulltext WHERE rowid {AMONG}", numbers)
        self._db.rows(f"DELETE FROM passages WHERE entry {AMONG}", numbers)
        found = {number: terms(searchable(state)) for number, state in arrived.items()}
        for each in found.values():
            change.update(set(each))
        self._db.many(
            "INSERT INTO fulltext (rowid, terms) VALUES (?, ?)", [(n, " ".join(t)) for n, t in found.items()]
        )
        self._db.many(
            """INSERT INTO terms VALUES (?, ?)
               ON CONFLICT (term) DO UPDATE SET entries = terms.entries + excluded.entries""",
            change.items(),
        )
        self._db.many(
            "DELETE FROM terms WHERE term = ? AND entries = 0", [(t,) for t, n in change.items() if n < 0]
        )
        self._db.rows("UPDATE totals SET entries = entries + ?", len(arrived) - len(removed))
        self._db.many(
            "INSERT INTO passages (entry, hash, text) VALUES (?, ?, ?)",
            [(number, digest(text), text) for number, state in arrived.items() for text in state.passages],
        )

    def compact(self) -> None:
        """Rebuild the FTS5 table, which otherwise keeps the terms of deleted rows."""
        self._db.rows("INSERT INTO fulltext (fulltext) VALUES ('rebuild')")

    def neighbours(self, model: str) -> "Neighbours | None":
        """Return the passages' vectors if this database can search them itself. SQLite cannot."""
        return None

    def size(self) -> int:
        """Return how many entries are indexed."""
        return int(self._db.column("SELECT entries FROM totals")[0])

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """Return how many entries hold each term. A term that none holds is left out."""
        return dict(self._db.rows(f"SELECT term, entries FROM terms WHERE term {AMONG}", listed(wanted)))

    def matching(self, wanted: Iterable[str], limit: int, *, every: bool = False) -> list[int]:
        """Return the best entries that hold any of the terms, or with `every` the latest that hold all."""
        # Terms are letters and digits only, so in quotes they cannot be read as query syntax.
        query = (" AND " if every else " OR ").join(f'"{term}"' for term in wanted)
        order = "rowid DESC" if every else "rank"
        return self._db.column(
            f"SELECT rowid FROM fulltext WHERE fulltext MATCH ? ORDER BY {order} LIMIT ?", query, limit
        )

    def terms_of(self, numbers: Iterable[int]) -> dict[int, str]:
        """Return each entry's terms, joined by spaces."""
        return dict(self._db.rows(f"SELECT rowid, terms FROM fulltext WHERE rowid {AMONG}", listed(numbers)))

    def passages_after(self, last: int) -> list[tuple[int, str]]:
        """Return the (id, hash) of each passage after `last`, in order. Ids only grow, so none is missed."""
        return self._db.rows("SELECT id, hash FROM passages WHERE id > ? ORDER BY id", last)

    def texts_of(self, passages: Iterable[int]) -> dict[int, str]:
        """Return the text of each passage, by id."""
        return dict(self._db.rows(f"SELECT id, text FROM passages WHERE id {AMONG}", listed(passages)))

    def owners(self, passages: Iterable[int]) -> list[int]:
        """Return the entries that the passages belong to, each once."""
        return self._db.column(f"SELECT DISTINCT entry FROM passages WHERE id {AMONG}", listed(passages))

    def passages_of(self, numbers: Iterable[int]) -> list[tuple[int, int]]:
        """Return (passage id, entry number) for each passage of the entries."""
        return self._db.rows(f"SELECT id, entry FROM passages WHERE entry {AMONG}", listed(numbers))
