"""Reads the files and folders that a user names, for `ingest` and `audit`."""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from decisis.readers.decoding import NotARecord, Refused, Unreadable
from decisis.readers.find_files import is_found_below, is_meant_as_record
from decisis.readers.formats import Contents, may_be_tracked, read_as, read_file
from decisis.records.documents import Skipped
from decisis.records.errors import InputError
from decisis.records.progress import Progress
from decisis.repository import checkout
from decisis.repository.folders import is_within, records_folder_of
from decisis.repository.material import Material
from decisis.repository.survey import BAD_NAME, NOT_CHECKED_OUT, is_expected, printable_ref, unread_part


class _File(NamedTuple):
    """A file to read. It has no `path` outside a sparse checkout, and no `folder` if it was named."""

    ref: str
    path: Path | None
    folder: str | None
    imported_by: str | None = None


class Gathering:
    """One reading of some paths."""

    def __init__(self, root: Path, ref_of: Callable[[Path], str], progress: Progress) -> None:
        self._root, self._ref_of, self._progress = root, ref_of, progress
        self._material = Material()
        self._left_out = checkout.left_out(root)
        self._importers: set[str] = set()

    def gather(self, paths: Sequence[Path], tracked_only: bool) -> Material:
        """Return what the paths hold. Raises InputError for one that is missing, or named and unreadable."""
        files: dict[Path, _File] = {}
        for path in paths:
            for file in self._files_at(path):
                if not tracked_only or may_be_tracked(file.ref):
                    files.setdefault(Path(os.path.realpath(file.path or self._root / file.ref)), file)
        material = self._material
        self._add_imports(files)
        for done, file in enumerate(files.values(), 1):
            self._add(file, alone=len(files) == 1)
            self._progress.advance("Reading", done, len(files))
        # Rules follow from decisions, so of an undated pair the rule is the new one.
        material.documents.sort(key=lambda document: document.kind == "rule")
        if tracked_only:
            return Material(material.documents, unread=material.unread)
        material.folders += self._folders_named_file_by_file()
        return material

    def _add_imports(self, files: dict[Path, _File]) -> None:
        """Add the files that agent files import. A named importer is followed, even if it has no rules."""
        imports = checkout.imports_of(self._root, (file.ref for file in files.values()))
        self._importers = set(imports.files.values())
        self._material.skipped += [Skipped(ref, reason) for ref, reason in imports.refused.items()]
        self._material.folders += [
            each.ref for each in files.values() if each.folder is None and each.ref in self._importers
        ]
        for ref in imports.files:
            real = Path(os.path.realpath(self._root / ref))
            if real not in files or (files[real].ref == ref and files[real].folder is not None):
                files[real] = _File(
                    ref, self._root / ref, posixpath.dirname(ref) or ".", imports.of_rules(ref)
                )

    def _files_at(self, path: Path) -> list[_File]:
        exists = os.path.exists(path)  # noqa: PTH110 (unlike Path.exists, it never raises)
        if exists and not path.is_dir():
            return [_File(self._ref_of(path), path, None)]
        ref = self._ref_of(path.resolve() if exists else path)
        if ref in self._left_out:
            return [_File(ref, None, None)]
        left_out = [_File(each, None, ref) for each in self._left_out if is_found_below(each, ref)]
        if not exists and not left_out:
            raise InputError(f"{path} does not exist.")
        if ref == printable_ref(ref):
            self._material.folders.append(ref)
        if not exists:
            return left_out
        listing = checkout.search(path)
        for each, reason in listing.unsearched.items():
            self._skip(_File(self._ref_of(each), each, ref), reason, is_unread=True)
        for each, reason in listing.passed_over.items():
            self._skip(_File(self._ref_of(each), each, ref), reason, is_unread=False)
        for module in checkout.missing_submodules(self._root):
            if is_within(module, [ref]) and (module == ref or is_meant_as_record(module)):
                self._material.unread.append(Skipped(module, NOT_CHECKED_OUT))
        found = sorted(listing.files, key=Path.is_symlink)
        return [*(_File(self._ref_of(each), each, ref) for each in found), *left_out]

    def _add(self, file: _File, *, alone: bool) -> None:
        material, named = self._material, file.folder is None
        try:
            contents = self._read(file)
        except (Unreadable, NotARecord) as error:
            # A shell's *.md names templates and indexes too, which is no reason to refuse the rest.
            if named and (isinstance(error, Unreadable | Refused) or alone):
                raise
            if isinstance(error, Unreadable) or file.ref not in self._importers:
                self._skip(file, error.reason, is_unread=isinstance(error, Unreadable))
            return
        material.documents += contents.documents
        material.statements += contents.statements
        if part := unread_part(contents.documents):
            material.unread.append(Skipped(file.ref, part))
        if contents.minutes:
            material.minutes[file.ref] = contents.minutes
            if not contents.statements:
                material.skipped.append(Skipped(file.ref, contents.minutes.why_empty))

    def _read(self, file: _File) -> Contents:
        named = file.folder is None
        if file.ref != printable_ref(file.ref):
            raise Unreadable(printable_ref(file.ref), BAD_NAME)
        if file.path is None:
            return Contents(checkout.stored_documents(self._root, file.ref, named=named))
        if file.imported_by:
            return Contents(read_as(file.path, file.ref, named=False, imported_by=file.imported_by))
        return read_file(file.path, file.ref, named=named)

    def _skip(self, file: _File, reason: str, *, is_unread: bool) -> None:
        skipped = Skipped(printable_ref(file.ref), reason)
        self._material.skipped.append(skipped)
        if is_unread and (file.imported_by or is_expected(file.ref, file.folder or ".")):
            self._material.unread.append(skipped)

    def _folders_named_file_by_file(self) -> list[str]:
        """Return the folders of which every record was named, as a shell does for `docs/adr/*.md`."""
        material = self._material
        refs = {each.ref for each in material.documents}
        loose = {
            each.ref
            for each in material.documents
            if each.kind == "adr" and not is_within(each.ref, material.folders)
        }
        folders = sorted(set(filter(None, map(records_folder_of, loose))))
        return [folder for folder in folders if not self._holds_other_records(folder, refs)]

    def _holds_other_records(self, folder: str, refs: set[str]) -> bool:
        if not (self._root / folder).is_dir():
            return True
        for path in checkout.search(self._root / folder).files:
            with suppress(Unreadable, NotARecord):
                if (ref := self._ref_of(path)) not in refs and read_file(path, ref).documents:
                    return True
        return False
