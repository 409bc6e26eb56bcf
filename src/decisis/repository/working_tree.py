"""The files of the working tree: found, read, and named by a path that is never absolute."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import is_agent_file
from decisis.readers.find_files import find_files, read_documents
from decisis.readers.statements import read_statements
from decisis.readers.version import READER_VERSION
from decisis.records.documents import Document, Edge, Problem, Skipped, Statement
from decisis.records.errors import InputError
from decisis.records.events import Track
from decisis.records.progress import Progress
from decisis.store.index.tracked_files import Places, TrackedFile
from decisis.store.stamps import ABSENT, of_file
from decisis.store.store import Store

# Readers are imported where they are used: compiling their patterns takes longer than a search.
if TYPE_CHECKING:
    from decisis.readers.minutes.read_minutes import Minutes

_IMPORTS = (".jsonl", ".ndjson")
NO_RESOLUTION = "these meeting notes mark no resolution"


@dataclass
class Material:
    """What some paths hold."""

    documents: list[Document] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    minutes: dict[str, "Minutes"] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        read: list[Document | Statement] = [*self.documents, *self.statements]
        return list(dict.fromkeys(warning for each in read for warning in each.warnings))


class WorkingTree:
    def __init__(self, root: Path, progress: Progress) -> None:
        self.root, self._progress = root, progress
        self.is_remote = False
        """A caller from another machine must learn nothing of this disk, so its paths stay text."""

    def ref(self, path: Path) -> str:
        if "\0" in str(path):
            raise InputError("A path cannot hold a NUL character.")
        # A linked file keeps its own name: CLAUDE.md is often a link to AGENTS.md.
        real = Path(os.path.realpath(path.parent)) / path.name
        try:
            return Path(os.path.relpath(real, self.root)).as_posix()
        except ValueError as error:
            raise InputError(f"{path} is on another drive than the ledger.") from error

    def named(self, path: str) -> str:
        """The ref of a path that a caller names, and that need not exist."""
        return posixpath.normpath(path) if self.is_remote else self.ref(Path(path))

    def relative(self, text: str) -> str:
        """A source or glob as typed, unless it is an absolute path: that means nothing in another clone."""
        path = Path(text)
        folders = path.parents[:-1] if path.is_absolute() and not self.is_remote else ()
        is_path = any(map(os.path.isdir, folders))  # Unlike Path.is_dir, it never raises.
        return self.ref(path) if is_path else text

    def gather(self, paths: Iterable[str | os.PathLike[str]]) -> Material:
        """A bad path raises InputError. An unreadable file inside a folder is skipped, with its reason."""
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
        return of_file(self.root / ref, READER_VERSION)

    def read(self, ref: str) -> TrackedFile:
        return read_file(self.root, ref, self.stamp(ref))

    def edges(self, documents: Sequence[Document]) -> list[Edge]:
        return self.links(documents)[0]

    def links(self, documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
        from decisis.readers.adr.resolve_links import resolve

        return resolve(documents)

    def keyed(self, ref: str) -> str:
        """The name that the ledger has for one of this project's files."""
        return ref

    def own(self, ref: str) -> str | None:
        """The reverse, or None for another repository's file."""
        return ref

    def sync_files(self, store: Store, documents: Sequence[Document] = ()) -> str | None:
        """Let the store see the files as they are. Returns why it may not. A folder sees them by itself."""
        return None

    def _documents(self, path: Path) -> list[Document]:
        return read_documents(path, self.ref(path))

    def adrs_in(self, folder: str, leaving: Collection[str]) -> list[str]:
        """The ADRs right inside a folder, but for some. What is not a readable ADR is no concern here."""
        from decisis.readers.minutes.read_minutes import read_minutes

        found = []
        for path in find_files(self.root / folder) if folder != "." else []:
            if path.parent == self.root / folder and self.keyed(ref := self.ref(path)) not in leaving:
                with suppress(NotARecord, Unreadable):
                    if not read_minutes(path, ref, named=False):
                        found += [ref for document in read_documents(path, ref) if document.kind == "adr"]
        return found

    def tracks(
        self, documents: Sequence[Document], places: Places, last_read: Sequence[Document]
    ) -> list[Track]:
        """The events that make the ledger follow the documents. A file that moved keeps its entry."""
        known = set(places.of.values())
        fresh = [document for document in documents if (document.ref, document.key) not in known]
        gone = {entry: place for entry, place in places.of.items() if self.stamp(place[0]) == ABSENT}
        moved = _moves(gone, fresh, {document.ref: document for document in last_read})
        return [
            Track(entry=moved.get(document) or places.id_of(document), ref=document.ref, key=document.key)
            for document in fresh
        ]

    def moves(self, places: Places, last_read: Sequence[Document]) -> list[Track]:
        """The events for the tracked files that are now elsewhere. Raises InputError if it cannot look."""
        gone = [place for place in places.of.values() if self.stamp(place[0]) == ABSENT]
        names = {_marks(ref, "", None)[2] for ref, _ in gone} - {""}
        folders = {PurePosixPath(ref).parent for ref, _ in gone}
        documents, tracked = [], places.refs
        for path in find_files(self.root):
            ref = self.keyed(self.ref(path))
            likely = _marks(ref, "", None)[2] in names or PurePosixPath(ref).parent in folders
            if ref not in tracked and (likely or is_agent_file(ref)):
                with suppress(NotARecord, Unreadable):
                    documents += self._documents(path)
        return [track for track in self.tracks(documents, places, last_read) if track.entry in places.of]


