"""Reads from git what some files held on earlier days, through renames and merges."""

import io
import os
import posixpath
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.records.documents import Document
from decisis.repository import git
from decisis.repository.rereading import reread

# A partial clone would fetch what it lacks, and a look-up must not use the network.
_LOCAL = ("-c", "protocol.allow=never", "--literal-pathspecs")
_LOG = ("log", "--format=%x01%H %as %P", "--topo-order", "--diff-merges=first-parent")
_RAW = ("--raw", "-z", "--no-abbrev", "--root", "--no-renames", "--no-follow", "--no-show-signature")
_PATHS_AT_ONCE = 300


class Version(NamedTuple):
    """A file as one commit left it."""

    day: date
    path: str
    blob: str | None
    """None if the commit removed the file."""
    is_cut: bool = False
    """Whether a shallow clone lacks what came before, so that the file may be older."""


class _Change(NamedTuple):
    commit: str
    parents: int
    day: date
    old: str | None
    new: str | None


class PastFiles:
    """The committed versions of some files below a folder. Outside a repository, they have none."""

    def __init__(self, folder: Path, refs: Collection[str], imported: Collection[str] = ()) -> None:
        """Ask git about all the files at once. The `imported` ones hold rules. Raises InputError."""
        self.versions: dict[str, list[Version]] = {}
        """Each file's versions by its ref, the oldest first."""
        self.head_day = date.min
        """The day of the commit that is checked out."""
        self._blobs: dict[str, bytes] = {}
        self._read: dict[Version, list[Document] | None] = {}
        self._of_rules: set[Version] = set()
        if not refs or not (head := git.ask(folder, "log", "-1", "--format=%as", "--no-show-signature")):
            return
        self.head_day, root = date.fromisoformat(head), git.root_of(folder)
        prefix = Path(os.path.relpath(folder.resolve(), root)).as_posix()
        paths = {ref: posixpath.normpath(posixpath.join(prefix, ref)) for ref in refs}
        self.versions = _versions(root, {ref: path for ref, path in paths.items() if _is_inside(path)})
        self._of_rules = {version for ref in imported for version in self.versions.get(ref, ())}
        self._blobs = _blobs(root, {each.blob for all in self.versions.values() for each in all if each.blob})

    def documents(self, version: Version) -> list[Document] | None:
        """Return what a version holds, or None if it cannot be read."""
        if version not in self._read:
            self._read[version] = self._parse(version)
        return self._read[version]

    def _parse(self, version: Version) -> list[Document] | None:
        if version.blob is None:
            return []
        if version.blob not in self._blobs:
            return None
        with tempfile.TemporaryDirectory() as folder:
            git.write_out({version.path: self._blobs[version.blob]}, Path(folder))
            try:
                importer = version.path if version in self._of_rules else None
                return reread(Path(folder, version.path), version.path, named=True, imported_by=importer)
            except NotARecord:
                return []
            except Unreadable:
                return None


def _is_inside(path: str) -> bool:
    return not {"..", ".git", ""}.intersection(path.replace("\\", "/").split("/"))


def _versions(root: Path, paths: dict[str, str]) -> dict[str, list[Version]]:
    """Return the versions of each ref. Each round goes back to the names that the files had before."""
    is_shallow = git.ask(root, "rev-parse", "--is-shallow-repository") == "true"
    found: dict[str, list[Version]] = defaultdict(list)
    wanted: dict[str, tuple[str, str | None]] = {ref: (path, None) for ref, path in paths.items()}
    seen = set()
    while wanted:
        changes, added = _changes(root, sorted({path for path, _ in wanted.values()})), {}
        for ref, (path, renamed_in) in wanted.items():
            line = list(_line_of(changes[path], renamed_in))
            found[ref] += [Version(c.day, path, c.new, is_shallow and not c.parents) for c in line]
            if line and line[-1].parents and (ref, path, line[-1].commit) not in seen:
                seen.add((ref, path, line[-1].commit))
                added[ref] = (line[-1].commit, path)
        old_names = _old_names(root, {commit for commit, _ in added.values()})
        wanted = {ref: (old_names[place], place[0]) for ref, place in added.items() if place in old_names}
    return {ref: list(_in_order(versions[::-1])) for ref, versions in found.items()}


def _changes(root: Path, paths: Sequence[str]) -> dict[str, list[_Change]]:
    """Return the changes to each path, the newest first. A link has none, since its blob is not its text."""
    found: dict[str, list[_Change]] = defaultdict(list)
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        fields = iter(git.listed(root, *_LOCAL, *_LOG, *_RAW, "--", *paths[start : start + _PATHS_AT_ONCE]))
        for field in fields:
            if field.startswith("\x01"):
                commit, day, *parents = field[1:].split()
                continue
            _, mode, old, new, status = field.split()
            path = next(fields)
            if mode.startswith(("100", "000")):
                blobs = None if status == "A" else old, None if status == "D" else new
                found[path].append(_Change(commit, len(parents), date.fromisoformat(day), *blobs))
    return found


def _line_of(changes: list[_Change], renamed_in: str | None) -> Iterator[_Change]:
    """Yield the changes that led to the newest, or to a rename, leaving out those of other branches."""
    at = next((n for n, each in enumerate(changes) if renamed_in in (None, each.commit)), None)
    if at is None:
        return
    blob, at = (changes[at].old, at + 1) if renamed_in else (changes[at].new, at)
    while made := [n for n in range(at, len(changes)) if changes[n].new == blob]:
        # A merge repeats the change of the commit that it brings in.
        at = next((n for n in made if changes[n].parents < 2), made[0])
        yield changes[at]
        blob, at = changes[at].old, at + 1


def _old_names(root: Path, commits: Collection[str]) -> dict[tuple[str, str], str]:
    """Return the old path of each file that the commits renamed, by the commit and the new path."""
    if not commits:
        return {}
    renames = ("diff-tree", "--stdin", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
    output = git.run(root, *_LOCAL, *renames, given="".join(f"{each}\n" for each in commits))
    fields, found, commit = filter(None, os.fsdecode(output).split("\0")), {}, ""
    for field in fields:
        if field in commits:
            commit = field
        elif _is_inside((pair := (next(fields), next(fields)))[0]):
            found[commit, pair[1]] = pair[0]
    return found


def _in_order(versions: list[Version]) -> Iterator[Version]:
    """Yield the versions with days that never fall, though a rebased commit keeps an earlier one."""
    latest = date.min
    for version in versions:
        latest = max(latest, version.day)
        yield version._replace(day=latest)


def _blobs(root: Path, ids: Collection[str]) -> dict[str, bytes]:
    """Return the bytes of those blobs that the repository has."""
    given = "".join(f"{each}\n" for each in ids)
    stream, found = io.BytesIO(git.run(root, *_LOCAL, "cat-file", "--batch", given=given)), {}
    while header := stream.readline().split():
        if header[-1].isdigit():
            found[header[0].decode()] = stream.read(int(header[-1]) + 1)[:-1]
    return found
