"""What the ledger's methods return. The JSON of each command has the same fields."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from decisis.records.documents import Problem, Skipped
from decisis.records.entries import Conflict, Entry, Question, WrittenEntry

Effect = Literal["active", "undone", "waiting"]
Verdict = Literal["same", "related", "parallel", "unrelated", "conflict", "unsure"]


@dataclass(frozen=True)
class Comparison:
    """The judge's view of two claims. `score` is the chance that they conflict."""

    verdict: Verdict
    score: float
    reason: str
    unchecked: str | None = None
    was_read: bool = True
    """False if neither the rules nor a model could read the pair, so that the score means nothing."""


@dataclass(frozen=True)
class Naming:
    existing: list[str]
    recommended: str
    driver: str | None = None


@dataclass(frozen=True)
class Report:
    """How incoming material relates to the ledger."""

    naming: Naming | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    possible: list[Conflict] = field(default_factory=list)
    context_for: list[Entry] = field(default_factory=list)
    forks: list[Entry] = field(default_factory=list)
    nearby: list[Entry] = field(default_factory=list)
    parallel: list[Entry] = field(default_factory=list)
    probes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Written:
    """The result of a write. The id is None when there was nothing new to record."""

    id: str | None
    entries: list[WrittenEntry] = field(default_factory=list)
    report: Report | None = None
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    group: str | None = None
    dropped: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unchecked: str | None = None
    patch: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Checked:
    report: Report | None
    unchecked: str | None = None


@dataclass(frozen=True)
class BranchChecked(Checked):
    """`changed` has each entry that the working tree adds or changes, with the file that does so."""

    changed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Migrated:
    """What was copied, and found to be the same on both sides."""

    writes: int
    entries: int
    questions: int
    facts: int
    findings: int
    tokens: int


@dataclass(frozen=True)
class Preflight:
    """`open_points` are all the entries that wait for context, whatever the topic."""

    entries: list[Entry]
    report: Report | None
    questions: list[Question]
    unchecked: str | None = None
    open_points: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Audit:
    """`records` counts what was read, and `statuses` counts it by status."""

    records: int
    conflicts: list[Conflict] = field(default_factory=list)
    possible: list[Conflict] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unchecked: str | None = None
    problems: list[Problem] = field(default_factory=list)
    statuses: dict[str, int] = field(default_factory=dict)
    replaced: list[Entry] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Step:
    """One line of history. `write` is the id that `undo` takes."""

    write: str
    at: datetime
    command: str
    summary: str
    effect: Effect = "active"
    channel: str | None = None
    agent: str | None = None
    who: str | None = None

    @property
    def by(self) -> str:
        """Who made the write and how, in a few words."""
        return ", ".join(filter(None, (self.who, self.agent, self.channel and f"through {self.channel}")))


@dataclass(frozen=True)
class Shown:
    entry: Entry
    history: list[Step]
    links: list[Entry] = field(default_factory=list)
    linked_from: list[Entry] = field(default_factory=list)
    lineage: list[Entry] = field(default_factory=list)
    """The entries that replaced or amended one another, this one among them. Empty if it stands alone."""


@dataclass(frozen=True)
class Page:
    """Some of the entries that pass a filter, of which there are `total`."""

    entries: list[Entry]
    total: int


@dataclass(frozen=True)
class Lag:
    """The changes that no watcher has read, the age of the oldest, and the investigations to come."""

    changes: int = 0
    seconds: float = 0.0
    investigations: int = 0
