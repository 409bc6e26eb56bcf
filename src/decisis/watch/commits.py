"""The same paths, read from a git commit and from the working tree."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from decisis.readers.system.inputs import STDIN, SUFFIXES, Reader, Reading
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_MANIFEST_BYTES
from decisis.records.shares import Options, Share
from decisis.tracking import Tracker


def read_both(
    tracker: Tracker, paths: Sequence[Path], base: str, options: Options
) -> tuple[Reading, Reading]:
    """A base that cannot be read counts as empty, since the change may be what mends it."""
    if any(str(path) == STDIN for path in paths):
        raise InputError("Standard input has no earlier version; name files that git tracks.")
    head = Reader(tracker.root, tracker.ref, options, ()).read(paths)
    root = Path(_git(Path.cwd(), "rev-parse", "--show-toplevel").decode().strip()).resolve()
    try:
        commit = (
            _git(root, "rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").decode().strip()
        )
    except InputError as error:
        raise InputError(
            f"Git does not know the commit {base!r}; in a shallow clone, fetch it first."
        ) from error
    inside = [_inside(path, root) for path in paths]
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch).resolve()
        _check_out(root, commit, inside, old)
        files = [
            old / _inside(path, root) if path.resolve().is_relative_to(root) else path
            for path in options.env_files
        ]

        def ref(path: Path) -> str:
            return tracker.ref(root / path.relative_to(old) if path.is_relative_to(old) else path)

        before, warnings = Reading(Share()), []
        try:
            if present := [old / path for path in inside if (old / path).exists()]:
                before = Reader(old, ref, replace(options, env_files=files), ()).read(present)
        except InputError as error:
            reason = str(error).replace(f"{old}/", "").removesuffix(" Nothing was changed.")
            warnings.append(f"Everything counts as new, because of the base: {reason}")
    return replace(before, warnings=warnings), head


def _inside(path: Path, root: Path) -> Path:
    if not path.resolve().is_relative_to(root):
        raise InputError(f"{path} is outside the git repository, so it has no earlier version.")
    return path.resolve().relative_to(root)


def _check_out(root: Path, commit: str, paths: Sequence[Path], into: Path) -> None:
    """Only what a reader could want. No filter, hook or link of that commit is run or followed."""
    wanted = {}
    for line in filter(
        None, _git(root, "ls-tree", "-rlz", commit).decode(errors="surrogateescape").split("\0")
    ):
        facts, _, name = line.partition("\t")
        (mode, _, blob, size), path = facts.split(), Path(name)
        asked_for = path in paths or (
            path.suffix.lower() in SUFFIXES and any(map(path.is_relative_to, paths))
        )
        is_file = mode.startswith("100") and int(size) <= MAX_MANIFEST_BYTES and ".." not in path.parts
        if is_file and (asked_for or _may_be_included(path)):
            wanted[path] = blob, int(size)
    bodies, at = (
        _git(root, "cat-file", "--batch", given="".join(f"{blob}\n" for blob, _ in wanted.values())),
        0,
    )
    contents = {}
    for path, (_, length) in wanted.items():
        start = bodies.index(b"\n", at) + 1
        contents[path], at = bodies[start : start + length], start + length + 1
    # An ignored `.env` is the same for both sides.
    ignored = _git(root, "ls-files", "-oiz", "--exclude-standard", "--directory").decode(
        errors="surrogateescape"
    )
    for path in map(Path, filter(None, ignored.split("\0"))):
        if "env" in path.name.lower() and (root / path).is_file():
            contents.setdefault(path, (root / path).read_bytes())
    for path, body in contents.items():
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        (into / path).write_bytes(body)


def _may_be_included(path: Path) -> bool:
    return (
        path.suffix.lower() in (".yaml", ".yml", ".conf", ".properties") or "env" in path.as_posix().lower()
    )


def _git(folder: Path, *arguments: str, given: str = "") -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, input=given.encode(), capture_output=True, check=False
        )
    except OSError as error:
        raise InputError(f"Git could not be run: {cause(error)}.") from error
    if done.returncode:
        raise InputError(
            f"Git failed: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}"
        )
    return done.stdout
