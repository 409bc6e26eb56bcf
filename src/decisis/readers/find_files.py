"""Finds the files in a folder that may hold decisions."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from decisis.readers import sidecars
from decisis.readers.agent_files import NOT_THE_TEAMS, TOOL_FOLDERS, is_agent_file
from decisis.readers.file_names import is_log_name, is_records_folder, markup_of, parse_name, saved_as
from decisis.readers.formats import is_picked_up, may_be_tracked
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES
from decisis.text.ids import digest

IGNORE_FILE = ".gitignore"

_OTHER_PEOPLES = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "venv"}
_TEST_DATA = {"fixtures", "__fixtures__", "testdata"}
_GENERATED = {"__pycache__", "_build", "_site", "build", "dist", "target"}
_HIDDEN_RECORDS = {".adr", ".adrs", ".decisions", ".docs"}
_OTHER_DOCUMENTS = (".txt", ".tex", ".textile", ".wiki", ".doc", ".odt", ".rtf", ".pdf")
_OTHER_FORMAT = "it is in no format that decisis reads"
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
    passed_over: dict[Path, str] = field(default_factory=dict)
    """The other files among records that no format picks up, each with the reason."""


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
        first = len(listing.files)
        for entry in entries:
            path = current / entry.name
            if path in ignored:
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (unlike the methods, it never raises)
                if _is_searched(path):
                    own = entry.name in TOOL_FOLDERS or (agents_only and not is_records_folder(entry.name))
                    (links if entry.is_symlink() else pending).append((path, own))
            elif not entry.name.startswith(_EDITORS_FILES) and (
                _is_kept_by_agents(path.as_posix()) if agents_only else is_picked_up(path)
            ):
                if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(boundary):
                    listing.unsearched[path] = "it is a link to a file outside the project"
                else:
                    listing.files.append(path)
        files = (current / entry.name for entry in entries if not os.path.isdir(entry))  # noqa: PTH112
        _note_others(
            listing, first, [path for path in files if path not in ignored], is_records_folder(current.name)
        )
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
                if entry.name.endswith((IGNORE_FILE, *sidecars.NAMES, *_OTHER_DOCUMENTS))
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
        agents_only = parent.name in TOOL_FOLDERS or (agents_only and not is_records_folder(parent.name))
    return not agents_only or _is_kept_by_agents(path)


def is_meant_as_record(path: str) -> bool:
    """Return whether a path's name or folder says that it holds decisions, whatever is in it."""
    parts = PurePosixPath(path).parts
    return _is_kept_by_agents(path) or parse_name(path).formal or any(map(is_records_folder, parts))


def _is_kept_by_agents(path: str) -> bool:
    """Return whether a file is read even in a tool's folder: it holds rules, or is a log of decisions."""
    name = PurePosixPath(path).name
    return is_agent_file(path) or (is_log_name(name) and bool(markup_of(name)))


def _note_others(listing: Listing, first: int, files: list[Path], is_for_records: bool) -> None:
    """Name a folder's `files` that were not picked up, if it holds records. The others start at `first`."""
    written = {parse_name(path.name).stem for path in listing.files[first:] if not saved_as(path.name)}
    exports = [path for path in listing.files[first:] if saved_as(path.name) and path.stem in written]
    picked = listing.files[first:] = [path for path in listing.files[first:] if path not in exports]
    numbers = {name.number for path in picked if (name := parse_name(path.name)).formal}
    if not is_for_records and len(numbers) < 2:
        return
    listing.passed_over |= dict.fromkeys(exports, "it is an export of the record beside it")
    for path in sorted(set(files) - {*picked, *exports, *listing.unsearched}):
        name = parse_name(path.stem)
        # One that has the number of a record which was read is an attachment to that.
        if is_for_records and path.suffix in _OTHER_DOCUMENTS and name.formal and name.number not in numbers:
            listing.unsearched[path] = _OTHER_FORMAT
        elif not path.name.startswith((".", *_EDITORS_FILES)) and not sidecars.is_sidecar(path.name):
            listing.passed_over[path] = _OTHER_FORMAT


def _is_searched(folder: Path) -> bool:
    is_environment = any(os.path.lexists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))
    return _is_searched_by_name(folder) and not is_environment and not _is_another_worktree(folder)


def _is_another_worktree(folder: Path) -> bool:
    """Return whether git has checked out another branch in a folder, and not a submodule."""
    link = folder / ".git"
    with suppress(OSError):
        return link.is_file() and "/worktrees/" in link.read_text("utf-8", "replace")
    return False


def _is_searched_by_name(folder: Path) -> bool:
    name = folder.name
    if name.startswith("."):
        return name in TOOL_FOLDERS or name in _HIDDEN_RECORDS
    if folder.parent.name in TOOL_FOLDERS and name in NOT_THE_TEAMS:
        return False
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
