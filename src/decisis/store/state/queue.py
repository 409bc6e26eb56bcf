"""Stores the requests for investigations, and hands each to one worker at a time."""

import os
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from decisis.records.system.graph import RISKS, canonical
from decisis.records.system.signals import InvestigationRequest, Topology
from decisis.replay.drafts import PURGED
from decisis.store.database import AMONG, Database, listed

REQUEST_SIGNALS = 48
"""The most signals in a request: few enough that a packet has room for each one's fact and both its ends."""
_LONGEST_DELAY = timedelta(days=1)
"""No job is postponed for longer. One that is due later shows that the clock was set back, so it is due."""
REQUEST_CHANGES = 500
REQUEST_HISTORY = 256
"""The most moments, and the most baselines, that a request carries."""


class Job(NamedTuple):
    """A request in the queue. `lease` is the random key of the claim on it, and `error` its last failure."""

    number: int
    request: InvestigationRequest
    attempts: int
    lease: str | None = None
    error: str | None = None


class Queue:
    """The table of jobs. A job is `dead` once it has been given up."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def enqueue(self, request: InvestigationRequest) -> None:
        """Add a request, merged with the untried jobs that share an anchor, as far as there is room."""
        sql = f"""SELECT number, size FROM jobs
                  WHERE number IN (SELECT job FROM job_anchors WHERE anchor {AMONG})
                  AND attempts = 0 AND size <= ? ORDER BY number {self._db.SKIP_LOCKED}"""
        for number, size in self._db.rows(
            sql, listed(request.anchors), REQUEST_SIGNALS - len(request.signals)
        ):
            if size + len(request.signals) <= REQUEST_SIGNALS:
                [job] = self._jobs("number = ?", number)
                request = _joined(job.request, request)
                self._delete(number)
        risk = max(RISKS.index(signal.risk) for signal in request.signals)
        sql = "INSERT INTO jobs (risk, size, body) VALUES (?, ?, ?) RETURNING number"
        [number] = self._db.column(sql, risk, len(request.signals), canonical(request))
        self._db.many(
            "INSERT INTO job_anchors VALUES (?, ?)", [(anchor, number) for anchor in request.anchors]
        )

    def claim(self, now: datetime, until: datetime) -> Job | None:
        """Lease the due job of highest risk until `until`, and return it.

        Return None if no job is due. A job whose worker died is due again when its lease ends.
        """
        found = self._db.rows(
            f"""UPDATE jobs SET lease = ?, due = ?, attempts = attempts + 1 WHERE number = (
                    SELECT number FROM jobs WHERE dead = 0 AND (due <= ? OR due > ?)
                    ORDER BY risk DESC, number LIMIT 1 {self._db.SKIP_LOCKED}
                ) RETURNING number, body, attempts, lease, error""",
            os.urandom(8).hex(),
            until.timestamp(),
            now.timestamp(),
            (now + _LONGEST_DELAY).timestamp(),
        )
        return _job(*found[0]) if found else None

    def finish(self, job: Job) -> bool:
        """Delete a claimed job, and return True. Return False if another worker has taken it over."""
        sql = "DELETE FROM jobs WHERE number = ? AND lease = ? RETURNING 1"
        if held := bool(self._db.rows(sql, job.number, job.lease)):
            self._delete(job.number)
        return held

    def postpone(self, job: Job, until: datetime | None, error: str | None) -> bool:
        """Release a claimed job until a later time, or give it up if `until` is None.

        With no `error`, the attempt does not count. Returns False if another worker has taken the job over.
        """
        sql = """UPDATE jobs
                 SET lease = NULL, due = ?, dead = ?, error = coalesce(?, error), attempts = attempts - ?
                 WHERE number = ? AND lease = ? RETURNING 1"""
        due = until.timestamp() if until else 0
        return bool(
            self._db.rows(sql, due, int(until is None), error, int(error is None), job.number, job.lease)
        )

    def retry_failed(self) -> None:
        """Make every failed job that no worker holds due at once, with its attempts reset."""
        self._db.rows(
            """UPDATE jobs SET dead = 0, due = 0, attempts = 0, error = NULL
               WHERE error IS NOT NULL AND lease IS NULL"""
        )

    def waiting(self) -> int:
        """Return the number of jobs that have not been given up, running ones included."""
        return int(self._db.column("SELECT count(*) FROM jobs WHERE dead = 0")[0])

    def failed(self) -> list[Job]:
        """Return the jobs that have failed at least once, whether or not they were given up."""
        return self._jobs("error IS NOT NULL")

    def erase_errors(self, entry: str) -> None:
        """Blank the errors of the jobs about an entry, which may repeat what a model said of it."""
        sql = f"UPDATE jobs SET error = ? WHERE error IS NOT NULL AND {self._db.HOLDS.format('body')}"
        self._db.rows(sql, PURGED, entry.encode())

    def _delete(self, number: int) -> None:
        self._db.rows("DELETE FROM jobs WHERE number = ?", number)
        self._db.rows("DELETE FROM job_anchors WHERE job = ?", number)

    def _jobs(self, condition: str, *arguments: object) -> list[Job]:
        rows = self._db.rows(
            f"SELECT number, body, attempts, lease, error FROM jobs WHERE {condition}", *arguments
        )
        return [_job(*row) for row in rows]


def _job(number: int, body: bytes, attempts: int, lease: str | None, error: str | None) -> Job:
    return Job(number, msgspec.json.decode(body, type=InvestigationRequest), attempts, lease, error)


def _joined(old: InvestigationRequest, new: InvestigationRequest) -> InvestigationRequest:
    """Return one request that covers both. Past a limit, it keeps the newest changes and history."""
    return replace(
        new,
        signals=tuple({each.id: each for each in (*old.signals, *new.signals)}.values()),
        first_seq=min(old.first_seq, new.first_seq),
        last_seq=max(old.last_seq, new.last_seq),
        topology=_joined_topology(old.topology, new.topology),
        changes=(*old.changes, *new.changes)[-REQUEST_CHANGES:],
        moments=tuple({each.id: each for each in (*old.moments, *new.moments)}.values())[-REQUEST_HISTORY:],
        baselines=tuple({each.id: each for each in (*old.baselines, *new.baselines)}.values())[
            -REQUEST_HISTORY:
        ],
        insists=old.insists or new.insists,
        continues=(*old.continues, *new.continues),
    )


def _joined_topology(*topologies: Topology) -> Topology:
    if "unknown" in topologies:
        return "unknown"
    return "changed" if "changed" in topologies else "unchanged"
