"""Gives each document of the team's files its entry id, which it keeps when it is moved or reworded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from decisis.records.documents import Document, Edge
from decisis.records.entries import Source
from decisis.records.events import UNJUDGED, Track
from decisis.replay.heirs import SPLIT_FROM
from decisis.replay.snapshot import EntryLink, Files
from decisis.store.index.continuing import continued, title_hash
from decisis.store.index.twins import Place, twins
from decisis.text.ids import digest


class Places:
    """The file and key that each entry is read from.

    An entry's id comes from the first place that it had. Given the `documents` that exist now, it also
    recognises those that have moved or been reworded since the journal last said where they are. A copy
    of another document gets that one's id, unless the journal has given it its own, or the `edges` between
    the documents treat the two differently.
    """

    def __init__(
        self, tracks: Iterable[Track], documents: Sequence[Document] = (), edges: Sequence[Edge] = ()
    ) -> None:
        self._documents, self._edges = documents, edges
        self.last: dict[str, Track] = {}
        """The latest `track` of each entry, by its id."""
        self._at: dict[Place, str] = {}
        self._read_whole: dict[str, bool] = {}
        """For each entry that was once a whole file, whether that may have been a misread log."""
        self._first_log: dict[str, str] = {}
        for track in tracks:
            if (old := self.last.get(track.entry)) and self._at.get((old.ref, old.key)) == track.entry:
                del self._at[old.ref, old.key]
            self.last[track.entry] = track
            if not track.copy_of:
                self._at[track.ref, track.key] = track.entry
            if not track.key:
                self._read_whole[track.entry] = not track.title
            else:
                self._first_log.setdefault(track.entry, track.ref)
        present = {document.place for document in documents}
        fresh = [document for document in documents if document.place not in self._at]
        gone = [self.last[entry] for place, entry in self._at.items() if place not in present]
        for track, document in (
            continued(gone, fresh, self.last.values(), documents) if gone and fresh else ()
        ):
            self._at[document.place] = track.entry
        self._copies: set[Place] = set()
        for group in twins(documents, edges, typos=True):
            self._join(group)

    def _join(self, group: Sequence[Document]) -> None:
        """Give each document of a group that has no id the id of the one that is most like it."""
        originals = [each for each in group if each.place in self._at] or group[:1]
        for each in group:
            if each is not originals[0] and each.place not in self._at:
                original = next((one for one in originals if one.content == each.content), originals[0])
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

    def files(self) -> Files:
        """Return the documents and the links between them, named by entry id, for replay."""
        documents = self._documents
        ids = {document.place: self.id_of(document) for document in documents}
        found = {ids[each.place]: each for each in documents if not self.is_copy(each)}
        for each in sorted(filter(self.is_copy, documents), key=lambda each: each.precedence):
            original = found[ids[each.place]]
            found[ids[each.place]] = replace(original, copies=(*original.copies, Source(each.ref, each.line)))
        links = set(self._splits(found))
        for edge in self._edges:
            source, target = ids[edge.source, edge.source_key], ids[edge.target, edge.target_key]
            if source != target:
                links.add(EntryLink(edge.relation, source, target))
                if edge.claims:
                    overturned = {*found[target].overturned, *((claim, source) for claim in edge.claims)}
                    found[target] = replace(found[target], overturned=tuple(sorted(overturned)))
        return Files(found, frozenset(links))

    def _splits(self, documents: Mapping[str, Document]) -> Iterator[EntryLink]:
        """Link the records of each log that was once one entry to that entry, wherever they are now."""
        wholes = sorted(entry for entry, may_be_log in self._read_whole.items() if may_be_log)
        split = {self._first_log[entry]: entry for entry in wholes if entry in self._first_log}
        split |= {documents[e].ref: e for e in wholes if e in documents and documents[e].key}
        for entry, each in documents.items():
            if (whole := split.get(self._first_log.get(entry, "")) or split.get(each.ref, entry)) != entry:
                yield EntryLink(SPLIT_FROM, entry, whole)


def track_of(entry: str, document: Document, judged: str) -> Track:
    """Return the event that says where a document is, and which version of it has been checked."""
    text, title = (document.text, "") if document.key else ("", title_hash(document))
    return Track(entry=entry, ref=document.ref, key=document.key, text=text, title=title, judged=judged)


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
    return all(getattr(last, name) == getattr(wanted, name) for name in ("ref", "key", "title", "judged"))
