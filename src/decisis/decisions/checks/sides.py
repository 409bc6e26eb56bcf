"""Replays the ledger twice: as a base commit has it, and as it would be with the working tree merged in."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from decisis.core import Core
from decisis.decisions.sentry.coverage import unread_files
from decisis.records.documents import Document, Skipped
from decisis.records.events import Recorded, Write, recorded, subjects
from decisis.replay.active_writes import effects, header
from decisis.replay.snapshot import Snapshot, replay
from decisis.repository import checkout
from decisis.repository.branch import Branch
from decisis.repository.moves import marked, pair_moves
from decisis.repository.survey import named_by
from decisis.store.index.followed import followed_in
from decisis.store.index.places import Places


@dataclass(frozen=True)
class Sides:
    """The ledger before and after a merge. Both are empty if the branch changes nothing that it holds."""

    before: Snapshot = field(default_factory=Snapshot)
    after: Snapshot = field(default_factory=Snapshot)
    events: list[Recorded] = field(default_factory=list)
    """The events that are active after the merge."""
    changed_in: dict[str, str] = field(default_factory=dict)
    """The path of the file that holds or changes each entry, by the entry's id."""
    unread: list[Skipped] = field(default_factory=list)
    in_git: bool = True
    """False if git does not carry the journal. The sides then hold only this repository's files."""


def both_sides(core: Core, branch: Branch, within: Collection[str]) -> Sides:
    """Return the ledger on both sides of the merge. `within` limits where records are looked for."""
    folder = core.store.folder.resolve()
    branch.note_other_ledgers(folder)
    in_git = core.store.has_branches and folder.is_relative_to(branch.root)
    old_writes, new_writes = branch.journals(folder) if in_git else ({}, {})
    old_events, new_events = (_active(each.values()) for each in (old_writes, new_writes))
    if not in_git:
        old_events = new_events = _about_files(core)
    core.store.look_for_moves()
    held = core.index.tracked_files.documents()
    moved = branch.renames | {each.ref: each.moved_from for each in held if each.moved_from}
    tracks = followed_in(each.event for each in (*old_events, *new_events)).tracks
    tracked = named_by(Places(tracks).last.values()) | {each.ref for each in held if not each.imported_by}
    tracked |= core.index.tracked_files.errors().keys()
    tracked |= {new for new, old in moved.items() if old in tracked}
    changes = branch.changes(tracked, within)
    if old_writes == new_writes and not any(found or branch.is_in_base(at) for at, found in changes.items()):
        return Sides(unread=branch.gaps)
    apart, unread = _apart_from_git(core, branch) if not within else ([], [])
    old_files = branch.base_documents(tracked, within)
    old, new = ([*_flat(each), *apart] for each in (old_files, old_files | changes))
    before = _replayed(core, old_events, old, moved, old)
    after = _replayed(core, new_events, new, moved, old)
    if not in_git:  # The ledger's statements are there only because rulings name them.
        after = replace(after, entries={key: state for key, state in after.entries.items() if state.ref})
    by_ref = {each.ref: path for path, found in (old_files | changes).items() for each in found}
    changed_in = {
        key: path
        for path, write in new_writes.items()
        if path not in old_writes
        for event in write.events
        for key in subjects(event)
    }
    changed_in |= {key: by_ref[state.ref] for key, state in after.entries.items() if state.ref in by_ref}
    return Sides(before, after, new_events, changed_in, [*branch.gaps, *unread], in_git)


def _active(writes: Iterable[Write]) -> list[Recorded]:
    """Return the events of the writes that have an effect, in order."""
    unique = {write.id: write for write in writes}
    effect = effects(map(header, unique.values()))
    events = (each for write in unique.values() if effect[write.id] == "active" for each in recorded(write))
    return sorted(events, key=lambda each: each.order)


def _about_files(core: Core) -> list[Recorded]:
    """Return the events that concern this repository's files, from a ledger that git does not hold."""
    log = core.index.log
    files = {track.entry for track in log.followed().tracks if core.working_tree.own(track.ref)}
    return log.about(files | {entry for each in log.about(files) for entry in subjects(each.event)})


def _apart_from_git(core: Core, branch: Branch) -> tuple[list[Document], list[Skipped]]:
    """Return the ledger's documents and unread paths that no commit can show, such as a submodule's.

    They are the same on both sides.
    """
    tree = core.working_tree
    in_git = {os.path.realpath(branch.root / path) for path in checkout.all_files(branch.root)}

    def is_apart(ref: str) -> bool:
        path = tree.root / (tree.own(ref) or "")
        return (
            bool(tree.own(ref)) and path.exists() and (path.is_dir() or os.path.realpath(path) not in in_git)
        )

    documents = [each for each in core.index.tracked_files.documents() if is_apart(each.ref)]
    return documents, [each for each in unread_files(core) if is_apart(each.ref)]


def _flat(files: Mapping[str, list[Document]]) -> list[Document]:
    return [document for found in files.values() for document in found]


def _replayed(
    core: Core,
    events: list[Recorded],
    documents: list[Document],
    moved: Mapping[str, str],
    in_base: list[Document],
) -> Snapshot:
    """Return the ledger that the events and documents make, in the journal's order and then the files'.

    `moved` gives the earlier refs that are known already, by the new ones.
    """
    tracks = followed_in(each.event for each in events).tracks
    tracked, present = Places(tracks).refs, {each.ref for each in documents}
    known = {new: old for new, old in moved.items() if new in present - tracked and old in tracked - present}
    gone: dict[str, list[Document]] = {ref: [] for ref in tracked - present - set(known.values())}
    for each in (*in_base, *core.index.tracked_files.documents(absent=True)) if gone else ():
        if each.ref in gone and each.key not in {other.key for other in gone[each.ref]}:
            gone[each.ref].append(each)
    known |= pair_moves(gone, (each for each in documents if each.ref not in tracked | known.keys()))
    documents = sorted(marked(documents, known), key=lambda document: document.order)
    read = Places(tracks, documents, core.working_tree.edges(documents)).files()
    snapshot, position = replay(events, read), {key: at for at, key in enumerate(read.documents)}
    states = sorted(snapshot.entries.values(), key=lambda s: (s.order[0], position.get(s.id, s.order[1])))
    return replace(snapshot, entries={state.id: state for state in states})
