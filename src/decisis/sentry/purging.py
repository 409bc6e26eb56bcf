"""Erase a text: the one write that loses something."""

import subprocess
from dataclasses import replace
from pathlib import Path

import msgspec

from decisis.records.errors import InputError
from decisis.records.events import Add, Ask, Edit, Event, Merge, Purge, Ruling, subjects
from decisis.records.results import Written
from decisis.records.text import counted, digest, sentences, short
from decisis.sentry.desk import Desk
from decisis.sentry.outcome import written
from decisis.store.drafts import PURGED


def purge(desk: Desk, prefix: str) -> Written:
    """The tombstone is written first. If the erasing is cut short, running it again finishes it."""
    state = desk.entry(prefix)
    if state.ref:
        raise InputError(f"Entry {short(state.id)} is read from {state.ref}; remove the text from that file.")
    store = desk.store
    with store.writing():
        write = None if desk.entry(prefix).entry.purged else desk.draft("purge", [Purge(entry=state.id)])
        history = [each.event for each in desk.index.log.about([state.id], active_only=False)]
        texts = [event.text for event in history if isinstance(event, Add | Edit)]
        texts += [event.text for event in history if isinstance(event, Merge)]
        if write:
            store.commit(write)
        desk.cache.forget(digest(part) for text in texts for part in (text, *sentences(text)))
        names = []
        for name in desk.index.log.files_about(state.id):
            old = store.journal.read(name)
            if (events := tuple(_erased(event, state.id) for event in old.events)) != old.events:
                store.rewrite(name, msgspec.structs.replace(old, events=events))
                names.append(name)
        store.catch_up()
        desk.index.database.wipe_free_space()
    result = written(desk, write, {state.id: "same"})
    return replace(result, notes=[_git_history(store.journal.folder, names)] if names else [])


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
        case Ask() if event.reason:  # A reason quotes both claims.
            return msgspec.structs.replace(event, reason=PURGED)
        case Ruling() if event.text and event.key != "other":
            return msgspec.structs.replace(event, text=PURGED)
    return event


def _git_history(folder: Path, names: list[str]) -> str:
    command = ["git", "log", "--all", "--format=%h", "--", *names]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Git could not be asked ({error}). Any commit of the journal still holds the text."
    if done.returncode or not (commits := done.stdout.split()):
        return "No git commit was found that holds the text. Copies and backups of the ledger may."
    return (
        f"Git history still holds the text, in {counted(len(commits), 'commit')} ({', '.join(commits[:5])}), "
        f"and so does every clone. To remove it there, rewrite the history of: {', '.join(names)}"
    )
