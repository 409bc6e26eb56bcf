"""Stores what each source said, so that the graph can be linked again when another source changes."""

from typing import Literal

import msgspec

from decisis.records.system.graph import canonical
from decisis.records.system.shares import RememberedSpan, Share
from decisis.store.database import Database

Layer = Literal["declared", "observed"]
Names = dict[str, list[str]]
"""The contents of a `Directory`: the ids of the resources that each name may mean."""


class Shares:
    """The table of each source's declared and observed shares.

    It also holds each source's remembered spans, and under the empty source the directory of names.
    """

    def __init__(self, database: Database) -> None:
        self._db = database

    def sources(self) -> list[str]:
        """Return the names of the observed sources, sorted."""
        return self._db.column("SELECT DISTINCT source FROM shares WHERE source != '' ORDER BY 1")

    def all(self) -> list[tuple[str, Share]]:
        """Return every share with its source's name, the declared ones first."""
        sql = "SELECT source, body FROM shares WHERE layer IN ('declared', 'observed') ORDER BY layer, source"
        return [(source, msgspec.json.decode(body, type=Share)) for source, body in self._db.rows(sql)]

    def get(self, source: str, layer: Layer) -> Share | None:
        """Return a source's declared or observed share, or None if it has none."""
        body = self._body(source, layer)
        return msgspec.json.decode(body, type=Share) if body else None

    def put(self, source: str, layer: Layer, share: Share) -> None:
        """Replace a source's declared or observed share."""
        self._put(source, layer, share)

    def hops(self, source: str) -> list[RememberedSpan]:
        """Return the spans that are remembered for a source, to be joined with those that arrive later."""
        return msgspec.json.decode(self._body(source, "hops") or b"[]", type=list[RememberedSpan])

    def put_hops(self, source: str, hops: list[RememberedSpan]) -> None:
        """Replace the spans that are remembered for a source."""
        self._put(source, "hops", hops)

    def names(self) -> Names:
        """Return the directory of names as it was when the graph was last linked."""
        return msgspec.json.decode(self._body("", "names") or b"{}", type=Names)

    def put_names(self, names: Names) -> None:
        """Replace the stored directory of names."""
        self._put("", "names", names)

    def forget(self, source: str) -> None:
        """Delete a source's shares and its remembered spans."""
        self._db.rows("DELETE FROM shares WHERE source = ?", source)

    def _body(self, source: str, layer: str) -> bytes | None:
        found = self._db.column("SELECT body FROM shares WHERE source = ? AND layer = ?", source, layer)
        return found[0] if found else None

    def _put(self, source: str, layer: str, value: object) -> None:
        self._db.rows(
            """INSERT INTO shares VALUES (?, ?, ?)
               ON CONFLICT (source, layer) DO UPDATE SET body = excluded.body""",
            source,
            layer,
            canonical(value),
        )
