"""Reads the same paths from a git commit and from the working tree, for `preview`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from decisis.records.errors import InputError
from decisis.records.limits import MAX_MANIFEST_BYTES
from decisis.records.system.shares import Options, Share
from decisis.repository import git
from decisis.repository.working_tree import WorkingTree
from decisis.system.readers.folders import SUFFIXES
from decisis.system.readers.inputs import Reader, SourceReading
from decisis.system.readers.nodes import BrokenInput
from decisis.system.readers.streams import STDIN


def read_both(
    working_tree: WorkingTree, paths: Sequence[Path], base: str, options: Options
) -> tuple[SourceReading, SourceReading]:
    """Return the readings of the paths at the commit `base` and in the working tree. Raises InputError.

    A base that cannot be read counts as empty, with a warning, since the change may be what mends it.
    """
    if any(str(path) == STDIN for path in paths):
        raise InputError("Standard input has no earlier version", remedy="name files that git tracks.")
    head = Reader(working_tree.root, working_tree.ref, options, ()).read(paths)
    root = git.root_of(Path.cwd())
    commit = git.known_commit(root, base)
    inside = [_relative_to_repository(path, root) for path in paths]
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch).resolve()
        _check_out(root, commit, inside, old)
        files = [
            old / _relative_to_repository(path, root) if path.resolve().is_relative_to(root) else path
            for path in options.env_files
        ]

        def ref(path: Path) -> str:
            return working_tree.ref(root / path.relative_to(old) if path.is_relative_to(old) else path)

        before = SourceReading(Share())
        warnings = [
            f"{path} is not in {base}, so all of it counts as new."
            for path in inside
            if not (old / path).exists()
        ]
        try:
            if present := [old / path for path in inside if (old / path).exists()]:
                before = Reader(old, ref, replace(options, env_files=files), ()).read(present)
        except InputError as error:
            reason = (error.fault if isinstance(error, BrokenInput) else str(error)).replace(f"{old}/", "")
            warnings.append(f"Everything counts as new, because of the base: {reason}")
    return replace(before, warnings=warnings), head


def _relative_to_repository(path: Path, root: Path) -> Path:
    if not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is outside the git repository, so it has no earlier version.")
    return path.resolve().relative_to(root)


def _check_out(root: Path, commit: str, paths: Sequence[Path], into: Path) -> None:
    """Write the commit's files that a reader could need into a folder.

    No git filter or hook is run, and no link leads out of the commit.
    """

    def is_wanted(path: Path) -> bool:
        below = path.suffix.lower() in SUFFIXES and any(map(path.is_relative_to, paths))
        return path in paths or below or _may_be_included(path)

    blobs = (each for each in git.tree(root, commit) if each.size <= MAX_MANIFEST_BYTES)
    contents = git.contents(root, (each for each in blobs if is_wanted(Path(each.path))))
    # An ignored `.env` is in no commit, so the working tree's copy serves for both sides.
    for name in git.listed(root, "ls-files", "-oiz", "--exclude-standard", "--directory"):
        if "env" in Path(name).name.lower() and (root / name).is_file():
            contents.setdefault(name, (root / name).read_bytes())
    git.write_out(contents, into)


def _may_be_included(path: Path) -> bool:
    """Return whether a manifest could refer to this file, as Compose does with `include` or `env_file`."""
    return (
        path.suffix.lower() in (".yaml", ".yml", ".conf", ".properties") or "env" in path.as_posix().lower()
    )
