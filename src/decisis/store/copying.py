"""Copies the tables that cannot be rebuilt from one database to another, of either kind."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from decisis.records.errors import StoreError
from decisis.store.database import Database

_GRAPH = {
    "{}": "id type tail head fingerprint body",
    "{}_keys": "key resource strength",
    "{}_digest": "digest",
}
# Each table's name, with its columns.
STATE = {
    "shares": "source layer body",
    **{table.format(name): columns for name in ("graph", "seen") for table, columns in _GRAPH.items()},
    "outbox": "seq body",
    "checkpoints": "seq body",
    "positions": "cursor head",
    "cases": "guard fact matched error body",
    "signals": "number id at told body",
    "findings": "number id cause status told signals body",
    "grounds": "ground finding",
    "baselines": "number id tail head body",
    "timeline": "number tail head body",
    "jobs": "number risk size attempts due lease dead error body",
    "job_anchors": "anchor job",
    "analyses": "number at body",
    "analysed": "subject analysis",
    "cleared": "key at",
}
TOKENS = {"tokens": "name role created_at hash"}
_BOOLEAN_COLUMNS = {("cases", "matched"), ("signals", "told")}


def copy_tables(source: Database, target: Database, tables: Mapping[str, str]) -> None:
    """Replace the target's tables with the source's, all or none. Raises StoreError.

    Each table is read back and compared before the copy is committed.
    """
    with target.transaction():
        for table, names in tables.items():
            columns = names.split()
            rows = _rows(source, table, columns)
            target.rows(f"DELETE FROM {table}")
            target.many(
                f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", rows
            )
            target.renumber(table)
            if _digests(_rows(target, table, columns)) != _digests(rows):
                raise StoreError(f"The copy of the table {table} differs from its source, and was not kept.")


def are_alike(one: Database, other: Database, tables: Mapping[str, str]) -> bool:
    """Return whether the tables hold the same rows in both databases, in any order."""
    return all(
        _digests(_rows(one, table, names.split())) == _digests(_rows(other, table, names.split()))
        for table, names in tables.items()
    )


def _rows(database: Database, table: str, columns: Sequence[str]) -> list[list[Any]]:
    """Return a table's rows, with bools where SQLite stores 0 and 1, so that both databases compare equal."""
    booleans = [(table, column) in _BOOLEAN_COLUMNS for column in columns]
    rows = database.rows(f"SELECT {', '.join(columns)} FROM {table}")
    return [
        [bool(value) if is_boolean else value for value, is_boolean in zip(row, booleans, strict=True)]
        for row in rows
    ]


def _digests(rows: Iterable[list[Any]]) -> list[bytes]:
    return sorted(hashlib.sha256(repr(row).encode()).digest() for row in rows)
