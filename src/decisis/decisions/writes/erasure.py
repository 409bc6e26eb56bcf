"""Rewrites single events, so that they no longer hold what a purge erases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, assert_never

from msgspec.structs import replace

from decisis.records.documents import Claim, Document
from decisis.records.events import (
    Accept,
    Acknowledge,
    Add,
    Ask,
    ClaimPair,
    Edit,
    Event,
    Follow,
    Merge,
    Purge,
    Retire,
    Ruling,
    SetDetails,
    SetGuard,
    Supersede,
    Track,
    Undo,
    Unguard,
    subjects,
)
from decisis.replay.drafts import PURGED
from decisis.text.rewording import same_meaning
from decisis.text.sentences import normalise, sentences

Quoting = TypeVar("Quoting", bound=Ask | Ruling | ClaimPair)


@dataclass(frozen=True)
class WholeEntry:
    """The erasure of every text of an entry. Ids, hashes and dates stay, and so do others' labels."""

    entry: str
    in_use: Collection[str]
    """The groups, drivers and topics of other entries, normalised."""
    labels: Collection[str]
    """The entry's own, normalised. A question about another entry may offer them."""
    naming: Collection[str]
    """The ids of the naming questions, whose answers are names."""

    def __call__(self, event: Event) -> Event:
        """Return the event without the entry's texts."""
        entry = self.entry
        if entry not in subjects(event):
            return self._without_labels(event) if isinstance(event, Ask | Ruling) else event
        match event:
            case Add():
                return type(event)(entry=entry, text=PURGED, decided_on=event.decided_on)
            case Track():  # A file's name tells what it decided, so the tombstone has no file.
                return Add(entry=entry, text=PURGED)
            case Merge():
                return Merge(entry=entry, addition=PURGED, base="", text=PURGED)
            case Edit():
                return Edit(entry=entry, text=PURGED)
            case SetDetails():
                return SetDetails(entry=entry, changed=event.changed, decided_on=event.decided_on)
            case Ask() | Ruling():
                more = tuple(self._unquoted(pair, event.entries) for pair in event.more)
                return self._without_labels(replace(self._unquoted(event, event.entries), more=more))
            case SetGuard():
                return replace(event, arguments=(PURGED,) * len(event.arguments))
            case Acknowledge():
                return replace(event, reason=event.reason and PURGED)
            case Accept() | Retire() | Purge() | Supersede() | Unguard() | Undo() | Follow():
                return event
            case _:
                assert_never(event)

    def _unquoted(self, quoting: Quoting, entries: Sequence[str]) -> Quoting:
        """Return it without the entry's claim and the remark on it. The other side's claim stays."""
        owners = entries if len(entries) == len(quoting.texts) else [self.entry] * len(quoting.texts)
        texts = zip(owners, quoting.texts, strict=True)
        return replace(_unexplained(quoting), texts=tuple(PURGED if o == self.entry else t for o, t in texts))

    def _without_labels(self, event: Ask | Ruling) -> Event:
        """Return a question or its answer without the groups, drivers and topics that only the entry had."""
        is_own = self.entry in event.entries

        def stays(label: str) -> bool:
            key = normalise(label)
            return key in self.in_use or not (is_own or key in self.labels)

        def kept(label: str) -> str:
            return label if stays(label) else PURGED

        if isinstance(event, Ask):
            return replace(
                event,
                groups=tuple(filter(stays, event.groups)),
                proposed=event.proposed if event.proposed and stays(event.proposed) else None,
                driver=event.driver and kept(event.driver),
            )
        overrides = {entry: kept(group) for entry, group in event.overrides.items() if entry != self.entry}
        if event.key == "other":
            return replace(event, text=event.text and kept(event.text), overrides=overrides)
        key = kept(event.key) if event.question in self.naming else event.key
        return replace(event, key=key, overrides=overrides)


@dataclass(frozen=True)
class OldWordings:
    """The erasure of what an entry's file once said, and says no longer.

    A quote that only lost a typo takes the file's wording, so that the rulings which rest on it stay.
    """

    entry: str
    document: Document
    said: Mapping[str, str]
    """The claims that the entry's events hold, by hash."""
    copies: Collection[str]
    """The ids of the entries that were merged into it."""

    def __call__(self, event: Event) -> Event:
        """Return the event without the old wordings and the old paths of the file."""
        if isinstance(event, Track) and event.entry in self.copies:
            return replace(event, text=event.text and self._now(event.text, [self.document.text]))
        if self.entry not in subjects(event):
            return event
        match event:
            case Track():
                text = event.text and self._now(event.text, [self.document.text])
                return replace(event, ref=self.document.ref, text=text)
            # A statement that became a record needs a text for when the file is gone.
            case Add() if not self._holds(event.text):
                return replace(event, text=self.document.text)
            case Edit() if not self._holds(event.text):
                return Edit(entry=self.entry, text=self.document.text)
            case Merge() if not (self._holds(event.addition) and self._holds(event.text)):
                return Edit(entry=self.entry, text=self.document.text)
            case Ask() | Ruling() if len(event.entries) == len(event.claims) == 2:
                side = event.entries.index(self.entry)
                more = tuple(self._requoted(pair, side) for pair in event.more)
                return replace(self._requoted(event, side), more=more)
        return event

    def _holds(self, text: str) -> bool:
        said = normalise(self.document.text)
        return all(normalise(sentence) in said for sentence in sentences(text))

    def _requoted(self, quoting: Quoting, side: int) -> Quoting:
        present = {claim.hash: claim.text for claim in self.document.claims}
        if (quoted := quoting.claims[side]) in present:
            return quoting
        text = self._now(self.said.get(quoted, PURGED), present.values())
        claims = list(quoting.claims)
        claims[side] = quoted if text == PURGED else Claim(text).hash
        texts = (text if at == side else old for at, old in enumerate(quoting.texts))
        return replace(_unexplained(quoting), claims=tuple(claims), texts=tuple(texts))

    @staticmethod
    def _now(text: str, present: Collection[str]) -> str:
        return (
            text if text in present else next((each for each in present if same_meaning(text, each)), PURGED)
        )


def _unexplained(quoting: Quoting) -> Quoting:
    """Return it without the judge's reason or the person's remark, either of which may quote a claim."""
    if isinstance(quoting, Ruling):
        return quoting if quoting.key == "other" else replace(quoting, text=quoting.text and PURGED)
    return replace(quoting, reason=quoting.reason and PURGED)


def labels_in(event: Event) -> list[str]:
    """Return the groups, drivers and topics that an event may have given its entries, normalised."""
    labels: list[str | None] = []
    match event:
        case Add() | SetDetails():
            labels = [event.group, event.driver]
        case Track():
            labels = [event.group]
        case Ask():
            labels = [event.proposed, event.driver]
        case Ruling():
            labels = [event.key, event.text, *event.overrides.values()]
    return [normalise(label) for label in labels if label]


def wordings_in(event: Event) -> list[str]:
    """Return the texts of entries that an event holds."""
    match event:
        case Add() | Edit() | Track():
            return [event.text]
        case Merge():
            return [event.addition, event.text]
        case Ask() | Ruling():
            return [*event.texts, *(text for pair in event.more for text in pair.texts)]
    return []
