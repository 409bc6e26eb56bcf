"""Stores the graph's changes in order, and how far the watcher has read them."""

from collections.abc import Callable, Sequence
from datetime import datetime

import msgspec

from decisis.records.system.graph import Fact, canonical, fingerprint
from decisis.records.system.signals import Change, Checkpoint, Sighting
from decisis.store.database import Database

BACKLOG = 500_000
"""The most unread rows to keep. Older ones are dropped; the watcher then finds a gap, and rebases."""
_ROW: "msgspec.json.Decoder[Change | Sighting]" = msgspec.json.Decoder(Change | Sighting)


class Outbox:
    """The numbered changes and sightings that the watcher has yet to read, with their checkpoints."""

    def __init__(self, database: Database) -> None:
        self._db = database

    @property
    def cursor(self) -> int:
        """The number of the last row that the watcher has dealt with."""
        return int(self._db.column("SELECT cursor FROM positions")[0])

    @property
    def head(self) -> int:
        """The number of the last row that was appended."""
        return int(self._db.column("SELECT head FROM positions")[0])

    def append(
        self, rows: Sequence[Change | Sighting], digest: str, at: datetime, first_sight: bool = False
    ) -> None:
        """Append rows, and a checkpoint with the graph's digest after them.

        Call it in the transaction that changed the graph. With no rows it does nothing.
        """
        if not rows:
            return
        start = self.head
        head = start + len(rows)
        self._db.many("INSERT INTO outbox VALUES (?, ?)", enumerate(map(canonical, rows), start + 1))
        self._db.rows(
            "INSERT INTO checkpoints VALUES (?, ?)",
            head,
            canonical(Checkpoint(head, digest, at, first_sight)),
        )
        self._db.rows("UPDATE positions SET head = ?", head)
        self._drop_through(min(start, head - BACKLOG))

    def next_checkpoint(self) -> Checkpoint | None:
        """Return the first checkpoint past the cursor, which ends the next window, if there is one."""
        found = self._db.column(
            "SELECT body FROM checkpoints WHERE seq > ? ORDER BY seq LIMIT 1", self.cursor
        )
        return msgspec.json.decode(found[0], type=Checkpoint) if found else None

    def between(self, after: int, through: int) -> list[Change | Sighting]:
        """Return the rows that are numbered above `after`, up to and including `through`, in order."""
        sql = "SELECT body FROM outbox WHERE seq > ? AND seq <= ? ORDER BY seq"
        return list(map(_ROW.decode, self._db.column(sql, after, through)))

    def advance(self, seq: int) -> None:
        """Move the cursor to row `seq`, and delete the rows up to it.

        Call it in the transaction that recorded the window's results.
        """
        self._db.rows("UPDATE positions SET cursor = ?", seq)
        self._drop_through(seq)

    def rewrite(self, altered: Callable[[Fact], Fact], difference: int) -> None:
        """Alter the facts in the unread rows, and keep each checkpoint's digest true to its rows.

        `difference` is the exclusive or of the watcher's digests before and after the same alteration.
        """
        checkpoints = dict(self._db.rows("SELECT seq, body FROM checkpoints"))
        for seq, body in self._db.rows("SELECT seq, body FROM outbox ORDER BY seq"):
            if isinstance(old := _ROW.decode(body), Change):
                new = Change(old.id, old.before and altered(old.before), old.after and altered(old.after))
                if new != old:
                    self._db.rows("UPDATE outbox SET body = ? WHERE seq = ?", canonical(new), seq)
                    for fact in filter(None, (old.before, old.after, new.before, new.after)):
                        difference ^= int(fingerprint(fact), 16)
            if difference and seq in checkpoints:
                point = msgspec.json.decode(checkpoints[seq], type=Checkpoint)
                point = msgspec.structs.replace(point, digest=f"{int(point.digest, 16) ^ difference:x}")
                self._db.rows("UPDATE checkpoints SET body = ? WHERE seq = ?", canonical(point), seq)

    def _drop_through(self, seq: int) -> None:
        for table in ("outbox", "checkpoints"):
            self._db.rows(f"DELETE FROM {table} WHERE seq <= ?", seq)
