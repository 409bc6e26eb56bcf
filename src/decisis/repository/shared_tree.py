"""Handles one repository's files in a ledger that many repositories share.

Such a ledger has no branches. It names each file `repository::path`, and takes files only as the default
branch has committed them; otherwise two checkouts would keep overwriting each other.
"""

import os
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from decisis import config
from decisis.readers.decoding import Unreadable
from decisis.records.documents import Document, Edge, Problem, Skipped
from decisis.records.progress import Progress
from decisis.repository import checkout, git
from decisis.repository.material import Material
from decisis.repository.moves import marked
from decisis.repository.statuses import Statuses, TeamWords
from decisis.repository.survey import Surveyor, printable_ref
from decisis.repository.working_tree import WorkingTree
from decisis.store.database import Unusable
from decisis.store.index.followed import Followed
from decisis.store.index.places import Places
from decisis.store.index.tracked_files import Survey, TrackedFile
from decisis.store.stamps import ABSENT, LISTED
from decisis.store.store import Store

_MARK = "::"


def split(ref: str) -> tuple[str, str]:
    """Return the repository and the path in a shared ledger's name for a file."""
    repository, _, path = ref.partition(_MARK)
    return repository, path


def renamed(document: Document, rename: Callable[[str], str]) -> Document:
    """Return the document with its refs and its globs renamed."""
    moved_from = document.moved_from and rename(document.moved_from)
    return replace(
        document, ref=rename(document.ref), paths=tuple(map(rename, document.paths)), moved_from=moved_from
    )


def _path(ref: str) -> str:
    return split(ref)[1]


def _renamed_file(file: TrackedFile, rename: Callable[[str], str]) -> TrackedFile:
    return file._replace(documents=[renamed(each, rename) for each in file.documents])


def _committed_statuses(root: Path, words: TeamWords) -> Statuses:
    """Return a team's words for statuses as they are committed, since they are part of what files mean."""
    if not git.commit_of(root, "HEAD"):
        return words.read()
    with suppress(Unreadable), tempfile.TemporaryDirectory() as scratch:
        Path(scratch, config.FILE).write_bytes(checkout.stored_bytes(root, words.ref, "HEAD"))
        return config.team_statuses(Path(scratch))
    return {}


