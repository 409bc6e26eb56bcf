"""Keeps the index's copy of the journal, so that events can be found without reading its files."""

from collections.abc import Iterable

import msgspec

from decisis.records.events import Event, Recorded, Write, recorded, subjects
from decisis.records.results import Effect
from decisis.replay.active_writes import Header, effects, header
from decisis.store.database import AMONG, Database, listed
from decisis.store.index.followed import Followed, followed_in
from decisis.store.stamps import PRIVATE

_RECORDED = msgspec.json.Decoder(Recorded)
_ON_FILES = (
    "FROM events CROSS JOIN writes WHERE id = write AND kind IN ('Track', 'Follow') AND effect = 'active'"
)
_HEADER = msgspec.json.Decoder(Header)


class Log:
    """The journal's writes and events, with each write's effect and the entries that each event names."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        """Return the stamp that each journal file had when it was read, by name."""
        return dict(self._db.rows("SELECT name, stamp FROM journal_files"))

    def update(self, gone: Iterable[str], arrived: list[tuple[str, str, Write]]) -> set[str]:
        """Forget the files that are `gone`, and store the (name, stamp, write) of new or changed ones.

        Return the ids of the entries that may have changed.
        """
        names = listed([*gone, *(name for name, _, _ in arrived)])
        held = set(self._db.column(f"DELETE FROM journal_files WHERE name {AMONG} RETURNING write", names))
        self._db.many("INSERT INTO journal_files VALUES (?, ?, ?)", [(n, s, w.id) for n, s, w in arrived])
        writes = {write.id: write for _, _, write in arrived}
        if held:
            held -= set(self._db.column(f"SELECT write FROM journal_files WHERE write {AMONG}", listed(held)))
        replaced = held | set(self.effects(writes))
        touched = self._subjects_of(replaced)
        for table, column in (
            (("writes", "id"), ("events", "write"), ("subjects", "write")) if replaced else ()
        ):
            self._db.rows(f"DELETE FROM {table} WHERE {column} {AMONG}", listed(replaced))
        headers = [header(write) for write in writes.values()]
        # Nearly every write follows nothing and undoes nothing, and cannot change another's effect.
        simple = not replaced and not self.waiting() and not any(h.after or h.undoes for h in headers)
        for write in writes.values():
            self._insert(write)
        return touched | self._subjects_of({*writes, *(() if simple else self._update_effects())})

    def _insert(self, write: Write) -> None:
        encode, events = msgspec.json.encode, recorded(write)
        self._db.rows(
            "INSERT INTO writes VALUES (?, ?, ?, 'active')", write.id, write.seq, encode(header(write))
        )
        self._db.many(
            "INSERT INTO events VALUES (?, ?, ?, ?)",
            [(write.id, each.position, type(each.event).__name__, encode(each)) for each in events],
        )
        self._db.many(
            "INSERT INTO subjects VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            [(entry, write.id, each.position) for each in events for entry in subjects(each.event)],
        )

    def _update_effects(self) -> list[str]:
        """Work out every write's effect again, and return the writes whose effect changed."""
        rows = [
            (_HEADER.decode(body), old) for body, old in self._db.rows("SELECT header, effect FROM writes")
        ]
        new = effects(each for each, _ in rows)
        changed = [each.id for each, old in rows if new[each.id] != old]
        self._db.many("UPDATE writes SET effect = ? WHERE id = ?", [(new[write], write) for write in changed])
        return changed

    def _subjects_of(self, writes: Iterable[str]) -> set[str]:
        return set(self._db.column(f"SELECT entry FROM subjects WHERE write {AMONG}", listed(writes)))

    def last_seq(self) -> int:
        """Return the highest sequence number of any write, or 0."""
        return int(self._db.column("SELECT coalesce(max(seq), 0) FROM writes")[0])

    def version(self) -> tuple[int, int]:
        """Return a value that changes when another write arrives."""
        return self.last_seq(), self._db.column("SELECT count(*) FROM journal_files")[0]

    def waiting(self) -> list[str]:
        """Return the ids of the writes that wait for one that is missing."""
        return self._db.column("SELECT id FROM writes WHERE effect = 'waiting'")

    def effects(self, writes: Iterable[str]) -> dict[str, Effect]:
        """Return the effect of each of these writes, by id. Unknown ids are left out."""
        return dict(self._db.rows(f"SELECT id, effect FROM writes WHERE id {AMONG}", listed(writes)))

    def private(self, writes: Iterable[str]) -> set[str]:
        """Return those of the writes that are kept out of git, under `proposals`."""
        sql = f"SELECT write FROM journal_files WHERE name > ? AND name < ? AND write {AMONG}"
        return set(self._db.column(sql, f"{PRIVATE}/", f"{PRIVATE}0", listed(writes)))

    def starting_with(self, prefix: str) -> list[str]:
        """Return up to six write ids that start with `prefix`."""
        return self._db.starting_with("writes", prefix)

    def entries_starting_with(self, prefix: str) -> list[str]:
        """Return up to six entry ids that start with `prefix`, those of undone writes too."""
        return self._db.starting_with("subjects", prefix, "entry")

    def latest(self, count: int) -> list[str]:
        """Return the ids of the last `count` writes, newest first."""
        return self._db.column("SELECT id FROM writes ORDER BY seq DESC, id DESC LIMIT ?", count)

    def events_of(self, write: str) -> list[Recorded]:
        """Return one write's events, in order."""
        return self._decoded("SELECT body FROM events WHERE write = ?", write)

    def about(self, entries: Iterable[str], *, active_only: bool = True) -> list[Recorded]:
        """Return the events that name any of the entries, in order; by default only active ones."""
        return self._decoded(
            f"""SELECT body FROM (SELECT DISTINCT write, position FROM subjects WHERE entry {AMONG}) AS wanted
                JOIN events USING (write, position) JOIN writes ON writes.id = write
                WHERE effect = 'active' OR NOT ?""",
            listed(entries),
            active_only,
        )

    def followed(self) -> Followed:
        """Return what the active events say of files and folders."""
        return followed_in(each.event for each in self._decoded(f"SELECT body {_ON_FILES}"))

    def follows_any(self) -> bool:
        """Return whether any file or folder is followed."""
        return bool(self._db.rows(f"SELECT 1 {_ON_FILES} LIMIT 1"))

    def has_purge(self) -> bool:
        """Return whether any entry has been purged."""
        return bool(self._db.rows("SELECT 1 FROM events WHERE kind = 'Purge' LIMIT 1"))

    def guard_events(self) -> list[Event]:
        """Return the active events that set or remove a guard, or acknowledge a finding, in order."""
        found = self._decoded(
            """SELECT body FROM events CROSS JOIN writes
               WHERE id = write AND kind IN ('SetGuard', 'Unguard', 'Acknowledge') AND effect = 'active'"""
        )
        return [each.event for each in found]

    def files_about(self, entry: str) -> list[str]:
        """Return the names of the journal files that have an event about the entry."""
        return self._db.column(
            "SELECT name FROM journal_files WHERE write IN (SELECT write FROM subjects WHERE entry = ?)",
            entry,
        )

    def _decoded(self, sql: str, *arguments: object) -> list[Recorded]:
        return sorted(map(_RECORDED.decode, self._db.column(sql, *arguments)), key=lambda each: each.order)
