"""What the core needs of a store, and what both stores do alike."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from decisis.records.documents import Document, Edge
from decisis.records.events import FORMAT, Author, Event, Propose, Write
from decisis.records.progress import Progress
from decisis.store.index.index import Index
from decisis.store.index.tracked_files import Places, TrackedFile
from decisis.store.stamps import PRIVATE, SHARED
from decisis.text.sentences import counted, digest

if TYPE_CHECKING:
    from decisis.store.state.state import State
    from decisis.store.tokens import Tokens


class FileReader(Protocol):
    """How the store reaches a team's files without knowing their formats."""

    def stamp(self, ref: str) -> str: ...
    def read(self, ref: str) -> TrackedFile: ...
    def edges(self, documents: Sequence[Document]) -> list[Edge]: ...


class Store(ABC):
    """Nothing is created until the first write. Until then the index is an empty one in memory."""

    place: str
    """Where it is, fit to print."""
    has_branches = False
    """Whether git carries it."""

    def __init__(self, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress):
        self.folder, self.index, self.author = folder, Index(), Author("python")
        self._reader, self._clock, self._progress = reader, clock, progress
        self._warned: set[str] = set()

    @abstractmethod
    def catch_up(self) -> None:
        """Make the index show what others have written. Safe to repeat, and after any crash."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[None]:
        """Take turns with other writers. Inside, the index is current and the journal does not move."""

    @abstractmethod
    def put(self, writes: Mapping[str, Write], readings: Mapping[str, TrackedFile] | None = None) -> None:
        """Inside `writing`, store writes by name for good, and index them. Only a purge reuses a name.

        `readings` are for a store that cannot look at the files whenever it likes.
        """

    @abstractmethod
    def read(self, name: str) -> Write: ...

    @abstractmethod
    def open_state(self, *, create: bool = False) -> "State | None":
        """None until something has been observed."""

    @abstractmethod
    def open_tokens(self, *, create: bool = False) -> "Tokens | None": ...

    @abstractmethod
    def open_findings(self) -> list[bytes]: ...

    @property
    def cache_folder(self) -> Path | None:
        return None

    @property
    def identity(self) -> str:
        """The same for one ledger, however it was addressed."""
        return self.place

    def last_taken(self, repository: str) -> tuple[str, int] | None:
        """The id and time of the commit that the repository's files were last taken from."""
        return None

    def note_taken(self, repository: str, commit: str, at: int) -> None:  # noqa: B027 (a folder takes none)
        pass

    def verify(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Read every local file through. Raises StoreError for a damaged one that cannot be rebuilt."""

    def close(self) -> None:
        self.index.close()

    def draft(self, command: str, events: Iterable[Event], after: Iterable[str] = ()) -> Write:
        return Write(
            format=FORMAT,
            id=digest(os.urandom(16).hex()),
            seq=self.index.log.last_seq() + 1,
            at=self.now(),
            command=command,
            after=tuple(sorted(set(after))),
            events=tuple(events),
            by=self.author,
        )

    def commit(self, write: Write) -> None:
        """What is said of a proposal stays with it, until an `add` makes it the team's."""
        private = any(isinstance(event, Propose) for event in write.events) or self.index.log.private(
            write.after
        )
        self.put({f"{PRIVATE if private else SHARED}/{write.at:%Y%m%dT%H%M%S}-{write.id}.json": write})

    def now(self) -> datetime:
        return self._clock().astimezone(UTC)

    def today(self) -> date:
        return self._clock().date()

    def erase_from_state(self, entries: Iterable[str]) -> None:
        if state := self.open_state():
            with closing(state):
                state.erase(entries)

    def _absorb(
        self, gone: Iterable[str], arrived: list[tuple[str, str, Write]], fresh: Mapping[str, TrackedFile]
    ) -> None:
        """Bring the index up to date, inside its transaction. `fresh` are files that were read again."""
        index, readings = self.index, self.index.readings
        tracks = index.log.tracks()
        touched = index.log.update(gone, arrived)
        if (now := index.log.tracks()) != tracks or fresh:
            places = Places(now)
            unread = sorted(places.refs - readings.stamps().keys() - fresh.keys())
            wanted = {ref: fresh[ref] for ref in places.refs.intersection(fresh)}
            readings.record(places.refs, wanted | {ref: self._reader.read(ref) for ref in unread})
            documents = readings.documents()
            touched |= readings.adopt(places.files(documents, self._reader.edges(documents)))
        index.refresh(touched)

    def _warn_of_gaps(self) -> None:
        if waiting := self.index.log.waiting():
            writes = counted(len(waiting), "write")
            self._warn(f"{writes} in the journal must wait for one that is missing here; see `decisis log`.")
        for error_text in self.index.readings.errors().values():
            self._warn(error_text)

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._progress.notice(message)
