"""Defines `Ledger`, the one object that callers hold.

Its methods lie in four classes, one for each kind of work. They check their arguments and delegate.
Each imports what it calls, so that a search does not wait for the judge and the readers to load.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from decisis import config
from decisis.core import Core
from decisis.ledger.arguments import StrPath
from decisis.ledger.check_methods import CheckMethods
from decisis.ledger.internals import Internals
from decisis.ledger.query_methods import QueryMethods
from decisis.ledger.system_methods import SystemMethods
from decisis.ledger.write_methods import WriteMethods
from decisis.llm.client import Llm
from decisis.location import Location, locate
from decisis.models.loader import Models, load_models, no_models
from decisis.records.progress import Progress
from decisis.records.results import Migrated
from decisis.records.usage import Usage

if TYPE_CHECKING:
    from decisis.ledger.tokens import Access


def _now() -> datetime:
    return datetime.now(UTC)


class Ledger(WriteMethods, CheckMethods, QueryMethods, SystemMethods):
    """A team's decisions. Use each Ledger from one thread; any number of them may share a folder.

    Ids may be shortened to a unique prefix. After an InputError, nothing was written. A missing model raises
    nothing: the result's `unchecked` says what was not checked, and why.
    """

    def __init__(self, open_core: Callable[[], Core]) -> None:
        """Open the core. Callers use `Ledger.open`."""
        self.internal = Internals(open_core)

    @classmethod
    def open(
        cls,
        path: StrPath | Location | None = None,
        *,
        progress: Progress | None = None,
        clock: Callable[[], datetime] = _now,
        models: Models | None = None,
    ) -> Self:
        """Open the ledger in a folder or at a `postgresql://` address, or else where the command would look.

        Only a write creates a ledger. `progress` is told of downloads, warnings and long work.
        `clock` and `models` are for decisis's own tests and servers.

        Raises InputError for a bad address or setting, and StoreError if the store cannot be opened.
        """
        location = path if isinstance(path, Location) else locate(path)
        progress = progress or Progress()
        files = config.model_files()
        models = models or load_models(files, progress)
        return cls(lambda: Core.at(location, files.cache, models, clock, progress, Llm.from_environment()))

    def close(self) -> None:
        """Close the ledger's files and connections. Raises nothing."""
        self.internal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        """The ledger's folder. For PostgreSQL, this holds only the settings."""
        return self.internal.core.store.folder

    @property
    def access(self) -> "Access":
        """The server's tokens, with methods to create, list and revoke them."""
        from decisis.ledger.tokens import Access

        return Access(self.internal.core.store)

    @property
    def usage(self) -> Usage | None:
        """The requests and tokens that the last call spent on an LLM, or None if it asked nothing."""
        llm = self.internal.core.llm
        return llm.usage if llm and llm.usage.requests else None

    def migrate_to(self, target: "Ledger") -> Migrated:
        """Copy the whole ledger into an empty one, and verify the copy. This one is left as it is.

        Raises InputError if there is no ledger here or the target is not empty, and StoreError if either
        store fails or the copy differs.
        """
        from decisis.ledger.migration import migrate

        return migrate(self.internal.fresh_core(), target.internal.fresh_core())


def open_without_models(location: Location, progress: Progress | None = None) -> Ledger:
    """Open a ledger that works by words and rules alone, and calls no LLM. Hooks use it to start fast."""
    cache = location.folder / "local"
    return Ledger(lambda: Core.at(location, cache, no_models(), _now, progress or Progress()))
