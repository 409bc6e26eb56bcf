"""Erases a text on request. It is the one write that loses something."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from decisis.core import Core, resolve
from decisis.decisions.writes.result import written
from decisis.records.documents import Problem
from decisis.records.errors import InputError, StoreError
from decisis.records.events import Acknowledge, Add, Ask, Edit, Event, Merge, Purge, Ruling, subjects
from decisis.records.results import Written
from decisis.records.states import EntryState
from decisis.replay.drafts import PURGED
from decisis.repository import git
from decisis.text.display import counted
from decisis.text.ids import digest, short_id
from decisis.text.sentences import sentences

_BACKUPS = "The database's backups, replicas and write-ahead log may still hold the text."
_AGAIN = "it holds purged text; run `decisis purge {}` again"


def purge(core: Core, prefix: str) -> Written:
    """Erase a statement's text from the journal, the index, the cache and the system's state.

    The tombstone is written first. If the erasing is cut short, running it again finishes it.
    """
    index = core.index
    entry = resolve(
        prefix, "entry", lambda start: index.starting_with(start) or index.log.entries_starting_with(start)
    )
    if (state := index.get([entry]).get(entry)) and state.ref:
        raise InputError(
            f"Entry {short_id(entry)} is read from {state.ref}", remedy="remove the text from that file."
        )
    store = core.store
    with store.writing():
        done = any(isinstance(each.event, Purge) for each in core.index.log.about([entry]))
        write = None if done else core.draft("purge", [Purge(entry=entry)])
        history = [each.event for each in core.index.log.about([entry], active_only=False)]
        texts = [event.text for event in history if isinstance(event, Add | Edit)]
        texts += [event.text for event in history if isinstance(event, Merge)]
        if write:
            store.commit(write)
        rewritten = {}
        for name in core.index.log.files_about(entry):
            old = store.read(name)
            if (events := tuple(_erased(event, entry) for event in old.events)) != old.events:
                rewritten[name] = msgspec.structs.replace(old, events=events)
        try:
            store.put(rewritten)
            core.index.database.wipe_free_space()
            core.cache.forget(digest(part) for text in texts for part in (text, *sentences(text)))
            store.erase_from_state([entry])
        except StoreError as error:
            raise StoreError(f"{error} The purge is not complete until you run it again.") from error
    result = written(core, write, {entry: "same"})
    if not rewritten:
        return result
    return replace(
        result, notes=[_git_history(store.folder, list(rewritten)) if store.has_branches else _BACKUPS]
    )


def leftovers(core: Core, states: Sequence[EntryState]) -> list[Problem]:
    """Return a problem for each journal file that still holds a purged text.

    A git merge can bring in writes that the purge never saw.
    """
    return [
        Problem(
            "purged_text",
            core.working_tree.ref(core.store.folder / name),
            None,
            _AGAIN.format(short_id(state.id)),
        )
        for state in states
        if state.entry.purged
        for name in core.index.log.files_about(state.id)
        if any(_erased(event, state.id) != event for event in core.store.read(name).events)
    ]


def _erased(event: Event, entry: str) -> Event:
    if entry not in subjects(event):
        return event
    match event:
        case Add():
            return type(event)(entry=entry, text=PURGED, decided_on=event.decided_on)
        case Merge():
            return Merge(entry=entry, addition=PURGED, base="", text=PURGED)
        case Edit():
            return Edit(entry=entry, text=PURGED)
        case Ask() | Acknowledge() if event.reason:  # A reason may quote the text.
            return msgspec.structs.replace(event, reason=PURGED)
        case Ruling() if event.text and event.key != "other":
            return msgspec.structs.replace(event, text=PURGED)
    return event


def _git_history(folder: Path, names: list[str]) -> str:
    """Return a note on which commits still hold the erased text."""
    try:
        in_git = any((each / ".git").exists() for each in folder.parents)
        commits = (
            git.run(folder, "log", "--all", "--format=%h", "--", *names).decode().split() if in_git else []
        )
    except InputError as error:
        return f"{str(error).rstrip('.')}. Any commit of the journal still holds the text."
    if not commits:
        return "No git commit was found that holds the text. Copies and backups of the ledger may."
    return (
        f"Git history still holds the text, in {counted(len(commits), 'commit')} ({', '.join(commits[:5])}), "
        f"and so does every clone. To remove it there, rewrite the history of: {', '.join(names)}"
    )
