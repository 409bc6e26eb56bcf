"""Finds decision records and agent files, and reads them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from decisis.readers.decoding import NotARecord, Unreadable, read_text
from decisis.readers.file_names import is_agent_file, is_records_folder, markup_of
from decisis.records.documents import Document
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_FILES

__all__ = ["NotARecord", "Unreadable", "find_files", "read_documents"]

_OTHER_PEOPLES = {"node_modules", "bower_components", "site-packages", "vendor", "third_party", "venv"}
_GENERATED = {"__pycache__", "_build", "_site", "build", "dist", "target"}
_AGENT_FOLDERS = {".cursor", ".github", ".claude", ".windsurf"}
_HIDDEN_RECORDS = {".adr", ".adrs", ".decisions", ".docs"}


def find_files(folder: Path) -> list[Path]:
    """The files below the folder that may be records, minutes or agent files, in natural order.

    Raises InputError if a folder cannot be listed, or if there are more than MAX_FILES.
    """
    found: list[Path] = []
    for path in _walk(folder):
        found.append(path)
        if len(found) > MAX_FILES:
            raise InputError(
                f"{folder} holds more than {MAX_FILES:,} documents; name the folder with the records."
            )
    return sorted(_without_aliases(found), key=_natural)


def read_documents(path: Path, ref: str, *, named: bool = False) -> list[Document]:
    """One document for a record, or one for each rule of an agent file.

    `named` means that the user asked for this very file. Raises Unreadable or NotARecord.
    """
    # The parsers take longer to import than most commands take to run.
    from decisis.readers.adr.record import read_adr
    from decisis.readers.agent_rules import read_rules
    from decisis.readers.markup.scan import read_page

    page = read_page(path, ref)
    if is_agent_file(ref):
        return read_rules(page, ref)
    return [read_adr(page, ref, folder=path.absolute().parent.as_posix(), named=named)]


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
            elif is_agent_file(path.as_posix()) or (not agents_only and _is_document(path)):
                yield path


def _is_document(path: Path) -> bool:
    """Only its content can tell minutes from `requirements.txt`, which must not be offered as a record."""
    if path.suffix.lower() != ".txt":
        return markup_of(path.name) is not None
    from decisis.readers.minutes.recognise import is_minutes

    try:
        return is_minutes(read_text(path, path.name), path)
    except Unreadable:
        return is_minutes("", path)  # If the name says so, the reader gets to report the fault.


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
    """CLAUDE.md is often a link to AGENTS.md, whose rules must not be read twice."""
    links = {path for path in paths if path.is_symlink()}
    if not links:
        return paths
    real: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: (path in links, path)):
        real.setdefault(os.path.realpath(path), path)
    return list(real.values())


def _natural(path: Path) -> tuple[list[str], str]:
    return [re.sub(r"\d+", lambda m: m.group().zfill(20), part.casefold()) for part in path.parts], str(path)
