"""Finds and reads the files of the working tree, and gives each a ref: a path that is never absolute.

What runs git is imported where it is used, since a search that finds the files unchanged needs none of it.
"""

import os
import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.find_files import Unsearchable, find_files, names_in
from decisis.readers.formats import read_file
from decisis.readers.version import READER_VERSION
from decisis.records.documents import Document, Edge, Problem, Skipped
from decisis.records.errors import InputError
from decisis.records.events import Track
from decisis.records.progress import Progress
from decisis.repository.folders import implied_by_tracks
from decisis.repository.material import Material
from decisis.repository.statuses import TeamWords
from decisis.store.index.followed import Followed
from decisis.store.index.places import Places
from decisis.store.index.tracked_files import Survey, TrackedFile
from decisis.store.stamps import SHARED, of_file
from decisis.store.store import Store


class WorkingTree:
    """The files below the folder that holds the ledger."""

    def __init__(self, root: Path, progress: Progress, words: TeamWords) -> None:
        self.root, self._progress, self.words = root, progress, words
        self.is_remote = False
        """True for a remote caller. It must learn nothing of this disk, so its paths stay text."""

    def ref(self, path: Path) -> str:
        """Return a path as the ledger stores it, relative to the root. Raises InputError."""
        if "\0" in str(path):
            raise InputError("A path cannot hold a NUL character.")
        # A linked file keeps its own name: CLAUDE.md is often a link to AGENTS.md.
        real = Path(os.path.realpath(path.parent)) / path.name
        try:
            return Path(os.path.relpath(real, self.root)).as_posix()
        except ValueError as error:
            raise InputError(f"{path} is on another drive than the ledger.") from error

    def named(self, path: str) -> str:
        """Return the ref of a path that a caller names, and that need not exist."""
        return posixpath.normpath(path) if self.is_remote else self.ref(Path(path))

    def relative(self, text: str) -> str:
        """Return a source or glob as typed, or as a ref if it is an absolute path.

        An absolute path means nothing in another clone.
        """
        path = Path(text)
        folders = path.parents[:-1] if path.is_absolute() and not self.is_remote else ()
        is_path = any(map(os.path.isdir, folders))  # Unlike Path.is_dir, it never raises.
        return self.ref(path) if is_path else text

    def keyed(self, ref: str) -> str:
        """Return the name that the ledger has for one of this project's files."""
        return ref

    def own(self, ref: str) -> str | None:
        """Return the ref behind the ledger's name for a file, or None for another repository's file."""
        return ref

    def gather(self, paths: Iterable[str | os.PathLike[str]], *, tracked_only: bool = False) -> Material:
        """Read files, and the files in folders. With `tracked_only`, minutes in a folder are left out.

        A bad path raises InputError. An unreadable file inside a folder is skipped, with its reason.
        """
        from decisis.repository.gathering import Gathering

        found = Gathering(self.root, self.ref, self._progress).gather(list(map(Path, paths)), tracked_only)
        found.documents = self.words.applied(found.documents)
        return found

    def require_own(self, refs: Iterable[str]) -> None:
        """Raise InputError if the ledger may not follow a path, since it lies in another worktree."""
        from decisis.repository.worktrees import refuse_other_worktrees

        refuse_other_worktrees(self.root, refs)

    def stamp(self, ref: str) -> str:
        """Return a mark that changes whenever the file, or the way it is read, does."""
        return of_file(self.root / ref, READER_VERSION)

    def names_in(self, ref: str) -> str:
        """Return a hash of the names in a folder that can matter to the ledger."""
        return names_in(self.root / ref)

    def folders(self, followed: Followed) -> set[str]:
        """Return this project's followed folders, as plain refs."""
        named = {ref for folder in followed.folders if (ref := self.own(folder))}
        return named | implied_by_tracks(self.own_tracks(followed.tracks))

    def own_tracks(self, tracks: Iterable[Track]) -> list[Track]:
        """Return the tracks of this project's files, with plain refs."""
        return [replace(track, ref=ref) for track in tracks if (ref := self.own(track.ref))]

    def survey(self, followed: Followed, known: Mapping[str, TrackedFile]) -> Survey:
        """Find and read all that the ledger follows. A file that is as `known` has it is not reread."""
        if not followed.tracks and not followed.folders:
            return Survey({}, {})
        from decisis.repository.survey import Surveyor

        return Surveyor(self.root, self.ref, self.words, known).survey(
            Places(followed.tracks).last.values(), self.folders(followed)
        )

    def edges(self, documents: Sequence[Document]) -> list[Edge]:
        """Return which of the documents supersedes, amends or mentions which."""
        return self.links(documents)[0]

    def links(self, documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
        """Return the edges between the documents, and a problem for each broken link."""
        from decisis.readers.adr.resolve_links import resolve

        return resolve(documents)

    def keep_current(self, store: Store) -> None:
        """Give the store any newer files that this checkout may. A ledger in a folder reads them itself."""

    def sync_files(self, store: Store, documents: Sequence[Document] | None = None) -> str | None:
        """Give the store the files, or return why it may not have them. A folder reads them itself."""
        return None

    def outside_ledger(self, store: Store) -> Material:
        """Read the project's records and rules that the ledger lacks, and that a check must not overlook.

        Those are all of them while it follows no file.
        """
        if not self._is_unfollowed_project(store):
            return Material()
        try:
            return self.gather([self.root], tracked_only=True)
        except Unsearchable as error:
            return Material(unread=[Skipped(".", error.reason)])

    def unfollowed(self, store: Store) -> list[str]:
        """Return the repository's agent files and folders of records of which the ledger follows nothing."""
        if self.is_remote or not self._follows_any(store):
            return []
        from decisis.repository.unfollowed import unfollowed

        held = filter(None, map(self.own, store.index.tracked_files.stamps()))
        return unfollowed(self.root, set(held), self.folders(store.index.log.followed()))

    def missing_journal(self, store: Store) -> list[Skipped]:
        """Return the ledger's journal as unread, if a sparse checkout keeps any of it off the disk."""
        from decisis.repository.checkout import left_out

        folder = self.ref(store.folder)
        if store.has_branches and any(ref.startswith(f"{folder}/{SHARED}/") for ref in left_out(self.root)):
            return [
                Skipped(folder, f"it is outside the sparse checkout; run `git sparse-checkout add {folder}`")
            ]
        return []

    def _is_unfollowed_project(self, store: Store) -> bool:
        """Return whether the files around the ledger are the caller's project, and it follows none."""
        log = store.index.log
        is_project = (self.root / ".git").exists() or (not log.last_seq() and self.root == Path.cwd())
        return is_project and not self.is_remote and not self._follows_any(store)

    def _follows_any(self, store: Store) -> bool:
        return store.index.log.follows_any()

    def adrs_in(self, folder: str, leaving: Collection[str]) -> list[str]:
        """Return the refs of the readable ADRs right inside a folder, but for those in `leaving`."""
        found = []
        for path in find_files(self.root / folder) if folder != "." and (self.root / folder).is_dir() else []:
            ref = self.ref(path)
            if path.parent == self.root / folder and self.keyed(ref) not in leaving and ref.isprintable():
                with suppress(NotARecord, Unreadable):
                    found += [ref for document in read_file(path, ref).documents if document.kind == "adr"]
        return found
