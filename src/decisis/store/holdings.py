"""Notes what a clone's ledger holds that git does not, so that its loss to `git clean` can be noticed.

The note lies in the working tree's own git directory, which `git clean` does not reach and a fresh clone
does not inherit. It is empty files named by hashes and a list of journal files, so it holds nobody's text.
"""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from decisis.records.errors import StoreError, cause
from decisis.store import stamps
from decisis.text.display import counted
from decisis.text.ids import digest

Kind = Literal["proposals", "sources", "tokens"]
TOKENS = "local/tokens.sqlite"
GIVE_UP = "`decisis doctor --accept-loss` if you can do without"
_PLACES: dict[Kind, str] = {"proposals": stamps.PRIVATE, "sources": stamps.STATE, "tokens": TOKENS}
_HELD, _LOST, _WRITES = "held", "lost", "writes"


class Loss(NamedTuple):
    """Something that the clone had and no longer has, and how to get it back."""

    what: str
    remedy: str

    def __str__(self) -> str:
        return f"This clone has lost {self.what}; {self.remedy}, or run {GIVE_UP}."


class Holdings:
    """The note of one ledger's folder. Outside a git repository there is none, and nothing is ever lost."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        """`warn` is told if the note cannot be kept, which must not fail the work that it is about."""
        self._folder, self._warn, self._note = folder, warn, _note_of(folder)

    def notice_deletions(self) -> None:
        """Mark as lost all that was held in a place which is gone. Call it before the place is made again."""
        with self._changing():
            for kind, place in _PLACES.items():
                if not (self._folder / place).exists():
                    for key in self._keys(_HELD, kind):
                        with suppress(FileNotFoundError):  # Another process was first.
                            self._marker(_HELD, kind, key).replace(self._marker(_LOST, kind, key))

    def record(self, kind: Kind, names: Iterable[str]) -> None:
        """Note all that is now held of a kind. Whatever is held again is no longer lost."""
        if self._note is None or not (self._folder / _PLACES[kind]).exists():
            return
        keys = {digest(name) for name in names}
        with self._changing():
            held = self._keys(_HELD, kind)
            for key in keys - held:
                self._note.mkdir(parents=True, exist_ok=True)
                self._marker(_HELD, kind, key).touch()
            for key in held - keys:
                self._marker(_HELD, kind, key).unlink(missing_ok=True)
            self._regain(kind, keys)

    def regain(self, kind: Kind, names: Iterable[str]) -> None:
        """Note that these are no longer lost, though they are now kept elsewhere."""
        with self._changing():
            self._regain(kind, {digest(name) for name in names})

    def loss(self, kind: Kind) -> Loss | None:
        """Return what is lost of a kind, or None."""
        lost: set[str] = set()
        with self._changing():
            lost = self._keys(_LOST, kind)
            if not (self._folder / _PLACES[kind]).exists():
                lost |= self._keys(_HELD, kind)
        return _described(kind, len(lost)) if lost else None

    def losses(self) -> list[Loss]:
        """Return what is lost, of every kind."""
        return [loss for kind in _PLACES if (loss := self.loss(kind))]

    def record_write(self, name: str) -> None:
        """Note a journal file that was made here. Until it is committed, `git clean` can delete it too."""
        if self._note:
            with self._changing():
                self._note.mkdir(parents=True, exist_ok=True)
                with (self._note / _WRITES).open("a", encoding="utf-8") as file:
                    file.write(f"{name}\n")

    def absent_writes(self) -> set[str]:
        """Return the journal files that were made here and are not here now. A commit may hold them."""
        return self._writes() - stamps.journal_names(self._folder)

    def accept_losses(self) -> None:
        """Forget what is lost, so that it is no longer reported. Raises StoreError."""
        if self._note is None or not self._note.is_dir():
            return
        self.notice_deletions()
        present = sorted(self._writes() - self.absent_writes())
        try:
            for marker in self._note.glob(f"{_LOST}-*"):
                marker.unlink(missing_ok=True)
            (self._note / _WRITES).write_text("".join(f"{name}\n" for name in present), "utf-8")
        except OSError as error:
            raise StoreError(f"Cannot write to {self._note}: {cause(error)}.") from error

    def _writes(self) -> set[str]:
        made: list[str] = []
        with self._changing():
            if self._note and (self._note / _WRITES).exists():
                made = (self._note / _WRITES).read_text("utf-8", "replace").splitlines()
        # A full disk may have cut a line short, and the next one then goes on from it.
        return {name for name in made if name.endswith(".json") and name.count("/") == 1}

    def _regain(self, kind: Kind, keys: set[str]) -> None:
        for key in self._keys(_LOST, kind) & keys:
            self._marker(_LOST, kind, key).unlink(missing_ok=True)

    def _keys(self, state: str, kind: Kind) -> set[str]:
        if self._note is None or not self._note.is_dir():
            return set()
        start = f"{state}-{kind}-"
        return {each.name.removeprefix(start) for each in self._note.iterdir() if each.name.startswith(start)}

    def _marker(self, state: str, kind: Kind, key: str) -> Path:
        assert self._note is not None
        return self._note / f"{state}-{kind}-{key}"

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Coding agents' sandboxes protect the git directory. The next command outside one catches up.
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                self._warn(f"Cannot keep {self._note}: {cause(error)}. Deleted files may go unnoticed.")


def _described(kind: Kind, count: int) -> Loss:
    if kind == "proposals":
        return Loss(counted(count, "proposal"), "run `decisis corrections` on the conversations again")
    if kind == "sources":
        return Loss(
            f"the graph and findings of {counted(count, 'observed source')}",
            "`decisis observe` each source again under its old name",
        )
    return Loss(counted(count, "server token"), "`decisis token create` each again under its old name")


def _note_of(folder: Path) -> Path | None:
    """Return where a ledger's note goes. In a linked worktree, `.git` is a file that names the directory."""
    folder = folder.absolute()
    with suppress(PermissionError):  # Git could not use such a repository either.
        if root := next((each for each in folder.parents if (each / ".git").exists()), None):
            if (git := root / ".git").is_file():
                git = root / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            if (git / "HEAD").exists():
                return git / "decisis" / digest(ascii(folder.relative_to(root).as_posix()))
    return None
