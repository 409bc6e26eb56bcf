"""Caches vectors and verdicts, by model and by the hash of their input. It holds no user's text."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from decisis.records.progress import Progress
from decisis.store.database import AMONG, Damaged, Unusable, listed
from decisis.store.sqlite import Sqlite

_VERSION = 1
_SCHEMA = """
CREATE TABLE results (hash TEXT NOT NULL, model TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE UNIQUE INDEX results_by_hash ON results (hash, model)
"""


class Cache:
    """Models' results in a SQLite file. If the file cannot be used, it says so and goes on in memory."""

    def __init__(self, path: Callable[[], Path], progress: Progress) -> None:
        """Open nothing yet. `path` is called when the cache is first used."""
        self._path, self._progress = path, progress
        self._opened: Sqlite | None = None

    def close(self) -> None:
        """Close the file. The next use opens it again."""
        if self._opened:
            self._opened.close()
            self._opened = None

    def get(self, model: str, hashes: Iterable[str]) -> dict[str, bytes]:
        """Return the model's cached results for those of the hashes that have one."""
        sql = f"SELECT hash, numbers FROM results WHERE hash {AMONG} AND model = ?"
        database = self._database()
        try:
            return dict(database.rows(sql, listed(hashes), model))
        except Unusable as error:
            self._recover(error)
            return {}

    def put(self, model: str, results: Mapping[str, bytes]) -> None:
        """Store the model's results, each under the hash of its input."""
        database = self._database()
        try:
            with database.transaction():
                rows = [(key, model, numbers) for key, numbers in results.items()]
                database.many("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
        except Unusable as error:
            self._recover(error)

    def forget(self, hashes: Iterable[str]) -> None:
        """Erase every model's results for the hashes, and wipe the space that they took."""
        database = self._database()
        try:
            database.rows(f"DELETE FROM results WHERE hash {AMONG}", listed(hashes))
            database.wipe_free_space()
        except Damaged:
            database.replace()

    def _database(self) -> Sqlite:
        if self._opened is None:
            try:
                path = self._path()
                path.parent.mkdir(parents=True, exist_ok=True)
                self._opened = Sqlite(path, _SCHEMA, _VERSION)
            except (Unusable, OSError) as error:
                return self._recover(error)
        return self._opened

    def _recover(self, error: Exception) -> Sqlite:
        """Return a usable database: a new file in place of a damaged one, or else one in memory."""
        if isinstance(error, Damaged) and self._opened:
            self._opened.replace()
            return self._opened
        self.close()
        self._progress.notice(f"{str(error).rstrip('.')}. Results will not be cached.")
        self._opened = Sqlite(None, _SCHEMA, _VERSION)
        return self._opened
