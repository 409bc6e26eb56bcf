"""Holds what the ledger's methods return. The JSON of each command has the same fields."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from decisis.records.commitments import Commitment
from decisis.records.documents import Problem, Skipped
from decisis.records.entries import Conflict, Entry, Question, WrittenEntry

Effect = Literal["active", "undone", "waiting"]
"""Whether a write counts: it does, it was undone, or it waits for a missing write that it depends on."""
Verdict = Literal["same", "related", "parallel", "unrelated", "conflict", "unsure"]


@dataclass(frozen=True)
class Comparison:
    """The judge's view of two claims."""

    verdict: Verdict
    """How the two relate.

    `same`: they say the same. `related`: they share a subject, and both can hold. `parallel`: they are
    similar decisions about different things. `unrelated`: they share no subject. `conflict`: they cannot both
    hold. `unsure`: the judge cannot tell.
    """
    score: float
    """The probability that the two conflict, from 0 to 1."""
    reason: str
    """A few words that explain the verdict, such as "30 days ≠ 14 days"."""
    unchecked: str | None = None
    """Why the pair could not be judged in full, such as a missing model, or None if it was."""
    was_read: bool = True
    """False if neither the rules nor a model could read the pair, so that the score means nothing."""


@dataclass(frozen=True)
class Naming:
    """Advice on the group that incoming material belongs to."""

    existing: list[str]
    """The existing groups that fit the topic or hold nearby entries."""
    recommended: str
    """The group to use, which may be a new one."""
    driver: str | None = None
    """The business reason that nearby entries cite most, those of the recommended group if it has any."""


@dataclass(frozen=True)
class Report:
    """What the ledger holds that bears on some statements, files or a topic."""

    naming: Naming | None = None
    """Advice on the group that the material belongs to."""
    conflicts: list[Conflict] = field(default_factory=list)
    """The pairs of claims that the judge is sure disagree."""
    possible: list[Conflict] = field(default_factory=list)
    """The few likeliest of the pairs that may disagree. They raise no question."""
    context_for: list[Entry] = field(default_factory=list)
    """The open points that the material likely settles. For a topic alone, those near it."""
    forks: list[Entry] = field(default_factory=list)
    """The entries found that turned an option down."""
    revived: list[Entry] = field(default_factory=list)
    """Those of them whose option the material takes up. The `forks` of each are only those options."""
    nearby: list[Entry] = field(default_factory=list)
    """The standing entries closest to the material, apart from those in a conflict listed above."""
    parallel: list[Entry] = field(default_factory=list)
    """The entries found that make a similar decision about a different thing."""
    probes: list[str] = field(default_factory=list)
    """The short searches that were run to cover the material's themes."""


@dataclass(frozen=True)
class Coverage:
    """What a check compared, and what it did not."""

    summary: str
    """All of it in one line, such as "Checked 1 statement against 52 records and 31 rules."."""
    checked: int = 0
    """The number of statements, records and rules that were checked."""
    against: int = 0
    """The number of entries that they were checked against."""
    gaps: list[Skipped] = field(default_factory=list)
    """Each file that was not read, and each entry that was not judged in full. Any makes it incomplete."""
    unlisted: int = 0
    """The number of possible conflicts beyond the few that are listed."""
    unfollowed: list[str] = field(default_factory=list)
    """The repository's agent files and folders of records that were never ingested, and so not compared."""


@dataclass(frozen=True)
class Written:
    """The result of a write: what it recorded, and what that conflicts with."""

    id: str | None
    """The id of the write, which `undo` takes. It is None if there was nothing new to record."""
    entries: list[WrittenEntry] = field(default_factory=list)
    """The entries that the write touched, as they are after it."""
    report: Report | None = None
    """What the ledger holds that bears on the write. It is None if nothing does, or nothing was checked."""
    questions: list[Question] = field(default_factory=list)
    """The open questions that the write raised or met again. It is empty in advisory mode."""
    notes: list[str] = field(default_factory=list)
    """Remarks for the user, such as an outdated status line. In advisory mode, also the questions."""
    group: str | None = None
    """The group of the entries, if they all have the same one."""
    dropped: list[str] = field(default_factory=list)
    """The ids of those among `entries` that a ruling has dropped."""
    skipped: list[Skipped] = field(default_factory=list)
    """The files and records that were not read or not checked."""
    unchecked: str | None = None
    """Why the write could not be fully checked, or None. It is saved anyway, and `audit` checks it."""
    patch: str | None = None
    """A diff that updates the status lines of superseded ADRs. decisis never applies it."""
    warnings: list[str] = field(default_factory=list)
    """Doubts about the input that did not stop the write."""
    coverage: Coverage | None = None
    """What was compared, and what was not."""


