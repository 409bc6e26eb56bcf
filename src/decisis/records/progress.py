"""Holds the callbacks through which long work reports to its caller."""

from decisis.records.entries import Conflict
from decisis.records.results import Audit


class Progress:
    """A receiver of notices and progress, which ignores them all.

    To show what is going on, subclass it, override the methods that you need, and pass an instance to
    `Ledger.open(progress=...)`.
    """

    def notice(self, message: str) -> None:
        """Receive something that the user should know, such as the size of a download about to start."""

    def repaired(self, message: str) -> None:
        """Receive word of damage that decisis mends by itself. By default it is passed on to `notice`."""
        self.notice(message)

    def advance(self, task: str, done: int, total: int) -> None:
        """Receive the progress of a task such as "Indexing". It is over when `done` reaches `total`."""

    def surveyed(self, audit: Audit) -> None:
        """Receive an audit's first results, once its records are read and before any are compared.

        The counts and the problems are filled in. The conflicts are not.
        """

    def found(self, conflict: Conflict) -> None:
        """Receive a conflict as soon as the judge is sure of it, before the audit or check returns."""
