"""Finds what a clone's ledger once held and has lost, as `git clean` deletes all that is not committed."""

from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from decisis.ledger.ledger import Ledger
from decisis.repository import git
from decisis.store import stamps
from decisis.store.holdings import Kind
from decisis.text.display import counted


class Loss(NamedTuple):
    """Things of one kind that are lost: their names, the same in words, and how to get them back."""

    kind: Kind
    names: list[str]
    what: str
    remedy: str


def find_losses(ledger: Ledger) -> list[Loss]:
    """Return what a ledger in a folder has lost. All that it holds now is noted for the next time."""
    holdings = ledger.internal.core.store.holdings
    tokens, sources = [each.name for each in ledger.access.tokens()], _sources(ledger)
    files = stamps.journal_names(ledger.folder)
    proposed = [name for name in files if name.startswith(stamps.PRIVATE)]
    present: dict[Kind, list[str]] = {"token": tokens, "source": sources, "write": proposed}
    for kind, names in present.items():
        holdings.add(kind, *names)
    absent = holdings.missing("write", files)
    proposals = [name for name in absent if name.startswith(stamps.PRIVATE)]
    writes = _in_no_commit(ledger.folder, [name for name in absent if name not in proposals])
    sources, tokens = holdings.missing("source", sources), holdings.missing("token", tokens)
    losses = [
        Loss("write", writes, counted(len(writes), "uncommitted write"), "record those decisions again"),
        Loss("write", proposals, "its proposals", "run `decisis corrections` on the conversations again"),
        Loss("source", sources, f"the graph of {', '.join(sources)}", "`decisis observe` each source again"),
        Loss("token", tokens, f"the token of {', '.join(tokens)}", "`decisis token create` each again"),
    ]
    return [loss for loss in losses if loss.names]


def _sources(ledger: Ledger) -> list[str]:
    if (state := ledger.internal.core.store.open_state()) is None:
        return []
    with closing(state):
        return state.shares.sources()


def _in_no_commit(folder: Path, names: list[str]) -> list[str]:
    """Return those of the journal's files that no branch, stash or recent commit holds."""
    if not names:
        return []
    start = next(each for each in folder.parents if each.exists())
    everywhere = ("--all", "--reflog", "--full-history", "--root", "--no-renames")
    journal = f":(literal){folder.relative_to(start).as_posix()}/{stamps.SHARED}"
    paths = git.listed(start, "log", *everywhere, "--format=", "--name-only", "-z", "--", journal)
    committed = {PurePosixPath(path).name for path in paths}
    return [name for name in names if PurePosixPath(name).name not in committed]
