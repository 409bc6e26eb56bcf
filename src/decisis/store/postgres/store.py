"""The journal is a table, and the index changes in the same transaction, so it is never behind."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec

from decisis.records.errors import Unreachable
from decisis.records.events import Write
from decisis.records.progress import Progress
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


class PostgresStore(Store):
    def __init__(
        self, url: str, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress
    ) -> None:
        self._connection = Connection(url)
        super().__init__(folder, reader, clock, progress)
        self._db, self.place = Postgres(self._connection, "index"), self._connection.place
        self._attached = False

    def close(self) -> None:
        super().close()
        self._connection.close()

    def catch_up(self) -> None:
        self._connection.revive()
        if not self._attached and migrations.version(self._db):
            self._attach()
        self._warn_of_gaps()

    @contextmanager
    def writing(self) -> Iterator[None]:
        self._connection.revive()
        if not self._attached:
            self._attach()
        with self._connection.locked("writers"):
            yield

    def put(self, writes: Mapping[str, Write], readings: Mapping[str, TrackedFile] | None = None) -> None:
        sql = "INSERT INTO journal VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET body = excluded.body"
        committing = False
        try:
            with self._db.transaction():
                rewritten = self.index.log.effects(write.id for write in writes.values())
                self._db.many(sql, [(name, msgspec.json.encode(write)) for name, write in writes.items()])
                self._absorb((), [(name, "", write) for name, write in writes.items()], readings or {})
                if rewritten:
                    self.index.fulltext.compact()
                committing = True
        except Unreachable as error:
            fate = "`decisis log` shows whether the write was saved." if committing else "Nothing was saved."
            raise Unreachable(f"{error} {fate}") from error

    def read(self, name: str) -> Write:
        return decoded(
            self._db.column("SELECT body FROM journal WHERE name = ?", name)[0], f"The write {name}"
        )

    def open_state(self, *, create: bool = False) -> State | None:
        if create or (self._attached and self._db.rows("SELECT 1 FROM shares LIMIT 1")):
            return State(Postgres(self._connection, "state"))
        return None

    def open_tokens(self, *, create: bool = False) -> Tokens | None:
        self.catch_up()
        return Tokens(Postgres(self._connection, "tokens")) if self._attached else None

    def open_findings(self) -> list[bytes]:
        return open_findings(self._db) if self._attached else []

    @property
    def identity(self) -> str:
        return str(self._db.rows("SELECT pg_postmaster_start_time()::text, current_database()::text")[0])

    def last_taken(self, repository: str) -> tuple[str, int] | None:
        sql = "SELECT commit_id, committed_at FROM repositories WHERE name = ?"
        return next(iter(self._db.rows(sql, repository)), None)

    def note_taken(self, repository: str, commit: str, at: int) -> None:
        sql = """INSERT INTO repositories VALUES (?, ?, ?) ON CONFLICT (name)
                 DO UPDATE SET commit_id = excluded.commit_id, committed_at = excluded.committed_at"""
        self._db.rows(sql, repository, commit, at)

    def _attach(self) -> None:
        migrations.migrate(self._connection)
        self.index.close()
        self.index, self._attached = Index(self._db, ServerText), True
