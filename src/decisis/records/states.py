"""What replay makes of the events: all that the sentry and the judge need to know."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from decisis.records.documents import Claim, FileStatus
from decisis.records.entries import STANDING, Entry, Source
from decisis.records.events import Ask

# A long design document is found by its opening; the rest is left to the search by words.
_ADR_PASSAGES = 32


@dataclass(frozen=True, kw_only=True)
class EntryState:
    """An entry with its claims. It held from `since` until the day before `until`."""

    id: str
    entry: Entry
    claims: tuple[Claim, ...]
    order: tuple[int, int] = (0, 0)
    since: date | None = None
    until: date | None = None
    earlier: tuple[tuple[date, str], ...] = ()
    """Each day on which a merge or an amendment changed the text, with the text before it."""
    affirmed_on: date | None = None
    """The latest day on which the same was decided again."""
    private: bool = False
    """A proposal from a conversation, which git has not seen."""
    file_status: FileStatus | None = None
    status_line: int | None = None

    @property
    def stands(self) -> bool:
        return self.entry.status in STANDING

    @property
    def binding(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.binds]

    @property
    def passages(self) -> list[str]:
        """The texts that stand for the entry in a search by meaning."""
        claims = self.binding[:_ADR_PASSAGES] if self.entry.kind == "adr" else self.binding
        return list(dict.fromkeys(claim.text for claim in claims))

    @property
    def ref(self) -> str | None:
        """The file that is the truth for this entry, if one is."""
        return None if self.entry.kind == "statement" else self.entry.sources[0].ref

    def held_on(self, day: date) -> bool:
        return self.since is not None and self.since <= day and (self.until is None or day < self.until)

    def source_of(self, claim: Claim) -> Source | None:
        if self.ref:
            return Source(self.ref, claim.line)
        return self.entry.sources[0] if self.entry.sources else None


@dataclass(frozen=True, kw_only=True)
class QuestionState:
    """`batched` waits behind an open batch question; `lapsed` has lost a claim or an entry."""

    ask: Ask
    phase: Literal["open", "batched", "answered", "lapsed"]
    order: tuple[int, int]
    key: str | None = None
    rulings: tuple[str, ...] = ()
    reopened: str | None = None
    files_said: str = ""

    @property
    def id(self) -> str:
        return self.ask.question

    @property
    def waits(self) -> bool:
        return self.phase in ("open", "batched")


def by_decision_date(first: EntryState, second: EntryState) -> tuple[EntryState, EntryState]:
    """The two as (prior, new): by decision date where both have one, else by order of entry."""
    one, other = first.entry.decided_on, second.entry.decided_on
    if one and other and one != other:
        return (first, second) if one < other else (second, first)
    return (first, second) if (first.order, first.id) <= (second.order, second.id) else (second, first)
