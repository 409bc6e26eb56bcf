"""Asks git what the working tree alone does not show: what is ignored, left out, moved or deleted.

Outside a repository every answer is empty. Paths are relative to the folder that is given.
"""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from decisis.readers.decoding import NotARecord, Unreadable
from decisis.readers.find_files import Listing, list_folder
from decisis.readers.imports import Imports, find_imports
from decisis.readers.sidecars import sidecars_of
from decisis.records.documents import Document
from decisis.records.errors import InputError
from decisis.repository import git
from decisis.repository.rereading import reread

# A partial clone would fetch a missing file from its remote, and nothing may leave the machine.
_OFFLINE = ("-c", "protocol.allow=never", "--literal-pathspecs")


def repository_of(folder: Path) -> Path | None:
    """Return the root of the repository that holds a folder, without running git."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def search(folder: Path) -> Listing:
    """Search a folder for files that may hold decisions, leaving out what git ignores. Raises InputError."""
    ignored = _listed(folder, "ls-files", "-oiz", "--exclude-standard", "--directory")
    # A folder that is ignored as a whole is searched all the same, since the user has named it.
    paths = set() if "./" in ignored else {folder / each for each in ignored}
    return list_folder(folder, paths, repository_of(folder))


def imports_of(folder: Path, refs: Iterable[str]) -> Imports:
    """Return what the agent files among `refs` import from the repository.

    A file that git ignores is somebody's own, and its rules must not reach the team's journal.
    """

    def is_ignored(ref: str) -> bool:
        return bool(_listed(folder, "ls-files", "-oiz", "--exclude-standard", "--", ref))

    return find_imports(folder, refs, repository_of(folder) or folder, is_ignored)


def left_out(folder: Path) -> list[str]:
    """Return the committed files that a sparse checkout keeps off the disk."""
    if not repository_of(folder) or git.ask(folder, "config", "--bool", "core.sparseCheckout") != "true":
        return []
    return [line[2:] for line in _listed(folder, "ls-files", "-tz") if line.startswith("S ")]


def index_file(folder: Path) -> Path:
    """Return the file in which git notes what is checked out."""
    return folder / (git.ask(folder, "rev-parse", "--git-path", "index") or ".git/index")


def stored_bytes(folder: Path, path: str, commit: str = "") -> bytes:
    """Return a file as a commit has it, or as it is staged. Raises Unreadable."""
    try:
        return git.run(folder, *_OFFLINE, "cat-file", "blob", f"{commit}:./{path}")
    except InputError as error:
        raise Unreadable(path, "it is not checked out, and this clone does not hold it") from error


def stored_documents(folder: Path, path: str, commit: str = "", *, named: bool) -> list[Document]:
    """Read a file as a commit has it, or as it is staged. Raises Unreadable or NotARecord."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, folder.name, *(part for part in Path(path).parts if part != ".."))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(stored_bytes(folder, path, commit))
        for sidecar in sidecars_of(path):
            with suppress(Unreadable):  # Most of the names are not there.
                body = stored_bytes(folder, sidecar, commit)
                copy.with_name(Path(sidecar).name).write_bytes(body)
        return reread(copy, path, named=named)


def last_documents(folder: Path, path: str) -> list[Document]:
    """Return what a deleted file held when it was last committed, or nothing if git does not know."""
    if documents := documents_at(folder, path, "HEAD"):
        return documents
    deletion = _deletion(folder, path, "HEAD")
    return documents_at(folder, path, f"{deletion}^") if deletion else []


def documents_at(folder: Path, path: str, commit: str) -> list[Document]:
    """Return what a file held in a commit, or nothing if it cannot be read there."""
    with suppress(Unreadable, NotARecord):
        return stored_documents(folder, path, commit, named=True)
    return []


def renames_of(folder: Path, path: str) -> Iterator[tuple[str, str, str]]:
    """Yield (commit, old path, new path) for each commit that renamed a deleted file, the earliest first."""
    commits = "HEAD"
    while not (folder / path).exists() and (commit := _deletion(folder, path, commits)):
        arguments = ("diff", "--name-status", "-M30%", "--diff-filter=R", "--relative", "-z")
        fields = _listed(folder, *arguments, f"{commit}^", commit)
        if (new := dict(zip(fields[1::3], fields[2::3], strict=True)).get(path)) is None:
            return
        yield commit, path, new
        path, commits = new, f"{commit}..HEAD"


def missing_submodules(folder: Path) -> list[str]:
    """Return the submodules that are not checked out."""
    root = repository_of(folder)
    lines = _listed(folder, "ls-files", "-sz") if root and (root / ".gitmodules").exists() else []
    modules = (line.partition("\t")[2] for line in lines if line.startswith("160000"))
    return [path for path in modules if not (folder / path / ".git").exists()]


def changed_since(folder: Path, commit: str) -> list[str]:
    """Return the files that differ from a commit, with those that git does not track yet."""
    changed = _listed(folder, "diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
    return [*changed, *_listed(folder, "ls-files", "-oz", "--exclude-standard")]


def all_files(folder: Path) -> list[str]:
    """Return every file that git tracks, or would if it were added."""
    return _listed(folder, "ls-files", "-coz", "--exclude-standard")


def _deletion(folder: Path, path: str, commits: str) -> str | None:
    arguments = ("log", "-1", "--format=%H", "--no-renames", "--diff-filter=D", commits, "--", path)
    return git.ask(folder, *_OFFLINE, *arguments) if repository_of(folder) else None


def _listed(folder: Path, *arguments: str) -> list[str]:
    """Return the items that git lists. It lists none before the first commit, or if it is not installed."""
    with suppress(InputError):
        if repository_of(folder):
            return git.listed(folder, *_OFFLINE, *arguments)
    return []
