"""Keeps the index's copy of the tracked files, and gives each of their documents its entry id."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from decisis.records.documents import Document, Edge
from decisis.records.events import Track
from decisis.replay.snapshot import EntryLink, Files
from decisis.store.database import AMONG, Database, listed
from decisis.text.ids import digest

_DOCUMENT = msgspec.json.Decoder(Document)
_DOCUMENTS = msgspec.json.Decoder(list[Document])


class TrackedFile(NamedTuple):
    """A file's documents, or why it could not be read. The stamp of a file that is gone is ABSENT."""

    stamp: str
    documents: Sequence[Document] = ()
    error: str | None = None


class Places:
    """The file and key that each tracked entry is read from. `of` gives the (ref, key) by entry id.

    An entry's id comes from the first path that it had, and stays when the file moves.
    """

    def __init__(self, tracks: Iterable[Track]) -> None:
        self.of = {track.entry: (track.ref, track.key) for track in tracks}
        self._at = {place: entry for entry, place in self.of.items()}

    @property
    def refs(self) -> set[str]:
        """The paths of all tracked files."""
        return {ref for ref, _ in self._at}

    def id_of(self, document: Document) -> str:
        """Return the id of the entry at the document's place, or the id that a new entry there gets."""
        place = (document.ref, document.key)
        if place in self._at:
            return self._at[place]
        parts = ["file", *place]
        while digest(*parts) in self.of:  # An earlier file at this path has moved, and taken the id along.
            parts.append("again")
        return digest(*parts)

    def files(self, documents: Sequence[Document], edges: Iterable[Edge]) -> Files:
        """Return the documents and the links between them, named by entry id, for replay."""
        ids = {(document.ref, document.key): self.id_of(document) for document in documents}
        links = (EntryLink(e.relation, ids[e.source, e.source_key], ids[e.target, ""]) for e in edges)
        return Files({ids[document.ref, document.key]: document for document in documents}, frozenset(links))


class TrackedFiles:
    """The tracked files as they were last read, with each entry's document and the links between them."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        """Return the stamp that each file had when it was read, by path."""
        return dict(self._db.rows("SELECT ref, stamp FROM readings"))

    def errors(self) -> dict[str, str]:
        """Return, by path, the reason for each file that could not be read."""
        return dict(self._db.rows("SELECT ref, error FROM readings WHERE error IS NOT NULL"))

    def record(self, refs: Iterable[str], tracked: Mapping[str, TrackedFile]) -> None:
        """Store the files that were read, and forget those that are not among the tracked `refs`.

        A file that is gone or unreadable keeps its last documents.
        """
        self._db.rows(f"DELETE FROM readings WHERE NOT (ref {AMONG})", listed(refs))
        self._db.many(
            """INSERT INTO readings VALUES (?, ?, ?, ?) ON CONFLICT (ref) DO UPDATE SET
               stamp = excluded.stamp, error = excluded.error,
               documents = CASE WHEN excluded.error IS NULL AND excluded.stamp != 'absent'
                                THEN excluded.documents ELSE readings.documents END
            """,
            [(ref, r.stamp, r.error, msgspec.json.encode(r.documents)) for ref, r in tracked.items()],
        )

    def all(self) -> dict[str, TrackedFile]:
        """Return each file as it was last read, by path."""
        rows = self._db.rows("SELECT ref, stamp, documents, error FROM readings")
        return {ref: TrackedFile(stamp, _DOCUMENTS.decode(body), error) for ref, stamp, body, error in rows}

    def documents(self, *, absent: bool = False) -> list[Document]:
        """Return the documents of the files that exist, or with `absent` the last of those that are gone."""
        sql = "SELECT documents FROM readings WHERE (stamp = 'absent') = ? ORDER BY ref"
        return [document for body in self._db.column(sql, absent) for document in _DOCUMENTS.decode(body)]

    def adopt(self, files: Files) -> set[str]:
        """Store each entry's document and the links. Return the entries for which either has changed."""
        old = dict(self._db.rows("SELECT entry, body FROM documents"))
        new = {entry: msgspec.json.encode(document) for entry, document in files.documents.items()}
        changed = {entry for entry in old.keys() | new.keys() if old.get(entry) != new.get(entry)}
        self._db.rows(f"DELETE FROM documents WHERE entry {AMONG}", listed(changed))
        self._db.many("INSERT INTO documents VALUES (?, ?)", [(e, new[e]) for e in changed if e in new])
        differing = self.links() ^ files.links
        if differing:
            self._db.rows("DELETE FROM ties")
            self._db.many("INSERT INTO ties VALUES (?, ?, ?)", files.links)
        return changed | {entry for link in differing for entry in (link.source, link.target)}

    def links(self) -> frozenset[EntryLink]:
        """Return all links between entries that the files state."""
        return frozenset(
            EntryLink(*row) for row in self._db.rows("SELECT relation, source, target FROM ties")
        )

    def about(self, entries: Iterable[str]) -> Files:
        """Return the entries' documents, and the links from or to them."""
        among = listed(entries)
        documents = self._db.rows(f"SELECT entry, body FROM documents WHERE entry {AMONG}", among)
        links = self._db.rows(f"SELECT * FROM ties WHERE source {AMONG} OR target {AMONG}", among, among)
        return Files(
            {e: _DOCUMENT.decode(body) for e, body in documents}, frozenset(EntryLink(*t) for t in links)
        )
