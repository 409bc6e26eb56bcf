"""Searches for the entries that an incoming one may conflict with."""

from collections.abc import Iterator, Mapping, Sequence

from decisis.catalogue.catalogue import Catalogue
from decisis.judge import rules
from decisis.judge.shortlists import pages
from decisis.judge.wording import swap_in
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.states import EntryState
from decisis.search.searcher import Match, Searcher
from decisis.text.words import terms

_PAGE, _RIVALS = 4, 3
_TIE = 0.1


def is_judged(state: EntryState) -> bool:
    """Return whether an entry takes part in checks: it stands or is proposed, and has a binding claim."""
    return (state.stands or state.entry.status == "proposed") and bool(state.binding)


class Neighbours:
    """The search for the statements and rules near one entry. ADRs have an index of their own."""

    def __init__(
        self,
        state: EntryState,
        searchers: Sequence[Searcher],
        changed: Mapping[str, EntryState],
        catalogue: Catalogue,
    ) -> None:
        self._state, self._searchers, self._changed = state, searchers, changed
        self._catalogue = catalogue
        self._found: dict[str, Match] = {}

    @property
    def matches(self) -> list[Match]:
        """The neighbours that have been found so far, the closest first."""
        return sorted(self._found.values(), key=lambda match: -match.score)

    def state_of(self, entry: str) -> EntryState:
        """Return the state of a neighbour that has been found."""
        return self._found[entry].state

    def shortlists(self) -> list[Iterator[list[tuple[str, str]]]]:
        """Return lists of (the entry's id, a neighbour's id), in pages, for each passage of the entry."""
        shortlists: list[Iterator[list[tuple[str, str]]]] = []
        for searcher in (each for each in self._searchers if each.index.has_kind("statement", "rule")):
            for passage in self._state.passages:
                first = searcher.search(passage, self._keep)
                self._noted(first)
                shortlists.append(self._nearest(searcher, passage, first))
                shortlists.append(map(self._noted, pages(self._with_rivals(searcher, passage), _RIVALS)))
                if len(first) == TOP_K:
                    shortlists.append(iter([self._noted(self._against_the_rules(searcher, passage, first))]))
        return shortlists

    def _nearest(
        self, searcher: Searcher, passage: str, first: list[Match]
    ) -> Iterator[list[tuple[str, str]]]:
        """Yield the neighbours a page at a time, searching wider as they run out.

        The first page also has those that are about as close as the closest, since their order means little.
        """
        leading = [each for at, each in enumerate(first) if at < _PAGE or each.score >= first[0].score - _TIE]
        yield self._noted(leading)
        found, wanted = first, TOP_K
        taken = {match.state.id for match in leading}
        while True:
            rest = [match for match in found if match.state.id not in taken]
            yield from map(self._noted, pages(rest, _PAGE))
            if len(found) < wanted:
                return
            taken.update(match.state.id for match in rest)
            wanted *= 2
            found = searcher.search(passage, self._keep, wanted)

    def _with_rivals(self, searcher: Searcher, passage: str) -> list[Match]:
        """Return the entries that name a rival of the passage's tools. They may share no word with it."""
        catalogue = self._catalogue
        rivals = {rival for tool in catalogue.tools_in(passage) for rival in catalogue.rivals_of(tool)}
        names = [name for rival in rivals for name in catalogue.spellings_of(rival)]
        own = set(terms(passage))
        found = [
            other
            for other in (searcher.naming(names, TOP_K) if names else ())
            if self._keep(other) and any(swap_in(catalogue, each.text, passage) for each in other.binding)
        ]
        found.sort(key=lambda other: -len(own.intersection(terms(other.entry.text))))
        return [Match(other, MIN_CONFIDENCE) for other in found]

    def _against_the_rules(self, searcher: Searcher, passage: str, first: list[Match]) -> list[Match]:
        """Return the entries that the rules say conflict with the passage, however many others are closer."""
        return [
            Match(other, first[-1].score)
            for other in searcher.holding(rules.fixed_terms(passage))
            if self._keep(other) and any(rules.surely_conflict(each.text, passage) for each in other.binding)
        ]

    def _keep(self, other: EntryState) -> bool:
        now = self._changed.get(other.id, other)
        return other.id != self._state.id and other.entry.kind != "adr" and is_judged(now) and not now.private

    def _noted(self, matches: list[Match]) -> list[tuple[str, str]]:
        """Keep the best score of each match, and return the pairs of ids."""
        for other, score in matches:
            if other.id not in self._found or score > self._found[other.id].score:
                self._found[other.id] = Match(self._changed.get(other.id, other), score)
        return [(self._state.id, match.state.id) for match in matches]
