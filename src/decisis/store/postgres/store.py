"""Stores the journal as a table. The index changes in the same transaction, so it is never behind."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec

from decisis.records.errors import Unreachable
from decisis.records.events import Write
from decisis.records.progress import Progress
from decisis.store import receipts
from decisis.store.database import Unusable
from decisis.store.hook_view import open_findings
from decisis.store.index.index import Index
from decisis.store.index.tracked_files import TrackedFile
from decisis.store.journal import decoded
from decisis.store.postgres import migrations
from decisis.store.postgres.connection import Connection, Postgres
from decisis.store.postgres.search import ServerText
from decisis.store.state.state import State
from decisis.store.store import FileReader, Store
from decisis.store.tokens import Tokens

_TO_BE_REPLAYED = -1
"""The mark that a migration leaves when replay has changed."""


class PostgresStore(Store):
    """A store whose journal, index, state and tokens are all in one PostgreSQL database."""

    def __init__(
        self, url: str, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress
    ) -> None:
        self._connection = Connection(url)
        super().__init__(folder, reader, clock, progress)
        self._db, self.place = Postgres(self._connection, "index"), self._connection.place
        self._index_opened = False

    def close(self) -> None:
        """Close the index and the connection."""
        super().close()
        self._connection.close()

    def catch_up(self) -> None:
        """Connect again if need be, and start to use the server's index once a ledger exists there."""
        self._connection.revive()
        if not self._index_opened and migrations.version(self._db):
            self._open_index()
        self._warn_of_gaps()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Create the tables if they are missing, and hold the writers' advisory lock."""
        self._connection.revive()
        if not self._index_opened:
            self._open_index()
        with self._connection.locked("writers"):
            yield

    def put(self, writes: Mapping[str, Write], tracked: Mapping[str, TrackedFile] | None = None) -> None:
        """Save and index the writes and the files in one transaction.

        Raises StoreError, saying whether the write may have been saved.
        """
        sql = "INSERT INTO journal VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body"
        committing = False
        try:
            with self._db.transaction():
                rewritten = self.index.log.effects(write.id for write in writes.values())
                self._db.many(sql, [(name, msgspec.json.encode(write)) for name, write in writes.items()])
                arrived = [(name, "", write) for name, write in writes.items()]
                self._index_changes((), arrived, files_changed=tracked is not None, given=tracked)
                if rewritten:
                    self.index.fulltext.compact()
                committing = True
        except Unreachable as error:
            fate = "`decisis log` shows whether the write was saved." if committing else "Nothing was saved."
            raise Unreachable(f"{error} {fate}") from error
        except Unusable as error:
            raise Unusable(f"{error} Nothing was saved.") from error
        for write in writes.values():
            if write.id not in rewritten:
                receipts.note_write(write)

    def read(self, name: str) -> Write:
        """Return the write that is stored under `name`."""
        return decoded(
            self._db.column("SELECT body FROM journal WHERE name = ?", name)[0], f"The write {name}"
        )

    def open_state(self, *, create: bool = False) -> State | None:
        """Return the observed system's state, or None if no source has a share, unless `create` is given."""
        if create or (self._index_opened and self._db.rows("SELECT 1 FROM shares LIMIT 1")):
            return State(Postgres(self._connection, "state"))
        return None

    def open_tokens(self, *, create: bool = False) -> Tokens | None:
        """Return the tokens, or None if there is no ledger yet. `create` makes no difference here."""
        self.catch_up()
        return Tokens(Postgres(self._connection, "tokens")) if self._index_opened else None

    def open_findings(self) -> list[bytes]:
        """Return the JSON of each open finding, newest first."""
        return open_findings(self._db) if self._index_opened else []

    @property
    def identity(self) -> str:
        """The server's start time and the database's name, which no way of addressing it changes."""
        return str(self._db.rows("SELECT pg_postmaster_start_time()::text, current_database()::text")[0])

    def last_stored_commit(self, repository: str) -> tuple[str, int] | None:
        """Return the id and time of the commit that the repository's files were last stored from."""
        sql = "SELECT commit_id, committed_at FROM repositories WHERE name = ?"
        return next(iter(self._db.rows(sql, repository)), None) if self._index_opened else None

    def record_stored_commit(self, repository: str, commit: str, at: int) -> None:
        """Record the commit from which the repository's files were stored, and its time."""
        sql = """INSERT INTO repositories VALUES (?, ?, ?) ON CONFLICT (name)
                 DO UPDATE SET commit_id = excluded.commit_id, committed_at = excluded.committed_at"""
        self._db.rows(sql, repository, commit, at)

    def _open_index(self) -> None:
        migrations.migrate(self._connection)
        self.index.close()
        self.index, self._index_opened = Index(self._db, ServerText), True
        if self.index.generation() == _TO_BE_REPLAYED:
            with self._connection.locked("writers"), self._db.transaction():
                self.index.refresh_all()
