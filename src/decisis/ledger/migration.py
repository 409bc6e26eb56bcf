"""Copies a whole ledger from one store to another, and verifies the copy. The source is never changed."""

import os
import tomllib
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import msgspec

from decisis.core import Core
from decisis.ledger.tokens import Access
from decisis.records.errors import InputError, StoreError, cause
from decisis.records.events import FORMAT, Follow, Track, Write
from decisis.records.results import Migrated
from decisis.records.system.graph import Relation, Resource
from decisis.repository.shared_tree import SharedTree, renamed, split
from decisis.repository.statuses import as_table
from decisis.store import copying
from decisis.store.index.places import tracks_to_pin
from decisis.store.stamps import ABSENT, SHARED
from decisis.text.display import counted, shorten
from decisis.text.ids import digest

Rename = Callable[[str], str]


def migrate(source: Core, target: Core) -> Migrated:
    """Copy the source's journal, files, state and tokens into the target, and compare the two.

    It can be run again after an interruption. It never overwrites what the target has since been given.
    """
    if source.store.identity == target.store.identity:
        raise InputError("A ledger cannot be migrated to itself.")
    if _is_empty(source):
        raise InputError(f"There is no ledger in {source.store.place}.")
    rename = _renaming(source, target)
    tracked = {
        rename(ref): reading._replace(documents=[renamed(each, rename) for each in reading.documents])
        for ref, reading in source.index.tracked_files.all().items()
    }
    if target.store.has_branches:
        _refuse_missing_files(
            target, [ref for ref, reading in tracked.items() if reading.stamp != ABSENT and reading.documents]
        )
    with source.store.writing(), target.store.writing():
        writes = {name: source.store.read(name) for name in source.index.log.stamps()} | _untracked(source)
        writes = {name: _with_refs(write, rename) for name, write in writes.items()}
        if target.index.log.stamps().keys() - writes.keys():
            raise _taken(target)
        # First, and only into an empty ledger, so that a second run cannot bring back a revoked token.
        tokens = _copy_tokens(source, target) if _is_empty(target) else len(Access(target.store).tokens())
        facts, findings = _copy_state(source, target)
        if target.store.has_branches:
            _copy_statuses(source, target)
        target.store.put(writes, tracked)
        if any(target.store.read(name) != write for name, write in writes.items()):
            raise StoreError(
                f"The journal in {target.store.place} differs from the source's", remedy="run this again."
            )
        return Migrated(len(writes), *_compared(source, target, rename), facts, findings, tokens)


def _copy_statuses(source: Core, target: Core) -> None:
    """Give a folder that has no words for statuses those of the source. Its files are read by them."""
    tree = target.working_tree
    statuses = source.working_tree.words.behind(source.index.tracked_files.documents())
    path = tree.root / tree.words.ref
    try:
        settings = path.read_text("utf-8") if path.is_file() else ""
        if statuses and "statuses" not in tomllib.loads(settings.removeprefix("\ufeff")):
            path.write_text(f"{settings}\n{as_table(statuses)}".lstrip("\n"), "utf-8")
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {cause(error)}.") from error


def _taken(target: Core) -> InputError:
    return InputError(
        f"{target.store.place} already holds another ledger, or has been used; name an empty one."
    )


def _is_empty(core: Core) -> bool:
    return not core.index.log.last_seq() and not _sources(core)


def _refuse_missing_files(target: Core, refs: list[str]) -> None:
    if missing := [ref for ref in refs if not (target.working_tree.root / ref).is_file()]:
        raise InputError(
            f"A folder's ledger reads files from the disk, which lacks {counted(len(missing), 'file')}, "
            f"such as {os.path.normpath(target.working_tree.root / missing[0])}; "
            "check that repository out there."
        )


def _sources(core: Core) -> set[str]:
    if (state := core.store.open_state()) is None:
        return set()
    with closing(state):
        return set(state.shares.sources())


