"""Keeps the files of a repository's other worktrees out of a ledger, since they are another branch's."""

from collections.abc import Iterable
from pathlib import Path

from decisis.records.errors import InputError
from decisis.repository import git
from decisis.repository.checkout import repository_of


def refuse_other_worktrees(root: Path, refs: Iterable[str]) -> None:
    """Raise InputError if a path lies in another worktree of the repository that holds the ledger's root."""
    home = repository_of(root)
    others = {found for ref in set(refs) if (found := repository_of(root / ref))} - {home} if home else set()
    if not others:
        return
    lines = (git.ask(root, "worktree", "list", "--porcelain") or "").splitlines()
    trees = {Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")}
    # A ledger beside a bare repository is in no worktree, and serves them all.
    if home in trees and (foreign := others & trees):
        raise InputError(
            f"{min(foreign)} is another worktree than that of the ledger, which is in {root}",
            remedy="run this there, or commit the ledger and merge it into this worktree's branch.",
        )
