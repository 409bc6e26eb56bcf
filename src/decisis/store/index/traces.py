"""Keeps purged texts out of what the index remembers of files that were removed or renamed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from decisis.records.events import Track
from decisis.store.index.places import Places
from decisis.store.index.tracked_files import TrackedFile
from decisis.store.stamps import ABSENT


def without_traces(
    files: Mapping[str, TrackedFile], tracks: Iterable[Track], *, has_purge: bool
) -> dict[str, TrackedFile]:
    """Return the files without the former paths and documents that the `tracks` no longer name.

    A purge takes those out of the journal, but a survey finds them again in git. In a ledger with no purge, a
    vanished file keeps all its rules, since they help to recognise it after a move.
    """
    places = {(track.ref, track.key) for track in Places(tracks).last.values()}
    refs = {ref for ref, _ in places}
    return {
        ref: file._replace(
            documents=[
                replace(each, moved_from=None) if each.moved_from and each.moved_from not in refs else each
                for each in file.documents
                if not (has_purge and file.stamp == ABSENT) or (ref, each.key) in places
            ]
        )
        for ref, file in files.items()
        if file.stamp != ABSENT or ref in refs
    }
