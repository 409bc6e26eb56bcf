"""Works out which writes are active, which are undone, and which wait for a write that is missing."""

from collections.abc import Iterable
from typing import NamedTuple

from decisis.records.events import Undo, Write
from decisis.records.results import Effect


class Header(NamedTuple):
    """The part of a write that decides its effect: its order, the writes it follows and those it undoes."""

    seq: int
    id: str
    after: tuple[str, ...]
    undoes: tuple[str, ...]


def header(write: Write) -> Header:
    """Return a write's order and its references to other writes, without its events."""
    undoes = tuple(event.write for event in write.events if isinstance(event, Undo))
    return Header(write.seq, write.id, write.after, undoes)


def effects(headers: Iterable[Header]) -> dict[str, Effect]:
    """Return the effect of each write, by id: active, undone or waiting.

    A write waits while one that it follows is missing or waiting, and is undone while an active write undoes
    it.
    """
    ordered = sorted(headers)
    result: dict[str, Effect] = {}
    for write in ordered:
        ready = all(result.get(earlier, "waiting") != "waiting" for earlier in write.after)
        result[write.id] = "active" if ready else "waiting"
    # Newest first, so that an undo which was itself undone has no effect.
    for write in reversed(ordered):
        if result[write.id] == "active":
            for target in write.undoes:
                if result.get(target) == "active":
                    result[target] = "undone"
    return result
