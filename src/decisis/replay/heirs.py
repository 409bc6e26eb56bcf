"""Passes what was said of a file, while it was read as one record, on to the records that it holds."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import msgspec

from decisis.records.documents import Document
from decisis.records.events import Accept, Ask, Recorded, Retire, Ruling, Supersede, Track
from decisis.records.states import EntryState
from decisis.records.system.graph import Guard

SPLIT_FROM = "split_from"
"""The relation of each record in such a file to the one that has kept the file's entry id."""


def heirs_in(links: Iterable[tuple[str, str, str]]) -> dict[str, list[str]]:
    """Return the ids of the other records of each file that was once one entry, by that entry's id."""
    heirs: dict[str, list[str]] = {}
    for _, heir, whole in sorted(link for link in links if link[0] == SPLIT_FROM):
        heirs.setdefault(whole, []).append(heir)
    return heirs


def passed_on(
    ordered: Sequence[Recorded], heirs: Mapping[str, list[str]], documents: Mapping[str, Document]
) -> Iterator[Recorded]:
    """Yield the events, with each question at the record that holds its claim.

    What ended or accepted the whole file does so for each record that was in it.
    """
    keyed = (each for each in reversed(ordered) if isinstance(each.event, Track) and each.event.key)
    split_at = {each.event.entry: each.seq for each in keyed if isinstance(each.event, Track)}
    for each in ordered:
        event = each.event
        if isinstance(event, Ask | Ruling) and len(event.claims) == len(event.entries) == 2:
            yield msgspec.structs.replace(each, event=_at_holders(event, heirs, documents))
            continue
        yield each
        if isinstance(event, Retire | Accept | Supersede):
            split = split_at.get(event.entry)
            for heir in heirs.get(event.entry, ()) if split is None or each.seq < split else ():
                if split is None or split_at.get(heir, split + 1) <= split:
                    yield msgspec.structs.replace(each, event=msgspec.structs.replace(event, entry=heir))


def _at_holders(
    event: Ask | Ruling, heirs: Mapping[str, list[str]], documents: Mapping[str, Document]
) -> Ask | Ruling:
    holders = {
        entry: next((each for each in (entry, *heirs[entry]) if _holds(documents.get(each), claim)), entry)
        for entry, claim in zip(event.entries, event.claims, strict=True)
        if entry in heirs
    }
    entries = tuple(holders.get(entry, entry) for entry in event.entries)
    if len(set(entries)) < 2:
        return event
    if isinstance(event, Ruling):
        return msgspec.structs.replace(event, entries=entries)
    return msgspec.structs.replace(
        event, entries=entries, incoming=holders.get(event.incoming or "", event.incoming)
    )


def _holds(document: Document | None, wanted: str) -> bool:
    return any(wanted in (each.hash, each.unframed_hash) for each in (document.claims if document else ()))


def at_heir(guard: Guard, heirs: Sequence[str], states: Mapping[str, EntryState]) -> Guard:
    """Return a guard on the record that names most of what it guards, or else on one that stands."""
    names = set(re.findall(r"[\w-]{3,}", " ".join(guard.arguments).lower()))

    def fit(entry: str) -> tuple[int, bool]:
        text = " ".join(claim.text for claim in states[entry].binding).lower()
        return sum(name in text for name in names), states[entry].stands

    candidates = [entry for entry in (guard.entry, *heirs) if entry in states]
    return msgspec.structs.replace(guard, entry=max(candidates, key=fit, default=guard.entry))
