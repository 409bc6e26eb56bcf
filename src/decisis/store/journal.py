"""Reads and writes the journal of a ledger in a folder: one JSON file for each write."""

import errno
import os
import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from decisis.records.errors import NewerFormat, StoreError, cause
from decisis.records.events import FORMAT, Write
from decisis.store import receipts
from decisis.store.stamps import PRIVATE
from decisis.text.ids import short_id

_MERGE_MARKER = re.compile(rb"^(?:<{7}|>{7})", re.M)
_BOM = b"\xef\xbb\xbf"
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP)
"""What a file system answers if it has no way to flush a folder, as some network ones have not."""


class _Versioned(msgspec.Struct):
    format: int


def decoded(data: bytes, what: str) -> Write:
    """Return the write in the bytes. Raises StoreError, naming `what`, if it is damaged or too new."""
    data = data.removeprefix(_BOM)
    if _MERGE_MARKER.search(data):
        raise StoreError(
            f"{what} holds merge markers", remedy="keep one side of it, and run the command again."
        )
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise NewerFormat(what, found, FORMAT)
        return msgspec.json.decode(data, type=Write)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        remedy = "restore it with git, or move it out of the journal."
        raise StoreError(f"{what} is damaged ({error})", remedy=remedy) from error


class Journal:
    """The journal's files, each named by its path: below `journal`, or `proposals` if it is private."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        """`scratch` is a git-ignored folder on the same disk, where a file waits until it is whole."""
        self.folder = folder
        self._scratch = scratch

    def read(self, name: str) -> Write:
        """Return the write in the file `name`. Raises StoreError."""
        path = self.folder / name
        try:
            return decoded(path.read_bytes(), str(path))
        except OSError as error:
            raise StoreError(f"Cannot read {path}: {cause(error)}.") from error

    def put(self, name: str, write: Write, warn: Callable[[str], None]) -> None:
        """Save a write so that its file is whole or absent, whatever happens. Raises StoreError if absent.

        `warn` is told if the file is in place, but might not outlast a power cut. The caller must hold the
        writers' lock, since every write uses the same temporary file.
        """
        path = self.folder / name
        try:
            self._place(path, write)
        except OSError as error:
            raise StoreError(f"Cannot write to {self.folder}: {cause(error)}; nothing was saved.") from error
        try:
            _sync_folder(path.parent)
        except OSError as error:
            if error.errno not in _CANNOT_SYNC:
                warn(
                    f"The write {short_id(write.id)} was saved, but a power cut may still undo that: "
                    f"{path.parent} could not be flushed ({cause(error)})."
                )

    def _place(self, path: Path, write: Write) -> None:
        path.parent.mkdir(exist_ok=True)
        ignore = path.parent / ".gitignore"
        # Never rewritten: a full disk would leave it empty, and git would then take the proposals.
        if path.parent.name == PRIVATE and not (ignore.exists() and ignore.stat().st_size):
            ignore.write_text("*\n", "utf-8")
        draft, is_new = self._scratch / "draft.tmp", not path.exists()
        try:
            with draft.open("wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(write), indent=1) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        finally:  # Even if an interrupt comes right after the rename.
            if is_new and path.exists():
                receipts.note_write(write)


def _sync_folder(folder: Path) -> None:
    """Flush the folder to disk, so that a rename in it survives a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
