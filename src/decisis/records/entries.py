"""Entries and questions, as callers see them."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Literal

from decisis.text.sentences import short

Status = Literal[
    "live", "proposed", "rejected", "retired", "superseded", "dropped", "collision_pending", "context_pending"
]
EntryKind = Literal["statement", "adr", "rule"]
Outcome = Literal["new", "same", "merged", "conflict"]
QuestionKind = Literal["supersession", "batch", "context", "driver", "naming"]

STANDING: frozenset[Status] = frozenset({"live", "collision_pending", "context_pending"})
"""The statuses of entries that hold today, or will unless a person rules otherwise."""


@dataclass(frozen=True)
class Source:
    ref: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.ref}:{self.line}" if self.line else self.ref


@dataclass(frozen=True)
class Amendment:
    """A claim that a later entry replaced, while the rest of its own entry stands."""

    claim: str
    replacement: str
    by: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One decision or fact. The id is None for a statement that is only being checked.

    Only a named entry has `confidence` and `occurrences`, the number of times that it was stated.
    `agent` names the coding agent that recorded it, if one did, and `who` the server's token.
    """

    id: str | None
    text: str
    title: str | None = None
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    decided_on: date | None = None
    status: Status = "live"
    contested: bool = False
    superseded_by: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    kind: EntryKind = "statement"
    recorded_at: datetime | None = None
    paths: list[str] = field(default_factory=list)
    chosen: str | None = None
    forks: list[str] = field(default_factory=list)
    amendments: list[Amendment] = field(default_factory=list)
    purged: bool = False
    confidence: float | None = None
    occurrences: int | None = None
    agent: str | None = None
    who: str | None = None

    @property
    def label(self) -> str:
        """What names the entry in a list."""
        return self.title if self.kind == "adr" and self.title else self.text

    @property
    def recorder(self) -> str:
        return " with ".join(filter(None, (self.who, self.agent)))

    def origin(self, source: Source | None = None, *, with_id: bool = False) -> str:
        """Where and when it was decided. `source` is that of one claim."""
        source = source or next(iter(self.sources), None)
        agent = self.recorder and f"recorded by {self.recorder}"
        parts = (with_id and short(self.id or ""), source, self.decided_on, agent)
        return ", ".join(str(part) for part in parts if part)

    def as_fields(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(Entry)}


@dataclass(frozen=True, kw_only=True)
class WrittenEntry(Entry):
    """An entry that a write touched. `description` is its text with the driver appended."""

    outcome: Outcome
    description: str


@dataclass(frozen=True, kw_only=True)
class Hit(Entry):
    score: float


@dataclass(frozen=True)
class Conflict:
    """Two claims that disagree, or may. `prior` and `new` go by decision date, then by order of entry."""

    prior: Entry
    new: Entry
    prior_claim: str
    new_claim: str
    score: float
    reason: str
    prior_source: Source | None = None
    new_source: Source | None = None


@dataclass(frozen=True)
class Option:
    key: str
    label: str


@dataclass(frozen=True)
class Question:
    """A durable request for a person's ruling. A supersession question carries its conflict.

    `version` changes with anything that a person would want to see before answering.
    """

    id: str
    kind: QuestionKind
    text: str
    entries: list[str]
    options: list[Option]
    recommended: str | None = None
    conflict: Conflict | None = None
    reopened: str | None = None
    version: str = ""

    @property
    def shortcuts(self) -> dict[str, Option]:
        """The key on the keyboard for each option."""
        if self.kind == "naming":
            return {str(number): option for number, option in enumerate(self.options, 1)}
        return {option.key[0]: option for option in self.options}
