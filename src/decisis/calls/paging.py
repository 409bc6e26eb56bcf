"""Holds what the calls that return a list page by page have in common."""

from typing import Annotated, Any, Self

from msgspec import Meta, Struct

from decisis.calls.base import Call

_EVERYTHING = 10**9


class Paged(Struct, kw_only=True):
    """One page of a list. `next_offset` is null on the last page."""

    next_offset: int | None


class PagedCall(Call, kw_only=True):
    """A call that skips `offset` items of a list, and returns at most `limit`."""

    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    limit: Annotated[int, Meta(ge=1, le=500)] = 100

    @classmethod
    def unpaged(cls, **arguments: Any) -> Self:
        """Return the call that puts the whole list on one page. A parsed call cannot ask for that."""
        return cls(limit=_EVERYTHING, **arguments)

    @property
    def page(self) -> slice:
        """The part of the whole list that is asked for."""
        return slice(self.offset, self.offset + self.limit)

    def next_offset(self, total: int) -> int | None:
        """Return where the next page starts in a list of `total` items, or None if there is none."""
        return self.offset + self.limit if self.offset + self.limit < total else None
