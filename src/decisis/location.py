"""Finds where the ledger is."""

import os
from pathlib import Path
from typing import NamedTuple

from decisis.records.errors import InputError

FOLDER = ".decisis"
_SCHEMES = ("postgresql://", "postgres://")


class Location(NamedTuple):
    """The place of a ledger. With a `url` it is in PostgreSQL, and the folder holds only settings."""

    folder: Path
    url: str | None = None


def takes_local_files(folder: Path) -> bool:
    """Return whether the folder exists, can be written, and keeps its `local/` out of git."""
    return (folder / ".gitignore").is_file() and os.access(folder, os.W_OK)


def project_of(folder: Path) -> Path:
    """Return the project's root, which holds the agents' settings even if the ledger is elsewhere."""
    here = Path.cwd()
    return next(
        (each for each in (here, *here.parents) if each == folder.parent or (each / ".git").exists()), here
    )


def locate(chosen: str | os.PathLike[str] | None = None, here: Path | None = None) -> Location:
    """Return the chosen ledger, else the nearest one upwards, else where a write will create one.

    Raises InputError for a file, or for an address that is not PostgreSQL's.
    """
    named = os.fspath(chosen or os.environ.get("DECISIS_LEDGER", "")).strip()
    if "://" not in named and any(f" {key}=" in f" {named}" for key in ("host", "dbname", "password")):
        raise InputError("Give a database as an address, such as postgresql://user@host/name.")
    if named and "://" not in named:
        folder = Path(named).expanduser().resolve()
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{named} is a file, but a ledger is a folder.")
        # Naming the project instead of its ledger is a natural slip.
        return Location(folder / FOLDER if (folder / FOLDER).is_dir() else folder)
    if named and not named.startswith(_SCHEMES):
        scheme = named.partition("://")[0].rpartition(" ")[2][:30]
        raise InputError(f"A ledger is a folder or a postgresql:// address; {scheme}:// is not supported.")
    here = here or Path.cwd()
    upwards = [here, *here.parents]
    ledger = next((each for each in upwards if (each / FOLDER).is_dir()), None)
    repository = next((each for each in upwards if (each / ".git").exists()), None)
    root = (repository or ledger if named else ledger or repository) or here
    return Location(root / FOLDER, named or None)
