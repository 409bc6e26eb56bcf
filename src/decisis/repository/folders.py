"""Decides which folders a ledger follows, beyond those that the journal names."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from decisis.readers.file_names import is_records_folder, numbering_folder, parse_name
from decisis.records.documents import Document
from decisis.records.events import Track


def records_folder_of(ref: str) -> str | None:
    """Return a record's folder, if its name or the record's number says that it is for records."""
    name = parse_name(ref)
    folder = numbering_folder(name.folder)
    return folder if folder not in ("", ".") and (name.formal or is_records_folder(folder)) else None


def implied_by_tracks(tracks: Iterable[Track]) -> set[str]:
    """Return the folders of the records that format 1 tracked. It had no way to name a folder."""
    old = {track.ref for track in tracks if not track.key and not track.judged}
    return set(filter(None, map(records_folder_of, old)))


def implied_by_moves(documents: Iterable[Document], folders: Iterable[str]) -> set[str]:
    """Return the folders into which records have moved from followed ones."""
    followed = list(folders)
    arrived = {
        each.ref
        for each in documents
        if each.kind == "adr"
        and each.moved_from
        and is_within(each.moved_from, followed)
        and not is_within(each.ref, followed)
    }
    return set(filter(None, map(records_folder_of, arrived)))


def is_within(ref: str, folders: Iterable[str]) -> bool:
    """Return whether a ref lies below any of the folders."""
    path = PurePosixPath(ref)
    return any(
        path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts for folder in folders
    )
