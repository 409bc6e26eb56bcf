"""The index's terms and passages, for search."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from decisis.store.database import AMONG, Database, listed
from decisis.text.sentences import digest
from decisis.text.words import terms

if TYPE_CHECKING:
    from decisis.records.states import EntryState
    from decisis.store.index.neighbours import Neighbours


def searchable(state: "EntryState") -> str:
    """All that a search by words looks at."""
    entry = state.entry
    labels = (entry.title, entry.name, entry.group, entry.driver, *entry.forks)
    return " ".join([*(claim.text for claim in state.claims), *filter(None, labels)])


class FullText:
    def __init__(self, database: Database) -> None:
        self._db = database

    def update(self, gone: Iterable[int], arrived: Mapping[int, "EntryState"]) -> None:
        """Entries go by their row number here. One that changed is both gone and arrived."""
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
        """FTS5 keeps the terms of a deleted row until it is rebuilt."""
        self._db.rows("INSERT INTO fulltext (fulltext) VALUES ('rebuild')")

    def neighbours(self, model: str) -> "Neighbours | None":
        """The passages' vectors, if this database can search them itself."""
        return None

    def size(self) -> int:
        return int(self._db.column("SELECT entries FROM totals")[0])

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        return dict(self._db.rows(f"SELECT term, entries FROM terms WHERE term {AMONG}", listed(wanted)))

    def matching(self, wanted: Iterable[str], limit: int, *, every: bool = False) -> list[int]:
        """The best entries that hold any of the terms, or some that hold every one."""
        # Terms are letters and digits only, so in quotes they cannot be read as query syntax.
        query = (" AND " if every else " OR ").join(f'"{term}"' for term in wanted)
        order = "rowid DESC" if every else "rank"
        return self._db.column(
            f"SELECT rowid FROM fulltext WHERE fulltext MATCH ? ORDER BY {order} LIMIT ?", query, limit
        )

    def terms_of(self, numbers: Iterable[int]) -> dict[int, str]:
        return dict(self._db.rows(f"SELECT rowid, terms FROM fulltext WHERE rowid {AMONG}", listed(numbers)))

    def passages_after(self, last: int) -> list[tuple[int, str]]:
        """The id and hash of each. Ids only grow, so a reader can follow them."""
        return self._db.rows("SELECT id, hash FROM passages WHERE id > ? ORDER BY id", last)

    def texts_of(self, passages: Iterable[int]) -> dict[int, str]:
        return dict(self._db.rows(f"SELECT id, text FROM passages WHERE id {AMONG}", listed(passages)))

    def owners(self, passages: Iterable[int]) -> list[int]:
        return self._db.column(f"SELECT DISTINCT entry FROM passages WHERE id {AMONG}", listed(passages))

    def passages_of(self, numbers: Iterable[int]) -> list[tuple[int, int]]:
        """(passage, entry) for each passage of the entries."""
        return self._db.rows(f"SELECT id, entry FROM passages WHERE entry {AMONG}", listed(numbers))
