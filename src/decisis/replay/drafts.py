"""An entry while replay is still working on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import reduce

from decisis.records.documents import Claim, Document
from decisis.records.entries import STANDING, Amendment, Entry, EntryKind, Source, Status
from decisis.records.events import Add, Author, Merge, Propose, Track
from decisis.records.states import EntryState
from decisis.replay.forks import forks_in
from decisis.text.sentences import digest, joined, sentences

PURGED = "[purged]"
REMOVED = "[no longer in the file]"


@dataclass
class Draft:
    id: str
    order: tuple[int, int]
    recorded_at: datetime | None
    kind: EntryKind = "statement"
    text: str = ""
    status: Status = "live"
    document: Document | None = None
    name: str | None = None
    group: str | None = None
    driver: str | None = None
    decided_on: date | None = None
    ended_on: date | None = None
    sources: list[Source] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    successors: list["Draft"] = field(default_factory=list)
    amended: list[tuple[Claim, Claim, "Draft"]] = field(default_factory=list)
    pending: bool = False
    contested: bool = False
    purged: bool = False
    private: bool = False
    occurrences: int = 0
    before_merges: list[tuple[date, str]] = field(default_factory=list)
    originals: list[str] = field(default_factory=list)
    """The statements that were merged. They stay the claims, however the merge worded them."""
    affirmed_on: date | None = None
    edited_from: str = ""
    by: Author | None = None

    @property
    def stands(self) -> bool:
        return self.status in STANDING

    @property
    def took_effect(self) -> bool:
        """Whether it ever bound the team. Only such an entry can replace another."""
        if self.kind != "statement" and self.document is None:
            return False
        return self.status not in ("proposed", "rejected", "dropped")

    @property
    def since(self) -> date | None:
        return self.decided_on or (self.recorded_at.date() if self.recorded_at else None)

    def claims(self) -> list[Claim]:
        if self.document:
            return list(self.document.claims)
        if self.purged or self.kind != "statement":
            return []
        texts = self.originals or [self.text]
        return [Claim(sentence) for text in texts for sentence in sentences(text) or [text]]

    def claim(self, wanted: str) -> Claim | None:
        return next((claim for claim in self.claims() if claim.hash == wanted), None)

    def add(self, event: Add) -> None:
        """The first `add` gives the text; later ones give a source and fill what was blank."""
        if not self.text:
            self.text = event.text
            self.private = isinstance(event, Propose)
            self.status = "proposed" if self.private else "context_pending" if event.open else "live"
        self.occurrences += 1
        self.name = self.name or event.name
        self.group = self.group or event.group
        self.driver = self.driver or event.driver
        self.decided_on = self.decided_on or event.decided_on
        self.affirmed_on = max(filter(None, (self.affirmed_on, event.decided_on)), default=None)
        self.paths += [path for path in event.paths if path not in self.paths]
        if event.source and (source := Source(event.source, event.line)) not in self.sources:
            self.sources.append(source)

    def merge(self, event: Merge, day: date) -> None:
        if event.addition not in self.text:
            self.originals = [*(self.originals or [self.text]), event.addition]
            self.before_merges.append((event.decided_on or day, self.text))
            self.text = event.text if digest(self.text) == event.base else joined(self.text, event.addition)

    def edit(self, text: str, base: str = "") -> None:
        if base and base == self.edited_from and base != digest(self.text):
            text = self.text if text in self.text else joined(self.text, text)
        self.edited_from = base
        self.text, self.before_merges, self.originals = text, [], []

    def track(self, event: Track) -> None:
        self.group = self.group or event.group
        if self.document is None:
            self.kind, self.text, self.status = "rule" if event.key else "adr", REMOVED, "retired"
            self.sources = [Source(event.ref)]

    def read(self, document: Document) -> None:
        self.document, self.kind, self.text = document, document.kind, document.text
        self.status, self.decided_on = document.status, document.decided_on
        self.sources, self.paths = [Source(document.ref, document.line)], list(document.paths)

    def purge(self) -> None:
        self.edit(PURGED)
        self.status, self.purged = "retired", True
        self.name = self.group = self.driver = None
        self.sources, self.paths = [], []

    def replace_by(self, successor: "Draft") -> None:
        # A proposal ends nothing. But teams forget to accept it, and a file that has closed itself is proof.
        closed = self.document is not None and self.document.status not in ("live", "proposed")
        if successor is self or not (successor.took_effect or (closed and successor.status == "proposed")):
            return
        if all(known is not successor for known in self.successors):
            self.successors.append(successor)
        if self.stands or self.status == "proposed":
            self.status = "superseded"

    def finish(self) -> EntryState:
        amended = [each for each in self.amended if each[2].took_effect]
        struck = {old.hash for old, _, _ in amended}
        document = self.document
        entry = Entry(
            id=self.id,
            text=self._text_after(amended),
            title=document.title if document else None,
            name=self.name,
            group=self.group,
            driver=self.driver,
            decided_on=self.decided_on,
            status="collision_pending" if self.pending and self.stands else self.status,
            contested=self.contested,
            superseded_by=sorted(successor.id for successor in self.successors),
            sources=self.sources,
            kind=self.kind,
            recorded_at=self.recorded_at,
            paths=self.paths,
            amendments=[Amendment(old.text, new.text, by.id) for old, new, by in amended],
            purged=self.purged,
            confidence=self._confidence() if self.name else None,
            occurrences=self.occurrences if self.name else None,
            agent=self.by.agent if self.by else None,
            who=self.by.who if self.by else None,
        )
        claims = tuple(claim for claim in self.claims() if not struck or claim.hash not in struck)
        chosen, forks = forks_in(claims)
        if document and (document.chosen or document.forks):
            chosen, forks = document.chosen, list(document.forks) or forks
        since, until = self._span()
        return EntryState(
            id=self.id,
            entry=replace(entry, chosen=chosen, forks=forks) if chosen or forks else entry,
            claims=claims,
            order=self.order,
            since=since,
            until=until,
            earlier=(*self.before_merges, *self._before_amendments(amended)),
            affirmed_on=self.affirmed_on,
            private=self.private,
            file_status=document.status if document else None,
            status_line=document.status_line if document else None,
        )

    def _confidence(self) -> float:
        distinct = len({source.ref for source in self.sources})
        return 0.4 if self.contested else min(0.95, round(0.5 + 0.1 * distinct, 2))

    def _amendable(self) -> str:
        """A text in which each claim can be found."""
        return reduce(joined, self.originals) if self.originals else self.text

    def _before_amendments(self, amended: list[tuple[Claim, Claim, "Draft"]]) -> Iterator[tuple[date, str]]:
        text = self._amendable()
        for old, new, by in sorted(amended, key=lambda each: each[2].since or date.max):
            yield by.since or date.max, text
            text = text.replace(old.text, new.text) if self.kind == "statement" else text

    def _text_after(self, amended: list[tuple[Claim, Claim, "Draft"]]) -> str:
        """A file's text is the file's to change. A statement shows each replacement while that stands."""
        text = self._amendable() if amended else self.text
        if self.kind == "statement":
            for old, new, by in amended:
                gone = text.replace(f"{old.text} ", "").replace(old.text, "").strip()
                text = text.replace(old.text, new.text) if by.stands else gone
        return text or self.text

    def _span(self) -> tuple[date | None, date | None]:
        if self.stands:
            return self.since, None
        ends = [day for day in (self.ended_on, *(each.since for each in self.successors)) if day]
        # With no known end, "it held on that day" would be a guess.
        known = ends and self.took_effect and not self.purged
        return (self.since, min(ends)) if known else (None, None)
