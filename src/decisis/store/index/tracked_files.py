"""Keeps the index's copy of the team's files: what each holds, and which paths show that more have come."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from decisis.records.documents import Document
from decisis.replay.snapshot import EntryLink, Files
from decisis.store.database import AMONG, Database, listed
from decisis.store.stamps import ABSENT, Watched

_DOCUMENT = msgspec.json.Decoder(Document)
_DOCUMENTS = msgspec.json.Decoder(list[Document])


class TrackedFile(NamedTuple):
    """A file's documents, and why it could not be read, or not in full.

    A file that is gone has the stamp ABSENT. Like an unreadable one, it keeps the documents that it last had.
    """

    stamp: str
    documents: Sequence[Document] = ()
    error: str | None = None


class Survey(NamedTuple):
    """The result of looking for all the files that a ledger tracks or follows."""

    files: dict[str, TrackedFile]
    watched: dict[str, Watched]
    """The folders and other paths whose change may bring more files."""


class TrackedFiles:
    """The tracked files as they were last read, with each entry's document and the links between them."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        """Return the stamp that each file had when it was read, by path."""
        return dict(self._db.rows("SELECT ref, stamp FROM readings"))

    def errors(self) -> dict[str, str]:
        """Return, by path, the reason for each file that could not be read in full."""
        return dict(self._db.rows("SELECT ref, error FROM readings WHERE error IS NOT NULL ORDER BY ref"))

    def any_absent(self) -> bool:
        """Return whether a file that the journal names is gone."""
        return bool(self._db.rows("SELECT 1 FROM readings WHERE stamp = ? LIMIT 1", ABSENT))

    def record(self, known: Mapping[str, TrackedFile], files: Mapping[str, TrackedFile]) -> bool:
        """Store `files` in place of the `known` ones. Return whether any file's documents came or went."""
        changed = {ref: file for ref, file in files.items() if known.get(ref) != file}
        replaced = changed.keys() | (known.keys() - files.keys())
        self._db.rows(f"DELETE FROM readings WHERE ref {AMONG}", listed(replaced))
        rows = [(ref, f.stamp, f.error, msgspec.json.encode(f.documents)) for ref, f in changed.items()]
        self._db.many("INSERT INTO readings VALUES (?, ?, ?, ?)", rows)
        return any(_present(known.get(ref)) != _present(files.get(ref)) for ref in replaced)

    def all(self) -> dict[str, TrackedFile]:
        """Return each file as it was last read, by path."""
        rows = self._db.rows("SELECT ref, stamp, documents, error FROM readings")
        return {ref: TrackedFile(stamp, _DOCUMENTS.decode(body), error) for ref, stamp, body, error in rows}

    def documents(self, *, absent: bool = False) -> list[Document]:
        """Return the documents of the files that exist, or with `absent` the last of those that are gone."""
        sql = "SELECT documents FROM readings WHERE (stamp = 'absent') = ? ORDER BY ref"
        return [document for body in self._db.column(sql, absent) for document in _DOCUMENTS.decode(body)]

    def by_entry(self) -> dict[str, Document]:
        """Return the document of each entry that has one, by the entry's id."""
        rows = self._db.rows("SELECT entry, body FROM documents")
        return {entry: _DOCUMENT.decode(body) for entry, body in rows}

    def watch(self, watched: Mapping[str, Watched]) -> None:
        """Store the paths to watch, in place of the earlier ones."""
        self._db.rows("DELETE FROM watched")
        self._db.many("INSERT INTO watched VALUES (?, ?, ?)", [(ref, *each) for ref, each in watched.items()])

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


def present_documents(files: Mapping[str, TrackedFile]) -> list[Document]:
    """Return the documents of the files that exist, in the order of their refs."""
    return [document for ref in sorted(files) for document in _present(files[ref])]


def _present(file: TrackedFile | None) -> list[Document]:
    return list(file.documents) if file and file.stamp != ABSENT else []
