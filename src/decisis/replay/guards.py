"""Computes the guards from the events that set and remove them."""

from collections.abc import Iterable

from decisis.records.events import Event, SetGuard, Unguard
from decisis.records.system.graph import Guard


def all_guards(events: Iterable[Event]) -> dict[str, Guard]:
    """Return every guard that the events set, by id, removed ones included."""
    return {
        event.guard: Guard(
            id=event.guard,
            entry=event.entry,
            kind=event.kind,
            arguments=event.arguments,
            severity=event.severity,
            shadow=event.shadow,
        )
        for event in events
        if isinstance(event, SetGuard)
    }


def unremoved_guards(events: Iterable[Event]) -> dict[str, Guard]:
    """Return the guards that the events leave set, by id, whether or not their entries stand."""
    return all_guards(
        {event.guard: event for event in events if isinstance(event, SetGuard | Unguard)}.values()
    )
