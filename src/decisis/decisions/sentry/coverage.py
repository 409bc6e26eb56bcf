"""Says what a check compared, and what it did not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from decisis.core import Core
from decisis.decisions.sentry.conflicts import FoundPairs
from decisis.records.documents import Skipped
from decisis.records.results import Coverage
from decisis.records.states import EntryState
from decisis.text.display import counted

_PATHS_NAMED = 2
_NOUNS = {"adr": "record", "rule": "rule", "statement": "statement"}


def kinds_of(states: Iterable[EntryState]) -> Counter[str]:
    """Return how many of the entries there are of each kind."""
    return Counter(state.entry.kind for state in states)


def unread_files(core: Core) -> list[Skipped]:
    """Return the ledger's files that could not be read in full."""
    return [Skipped(ref, reason) for ref, reason in core.index.tracked_files.errors().items()]


def why_incomplete(found: FoundPairs | None, unread: Sequence[Skipped]) -> str | None:
    """Return the first reason why a check is incomplete, or None if it is complete."""
    if found and found.unchecked:
        return found.unchecked
    gaps = [*unread, *(found.skipped if found else ())]
    more = f" (and {len(gaps) - 1:,} more)" if len(gaps) > 1 else ""
    return f"{gaps[0].ref}: {gaps[0].reason}{more}" if gaps else None


def coverage_of(
    checked: Mapping[str, int] | None,
    against: Mapping[str, int] | None,
    found: FoundPairs | None,
    unread: Sequence[Skipped],
) -> Coverage:
    """Return the coverage of a check, given how many entries of each kind were on either side.

    Several `checked` entries also meet each other. With no `checked`, those in `against` were searched.
    """
    if checked is None:
        summary = f"Searched {_in_words(against or {})}."
    elif not sum(checked.values()):
        summary = (
            "Found no new or changed decision to check."
            if against is not None
            else "Found no decision to check."
        )
    else:
        summary = (
            f"Checked {_in_words(checked)} against {_in_words(against or {}, sum(checked.values()) > 1)}."
        )
    unread = list({each.ref: each for each in unread}.values())
    unjudged = found.skipped if found else []
    missed = [f"{counted(len(unread), 'file')} not read"] if unread else []
    if unjudged:
        missed.append(f"{counted(len(unjudged), 'entry', 'entries')} not judged in full")
    elif found and found.unchecked:
        missed.append("some pairs not judged")
    return Coverage(
        summary=f"{summary} Incomplete: {', '.join(missed)}." if missed else summary,
        checked=sum((checked or {}).values()),
        against=sum((checked or {} if against is None else against).values()),
        gaps=[*unread, *unjudged],
        unlisted=found.unlisted if found else 0,
    )


def with_unfollowed(core: Core, coverage: Coverage) -> Coverage:
    """Return the coverage with the repository's decisions that the ledger does not follow."""
    if not (paths := core.working_tree.unfollowed(core.store)):
        return coverage
    more = f" and {len(paths) - _PATHS_NAMED:,} more" if len(paths) > _PATHS_NAMED else ""
    summary = f"{coverage.summary} Not ingested, so not compared: {', '.join(paths[:_PATHS_NAMED])}{more}."
    return replace(coverage, summary=summary, unfollowed=paths)


def _in_words(kinds: Mapping[str, int], each_other: bool = False) -> str:
    parts = ["each other"] if each_other else []
    parts += [counted(kinds[kind], noun) for kind, noun in _NOUNS.items() if kinds.get(kind)]
    *first, last = parts or ["no other entry"]
    return f"{', '.join(first)} and {last}" if first else last