def _renaming(source: Core, target: Core) -> Rename:
    """Return the function that turns the source's file refs into the target's.

    A folder's files become this repository's. Another repository's are looked for beside it.
    """
    if isinstance(shared := target.working_tree, SharedTree):
        if isinstance(source.working_tree, SharedTree):
            return lambda ref: ref
        shared = SharedTree(source.working_tree.root, source.progress, source.working_tree.words)
        files = source.index.tracked_files.all()
        refs = [shared.keyed(ref) for ref, file in files.items() if file.documents]
        if source.working_tree.words.read() != shared.words.read():
            refs.append(shared.keyed(shared.words.ref))
        if refs and (refusal := shared.refusal(refs)):
            raise InputError(refusal)
        return shared.keyed
    # A target in a repository is that repository's ledger. Any other points back at this checkout.
    root = (
        target.working_tree.root if (target.working_tree.root / ".git").exists() else source.working_tree.root
    )
    own = type(source.working_tree)(root, source.progress, source.working_tree.words).own

    def rename(ref: str) -> str:
        path = root / (own(ref) or f"../{split(ref)[0].rpartition('/')[2]}/{split(ref)[1]}")
        return target.working_tree.ref(Path(os.path.normpath(path)))

    return rename


def _untracked(source: Core) -> dict[str, Write]:
    """Return a write that fixes the ids of the documents that are new or have moved since the last write.

    Such an id comes from the file's path, and the path may change.
    """
    log = source.index.log
    tracks = tracks_to_pin(log.followed().tracks, source.index.tracked_files.by_entry())
    if not tracks:
        return {}
    key, last = digest(*(track.entry for track in tracks)), log.events_of(log.latest(1)[0])[0]
    write = Write(
        format=FORMAT, id=key, seq=last.seq + 1, at=last.at, command="migrate", after=(), events=tuple(tracks)
    )
    return {f"{SHARED}/migrate-{key}.json": write}


def _with_refs(write: Write, rename: Rename) -> Write:
    change = msgspec.structs.replace
    events = (
        change(each, ref=rename(each.ref)) if isinstance(each, Track | Follow) else each
        for each in write.events
    )
    return change(write, events=tuple(events))


def _copy_state(source: Core, target: Core) -> tuple[int, int]:
    """Copy the system's state, and return the numbers of facts and findings."""
    with ExitStack() as stack:
        if (state := source.store.open_state()) is None:
            return 0, 0
        pinned = stack.enter_context(stack.enter_context(closing(state)).pinned())
        copy = target.store.open_state(create=True)
        assert copy is not None
        stack.enter_context(closing(copy))
        if not copy.shares.sources():
            copying.copy_tables(pinned.database, copy.database, copying.STATE)
        elif not copying.are_alike(pinned.database, copy.database, copying.STATE):
            raise _taken(target)
        return copy.graph.count(Resource) + copy.graph.count(Relation), len(copy.findings.all())


def _copy_tokens(source: Core, target: Core) -> int:
    if (tokens := source.store.open_tokens()) is None:
        return 0
    with closing(tokens.database):
        if set(Access(target.store).tokens()) - set(tokens.all()):
            raise _taken(target)
        if count := len(tokens.all()):
            copy = target.store.open_tokens(create=True)
            assert copy is not None
            with closing(copy.database):
                copying.copy_tables(tokens.database, copy.database, copying.TOKENS)
        return count


def _compared(source: Core, target: Core, rename: Rename) -> tuple[int, int]:
    """Return the numbers of entries and questions. Raises StoreError if the copy differs."""
    ours, theirs = ({state.id: state for state in core.index.entries()} for core in (source, target))
    differing = []
    for key, state in ours.items():
        entry, copy = state.entry, theirs.get(key)
        if copy and state.ref:
            sources = [replace(each, ref=rename(each.ref)) for each in entry.sources]
            entry = replace(
                entry, sources=sources, paths=copy.entry.paths, recorded_at=copy.entry.recorded_at
            )
        if copy is None or copy.entry != entry:
            differing.append(rename(state.ref) if state.ref else shorten(entry.text))
    asked = [
        {each.id: (each.phase, each.key) for each in core.index.questions_about(ours)}
        for core in (source, target)
    ]
    if differing or ours.keys() != theirs.keys() or asked[0] != asked[1]:
        what = (
            f"{counted(len(differing), 'entry', 'entries')}, such as {differing[0]}"
            if differing
            else "its files' entries"
        )
        raise StoreError(
            f"The copy in {target.store.place} differs in {what}. The source is unchanged. Check that the "
            "tracked files and any [statuses] are there as the source has them, and run this again."
        )
    return len(ours), len(asked[0])
