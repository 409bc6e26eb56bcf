"""Finds the decisions in a repository that its ledger leaves out, so that a check can say so."""

import posixpath
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import is_records_folder
from decisis.readers.find_files import is_found_below
from decisis.readers.formats import read_file
from decisis.repository import checkout
from decisis.repository.folders import is_within


def unfollowed(root: Path, held: Collection[str], folders: Collection[str]) -> list[str]:
    """Return the agent files and folders of records that are not `held` or in the followed `folders`."""
    if "." in folders:
        return []
    known, found = {*held, *map(posixpath.dirname, held)}, set[str]()
    for path in checkout.all_files(root):
        folder = posixpath.dirname(path)
        shown = path if is_agent_file(path) else folder if is_records_folder(folder) else None
        if shown is None or shown in known or shown in found or not shown.isprintable():
            continue
        if is_found_below(path) and not is_within(path, folders) and _holds_decisions(root / path, path):
            found.add(shown)
    return sorted(found)


def _holds_decisions(file: Path, ref: str) -> bool:
    # CLAUDE.md is often a link to AGENTS.md, or only imports it.
    with suppress(NotARecord, Unreadable):
        return not file.is_symlink() and bool(read_file(file, ref).documents)
    return False
