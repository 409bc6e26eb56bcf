"""Erases an entry's texts on request. It is the one write that loses something."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import msgspec

from decisis.core import Core, resolve
from decisis.decisions.sentry.drivers import driver_of
from decisis.decisions.writes.copies import most_telling, notes_on_copies
from decisis.decisions.writes.erasure import OldWordings, WholeEntry, labels_in, wordings_in
from decisis.decisions.writes.result import written
from decisis.records.documents import Claim, Document, Problem
from decisis.records.errors import InputError, StoreError
from decisis.records.events import Ask, Event, Purge, Ruling, Supersede, Track, Undo, Write, subjects
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.replay.drafts import PURGED
from decisis.store.index.index import Index
from decisis.store.index.places import Places, track_of
from decisis.text.ids import digest, short_id
from decisis.text.pieces import pieces
from decisis.text.sentences import normalise, sentences

_AGAIN = "it holds purged text; run `decisis purge {}` again"


def purge(core: Core, prefix: str) -> Written:
    """Erase an entry's texts from the journal, the index, the cache and the system's state.

    Of an entry that a file still holds, only the wordings that the file has lost are erased. Any other leaves
    a tombstone, which is written first. If the erasing is cut short, running it again finishes it.
    """
    index = core.index
    entry = resolve(
        prefix, "entry", lambda start: index.starting_with(start) or index.log.entries_starting_with(start)
    )
    with core.store.writing():
        if document := core.index.tracked_files.about([entry]).documents.get(entry):
            return _purge_old_wordings(core, entry, document)
        notes = [note for copy in _merged_into(core.index, entry) for note in _purge_whole(core, copy).notes]
        result = _purge_whole(core, entry)
        return replace(result, notes=most_telling([*result.notes, *notes]))


def _merged_into(index: Index, entry: str) -> list[str]:
    """Return the ids of the copies that were merged into an entry or into each other, the remotest first."""
    merged = [each for each in Places(index.log.followed().tracks).last.values() if each.copy_of]
    found = [entry]
    for holder in found:
        found += [each.entry for each in merged if each.copy_of == holder and each.entry not in found]
    return found[:0:-1]


def _purge_whole(core: Core, entry: str) -> Written:
    """Erase all of an entry that no file holds, and leave a tombstone."""
    index, store = core.index, core.store
    history = [each.event for each in index.log.about([entry], active_only=False)]
    tracks = [event for event in history if isinstance(event, Track)]
    # Questions about other entries may offer its group or driver, so the whole journal is read.
    journal = {name: store.read(name) for name in index.log.stamps()}
    erasure = _whole_entry(index, entry, journal.values(), _labels_in_use(index, [entry]))
    texts = [*(text for event in history for text in wordings_in(event)), *_last_read(index, tracks)]
    write = None
    if not any(isinstance(each.event, Purge) for each in index.log.about([entry])):
        voided = list(_voided(index, entry))
        undone = [event.write for event in voided if isinstance(event, Undo)]
        write = core.draft("purge", [Purge(entry=entry), *voided], undone)
        store.commit(write)
    # Its own files go last: a second run learns from them what to erase from the others.
    own = set(index.log.files_about(entry))
    rewritten = _rewritten({name: journal[name] for name in sorted(journal, key=own.__contains__)}, erasure)
    _erase(core, entry, rewritten, texts, stands=False)
    notes = [
        f"{ref} was written from this entry, and decisis never edits your files. Remove it yourself."
        for ref in dict.fromkeys(core.working_tree.own(track.ref) for track in tracks if not track.key)
        if ref and (core.working_tree.root / ref).is_file()
    ]
    notes += notes_on_copies(core, list(rewritten), history)
    return replace(written(core, write, {entry: "same"}), notes=notes)


def _purge_old_wordings(core: Core, entry: str, document: Document) -> Written:
    """Erase what an entry's file no longer says. Raises InputError if there is nothing of the kind."""
    index, store = core.index, core.store
    if error := index.tracked_files.errors().get(document.ref):
        raise InputError(
            f"Cannot read {document.ref}: {error}", remedy="mend that file, and run the command again."
        )
    tracks = [each.event for each in index.log.about([entry]) if isinstance(each.event, Track)]
    if tracks and (tracks[-1].ref, tracks[-1].key) != (document.ref, document.key):
        # Until now it was recognised by the very wording that is about to go.
        store.commit(core.draft("move", [track_of(entry, document, "")]))
    copies = _merged_into(index, entry)
    history = [each.event for each in index.log.about([entry, *copies], active_only=False)]
    said = [claim for event in history for text in wordings_in(event) for claim in (text, *sentences(text))]
    erasure = OldWordings(entry, document, {Claim(claim).hash: claim for claim in said}, copies)
    texts = {text for event in history for text in {*wordings_in(event)} - {*wordings_in(erasure(event))}}
    names = (name for each in (*copies, entry) for name in index.log.files_about(each))
    rewritten = _rewritten({name: store.read(name) for name in names}, erasure)
    was_analysed = _erase(core, entry, rewritten, texts, stands=True)
    place = f"Entry {short_id(entry)} is read from {document.ref}"
    remedy = f"remove the text from that file{'' if store.has_branches else ', ingest it'}, and purge again."
    if not rewritten and not was_analysed:
        raise InputError(
            f"{place}, and the ledger holds no earlier wording of it, though git history may",
            remedy=f"to erase what it says now, {remedy}",
        )
    note = f"{place}, so only its earlier wordings were erased. To erase the rest, {remedy}"
    notes = [note, *notes_on_copies(core, list(rewritten), history)]
    return replace(written(core, None, {entry: "same"}), notes=notes)


