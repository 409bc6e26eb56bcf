"""Gives each document of the team's files its entry id, which it keeps when it is moved or reworded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from decisis.records.documents import Document, Edge
from decisis.records.events import UNJUDGED, Track
from decisis.replay.snapshot import EntryLink, Files
from decisis.text.ids import digest
from decisis.text.words import terms

Place = tuple[str, str]
"""A file's ref, and the key of a document in it."""

_SHARED_WORDS = 0.5


class Places:
    """The file and key that each entry is read from.

    An entry's id comes from the first place that it had. Given the `documents` that exist now, it also
    recognises those that have moved or been reworded since the journal last said where they are.
    """

    def __init__(self, tracks: Iterable[Track], documents: Sequence[Document] = ()) -> None:
        self.last: dict[str, Track] = {}
        """The latest `track` of each entry, by its id."""
        self._at: dict[Place, str] = {}
        for track in tracks:
            if (old := self.last.get(track.entry)) and self._at.get((old.ref, old.key)) == track.entry:
                del self._at[old.ref, old.key]
            self.last[track.entry] = track
            self._at[track.ref, track.key] = track.entry
        present = {(document.ref, document.key) for document in documents}
        fresh = [document for document in documents if (document.ref, document.key) not in self._at]
        gone = [self.last[entry] for place, entry in self._at.items() if place not in present]
        for track, document in self._continued(gone, fresh, documents) if gone and fresh else ():
            self._at[document.ref, document.key] = track.entry

    @property
    def refs(self) -> set[str]:
        """The files that the journal names."""
        return {track.ref for track in self.last.values()}

    def id_of(self, document: Document) -> str:
        """Return the id of the entry at the document's place, or the id that a new entry there gets."""
        place = (document.ref, document.key)
        if place in self._at:
            return self._at[place]
        parts = ["file", *place]
        while digest(*parts) in self.last:  # What was here before has moved on, and taken the id along.
            parts.append("again")
        return digest(*parts)

    def files(self, documents: Sequence[Document], edges: Iterable[Edge]) -> Files:
        """Return the documents and the links between them, named by entry id, for replay."""
        ids = {(document.ref, document.key): self.id_of(document) for document in documents}
        links = (EntryLink(e.relation, ids[e.source, e.source_key], ids[e.target, ""]) for e in edges)
        return Files({ids[document.ref, document.key]: document for document in documents}, frozenset(links))

    def _continued(
        self, gone: list[Track], fresh: list[Document], documents: Sequence[Document]
    ) -> Iterator[tuple[Track, Document]]:
        """Yield each vanished entry with the new document that continues it, the likeliest pairs first."""
        scored = [*_by_content(gone, fresh), *self._by_position(gone, fresh, documents)]
        entries: set[str] = set()
        places: set[Place] = set()
        for _, track, document in sorted(scored, key=lambda each: (-each[0], each[1].entry, each[2].ref)):
            if track.entry not in entries and (document.ref, document.key) not in places:
                entries.add(track.entry)
                places.add((document.ref, document.key))
                yield track, document

    def _by_position(
        self, gone: list[Track], fresh: list[Document], documents: Sequence[Document]
    ) -> Iterator[tuple[float, Track, Document]]:
        """Pair rules that stand between the same neighbours. Format 1 kept no text to recognise them by."""
        lost = {(each.ref, each.key): each for each in gone if each.key and not each.judged}
        arrived = {(each.ref, each.key): each for each in fresh}
        for ref in {ref for ref, _ in lost}:
            old = [(ref, each.key) for each in self.last.values() if each.ref == ref]
            new = [(ref, each.key) for each in documents if each.ref == ref]
            for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                if change == "replace" and j - i == m - k:
                    for before, after in zip(old[i:j], new[k:m], strict=True):
                        if before in lost and after in arrived:
                            yield 0, lost[before], arrived[after]


def _by_content(gone: list[Track], fresh: list[Document]) -> Iterator[tuple[float, Track, Document]]:
    """Score the pairs that may be one entry: a moved record, the same rule anywhere, or a reworded rule."""
    by_key: dict[str, list[Track]] = {}
    by_ref: dict[str, list[tuple[Track, set[str]]]] = {}
    for track in gone:
        by_key.setdefault(track.key, []).append(track)
        by_ref.setdefault(track.ref, []).append((track, set(terms(track.text))))
    for document in fresh:
        neighbours = by_ref.get(document.moved_from or document.ref, [])
        if document.kind == "adr":
            yield from ((2, track, document) for track, _ in neighbours if not track.key)
            continue
        for track in by_key.get(document.key, ()):
            if _repository(track.ref) == _repository(document.ref):
                yield 2, track, document
        words = set(terms(document.text))
        for track, old_words in neighbours:
            shared = 2 * len(words & old_words) / (len(words) + len(old_words) or 1)
            if shared >= _SHARED_WORDS:
                yield shared, track, document


def _repository(ref: str) -> str:
    return ref.rpartition("::")[0]


def track_of(entry: str, document: Document, judged: str) -> Track:
    """Return the event that says where a document is, and which version of it has been checked."""
    text = document.text if document.kind == "rule" else ""
    return Track(entry=entry, ref=document.ref, key=document.key, text=text, judged=judged)


def tracks_to_pin(tracks: Iterable[Track], documents: Mapping[str, Document]) -> list[Track]:
    """Return a `track` for each of the documents, given by entry id, that is not where the `tracks` have it.

    Without one, a new or moved entry's id rests on its path and wording alone, and would be lost with either.
    """
    places = {entry: (track.ref, track.key) for entry, track in Places(tracks).last.items()}
    return [
        track_of(entry, document, UNJUDGED)
        for entry, document in sorted(documents.items(), key=lambda each: each[1].order)
        if places.get(entry) != (document.ref, document.key)
    ]


def is_up_to_date(last: Track, wanted: Track) -> bool:
    """Return whether an entry's last `track` already says what another would."""
    return (last.ref, last.key, last.judged) == (wanted.ref, wanted.key, wanted.judged)
