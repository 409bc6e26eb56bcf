"""Holds an entry while replay applies events to it, and builds its final state."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import reduce
from typing import NamedTuple

from decisis.records.documents import Claim, Document, is_rule_key
from decisis.records.entries import STANDING, Amendment, Entry, EntryKind, Source, Status
from decisis.records.events import Add, Author, Detail, Merge, Propose, SetDetails, Track
from decisis.records.states import EntryState
from decisis.replay.forks import forks_in
from decisis.text.ids import digest
from decisis.text.rewording import before_typo, same_meaning
from decisis.text.sentences import joined, sentences

PURGED = "[purged]"
REMOVED = "[no longer in the file]"


class AmendedClaim(NamedTuple):
    """A claim that a ruling replaced with the claim `new` of the entry `by`."""

    old: Claim
    new: Claim
    by: "Draft"


@dataclass
class Draft:
    """An entry that replay is still changing. `finish` turns it into an EntryState."""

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
    amended: list[AmendedClaim] = field(default_factory=list)
    partial_successors: list["Draft"] = field(default_factory=list)
    amenders: list["Draft"] = field(default_factory=list)
    """The records that the files say supersede a part of it, and those that only add to it."""
    pending: bool = False
    contested: bool = False
    purged: bool = False
    private: bool = False
    occurrences: int = 0
    before_merges: list[tuple[date, str]] = field(default_factory=list)
    """The day of each merge, with the text before it."""
    originals: list[str] = field(default_factory=list)
    """The statements that were merged. They stay the claims, however the merge worded them."""
    affirmed_on: date | None = None
    edited_from: str = ""
    """The hash of the text that the last edit started from."""
    by: Author | None = None
    last_track: Track | None = None

    @property
    def stands(self) -> bool:
        """Whether the entry is in force."""
        return self.status in STANDING

    @property
    def took_effect(self) -> bool:
        """Whether the entry ever bound the team. Only such an entry can replace another."""
        if self.kind != "statement" and self.document is None:
            return False
        return self.status not in ("proposed", "rejected", "dropped")

    @property
    def is_merged(self) -> bool:
        """Whether its file only repeats another entry, of which it has become a source."""
        return self.document is None and self.last_track is not None and bool(self.last_track.copy_of)

    @property
    def since(self) -> date | None:
        """The day on which it was decided, or else recorded."""
        return self.decided_on or (self.recorded_at.date() if self.recorded_at else None)

    @property
    def supersedes_all(self) -> str | None:
        """The subject on which its record says that it supersedes all others: by default, its own."""
        document = self.document
        links = (each for each in (document.links if document else ()) if each.relation == "supersedes_all")
        return next((each.label or document.title for each in links if document), None)

    def claims(self) -> list[Claim]:
        """Return the claims of its document, or the sentences of a statement, before any amendment."""
        if self.document:
            return list(self.document.claims)
        if self.purged or self.kind != "statement":
            return []
        texts = self.originals or [self.text]
        return [Claim(sentence) for text in texts for sentence in sentences(text) or [text]]

    def claim(self, wanted: str) -> Claim | None:
        """Return the claim whose hash is `wanted`, or None."""
        return next((claim for claim in self.claims() if claim.hash == wanted), None)

    def add(self, event: Add) -> None:
        """Apply an `add`. The first gives the text; later ones add sources and paths, and fill blanks."""
        if not self.text and self.document is None:
            self.text = event.text
            self.private = isinstance(event, Propose)
            self.status = "proposed" if self.private else "context_pending" if event.open else "live"
        self.occurrences += 1
        self.name = self.name or event.name
        self.fill_blanks(event)
        if (
            self.document is None
            and event.source
            and (source := Source(event.source, event.line)) not in self.sources
        ):
            self.sources.append(source)

    def fill_blanks(self, event: Add) -> None:
        """Take the group, driver and date from an `add` where the entry has none, and add its paths."""
        self.group = self.group or event.group
        self.driver = self.driver or event.driver
        self.decided_on = self.decided_on or event.decided_on
        self.affirmed_on = max(filter(None, (self.affirmed_on, event.decided_on)), default=None)
        self.paths += [path for path in event.paths if path not in self.paths]

    def merge(self, event: Merge, day: date) -> None:
        """Apply a `merge`, unless the text already holds the addition.

        The merged wording is used if it was made from the present text. Otherwise the addition is appended.
        """
        if event.addition not in self.text:
            self.originals = [*(self.originals or [self.text]), event.addition]
            self.before_merges.append((event.decided_on or day, self.text))
            self.text = event.text if digest(self.text) == event.base else joined(self.text, event.addition)

    def edit(self, text: str, base: str = "") -> None:
        """Replace the text. If another branch edited the same `base` text, keep both edits."""
        if base and base == self.edited_from and base != digest(self.text):
            text = self.text if text in self.text else joined(self.text, text)
        self.edited_from = base
        self.text, self.before_merges, self.originals = text, [], []

    def track(self, event: Track) -> None:
        """Apply a `track`. An entry whose document is gone is retired.

        A statement that was written out stays a statement until a `track` shows that its file was read.
        """
        self.group, self.last_track = self.group or event.group, event
        if self.document is None and (event.judged or not self.occurrences):
            self.kind, self.status = "rule" if is_rule_key(event.key) else "adr", "retired"
            self.text = event.text or self.text or REMOVED
            self.sources = [Source(event.ref)]

    def says_as_in(self, track: Track | None) -> bool:
        """Return whether the entry is still the decision that it was at that `track`.

        A rule is while it means the same. A record of a log is while it keeps its title or its meaning.
        """
        document = self.document
        if track is None or document is None or not track.key or not document.key:
            return True
        if document.key == track.key or self.was_only_reframed(track):
            return True
        if document.anchor and document.anchor.partition(":")[2] == track.key.partition(":")[2]:
            return True
        return same_meaning(track.text or before_typo(document.text, track.key) or "", document.text)

    def was_only_reframed(self, track: Track) -> bool:
        """Return whether a `track` of format 1 names this very rule, as read without its heading."""
        return self.document is not None and not track.judged and self.document.unframed_key == track.key

    def set_details(self, event: SetDetails, fields: Collection[Detail]) -> None:
        """Apply some fields of a `details` event. A file's own date and globs stay."""
        document = self.document
        if "decided_on" in fields:
            self.decided_on = (document.decided_on if document else None) or event.decided_on
            self.affirmed_on = self.affirmed_on and event.decided_on
        if "group" in fields:
            self.group = event.group
        if "driver" in fields:
            self.driver = event.driver
        if "paths" in fields:
            self.paths = list(dict.fromkeys([*(document.paths if document else ()), *event.paths]))

    def read(self, document: Document) -> None:
        """Take the text, status, date, source and paths from the entry's document."""
        self.document, self.kind, self.text = document, document.kind, document.text
        self.status, self.decided_on = document.status, document.decided_on
        self.sources = [Source(document.ref, document.line), *document.copies]
        self.paths = list(document.paths)

    def purge(self) -> None:
        """Erase the text, labels, sources and paths, and retire the entry."""
        self.edit(PURGED)
        self.status, self.purged = "retired", True
        self.name = self.group = self.driver = None
        self.sources, self.paths = [], []

    def replace_by(self, successor: "Draft") -> None:
        """Record that `successor` supersedes this entry, unless the successor never took effect."""
        # A proposal replaces nothing. But teams forget to accept proposals, so one counts if this entry's own
        # file says that it is no longer live.
        closed = self.document is not None and self.document.status not in ("live", "proposed")
        if successor is self or not (successor.took_effect or (closed and successor.status == "proposed")):
            return
        if all(known is not successor for known in self.successors):
            self.successors.append(successor)
        if self.stands or self.status == "proposed":
            self.status = "superseded"

    def change_by(self, later: "Draft", *, is_amendment: bool) -> None:
        """Record that a later record amends this one or supersedes a part of it, if it ever took effect."""
        if not later.took_effect or later.purged:
            return
        (self.amenders if is_amendment else self.partial_successors).append(later)
        named = {claim for claim, by in (self.document.overturned if self.document else ()) if by == later.id}
        replacement = Claim((later.document and later.document.title) or later.text)
        self.amended += [AmendedClaim(old, replacement, later) for old in self.claims() if old.hash in named]

    def finish(self) -> EntryState:
        """Return the entry's final state, with its amendments applied and its forks found."""
        amended = [each for each in self.amended if each.by.took_effect]
        replaced = {each.old.hash for each in amended}
        document = self.document
        text = self._text_after(amended)
        entry = Entry(
            id=self.id,
            text=text,
            title=document.title if document else None,
            name=self.name,
            group=self.group,
            driver=self.driver,
            decided_on=self.decided_on,
            status="collision_pending" if self.pending and self.stands else self.status,
            contested=self.contested,
            superseded_by=sorted(successor.id for successor in self.successors),
            partly_superseded_by=sorted(
                {by.id for by in (*self.partial_successors, *(e.by for e in amended))}
            ),
            amended_by=sorted(later.id for later in self.amenders),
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
            version=digest(text, str(self.decided_on), self.group or "", self.driver or "", *self.paths),
        )
        claims = tuple(claim for claim in self.claims() if not replaced or claim.hash not in replaced)
        chosen, forks = forks_in(claims)
        if document and (document.chosen or document.forks):
            chosen, forks = document.chosen, list(document.forks) or forks
        since, until = self._period_in_force()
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
            supersedes_all=self.supersedes_all,
            file_status=document.status if document else None,
            status_line=document.status_line if document else None,
            began=(self.since or date.min) if since is None and self._held_once() else None,
        )

    def _confidence(self) -> float:
        distinct = len({source.ref for source in self.sources})
        return 0.4 if self.contested else min(0.95, round(0.5 + 0.1 * distinct, 2))

    def _text_with_claims(self) -> str:
        """Return a text that holds each claim word for word, which a merged wording may not."""
        return reduce(joined, self.originals) if self.originals else self.text

    def _before_amendments(self, amended: list[AmendedClaim]) -> Iterator[tuple[date, str]]:
        """Yield the day of each amendment, with the text before it."""
        text = self._text_with_claims()
        for old, new, by in sorted(amended, key=lambda each: each.by.since or date.max):
            yield by.since or date.max, text
            text = text.replace(old.text, new.text) if self.kind == "statement" else text

    def _text_after(self, amended: list[AmendedClaim]) -> str:
        """Return the text with its amendments. A file's text is never changed.

        In a statement, an amended claim is replaced while the amending entry stands, and left out afterwards.
        """
        text = self._text_with_claims() if amended else self.text
        if self.kind == "statement":
            for old, new, by in amended:
                gone = text.replace(f"{old.text} ", "").replace(old.text, "").strip()
                text = text.replace(old.text, new.text) if by.stands else gone
        return text or self.text

    def _held_once(self) -> bool:
        """Return whether the entry has ended, but may have been in force before."""
        return self.status in ("retired", "superseded") and not self.purged and not self.private

    def _period_in_force(self) -> tuple[date | None, date | None]:
        """Return the day from which it held, and the day on which it ended. Both are None if unknown."""
        if self.stands:
            return self.since, None
        ends = [day for day in (self.ended_on, *(each.since for each in self.successors)) if day]
        # With no known end, "it held on that day" would be a guess.
        known = ends and self.took_effect and not self.purged
        return (self.since, min(ends)) if known else (None, None)
