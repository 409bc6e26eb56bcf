"""Holds what replay makes of the events: entries and questions, with all that checking them needs."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from decisis.records.documents import Claim, FileStatus
from decisis.records.entries import STANDING, Entry, Source
from decisis.records.events import Ask
from decisis.text.pieces import pieces


@dataclass(frozen=True, kw_only=True)
class EntryState:
    """An entry with its claims, its place in the order of entry, and the days on which it held."""

    id: str
    entry: Entry
    claims: tuple[Claim, ...]
    """Its claims, without those that an amendment has replaced."""
    order: tuple[int, int] = (0, 0)
    """The `seq` of the write that created it, and the position of the event in that write."""
    since: date | None = None
    """The first day on which it held. It is None if it never held, or ended on an unknown day."""
    until: date | None = None
    """The first day on which it no longer held."""
    earlier: tuple[tuple[date, str], ...] = ()
    """Each day on which a merge or an amendment changed the text, with the text before it."""
    affirmed_on: date | None = None
    """The latest day on which the same was decided."""
    private: bool = False
    """Whether it is a proposal from a conversation, which is kept out of git."""
    supersedes_all: str | None = None
    """The subject on which its file says that it supersedes all earlier records."""
    file_status: FileStatus | None = None
    """The status that its file gives, which a ruling may have overtaken."""
    status_line: int | None = None
    """The number of the line that gives that status."""
    began: date | None = None
    """For an entry that held once and ended on an unknown day, the day on which it began, or `date.min`."""
    is_plan: bool = False
    """Whether it is a text of several sentences that is only being checked. Its steps are what binds."""

    @property
    def stands(self) -> bool:
        """Whether the entry holds today, or will unless a person rules otherwise."""
        return self.entry.status in STANDING

    @property
    def binding(self) -> list[Claim]:
        """The claims that commit the team: titles and decisions."""
        return [claim for claim in self.claims if claim.binds]

    @property
    def passages(self) -> list[str]:
        """The texts that stand for the entry in a search by meaning: its binding claims, long ones split."""
        return list(dict.fromkeys(piece for claim in self.binding for piece in pieces(claim.text)))

    @property
    def ref(self) -> str | None:
        """The path of the file that the entry is read from, or None for a statement."""
        return None if self.entry.kind == "statement" else self.entry.sources[0].ref

    def held_on(self, day: date) -> bool:
        """Return whether the entry is known to have held on that day."""
        return self.since is not None and self.since <= day and (self.until is None or day < self.until)

    def source_of(self, claim: Claim) -> Source | None:
        """Return where one of the entry's claims is written: its line, or a statement's first source."""
        if self.ref:
            return Source(self.ref, claim.line)
        return self.entry.sources[0] if self.entry.sources else None


@dataclass(frozen=True, kw_only=True)
class QuestionState:
    """A question, with how far it has been answered."""

    ask: Ask
    phase: Literal["open", "batched", "answered", "lapsed"]
    """`batched` means that it waits behind an open batch question, and `lapsed` that it no longer applies.

    A question lapses when, for instance, one of its claims changes or one of its entries ends.
    """
    order: tuple[int, int]
    """The `seq` of the write that raised it, and the position of the event in that write."""
    key: str | None = None
    """The answer that is in force, if there is one."""
    rulings: tuple[str, ...] = ()
    """The ids of the writes whose rulings no later ruling has replaced."""
    reopened: str | None = None
    """Why the question is asked again, if it had been answered before."""
    files_said: str = ""
    """What the files themselves say of the pair, such as "the new one supersedes the prior"."""

    @property
    def id(self) -> str:
        """The question's id, which `answer` takes."""
        return self.ask.question

    @property
    def waits(self) -> bool:
        """Whether the question still needs a ruling, alone or behind a batch."""
        return self.phase in ("open", "batched")


def by_decision_date(first: EntryState, second: EntryState) -> tuple[EntryState, EntryState]:
    """Return the two as (prior, new): by decision date if they have two dates, else by order of entry."""
    one, other = first.entry.decided_on, second.entry.decided_on
    if one and other and one != other:
        return (first, second) if one < other else (second, first)
    return (first, second) if (first.order, first.id) <= (second.order, second.id) else (second, first)
