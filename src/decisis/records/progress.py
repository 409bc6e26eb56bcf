"""How long work tells its caller where it is."""

from decisis.records.entries import Conflict
from decisis.records.results import Audit


class Progress:
    """Does nothing. Subclass it to show what is going on."""

    def notice(self, message: str) -> None:
        """Something that the user should know, such as the size of a download that is about to start."""

    def repaired(self, message: str) -> None:
        """Report damage that decisis mends by itself. By default it is passed on to `notice`."""
        self.notice(message)

    def advance(self, task: str, done: int, total: int) -> None:
        """A task is over when `done` reaches `total`."""

    def surveyed(self, audit: Audit) -> None:
        """An audit has read its records. This is all that it knows before the judge starts."""

    def found(self, conflict: Conflict) -> None:
        """An audit is sure of a conflict."""
