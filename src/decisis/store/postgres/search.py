"""Searches inside PostgreSQL: by words through a GIN index, and by meaning through an HNSW index."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from decisis.records.states import EntryState
from decisis.store.database import AMONG, Database, listed
from decisis.store.index.fulltext import FullText
from decisis.store.index.neighbours import Vector

_CHUNK = 256
_WIDEST = 2000
"""An index scan gives up after some thousands of rows. A wider search reads every vector, and misses none."""


class ServerText(FullText):
    """The search tables, with PostgreSQL's text search in place of FTS5."""

    def update(self, gone: Iterable[int], arrived: Mapping[int, EntryState]) -> None:
        """Update the search tables, and delete the vectors of the entries that are `gone`."""
        if gone := list(gone):
            passages = f"SELECT id FROM passages WHERE entry {AMONG}"
            self._db.rows(f"DELETE FROM vectors WHERE passage IN ({passages})", listed(gone))
        super().update(gone, arrived)
        if len(arrived) > 1000:  # Until autovacuum comes by, the planner would take these for empty.
            self._db.rows("ANALYZE entries, events, subjects, fulltext, terms, passages")

    def compact(self) -> None:
        """Delete vectors whose passage is gone. A search may have stored one just as its passage went."""
        self._db.rows("DELETE FROM vectors WHERE NOT EXISTS (SELECT FROM passages WHERE id = passage)")

    def matching(self, wanted: Iterable[str], limit: int, *, every: bool = False) -> list[int]:
        """Return the best entries that hold any of the terms, or with `every` the latest that hold all."""
        if every:
            query = " & ".join(f"'{term}'" for term in wanted)
            sql = """WITH found AS MATERIALIZED (SELECT rowid FROM fulltext WHERE lexemes @@ ?::tsquery)
                     SELECT rowid FROM found ORDER BY rowid DESC LIMIT ?"""
            return self._db.column(sql, query, limit)
        # The server's own ranking does not know how rare a term is.
        sql = f"""SELECT rowid FROM terms, LATERAL (
                      SELECT rowid, length(lexemes) AS size FROM fulltext
                      WHERE lexemes @@ quote_literal(term)::tsquery OFFSET 0
                  ) AS found WHERE term {AMONG} GROUP BY rowid
                  ORDER BY sum(ln(1 + ?::float / entries) / ln(20 + size)) DESC, rowid LIMIT ?"""
        return self._db.column(sql, listed(wanted), self.size(), limit)

    def neighbours(self, model: str) -> "ServerVectors":
        """Return the model's vectors, which the server searches itself."""
        return ServerVectors(self._db, model)


class ServerVectors:
    """One model's vectors in pgvector. Whoever searches first adds the missing ones, for all machines."""

    def __init__(self, database: Database, model: str) -> None:
        self._db, self._model = database, model

    @property
    def last(self) -> int:
        """The highest passage id that has a vector, or 0."""
        sql = "SELECT passage FROM vectors WHERE model = ? ORDER BY passage DESC LIMIT 1"
        return int(next(iter(self._db.column(sql, self._model)), 0))

    def extend(self, ids: list[int], vectors: Vector) -> None:
        """Store a vector for each passage, keeping any that another machine stored first."""
        sql = """INSERT INTO vectors SELECT passage, ?, vector::halfvec
                 FROM unnest(?::bigint[], ?::text[]) AS given (passage, vector) ON CONFLICT DO NOTHING"""
        for start in range(0, len(ids), _CHUNK):
            texts = [_text(vector) for vector in vectors[start : start + _CHUNK]]
            self._db.rows(sql, self._model, ids[start : start + _CHUNK], texts)
        if len(ids) > 1000:
            self._db.rows("ANALYZE vectors")

    def nearest(self, query: Vector, count: int) -> NDArray[np.int64]:
        """Return the ids of up to `count` passages, nearest first."""
        distance = "vector <#> ?::halfvec" if count <= _WIDEST else "(vector <#> ?::halfvec) + 0"
        sql = f"SELECT passage FROM vectors WHERE model = ? ORDER BY {distance} LIMIT {int(count)}"
        return np.array(self._db.column(sql, self._model, _text(query)), np.int64)

    def cosines(self, query: Vector, ids: list[int]) -> Vector:
        """Return the cosine of the query with each passage, or zero for one that has no vector."""
        sql = f"SELECT passage, -(vector <#> ?::halfvec) FROM vectors WHERE passage {AMONG} AND model = ?"
        found = dict(self._db.rows(sql, _text(query), listed(ids), self._model))
        return np.array([found.get(each, 0) for each in ids], np.float32)


def _text(vector: Vector) -> str:
    return "[" + ",".join([f"{each:.5g}" for each in vector.tolist()]) + "]"