class SharedTree(WorkingTree):
    """The working tree of a repository whose ledger is in PostgreSQL."""

    _may_share = False
    """Whether this call has found the checkout fit to give the ledger its files."""
    _last_tried: str | None = None

    def __init__(self, root: Path, progress: Progress, words: TeamWords) -> None:
        super().__init__(root, progress, words._replace(read=partial(_committed_statuses, root, words)))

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

    def gather(self, paths: Iterable[str | os.PathLike[str]], *, tracked_only: bool = False) -> Material:
        """Read files and folders, naming each document with this repository."""
        material = super().gather(paths, tracked_only=tracked_only)
        documents = [renamed(each, self.keyed) for each in material.documents]
        return replace(material, documents=documents, folders=list(map(self.keyed, material.folders)))

    def survey(self, followed: Followed, known: Mapping[str, TrackedFile]) -> Survey:
        """Return the files that the ledger holds, with this repository's read again if they may be shared."""
        refs = Places(followed.tracks).refs
        repositories = {split(ref)[0] for ref in (*refs, *followed.folders)}
        files = {ref: file for ref, file in known.items() if split(ref)[0] in repositories}
        if self._may_share:
            others = {ref: file for ref, file in files.items() if self.own(ref) is None}
            files = others | self._committed(followed, known)
        return Survey({ref: TrackedFile(ABSENT, []) for ref in refs} | files, {})

    def _committed(self, followed: Followed, known: Mapping[str, TrackedFile]) -> dict[str, TrackedFile]:
        """Return this repository's files. One that is not committed as it is stays as the ledger has it."""
        own = {path: _renamed_file(file, _path) for ref, file in known.items() if (path := self.own(ref))}
        tracks = self.own_tracks(Places(followed.tracks).last.values())
        found = Surveyor(self.root, self.ref, self.words, own).survey(tracks, self.folders(followed)).files
        refs = {track.ref for track in tracks}
        has_commit = git.commit_of(self.root, "HEAD")
        uncommitted = (
            set(map(printable_ref, checkout.changed_since(self.root, "HEAD"))) if has_commit else set()
        )
        # Stamps mean nothing on another machine.
        files = {
            path: file if file.stamp == ABSENT else file._replace(stamp=LISTED)
            for path, file in found.items()
            if path not in uncommitted and (file.documents or file.error or path in refs)
        }
        files |= {path: own[path] for path in uncommitted & own.keys()}
        return {self.keyed(path): _renamed_file(file, self.keyed) for path, file in files.items()}

    def links(self, documents: Sequence[Document]) -> tuple[list[Edge], list[Problem]]:
        """Resolve each repository's links by themselves, since each has its own ADR 7."""
        by_repository, edges, problems = defaultdict(list), [], []
        for document in documents:
            by_repository[split(document.ref)[0]].append(renamed(document, _path))
        for repository, own in by_repository.items():
            (found, wrong), key = super().links(own), repository + _MARK
            edges += [replace(each, source=key + each.source, target=key + each.target) for each in found]
            problems += [replace(each, ref=key + each.ref) for each in wrong]
        return edges, problems

    def keep_current(self, store: Store) -> None:
        """Store this repository's files if the checkout is at a later commit of the default branch."""
        self._may_share = False
        if not (self.root / ".git").exists() or not store.index.log.follows_any():
            return
        head, (last, _) = git.commit_of(self.root, "HEAD"), store.last_stored_commit(self.name) or ("", 0)
        if head and head not in (last, self._last_tried):
            self._last_tried = head
            # A clone of one branch cannot tell whether that is the default one.
            if not self._known_default() and git.ask(self.root, "remote"):
                return
            try:
                self.sync_files(store)
            except Unusable as error:  # A member may have the right to read, and no more.
                self._progress.notice(f"This checkout's newer files were not stored. {error}")

    def sync_files(self, store: Store, documents: Sequence[Document] | None = None) -> str | None:
        """Store this repository's files, or return why it may not share them or the `documents`."""
        if documents is None and not self._follows_any(store):
            return None
        tracked = [ref for ref in Places(store.index.log.followed().tracks).refs if self.own(ref)]
        if why := self.refusal([*sorted(tracked), *(document.ref for document in documents or ())]):
            return why
        with store.writing():
            head, _, at = (git.ask(self.root, "log", "-1", "--format=%H %ct") or " 0").partition(" ")
            if (last := store.last_stored_commit(self.name)) and self._is_behind(head, int(at), *last):
                return f"The ledger has the files of a later commit of {self.name}; pull first."
            self._may_share = True
            store.put({}, {})
            store.record_stored_commit(self.name, head, min(int(at), int(time.time())))
        return None

    def outside_ledger(self, store: Store) -> Material:
        """Read the records and rules that this checkout has added or changed, and the ledger lacks."""
        if self.is_remote or not self._follows_any(store):
            return super().outside_ledger(store)
        material, stored = Material(), store.index.tracked_files.all()
        for path, file in self._changed_here(store).items():
            ref, documents = self.keyed(path), [renamed(each, self.keyed) for each in file.documents]
            known = stored.get(ref)
            if known and known.stamp != ABSENT and marked(known.documents, {}) == marked(documents, {}):
                continue
            material.documents += documents
            material.unread += [Skipped(ref, file.error)] if file.error else []
        return material

    def _changed_here(self, store: Store) -> dict[str, TrackedFile]:
        """Read the followed files that have changed here since the ledger took them."""
        followed = store.index.log.followed()
        tracks, folders = self.own_tracks(Places(followed.tracks).last.values()), self.folders(followed)
        last, _ = store.last_stored_commit(self.name) or ("", 0)
        default = self._known_default()
        # A checkout that is behind the ledger must not pass its older files off as changes.
        others = filter(None, (last, default and f"origin/{default}", default))
        fork = next(filter(None, (git.ask(self.root, "merge-base", "HEAD", each) for each in others)), None)
        surveyor = Surveyor(self.root, self.ref, self.words, {})
        if not fork:
            return {
                ref: file
                for ref, file in surveyor.survey(tracks, folders).files.items()
                if file.stamp != ABSENT
            }
        return surveyor.among(checkout.changed_since(self.root, fork), tracks, folders)

    def _follows_any(self, store: Store) -> bool:
        if not store.index.log.follows_any():
            return False
        followed = store.index.log.followed()
        return any(self.own(ref) for ref in (*followed.folders, *(track.ref for track in followed.tracks)))

    def _is_behind(self, head: str, at: int, last: str, last_at: int) -> bool:
        """Return whether `head` is older than the commit that the ledger last took files from.

        Where a shallow or rewritten history cannot tell, the commits' times do.
        """
        common = git.ask(self.root, "merge-base", head, last) if head and last else None
        return head != last and (common == head or (common != last and at < last_at))

    def refusal(self, refs: Sequence[str]) -> str | None:
        """Return why these files are not the default branch's. Before the first commit, none can differ."""
        head = git.commit_of(self.root, "HEAD")
        return self._differences(head, [split(ref)[1] for ref in refs]) if head else None

    def _differences(self, head: str, paths: list[str]) -> str | None:
        current = git.ask(self.root, "symbolic-ref", "--short", "HEAD")
        default = self._known_default() or current or "main"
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

    def _known_default(self) -> str | None:
        """Return the name of the default branch, if a setting, the remote or a usual name shows it."""
        remote = git.ask(self.root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        if named := os.environ.get("DECISIS_DEFAULT_BRANCH") or (remote or "").removeprefix("origin/"):
            return named
        usual = ("origin/main", "origin/master", "main", "master", "trunk")
        found = next((each for each in usual if git.commit_of(self.root, each)), None)
        return found and found.removeprefix("origin/")
