"""Finds conflicts. `add`, `check`, `audit` and `check --base` all call `find_conflicts`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from decisis.core import Core
from decisis.decisions.sentry.pairs import PairFinder
from decisis.decisions.sentry.settled import Settled
from decisis.judge.judgement import Judgement
from decisis.records.documents import Skipped
from decisis.records.states import EntryState, QuestionState
from decisis.replay.snapshot import EntryLink
from decisis.search.searcher import Match, Searcher
from decisis.store.index.index import Index

# A long list goes unread, so `possible` holds three pairs, or one for every five incoming entries.
_FEWEST_POSSIBLE, _ENTRIES_PER_POSSIBLE = 3, 5


@dataclass(frozen=True, kw_only=True)
class Against:
    """What incoming entries are compared with, and what is known about them already."""

    ledger: bool
    """Whether the entries that the ledger has stored take part."""
    entries: Sequence[EntryState] = ()
    """Entries that take part though they may not be stored: a batch, some files, or a branch."""
    changed: Mapping[str, EntryState] = field(default_factory=dict)
    """The state to use, by id, for entries that a write under way changes."""
    questions: Collection[QuestionState] = ()
    """The questions about these entries. The claims that have a ruling are not judged."""
    links: Collection[EntryLink] = ()
    """What the files say of these entries. A pair of which one supersedes the other is not judged."""
    judged: Sequence[Judgement] = ()
    """Judgements that were made already. They are taken as they are."""


@dataclass(frozen=True)
class FoundPairs:
    """The judged pairs, sorted into tiers, and what could not be checked."""

    conflicts: list[Judgement]
    """The pairs that are sure enough to interrupt a person, the surest first."""
    possible: list[Judgement]
    """The few best pairs that are worth a look."""
    judgements: list[Judgement]
    """Every pair that was judged, whatever its tier."""
    matches: dict[str, list[Match]]
    """The neighbours of each incoming entry, by its id."""
    skipped: list[Skipped]
    """The entries that were not judged in full, each with the reason."""
    unchecked: str | None
    """Why the check is incomplete, if it is."""
    unlisted: int = 0
    """The number of pairs in the tier `possible` beyond those that are listed."""


def find_conflicts(
    core: Core,
    incoming: Sequence[EntryState],
    against: Against,
    counts: Callable[[Judgement], bool] = lambda _: True,
) -> FoundPairs:
    """Shortlist the neighbours of each incoming entry, judge each pair, and sort the pairs into tiers.

    Nothing is written. Two entries get one judgement, with their other conflicting claims in its `more`. A
    pair of claims for which `counts` is false is left out of `conflicts` and `possible`.
    """
    with ExitStack() as stack:
        searchers = []
        if against.entries:
            searchers.append(Searcher(stack.enter_context(closing(Index.of(against.entries))), core.vectors))
        if against.ledger:
            searchers.append(core.searcher)
        settled = Settled(against.questions, against.links, against.judged)
        finder = PairFinder(core.judge, searchers, settled, against.changed, counts, core.progress)
        found = finder.judge_pairs(incoming)
    ranked = sorted(
        [*found.counted, *filter(counts, against.judged)],
        key=lambda each: (-each.score, each.new.order, each.prior.order),
    )
    possible = [each for each in ranked if each.tier == "possible"]
    most_possible = max(_FEWEST_POSSIBLE, len(incoming) // _ENTRIES_PER_POSSIBLE)
    return FoundPairs(
        conflicts=[each for each in ranked if each.tier == "conflicts"],
        possible=possible[:most_possible],
        judgements=[*found.judgements, *against.judged],
        matches=found.matches,
        skipped=found.gaps.skipped,
        unchecked=found.gaps.unchecked,
        unlisted=len(possible[most_possible:]),
    )
