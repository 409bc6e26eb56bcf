"""Reads a base commit's records, and the records as they would be if the working tree were merged in."""

import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from decisis.location import FOLDER
from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.find_files import find_files, is_found_below, is_meant_as_record
from decisis.readers.formats import may_be_tracked
from decisis.readers.imports import Imports
from decisis.readers.sidecars import is_sidecar, sidecars_of
from decisis.records.documents import Document, Skipped
from decisis.records.errors import DecisisError
from decisis.records.events import Write
from decisis.records.limits import MAX_DOCUMENT_BYTES
from decisis.repository import checkout, git
from decisis.repository.rereading import reread
from decisis.repository.survey import BAD_NAME, printable_ref, unread_part, with_dependants
from decisis.repository.working_tree import WorkingTree
from decisis.store.journal import decoded
from decisis.store.stamps import SHARED, journal_names


class Branch:
    """The working tree, set against a base commit.

    Nothing is merged for real, so the base may have moved on since the branch left it.
    """

    def __init__(self, working_tree: WorkingTree, base: str, *, untracked: bool) -> None:
        self._tree, self.root = working_tree, git.root_of(Path.cwd())
        self.gaps: list[Skipped] = []
        """The files that should have been compared, and could not be."""
        # The first commit of a repository has nothing before it, and a commit hook still asks about HEAD.
        unborn = base == "HEAD" and not git.commit_of(self.root, "HEAD")
        commit = None if unborn else self._commit(base)
        fork = commit and self._fork_from(commit)
        self._is_guess = bool(commit and not fork)
        self._base = {each.path: each for each in git.tree(self.root, commit)} if commit else {}
        self._at_fork = {each.path: each for each in git.tree(self.root, fork)} if fork else {}
        self._was_at = {new: old for old, new in git.renames(self.root, fork).items()} if fork else {}
        self._moved_by_base = git.renames(self.root, fork, commit) if fork and commit else {}
        self._changed = set(
            git.listed(self.root, "ls-files", "-oz", "--exclude-standard") if untracked else ()
        )
        listing = (
            ("diff", "--name-only", "--no-renames", "-z", fork or commit, "--")
            if commit
            else ("ls-files", "-z")
        )
        self._changed.update(git.listed(self.root, *listing))
        off_disk = set(checkout.left_out(self.root))
        self._left_out = (
            {each.path: each for each in git.tree(self.root, "HEAD") if each.path in off_disk}
            if off_disk
            else {}
        )

    @property
    def renames(self) -> dict[str, str]:
        """The ledger's earlier name for each file that the branch has renamed, by its new one."""
        return {self._ref(new): self._ref(old) for new, old in self._was_at.items()}

    def _commit(self, base: str) -> str:
        if (
            not git.commit_of(self.root, base)
            and git.ask(self.root, "rev-parse", "--is-shallow-repository") == "true"
        ):
            raise DecisisError(
                f"This shallow clone lacks the commit {base!r}, so nothing was checked",
                remedy="fetch it first.",
            )
        return git.known_commit(self.root, base)

    def _fork_from(self, commit: str) -> str | None:
        """Return the commit at which the branch left the base, or None if the clone cannot tell.

        A shallow clone hides a commit's parents from `merge-base`, but the commit still names them.
        """
        header = (git.ask(self.root, "cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
        # During a merge the working tree already holds the other side.
        merging = filter(None, [git.commit_of(self.root, "MERGE_HEAD")])
        found = git.ask(self.root, "merge-base", commit, "HEAD", *merging)
        return found or (commit if f"\nparent {commit}" in header else None)

    def journals(self, folder: Path) -> tuple[dict[str, Write], dict[str, Write]]:
        """Return the writes of the base and those after the merge, each by path.

        A write that the branch once had and has removed counts as reverted.
        """
        prefix = (folder.relative_to(self.root) / SHARED).as_posix() + "/"
        base = self._writes_among(self._base, prefix, "the base")
        names = (name for name in journal_names(folder) if name.startswith(f"{SHARED}/"))
        own = self._writes_among(self._left_out, prefix, "HEAD") | {
            prefix + Path(name).name: decoded((folder / name).read_bytes(), str(folder / name))
            for name in names
        }
        return base, {path: write for path, write in base.items() if path not in self._at_fork} | own

    def _writes_among(self, files: Mapping[str, git.Blob], prefix: str, commit: str) -> dict[str, Write]:
        blobs = (blob for path, blob in files.items() if path.startswith(prefix) and path.endswith(".json"))
        return {
            path: decoded(body, f"{path} in {commit}")
            for path, body in git.contents(self.root, blobs).items()
        }

    def note_other_ledgers(self, folder: Path) -> None:
        """Add a gap for each other ledger of the repository that the branch has changed."""
        changed = {
            path.partition(f"/{SHARED}/")[0] for path in self._changed if f"{FOLDER}/{SHARED}/" in path
        }
        for other in sorted(changed):
            if (self.root / other).is_dir() and self.root / other != folder:
                self._add_gap(other, f"the ledger in {other} has changed too; check it with --ledger")

    def changes(self, tracked: Collection[str], within: Collection[str]) -> dict[str, list[Document]]:
        """Return the documents of each file that the branch has changed. A removed file has none."""
        everything = checkout.all_files(self.root)
        imports = checkout.imports_of(self.root, filter(is_found_below, filter(is_agent_file, everything)))
        touched = with_dependants(self._changed, everything, imports)
        wanted = [path for path in touched if may_be_tracked(path) and _is_within(path, within)]
        present = [path for path in wanted if self._is_own_file(path, tracked)]
        sidecars = [each for path in present for each in sidecars_of(path) if self._is_own_file(each, ())]
        found = self._read({path: self._merged(path) for path in (*present, *sidecars)}, tracked, imports)
        if self._is_guess and (unsure := found.keys() & self._base.keys()):
            self._add_gap(min(unsure), "this clone is too shallow to tell which side changed it; fetch more")
        absent = [path for path in wanted if path not in self._left_out and not (self.root / path).exists()]
        removed = [] if self._is_guess else absent
        gone: dict[str, list[Document]] = {self._in_base(path): [] for path in (*present, *removed)}
        return gone | {path: found.get(path, []) for path in present}

    def _in_base(self, path: str) -> str:
        """Return the path that a file has in the base. Either side may have renamed it."""
        old = self._was_at.get(path, path)
        return self._moved_by_base.get(old, old)

    def base_documents(self, tracked: Collection[str], within: Collection[str]) -> dict[str, list[Document]]:
        """Return the documents of each file in the base commit."""
        blobs = [
            blob
            for path, blob in self._base.items()
            if (may_be_tracked(path) or is_sidecar(path))
            and _is_within(path, within)
            and (blob.size <= MAX_DOCUMENT_BYTES or self._is_expected(path, tracked))
        ]
        links = {blob.path for blob in blobs if blob.is_link and self._ref(blob.path) not in tracked}
        files = {path: body for path, body in git.contents(self.root, blobs).items() if path not in links}
        # What the branch has changed is no longer as the base has it, so a fault there is no gap.
        return self._read(files, tracked, None, quiet=set(map(self._in_base, self._changed)))

    def is_in_base(self, path: str) -> bool:
        """Return whether the base commit has a file at this path."""
        return path in self._base

    def _is_own_file(self, path: str, tracked: Collection[str]) -> bool:
        """Return whether the path is a plain file, or a tracked link that stays in the repository.

        CLAUDE.md is often a link to AGENTS.md, whose rules must not be read twice.
        """
        if path in self._left_out:
            return not self._left_out[path].is_link
        file = self.root / path
        followed = self._ref(path) in tracked and file.resolve().is_relative_to(self.root)
        return file.is_file() and (followed or not file.is_symlink())

    def _merged(self, path: str) -> bytes:
        """Return a file's bytes with the changes of both sides in it."""
        if path in self._left_out:
            ours = git.contents(self.root, [self._left_out[path]])[path]
        else:
            with (self.root / path).open("rb") as file:
                ours = file.read(MAX_DOCUMENT_BYTES + 1)
        theirs, old = self._base.get(self._in_base(path)), self._at_fork.get(self._was_at.get(path, path))
        if (
            theirs is None
            or (old and theirs.id == old.id)
            or theirs.is_link
            or b"\0" in ours
            or not (old or is_agent_file(path))
        ):
            return ours
        others = [
            git.contents(self.root, [each]).get(each.path, b"") if each else b"" for each in (old, theirs)
        ]
        versions = dict(zip(("ours", "old", "theirs"), (ours, *others), strict=True))
        with tempfile.TemporaryDirectory() as scratch:
            git.write_out(
                {name: body.replace(b"\r\n", b"\n") for name, body in versions.items()}, Path(scratch)
            )
            return git.run(Path(scratch), "merge-file", "--stdout", "--union", *versions)

    def _read(
        self,
        files: Mapping[str, bytes],
        tracked: Collection[str],
        imports: Imports | None,
        quiet: Collection[str] = (),
    ) -> dict[str, list[Document]]:
        """Return the documents of each file. An unreadable record adds a gap, unless it is in `quiet`.

        Without `imports`, the files are a whole commit's, and show those themselves.
        """
        found, words = {}, self._tree.words.as_now()
        faults: dict[str, str | None] = {path: BAD_NAME for path in files if path != printable_ref(path)}
        with tempfile.TemporaryDirectory() as scratch:
            (copy := Path(scratch) / self.root.name).mkdir()
            git.write_out({path: body for path, body in files.items() if path == printable_ref(path)}, copy)
            paths = [file.relative_to(copy).as_posix() for file in find_files(copy)]
            imports = imports or checkout.imports_of(copy, paths)
            others = (each for each in files if self._ref(each) in tracked or each in imports.files)
            for path in dict.fromkeys([*paths, *others]):
                try:
                    is_tracked, importer = self._ref(path) in tracked, imports.of_rules(path)
                    documents = reread(copy / path, path, named=is_tracked, imported_by=importer)
                    if documents := words.applied(documents):
                        found[path] = [replace(each, ref=self._ref(path)) for each in documents]
                        faults[path] = unread_part(documents)
                except NotARecord:
                    continue
                except Unreadable as error:
                    faults[path] = error.reason
        for path, fault in faults.items():
            if fault and path not in quiet and (found.get(path) or self._is_expected(path, tracked)):
                self._add_gap(path, fault)
        return found

    def _is_expected(self, path: str, tracked: Collection[str]) -> bool:
        """Return whether a file should hold decisions, so that it must not go unread."""
        return self._ref(path) in tracked or (is_found_below(path) and is_meant_as_record(path))

    def _add_gap(self, path: str, reason: str) -> None:
        self.gaps.append(Skipped(printable_ref(path), reason))

    def _ref(self, path: str) -> str:
        return self._tree.keyed(self._tree.ref(self.root / path))


def _is_within(path: str, folders: Collection[str]) -> bool:
    return not folders or any(PurePosixPath(path).is_relative_to(each) for each in folders)
