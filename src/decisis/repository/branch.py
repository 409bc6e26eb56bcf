"""A base commit's records, and the records as they would be if the working tree were merged into it."""

import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from decisis.location import FOLDER
from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.file_names import is_agent_file, is_records_folder, markup_of
from decisis.readers.find_files import find_files, read_documents
from decisis.readers.minutes.read_minutes import read_minutes
from decisis.records.documents import Document
from decisis.records.errors import DecisisError
from decisis.records.events import Write
from decisis.records.limits import MAX_DOCUMENT_BYTES
from decisis.repository import git
from decisis.repository.working_tree import WorkingTree
from decisis.store.journal import decoded
from decisis.store.stamps import SHARED, journal_names


class Branch:
    """Nothing is merged for real, so the base may have moved on since the branch left it."""

    def __init__(self, working_tree: WorkingTree, base: str, *, untracked: bool) -> None:
        self._tree, self.root = working_tree, git.root_of(Path.cwd())
        self.gaps: list[str] = []
        """Why the check may be incomplete."""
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

    def _commit(self, base: str) -> str:
        if (
            not git.commit_of(self.root, base)
            and git.ask(self.root, "rev-parse", "--is-shallow-repository") == "true"
        ):
            raise DecisisError(
                f"This shallow clone lacks the commit {base!r}, so nothing was checked; fetch it first."
            )
        return git.known_commit(self.root, base)

    def _fork_from(self, commit: str) -> str | None:
        """A shallow clone hides a commit's parents from `merge-base`, but the commit still names them."""
        header = (git.ask(self.root, "cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
        # During a merge the working tree already holds the other side.
        merging = filter(None, [git.commit_of(self.root, "MERGE_HEAD")])
        found = git.ask(self.root, "merge-base", commit, "HEAD", *merging)
        return found or (commit if f"\nparent {commit}" in header else None)

    def journals(self, folder: Path) -> tuple[dict[str, Write], dict[str, Write]]:
        """A write that the branch once had and has removed was reverted."""
        prefix = (folder.relative_to(self.root) / SHARED).as_posix() + "/"
        blobs = (
            blob for path, blob in self._base.items() if path.startswith(prefix) and path.endswith(".json")
        )
        base = {
            path: decoded(body, f"{path} in the base")
            for path, body in git.contents(self.root, blobs).items()
        }
        names = (name for name in journal_names(folder) if name.startswith(f"{SHARED}/"))
        own = {
            prefix + Path(name).name: decoded((folder / name).read_bytes(), str(folder / name))
            for name in names
        }
        return base, {path: write for path, write in base.items() if path not in self._at_fork} | own

    def note_other_ledgers(self, folder: Path) -> None:
        changed = {
            path.partition(f"/{SHARED}/")[0] for path in self._changed if f"{FOLDER}/{SHARED}/" in path
        }
        for other in sorted(changed):
            if (self.root / other).is_dir() and self.root / other != folder:
                self.gaps.append(f"the ledger in {other} has changed too; check it with --ledger")

    def changes(self, tracked: Collection[str], within: Collection[str]) -> dict[str, list[Document]]:
        """The records in each file that the branch has changed. One that it removed has none."""
        wanted = sorted(path for path in self._changed if _may_be_a_record(path) and _is_within(path, within))
        present = [path for path in wanted if self._is_own_file(path, tracked)]
        found = self._read({path: self._merged(path) for path in present}, tracked, report=True)
        if self._is_guess and (unsure := found.keys() & self._base.keys()):
            self.gaps.append(
                f"this clone is too shallow to tell which side changed {min(unsure)}; fetch more"
            )
        removed = [] if self._is_guess else [path for path in wanted if not (self.root / path).exists()]
        gone: dict[str, list[Document]] = {self._in_base(path): [] for path in (*present, *removed)}
        return gone | {path: found.get(path, []) for path in present}

    def _in_base(self, path: str) -> str:
        """Either side may have renamed the file."""
        old = self._was_at.get(path, path)
        return self._moved_by_base.get(old, old)

    def base_documents(self, tracked: Collection[str], within: Collection[str]) -> dict[str, list[Document]]:
        blobs = [
            blob
            for path, blob in self._base.items()
            if _may_be_a_record(path) and _is_within(path, within) and blob.size <= MAX_DOCUMENT_BYTES
        ]
        links = {blob.path for blob in blobs if blob.is_link and self._ref(blob.path) not in tracked}
        files = {path: body for path, body in git.contents(self.root, blobs).items() if path not in links}
        return self._read(files, tracked, report=False)

    def is_in_base(self, path: str) -> bool:
        return path in self._base

    def _is_own_file(self, path: str, tracked: Collection[str]) -> bool:
        """CLAUDE.md is often a link to AGENTS.md. A link that leads out of the repository is not followed."""
        file = self.root / path
        followed = self._ref(path) in tracked and file.resolve().is_relative_to(self.root)
        return file.is_file() and (followed or not file.is_symlink())

    def _merged(self, path: str) -> bytes:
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
        self, files: Mapping[str, bytes], tracked: Collection[str], report: bool
    ) -> dict[str, list[Document]]:
        found = {}
        with tempfile.TemporaryDirectory() as scratch:
            (copy := Path(scratch) / self.root.name).mkdir()
            git.write_out(files, copy)
            paths = [file.relative_to(copy).as_posix() for file in find_files(copy)]
            for path in dict.fromkeys([*paths, *(each for each in files if self._ref(each) in tracked)]):
                named = self._ref(path) in tracked
                try:
                    if named or not read_minutes(copy / path, path, named=False):
                        documents = read_documents(copy / path, path, named=named)
                        found[path] = [replace(each, ref=self._ref(path)) for each in documents]
                except NotARecord:
                    continue
                except Unreadable as error:
                    expected = (
                        named or is_agent_file(path) or is_records_folder(str(PurePosixPath(path).parent))
                    )
                    self.gaps += [f"{path} could not be read: {error.reason}"] if report and expected else []
        return found

    def _ref(self, path: str) -> str:
        return self._tree.keyed(self._tree.ref(self.root / path))


def _may_be_a_record(path: str) -> bool:
    return bool(markup_of(path) or is_agent_file(path)) and path.isprintable()


def _is_within(path: str, folders: Collection[str]) -> bool:
    return not folders or any(PurePosixPath(path).is_relative_to(each) for each in folders)
