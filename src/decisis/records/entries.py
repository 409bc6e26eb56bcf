"""Holds entries, conflicts and questions, as callers see them."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from typing import Any, Literal

from decisis.text.ids import short_id

Status = Literal[
    "live", "proposed", "rejected", "retired", "superseded", "dropped", "collision_pending", "context_pending"
]
"""Where an entry stands.

`live`: it holds. `proposed`: nobody has accepted it yet. `rejected`: its file says so. `retired`: it has
ended, and nothing replaces it. `superseded`: another entry replaces it. `dropped`: a ruling discarded it.
`collision_pending`: it conflicted on arrival, and waits for a ruling. `context_pending`: it is an open point,
and waits for context.
"""
EntryKind = Literal["statement", "adr", "rule"]
Outcome = Literal["new", "same", "merged", "conflict"]
QuestionKind = Literal["supersession", "batch", "context", "driver", "naming"]

STANDING: frozenset[Status] = frozenset({"live", "collision_pending", "context_pending"})
"""The statuses of entries that hold today, or will unless a person rules otherwise."""


@dataclass(frozen=True)
class Source:
    """The place that an entry or a claim came from."""

    ref: str
    """A file's path, or whatever was given as a statement's source."""
    line: int | None = None
    """The line in that file, counted from 1."""

    def __str__(self) -> str:
        return f"{self.ref}:{self.line}" if self.line else self.ref


@dataclass(frozen=True)
class Amendment:
    """The replacement of one claim by a later entry, while the rest of its own entry stands."""

    claim: str
    """The text of the claim that was replaced."""
    replacement: str
    """The text of the claim that replaced it, or the title of the record that did."""
    by: str
    """The id of the entry that holds the replacement."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One decision or fact: an ADR, an agent rule or a statement."""

    id: str | None
    """The entry's id. It is None for a statement that is only being checked."""
    text: str
    """What was decided. For an ADR this is the opening of its decision, and not the whole file."""
    title: str | None = None
    """An ADR's title, or the heading above an agent rule."""
    name: str | None = None
    """The optional key under which compatible statements merge into one entry."""
    group: str | None = None
    """The feature that the entry belongs to."""
    driver: str | None = None
    """The business reason for it, such as SOC2 or a contract."""
    decided_on: date | None = None
    """The day of the decision, if it is known."""
    status: Status = "live"
    """Where the entry stands. `live`, `collision_pending` and `context_pending` entries still hold."""
    contested: bool = False
    """Whether it is on either side of a conflict that waits for a ruling."""
    superseded_by: list[str] = field(default_factory=list)
    """The ids of the entries that replace it."""
    partly_superseded_by: list[str] = field(default_factory=list)
    """The ids of the entries that replace a part of it. `amendments` lists that part, if it is known."""
    amended_by: list[str] = field(default_factory=list)
    """The ids of the records that say that they amend it, and end no part of it."""
    sources: list[Source] = field(default_factory=list)
    """The file that it is read from and any exact copies, or each source that was given for a statement."""
    kind: EntryKind = "statement"
    """`adr` or `rule` if it is read from a file, and otherwise `statement`."""
    recorded_at: datetime | None = None
    """When it entered the ledger."""
    paths: list[str] = field(default_factory=list)
    """Globs for the files that it applies to."""
    chosen: str | None = None
    """The option that was chosen, where the text says so."""
    forks: list[str] = field(default_factory=list)
    """The options that were turned down."""
    amendments: list[Amendment] = field(default_factory=list)
    """Its claims that later entries have replaced."""
    purged: bool = False
    """Whether its text was erased by `purge`."""
    confidence: float | None = None
    """For a named entry, 0.5 plus 0.1 for each distinct source, up to 0.95; or 0.4 while contested."""
    occurrences: int | None = None
    """For a named entry, the number of times that it was stated."""
    agent: str | None = None
    """The coding agent that recorded it, if one did."""
    who: str | None = None
    """The name of the server token that recorded it, if one did."""
    version: str = ""
    """A hash that changes with its text, date, group, driver or paths. `edit` refuses a stale one."""
    uncertain: bool = False
    """In a view as of a day: it has ended, but when is not known, so it may not have held on that day."""

    @property
    def label(self) -> str:
        """The text that stands for the entry in a list: an ADR's title, or else the entry's text."""
        return self.title if self.kind == "adr" and self.title else self.text

    @property
    def standing(self) -> str:
        """Its status in words, which for a live entry say if a part of it is superseded."""
        is_partial = self.status == "live" and self.partly_superseded_by
        return "partly superseded" if is_partial else self.status.replace("_", " ")

    @property
    def recorder(self) -> str:
        """The token and the agent that recorded the entry, as in "ana with cursor", or an empty string."""
        return " with ".join(filter(None, (self.who, self.agent)))

    def origin(self, source: Source | None = None, *, with_id: bool = False) -> str:
        """Return one line that says where and when the entry was decided, and who recorded it.

        `source` takes the place of the entry's first source, to point at one claim. With `with_id`, the line
        starts with the short id.
        """
        source = source or next(iter(self.sources), None)
        recorded_by = self.recorder and f"recorded by {self.recorder}"
        parts = (with_id and short_id(self.id or ""), source, self.decided_on, recorded_by)
        return ", ".join(str(part) for part in parts if part)

    def as_fields(self) -> dict[str, Any]:
        """Return the fields of `Entry` by name, without those that a subclass adds."""
        return {each.name: getattr(self, each.name) for each in fields(Entry)}


