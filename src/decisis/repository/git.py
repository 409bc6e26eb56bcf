"""Questions for git. None of them changes the repository, or runs a hook."""

import io
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from decisis.records.errors import InputError, cause


class Blob(NamedTuple):
    path: str
    id: str
    size: int
    is_link: bool


def run(folder: Path, *arguments: str, given: str = "") -> bytes:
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
    """The one line that git answers, or None if it has none."""
    try:
        return os.fsdecode(run(folder, *arguments)).strip() or None
    except InputError:
        return None


def listed(folder: Path, *arguments: str) -> list[str]:
    """For a command with `-z`."""
    return [each for each in os.fsdecode(run(folder, *arguments)).split("\0") if each]


def root_of(folder: Path) -> Path:
    return Path(os.fsdecode(run(folder, "rev-parse", "--show-toplevel")).strip()).resolve()


def commit_of(root: Path, name: str) -> str | None:
    return (
        None if "\0" in name else ask(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    )


def known_commit(root: Path, name: str) -> str:
    if commit := commit_of(root, name):
        return commit
    raise InputError(f"Git does not know the commit {name!r}; in a shallow clone, fetch it first.")


def renames(root: Path, *commits: str) -> dict[str, str]:
    """Each old path's new one. With one commit, up to the working tree."""
    fields = listed(root, "diff", "--name-status", "--find-renames", "--diff-filter=R", "-z", *commits, "--")
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def tree(root: Path, commit: str) -> Iterator[Blob]:
    for line in listed(root, "ls-tree", "-rlz", "--full-tree", commit):
        facts, _, path = line.partition("\t")
        mode, _, blob, size = facts.split()
        if size.isdigit() and not {"..", ".git", ""}.intersection(path.replace("\\", "/").split("/")):
            yield Blob(path, blob, int(size), mode == "120000")


def contents(root: Path, blobs: Iterable[Blob]) -> dict[str, bytes]:
    """By path. A link has its target's bytes if that is among them, so that none leads out of the commit."""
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
    for path, body in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(body)
