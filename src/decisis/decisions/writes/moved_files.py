"""Follows tracked files that have moved. Until the ledger does, their decisions look removed."""

from decisis.core import Core
from decisis.records.errors import InputError
from decisis.records.events import Track
from decisis.store.index.tracked_files import Places
from decisis.store.stamps import ABSENT


def follow(core: Core) -> None:
    """Record the new path of each tracked file that has moved."""
    try:
        found = _find(core)
    except InputError as error:
        core.progress.notice(f"Warning: {_unsought(error)}.")
        return
    if found:
        with core.store.writing():
            if tracks := _find(core):
                core.store.commit(core.draft("move", tracks))


def unfollowed(core: Core) -> str | None:
    """Return why a result is incomplete if a tracked file has moved, for a command that cannot write."""
    try:
        tracks = _find(core)
    except InputError as error:
        return _unsought(error)
    return f"a tracked file has moved to {tracks[0].ref}; `decisis audit` follows it" if tracks else None


def _unsought(error: InputError) -> str:
    return f"a tracked file is gone, and could not be looked for ({str(error).rstrip('.')})"


def _find(core: Core) -> list[Track]:
    tracked = core.index.tracked_files
    if ABSENT not in tracked.stamps().values():
        return []
    return core.working_tree.moves(Places(core.index.log.tracks()), tracked.documents(absent=True))
