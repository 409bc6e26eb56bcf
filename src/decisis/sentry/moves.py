"""Tracked files that have moved. Until the ledger follows them, their decisions look removed."""

from decisis.records.errors import InputError
from decisis.records.events import Track
from decisis.sentry.desk import Desk
from decisis.store.index.tracked_files import Places
from decisis.store.stamps import ABSENT


def follow(desk: Desk) -> None:
    """For a command that may write."""
    try:
        found = _find(desk)
    except InputError as error:
        desk.progress.notice(f"Warning: {_unsought(error)}.")
        return
    if found:
        with desk.store.writing():
            if tracks := _find(desk):
                desk.store.commit(desk.draft("move", tracks))


def unfollowed(desk: Desk) -> str | None:
    """For a command that may not: why its result is incomplete, if it is."""
    try:
        tracks = _find(desk)
    except InputError as error:
        return _unsought(error)
    return f"a tracked file has moved to {tracks[0].ref}; `decisis audit` follows it" if tracks else None


def _unsought(error: InputError) -> str:
    return f"a tracked file is gone, and could not be looked for ({str(error).rstrip('.')})"


def _find(desk: Desk) -> list[Track]:
    readings = desk.index.readings
    if ABSENT not in readings.stamps().values():
        return []
    return desk.tracker.moves(Places(desk.index.log.tracks()), readings.documents(absent=True))
