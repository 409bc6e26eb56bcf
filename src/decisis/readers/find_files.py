"""Finds the files in a folder that may hold decisions."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from decisis.readers.file_names import is_agent_file, is_records_folder, parse_name
from decisis.readers.formats import is_picked_up, may_be_tracked
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES
from decisis.text.ids import digest

IGNORE_FILE = ".gitignore"

_OTHER_PEOPLES = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "venv"}
_TEST_DATA = {"fixtures", "__fixtures__", "testdata"}
_GENERATED = {"__pycache__", "_build", "_site", "build", "dist", "target"}
_AGENT_FOLDERS = {".cursor", ".github", ".claude", ".windsurf"}
_HIDDEN_RECORDS = {".adr", ".adrs", ".decisions", ".docs"}
_OTHER_DOCUMENTS = (".txt", ".org", ".tex", ".textile", ".wiki", ".doc", ".docx", ".odt", ".rtf", ".pdf")
_EDITORS_FILES = ("._", ".#", "~$")


class Unsearchable(InputError):
    """A folder that cannot be searched."""

    def __init__(self, folder: Path, reason: str, remedy: str | None = None) -> None:
        super().__init__(f"Cannot list {folder}: {reason}{'' if remedy else '.'}", remedy=remedy)
        self.reason = reason


@dataclass
class Listing:
    """What a search of a folder found."""

    files: list[Path] = field(default_factory=list)
    """The files that any format picks up, in natural order."""
    folders: list[Path] = field(default_factory=list)
    """Every folder that was searched."""
    unsearched: dict[Path, str] = field(default_factory=dict)
    """The folders, links and files that should have been read and were not, each with the reason."""


def list_folder(folder: Path, ignored: Collection[Path] = (), boundary: Path | None = None) -> Listing:
    """Search a folder and all below it, but for the `ignored` paths.

    A link is followed if it stays within `boundary`, by default the folder itself. Raises
    Unsearchable if the folder cannot be listed, or if there are more than MAX_FILES.
    """
    listing, seen = Listing(), set[str]()
    boundary = (boundary or folder).resolve()
    # Links wait until the end, so that a folder with two names is listed under its own.
    pending, links = [(folder, False)], list[tuple[Path, bool]]()
    while pending or links:
        current, agents_only = (pending or links).pop()
        if (real := os.path.realpath(current)) in seen:
            continue
        seen.add(real)
        if not Path(real).is_relative_to(boundary):
            listing.unsearched[current] = "it is a link to a folder outside the project"
            continue
        listing.folders.append(current)
        try:
            with os.scandir(current) as found:
                entries = list(found)
        except OSError as error:
            if current == folder:
                raise Unsearchable(folder, cause(error)) from error
            listing.unsearched[current] = cause(error)
            continue
        for entry in entries:
            path = current / entry.name
            if path in ignored:
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (unlike the methods, it never raises)
                if _is_searched(path):
                    own = entry.name in _AGENT_FOLDERS or (agents_only and not is_records_folder(entry.name))
                    (links if entry.is_symlink() else pending).append((path, own))
            elif not entry.name.startswith(_EDITORS_FILES) and (
                is_agent_file(path.as_posix()) if agents_only else is_picked_up(path)
            ):
                if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(boundary):
                    listing.unsearched[path] = "it is a link to a file outside the project"
                else:
                    listing.files.append(path)
        if is_records_folder(current.name):
            paths = (current / entry.name for entry in entries)
            unread = _in_other_formats([path for path in paths if path not in ignored])
            listing.unsearched |= dict.fromkeys(unread, "it is in no format that decisis reads")
        if len(listing.files) > MAX_FILES:
            raise Unsearchable(
                folder, f"it holds more than {MAX_FILES:,} documents", "name the folder with the records."
            )
    listing.files = sorted(_without_aliases(listing.files), key=_natural)
    return listing


def find_files(folder: Path) -> list[Path]:
    """Return the files below the folder that any format picks up, in natural order. Raises InputError."""
    return list_folder(folder).files


def names_in(folder: Path) -> str:
    """Return a hash of the names in a folder that can matter to a search, so that others may come and go."""
    try:
        with os.scandir(folder) as found:
            names = [
                entry.name
                for entry in found
                if entry.name.endswith((IGNORE_FILE, *_OTHER_DOCUMENTS))
                or (_is_searched(Path(entry)) if os.path.isdir(entry) else may_be_tracked(entry.path))  # noqa: PTH112
            ]
    except OSError as error:
        return cause(error)
    return digest(*sorted(map(ascii, names)))


def is_found_below(path: str, folder: str = ".") -> bool:
    """Return whether a search of `folder` would reach a file in a tracked format, going by names alone."""
    file = PurePosixPath(path)
    if not file.is_relative_to(folder) or file.name.startswith(_EDITORS_FILES) or not may_be_tracked(path):
        return False
    agents_only = False
    for parent in reversed(file.relative_to(folder).parents[:-1]):
        if not _is_searched_by_name(Path(folder, parent)):
            return False
        agents_only = parent.name in _AGENT_FOLDERS or (agents_only and not is_records_folder(parent.name))
    return not agents_only or is_agent_file(path)


def is_meant_as_record(path: str) -> bool:
    """Return whether a path's name or folder says that it holds decisions, whatever is in it."""
    parts = PurePosixPath(path).parts
    return is_agent_file(path) or parse_name(path).formal or any(map(is_records_folder, parts))


def _in_other_formats(paths: list[Path]) -> list[Path]:
    """Return the documents with a record's number that no reader takes, but for attachments to a record."""
    names = {path: parse_name(path.stem) for path in paths}
    others = [path for path in paths if path.suffix in _OTHER_DOCUMENTS and not is_picked_up(path)]
    read = {names[path].number for path in paths if may_be_tracked(path.name)} if others else set()
    return [path for path in others if names[path].formal and names[path].number not in read]


def _is_searched(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))
    return _is_searched_by_name(folder) and not is_environment


def _is_searched_by_name(folder: Path) -> bool:
    name = folder.name
    if name.startswith("."):
        return name in _AGENT_FOLDERS or name in _HIDDEN_RECORDS
    # `docs/adr/build` is a topic, not a build's output.
    if name in _OTHER_PEOPLES or name in _GENERATED or name in _TEST_DATA:
        return is_records_folder(folder.parent.name) and name != "node_modules" and name[0] != "_"
    return True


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
