"""Finds and reads every file that a ledger tracks or follows, as the repository has it now."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.find_files import IGNORE_FILE, Unsearchable, is_found_below, is_meant_as_record, names_in
from decisis.readers.formats import may_be_tracked
from decisis.readers.imports import Imports
from decisis.readers.sidecars import is_sidecar, sidecars_of
from decisis.readers.version import READER_VERSION
from decisis.records.documents import Document, is_rule_key
from decisis.records.events import Track
from decisis.repository import checkout, moves
from decisis.repository.folders import implied_by_moves, is_within
from decisis.repository.rereading import reread
from decisis.repository.statuses import TeamWords
from decisis.store.index.tracked_files import Survey, TrackedFile, present_documents
from decisis.store.stamps import ABSENT, LISTED, Watched, of_file

BAD_NAME = "its name is not valid Unicode"
NOT_CHECKED_OUT = "this submodule is not checked out; run `git submodule update --init`"


class Surveyor:
    """One look at a working tree. A file whose stamp is as `known` has it is not read again."""

    def __init__(
        self, root: Path, ref_of: Callable[[Path], str], words: TeamWords, known: Mapping[str, TrackedFile]
    ) -> None:
        self._root, self._ref_of, self._words, self._known = root, ref_of, words.as_now(), known
        self._files: dict[str, TrackedFile] = {}
        self._watched: dict[str, Watched] = {}
        self._left_out = set(checkout.left_out(root))
        self._linked: set[str] = set()

    def survey(self, tracks: Collection[Track], folders: Collection[str]) -> Survey:
        """Read the files of the last `tracks` and all in the `folders`, and look for any that are gone."""
        refs, named = {track.ref for track in tracks}, named_by(tracks)
        self._watch(self._root / self._words.ref)
        for ref in refs:
            self._files[ref] = self._read(ref, named=ref in named)
        self._linked = {os.path.realpath(self._root / ref) for ref in refs if (self._root / ref).is_symlink()}
        for folder in sorted(folders):
            self._add_folder(folder)
        self._add_moved(tracks)
        for folder in sorted(implied_by_moves(present_documents(self._files), folders)):
            self._add_folder(folder)
        self._add_imports(checkout.imports_of(self._root, self._files), named)
        for module in checkout.missing_submodules(self._root):
            is_followed = any(is_within(each, [module]) for each in (*refs, *folders))
            if is_followed or (is_within(module, folders) and is_meant_as_record(module)):
                self._files[module] = TrackedFile(LISTED, [], NOT_CHECKED_OUT)
                self._watch(self._root / module, is_folder=True)
        if self._left_out:
            self._watch(checkout.index_file(self._root))
        return Survey(self._with_statuses(), self._watched)

    def among(
        self, changed: Collection[str], tracks: Collection[Track], folders: Collection[str]
    ) -> dict[str, TrackedFile]:
        """Read only those of the followed files that some `changed` paths bear on."""
        named = named_by(tracks)

        def is_followed(ref: str) -> bool:
            return ref in named or any(is_found_below(ref, folder) for folder in folders)

        everything = checkout.all_files(self._root)
        imports = checkout.imports_of(self._root, filter(is_followed, filter(is_agent_file, everything)))
        for ref in with_dependants(changed, everything, imports):
            if ref != (shown := printable_ref(ref)):
                self._files |= {shown: TrackedFile(LISTED, [], BAD_NAME)} if is_followed(ref) else {}
            elif (is_followed(ref) or ref in imports.files) and (self._root / ref).is_file():
                importer = None if ref in named else imports.of_rules(ref)
                self._files[ref] = self._read(ref, named=ref in named, imported_by=importer)
        return self._with_statuses()

    def _with_statuses(self) -> dict[str, TrackedFile]:
        return {
            ref: each._replace(documents=self._words.applied(each.documents))
            for ref, each in self._files.items()
        }

    def _add_imports(self, imports: Imports, named: Collection[str]) -> None:
        """Read the imported files as rules, and read again any whose importer has changed."""
        for ref in imports.missing:
            self._watch(self._root / ref)
        for ref in {*self._files, *imports.files}:
            file, importer = self._files.get(ref), None if ref in named else imports.of_rules(ref)
            if file is None or (file.stamp != ABSENT and _importer_of(file) != importer):
                known = self._known.get(ref)
                is_known = known is not None and _importer_of(known) == importer
                self._files[ref] = self._read(ref, named=False, imported_by=importer, anew=not is_known)

    def _add_folder(self, folder: str) -> None:
        if folder in self._watched:
            return
        path = self._root / folder
        # The folder is stamped before it is listed, so that a file which arrives meanwhile is not missed.
        self._watch(path, is_folder=True)
        found = [ref for ref in self._left_out if is_found_below(ref, folder)]
        try:
            found += self._search(path, folder) if path.is_dir() else [folder] if path.is_file() else []
        except Unsearchable as error:
            self._files[folder] = TrackedFile(LISTED, [], error.reason)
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
        # Resolving each file's folder anew is slow.
        homes = {each: self._ref_of(each / "_").removesuffix("_") for each in listing.folders}
        files = {homes[each.parent] + each.name: each for each in listing.files if not self._is_alias(each)}
        return [ref for ref, each in files.items() if ref in self._known or may_be_tracked(each.as_posix())]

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

    def _read(
        self, ref: str, *, named: bool, imported_by: str | None = None, anew: bool = False
    ) -> TrackedFile:
        """Read one file. `named` means that the journal names it, so that it need not look like a record."""
        path, known = self._root / ref, self._known.get(ref)
        stamp, last = of_file(path, READER_VERSION), list(known.documents) if known else []
        anew = self._has_new_sidecar(ref) or anew
        if stamp == ABSENT and ref in self._left_out:
            stamp = LISTED
        elif stamp == ABSENT:
            is_news = known is None or not last
            return TrackedFile(ABSENT, checkout.last_documents(self._root, ref) if is_news else last)
        elif known and stamp and known.stamp == stamp and (last or not named) and not anew:
            return known
        try:
            if stamp == LISTED:
                documents = checkout.stored_documents(self._root, ref, named=named)
            else:
                documents = reread(path, ref, named=named, imported_by=imported_by)
        except NotARecord:
            return TrackedFile(stamp, [])  # If it was one, it has been emptied, which is as good as removed.
        except Unreadable as error:
            return TrackedFile(stamp, last, error.reason)
        return TrackedFile(stamp, documents, unread_part(documents))

    def _has_new_sidecar(self, ref: str) -> bool:
        """Note the stamp of a record's file of metadata, and return whether it has changed, come or gone."""
        has_changed = False
        for sidecar in sidecars_of(ref):
            stamp, known = of_file(self._root / sidecar, READER_VERSION), self._known.get(sidecar)
            if stamp != ABSENT:
                self._files[sidecar] = TrackedFile(stamp, [])
            has_changed |= not stamp or stamp != (known.stamp if known else ABSENT)
        return has_changed

    def _add_moved(self, tracks: Collection[Track]) -> None:
        """Mark the files that continue vanished ones, and add those that lie outside the followed folders."""
        tracked = {track.ref for track in tracks}
        gone = {ref: self._files[ref].documents for ref in tracked if self._files[ref].stamp == ABSENT}
        fresh = {ref: file for ref, file in self._files.items() if ref not in tracked}
        # A move that was recognised holds, however the file has been edited since.
        earlier = {each.ref: each.moved_from or "" for each in present_documents(self._known)}
        earlier = {new: old for new, old in earlier.items() if old in gone and new not in tracked}
        self._read_candidates(earlier, fresh)
        moved = {new: old for new, old in earlier.items() if new in fresh and fresh[new].documents}

        def lost() -> dict[str, Sequence[Document]]:
            return {ref: last for ref, last in gone.items() if ref not in moved.values()}

        def unclaimed() -> list[Document]:
            return [each for each in present_documents(fresh) if each.ref not in moved]

        if lost():
            self._read_candidates(self._nearby(lost()), fresh)
            moved |= moves.pair_moves(lost(), unclaimed())
        # History is slow to search, and has nothing new on a file that was already known to be gone.
        for old in sorted(self._newly_lost(lost())):
            if new := self._renamed_in_history(old):
                self._read_candidates([new], fresh)
                moved |= {each.ref: old for each in unclaimed() if each.ref == new}
        # A shallow clone has no history, so there the journal's hashes must do.
        if unknown := {ref for ref in self._newly_lost(lost()) if not gone[ref]}:
            self._read_candidates(filter(may_be_tracked, checkout.all_files(self._root)), fresh)
            moved |= moves.pair_by_hashes((each for each in tracks if each.ref in unknown), unclaimed())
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

    def _newly_lost(self, gone: Collection[str]) -> set[str]:
        """Return the vanished files that the last survey still found, where they were or elsewhere."""
        known = self._known
        moved = {each.moved_from for each in present_documents(known)}
        return {ref for ref in gone if ref not in known or known[ref].stamp != ABSENT or ref in moved}

    def _renamed_in_history(self, ref: str) -> str | None:
        """Return the path that commits have renamed a vanished file to, however it was edited in between."""
        path = None
        for commit, old, path in checkout.renames_of(self._root, ref):
            before = checkout.documents_at(self._root, old, f"{commit}^")
            # Git also takes two records for one if they share little but their template.
            if not moves.pair_moves({old: before}, checkout.documents_at(self._root, path, commit)):
                return None
        return path

    def _exists(self, ref: str) -> bool:
        return ref in self._left_out or (self._root / ref).is_file()

    def _walk_root(self) -> list[str]:
        """Return the project's files where git cannot list them."""
        try:
            return [self._ref_of(each) for each in checkout.search(self._root).files]
        except Unsearchable as error:
            reason = f"a tracked file is gone, and could not be looked for ({error.reason})"
            self._files["."] = TrackedFile(LISTED, [], reason)
            return []


