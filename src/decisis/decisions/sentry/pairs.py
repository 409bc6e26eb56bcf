"""Shortlists the neighbours of incoming entries, and has the judge weigh each pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from decisis.decisions.sentry.settled import Settled
from decisis.judge.adr.rank_pairs import is_readable
from decisis.judge.cascade import NOT_ENGLISH
from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement
from decisis.records.documents import Skipped
from decisis.records.progress import Progress
from decisis.records.states import EntryState, by_decision_date
from decisis.search.searcher import Match, Searcher
from decisis.text.language import is_english

_CHUNK = 32


@dataclass
class JudgedPairs:
    """Every pair that was judged, with the neighbours that were found and what could not be checked."""

    judgements: list[Judgement] = field(default_factory=list)
    matches: dict[str, list[Match]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    unchecked: str | None = None


def is_judged(state: EntryState) -> bool:
    """Return whether an entry takes part in checks: it stands or is proposed, and has a binding claim."""
    return (state.stands or state.entry.status == "proposed") and bool(state.binding)


class PairFinder:
    """Pairs incoming entries with their neighbours, and has each pair judged."""

    def __init__(
        self,
        judge: Judge,
        searchers: Sequence[Searcher],
        settled: Settled,
        changed: Mapping[str, EntryState],
        progress: Progress,
    ) -> None:
        """Prepare a search. An entry's state comes from `changed`, else the first searcher with it."""
        self._judge, self._searchers, self._settled = judge, searchers, settled
        self._changed, self._progress = changed, progress

    def judge_pairs(self, incoming: Sequence[EntryState]) -> JudgedPairs:
        """Judge each incoming entry against its neighbours, leaving out the settled pairs."""
        result = JudgedPairs()
        incoming = [state for state in incoming if is_judged(state)]
        result.judgements += self._adr_pairs(incoming, result)
        result.judgements += self._other_pairs(incoming, result)
        reasons = [self._judge.failure, *(each.comparison.unchecked for each in result.judgements)]
        result.unchecked = next(filter(None, reasons), None) or self._unreadable(incoming, result)
        return result

    def _adr_pairs(self, incoming: Sequence[EntryState], result: JudgedPairs) -> Iterator[Judgement]:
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
        result.skipped += [
            Skipped(state.ref or "", f"{NOT_ENGLISH}, so only the checks that need no model ran")
            for state in wanted.values()
            if not is_readable(state) and not self._judge.has_llm
        ]
        judge = self._judge.for_adrs(adrs)
        focus = [position for position, state in enumerate(adrs) if state.id in wanted]
        for judgement in judge.judge_pairs(
            focus, lambda *pair: not self._settled.covers(*pair), self._progress
        ):
            for one, other in ((judgement.new, judgement.prior), (judgement.prior, judgement.new)):
                if one.id in wanted:
                    result.matches.setdefault(one.id, []).append(Match(other, judgement.score))
            yield self._announced(judgement)

    def _other_pairs(self, incoming: Sequence[EntryState], result: JudgedPairs) -> Iterator[Judgement]:
        """Judge the pairs that hold a statement or a rule. These are found by search."""
        ids = {state.id for state in incoming}
        # An incoming statement or rule finds the ADRs itself. Incoming ADRs search only for stored ones.
        has_stored_others = any(state.entry.kind == "adr" for state in incoming) and any(
            state.id not in ids and is_judged(state)
            for searcher in self._searchers
            for state in searcher.index.of_kind("statement", "rule")
        )
        searching = [state for state in incoming if state.entry.kind != "adr" or has_stored_others]
        seen: set[frozenset[str]] = set()
        for start in range(0, len(searching), _CHUNK):
            chunk, pairs = searching[start : start + _CHUNK], []
            if len(chunk) > 1:
                self._judge.vectors.of([text for state in chunk for text in state.passages])
            for state in chunk:
                matches = self._neighbours(state)
                result.matches.setdefault(state.id, []).extend(matches)
                for other, _ in matches:
                    pair = frozenset((state.id, other.id))
                    if pair not in seen and not self._settled.covers(state, other):
                        seen.add(pair)
                        pairs.append(by_decision_date(other, state))
            yield from map(self._announced, self._judge.judge_pairs(pairs))
            if len(searching) > 1:
                self._progress.advance("Comparing claims", start + len(chunk), len(searching))

    def _neighbours(self, state: EntryState) -> list[Match]:
        """Return the entries that search finds for any passage of this one, the closest first."""

        def keep(other: EntryState) -> bool:
            both_adrs = other.entry.kind == state.entry.kind == "adr"
            now = self._changed.get(other.id, other)
            return other.id != state.id and not both_adrs and is_judged(now) and not now.private

        best: dict[str, Match] = {}
        for passage in state.passages:
            for searcher in self._searchers:
                for other, score in searcher.search(passage, keep):
                    if other.id not in best or score > best[other.id].score:
                        best[other.id] = Match(self._changed.get(other.id, other), score)
        return sorted(best.values(), key=lambda match: -match.score)

    def _announced(self, judgement: Judgement) -> Judgement:
        """Tell `progress` of a conflict. One with a proposed ADR, which binds nobody, is only `possible`."""
        if judgement.tier == "conflicts" and not all(
            s.stands or s.private for s in (judgement.prior, judgement.new)
        ):
            return replace(judgement, tier="possible")
        if judgement.tier == "conflicts":
            self._progress.found(judgement.conflict())
        return judgement

    def _unreadable(self, incoming: Sequence[EntryState], result: JudgedPairs) -> str | None:
        """Return why the check is incomplete, if an entry is not in English.

        Such text finds too few neighbours for their absence to mean anything.
        """
        if self._judge.has_llm or not any(searcher.index.fulltext.size() for searcher in self._searchers):
            return None
        conflicts = [each for each in result.judgements if each.tier == "conflicts"]
        caught = {state.id for each in conflicts for state in (each.prior, each.new)}
        foreign = (s for s in incoming if s.entry.kind != "adr" and not is_english(s.entry.text))
        # A stray ADR in another language is named in `skipped`. With more, the whole check is void.
        void = len(result.skipped) * 10 > sum(state.entry.kind == "adr" for state in incoming)
        return NOT_ENGLISH if void or any(state.id not in caught for state in foreign) else None
