"""Finds the files in a folder that may hold decisions."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from decisis.readers.file_names import is_agent_file, is_records_folder
from decisis.readers.formats import is_picked_up
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES

_OTHER_PEOPLES = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "venv"}
_GENERATED = {"__pycache__", "_build", "_site", "build", "dist", "target"}
_AGENT_FOLDERS = {".cursor", ".github", ".claude", ".windsurf"}
_HIDDEN_RECORDS = {".adr", ".adrs", ".decisions", ".docs"}


def find_files(folder: Path) -> list[Path]:
    """Return the files below the folder that any format picks up, in natural order.

    Raises InputError if a folder cannot be listed, or if there are more than MAX_FILES.
    """
    found: list[Path] = []
    for path in _walk(folder):
        found.append(path)
        if len(found) > MAX_FILES:
            raise InputError(
                f"{folder} holds more than {MAX_FILES:,} documents",
                remedy="name the folder with the records.",
            )
    return sorted(_without_aliases(found), key=_natural)


def _walk(root: Path) -> Iterator[Path]:
    pending = [(root, False)]
    while pending:
        folder, agents_only = pending.pop()
        for entry in _entries(folder):
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                if _is_searched(path):
                    own = entry.name in _AGENT_FOLDERS or (agents_only and not is_records_folder(entry.name))
                    pending.append((path, own))
            elif entry.name.startswith(("._", ".#", "~$")):
                continue
            elif is_agent_file(path.as_posix()) if agents_only else is_picked_up(path):
                yield path


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {cause(error)}.") from error


def _is_searched(folder: Path) -> bool:
    name = folder.name
    if name.startswith("."):
        return name in _AGENT_FOLDERS or name in _HIDDEN_RECORDS
    # `docs/adr/build` is a topic, not a build's output.
    if name in _OTHER_PEOPLES or name in _GENERATED:
        return is_records_folder(folder.parent.name) and name != "node_modules" and name[0] != "_"
    return not any(os.path.lexists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))


def _without_aliases(paths: list[Path]) -> list[Path]:
    """Return the paths without links to others among them, as CLAUDE.md often is to AGENTS.md."""
    links = {path for path in paths if path.is_symlink()}
    if not links:
        return paths
    real: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (path in links, path)):
        real.setdefault(os.path.realpath(path), path)
    return list(real.values())


def _natural(path: Path) -> tuple[list[str], str]:
    return [re.sub(r"\d+", lambda m: m.group().zfill(20), part.casefold()) for part in path.parts], str(path)
