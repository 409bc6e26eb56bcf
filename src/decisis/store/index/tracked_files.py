"""The index's copy of the tracked files."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from decisis.records.documents import Document, Edge
from decisis.records.events import Track
from decisis.replay.snapshot import EntryLink, Files
from decisis.store.database import AMONG, Database, listed
from decisis.text.sentences import digest

_DOCUMENT = msgspec.json.Decoder(Document)
_DOCUMENTS = msgspec.json.Decoder(list[Document])


class TrackedFile(NamedTuple):
    """A file's documents, or why it could not be read. The stamp of a file that is gone is ABSENT."""

    stamp: str
    documents: Sequence[Document] = ()
    error: str | None = None


class Places:
    """Which entry is read from where. An entry's id comes from the first path that it had."""

    def __init__(self, tracks: Iterable[Track]) -> None:
        self.of = {track.entry: (track.ref, track.key) for track in tracks}
        self._at = {place: entry for entry, place in self.of.items()}

    @property
    def refs(self) -> set[str]:
        return {ref for ref, _ in self._at}

    def id_of(self, document: Document) -> str:
        place = (document.ref, document.key)
        if place in self._at:
            return self._at[place]
        parts = ["file", *place]
        while digest(*parts) in self.of:  # An earlier file at this path has moved, and taken the id along.
            parts.append("again")
        return digest(*parts)

    def files(self, documents: Sequence[Document], edges: Iterable[Edge]) -> Files:
        ids = {(document.ref, document.key): self.id_of(document) for document in documents}
        ties = (EntryLink(e.relation, ids[e.source, e.source_key], ids[e.target, ""]) for e in edges)
        return Files({ids[document.ref, document.key]: document for document in documents}, frozenset(ties))


class Readings:
    def __init__(self, database: Database) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT ref, stamp FROM readings"))

    def errors(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT ref, error FROM readings WHERE error IS NOT NULL"))

    def record(self, refs: Iterable[str], readings: Mapping[str, TrackedFile]) -> None:
        """`refs` are all that is tracked. A file that is gone or unreadable keeps its last documents."""
        self._db.rows(f"DELETE FROM readings WHERE NOT (ref {AMONG})", listed(refs))
        self._db.many(
            """INSERT INTO readings VALUES (?, ?, ?, ?) ON CONFLICT (ref) DO UPDATE SET
               stamp = excluded.stamp, error = excluded.error,
               documents = CASE WHEN excluded.error IS NULL AND excluded.stamp != 'absent'
                                THEN excluded.documents ELSE readings.documents END
            """,
            [(ref, r.stamp, r.error, msgspec.json.encode(r.documents)) for ref, r in readings.items()],
        )

    def all(self) -> dict[str, TrackedFile]:
        rows = self._db.rows("SELECT ref, stamp, documents, error FROM readings")
        return {ref: TrackedFile(stamp, _DOCUMENTS.decode(body), error) for ref, stamp, body, error in rows}

    def documents(self, *, absent: bool = False) -> list[Document]:
        """Those of the files that are there, or the last that was read of those that are gone."""
        sql = "SELECT documents FROM readings WHERE (stamp = 'absent') = ? ORDER BY ref"
        return [document for body in self._db.column(sql, absent) for document in _DOCUMENTS.decode(body)]

    def adopt(self, files: Files) -> set[str]:
        """Returns the entries whose document or ties differ from before."""
        old = dict(self._db.rows("SELECT entry, body FROM documents"))
        new = {entry: msgspec.json.encode(document) for entry, document in files.documents.items()}
        changed = {entry for entry in old.keys() | new.keys() if old.get(entry) != new.get(entry)}
        self._db.rows(f"DELETE FROM documents WHERE entry {AMONG}", listed(changed))
        self._db.many("INSERT INTO documents VALUES (?, ?)", [(e, new[e]) for e in changed if e in new])
        differing = self.ties() ^ files.ties
        if differing:
            self._db.rows("DELETE FROM ties")
            self._db.many("INSERT INTO ties VALUES (?, ?, ?)", files.ties)
        return changed | {entry for tie in differing for entry in (tie.source, tie.target)}

    def ties(self) -> frozenset[EntryLink]:
        return frozenset(
            EntryLink(*row) for row in self._db.rows("SELECT relation, source, target FROM ties")
        )

    def about(self, entries: Iterable[str]) -> Files:
        among = listed(entries)
        documents = self._db.rows(f"SELECT entry, body FROM documents WHERE entry {AMONG}", among)
        ties = self._db.rows(f"SELECT * FROM ties WHERE source {AMONG} OR target {AMONG}", among, among)
        return Files(
            {e: _DOCUMENT.decode(body) for e, body in documents}, frozenset(EntryLink(*t) for t in ties)
        )
