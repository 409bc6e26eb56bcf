"""Errors whose message is one sentence that a user can act on."""


class DecisisError(Exception):
    """The root of every error that decisis raises on purpose.

    `problem` says what is wrong, and `remedy`, where one is known, what to do. The message joins the two.
    """

    def __init__(self, problem: str, *, remedy: str | None = None) -> None:
        super().__init__(f"{problem}; {remedy}" if remedy else problem)
        self.problem, self.remedy = problem, remedy


class InputError(DecisisError):
    """The input cannot be used. Nothing was written."""


class NotFound(InputError):
    """No id starts with what was given."""


class Forbidden(InputError):
    """The caller's role does not allow it."""


class Changed(InputError):
    """The question is no longer the one that the person saw."""


class StoreError(DecisisError):
    """The ledger cannot be read or written."""


class Unreachable(StoreError):
    """The database server cannot be reached. It may be back in a moment."""


class NewerFormat(StoreError):
    def __init__(self, what: str, found: int, known: int) -> None:
        super().__init__(
            f"{what} is in format {found}, but this decisis knows only format {known}",
            remedy="upgrade decisis.",
        )


class ModelError(DecisisError):
    """A model is missing or cannot be run."""


def cause(error: OSError) -> str:
    """The system's own words for a failure, without its number and path."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def install_extra(name: str) -> str:
    """Return the remedy for an optional dependency that is missing."""
    return f"run `pip install '.[{name}]'` in your clone of decisis"
