"""Search for what incoming entries touch, and have the judge weigh each pair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from decisis.judge.adr.rank_pairs import is_readable
from decisis.judge.cascade import NOT_ENGLISH
from decisis.judge.judge import Judge
from decisis.judge.judgement import Judgement
from decisis.records.documents import Skipped
from decisis.records.progress import Progress
from decisis.records.states import EntryState, QuestionState, by_decision_date
from decisis.replay.snapshot import EntryLink
from decisis.search.searcher import Match, Searcher
from decisis.text.language import is_english

_CHUNK = 32


class Settled:
    """The pairs that a person has ruled on, or whose relation the files state. They are never asked again."""

    def __init__(
        self, questions: Iterable[QuestionState], ties: Iterable[EntryLink], weighed: Iterable[Judgement] = ()
    ) -> None:
        self._pairs = {frozenset(tie[1:]) for tie in ties if tie.relation != "mentions"}
        self._pairs |= {frozenset((each.prior.id, each.new.id)) for each in weighed}
        self._amended: set[frozenset[str]] = set()
        for question in questions:
            if question.phase == "answered" and question.ask.kind == "supersession":
                (self._amended if question.key == "amend" else self._pairs).add(
                    frozenset(question.ask.entries)
                )

    def covers(self, one: EntryState, other: EntryState) -> bool:
        pair = frozenset((one.id, other.id))
        # An amendment settles one claim, and the judge no longer sees that one. Two ADRs are judged whole.
        return pair in self._pairs or (pair in self._amended and one.entry.kind == other.entry.kind == "adr")


@dataclass
class Survey:
    judgements: list[Judgement] = field(default_factory=list)
    matches: dict[str, list[Match]] = field(default_factory=dict)
    """What each incoming entry's search found, by that entry's id."""
    skipped: list[Skipped] = field(default_factory=list)
    unchecked: str | None = None

    def tier(self, name: str) -> list[Judgement]:
        found = (each for each in self.judgements if each.tier == name)
        return sorted(found, key=lambda each: (-each.score, each.new.order, each.prior.order))


def is_judged(state: EntryState) -> bool:
    return (state.stands or state.entry.status == "proposed") and bool(state.binding)


class Surveyor:
    def __init__(self, judge: Judge, searchers: Sequence[Searcher], settled: Settled, progress: Progress):
        """Where two searchers hold the same entry, the first one's state of it counts."""
        self._judge, self._searchers, self._settled, self._progress = judge, searchers, settled, progress

    def survey(self, incoming: Sequence[EntryState], current: dict[str, EntryState]) -> Survey:
        """`current` holds the entries whose state differs from what the searchers' indexes say."""
        result = Survey()
        incoming = [state for state in incoming if is_judged(state)]
        for judgement in (*self._adrs(incoming, current, result), *self._others(incoming, current, result)):
            result.judgements.append(judgement)
        reasons = [self._judge.failure, *(each.comparison.unchecked for each in result.judgements)]
        result.unchecked = next(filter(None, reasons), None) or self._unreadable(incoming, result)
        return result

    def _adrs(
        self, incoming: Sequence[EntryState], current: dict[str, EntryState], result: Survey
    ) -> Iterator[Judgement]:
        wanted = {state.id: state for state in incoming if state.entry.kind == "adr"}
        if not wanted:
            return
        stored = {state.id: state for each in self._searchers[::-1] for state in each.index.of_kind("adr")}
        adrs = [
            state
            for state in (stored | current | wanted).values()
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
        judge = self._judge.among(adrs)
        focus = [position for position, state in enumerate(adrs) if state.id in wanted]
        for judgement in judge.weigh(focus, lambda *pair: not self._settled.covers(*pair), self._progress):
            for one, other in ((judgement.new, judgement.prior), (judgement.prior, judgement.new)):
                if one.id in wanted:
                    result.matches.setdefault(one.id, []).append(Match(other, judgement.score))
            yield self._announced(judgement)

    def _others(
        self, incoming: Sequence[EntryState], current: dict[str, EntryState], result: Survey
    ) -> Iterator[Judgement]:
        ids = {state.id for state in incoming}
        # An incoming statement or rule finds the ADRs itself. One that is stored must be found by them.
        outsiders = any(state.entry.kind == "adr" for state in incoming) and any(
            state.id not in ids and is_judged(state)
            for searcher in self._searchers
            for state in searcher.index.of_kind("statement", "rule")
        )
        askers = [state for state in incoming if state.entry.kind != "adr" or outsiders]
        seen: set[frozenset[str]] = set()
        for start in range(0, len(askers), _CHUNK):
            chunk, pairs = askers[start : start + _CHUNK], []
            if len(chunk) > 1:
                self._judge.vectors.of([text for state in chunk for text in state.passages])
            for state in chunk:
                matches = self._search(state, current)
                result.matches.setdefault(state.id, []).extend(matches)
                for other, _ in matches:
                    if (pair := frozenset((state.id, other.id))) not in seen and not self._settled.covers(
                        state, other
                    ):
                        seen.add(pair)
                        pairs.append(by_decision_date(other, state))
            yield from map(self._announced, self._judge.weigh(pairs))
            if len(askers) > 1:
                self._progress.advance("Comparing claims", start + len(chunk), len(askers))

    def _search(self, state: EntryState, current: dict[str, EntryState]) -> list[Match]:
        def keep(other: EntryState) -> bool:
            both_adrs = other.entry.kind == state.entry.kind == "adr"
            now = current.get(other.id, other)
            return other.id != state.id and not both_adrs and is_judged(now) and not now.private

        best: dict[str, Match] = {}
        for passage in state.passages:
            for searcher in self._searchers:
                for other, score in searcher.search(passage, keep):
                    if other.id not in best or score > best[other.id].score:
                        best[other.id] = Match(current.get(other.id, other), score)
        return sorted(best.values(), key=lambda match: -match.score)

    def _announced(self, judgement: Judgement) -> Judgement:
        """A proposed ADR binds nobody yet, so it is no reason to interrupt."""
        if judgement.tier == "conflicts" and not all(
            s.stands or s.private for s in (judgement.prior, judgement.new)
        ):
            return replace(judgement, tier="possible")
        if judgement.tier == "conflicts":
            self._progress.found(judgement.conflict())
        return judgement

    def _unreadable(self, incoming: Sequence[EntryState], result: Survey) -> str | None:
        """Text in another language finds too few neighbours for their absence to mean anything."""
        if self._judge.has_llm or not any(searcher.index.fulltext.size() for searcher in self._searchers):
            return None
        caught = {state.id for each in result.tier("conflicts") for state in (each.prior, each.new)}
        foreign = (s for s in incoming if s.entry.kind != "adr" and not is_english(s.entry.text))
        # A stray ADR in another language is named in `skipped`. With more, the whole check is void.
        void = len(result.skipped) * 10 > sum(state.entry.kind == "adr" for state in incoming)
        return NOT_ENGLISH if void or any(state.id not in caught for state in foreign) else None
