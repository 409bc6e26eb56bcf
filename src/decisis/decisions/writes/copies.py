"""Says which copies of a text a purge cannot reach: those in git history and in backups."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from decisis.core import Core
from decisis.records.errors import InputError
from decisis.records.events import Event, Track
from decisis.repository import checkout, git
from decisis.text.display import counted

_BACKUPS = "The database's backups, replicas and write-ahead log may still hold the text."
_NO_COMMIT = "No git commit was found that holds the text. Copies and backups of the ledger may."


def notes_on_copies(core: Core, names: Sequence[str], history: Iterable[Event]) -> list[str]:
    """Return notes on what may still hold a text, given its journal files' `names` and its entry's events."""
    if not names:
        return []
    tree, store = core.working_tree, core.store
    refs = dict.fromkeys(event.ref for event in history if isinstance(event, Track))
    journal = [tree.ref(store.folder / name) for name in names] if store.has_branches else []
    try:
        notes = [
            *_on_journal(tree.root, journal),
            *(
                f"Git history may hold the text in earlier versions of {ref}."
                for ref in refs
                if (own := tree.own(ref)) is None or _commits(tree.root, [own])
            ),
        ]
    except InputError as error:
        notes = [f"{str(error).rstrip('.')}. Git history may still hold the text."]
    return notes or [_NO_COMMIT] if store.has_branches else [_BACKUPS, *notes]


def most_telling(notes: Iterable[str]) -> list[str]:
    """Return the notes of several erasures, each once, without an all-clear that another contradicts."""
    distinct = list(dict.fromkeys(notes))
    is_in_git = any("Git history" in note for note in distinct)
    return [note for note in distinct if not (is_in_git and note == _NO_COMMIT)]


def _on_journal(root: Path, paths: Sequence[str]) -> list[str]:
    if not (commits := _commits(root, paths)):
        return []
    return [
        f"Git history still holds the text, in {counted(len(commits), 'commit')} ({', '.join(commits[:5])}), "
        f"and so does every clone. To remove it there, rewrite the history of: {', '.join(paths)}"
    ]


def _commits(root: Path, paths: Sequence[str]) -> list[str]:
    """Return the commits, on any branch, that changed one of the paths. Raises InputError if git fails."""
    repository = checkout.repository_of(root)
    inside = [path for path in paths if repository and (root / path).resolve().is_relative_to(repository)]
    arguments = ("--literal-pathspecs", "log", "--all", "--format=%h", "--", *inside)
    return git.run(root, *arguments).decode().split() if inside else []
