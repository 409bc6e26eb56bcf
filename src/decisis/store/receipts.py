"""Notes what a call has saved, so that a later failure can say so instead of passing for a failed write."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from decisis.records.errors import DecisisError, StoreError, cause
from decisis.records.events import Write
from decisis.store.database import Unusable
from decisis.text.ids import short_id

_SAYS_NOTHING_SAVED = re.compile(r"[;.] [Nn]othing was saved\.")
_UPKEEP = frozenset({"follow", "move"})
"""The writes that decisis makes unasked, ahead of the caller's own. They must not be taken for that one."""
_MOST_NAMED = 3


class Receipt(list[str]):
    """What has been saved so far, such as "the observation". As a string, it is a sentence that says so."""

    def __str__(self) -> str:
        named = self if len(self) <= _MOST_NAMED else [f"{len(self) - 1:,} earlier writes", self[-1]]
        listed = " and ".join(named)
        return f"{listed[:1].upper()}{listed[1:]} {'was' if len(self) == 1 else 'were'} saved."


class SavedThenFailed(StoreError):
    """A failure that came after something was saved. Its message says what was."""

    def __init__(self, receipt: Receipt, why: str) -> None:
        super().__init__(f"{receipt} What followed failed: {_SAYS_NOTHING_SAVED.sub('.', why)}")


class _Current(threading.local):
    receipt: Receipt | None = None


_current = _Current()


@contextmanager
def telling_what_was_saved() -> Iterator[Receipt]:
    """Yield this thread's receipt, and raise a failure as SavedThenFailed once anything is on it.

    It also works as a decorator. A nested use shares the outer receipt.
    """
    outer = _current.receipt
    receipt = _current.receipt = Receipt() if outer is None else outer
    try:
        yield receipt
    except (DecisisError, OSError) as error:
        if not receipt or isinstance(error, SavedThenFailed):
            raise
        raise SavedThenFailed(receipt, described(error)) from error
    finally:
        _current.receipt = outer


@contextmanager
def saving(what: str) -> Iterator[None]:
    """Surround one transaction outside the journal: note it, or else say that nothing was saved."""
    try:
        yield
    except Unusable as error:
        raise Unusable(f"{error} Nothing was saved.") from error
    note(what)


def note(what: str) -> None:
    """Put something on this thread's receipt, as soon as it is saved."""
    if _current.receipt is not None:
        _current.receipt.append(what)


def note_write(write: Write) -> None:
    """Put a new write on this thread's receipt, as soon as it is saved."""
    if write.command not in _UPKEEP:
        note(f"the write {short_id(write.id)} ({write.command})")


def described(error: DecisisError | OSError) -> str:
    """Return an error's message. That of the operating system is given with its file."""
    if isinstance(error, OSError):
        return cause(error) + (f": {error.filename}." if error.filename else ".")
    return str(error)
