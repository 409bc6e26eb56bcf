"""Tells a writer where a secret was masked. A warning names the place, and never the value."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from decisis.records.documents import Document, Statement
from decisis.text.secrets import MASK, mask

Read = TypeVar("Read", Document, Statement)


def field_warnings(**fields: str | Iterable[str] | None) -> list[str]:
    """Return a warning for each field, as the writer gave it, in which a secret gets masked."""
    return [
        f"A secret in the {name} was replaced by {MASK}."
        for name, given in fields.items()
        if any(
            mask(text) != text for text in map(str.strip, [given] if isinstance(given, str) else given or ())
        )
    ]


def line_warning(ref: str, line: int | None) -> str:
    """Return the warning for a line of a file on which a secret was masked."""
    return f"{ref}:{line}: A secret was replaced by {MASK}. The file itself still holds it."


def with_line_warnings(read: Sequence[Read], ref: str, lines: Iterable[int]) -> list[Read]:
    """Return what was read from a file, with a warning for each line, given to what starts last before it."""
    warned: list[Read] = list(read)
    starts = [each.line or 0 for each in read]
    for line in lines if read else ():
        at: int = max(0, bisect_right(starts, line) - 1)
        warnings = (*warned[at].warnings, line_warning(ref, line))
        warned[at] = replace(warned[at], warnings=warnings)
    return warned
