"""Gives each document of the team's files its entry id, which it keeps when it is moved or reworded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from decisis.records.documents import Document, Edge
from decisis.records.entries import Source
from decisis.records.events import UNJUDGED, Track
from decisis.replay.heirs import SPLIT_FROM
from decisis.replay.snapshot import EntryLink, Files
from decisis.store.index.continuing import continued, repository_of
from decisis.text.ids import digest

Place = tuple[str, str]
"""A file's ref, and the key of a document in it."""


class Places:
    """The file and key that each entry is read from.

    An entry's id comes from the first place that it had. Given the `documents` that exist now, it also
    recognises those that have moved or been reworded since the journal last said where they are. An exact
    copy of another document gets that one's id, unless the journal has given it its own.
    """

    def __init__(self, tracks: Iterable[Track], documents: Sequence[Document] = ()) -> None:
        self.last: dict[str, Track] = {}
        """The latest `track` of each entry, by its id."""
        self._at: dict[Place, str] = {}
        self._once_whole: set[str] = set()
        for track in tracks:
            if (old := self.last.get(track.entry)) and self._at.get((old.ref, old.key)) == track.entry:
                del self._at[old.ref, old.key]
            self.last[track.entry] = track
            if not track.copy_of:
                self._at[track.ref, track.key] = track.entry
            if not track.key:
                self._once_whole.add(track.entry)
        present = {document.place for document in documents}
        fresh = [document for document in documents if document.place not in self._at]
        gone = [self.last[entry] for place, entry in self._at.items() if place not in present]
        for track, document in (
            continued(gone, fresh, self.last.values(), documents) if gone and fresh else ()
        ):
            self._at[document.place] = track.entry
        self._copies: set[Place] = set()
        for group in same_content(documents):
            original = next((each for each in group if each.place in self._at), group[0])
            for each in group:
                if each is not original and each.place not in self._at:
                    self._at[each.place] = self.id_of(original)
                    self._copies.add(each.place)

    @property
    def refs(self) -> set[str]:
        """The files that the journal names."""
        return {track.ref for track in self.last.values()}

    def is_copy(self, document: Document) -> bool:
        """Return whether a document is only one more source of another's entry."""
        return document.place in self._copies

    def id_of(self, document: Document) -> str:
        """Return the id of the entry at the document's place, or the id that a new entry there gets."""
        if document.place in self._at:
            return self._at[document.place]
        parts = ["file", *document.place]
        while digest(*parts) in self.last:  # What was here before has moved on, and taken the id along.
            parts.append("again")
        return digest(*parts)

    def files(self, documents: Sequence[Document], edges: Iterable[Edge]) -> Files:
        """Return the documents and the links between them, named by entry id, for replay."""
        ids = {document.place: self.id_of(document) for document in documents}
        found = {ids[each.place]: each for each in documents if not self.is_copy(each)}
        for each in sorted(filter(self.is_copy, documents), key=lambda each: each.precedence):
            original = found[ids[each.place]]
            found[ids[each.place]] = replace(original, copies=(*original.copies, Source(each.ref, each.line)))
        links = set(self._splits(found))
        for edge in edges:
            source, target = ids[edge.source, edge.source_key], ids[edge.target, edge.target_key]
            if source != target:
                links.add(EntryLink(edge.relation, source, target))
                if edge.claims:
                    overturned = {*found[target].overturned, *((claim, source) for claim in edge.claims)}
                    found[target] = replace(found[target], overturned=tuple(sorted(overturned)))
        return Files(found, frozenset(links))

    def _splits(self, documents: Mapping[str, Document]) -> Iterator[EntryLink]:
        """Link the records of each file that was once one entry to the one that has kept its id."""
        split = {
            each.ref: entry for entry, each in documents.items() if each.key and entry in self._once_whole
        }
        for entry, each in documents.items():
            if (whole := split.get(each.ref, entry)) != entry:
                yield EntryLink(SPLIT_FROM, entry, whole)


def same_content(documents: Iterable[Document]) -> list[list[Document]]:
    """Return each group of one repository's documents that say exactly the same, the original first."""
    groups: dict[tuple[object, ...], list[Document]] = {}
    for each in documents:
        groups.setdefault((repository_of(each.ref), each.content), []).append(each)
    return [sorted(group, key=lambda each: each.precedence) for group in groups.values() if len(group) > 1]


def track_of(entry: str, document: Document, judged: str) -> Track:
    """Return the event that says where a document is, and which version of it has been checked."""
    text = document.text if document.key else ""
    return Track(entry=entry, ref=document.ref, key=document.key, text=text, judged=judged)


def tracks_to_pin(tracks: Iterable[Track], documents: Mapping[str, Document]) -> list[Track]:
    """Return a `track` for each of the documents, given by entry id, that is not where the `tracks` have it.

    Without one, a new or moved entry's id rests on its path and wording alone, and would be lost with either.
    """
    places = {entry: (track.ref, track.key) for entry, track in Places(tracks).last.items()}
    return [
        track_of(entry, document, UNJUDGED)
        for entry, document in sorted(documents.items(), key=lambda each: each[1].order)
        if places.get(entry) != document.place
    ]


def is_up_to_date(last: Track, wanted: Track) -> bool:
    """Return whether an entry's last `track` already says what another would."""
    return (last.ref, last.key, last.judged) == (wanted.ref, wanted.key, wanted.judged)
