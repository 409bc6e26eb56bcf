"""Holds the errors that decisis raises. Each message is one sentence that a user can act on."""


class DecisisError(Exception):
    """The base class of every error that decisis raises on purpose.

    `problem` says what is wrong. `remedy` says what to do about it, or is None. The message joins the two.
    """

    def __init__(self, problem: str, *, remedy: str | None = None) -> None:
        super().__init__(f"{problem}; {remedy}" if remedy else problem)
        self.problem, self.remedy = problem, remedy


class InputError(DecisisError):
    """An error in what the caller gave: a text, a file, an id or an option. Nothing was written."""


class NotFound(InputError):
    """An error for an id or a name that matches nothing."""


class Forbidden(InputError):
    """An error for an action that the caller's role does not allow."""


class Changed(InputError):
    """An error for an answer or an edit, when its question or entry has changed since the person saw it."""


class StoreError(DecisisError):
    """A failure to read or write the ledger, such as a damaged journal file or a full disk."""


class Unreachable(StoreError):
    """A failure to reach the database server. It may be back in a moment."""


class NewerFormat(StoreError):
    """An error for stored data in a newer format than this version of decisis can read."""

    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} is in format {found}, but this decisis knows only format {known}",
            remedy="upgrade decisis.",
        )


class ModelError(DecisisError):
    """An error for a model that is missing, or cannot be downloaded or run."""


def cause(error: OSError) -> str:
    """Return the operating system's words for a failure, without its number and path."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def install_extra(name: str) -> str:
    """Return the remedy for an optional dependency that is missing."""
    return f"run `pip install '.[{name}]'` in your clone of decisis"
