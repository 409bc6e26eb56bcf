"""Stores baselines of traffic and a timeline of changes. Both are bounded, and both outlive the process."""

from collections.abc import Iterable, Sequence

import msgspec

from decisis.records.system.graph import canonical, sha256
from decisis.records.system.signals import Baseline, Moment, Sighting
from decisis.store.database import AMONG, Database, listed

BASELINES = 16_384
MOMENTS = 4096


class History:
    """The tables of baselines, which count each operation of a call, and of the timeline's moments."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add_sightings(self, sightings: Sequence[Sighting]) -> None:
        """Add one window's traffic to the baselines. Past the limit, the least recently seen are deleted."""
        for each in sightings:
            key = f"baseline:{sha256((each.relation, each.operation))[:16]}"
            count, windows = msgspec.structs.replace(each.count), 1
            for body in self._db.column("DELETE FROM baselines WHERE id = ? RETURNING body", key):
                known = msgspec.json.decode(body, type=Baseline)
                count.add(known.count)
                windows += known.windows
            body = canonical(Baseline(key, each.from_, each.to, each.operation, count, windows))
            self._db.rows(
                "INSERT INTO baselines (id, tail, head, body) VALUES (?, ?, ?, ?)",
                key,
                each.from_,
                each.to,
                body,
            )
        if sightings:
            oldest = "SELECT number FROM baselines ORDER BY number DESC LIMIT 1 OFFSET ?"
            self._db.rows(f"DELETE FROM baselines WHERE number <= ({oldest})", BASELINES)

    def add_moments(self, moments: Sequence[Moment]) -> None:
        """Append moments to the timeline. Past the limit, the oldest are deleted."""
        rows = [(each.anchors[0], each.anchors[-1], canonical(each)) for each in moments[-MOMENTS:]]
        self._db.many("INSERT INTO timeline (tail, head, body) VALUES (?, ?, ?)", rows)
        self._db.rows("DELETE FROM timeline WHERE number <= (SELECT max(number) FROM timeline) - ?", MOMENTS)

    def baselines(self, anchors: Iterable[str], limit: int = BASELINES) -> list[Baseline]:
        """Return the latest baselines of calls to or from these resources, the oldest of them first."""
        return [
            msgspec.json.decode(body, type=Baseline) for body in self._latest("baselines", anchors, limit)
        ]

    def moments(self, anchors: Iterable[str], limit: int = MOMENTS) -> list[Moment]:
        """Return the latest moments that concern these resources, the oldest of them first."""
        return [msgspec.json.decode(body, type=Moment) for body in self._latest("timeline", anchors, limit)]

    def _latest(self, table: str, anchors: Iterable[str], limit: int) -> list[bytes]:
        among = listed(anchors)
        sql = f"SELECT body FROM {table} WHERE tail {AMONG} OR head {AMONG} ORDER BY +number DESC LIMIT ?"
        return self._db.column(sql, among, among, limit)[::-1]
