"""Recognises the new document that continues an entry whose own place is gone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from difflib import SequenceMatcher

from decisis.records.documents import Document, is_rule_key
from decisis.records.events import Track
from decisis.text.ids import digest
from decisis.text.lookalikes import Lookalikes, shared_words
from decisis.text.rewording import same_meaning
from decisis.text.sentences import normalise
from decisis.text.words import terms

_Scored = tuple[float, Track, Document]

_SURE, _SAME_TITLE, _FIRST_OF_A_LOG = 2.0, 1.5, 0.1
_SHARED_WORDS, _SHARED_BY_RECORDS, _BONUS_FOR_SAME_NUMBER = 0.5, 0.7, 0.15
_CLOSEST = 10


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


def title_hash(document: Document) -> str:
    """Return the hash by which a `track` knows a record's title."""
    return digest(normalise(document.title or ""))


def _by_content(gone: Sequence[Track], fresh: Sequence[Document]) -> Iterator[_Scored]:
    """Score the pairs that may be one entry: the same words anywhere, or similar ones in the same file."""
    by_hash: dict[tuple[str, str], list[Track]] = defaultdict(list)
    files: dict[str, tuple[list[Track], list[Document]]] = defaultdict(lambda: ([], []))
    for track in gone:
        by_hash[repository_of(track.ref), track.key if is_rule_key(track.key) else track.judged].append(track)
        files[track.ref][0].append(track)
    for document in fresh:
        files[document.moved_from or document.ref][1].append(document)
        wording = document.key if document.kind == "rule" else document.version
        yield from ((_SURE, track, document) for track in by_hash[repository_of(document.ref), wording])
    for tracks, documents in files.values():
        if tracks and documents:
            yield from _by_key(tracks, documents)
            yield from _by_words([each for each in tracks if each.key], documents)
            for whole in (each for each in tracks if not each.key):
                yield from _in_a_log(whole, documents)


def _by_key(tracks: Sequence[Track], documents: Sequence[Document]) -> Iterator[_Scored]:
    """Score the entries and documents of one file that have the same key, or the same title."""
    keyed = {track.key: track for track in tracks}
    titled: dict[str, list[Track]] = defaultdict(list)
    for track in tracks:
        titled[track.key.partition(":")[2]].append(track)
    for document in documents:
        for key in {document.key, document.unframed_key} & keyed.keys():
            if key == document.key or not keyed[key].judged:
                yield _SURE + 1, keyed[key], document
        if document.anchor:
            namesakes = titled[document.anchor.partition(":")[2]][:_CLOSEST]
            yield from ((_SAME_TITLE, track, document) for track in namesakes)


def _by_words(tracks: Sequence[Track], documents: Sequence[Document]) -> Iterator[_Scored]:
    """Score the entries and documents of one file by the share of their words that they have in common."""
    lookalikes: Lookalikes[Track] = Lookalikes()
    for track in tracks:
        lookalikes.add(track, set(terms(track.text)))
    for document in documents:
        words = set(terms(document.text))
        for track, old_words in lookalikes.of(words, _SHARED_WORDS)[:_CLOSEST]:
            if is_rule_key(track.key) != (document.kind == "rule"):
                continue
            bonus = _BONUS_FOR_SAME_NUMBER * track.key.startswith(f"#{document.number}:")
            is_same = document.kind == "rule" or _is_same_subject(old_words, words, bonus)
            if is_same or same_meaning(track.text, document.text):
                yield shared_words(old_words, words) + bonus, track, document


def _is_same_subject(old: Set[str], new: Set[str], bonus: float) -> bool:
    """Return whether two records of a log are one, though retitled.

    Half of their words would not do, since a log's records are often written to one pattern.
    """
    old, new = ({word for word in words if not word.isdigit()} for words in (old, new))
    return old <= new or new <= old or shared_words(old, new) + bonus >= _SHARED_BY_RECORDS


def _in_a_log(whole: Track, records: Sequence[Document]) -> Iterator[_Scored]:
    """Score the records of a file that was read as one record, and now holds several."""
    if not whole.title:  # Any log was once read as one record, so each may take its id.
        yield from ((_FIRST_OF_A_LOG * (1 + (each.status == "live")), whole, each) for each in records)
    elif record := _grown_from(whole, records):
        yield _SURE, whole, record


def _grown_from(whole: Track, records: Sequence[Document]) -> Document | None:
    """Return the record that its file held alone: the one with its title, or else the oldest, if known."""
    records = [each for each in records if title_hash(each) == whole.title] or records
    days = [each.decided_on.toordinal() if each.decided_on else None for each in records]
    for ages in ([each.number for each in records], days):
        known = [age for age in ages if age is not None]
        if len(known) == len(records) and known.count(min(known)) == 1:
            return records[known.index(min(known))]
    return records[0] if len(records) == 1 else None


def _by_position(
    gone: Sequence[Track], fresh: Sequence[Document], tracks: Collection[Track], documents: Sequence[Document]
) -> Iterator[_Scored]:
    """Pair rules that stand between the same neighbours. Format 1 kept no text to recognise them by."""
    lost = {(each.ref, each.key): each for each in gone if each.key and not each.judged}
    arrived = {(each.ref, each.unframed_key): each for each in fresh}
    for ref in {ref for ref, _ in lost}:
        old = [(ref, each.key) for each in tracks if each.ref == ref]
        new = [(ref, each.unframed_key) for each in documents if each.ref == ref and not _is_split_off(each)]
        for change, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change == "replace" and j - i == m - k:
                for before, after in zip(old[i:j], new[k:m], strict=True):
                    if before in lost and after in arrived:
                        yield 0, lost[before], arrived[after]


def _is_split_off(document: Document) -> bool:
    """Return whether format 1 read a rule as a part of its neighbour, as it did one side of a table's row."""
    return all(claim.unframed == "" for claim in document.claims)
