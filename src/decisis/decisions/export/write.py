"""Exports the standing entries as text, or one entry as a new ADR file."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from pathlib import Path, PurePosixPath

from decisis.core import Core
from decisis.decisions.export import listings
from decisis.records.entries import Entry
from decisis.records.errors import InputError, StoreError, cause
from decisis.records.events import Add, Track
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.text.ids import short_id
from decisis.text.sentences import joined


def export_standing(core: Core, form: str) -> str:
    """Return the standing entries in the form `jsonl` or `digest`. Raises InputError for another form."""
    writers = {"jsonl": listings.json_lines, "digest": listings.digest}
    if form not in writers:
        raise InputError(f"The format must be jsonl or digest, not {form!r}.")
    return writers[form](list(core.index.entries(standing=True)))


def write_adr(core: Core, prefix: str, folder: Path | None) -> Path:
    """Write the entry whose id starts with `prefix` as a new ADR, and return the file's path.

    A statement becomes that record, unless the file lies outside the project. Without a `folder`, it goes
    where most of the tracked ADRs are. Raises InputError if the entry is unknown, private, without text or
    a record already, or if no folder is known, and StoreError if the file cannot be written.
    """
    from decisis.decisions.export.adr.new_record import new_adr

    tree = core.working_tree
    core.entry(prefix)  # An unknown id must not create a ledger.
    # Under the lock, no other command can record the new file as an entry of its own.
    with core.store.writing():
        state = core.entry(prefix)
        _refuse_unfit(state)
        logs = {each.ref for each in core.index.tracked_files.documents() if each.anchor}
        records = (adr for adr in core.index.of_kind("adr") if adr.ref not in logs)
        adrs = {ref: adr for adr in records if (ref := tree.own(adr.ref or ""))}
        folders = Counter(PurePosixPath(ref).parent for ref, adr in adrs.items() if adr.claims)
        if folder is None:
            if not folders:
                raise InputError("The ledger follows no ADR folder", remedy="name one with --into.")
            folder = tree.root / folders.most_common(1)[0][0]
        replaced = [tree.root / ref for ref, adr in adrs.items() if state.id in adr.entry.superseded_by]
        entry = _as_record(state)
        made = new_adr(entry, folder, core.store.today(), replaced)
        tree.require_own([tree.ref(made.path)])
        is_ours = _in_project(PurePosixPath(tree.ref(made.path)).parent, folders)
        if is_ours:
            _refuse_recorded(core, state)
        becomes_record = is_ours and entry.kind == "statement"
        if (path := _written_before(core, state, entry, folder, reuse=becomes_record)) is None:
            _create(path := made.path, made.text)
        if becomes_record:
            _tie(core, state.id, path)
        elif entry.kind == "statement":
            core.progress.notice(f"{path} is outside the project, so {short_id(state.id)} stays a statement.")
    return path


def _refuse_unfit(state: EntryState) -> None:
    name = short_id(state.id)
    if not state.claims:
        raise InputError(f"Entry {name} has no text any more.")
    if state.private:
        raise InputError(
            f"Entry {name} is a private proposal", remedy=f"to publish it, `decisis accept {name}` first."
        )


def _in_project(folder: PurePosixPath, tracked: Collection[PurePosixPath]) -> bool:
    """Return whether a folder lies below the ledger's root, or at least holds records that it tracks."""
    return folder.parts[:1] != ("..",) or folder in tracked


def _refuse_recorded(core: Core, state: EntryState) -> None:
    """Raise InputError if the entry has a record, which a shared ledger may not have read yet."""
    tracks = [each.event for each in core.index.log.about([state.id]) if isinstance(each.event, Track)]
    ref = state.ref if state.entry.kind == "adr" else None
    if state.entry.kind == "statement" and tracks:
        own = core.working_tree.own(tracks[-1].ref)
        ref = tracks[-1].ref if own is None or (core.working_tree.root / own).exists() else None
    if ref:
        raise InputError(f"Entry {short_id(state.id)} is already the record {ref}.")


def _as_record(state: EntryState) -> Entry:
    """Return a statement with the claims and the day that its rulings and its place in time rest on."""
    entry = state.entry
    if entry.kind != "statement":
        return entry
    claims = [claim.text for claim in state.claims]
    is_reworded = not entry.amendments and any(claim not in entry.text for claim in claims)  # By a merge.
    day = entry.decided_on or (entry.recorded_at.date() if entry.recorded_at else None)
    return replace(entry, text=reduce(joined, claims) if is_reworded else entry.text, decided_on=day)


def _written_before(core: Core, state: EntryState, entry: Entry, folder: Path, *, reuse: bool) -> Path | None:
    """Return the folder's record that already says what the entry does, as after an undo, or None.

    Raises InputError if there is one that the entry cannot become.
    """
    from decisis.decisions.export.adr.samples import read_samples

    words, tree = _words(entry.text), core.working_tree
    for sample in read_samples(folder):
        # A decision that was taken again is no repeat of the record that has ended.
        if _words(sample.document.text) == words and (sample.document.status == "live" or not state.stands):
            ref = tree.keyed(tree.ref(path := folder / sample.ref))
            places = {track.entry: track.ref for track in core.index.log.followed().tracks}
            if not reuse or any(key != state.id and place == ref for key, place in places.items()):
                raise InputError(f"{path} already says what entry {short_id(state.id)} does.")
            return path
    return None


def _words(text: str) -> str:
    """Return the text without the spacing, bullets and code marks that a record's markup changes."""
    return re.sub(r"(?m)^\s*[-*+•]\s|[\s`]", "", text)


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {cause(error)}.") from error


def _tie(core: Core, entry: str, path: Path) -> None:
    """Record that the statement is read from the file from now on."""
    tree = core.working_tree
    origin = [each.write for each in core.index.log.about([entry]) if type(each.event) is Add][:1]
    try:
        core.store.commit(core.draft("export", [Track(entry=entry, ref=tree.keyed(tree.ref(path)))], origin))
    except StoreError as error:
        raise StoreError(f"{error} {path} was written; run the command again to finish.") from error


def with_files_left(core: Core, undone: Written) -> Written:
    """Add a note to the result of an undo for each file that it has parted from its statement."""
    statements = [each.id for each in undone.entries if each.id and each.kind == "statement"]
    tied = {each.event.entry for each in core.index.log.about(statements) if isinstance(each.event, Track)}
    history = (each.event for each in core.index.log.about(set(statements) - tied, active_only=False))
    refs = dict.fromkeys(core.working_tree.own(event.ref) for event in history if isinstance(event, Track))
    notes = [
        f"{ref} is still there, and would be read as a second entry. Remove it, or export the entry again."
        for ref in refs
        if ref and (core.working_tree.root / ref).is_file()
    ]
    return replace(undone, notes=[*undone.notes, *notes])
