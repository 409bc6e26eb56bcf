"""Keeps what hooks remember of a conversation: ids and a position in its transcript, but no words."""

import os
import time
from pathlib import Path

from decisis.location import takes_local_files
from decisis.text.ids import digest

_KEPT_SECONDS = 30 * 24 * 3600


class Memory:
    """Lists of values for one conversation, in one file for each topic.

    Values are appended, never rewritten, since an agent's parallel edits run their hooks at once.
    """

    def __init__(self, folder: Path, conversation: str) -> None:
        self._folder, self._path = folder, folder / "local/conversations" / digest(conversation)

    def recall(self, topic: str) -> list[str]:
        """Return the values stored under the topic, oldest first."""
        try:
            lines = self._path.with_suffix(f".{topic}").read_text("ascii", "replace")
        except (FileNotFoundError, NotADirectoryError):
            return []
        return lines.split()

    def add(self, topic: str, values: tuple[str, ...]) -> None:
        """Append values to the topic, unless the ledger's folder cannot hold local files."""
        if values and takes_local_files(self._folder):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.with_suffix(f".{topic}").open("a", encoding="ascii") as file:
                file.write("".join(f"{value}\n" for value in values))

    def forget(self, topic: str) -> None:
        """Delete the topic, and the files of all conversations that have not changed for 30 days."""
        if os.access(self._path.parent, os.W_OK):
            self._path.with_suffix(f".{topic}").unlink(missing_ok=True)
            for old in self._path.parent.iterdir():
                if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                    old.unlink(missing_ok=True)
