"""Makes stamps: strings from a file's size and times, which show without reading it whether it changed.

This module imports little, so that a hook can use it.
"""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from decisis.records.errors import StoreError, cause

SHARED, PRIVATE = "journal", "proposals"
INDEX, STATE = "local/index.sqlite", "local/state.sqlite"
ABSENT = "absent"
LISTED = "listed"
"""The stamp of a file that is known only from a listing, such as one outside a sparse checkout."""


class Watched(NamedTuple):
    """A path whose change may bring more files. A folder also has a hash of the `names` that matter in it."""

    stamp: str
    names: str


def changed_at(folder: Path) -> tuple[int, ...]:
    """Return when a file last arrived or left, for each folder of the journal that exists."""
    try:
        return tuple((folder / part).stat().st_mtime_ns for part in _parts(folder))
    except OSError as error:
        raise StoreError(f"Cannot read {folder}: {cause(error)}.") from error


def journal_names(folder: Path) -> set[str]:
    """Return the name of each journal file, as a path below the ledger's folder."""
    return {f"{part}/{each.name}" for part in _parts(folder) for each in _writes(folder / part)}


def of_journal(folder: Path, trusted: Mapping[str, str]) -> dict[str, str]:
    """Return each journal file's stamp, by name. A stamp in `trusted` is used without looking at the file."""
    try:
        files = {f"{part}/{each.name}": each for part in _parts(folder) for each in _writes(folder / part)}
        return {name: trusted.get(name) or _stamp(each.stat()) for name, each in files.items()}
    except OSError as error:
        raise StoreError(f"Cannot read {error.filename or folder}: {cause(error)}.") from error


def of_file(path: Path | str, reader_version: int) -> str:
    """Return a tracked file's stamp, ABSENT if it is gone, or the reason why it cannot be looked at.

    The stamp is empty while the file is too young for its time to tell one version from the next.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (a hook has no time to make a Path of each file)
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except (OSError, ValueError) as error:
        return cause(error) if isinstance(error, OSError) else str(error)
    return f"{reader_version}:{_stamp(status)}" if is_settled(status.st_ctime_ns) else ""


def is_settled(changed: int) -> bool:
    """Return whether a time, in nanoseconds, is old enough that another change would give another time.

    File times tick coarsely, on some disks in seconds.
    """
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    return abs(time.time_ns() - changed) > tick


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _parts(folder: Path) -> list[str]:
    return [part for part in (SHARED, PRIVATE) if (folder / part).exists()]


def _writes(part: Path) -> list[os.DirEntry[str]]:
    with os.scandir(part) as files:
        return [each for each in files if each.name.lower().endswith(".json") and each.name[0] != "."]
