"""Finds and reads the files of the working tree, and gives each a ref: a path that is never absolute."""

import os
import posixpath
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import is_agent_file
from decisis.readers.find_files import find_files
from decisis.readers.formats import read_documents, read_file
from decisis.readers.version import READER_VERSION
from decisis.records.documents import Document, Edge, Problem, Skipped, Statement
from decisis.records.errors import InputError
from decisis.records.events import Track
from decisis.records.progress import Progress
from decisis.repository.moves import marks_of, pair_moves
from decisis.store.index.tracked_files import Places, TrackedFile
from decisis.store.stamps import ABSENT, of_file
from decisis.store.store import Store

if TYPE_CHECKING:
    from decisis.readers.minutes.read_minutes import Minutes

NO_RESOLUTION = "these meeting notes mark no resolution"


@dataclass
class Material:
    """The documents and statements that some paths hold, and the files that were skipped."""

    documents: list[Document] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    minutes: dict[str, "Minutes"] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        """What the readers warned of, each once."""
        read: list[Document | Statement] = [*self.documents, *self.statements]
        return list(dict.fromkeys(warning for each in read for warning in each.warnings))


class WorkingTree:
    """The files below the folder that holds the ledger."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self.root, self._progress = root, progress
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

    def gather(self, paths: Iterable[str | os.PathLike[str]]) -> Material:
        """Read files, and the files in folders.

        A bad path raises InputError. An unreadable file inside a folder is skipped, with its reason.
        """
        material = Material()
        files: dict[Path, tuple[Path, bool]] = {}
        for path in map(Path, paths):
            if not os.path.exists(path):  # noqa: PTH110 (unlike Path.exists, it never raises)
                raise InputError(f"{path} does not exist.")
            named = not path.is_dir()
            for file in [path] if named else sorted(find_files(path), key=Path.is_symlink):
                files.setdefault(file.resolve(), (file, named))
        for done, (file, named) in enumerate(files.values(), 1):
            ref = self.ref(file)
            try:
                _read_into(material, file, ref, named)
            except (Unreadable, NotARecord) as error:
                # A shell's *.md names templates and indexes too, which is no reason to refuse the rest.
                if named and (isinstance(error, Unreadable) or len(files) == 1):
                    raise
                material.skipped.append(Skipped(_printable(ref), error.reason))
            self._progress.advance("Reading", done, len(files))
        # Rules follow from decisions, so of an undated pair the rule is the new one.
        material.documents.sort(key=lambda document: document.kind == "rule")
        return material

    def stamp(self, ref: str) -> str:
        """Return a mark that changes whenever the file, or the way it is read, does."""
        return of_file(self.root / ref, READER_VERSION)

    def read(self, ref: str) -> TrackedFile:
        """Read a tracked file as it is now."""
        return read_tracked(self.root, ref, self.stamp(ref))

    def edges(self, documents: Sequence[Document]) -> list[Edge]:
        """Return which of the documents supersedes, amends or mentions which."""
        return self.links(documents)[0]

    def links(self, documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
        """Return the edges between the documents, and a problem for each broken link."""
        from decisis.readers.adr.resolve_links import resolve

        return resolve(documents)

    def keyed(self, ref: str) -> str:
        """Return the name that the ledger has for one of this project's files."""
        return ref

    def own(self, ref: str) -> str | None:
        """Return the ref behind the ledger's name for a file, or None for another repository's file."""
        return ref

    def sync_files(self, store: Store, documents: Sequence[Document] = ()) -> str | None:
        """Give the store the tracked files as they are, or return why it may not have them.

        A ledger in a folder reads them by itself.
        """
        return None

    def _documents(self, path: Path) -> list[Document]:
        return read_documents(path, self.ref(path))

    def adrs_in(self, folder: str, leaving: Collection[str]) -> list[str]:
        """Return the refs of the readable ADRs right inside a folder, but for those in `leaving`."""
        found = []
        for path in find_files(self.root / folder) if folder != "." else []:
            if path.parent == self.root / folder and self.keyed(ref := self.ref(path)) not in leaving:
                with suppress(NotARecord, Unreadable):
                    found += [ref for document in read_file(path, ref).documents if document.kind == "adr"]
        return found

    def tracks(
        self, documents: Sequence[Document], places: Places, last_read: Sequence[Document]
    ) -> list[Track]:
        """Return the events that make the ledger track the documents. A moved file keeps its entry."""
        known = set(places.of.values())
        fresh = [document for document in documents if (document.ref, document.key) not in known]
        gone = {entry: place for entry, place in places.of.items() if self.stamp(place[0]) == ABSENT}
        moved = pair_moves(gone, fresh, {document.ref: document for document in last_read})
        return [
            Track(entry=moved.get(document) or places.id_of(document), ref=document.ref, key=document.key)
            for document in fresh
        ]

    def moves(self, places: Places, last_read: Sequence[Document]) -> list[Track]:
        """Return the events for tracked files that have moved. Raises InputError if it cannot look."""
        gone = [place for place in places.of.values() if self.stamp(place[0]) == ABSENT]
        names = {marks_of(ref, "", None).slug for ref, _ in gone} - {""}
        folders = {PurePosixPath(ref).parent for ref, _ in gone}
        documents, tracked = [], places.refs
        for path in find_files(self.root):
            ref = self.keyed(self.ref(path))
            likely = marks_of(ref, "", None).slug in names or PurePosixPath(ref).parent in folders
            if ref not in tracked and (likely or is_agent_file(ref)):
                with suppress(NotARecord, Unreadable):
                    documents += self._documents(path)
        return [track for track in self.tracks(documents, places, last_read) if track.entry in places.of]


def read_tracked(root: Path, ref: str, stamp: str) -> TrackedFile:
    """Read a tracked file. One that is gone or empty has no documents, and a bad one has an error."""
    if stamp == ABSENT:
        return TrackedFile(stamp)
    try:
        return TrackedFile(stamp, read_documents(root / ref, ref, named=True))
    except NotARecord:
        return TrackedFile(stamp)  # It was emptied, which is as good as removed.
    except InputError as error:
        return TrackedFile(stamp, error=str(error))


def _read_into(material: Material, file: Path, ref: str, named: bool) -> None:
    if ref != _printable(ref):
        raise Unreadable(_printable(ref), "its name is not valid Unicode")
    contents = read_file(file, ref, named=named)
    material.documents += contents.documents
    material.statements += contents.statements
    if contents.minutes:
        material.minutes[ref] = contents.minutes
        if not contents.statements:
            material.skipped.append(Skipped(ref, NO_RESOLUTION))


def _printable(ref: str) -> str:
    return ref.encode("utf-8", "replace").decode()