def named_by(tracks: Iterable[Track]) -> set[str]:
    """Return the files that the tracks name, but for those whose rules count only while they are imported."""
    return {track.ref for track in tracks if not is_rule_key(track.key) or is_agent_file(track.ref)}


def with_dependants(changed: Collection[str], everything: Iterable[str], imports: Imports) -> list[str]:
    """Return the changed paths, with the records whose sidecar and the files whose importer is among them."""
    paths = set(changed)
    records = (
        [ref for ref in everything if not paths.isdisjoint(sidecars_of(ref))]
        if any(map(is_sidecar, paths))
        else []
    )
    importers = {imports.files.get(ref, ref) for ref in paths}
    return sorted({*paths, *records, *(ref for ref, by in imports.files.items() if by in importers)})


def _importer_of(file: TrackedFile) -> str | None:
    return file.documents[0].imported_by if file.documents else None


def is_expected(ref: str, folder: str) -> bool:
    """Return whether a path that was met in a folder should hold decisions, so that it must not go unread."""
    return is_meant_as_record(ref) or (folder != "." and PurePosixPath(ref).parent == PurePosixPath(folder))


def unread_part(documents: Iterable[Document]) -> str | None:
    """Return what could not be read of the first document that may bind and was not read in full."""
    parts = ("; ".join(each.unread) for each in documents if each.status in ("live", "proposed"))
    return next(filter(None, parts), None)


def printable_ref(ref: str) -> str:
    """Return a ref with a question mark for each byte that is not Unicode."""
    return ref.encode("utf-8", "replace").decode()
