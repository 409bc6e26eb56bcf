"""Works out from the journal which files and folders a ledger follows."""

from collections.abc import Iterable
from typing import NamedTuple

from decisis.records.events import Event, Follow, Track


class Followed(NamedTuple):
    """The journal's events on files and folders, in order."""

    tracks: list[Track]
    folders: list[str]
    """The folders that a `follow` names."""


def followed_in(events: Iterable[Event]) -> Followed:
    """Return what some events follow."""
    followed = Followed([], [])
    for event in events:
        if isinstance(event, Track):
            followed.tracks.append(event)
        elif isinstance(event, Follow) and event.ref not in followed.folders:
            followed.folders.append(event.ref)
    return followed
