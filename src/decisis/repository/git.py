"""Asks git about a repository. Nothing here changes the repository or runs a hook."""

import io
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from decisis.records.errors import InputError, cause


class Blob(NamedTuple):
    """One file of a commit."""

    path: str
    id: str
    size: int
    is_link: bool


def run(folder: Path, *arguments: str, given: str = "") -> bytes:
    """Run git with `given` as its input, and return its output. Raises InputError if it fails."""
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=given.encode(), capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"Git could not be run: {cause(error)}.") from error
    if done.returncode:
        raise InputError(
            f"Git failed: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}"
        )
    return done.stdout


def ask(folder: Path, *arguments: str) -> str | None:
    """Return the one line that git answers, or None if it fails or says nothing."""
    try:
        return os.fsdecode(run(folder, *arguments)).strip() or None
    except InputError:
        return None


def listed(folder: Path, *arguments: str) -> list[str]:
    """Return the items that a git command with `-z` prints."""
    return [each for each in os.fsdecode(run(folder, *arguments)).split("\0") if each]


def root_of(folder: Path) -> Path:
    """Return the root of the repository that holds the folder. Raises InputError outside one."""
    return Path(os.fsdecode(run(folder, "rev-parse", "--show-toplevel")).strip()).resolve()


def commit_of(root: Path, name: str) -> str | None:
    """Return the id of the commit that a name stands for, or None."""
    return (
        None if "\0" in name else ask(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    )


def known_commit(root: Path, name: str) -> str:
    """Return the id of the commit that a name stands for. Raises InputError."""
    if commit := commit_of(root, name):
        return commit
    raise InputError(f"Git does not know the commit {name!r}", remedy="in a shallow clone, fetch it first.")


def renames(root: Path, *commits: str) -> dict[str, str]:
    """Return each renamed file's new path by its old one: between two commits, or since one."""
    fields = listed(root, "diff", "--name-status", "--find-renames", "--diff-filter=R", "-z", *commits, "--")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def tree(root: Path, commit: str) -> Iterator[Blob]:
    """Yield the files of a commit, but for any whose path could lead out of a folder."""
    for line in listed(root, "ls-tree", "-rlz", "--full-tree", commit):
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        if size.isdigit() and not {"..", ".git", ""}.intersection(path.replace("\\", "/").split("/")):
            yield Blob(path, blob, int(size), mode == "120000")


def contents(root: Path, blobs: Iterable[Blob]) -> dict[str, bytes]:
    """Return the bytes of the blobs, by path.

    A link has its target's bytes if that is among them, and is left out otherwise, so that none leads out of
    the commit.
    """
    wanted = list(blobs)
    stream = io.BytesIO(run(root, "cat-file", "--batch", given="".join(f"{each.id}\n" for each in wanted)))
    read = {each: stream.read(int(stream.readline().split()[2]) + 1)[:-1] for each in wanted}
    files = {each.path: body for each, body in read.items() if not each.is_link}
    for link in (each for each in wanted if each.is_link):
        target = Path(os.path.normpath(Path(link.path).parent / os.fsdecode(read[link]))).as_posix()
        if target in files:
            files[link.path] = files[target]
    return files


def write_out(files: Mapping[str, bytes], folder: Path) -> None:
    """Write the files below a folder."""
    for path, body in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(body)
