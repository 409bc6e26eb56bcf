"""What the hooks remember of one conversation: ids and a line number, and none of its words."""

import os
import time
from pathlib import Path

from decisis.location import takes_local_files
from decisis.text.sentences import digest

_KEPT_SECONDS = 30 * 24 * 3600


class Memory:
    """It only appends, since an agent's parallel edits run their hooks at once."""

    def __init__(self, folder: Path, conversation: str) -> None:
        self._folder, self._path = folder, folder / "local/conversations" / digest(conversation)

    def recall(self, what: str) -> list[str]:
        try:
            lines = self._path.with_suffix(f".{what}").read_text("ascii", "replace")
        except (FileNotFoundError, NotADirectoryError):
            return []
        return lines.split()

    def add(self, what: str, words: tuple[str, ...]) -> None:
        if words and takes_local_files(self._folder):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.with_suffix(f".{what}").open("a", encoding="ascii") as file:
                file.write("".join(f"{word}\n" for word in words))

    def forget(self, what: str) -> None:
        """Conversations of a month ago go with it."""
        if os.access(self._path.parent, os.W_OK):
            self._path.with_suffix(f".{what}").unlink(missing_ok=True)
            for old in self._path.parent.iterdir():
                if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                    old.unlink(missing_ok=True)
