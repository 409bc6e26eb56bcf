"""Notes what a call has saved, so that a later failure can say so instead of passing for a failed write."""

import functools
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from decisis.records.errors import DecisisError, InputError, StoreError, cause
from decisis.records.events import Write
from decisis.text.ids import short_id

_P = ParamSpec("_P")
_R = TypeVar("_R")

NOTHING_SAVED = "Nothing was saved."
_SAYS_NOTHING_SAVED = re.compile(r"[;.] [Nn]othing was saved\.")
_UPKEEP = frozenset({"move"})
"""The writes that decisis makes unasked, ahead of the caller's own. They must not be taken for that one."""
_MOST_NAMED = 5


class SavedThenFailed(StoreError):
    """A failure that came after a write was saved. `saved` holds the ids of the writes."""

    def __init__(self, receipt: "Receipt", why: str) -> None:
        super().__init__(f"{receipt} What followed failed: {why}")
        self.saved, self.why = list(receipt.writes), why


class FateUnknown(StoreError):
    """A failure that leaves it open whether a write was saved. Its message says how to find out."""


@dataclass
class Receipt:
    """What has been saved so far. As a string, it is a sentence that says so."""

    writes: dict[str, str] = field(default_factory=dict)
    """The command of each write to the journal, by the write's id."""
    others: set[str] = field(default_factory=set)
    """What was saved outside the journal, such as "the observation"."""

    def __bool__(self) -> bool:
        return bool(self.writes or self.others)

    def __str__(self) -> str:
        named = [f"the write {short_id(key)} ({command})" for key, command in self.writes.items()]
        if len(named) > _MOST_NAMED:
            named = [f"{len(named) - 1:,} earlier writes", named[-1]]
        if not (named := [*named, *sorted(self.others)]):
            return NOTHING_SAVED
        listed = " and ".join(named)
        return f"{listed[0].upper()}{listed[1:]} {'WAS' if len(named) == 1 else 'WERE'} saved."


class _Open(threading.local):
    """The receipts that this thread is filling in, the outermost first."""

    def __init__(self) -> None:
        self.receipts: list[Receipt] = []


_open = _Open()


@contextmanager
def collecting() -> Iterator[Receipt]:
    """Yield a receipt of all that this thread saves meanwhile, in any ledger."""
    _open.receipts.append(receipt := Receipt())
    try:
        yield receipt
    finally:
        _open.receipts.pop()


def note(write: Write) -> None:
    """Put a write on the open receipts. A store calls it as soon as the write is saved."""
    if write.command not in _UPKEEP:
        for receipt in _open.receipts:
            receipt.writes[write.id] = write.command


def saves(what: str | None = None) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Return a decorator for a method that writes, which makes its failures say what was saved.

    `what` names what the method saves outside the journal, as its last step.
    """

    def decorate(method: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.wraps(method)
        def call(*arguments: _P.args, **options: _P.kwargs) -> _R:
            with collecting() as receipt:
                try:
                    result = method(*arguments, **options)
                except (DecisisError, OSError) as error:
                    if (told := with_outcome(error, receipt)) is error:
                        raise
                    raise told from error
                except BaseException as error:
                    error.add_note(str(receipt))
                    raise
            for outer in _open.receipts if what else ():
                outer.others.add(what or "")
            return result

        return call

    return decorate


def with_outcome(error: DecisisError | OSError, receipt: Receipt) -> DecisisError:
    """Return an error like this one that says what was saved before it, or that nothing was."""
    if isinstance(error, OSError):
        error = StoreError(cause(error) + (f": {error.filename}." if error.filename else "."))
    if receipt:
        why = error.why if isinstance(error, SavedThenFailed) else str(error)
        return SavedThenFailed(receipt, _SAYS_NOTHING_SAVED.sub(".", why))
    if not isinstance(error, InputError | FateUnknown) and not _SAYS_NOTHING_SAVED.search(str(error)):
        error.args = (f"{str(error).rstrip('.')}. {NOTHING_SAVED}",)
    return error