@dataclass(frozen=True)
class Checked:
    """The result of a check, which records nothing."""

    report: Report | None
    """What the ledger holds that bears on the checked material, or None if nothing does."""
    unchecked: str | None = None
    """Why the check is incomplete, or None. If it is set, an empty report is no all-clear."""
    coverage: Coverage | None = None
    """What was compared, and what was not."""


@dataclass(frozen=True)
class LostGuard:
    """A guard that a branch would switch off, by removing or ending its entry."""

    entry: Entry
    """The entry, as the base has it."""
    guard: str
    """The guard's id, which `guard --remove` takes."""
    rule: str
    """What it guards, such as "db must not be public"."""


@dataclass(frozen=True)
class BranchChecked(Checked):
    """The result of checking what the working tree adds to a commit."""

    changed: dict[str, str] = field(default_factory=dict)
    """The id of each entry that the working tree adds or changes, with the file that does so."""
    lost_guards: list[LostGuard] = field(default_factory=list)
    """The guards that would stop working, and that the branch does not remove on purpose."""


@dataclass(frozen=True)
class Migrated:
    """The counts of what a migration copied, and found to be the same on both sides."""

    writes: int
    entries: int
    questions: int
    facts: int
    findings: int
    tokens: int


@dataclass(frozen=True)
class Preflight:
    """What to know before starting work on a topic."""

    entries: list[Entry]
    """The entries that apply to the given files, followed by those closest to the topic."""
    report: Report | None
    """The full report on the topic, or None. Its conflicts are those of `entries` that await a ruling."""
    questions: list[Question]
    """Every open question, whatever the topic. Those about `entries` come first."""
    unchecked: str | None = None
    """Why the answer may be incomplete, or None."""
    open_points: list[Entry] = field(default_factory=list)
    """Every entry that waits for context, whatever the topic."""
    coverage: Coverage | None = None
    """What was compared, and what was not."""


@dataclass(frozen=True)
class Audit:
    """The result of checking a ledger's entries, or a set of files, against each other."""

    records: int
    """The number of entries that were read."""
    conflicts: list[Conflict] = field(default_factory=list)
    """The conflicts that no ruling has settled. For a ledger, each has a question."""
    possible: list[Conflict] = field(default_factory=list)
    """The few likeliest of the pairs that may disagree. They raise no question."""
    skipped: list[Skipped] = field(default_factory=list)
    """The files and records that were not read or not checked."""
    unchecked: str | None = None
    """Why the audit is incomplete, or None. If it is set, the lack of conflicts is no all-clear."""
    problems: list[Problem] = field(default_factory=list)
    """What to tidy in the files, such as outdated status lines and broken links."""
    statuses: dict[str, int] = field(default_factory=dict)
    """The number of entries with each status."""
    replaced: list[Entry] = field(default_factory=list)
    """The entries that do not stand: superseded, retired, rejected or dropped."""
    questions: list[Question] = field(default_factory=list)
    """The ledger's open questions. It is empty for an audit of files."""
    warnings: list[str] = field(default_factory=list)
    """Doubts that arose while reading the files."""
    coverage: Coverage | None = None
    """What was compared, and what was not."""


@dataclass(frozen=True)
class Step:
    """One line of history: a write, or one of its events."""

    write: str
    """The id of the write, which `undo` takes."""
    at: datetime
    command: str
    summary: str
    effect: Effect = "active"
    channel: str | None = None
    agent: str | None = None
    who: str | None = None

    @property
    def by(self) -> str:
        """A few words on who made the write and how, such as "ana, cursor, through mcp"."""
        return ", ".join(filter(None, (self.who, self.agent, self.channel and f"through {self.channel}")))


@dataclass(frozen=True)
class Shown:
    """An entry with its history and its links to other entries."""

    entry: Entry
    history: list[Step]
    """One step for each event that concerns the entry, undone ones included."""
    links: list[Entry] = field(default_factory=list)
    """The entries that its text links to with `[[name]]`."""
    linked_from: list[Entry] = field(default_factory=list)
    """The entries that link to its name."""
    lineage: list[Entry] = field(default_factory=list)
    """The entries that replaced or amended one another, this one among them. Empty if it stands alone."""
    commitments: list[Commitment] = field(default_factory=list)
    """What the entry binds the team to, as the judge reads it."""
    withdrawn: list[str] = field(default_factory=list)
    """The claims that a record's own amendments have withdrawn."""


@dataclass(frozen=True)
class Page:
    """One page of the entries that pass a filter."""

    entries: list[Entry]
    total: int
    """The number of entries on all pages."""


@dataclass(frozen=True)
class Lag:
    """How far detection and investigation are behind."""

    changes: int = 0
    """The number of outbox rows that no watcher has read."""
    seconds: float = 0.0
    """The age of the oldest of them."""
    investigations: int = 0
    """The number of investigations that wait."""
