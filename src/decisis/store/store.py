"""Defines what the core needs of a store, and holds what the folder and PostgreSQL stores share."""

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
from decisis.store.holdings import Holdings
from decisis.store.index.followed import Followed
from decisis.store.index.index import Index
from decisis.store.index.places import Places
from decisis.store.index.traces import without_traces
from decisis.store.index.tracked_files import Survey, TrackedFile, present_documents
from decisis.store.stamps import PRIVATE, SHARED
from decisis.text.display import counted
from decisis.text.ids import digest

if TYPE_CHECKING:
    from decisis.store.state.state import State
    from decisis.store.tokens import Tokens


class FileReader(Protocol):
    """Reads a team's files for the store, which knows nothing of their formats."""

    def stamp(self, ref: str) -> str:
        """Return a string that changes whenever the file does."""

    def names_in(self, ref: str) -> str:
        """Return a hash of the names in a folder that can matter to the ledger."""

    def survey(self, followed: Followed, known: Mapping[str, TrackedFile]) -> Survey:
        """Return all the files that the ledger should hold now, given those that it held."""

    def edges(self, documents: Sequence[Document]) -> list[Edge]:
        """Return the links between the documents."""


class Store(ABC):
    """A ledger's journal, index, state and tokens.

    Nothing is created until the first write. Until then the index is an empty one in memory.
    """

    place: str
    """Where the ledger is, with no password in it."""
    has_branches = False
    """Whether git carries the journal, so that each branch may have its own."""

    def __init__(self, folder: Path, reader: FileReader, clock: Callable[[], datetime], progress: Progress):
        self.folder, self.index, self.author = folder, Index(), Author("python")
        self._reader, self._clock, self._progress = reader, clock, progress
        self._warned: set[str] = set()
        self.holdings = Holdings(folder if self.has_branches else None, self._warn)

    @abstractmethod
    def catch_up(self) -> None:
        """Make the index show what others have written. Safe to repeat, and after any crash."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[None]:
        """Return a context that holds the writers' lock, inside which the index stays current."""

    @abstractmethod
    def put(self, writes: Mapping[str, Write], tracked: Mapping[str, TrackedFile] | None = None) -> None:
        """Save writes durably, by name, and index them. Call it inside `writing`.

        Only a purge reuses a name. With `tracked`, a shared ledger takes those files and any newer ones.
        """

    @abstractmethod
    def read(self, name: str) -> Write:
        """Return the write that is stored under `name`."""

    @abstractmethod
    def open_state(self, *, create: bool = False) -> "State | None":
        """Open the observed system's state. Return None if nothing was observed, unless `create` is given."""

    @abstractmethod
    def open_tokens(self, *, create: bool = False) -> "Tokens | None":
        """Open the server's tokens, or return None if there is no place for them yet.

        To add a token, pass `create`, inside `writing`.
        """

    @abstractmethod
    def open_findings(self) -> list[bytes]:
        """Return the JSON of each open finding, newest first."""

    @property
    def cache_folder(self) -> Path | None:
        """The ledger's own folder for cached results, if it has one."""
        return None

    @property
    def identity(self) -> str:
        """A string that is the same for one ledger, however it was addressed."""
        return self.place

    def last_stored_commit(self, repository: str) -> tuple[str, int] | None:
        """Return the id and time of the commit that the repository's files were last stored from."""
        return None

    def record_stored_commit(self, repository: str, commit: str, at: int) -> None:  # noqa: B027 (optional)
        """Record the commit from which the repository's files were stored. A folder store records none."""

    def verify(self) -> None:  # noqa: B027 (a server looks after its own files)
        """Check each local file's integrity. Raises StoreError for a damaged one that cannot be rebuilt."""

    def close(self) -> None:
        """Close the index."""
        self.index.close()

    def draft(self, command: str, events: Iterable[Event], after: Iterable[str] = ()) -> Write:
        """Return a new write with these events, not yet saved. `after` names the writes that it follows."""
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
        """Save a write under a name made of its time and id. Call it inside `writing`.

        A write that makes a proposal, or follows a private write, is private too and stays out of git.
        """
        private = any(isinstance(event, Propose) for event in write.events) or self.index.log.private(
            write.after
        )
        self.put({f"{PRIVATE if private else SHARED}/{write.at:%Y%m%dT%H%M%S}-{write.id}.json": write})

    def now(self) -> datetime:
        """Return the clock's time, in UTC."""
        return self._clock().astimezone(UTC)

    def today(self) -> date:
        """Return the clock's date, in the clock's own time zone."""
        return self._clock().date()

    def erase_from_state(self, entries: Iterable[str]) -> None:
        """Erase what analyses, findings and signals quote of these purged entries."""
        if state := self.open_state():
            with closing(state):
                state.erase(entries)

    def look_for_moves(self) -> None:  # noqa: B027 (a shared ledger is given its files)
        """Look again for tracked files that are gone, and may have turned up in an unwatched folder."""

    def _index_changes(
        self,
        gone: Iterable[str],
        arrived: list[tuple[str, str, Write]],
        *,
        files_changed: bool,
        given: Mapping[str, TrackedFile] | None = None,
    ) -> Survey | None:
        """Bring the index up to date, inside its transaction. Return the files' survey, if one was made.

        `given` are files that the reader may not have on its disk.
        """
        index, tracked = self.index, self.index.tracked_files
        before = index.log.followed()
        touched = index.log.update(gone, arrived)
        survey = None
        if (followed := index.log.followed()) != before or files_changed:
            known = tracked.all()
            survey = self._reader.survey(followed, {**known, **(given or {})})
            files = without_traces(survey.files, followed.tracks, has_purge=index.log.has_purge())
            survey = survey._replace(files=files)
            if tracked.record(known, survey.files) or followed != before:
                documents = present_documents(survey.files)
                places = Places(followed.tracks, documents, self._reader.edges(documents))
                touched |= tracked.adopt(places.files())
        index.refresh(touched)
        return survey

    def _warn_of_gaps(self) -> None:
        """Warn of writes that wait for a missing one, and of tracked files that cannot be read."""
        if waiting := self.index.log.waiting():
            writes = counted(len(waiting), "write")
            self._warn(f"{writes} in the journal must wait for one that is missing here; see `decisis log`.")
        for ref, reason in self.index.tracked_files.errors().items():
            self._warn(f"Cannot read all of {ref}: {reason}.")

    def _warn(self, message: str) -> None:
        """Pass a notice on, the first time only."""
        if message not in self._warned:
            self._warned.add(message)
            self._progress.notice(message)
