"""Stores a ledger in a folder. The index is derived from the journal's files and the tracked files."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.records.errors import StoreError, cause
from decisis.records.events import Purge, Write
from decisis.records.progress import Progress
from decisis.store import stamps
from decisis.store.database import Damaged, Unusable
from decisis.store.hook_view import changed_paths, open_findings_in
from decisis.store.index import schema
from decisis.store.index.index import Index
from decisis.store.index.tracked_files import TrackedFile
from decisis.store.journal import Journal
from decisis.store.receipts import telling_what_was_saved
from decisis.store.sqlite import Sqlite
from decisis.store.store import FileReader, Store

if TYPE_CHECKING:
    from decisis.store.state.state import State
    from decisis.store.tokens import Tokens

_IGNORED = (
    "# The index, caches and observed graph are this machine's own. Commit everything else here.\nlocal/\n"
)
_RESCAN_SECONDS = 5.0


def create(folder: Path) -> None:
    """Create the ledger's folder, with `local/` and the .gitignore that keeps it out of git, if missing."""
    (folder / "local").mkdir(parents=True, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists() or not ignore.stat().st_size:
        ignore.write_text(_IGNORED, "utf-8")


class FolderStore(Store):
    """A store whose journal is files that git carries, and whose index and state are SQLite files."""

    has_branches = True

    def __init__(self, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress):
        super().__init__(folder, reader, clock, progress)
        self.place, self._local = str(folder), folder / "local"
        self._journal, self._state_file = Journal(folder, self._local), folder / stamps.STATE
        self._file: Sqlite | None = None
        self._index_opened = self._must_survey = False
        self._seen: tuple[int, ...] | None = None
        self._scanned_at = -math.inf

    @property
    def cache_folder(self) -> Path | None:
        """The folder `local/`, or None while the index is in memory."""
        return self._local if self._file else None

    def catch_up(self) -> None:
        """Index the journal files and tracked files that have changed.

        A damaged index is rebuilt, and one that cannot be written is replaced by one in memory.
        """
        if self.index.database.is_lost:
            self._switch_index(None)
            self._index_opened = False
        if not self._index_opened and stamps.changed_at(self.folder):
            self._open_index()
        try:
            try:
                self._catch_up()
            except Damaged:
                if self._file is None:
                    raise
                self._progress.repaired(f"The index in {self._local} was damaged, and is being rebuilt.")
                self._file.replace()
                self._open_index()
                self._catch_up()
        except Unusable as error:
            if self._file is None:
                raise
            self._work_in_memory(error)
            self._catch_up()
        self._warn_of_gaps()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the writers' lock file, with the index up to date. Raises StoreError after ten minutes."""
        from filelock import FileLock, Timeout

        try:
            create(self.folder)
            lock = FileLock(self._local / "lock", timeout=600).acquire(poll_interval=0.01)
        except Timeout as error:
            raise StoreError(
                f"Another process has held {error.lock_file} for ten minutes; nothing was saved."
            ) from error
        except OSError as error:
            raise StoreError(f"Cannot write to {self.folder}: {cause(error)}; nothing was saved.") from error
        with lock:
            self.catch_up()
            yield

    def put(self, writes: Mapping[str, Write], tracked: Mapping[str, TrackedFile] | None = None) -> None:
        """Save each write as a file, and catch up. It reads the files itself, and ignores `tracked`."""
        if self.index.log.effects(write.id for write in writes.values()):
            self._scanned_at = -math.inf
        with telling_what_was_saved():
            for name, write in writes.items():
                self._journal.put(name, write, self._warn)
                self.holdings.add("write", name)
            self._seen = None
            self.catch_up()

    def look_for_moves(self) -> None:
        """Survey the files again if a tracked one is gone."""
        if self.index.tracked_files.any_absent():
            self._must_survey = True
            self.catch_up()

    def read(self, name: str) -> Write:
        """Return the write in the journal file `name`. Raises StoreError."""
        return self._journal.read(name)

    def open_state(self, *, create: bool = False) -> "State | None":
        """Open `local/state.sqlite`. Return None if it is missing, unless `create` is given."""
        if not create and not self._state_file.exists():
            return None
        from decisis.store.state.state import State, state_file

        return State(state_file(self._state_file))

    def open_tokens(self, *, create: bool = False) -> "Tokens | None":
        """Open `local/tokens.sqlite`. Return None if it is missing, unless `create` is given."""
        from decisis.store import tokens

        path = self._local / "tokens.sqlite"
        if not create and not path.exists():
            return None
        return tokens.Tokens(Sqlite(path, tokens.SCHEMA, tokens.VERSION, loss="create the tokens again"))

    def verify(self) -> None:
        """Check the state, tokens and index. Rebuild a damaged index, and raise Damaged for the others."""
        if state := self.open_state():
            with closing(state):
                state.database.verify()
        if tokens := self.open_tokens():
            with closing(tokens.database):
                tokens.database.verify()
        if self._file:
            try:
                self._file.verify()
            except Damaged:
                self._file.replace()
                self._open_index()
                self.catch_up()

    def open_findings(self) -> list[bytes]:
        """Return the JSON of each open finding, newest first, without waiting for a lock."""
        return open_findings_in(self._state_file)

    def _open_index(self) -> None:
        try:
            create(self.folder)
            self._switch_index(Sqlite(self.folder / stamps.INDEX, schema.SCHEMA, schema.VERSION))
        except (OSError, Unusable) as error:
            self._work_in_memory(error)
        self._index_opened = True

    def _work_in_memory(self, error: Exception) -> None:
        """Warn, and keep the index in memory, so that a read-only or full disk can still be read."""
        why = f"Cannot write to {self._local}: {cause(error)}." if isinstance(error, OSError) else str(error)
        self._warn(f"{why} Working without a saved index.")
        self._switch_index(None)

    def _switch_index(self, file: Sqlite | None) -> None:
        self.index.close()
        self.index, self._file, self._scanned_at = Index(file), file, -math.inf

    def _catch_up(self) -> None:
        """Update the index if anything has changed.

        The time of the journal's folder shows that files came or went. Only a full scan finds a file that was
        edited in place, so one is made at most every few seconds.
        """
        changed_at = stamps.changed_at(self.folder)
        settled = all(map(stamps.is_settled, changed_at))
        full = time.monotonic() - self._scanned_at > _RESCAN_SECONDS
        behind = (full or changed_at != self._seen) and self._differences(full) != (set(), {})
        if behind or self._files_changed():
            with self.index.database.transaction():
                purged = self._update_index(full)
            if purged:
                self.index.database.wipe_free_space()
                self._erase_purged()
        self._seen = changed_at if settled else None
        self._scanned_at = time.monotonic() if full else self._scanned_at

    def _erase_purged(self) -> None:
        purged = [each.id for each in self.index.entries() if each.entry.purged]
        try:
            self.erase_from_state(purged)
        except Unusable as error:  # It is no fault of the index.
            self._warn(f"{error} Until then it may hold purged text.")

    def _differences(self, full: bool) -> tuple[set[str], dict[str, str]]:
        """Return the journal files that are gone, and the stamps of those that are new or changed."""
        known = self.index.log.stamps()
        present = stamps.of_journal(self.folder, trusted={} if full else known)
        return known.keys() - present.keys(), dict(present.items() - known.items())

    def _files_changed(self) -> bool:
        """Return whether a file may have changed, come or gone since the last survey."""
        reader = self._reader
        return self._must_survey or any(changed_paths(self.index.database, reader.stamp, reader.names_in))

    def _update_index(self, full: bool) -> bool:
        """Index what has changed, and return whether a purge arrived.

        It lists the journal again, since another process may have written before the index was locked.
        """
        gone, changed = self._differences(full)
        arrived = [(name, stamp, self.read(name)) for name, stamp in changed.items()]
        if not full and any(isinstance(event, Purge) for _, _, write in arrived for event in write.events):
            return self._update_index(full=True)  # A purge rewrites older files, which takes a full scan.
        rewritten = self.index.log.effects(write.id for _, _, write in arrived)
        if survey := self._index_changes(gone, arrived, files_changed=self._files_changed()):
            self.index.tracked_files.watch(survey.watched)
        self._must_survey = False
        purged = bool(rewritten) or any(
            isinstance(event, Purge) for _, _, write in arrived for event in write.events
        )
        if purged:
            self.index.fulltext.compact()
        return purged
