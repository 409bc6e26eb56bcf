"""Sort what the survey found into conflicts, context, forks and neighbours, and report them."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from decisis.core import Core
from decisis.decisions.sentry import drivers, groups
from decisis.decisions.sentry.pairs import Settled, Survey, Surveyor
from decisis.decisions.sentry.probes import probes
from decisis.judge.judgement import Judgement
from decisis.models.calibration import SEARCH
from decisis.records.entries import Entry
from decisis.records.limits import TOP_K
from decisis.records.results import Naming, Report
from decisis.records.states import EntryState
from decisis.replay.snapshot import Snapshot
from decisis.search.searcher import Match, Searcher
from decisis.store.index.index import Index

_FEW = 3


@dataclass(frozen=True)
class Reconciliation:
    survey: Survey
    report: Report | None
    conflicts: list[Judgement]
    answers: list[tuple[EntryState, EntryState]]
    """Each entry that waits for context, with the incoming one that likely gives it."""
    choice: groups.Choice | None


def reconcile(
    core: Core,
    incoming: Sequence[EntryState],
    topic: str | None,
    ahead: Snapshot,
    weighed: Sequence[Judgement] = (),
) -> Reconciliation:
    """`ahead` holds the incoming entries' questions and ties, as the write under way will leave them.

    Pairs in `weighed` are taken as they are, and not judged again.
    """
    current = ahead.entries | {state.id: state for state in incoming}
    settled = Settled(ahead.questions.values(), ahead.ties, weighed)
    searchers = [core.searcher]
    if len(incoming) > 1:
        with closing(Index.of(incoming)) as batch:
            searchers.insert(0, Searcher(batch, core.vectors))
            survey = Surveyor(core.judge, searchers, settled, core.progress).survey(incoming, current)
    else:
        survey = Surveyor(core.judge, searchers, settled, core.progress).survey(incoming, current)
    survey.judgements += weighed
    themes = probes(topic, [state.entry.label for state in incoming])
    results = _results(core, survey, themes, {state.id for state in incoming}, current)
    if core.judge.failure:
        survey.unchecked = core.judge.failure
    nearby_groups = [state.entry.group for state in results if state.entry.group]
    choice = groups.choose(topic, core.index.groups(), nearby_groups) if topic else None
    answers = answers_in(survey, current)
    conflicts, possible = survey.tier("conflicts"), top_possible(survey.tier("possible"), len(incoming))
    if not (results or conflicts or possible or answers):
        return Reconciliation(survey, None, [], [], choice)
    waiting = (
        [each for each, _ in answers]
        if incoming
        else [s for s in results if s.entry.status == "context_pending"]
    )
    listed = {state.id for each in (*conflicts, *possible) for state in (each.prior, each.new)}
    parallel = {
        s.id
        for each in survey.judgements
        if each.comparison.verdict == "parallel"
        for s in (each.prior, each.new)
    }
    report = Report(
        naming=_naming(results, choice, themes),
        conflicts=[each.conflict() for each in conflicts],
        possible=[each.conflict() for each in possible],
        context_for=_entries(waiting),
        forks=_entries(state for state in results if state.entry.forks),
        nearby=_entries(state for state in results if state.id not in listed),
        parallel=_entries(state for state in results if state.id in parallel),
        probes=themes,
    )
    return Reconciliation(survey, report, conflicts, answers, choice)


def top_possible(possible: list[Judgement], records: int) -> list[Judgement]:
    """A list that is long goes unread, so it grows by one for every eight records."""
    return possible[: max(_FEW, records // 8)]


def _results(
    core: Core, survey: Survey, themes: list[str], incoming: set[str], current: dict[str, EntryState]
) -> list[EntryState]:
    """The ledger's standing entries that any search found, the closest first."""

    def keep(state: EntryState) -> bool:
        return state.id not in incoming and current.get(state.id, state).stands

    matches: list[Match] = [match for each in survey.matches.values() for match in each if keep(match.state)]
    matches += [match for theme in themes for match in core.searcher.search(theme, keep, remember=False)]
    ranked = sorted(matches, key=lambda match: -match.score)
    return list({match.state.id: match.state for match in ranked}.values())


def answers_in(survey: Survey, current: dict[str, EntryState]) -> list[tuple[EntryState, EntryState]]:
    verdicts = {frozenset((each.prior.id, each.new.id)): each for each in survey.judgements}
    best: dict[str, tuple[float, EntryState, EntryState]] = {}
    for incoming, matches in survey.matches.items():
        answer = current[incoming]
        for waiting, score in matches:
            judgement = verdicts.get(frozenset((waiting.id, incoming)))
            if (
                (waiting.entry.status, answer.entry.status) == ("context_pending", "live")
                and score > (best[waiting.id][0] if waiting.id in best else SEARCH.likely_answer)
                and judgement is not None
                and judgement.tier != "conflicts"
                and judgement.comparison.verdict not in ("unrelated", "parallel")
            ):
                best[waiting.id] = (score, waiting, answer)
    return [(waiting, answer) for _, waiting, answer in best.values()]


def _naming(results: list[EntryState], choice: groups.Choice | None, themes: list[str]) -> Naming:
    existing = list(dict.fromkeys(state.entry.group for state in results if state.entry.group))
    if choice:
        existing, recommended = list(dict.fromkeys([*choice.candidates, *existing])), choice.recommended
    else:
        recommended = existing[0] if existing else groups.title(themes[0])
    own = [state.entry for state in results if state.entry.group == recommended]
    return Naming(existing, recommended, drivers.most_cited(own or _entries(results[:_FEW]))[0])


def _entries(states: Iterable[EntryState]) -> list[Entry]:
    return [state.entry for state in states][:TOP_K]


def refreshed(report: Report | None, index: Index) -> Report | None:
    """The report with each entry as it is after the write."""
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
