"""Notes what a clone's ledger holds that git may not, so that `doctor` can tell when it has been deleted.

The note lies in the working tree's own git directory, which `git clean` does not reach and a fresh clone
does not inherit. It is one empty file for each thing, and holds no entry's text.
"""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from decisis.records.errors import cause
from decisis.text.ids import digest

Kind = Literal["write", "source", "token"]
"""A journal file, an observed source or a server token. Each is known by its name."""
_LONGEST_FILE_NAME = 120


class Holdings:
    """The note of one ledger's folder. With no folder, or outside a git repository, none is kept."""

    def __init__(self, folder: Path | None, warn: Callable[[str], None]) -> None:
        """`warn` is told if the note cannot be kept, which must not fail the work that it is about."""
        self._folder, self._warn = folder, warn

    def add(self, kind: Kind, *names: str) -> None:
        """Note that the ledger holds these."""
        with self._keeping():
            for name in names:
                if self._note and not (marker := self._note / _file_name(kind, name)).exists():
                    self._note.mkdir(parents=True, exist_ok=True)
                    marker.touch()

    def remove(self, kind: Kind, *names: str) -> None:
        """Note that these are gone on purpose."""
        with self._keeping():
            for name in names:
                if self._note:
                    (self._note / _file_name(kind, name)).unlink(missing_ok=True)

    def missing(self, kind: Kind, present: Iterable[str]) -> list[str]:
        """Return the names that were noted, and are not among those that are present."""
        noted = {each.name for each in self._note.glob(f"{kind}-*")} if self._note else set()
        absent = noted - {_file_name(kind, name) for name in present}
        return sorted(unquote(each.removeprefix(f"{kind}-"), errors="surrogateescape") for each in absent)

    @cached_property
    def _note(self) -> Path | None:
        """The note's folder. In a linked worktree, `.git` is a file that names the git directory."""
        if self._folder is None:
            return None
        folder = self._folder.absolute()
        if not (root := next((each for each in folder.parents if (each / ".git").exists()), None)):
            return None
        if (git := root / ".git").is_file():
            git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
        key = digest(ascii(folder.relative_to(root).as_posix()))
        return git / "decisis" / key if (git / "HEAD").exists() else None

    @contextmanager
    def _keeping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Coding agents' sandboxes protect the git directory. That is no fault to report at each write.
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                self._warn(f"Cannot write {error.filename}: {cause(error)}. `doctor` may miss deleted files.")


def _file_name(kind: Kind, name: str) -> str:
    """Return the name of a thing's file. A long name is cut, and then told from others by its hash."""
    if len(quoted := quote(name, safe="", errors="surrogateescape")) > _LONGEST_FILE_NAME:
        quoted = f"{quoted[:90].rpartition('%')[0] or quoted[:90]}~{digest(quoted)}"
    return f"{kind}-{quoted}"
