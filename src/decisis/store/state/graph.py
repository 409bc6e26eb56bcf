"""Stores one copy of the graph, with a digest whose upkeep costs only as much as what changes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import msgspec

from decisis.records.system.graph import Fact, Relation, Resource, canonical, fingerprint
from decisis.records.system.mentions import keys_of
from decisis.records.system.signals import Change
from decisis.store.database import AMONG, Database, listed

_FACT: "msgspec.json.Decoder[Fact]" = msgspec.json.Decoder(Fact)
_PAGE = 2000
F = TypeVar("F", bound=Fact)


class Graph:
    """The facts in one table: `graph` for the latest state, or `seen` for the watcher's copy."""

    def __init__(self, database: Database, table: str) -> None:
        self._db, self._table = database, table

    @property
    def digest(self) -> str:
        """The exclusive or of every fact's fingerprint, in hexadecimal."""
        return str(self._db.column(f"SELECT digest FROM {self._table}_digest")[0])

    def digest_after(self, changes: Iterable[Change]) -> str:
        """Return the digest that the graph would have after these changes, without applying them."""
        total = int(self.digest, 16)
        for fact in (fact for change in changes for fact in (change.before, change.after) if fact):
            total ^= int(fingerprint(fact), 16)
        return f"{total:x}"

    def get(self, ids: Iterable[str]) -> dict[str, Fact]:
        """Return the stored facts among these ids, by id."""
        return {fact.id: fact for fact in self._facts(f"id {AMONG}", listed(ids))}

    def resources(self, ids: Iterable[str]) -> dict[str, Resource]:
        """Return the resources among these ids, by id. Facts of other kinds are left out."""
        return {key: fact for key, fact in self.get(ids).items() if isinstance(fact, Resource)}

    def all(self, kind: type[F]) -> Iterator[F]:
        """Yield every fact of one kind, reading a page of rows at a time."""
        sql = (
            f"SELECT rowid, body FROM {self._table} WHERE type = ? AND rowid > ? ORDER BY rowid LIMIT {_PAGE}"
        )
        last = 0
        while rows := self._db.rows(sql, kind.__name__, last):
            last = rows[-1][0]
            yield from (fact for _, body in rows if isinstance(fact := _FACT.decode(body), kind))

    def count(self, kind: type[Fact]) -> int:
        """Return the number of facts of one kind."""
        return int(self._db.column(f"SELECT count(*) FROM {self._table} WHERE type = ?", kind.__name__)[0])

    def has_resources(self) -> bool:
        """Return whether the graph holds any resource, and not only decisions and guards."""
        return bool(self._db.rows(f"SELECT 1 FROM {self._table} WHERE type = 'Resource' LIMIT 1"))

    def leaving(self, resources: Iterable[str]) -> list[Relation]:
        """Return the relations that start at any of these resources, sorted by id."""
        return [
            each for each in self._facts(f"tail {AMONG}", listed(resources)) if isinstance(each, Relation)
        ]

    def touching(self, resources: Iterable[str]) -> list[Relation]:
        """Return the relations that start or end at any of these resources, sorted by id."""
        among = listed(resources)
        found = self._facts(f"tail {AMONG} OR head {AMONG}", among, among)
        return [each for each in found if isinstance(each, Relation)]

    def lookup(self, keys: Iterable[str]) -> dict[str, list[str]]:
        """Return the ids of the resources that best match each name key, as `keys_of` makes them."""
        sql = f"SELECT key, strength, resource FROM {self._table}_keys WHERE key {AMONG} ORDER BY 2 DESC, 3"
        best: dict[str, int] = {}
        found: dict[str, list[str]] = {}
        for key, strength, resource in self._db.rows(sql, listed(keys)):
            if best.setdefault(key, strength) == strength:
                found.setdefault(key, []).append(resource)
        return found

    def replace(self, facts: Mapping[str, Fact], *kinds: type[Fact]) -> list[Change]:
        """Make these the only facts of their kinds, and return the changes.

        A fact that differs only in its evidence is stored, but is no change.
        """
        sql = f"SELECT id, body FROM {self._table} WHERE type {AMONG}"
        stored = dict(self._db.rows(sql, listed(kind.__name__ for kind in kinds)))
        gone = [Change(key, _FACT.decode(body), None) for key, body in stored.items() if key not in facts]
        self.apply(gone)
        changed = self.put([fact for key, fact in facts.items() if stored.get(key) != canonical(fact)])
        return sorted([*gone, *changed], key=lambda change: change.id)

    def put(self, facts: Sequence[Fact]) -> list[Change]:
        """Add or overwrite facts, and return the changes. New evidence alone is no change."""
        old = self.get(fact.id for fact in facts)
        steps = [Change(fact.id, old.get(fact.id), fact) for fact in facts]
        self.apply(steps)
        return [
            each for each in steps if not each.before or not each.after or differs(each.before, each.after)
        ]

    def apply(self, changes: Sequence[Change]) -> None:
        """Write changes to the table, and bring the digest and the name keys up to date."""
        table, ids = self._table, listed(change.id for change in changes)
        total = int(self.digest, 16)
        facts = [change.after for change in changes if change.after]
        added = [fingerprint(fact) for fact in facts]
        rows = [
            (fact.id, type(fact).__name__, *_ends(fact), its_fingerprint, canonical(fact))
            for fact, its_fingerprint in zip(facts, added, strict=True)
        ]
        gone = self._db.column(f"DELETE FROM {table} WHERE id {AMONG} RETURNING fingerprint", ids)
        for each in (*gone, *added):
            total ^= int(each, 16)
        self._db.many(
            f"INSERT INTO {table} (id, type, tail, head, fingerprint, body) VALUES (?, ?, ?, ?, ?, ?)", rows
        )
        self._db.rows(f"UPDATE {table}_digest SET digest = ?", f"{total:x}")
        self._db.rows(f"DELETE FROM {table}_keys WHERE resource {AMONG}", ids)
        resources = [change.after for change in changes if isinstance(change.after, Resource)]
        keys = [(key, each.id, strength) for each in resources for key, strength in keys_of(each).items()]
        self._db.many(f"INSERT INTO {table}_keys VALUES (?, ?, ?)", keys)

    def difference_to(self, other: "Graph") -> list[Change]:
        """Return the changes that would turn this graph into the other, sorted by id."""
        ours, theirs = (f"SELECT id, fingerprint FROM {each._table}" for each in (self, other))
        ids = sorted(
            {*self._db.column(f"{ours} EXCEPT {theirs}"), *self._db.column(f"{theirs} EXCEPT {ours}")}
        )
        before, after = self.get(ids), other.get(ids)
        return [Change(key, before.get(key), after.get(key)) for key in ids]

    def _facts(self, condition: str, *arguments: object) -> list[Fact]:
        found = self._db.column(f"SELECT body FROM {self._table} WHERE {condition}", *arguments)
        return sorted(map(_FACT.decode, found), key=lambda fact: fact.id)


def differs(one: Fact, other: Fact) -> bool:
    """Return whether two facts differ in more than their evidence."""
    return fingerprint(one) != fingerprint(other)


def _ends(fact: Fact) -> tuple[str | None, str | None]:
    return (fact.from_, fact.to) if isinstance(fact, Relation) else (None, None)
