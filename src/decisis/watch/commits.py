"""The same paths, read from a git commit and from the working tree."""

import io
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from decisis.readers.system.folders import SUFFIXES
from decisis.readers.system.inputs import Reader, Reading
from decisis.readers.system.streams import STDIN
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_MANIFEST_BYTES
from decisis.records.shares import Options, Share
from decisis.tracking import Tracker

_LINK = "120000"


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

        before = Reading(Share())
        warnings = [
            f"{path} is not in {base}, so all of it counts as new."
            for path in inside
            if not (old / path).exists()
        ]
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
    """Only what a reader could want. No filter or hook is run, and no link leads out of the commit."""
    files, links = dict[Path, str](), dict[Path, str]()
    for line in _listed(root, "ls-tree", "-rlz", commit):
        facts, _, name = line.partition("\t")
        (mode, _, blob, size), path = facts.split(), Path(name)
        asked_for = path in paths or (
            path.suffix.lower() in SUFFIXES and any(map(path.is_relative_to, paths))
        )
        if (
            size.isdigit()
            and int(size) <= MAX_MANIFEST_BYTES
            and ".." not in path.parts
            and (asked_for or _may_be_included(path))
        ):
            (links if mode == _LINK else files)[path] = blob
    contents = _blobs(root, files)
    for path, target in _blobs(root, links).items():
        if (body := contents.get(Path(os.path.normpath(path.parent / os.fsdecode(target))))) is not None:
            contents[path] = body
    # An ignored `.env` is the same for both sides.
    for path in map(Path, _listed(root, "ls-files", "-oiz", "--exclude-standard", "--directory")):
        if "env" in path.name.lower() and (root / path).is_file():
            contents.setdefault(path, (root / path).read_bytes())
    for path, body in contents.items():
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        (into / path).write_bytes(body)


def _listed(root: Path, *arguments: str) -> list[str]:
    return [each for each in os.fsdecode(_git(root, *arguments)).split("\0") if each]


def _blobs(root: Path, wanted: dict[Path, str]) -> dict[Path, bytes]:
    stream = io.BytesIO(
        _git(root, "cat-file", "--batch", given="".join(f"{each}\n" for each in wanted.values()))
    )
    return {path: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for path in wanted}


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
