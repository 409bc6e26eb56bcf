"""Shortlists the neighbours of incoming entries, and has the judge weigh each pair."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from decisis.decisions.sentry.amended import unless_amended
from decisis.decisions.sentry.gaps import Gaps
from decisis.decisions.sentry.neighbours import Neighbours, is_judged
from decisis.decisions.sentry.settled import Settled
from decisis.judge.cascade import NOT_ENGLISH
from decisis.judge.claims import combined
from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement, grouped
from decisis.judge.readable import is_foreign
from decisis.judge.shortlists import rounds
from decisis.records.progress import Progress
from decisis.records.states import EntryState, by_decision_date
from decisis.search.searcher import Match, Searcher
from decisis.text.language import is_english

_CHUNK = 32


@dataclass
class JudgedPairs:
    """Every pair that was judged, with the neighbours that were found and what could not be checked."""

    gaps: Gaps
    judgements: list[Judgement] = field(default_factory=list)
    """One judgement for each pair of entries."""
    counted: list[Judgement] = field(default_factory=list)
    """The pairs that conflict or may, each with only those of its claims that count."""
    matches: dict[str, list[Match]] = field(default_factory=dict)


class PairFinder:
    """Pairs incoming entries with their neighbours, and has each pair judged."""

    def __init__(
        self,
        judge: Judge,
        searchers: Sequence[Searcher],
        settled: Settled,
        changed: Mapping[str, EntryState],
        counts: Callable[[Judgement], bool],
        progress: Progress,
    ) -> None:
        """Prepare a search. An entry's state comes from `changed`, else the first searcher with it."""
        self._judge, self._searchers, self._settled = judge, searchers, settled
        self._changed, self._counts, self._progress = changed, counts, progress

    def judge_pairs(self, incoming: Sequence[EntryState]) -> JudgedPairs:
        """Judge each incoming entry against its neighbours, leaving out what is settled."""
        incoming = [state for state in incoming if is_judged(state)]
        result = JudgedPairs(Gaps(incoming))
        self._adr_pairs(incoming, result)
        self._other_pairs(incoming, result)
        result.gaps.add(self._unreadable(incoming), NOT_ENGLISH)
        if self._judge.failure:
            result.gaps.model_failed(self._judge.failure)
        return result

    def _adr_pairs(self, incoming: Sequence[EntryState], result: JudgedPairs) -> None:
        """Judge the pairs in which both are ADRs. These are ranked among all of the team's ADRs."""
        wanted = {state.id: state for state in incoming if state.entry.kind == "adr"}
        if not wanted:
            return
        stored = {state.id: state for each in self._searchers[::-1] for state in each.index.of_kind("adr")}
        adrs = [
            state
            for state in {**stored, **self._changed, **wanted}.values()
            if state.entry.kind == "adr" and is_judged(state)
        ]
        if len(adrs) < 2:
            return
        adrs.sort(key=lambda state: (state.order, state.id))
        positions = {state.id: position for position, state in enumerate(adrs)}
        focus = sorted(positions[entry] for entry in wanted)
        ruled = {
            frozenset(positions[entry] for entry in pair): {claim for each in seen for _, claim in each}
            for pair, seen in self._settled.ruled.items()
            if pair <= positions.keys() and not pair.isdisjoint(wanted)
        }
        for claims in self._judge.for_adrs(adrs).judge_pairs(
            focus, lambda *pair: not self._settled.covers(*pair), self._settled.leaves, ruled, self._progress
        ):
            judgement = self._record(claims, grouped, result)
            for one, other in ((judgement.new, judgement.prior), (judgement.prior, judgement.new)):
                if one.id in wanted:
                    result.matches.setdefault(one.id, []).append(Match(other, judgement.score))

    def _other_pairs(self, incoming: Sequence[EntryState], result: JudgedPairs) -> None:
        """Judge the pairs that hold a statement or a rule. These are found by search."""
        ids = {state.id for state in incoming}
        # An incoming statement or rule finds the ADRs itself. Incoming ADRs search only for stored ones.
        has_stored_others = any(state.entry.kind == "adr" for state in incoming) and any(
            state.id not in ids and is_judged(state)
            for searcher in self._searchers
            for state in searcher.index.of_kind("statement", "rule")
        )
        searching = [state for state in incoming if state.entry.kind != "adr" or has_stored_others]
        in_conflict: dict[frozenset[str], bool] = {}
        for start in range(0, len(searching), _CHUNK):
            chunk = searching[start : start + _CHUNK]
            if len(chunk) > 1:
                self._judge.vectors.of([text for state in chunk for text in state.passages])
            self._with_neighbours({state.id: state for state in chunk}, in_conflict, result)
            if len(searching) > 1:
                self._progress.advance("Comparing claims", start + len(chunk), len(searching))

    def _with_neighbours(
        self, states: Mapping[str, EntryState], in_conflict: dict[frozenset[str], bool], result: JudgedPairs
    ) -> None:
        """Judge the entries against their neighbours, and against further ones while those conflict.

        `in_conflict` holds the outcome for every pair of ids that has been met. A settled pair counts as a
        conflict there, since it was one.
        """
        near = {entry: Neighbours(state, self._searchers, self._changed) for entry, state in states.items()}
        shortlists = [shortlist for each in near.values() for shortlist in each.shortlists()]
        for taken in rounds(shortlists, lambda ids: in_conflict[frozenset(ids)]):
            pairs = []
            for entry, neighbour in taken:
                if (ids := frozenset((entry, neighbour))) not in in_conflict:
                    pair = by_decision_date(near[entry].state_of(neighbour), states[entry])
                    in_conflict[ids] = not self._settled.untouched(*pair)
                    if not self._settled.covers(*pair):
                        pairs.append(pair)
            for claims in filter(None, self._judge.judge_claims(pairs, self._settled.leaves)):
                self._record(claims, combined, result)
                if any(each.tier == "conflicts" for each in claims):
                    in_conflict[frozenset((claims[0].prior.id, claims[0].new.id))] = True
        for entry, each in near.items():
            result.matches.setdefault(entry, []).extend(each.matches)

    def _record(
        self, claims: list[Judgement], combine: Callable[[list[Judgement]], Judgement], result: JudgedPairs
    ) -> Judgement:
        """Add the judgements on two entries' claims to `result` as one, and tell `progress` of a conflict."""
        claims = [_binding_only(unless_amended(self._judge, each)) for each in claims]
        result.judgements.append(judgement := combine(claims))
        for each in claims:
            if each.comparison.unchecked != self._judge.failure:
                result.gaps.add_pair(each)
        if listed := [each for each in claims if each.tier != "nearby" and self._counts(each)]:
            result.counted.append(counted := grouped(listed))
            if counted.tier == "conflicts":
                self._progress.found(counted.conflict())
        return judgement

    def _unreadable(self, incoming: Sequence[EntryState]) -> list[EntryState]:
        """Return the entries that are not in English, and that there was something to compare with.

        Such text finds too few neighbours, and is found by too few, for their absence to mean anything.
        """
        if self._judge.has_llm or not any(searcher.index.fulltext.size() for searcher in self._searchers):
            return []
        foreign = [
            state
            for state in incoming
            if is_foreign(state) or (state.entry.kind != "adr" and not is_english(state.entry.text))
        ]
        if len(foreign) == len(incoming):
            return foreign
        others = (self._changed.get(state.id, state) for each in self._searchers for state in each.foreign())
        return foreign + [
            state for state in others if is_judged(state) and not state.private and is_foreign(state)
        ]


def _binding_only(judgement: Judgement) -> Judgement:
    """Return the judgement, but only as `possible` if it is with a proposed ADR, which binds nobody."""
    binds = all(state.stands or state.private for state in (judgement.prior, judgement.new))
    return replace(judgement, tier="possible") if judgement.tier == "conflicts" and not binds else judgement
