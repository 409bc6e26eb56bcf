"""Recognises the new document that continues an entry whose own place is gone."""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher

from decisis.records.documents import Document, is_rule_key
from decisis.records.events import Track
from decisis.text.words import terms

_Scored = tuple[float, Track, Document]

_SURE, _SAME_TITLE, _FIRST_OF_A_LOG = 2.0, 1.5, 0.1
_SHARED_WORDS, _SHARED_WORDS_WITH_SAME_NUMBER = 0.5, 0.2


def continued(
    gone: Sequence[Track], fresh: Sequence[Document], tracks: Collection[Track], documents: Sequence[Document]
) -> Iterator[tuple[Track, Document]]:
    """Yield each vanished entry with the `fresh` document that continues it, the likeliest pairs first."""
    scored = [*_by_content(gone, fresh), *_by_position(gone, fresh, tracks, documents)]
    entries: set[str] = set()
    places: set[tuple[str, str]] = set()
    for _, track, document in sorted(
        scored, key=lambda each: (-each[0], each[1].entry, each[2].precedence, each[2].line)
    ):
        if track.entry not in entries and document.place not in places:
            entries.add(track.entry)
            places.add(document.place)
            yield track, document


def repository_of(ref: str) -> str:
    """Return the repository in a shared ledger's name for a file, which is empty in any other ledger."""
    return ref.rpartition("::")[0]


def _by_content(gone: Sequence[Track], fresh: Sequence[Document]) -> Iterator[_Scored]:
    """Score the pairs that may be one entry: the same words anywhere, or similar ones in the same file."""
    by_hash: dict[str, list[Track]] = {}
    by_ref: dict[str, list[tuple[Track, set[str]]]] = {}
    for track in gone:
        by_hash.setdefault(track.key if is_rule_key(track.key) else track.judged, []).append(track)
        by_ref.setdefault(track.ref, []).append((track, set(terms(track.text))))
    for document in fresh:
        for track in by_hash.get(document.key if document.kind == "rule" else document.version, ()):
            if repository_of(track.ref) == repository_of(document.ref):
                yield _SURE, track, document
        words = set(terms(document.text))
        for track, old_words in by_ref.get(document.moved_from or document.ref, ()):
            shared = 2 * len(words & old_words) / (len(words) + len(old_words) or 1)
            if score := _score_in_one_file(track, document, shared):
                yield score, track, document


def _score_in_one_file(track: Track, document: Document, shared: float) -> float:
    """Return how likely a document is to continue an entry of its own file, with that share of its words."""
    if track.key == document.key or (not track.judged and track.key == document.unframed_key):
        return _SURE + 1
    if not track.key:  # The file was read as one record, and now holds several.
        return _FIRST_OF_A_LOG * (2 if document.status == "live" else 1)
    if is_rule_key(track.key) != (document.kind == "rule"):
        return 0
    if document.kind == "adr":
        (number, title), (own_number, own_title) = (
            key.partition(":")[::2] for key in (track.key, document.key)
        )
        if title == own_title:
            return _SAME_TITLE
        if number == own_number != "#" and shared >= _SHARED_WORDS_WITH_SAME_NUMBER:
            return shared + _SHARED_WORDS_WITH_SAME_NUMBER
    return shared if shared >= _SHARED_WORDS else 0


def _by_position(
    gone: Sequence[Track], fresh: Sequence[Document], tracks: Collection[Track], documents: Sequence[Document]
) -> Iterator[_Scored]:
    """Pair rules that stand between the same neighbours. Format 1 kept no text to recognise them by."""
    lost = {(each.ref, each.key): each for each in gone if each.key and not each.judged}
    arrived = {(each.ref, each.unframed_key): each for each in fresh}
    for ref in {ref for ref, _ in lost}:
        old = [(ref, each.key) for each in tracks if each.ref == ref]
        new = [(ref, each.unframed_key) for each in documents if each.ref == ref]
        for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change == "replace" and j - i == m - k:
                for before, after in zip(old[i:j], new[k:m], strict=True):
                    if before in lost and after in arrived:
                        yield 0, lost[before], arrived[after]
