"""Builds the report on incoming entries: conflicts, open points, forks, neighbours and a group."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

from decisis.core import Core
from decisis.decisions.sentry import drivers, groups
from decisis.decisions.sentry.conflicts import Against, FoundPairs, find_conflicts
from decisis.decisions.sentry.open_points import LikelyAnswer, likely_answers
from decisis.decisions.sentry.probes import probes
from decisis.judge.judgement import Judgement
from decisis.judge.reasons import taken_up
from decisis.records.entries import Entry
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.results import Naming, Report
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot
from decisis.search.searcher import Match, Searcher
from decisis.store.index.index import Index

_ENTRIES_FOR_DRIVER = 3
_MOST_STEPS = 500


@dataclass(frozen=True)
class Reconciliation:
    """All that the sentry found out about some incoming entries."""

    pairs: FoundPairs
    report: Report | None
    """What the caller is shown, or None if no search found anything."""
    answers: list[LikelyAnswer]
    choice: groups.Choice | None
    """The groups that fit the topic, if one was given."""


def reconcile(
    core: Core,
    incoming: Sequence[EntryState],
    topic: str | None,
    ahead: Snapshot,
    judged: Sequence[Judgement] = (),
    besides: Sequence[EntryState] = (),
) -> Reconciliation:
    """Check incoming entries against the ledger and each other, and report what lies near them.

    `ahead` holds their questions and links, as the write under way will leave them. Pairs in `judged` are
    taken as they are. `besides` are entries that take part as the working tree has them.
    """
    changed = ahead.entries | {state.id: state for state in incoming}
    against = Against(
        ledger=True,
        entries=[*besides, *(incoming if len(incoming) > 1 else ())],
        changed=changed,
        questions=ahead.questions.values(),
        links=ahead.links,
        judged=judged,
    )
    pairs = find_conflicts(core, incoming, against)
    themes = probes(topic, [state.entry.label for state in incoming])
    with ExitStack() as stack:
        searchers = [core.searcher]
        if besides:
            searchers.append(Searcher(stack.enter_context(closing(Index.of(besides))), core.vectors))
        results = _results(searchers, pairs, themes, {state.id for state in incoming}, changed, bool(topic))
    # Searching for the themes may be the first use of a model, and so the first failure.
    pairs = replace(pairs, unchecked=core.judge.failure or pairs.unchecked)
    nearby_groups = [state.entry.group for state in results if state.entry.group]
    choice = groups.choose(topic, core.index.groups(), nearby_groups) if topic else None
    answers = likely_answers(pairs, changed)
    if not (results or pairs.conflicts or pairs.possible or answers):
        return Reconciliation(pairs, None, [], choice)
    if incoming:
        waiting = [each.waiting for each in answers]
    else:
        waiting = [state for state in results if state.entry.status == "context_pending"]
    listed = _ids([*pairs.conflicts, *pairs.possible])
    parallel = _ids(each for each in pairs.judgements if each.comparison.verdict == "parallel")
    report = Report(
        naming=_naming(results, choice, themes),
        conflicts=[each.conflict() for each in pairs.conflicts],
        possible=[each.conflict() for each in pairs.possible],
        context_for=_entries(waiting),
        forks=_entries(state for state in results if state.entry.forks),
        revived=_revived(core, incoming, results),
        nearby=_entries(state for state in results if state.id not in listed),
        parallel=_entries(state for state in results if state.id in parallel),
        probes=themes,
    )
    return Reconciliation(pairs, report, answers, choice)


def _revived(core: Core, incoming: Sequence[EntryState], results: list[EntryState]) -> list[Entry]:
    """Return the closest entries whose turned-down options are taken up, each with only those options."""
    steps = [claim.text for state in incoming if state.entry.kind != "adr" for claim in state.binding]
    found = []
    for entry in (state.entry for state in results[:TOP_K] if state.entry.forks):
        options = {
            option for step in steps[:_MOST_STEPS] for option in taken_up(core.catalogue, entry.forks, step)
        }
        found += [replace(entry, forks=[each for each in entry.forks if each in options])] if options else []
    return found


def _ids(judgements: Iterable[Judgement]) -> set[str]:
    return {state.id for each in judgements for state in (each.prior, each.new)}


def _results(
    searchers: list[Searcher],
    pairs: FoundPairs,
    themes: list[str],
    incoming: set[str],
    changed: dict[str, EntryState],
    has_topic: bool,
) -> list[EntryState]:
    """Return the ledger's standing entries that any search found, the closest first."""

    def keep(state: EntryState) -> bool:
        return state.id not in incoming and changed.get(state.id, state).stands

    matches: list[Match] = [match for each in pairs.matches.values() for match in each if keep(match.state)]
    by_theme = [
        match for theme in themes for each in searchers for match in each.search(theme, keep, remember=False)
    ]
    # A theme is a few words picked from a text, so what was found by the text itself comes first.
    leading = [match for match in matches if match.score >= MIN_CONFIDENCE] if not has_topic else []
    ranked = [m for each in (leading, matches + by_theme) for m in sorted(each, key=lambda m: -m.score)]
    return list({match.state.id: changed.get(match.state.id, match.state) for match in ranked}.values())


def _naming(results: list[EntryState], choice: groups.Choice | None, themes: list[str]) -> Naming:
    existing = list(dict.fromkeys(state.entry.group for state in results if state.entry.group))
    if choice:
        existing, recommended = list(dict.fromkeys([*choice.candidates, *existing])), choice.recommended
    else:
        recommended = existing[0] if existing else groups.title(themes[0])
    own = [state.entry for state in results if state.entry.group == recommended]
    return Naming(
        existing, recommended, drivers.most_cited(own or _entries(results[:_ENTRIES_FOR_DRIVER])).driver
    )


def _entries(states: Iterable[EntryState]) -> list[Entry]:
    return [state.entry for state in states][:TOP_K]


def refreshed(report: Report | None, index: Index) -> Report | None:
    """Return the report with each entry as it is after the write."""
    if report is None:
        return None
    pairs = [*report.conflicts, *report.possible]
    now = index.get(entry.id for each in pairs for entry in (each.prior, each.new) if entry.id)

    def fresh(entry: Entry) -> Entry:
        return now[entry.id].entry if entry.id in now else entry

    conflicts, possible = (
        [replace(each, prior=fresh(each.prior), new=fresh(each.new)) for each in tier]
        for tier in (report.conflicts, report.possible)
    )
    return replace(report, conflicts=conflicts, possible=possible)