def leftovers(core: Core, states: Sequence[EntryState]) -> list[Problem]:
    """Return a problem for each journal file that still holds a purged text.

    A git merge can bring in writes that the purge never saw.
    """
    purged = [state.id for state in states if state.entry.purged]
    in_use = _labels_in_use(core.index, purged) if purged else set()
    problems = []
    for entry, holder in ((e, each) for e in purged for each in (e, *_merged_into(core.index, e))):
        writes = {name: core.store.read(name) for name in core.index.log.files_about(holder)}
        problems += [
            Problem(
                "purged_text",
                core.working_tree.ref(core.store.folder / name),
                None,
                _AGAIN.format(short_id(entry)),
            )
            for name in _rewritten(writes, _whole_entry(core.index, holder, writes.values(), in_use))
        ]
    return problems


def _whole_entry(index: Index, entry: str, writes: Iterable[Write], in_use: set[str]) -> WholeEntry:
    """Return the erasure of an entry from these writes."""
    events = [event for write in writes for event in write.events]
    labels = {label for event in events if entry in subjects(event) for label in labels_in(event)}
    naming = {event.question for event in events if isinstance(event, Ask) and event.kind == "naming"}
    return WholeEntry(entry, in_use, labels, naming)


def _labels_in_use(index: Index, purged: Sequence[str]) -> set[str]:
    """Return the groups and drivers of the other entries, and the topics that they wait to be named by."""
    others = {each.id: each.entry for each in index.entries() if each.id not in purged}
    labels = [label for entry in others.values() for label in (entry.group, driver_of(entry))]
    labels += [
        each.ask.proposed
        for each in index.waiting_questions()
        if any(key in others and not others[key].purged for key in each.ask.entries)
    ]
    return {normalise(label) for label in labels if label}


def _voided(index: Index, entry: str) -> Iterator[Event]:
    """Yield the events that keep the entry's lapsed rulings and supersessions without effect.

    A tombstone cannot show that its claim had changed, so they would otherwise end other entries again.
    """

    def replaces(prior: str) -> bool:
        return any(entry in state.entry.superseded_by for state in index.get([prior]).values())

    for question in index.questions_about([entry]):
        ask = question.ask
        in_vain = question.key == "supersede" and ask.entries[1] == entry and not replaces(ask.entries[0])
        if ask.kind == "supersession" and question.rulings and (question.key is None or in_vain):
            yield Ruling(
                question=question.id, key=PURGED, entries=ask.entries, claims=ask.claims, saw=question.rulings
            )
    for each in index.log.about([entry]):
        if isinstance(each.event, Supersede) and each.event.by == entry and not replaces(each.event.entry):
            yield Undo(write=each.write)


def _rewritten(writes: Mapping[str, Write], erasure: Callable[[Event], Event]) -> dict[str, Write]:
    """Return the writes that the erasure changes, as it leaves them, by name."""
    return {
        name: msgspec.structs.replace(write, events=events)
        for name, write in writes.items()
        if (events := tuple(map(erasure, write.events))) != write.events
    }


def _last_read(index: Index, tracks: Sequence[Track]) -> Iterator[str]:
    """Yield the texts that an entry had in a file that is gone."""
    places = {(track.ref, track.key) for track in tracks}
    for document in index.tracked_files.documents(absent=True):
        if (document.ref, document.key) in places:
            yield from (document.text, *(claim.text for claim in document.claims))


def _erase(core: Core, entry: str, writes: dict[str, Write], texts: Iterable[str], *, stands: bool) -> bool:
    """Save the rewritten writes, and wipe all that derives from the old ones.

    Returns whether an analysis had quoted the entry. An entry that `stands` keeps its guards.
    """
    store, was_analysed = core.store, False
    try:
        store.put(writes)
        with core.index.database.transaction():
            core.index.fulltext.compact()
        core.index.database.wipe_free_space()
        claims = [part for text in texts for part in (text, *sentences(text))]
        core.cache.forget(digest(part) for claim in claims for part in (claim, *pieces(claim)))
        # A server's tables outlive the last source that was observed.
        if state := store.open_state(create=not store.has_branches):
            with closing(state):
                was_analysed = state.erase([entry], guards=not stands)
    except StoreError as error:
        raise StoreError(f"{error} The purge is not complete until you run it again.") from error
    return was_analysed
