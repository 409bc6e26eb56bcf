"""A ledger in a folder: the journal is the truth, and the index follows it and the tracked files."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Protocol

from decisis.records.documents import Document, Edge
from decisis.records.errors import StoreError, cause
from decisis.records.events import FORMAT, Author, Event, Propose, Purge, Write
from decisis.records.progress import Progress
from decisis.records.text import counted, digest
from decisis.store import stamps
from decisis.store.database import Damaged, Unusable
from decisis.store.glance import open_findings_in
from decisis.store.index import Index
from decisis.store.journal import Journal
from decisis.store.readings import Places, Reading

_IGNORED = (
    "# The index, caches and observed graph are this machine's own. Commit everything else here.\nlocal/\n"
)
_RESCAN_SECONDS = 5.0


def create(folder: Path) -> None:
    (folder / "local").mkdir(parents=True, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists() or not ignore.stat().st_size:
        ignore.write_text(_IGNORED, "utf-8")


class FileReader(Protocol):
    """How the store reaches a team's files without knowing their formats."""

    def stamp(self, ref: str) -> str: ...
    def read(self, ref: str) -> Reading: ...
    def edges(self, documents: Sequence[Document]) -> list[Edge]: ...


class Store:
    def __init__(self, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress):
        """Nothing is created until the first write."""
        self.folder, self.local = folder, folder / "local"
        self.place = str(folder)
        self.state_file = self.local / "state.sqlite"
        self.journal = Journal(folder, self.local)
        self._reader, self._clock, self._progress = reader, clock, progress
        self.index = Index()
        self.on_disk = False
        self.author = Author("python")
        self._attached = False
        self._scanned: tuple[tuple[int, ...], float] | None = None
        self._warned: set[str] = set()

    def close(self) -> None:
        self.index.close()

    def catch_up(self) -> None:
        """Make the index agree with the journal and the files. Safe to repeat, and after any crash."""
        if not self._attached and stamps.changed_at(self.folder):
            self._attach()
        try:
            try:
                self._catch_up()
            except Damaged:
                self._progress.notice(f"The index in {self.local} was damaged, and is being rebuilt.")
                self.index.database.replace()
                self._use(Index(self.index.database.path))
                self._catch_up()
        except Unusable as error:
            if not self.on_disk:
                raise
            self._work_in_memory(error)
            self._catch_up()
        if waiting := self.index.log.waiting():
            writes = counted(len(waiting), "write")
            self._warn(f"{writes} in the journal must wait for one that is missing here; see `decisis log`.")
        for error_text in self.index.readings.errors().values():
            self._warn(error_text)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Take turns with other writers. Inside, the index is current and the journal does not move."""
        from filelock import FileLock, Timeout

        try:
            create(self.folder)
            lock = FileLock(self.local / "lock", timeout=600).acquire(poll_interval=0.01)
        except Timeout as error:
            raise StoreError(
                f"Another process has held {error.lock_file} for ten minutes; nothing was saved."
            ) from error
        except OSError as error:
            raise StoreError(f"Cannot write to {self.folder}: {cause(error)}; nothing was saved.") from error
        with lock:
            self.catch_up()
            yield

    def draft(self, command: str, events: Iterable[Event], after: Iterable[str] = ()) -> Write:
        return Write(
            format=FORMAT,
            id=digest(os.urandom(16).hex()),
            seq=self.index.log.last_seq() + 1,
            at=self.now(),
            command=command,
            after=tuple(sorted(set(after))),
            events=tuple(events),
            by=self.author,
        )

    def now(self) -> datetime:
        return self._clock().astimezone(UTC)

    def today(self) -> date:
        return self._clock().date()

    def commit(self, write: Write) -> None:
        """Call it inside `writing`. The write is durable once its file is in place."""
        self.journal.append(write, private=self._is_private(write))
        self._scanned = None
        self.catch_up()

    def rewrite(self, name: str, write: Write) -> None:
        """Change a journal file, which only a purge may do."""
        self.journal.put(name, write)
        self._scanned = None

    def open_findings(self) -> list[bytes]:
        return open_findings_in(self.state_file)

    def erase_from_state(self, entries: Iterable[str]) -> None:
        if self.on_disk and self.state_file.exists():
            from decisis.store.state import State

            with closing(State(self.state_file)) as state:
                state.erase(entries)

    def _is_private(self, write: Write) -> bool:
        """What is said of a proposal stays with it, until an `add` makes it the team's."""
        proposes = any(isinstance(event, Propose) for event in write.events)
        return proposes or bool(self.index.log.private(write.after))

    def _attach(self) -> None:
        try:
            create(self.folder)
            self._use(Index(self.local / "index.sqlite"))
        except (OSError, Unusable) as error:
            self._work_in_memory(error)
        self._attached = True

    def _work_in_memory(self, error: Exception) -> None:
        """A read-only or full disk still lets the ledger be read."""
        why = f"Cannot write to {self.local}: {cause(error)}." if isinstance(error, OSError) else str(error)
        self._warn(f"{why} Working without a saved index.")
        self._use(Index())

    def _use(self, index: Index) -> None:
        self.index.close()
        self.index, self.on_disk, self._scanned = index, index.database.path is not None, None

    def _catch_up(self) -> None:
        changed_at = stamps.changed_at(self.folder)
        # A folder's own time shows files that came or went. An edit in place takes a scan to find.
        recent = self._scanned is not None and time.monotonic() - self._scanned[1] < _RESCAN_SECONDS
        skip = recent and self._scanned is not None and self._scanned[0] == changed_at
        settled = all(map(stamps.is_settled, changed_at))
        behind = not skip and stamps.of_journal(self.folder) != self.index.log.stamps()
        if behind or self._stale_files():
            with self.index.database.transaction():
                purged = self._absorb()
            if purged:
                self.index.database.wipe_free_space()
                self.erase_from_state(each.id for each in self.index.entries() if each.entry.purged)
        if not skip:
            self._scanned = (changed_at, time.monotonic()) if settled else None

    def _stale_files(self) -> list[str]:
        return [
            ref
            for ref, old in self.index.readings.stamps().items()
            if not old or self._reader.stamp(ref) != old
        ]

    def _absorb(self) -> bool:
        """Returns whether a purge arrived. It lists the journal anew, now that the index is locked."""
        index = self.index
        known, present = index.log.stamps(), stamps.of_journal(self.folder)
        arrived = [(n, stamp, self.journal.read(n)) for n, stamp in present.items() if known.get(n) != stamp]
        tracks = index.log.tracks()
        touched = index.log.update(known.keys() - present.keys(), arrived)
        now = index.log.tracks()
        if (stale := self._stale_files()) or now != tracks:
            touched |= self._read_files(Places(now), stale)
        index.refresh(touched)
        rewritten = any(name in known for name, _, _ in arrived)
        purged = rewritten or any(
            isinstance(event, Purge) for _, _, write in arrived for event in write.events
        )
        if purged:
            index.fulltext.compact()
        return purged

    def _read_files(self, places: Places, stale: list[str]) -> set[str]:
        readings, refs = self.index.readings, places.refs
        wanted = (refs - readings.stamps().keys()) | refs.intersection(stale)
        readings.record(refs, {ref: self._reader.read(ref) for ref in sorted(wanted)})
        documents = readings.documents()
        return readings.adopt(places.files(documents, self._reader.edges(documents)))

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._progress.notice(message)