@dataclass(frozen=True, kw_only=True)
class WrittenEntry(Entry):
    """An entry that a write touched, with what the write did to it."""

    outcome: Outcome
    """`new`, `same` (it was already recorded), `merged` (into a named entry) or `conflict`."""
    description: str
    """The entry's text, followed by its driver unless the text already names it."""


@dataclass(frozen=True, kw_only=True)
class Hit(Entry):
    """An entry that a search found, with its score."""

    score: float
    """How close the entry is to the query, from 0 to 1."""


@dataclass(frozen=True)
class ClaimConflict:
    """One more pair of claims on which two entries disagree. The fields are those of Conflict."""

    prior_claim: str
    new_claim: str
    score: float
    reason: str
    prior_source: Source | None = None
    new_source: Source | None = None


@dataclass(frozen=True)
class Conflict:
    """Two claims that disagree, or may, with the entries that make them."""

    prior: Entry
    """The earlier entry, by decision date and then by order of entry."""
    new: Entry
    """The later entry. A backdated statement is the prior, even though it was entered last."""
    prior_claim: str
    """The sentence of the prior entry that is in dispute."""
    new_claim: str
    """The sentence of the new entry that is in dispute."""
    score: float
    """The probability that the two conflict, from 0 to 1."""
    reason: str
    """A few words on how they differ, such as "30 days ≠ 14 days"."""
    prior_source: Source | None = None
    """Where the prior claim is written, if that is known."""
    new_source: Source | None = None
    """Where the new claim is written, if that is known."""
    more: list[ClaimConflict] = field(default_factory=list)
    """The other claims of the same two entries that disagree."""


@dataclass(frozen=True)
class Option:
    """One possible answer to a question."""

    key: str
    """The value to pass to `answer`."""
    label: str
    """The answer in words, for a person."""


@dataclass(frozen=True)
class Question:
    """A request for a person's ruling, which stays in the ledger until it is answered or lapses."""

    id: str
    """The id to pass to `answer`."""
    kind: QuestionKind
    """What is being asked.

    `supersession`: which of two conflicting entries holds. `batch`: what to do with the conflicts beyond a
    write's first three. `context`: whether a statement settles an open point. `driver`: what the business
    reason is. `naming`: which group the entries belong to.
    """
    text: str
    """The question in words."""
    entries: list[str]
    """The ids of the entries that it is about. For a supersession, the prior's comes first."""
    options: list[Option]
    """The possible answers."""
    recommended: str | None = None
    """The key of the option that decisis suggests."""
    conflict: Conflict | None = None
    """The conflict that a supersession question is about. It is None for the other kinds."""
    reopened: str | None = None
    """Why the question is asked again, if it had been answered before."""
    version: str = ""
    """A hash that changes with anything that a person would want to see before answering."""
    conflicts: list[Conflict] = field(default_factory=list)
    """For a batch, the conflicts that wait behind it."""

    @property
    def shortcuts(self) -> dict[str, Option]:
        """The options by their keyboard key: a number in a naming question, or else the first letter."""
        if self.kind == "naming":
            return {str(number): option for number, option in enumerate(self.options, 1)}
        return {option.key[0]: option for option in self.options}