def read_file(root: Path, ref: str, stamp: str) -> TrackedFile:
    if stamp == ABSENT:
        return TrackedFile(stamp)
    try:
        return TrackedFile(stamp, read_documents(root / ref, ref, named=True))
    except NotARecord:
        return TrackedFile(stamp)  # It was emptied, which is as good as removed.
    except InputError as error:
        return TrackedFile(stamp, error=str(error))


def _read_into(material: Material, file: Path, ref: str, named: bool) -> None:
    from decisis.readers.minutes.read_minutes import read_minutes

    if ref != _printable(ref):
        raise Unreadable(_printable(ref), "its name is not valid Unicode")
    if file.suffix.lower() in _IMPORTS:
        material.statements += read_statements(file, ref)
    elif minutes := read_minutes(file, ref, named=named):
        material.minutes[ref] = minutes
        material.statements += minutes.statements
        if not minutes.statements:
            material.skipped.append(Skipped(ref, NO_RESOLUTION))
    else:
        material.documents += read_documents(file, ref, named=named)


def _printable(ref: str) -> str:
    return ref.encode("utf-8", "replace").decode()


def _moves(
    gone: dict[str, tuple[str, str]], fresh: Sequence[Document], last_read: dict[str, Document]
) -> dict[Document, str]:
    """Pair vanished entries with new documents, by the strongest mark that only they two share."""
    left = {entry: _marks(ref, key, last_read.get(ref)) for entry, (ref, key) in gone.items()}
    arrived = {document: _marks(document.ref, document.key, document) for document in fresh} if left else {}
    moved = {}
    for strength in range(3):
        for entry, marks in list(left.items()):
            mark = marks[strength]
            matching = [document for document, theirs in arrived.items() if mark and theirs[strength] == mark]
            if len(matching) == 1 and sum(other[strength] == mark for other in left.values()) == 1:
                moved[matching[0]] = entry
                del left[entry], arrived[matching[0]]
    return moved


def _marks(ref: str, key: str, document: Document | None) -> tuple[str, str, str]:
    if key:
        return key, "", ""
    path = PurePosixPath(ref)
    name = path.parent.name if path.stem.lower() in ("index", "readme") else path.stem
    return name, document.text if document else "", re.sub(r"^(?:adr)?[\W\d_]*", "", name.lower())
