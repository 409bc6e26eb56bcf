"""Keeps the current state of every entry and question, and looks them up."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from decisis.records.entries import STANDING
from decisis.records.events import Recorded, Track, subjects
from decisis.records.states import EntryState, QuestionState
from decisis.replay.snapshot import Files, Snapshot, replay
from decisis.store.database import AMONG, Database, listed
from decisis.store.index import schema
from decisis.store.index.fulltext import FullText, searchable
from decisis.store.index.log import Log
from decisis.store.index.tracked_files import TrackedFiles
from decisis.store.sqlite import Sqlite
from decisis.text.ids import digest
from decisis.text.names import linked_names, name_key
from decisis.text.sentences import normalise

_ENTRY = msgspec.json.Decoder(EntryState)
_QUESTION = msgspec.json.Decoder(QuestionState)


class Index:
    """The entries and questions as replay last computed them. Lists come in the order of recording.

    `log` is the copy of the journal, `tracked_files` that of the files, and `fulltext` the search tables.
    """

    def __init__(self, database: Database | None = None, fulltext: type[FullText] = FullText) -> None:
        """Use the tables in `database`, or with none create empty ones in memory."""
        self.database = self._db = database or Sqlite(None, schema.SCHEMA, schema.VERSION)
        self.log, self.tracked_files, self.fulltext = (
            Log(self._db),
            TrackedFiles(self._db),
            fulltext(self._db),
        )

    @classmethod
    def of(cls, entries: Iterable[EntryState]) -> "Index":
        """Return an index in memory, to search entries that are not in a ledger."""
        index = cls()
        with index.database.transaction():
            index._put(Snapshot({state.id: state for state in entries}), set())
        return index

    def close(self) -> None:
        """Close the database."""
        self._db.close()

    def preview(self, entries: Iterable[str], events: Sequence[Recorded], files: Files | None) -> Snapshot:
        """Return the entries and all that are connected to them, as the events and files would leave them.

        Nothing is stored.
        """
        _, snapshot = self._replay(set(entries), events, files)
        return snapshot

    def refresh(self, touched: set[str]) -> None:
        """Replay and store the entries that may have changed, and all that are connected to them."""
        connected, snapshot = self._replay(touched, (), None)
        self._put(snapshot, connected)
        self._db.rows("UPDATE generation SET mark = ?", int.from_bytes(os.urandom(7)))

    def refresh_all(self) -> None:
        """Replay and store every entry."""
        self.refresh(set(self._db.column("SELECT id FROM entries")))

    def generation(self) -> int:
        """Return a random number that changes with every refresh."""
        return int(self._db.column("SELECT mark FROM generation")[0])

    def wordings(self) -> dict[str, str]:
        """Return, by id, a hash of each standing entry that changes with its text or its claims."""
        return dict(self._db.rows("SELECT id, wording || searched FROM entries WHERE stands"))

    def _replay(
        self, start: set[str], extra: Sequence[Recorded], given: Files | None
    ) -> tuple[set[str], Snapshot]:
        """Return the ids that events and supersessions connect to `start`, and those entries' replay."""
        connected: set[str] = set()
        events = {(each.write, each.position): each for each in extra}
        documents, links = dict(given.documents if given else {}), set(given.links if given else ())
        while fresh := start - connected:
            connected |= fresh
            events |= {(each.write, each.position): each for each in self.log.about(fresh)}
            files = self.tracked_files.about(fresh)
            documents, links = {**files.documents, **documents}, links | files.links
            start = {entry for each in events.values() for entry in subjects(each.event)}
            start |= {entry for link in links if link.is_replayed for entry in (link.source, link.target)}
        # An entry whose events were not read would pass for a new one, with no rulings.
        documents = {key: each for key, each in documents.items() if key in connected}
        return connected, replay(events.values(), Files(documents, frozenset(links)))

    def _put(self, snapshot: Snapshot, replaced: set[str]) -> None:
        """Store a snapshot in place of the `replaced` entries and their questions."""
        among, states = listed(replaced), snapshot.entries
        sql = f"DELETE FROM entries WHERE id {AMONG} RETURNING id, number, searched"
        last = self._db.column("SELECT coalesce(max(number), 0) FROM entries")[0]
        old = {entry: (number, searched) for entry, number, searched in self._db.rows(sql, among)}
        rows, arrived, kept = [], {}, set()
        for fresh, state in enumerate(states.values(), last + 1):
            searched = digest(searchable(state), *state.passages)
            number, before = old.get(state.id, (fresh, None))
            if before == searched:
                kept.add(number)
            else:
                arrived[number] = state
            rows.append((number, searched, *_columns(state)))
        self._db.many("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self.fulltext.update({number for number, _ in old.values()} - kept, arrived)
        self._db.rows(f"DELETE FROM links WHERE entry {AMONG}", among)
        links = [(state.id, name) for state in states.values() for name in linked_names(state.entry.text)]
        self._db.many("INSERT INTO links VALUES (?, ?)", links)
        asked = self._db.column(f"DELETE FROM asked_of WHERE entry {AMONG} RETURNING question", among)
        self._db.rows(f"DELETE FROM questions WHERE id {AMONG}", listed(asked))
        questions = snapshot.questions.values()
        self._db.many(
            """INSERT INTO questions VALUES (?, ?, ?)
               ON CONFLICT (id) DO UPDATE SET phase = excluded.phase, state = excluded.state""",
            [(each.id, each.phase, msgspec.json.encode(each)) for each in questions],
        )
        self._db.many(
            "INSERT INTO asked_of VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(entry, each.id) for each in questions for entry in each.ask.entries],
        )

    def entries(self, *, standing: bool = False) -> list[EntryState]:
        """Return every entry, or only those that stand."""
        return self._entries("stands OR NOT ?", standing)

    def page(self, standing: bool, offset: int, limit: int) -> tuple[list[EntryState], int]:
        """Return one page of the entries, the latest first, and how many there are in all."""
        source = "FROM entries WHERE stands OR NOT ?"
        sql = f"SELECT number {source} ORDER BY seq DESC, position DESC, id LIMIT ? OFFSET ?"
        found = self.numbered(numbers := self._db.column(sql, standing, limit, offset))
        total = self._db.column(f"SELECT count(*) {source}", standing)[0]
        return [found[n] for n in numbers if n in found], total

    def get(self, ids: Iterable[str]) -> dict[str, EntryState]:
        """Return the entries with these ids, by id. Unknown ids are left out."""
        return {state.id: state for state in self._entries(f"id {AMONG}", listed(ids))}

    def numbered(self, numbers: Iterable[int]) -> dict[int, EntryState]:
        """Return the entries with these row numbers, by number."""
        rows = self._db.rows(f"SELECT number, state FROM entries WHERE number {AMONG}", listed(numbers))
        return {number: _ENTRY.decode(body) for number, body in rows}

    def of_kind(self, *kinds: str) -> list[EntryState]:
        """Return the entries of these kinds, whether or not they stand."""
        return self._entries(f"kind {AMONG}", listed(kinds))

    def has_kind(self, *kinds: str) -> bool:
        """Return whether any entry is of one of these kinds."""
        return bool(self._db.rows(f"SELECT 1 FROM entries WHERE kind {AMONG} LIMIT 1", listed(kinds)))

    def worded(self, text: str) -> list[EntryState]:
        """Return the entries that say the same as `text`, but for case, spacing and the final stop."""
        return self._entries("wording = ?", _wording(text))

    def has_repeats(self) -> bool:
        """Return whether any two records or rules have the same text."""
        sql = (
            "SELECT 1 FROM entries WHERE kind IN ('adr', 'rule') GROUP BY wording HAVING count(*) > 1 LIMIT 1"
        )
        return bool(self._db.rows(sql))

    def named(self, *keys: str) -> list[EntryState]:
        """Return the standing entries that have one of these names, given as `name_key` returns them."""
        return self._entries(f"name {AMONG} AND stands", listed(keys))

    def ever_named(self, key: str) -> list[str]:
        """Return the ids of the entries with this name, whether or not they stand."""
        return self._db.column("SELECT id FROM entries WHERE name = ?", key)

    def linking_to(self, key: str) -> list[EntryState]:
        """Return the standing entries whose text links to this name."""
        return self._entries("id IN (SELECT entry FROM links WHERE name = ?) AND stands", key)

    def proposals(self) -> list[EntryState]:
        """Return the statements that wait to be accepted."""
        return self._entries("kind = 'statement' AND status = 'proposed'")

    def open_points(self) -> list[EntryState]:
        """Return the statements that wait for context."""
        return self._entries("kind = 'statement' AND status = 'context_pending'")

    def with_paths(self) -> list[EntryState]:
        """Return the standing entries that have globs for the files that they govern."""
        return self._entries("paths IS NOT NULL AND stands")

    def in_group(self, group: str) -> list[EntryState]:
        """Return the standing entries of a group."""
        return self._entries("group_name = ? AND stands", group)

    def groups(self) -> dict[str, int]:
        """Return how many standing entries each group has."""
        sql = "SELECT group_name, count(*) FROM entries WHERE group_name IS NOT NULL AND stands GROUP BY 1"
        return dict(self._db.rows(sql))

    def standing_kinds(self) -> Counter[str]:
        """Return how many entries of each kind stand."""
        counts: Counter[str] = Counter()
        for kind, status, count in self._db.rows("SELECT kind, status, count(*) FROM entries GROUP BY 1, 2"):
            if status in STANDING:
                counts[kind] += count
        return counts

    def starting_with(self, prefix: str) -> list[str]:
        """Return up to six entry ids that start with `prefix`."""
        return self._db.starting_with("entries", prefix)

    def merged_from(self, prefix: str) -> list[str]:
        """Return the ids of the entries that have taken in a copy whose id starts with `prefix`."""
        copies, seen, holders = set(self.log.entries_starting_with(prefix)), set[str](), set[str]()
        while copies:
            seen |= copies
            last = {e.event.entry: e.event for e in self.log.about(copies) if isinstance(e.event, Track)}
            originals = {track.copy_of for entry, track in last.items() if entry in copies and track.copy_of}
            holders |= self.get(originals).keys()
            copies = originals - holders - seen
        return sorted(holders)

    def _entries(self, condition: str, *arguments: object) -> list[EntryState]:
        sql = f"SELECT state FROM entries WHERE {condition} ORDER BY seq, position, id"
        return [_ENTRY.decode(body) for body in self._db.column(sql, *arguments)]

    def open_questions(self) -> list[QuestionState]:
        """Return the questions that can be asked, leaving out those behind a batch question."""
        return self._questions("phase = 'open'")

    def waiting_questions(self) -> list[QuestionState]:
        """Return all questions that wait for a ruling, those behind a batch question too."""
        return self._questions("phase IN ('open', 'batched')")

    def questions(self, ids: Iterable[str]) -> dict[str, QuestionState]:
        """Return the questions with these ids, by id. Unknown ids are left out."""
        return {state.id: state for state in self._questions(f"id {AMONG}", listed(ids))}

    def questions_about(self, entries: Iterable[str]) -> list[QuestionState]:
        """Return the questions that name any of the entries, whether or not they still wait."""
        return self._questions(f"id IN (SELECT question FROM asked_of WHERE entry {AMONG})", listed(entries))

    def questions_starting_with(self, prefix: str) -> list[str]:
        """Return up to six question ids that start with `prefix`."""
        return self._db.starting_with("questions", prefix)

    def _questions(self, condition: str, *arguments: object) -> list[QuestionState]:
        found = self._db.column(f"SELECT state FROM questions WHERE {condition}", *arguments)
        return sorted(map(_QUESTION.decode, found), key=lambda state: (state.order, state.id))


def _columns(state: EntryState) -> tuple[object, ...]:
    """Return the values of an entry's row in `entries`, from `id` on."""
    entry = state.entry
    standing = (state.id, entry.kind, entry.status, state.stands, *state.order)
    keys = (
        entry.group,
        entry.name and name_key(entry.name),
        "\n".join(entry.paths) or None,
        _wording(entry.text),
    )
    return (*standing, *keys, msgspec.json.encode(state))


def _wording(text: str) -> str:
    return digest(normalise(text))
