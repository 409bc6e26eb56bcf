"""Finds and reads every file that a ledger tracks or follows, as the repository has it now."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import is_agent_file
from decisis.readers.find_files import IGNORE_FILE, is_found_below, is_meant_as_record, names_in
from decisis.readers.formats import may_be_tracked, read_documents, read_file
from decisis.readers.version import READER_VERSION
from decisis.records.documents import Document
from decisis.records.errors import InputError
from decisis.repository import checkout, moves
from decisis.repository.folders import implied_by_moves
from decisis.store.index.tracked_files import Survey, TrackedFile, present_documents
from decisis.store.stamps import ABSENT, LISTED, Watched, of_file

BAD_NAME = "its name is not valid Unicode"


class Surveyor:
    """One look at a working tree. A file whose stamp is as `known` has it is not read again."""

    def __init__(self, root: Path, ref_of: Callable[[Path], str], known: Mapping[str, TrackedFile]) -> None:
        self._root, self._ref_of, self._known = root, ref_of, known
        self._files: dict[str, TrackedFile] = {}
        self._watched: dict[str, Watched] = {}
        self._left_out = set(checkout.left_out(root))
        self._linked: set[str] = set()

    def survey(self, refs: Collection[str], folders: Collection[str]) -> Survey:
        """Read the tracked `refs` and all that is in the `folders`, and look for the refs that are gone."""
        for ref in refs:
            self._files[ref] = self._read(ref, named=True)
        self._linked = {os.path.realpath(self._root / ref) for ref in refs if (self._root / ref).is_symlink()}
        for folder in sorted(folders):
            self._add_folder(folder, refs)
        self._add_moved(refs)
        for folder in sorted(implied_by_moves(present_documents(self._files), folders)):
            self._add_folder(folder, refs)
        if self._left_out:
            self._watch(checkout.index_file(self._root))
        return Survey(self._files, self._watched)

    def _add_folder(self, folder: str, tracked: Collection[str]) -> None:
        if folder in self._watched:
            return
        path = self._root / folder
        # The folder is stamped before it is listed, so that a file which arrives meanwhile is not missed.
        self._watch(path, is_folder=True)
        found = [ref for ref in self._left_out if is_found_below(ref, folder)]
        try:
            found += self._search(path, folder) if path.is_dir() else []
        except InputError as error:
            self._files[folder] = TrackedFile(LISTED, [], str(error).rstrip("."))
        for ref in found:
            expected = is_expected(ref, folder)
            if ref != (shown := printable_ref(ref)):
                if expected:
                    self._files[shown] = TrackedFile(LISTED, [], BAD_NAME)
            elif ref not in self._files:
                file = self._read(ref, named=False)
                # Any other unreadable file, such as a huge changelog, is no reason to doubt every check.
                self._files[ref] = file if expected or file.documents else file._replace(error=None)

    def _search(self, path: Path, folder: str) -> list[str]:
        listing = checkout.search(path)
        for each in listing.folders:
            self._watch(each, is_folder=True)
        for each in (*listing.folders, *(self._root / parent for parent in PurePosixPath(folder).parents)):
            if (each / IGNORE_FILE).exists():
                self._watch(each / IGNORE_FILE)
        for each, reason in listing.unsearched.items():
            if is_expected(ref := printable_ref(self._ref_of(each)), folder):
                self._files[ref] = TrackedFile(LISTED, [], reason)
        return [
            self._ref_of(each)
            for each in listing.files
            if may_be_tracked(each.as_posix()) and not self._is_alias(each)
        ]

    def _is_alias(self, path: Path) -> bool:
        """Return whether the file is read already under another name, as CLAUDE.md is for AGENTS.md."""
        if not self._linked and not path.is_symlink():
            return False
        real = os.path.realpath(path)
        return real in self._linked or (path.is_symlink() and self._ref_of(Path(real)) in self._files)

    def _watch(self, path: Path, *, is_folder: bool = False) -> None:
        ref = Path(os.path.relpath(path, self._root)).as_posix()
        if ref not in self._watched and ref == printable_ref(ref):
            self._watched[ref] = Watched(of_file(path, READER_VERSION), names_in(path) if is_folder else "")

    def _read(self, ref: str, *, named: bool) -> TrackedFile:
        """Read one file. `named` means that the journal names it, so that it need not look like a record."""
        path, known = self._root / ref, self._known.get(ref)
        stamp, last = of_file(path, READER_VERSION), list(known.documents) if known else []
        if stamp == ABSENT and ref in self._left_out:
            stamp = LISTED
        elif stamp == ABSENT:
            is_news = known is None or not last
            return TrackedFile(ABSENT, checkout.last_documents(self._root, ref) if is_news else last)
        elif known and stamp and known.stamp == stamp and (last or not named):
            return known
        try:
            if stamp == LISTED:
                documents = checkout.stored_documents(self._root, ref, named=named)
            else:
                documents = read_documents(path, ref, named=True) if named else read_file(path, ref).documents
        except NotARecord:
            return TrackedFile(stamp, [])  # If it was one, it has been emptied, which is as good as removed.
        except Unreadable as error:
            return TrackedFile(stamp, last, error.reason)
        return TrackedFile(stamp, documents, next(filter(None, map(unread_part, documents)), None))

    def _add_moved(self, tracked: Collection[str]) -> None:
        """Mark the files that continue vanished ones, and add those that lie outside the followed folders."""
        gone = {ref: self._files[ref].documents for ref in tracked if self._files[ref].stamp == ABSENT}
        fresh = {ref: file for ref, file in self._files.items() if ref not in tracked}
        # A move that was recognised holds, however the file has been edited since.
        earlier = {each.ref: each.moved_from or "" for each in present_documents(self._known)}
        earlier = {new: old for new, old in earlier.items() if old in gone and new not in tracked}
        self._read_candidates(earlier, fresh)
        moved = {new: old for new, old in earlier.items() if new in fresh and fresh[new].documents}
        # History is slow to search, so it comes last.
        for look_for in (self._nearby, self._renamed_in_history):
            if lost := {ref: last for ref, last in gone.items() if ref not in moved.values()}:
                self._read_candidates(look_for(lost), fresh)
                moved |= moves.pair_moves(lost, (d for d in present_documents(fresh) if d.ref not in moved))
        self._files |= {ref: fresh[ref] for ref in moved}
        for ref, file in self._files.items():
            self._files[ref] = file._replace(documents=moves.marked(file.documents, moved))

    def _read_candidates(self, refs: Iterable[str], fresh: dict[str, TrackedFile]) -> None:
        """Add to `fresh` those of the files that exist and were not read yet."""
        for ref in set(refs) - self._files.keys() - fresh.keys():
            if is_found_below(ref) and ref == printable_ref(ref) and self._exists(ref):
                fresh[ref] = self._read(ref, named=True)

    def _nearby(self, gone: Collection[str]) -> list[str]:
        """Return the files that a vanished one may have become: uncommitted, or alike in name or folder."""
        everything = checkout.all_files(self._root) or self._walk_root()
        uncommitted = set(checkout.changed_since(self._root, "HEAD"))
        slugs, parents = set(map(moves.slug_of, gone)), {PurePosixPath(ref).parent for ref in gone}
        lost_rules = any(map(is_agent_file, gone))
        return [
            ref
            for ref in filter(may_be_tracked, everything)
            if ref in uncommitted
            or moves.slug_of(ref) in slugs
            or PurePosixPath(ref).parent in parents
            or (lost_rules and is_agent_file(ref))
        ]

    def _renamed_in_history(self, gone: Collection[str]) -> list[str]:
        """Return the files that commits have renamed the vanished ones to."""
        # History has nothing new on a file that was already known to be gone.
        settled = {ref for ref in gone if ref in self._known and self._known[ref].stamp == ABSENT}
        refs = set(gone) - settled | {each.moved_from or "" for each in self._lost_again(gone)}
        return [new for ref in refs if (new := checkout.renamed_to(self._root, ref))]

    def _lost_again(self, gone: Collection[str]) -> list[Document]:
        """Return the documents that had continued a vanished file, and are now gone themselves."""
        continuing = (each for each in present_documents(self._known) if each.moved_from in gone)
        return [each for each in continuing if not self._exists(each.ref)]

    def _exists(self, ref: str) -> bool:
        return ref in self._left_out or (self._root / ref).is_file()

    def _walk_root(self) -> list[str]:
        """Return the project's files where git cannot list them."""
        try:
            return [self._ref_of(each) for each in checkout.search(self._root).files]
        except InputError as error:
            reason = f"a tracked file is gone, and could not be looked for ({str(error).rstrip('.')})"
            self._files["."] = TrackedFile(LISTED, [], reason)
            return []


def is_expected(ref: str, folder: str) -> bool:
    """Return whether a path that was met in a folder should hold decisions, so that it must not go unread."""
    return is_meant_as_record(ref) or (folder != "." and PurePosixPath(ref).parent == PurePosixPath(folder))


def unread_part(document: Document) -> str | None:
    """Return what could not be read of a document that may bind, if anything."""
    return "; ".join(document.unread) if document.status in ("live", "proposed") else None


def printable_ref(ref: str) -> str:
    """Return a ref with a question mark for each byte that is not Unicode."""
    return ref.encode("utf-8", "replace").decode()
