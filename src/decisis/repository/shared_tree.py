"""Handles one repository's files in a ledger that many repositories share.

Such a ledger has no branches. It names each file `repository::path`, and takes files only as the default
branch has committed them; otherwise two checkouts would keep overwriting each other.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from decisis.records.documents import Document, Edge, Problem
from decisis.records.events import Track
from decisis.repository import git
from decisis.repository.working_tree import Material, WorkingTree, read_tracked
from decisis.store.index.tracked_files import Places, TrackedFile
from decisis.store.stamps import ABSENT
from decisis.store.store import Store

_MARK = "::"


def split(ref: str) -> tuple[str, str]:
    """Return the repository and the path in a shared ledger's name for a file."""
    repository, _, path = ref.partition(_MARK)
    return repository, path


def renamed(document: Document, rename: Callable[[str], str]) -> Document:
    """Return the document with its ref and its globs renamed."""
    return replace(document, ref=rename(document.ref), paths=tuple(map(rename, document.paths)))


class SharedTree(WorkingTree):
    """The working tree of a repository whose ledger is in PostgreSQL."""

    _cleared = frozenset[str]()

    @cached_property
    def name(self) -> str:
        """The repository's name: the last two parts of its remote's path, alike over SSH and HTTPS."""
        remote = git.ask(self.root, "remote", "get-url", "origin") or ""
        path = re.sub(r"^(?:[\w+.-]+://[^/]*|[^/]*:)", "", remote).strip("/").removesuffix(".git")
        # A worktree has a folder of its own, but shares this one.
        shared = Path(
            git.ask(self.root, "rev-parse", "--path-format=absolute", "--git-common-dir") or self.root
        )
        folder = shared.parent.name if shared.name == ".git" else self.root.name
        name = os.environ.get("DECISIS_REPOSITORY") or "/".join(path.lower().split("/")[-2:]) or folder
        return name.replace(":", "-")

    def keyed(self, ref: str) -> str:
        """Return the ref with this repository's name in front."""
        return f"{self.name}{_MARK}{ref}"

    def own(self, ref: str) -> str | None:
        """Return the ref without this repository's name, or None for another repository's file."""
        repository, path = split(ref)
        return path if repository == self.name else None

    def gather(self, paths: Iterable[str | os.PathLike[str]]) -> Material:
        """Read files and folders, naming each document with this repository."""
        material = super().gather(paths)
        return replace(material, documents=[renamed(each, self.keyed) for each in material.documents])

    def stamp(self, ref: str) -> str:
        """Return ABSENT for a file that is gone, and one fixed stamp for any other.

        A shared ledger never looks for changed files. It is handed them by `sync_files`.
        """
        path = self.own(ref)
        return ABSENT if path is not None and not (self.root / path).exists() else "taken"

    def read(self, ref: str) -> TrackedFile:
        """Read a file if it was last found to be the default branch's, and else take it as absent."""
        if ref not in self._cleared:
            return TrackedFile(ABSENT)
        reading = read_tracked(self.root, split(ref)[1], self.stamp(ref))
        return reading._replace(documents=[renamed(each, self.keyed) for each in reading.documents])

    def _documents(self, path: Path) -> list[Document]:
        return [renamed(each, self.keyed) for each in super()._documents(path)]

    def links(self, documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
        """Resolve each repository's links by themselves, since each has its own ADR 7."""
        by_repository, edges, problems = defaultdict(list), [], []
        for document in documents:
            by_repository[split(document.ref)[0]].append(renamed(document, lambda ref: split(ref)[1]))
        for repository, own in by_repository.items():
            (found, wrong), key = super().links(own), repository + _MARK
            edges += [replace(each, source=key + each.source, target=key + each.target) for each in found]
            problems += [replace(each, ref=key + each.ref) for each in wrong]
        return edges, problems

    def moves(self, places: Places, last_read: Sequence[Document]) -> list[Track]:
        """Return the events for moved files, but only once the default branch has them."""
        tracks = super().moves(places, last_read)
        return [] if tracks and self.refusal([track.ref for track in tracks]) else tracks

    def sync_files(self, store: Store, documents: Sequence[Document] = ()) -> str | None:
        """Store this repository's tracked files, or return why this checkout may not."""
        tracked = [ref for ref in store.index.tracked_files.stamps() if self.own(ref) is not None]
        if not tracked and not documents:
            return None
        if why := self.refusal([*tracked, *(document.ref for document in documents)]):
            return why
        with store.writing():
            head, _, at = (git.ask(self.root, "log", "-1", "--format=%H %ct") or " 0").partition(" ")
            if (last := store.last_stored_commit(self.name)) and self._is_behind(head, int(at), *last):
                return f"The ledger has the files of a later commit of {self.name}; pull first."
            store.record_stored_commit(self.name, head, min(int(at), int(time.time())))
            store.put({}, {ref: self.read(ref) for ref in tracked})
        return None

    def _is_behind(self, head: str, at: int, last: str, last_at: int) -> bool:
        """Return whether `head` is older than the commit that the ledger last took files from.

        Where a shallow or rewritten history cannot tell, the commits' times do.
        """
        common = git.ask(self.root, "merge-base", head, last) if head and last else None
        return head != last and (common == head or (common != last and at < last_at))

    def refusal(self, refs: Sequence[str]) -> str | None:
        """Return why these files are not the default branch's, or else allow `read` to take them.

        Before the first commit, there is no branch to differ from.
        """
        head = git.commit_of(self.root, "HEAD")
        why = self._differences(head, [split(ref)[1] for ref in refs]) if head else None
        self._cleared = frozenset(() if why else refs)
        return why

    def _differences(self, head: str, paths: list[str]) -> str | None:
        default = self._default_branch()
        current = git.ask(self.root, "symbolic-ref", "--short", "HEAD")
        rule = f"A shared ledger takes files only from the default branch ({default})"
        if current != default and head != git.commit_of(self.root, f"origin/{default}"):
            return f"{rule}; on a branch, use `decisis check --base {default}`."
        changed = set(
            git.listed(self.root, "diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD")
        )
        committed = set(git.listed(self.root, "ls-files", "-z"))
        for path in paths:
            if path in changed or (path not in committed and (self.root / path).exists()):
                return f"{rule}, and {path} is not as committed there; commit it first."
        return None

    def _default_branch(self) -> str:
        remote = git.ask(self.root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        if named := os.environ.get("DECISIS_DEFAULT_BRANCH") or (remote or "").removeprefix("origin/"):
            return named
        usual = ("origin/main", "origin/master", "main", "master", "trunk")
        found = next((each for each in usual if git.commit_of(self.root, each)), None)
        return (found or git.ask(self.root, "symbolic-ref", "--short", "HEAD") or "main").removeprefix(
            "origin/"
        )
