"""Holds the state file: the observed graph, its outbox, and what the watcher has made of them.

Unlike the index it cannot be rebuilt, so it is never emptied: a new format needs a migration.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from decisis.records.system.graph import Fact, Guard
from decisis.replay.drafts import PURGED
from decisis.store.database import Database
from decisis.store.index.schema import STATE_VERSION
from decisis.store.sqlite import Sqlite
from decisis.store.state.analyses import Analyses
from decisis.store.state.baselines import History
from decisis.store.state.findings import Cases, FindingTable, SignalTable
from decisis.store.state.graph import Graph
from decisis.store.state.outbox import Outbox
from decisis.store.state.queue import Queue
from decisis.store.state.shares import Shares

_GRAPH = """
CREATE TABLE {0} (
    id TEXT PRIMARY KEY, type TEXT NOT NULL, tail TEXT, head TEXT, fingerprint TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX {0}_by_type ON {0} (type);
CREATE INDEX {0}_by_tail ON {0} (tail) WHERE tail IS NOT NULL;
CREATE INDEX {0}_by_head ON {0} (head) WHERE head IS NOT NULL;
CREATE TABLE {0}_keys (key TEXT, resource TEXT, strength INTEGER NOT NULL, PRIMARY KEY (key, resource))
    WITHOUT ROWID;
CREATE INDEX {0}_keys_by_resource ON {0}_keys (resource);
CREATE TABLE {0}_digest (digest TEXT NOT NULL);
INSERT INTO {0}_digest VALUES ('0');
"""
_SCHEMA = f"""
-- What each source said, and the graph that all of it makes.
CREATE TABLE shares (source TEXT, layer TEXT, body BLOB NOT NULL, PRIMARY KEY (source, layer));
{_GRAPH.format("graph")}
CREATE TABLE outbox (seq INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE checkpoints (seq INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE positions (cursor INTEGER NOT NULL, head INTEGER NOT NULL);
INSERT INTO positions VALUES (0, 0);

-- The graph as of the cursor. With it, a window of any age has both of its snapshots.
{_GRAPH.format("seen")}
CREATE TABLE cases (
    guard TEXT, fact TEXT, matched INTEGER NOT NULL, error TEXT, body BLOB NOT NULL, PRIMARY KEY (guard, fact)
);
CREATE INDEX cases_by_fact ON cases (fact);
CREATE INDEX cases_failed ON cases (guard) WHERE error IS NOT NULL;
CREATE TABLE signals (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, at REAL NOT NULL,
    told INTEGER NOT NULL, body BLOB NOT NULL
);
CREATE INDEX signals_by_time ON signals (at);
CREATE INDEX signals_untold ON signals (number) WHERE NOT told;
CREATE TABLE findings (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, cause TEXT NOT NULL, status TEXT NOT NULL,
    told TEXT, signals BLOB NOT NULL, body BLOB NOT NULL
);
CREATE INDEX findings_by_cause ON findings (cause);
CREATE INDEX findings_untold ON findings (number) WHERE told IS NOT status;
CREATE TABLE grounds (ground TEXT, finding TEXT, PRIMARY KEY (ground, finding)) WITHOUT ROWID;
CREATE INDEX grounds_by_finding ON grounds (finding);
CREATE TABLE baselines (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, tail TEXT NOT NULL, head TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX baselines_by_tail ON baselines (tail);
CREATE INDEX baselines_by_head ON baselines (head);
CREATE TABLE timeline (number INTEGER PRIMARY KEY AUTOINCREMENT, tail TEXT, head TEXT, body BLOB NOT NULL);
CREATE INDEX timeline_by_tail ON timeline (tail);
CREATE INDEX timeline_by_head ON timeline (head);

-- Investigations.
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT, risk INTEGER NOT NULL, size INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0, lease TEXT,
    dead INTEGER NOT NULL DEFAULT 0, error TEXT, body BLOB NOT NULL
);
CREATE INDEX jobs_by_risk ON jobs (dead, risk DESC, number);
CREATE TABLE job_anchors (anchor TEXT, job INTEGER, PRIMARY KEY (anchor, job)) WITHOUT ROWID;
CREATE INDEX job_anchors_by_job ON job_anchors (job);
CREATE TABLE analyses (number INTEGER PRIMARY KEY, at REAL NOT NULL, body BLOB NOT NULL);
CREATE INDEX analyses_by_time ON analyses (at);
CREATE TABLE analysed (subject TEXT, analysis INTEGER, PRIMARY KEY (subject, analysis)) WITHOUT ROWID;
CREATE INDEX analysed_by_analysis ON analysed (analysis);
CREATE TABLE cleared (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID
"""


def state_file(path: Path | None) -> Sqlite:
    """Open or create the SQLite state file, in memory if there is no path. Raises StoreError."""
    return Sqlite(path, _SCHEMA, STATE_VERSION, loss="observe each source again")


class State:
    """All the tables of the observed system, over one database.

    `graph` is the latest graph, and `seen` the watcher's copy of it as of the outbox's cursor.
    """

    def __init__(self, database: Database | None = None) -> None:
        """Wrap the database's tables. With no database, the state lives in memory."""
        self.database = db = database or state_file(None)
        self.shares, self.graph, self.outbox = Shares(db), Graph(db, "graph"), Outbox(db)
        self.seen, self.cases, self.history = Graph(db, "seen"), Cases(db), History(db)
        self.signals, self.findings = SignalTable(db), FindingTable(db)
        self.queue, self.analyses = Queue(db), Analyses(db)

    def close(self) -> None:
        """Close the connection to the database."""
        self.database.close()

    def erase(self, entries: Iterable[str], *, guards: bool = True) -> bool:
        """Remove what the state quotes of these entries, and return whether an analysis did.

        With `guards`, the arguments of their guards go too, and all that repeats those.
        """
        entries, subjects = set(entries), []
        with self.database.transaction():
            for entry in entries:
                subjects += self.analyses.forget(entry)
                self.queue.erase_errors(entry)
                self.signals.erase(entry, guards=guards)
            self.findings.erase(subjects)
            self.signals.set_disposition(subjects, "investigated", PURGED)
            if guards:
                self._erase_guards(entries)
        self.database.wipe_free_space()
        return bool(subjects)

    def _erase_guards(self, entries: set[str]) -> None:
        """Blank the arguments of the entries' guards. The watcher still sees each guard leave as usual."""

        def erased(fact: Fact) -> Fact:
            if isinstance(fact, Guard) and fact.entry in entries:
                return replace(fact, arguments=(PURGED,) * len(fact.arguments))
            return fact

        before = int(self.seen.digest, 16)
        for graph in (self.graph, self.seen):
            graph.put([erased(guard) for guard in graph.all(Guard) if guard.entry in entries])
        self.outbox.rewrite(erased, before ^ int(self.seen.digest, 16))
        self.cases.erase_errors(but=[each.id for each in self.seen.all(Guard) if each.entry not in entries])
        self.findings.erase(each.id for each in self.findings.all() if entries.intersection(each.entries))

    @contextmanager
    def pinned(self) -> Iterator["State"]:
        """Yield a snapshot of the state, which does not see what is written afterwards."""
        other = State(self.database.pinned())
        try:
            yield other
        finally:
            other.close()
