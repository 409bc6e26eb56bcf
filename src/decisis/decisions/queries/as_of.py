"""Tells which entries held on a day. Where the ledger lacks a first or a last day, git is asked."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import date

from decisis.core import Core
from decisis.decisions.queries.committed import Committed, Standing
from decisis.records.entries import Entry
from decisis.records.errors import InputError
from decisis.records.events import Retire, Track
from decisis.records.limits import MIN_CONFIDENCE
from decisis.records.states import EntryState
from decisis.search.searcher import Match, Searcher
from decisis.store.index.index import Index


class AsOf:
    """The ledger as it was on one day."""

    def __init__(self, core: Core, day: date) -> None:
        """If git fails, that is said, and an entry that ended on an unknown day is uncertain."""
        self._core, self._day, index = core, day, core.index
        self._is_past = day < date.today()  # noqa: DTZ011 (git too dates a commit by its author's own day)
        self._doubtful = {each.id: each for each in index.of_kind("adr", "rule") if self._is_doubtful(each)}
        self._successors = index.get(key for s in self._doubtful.values() for key in s.entry.superseded_by)
        self._retired_on: dict[str, date] = {}
        self._known: dict[str, Standing] = {}
        self._git: Committed | None = None
        asked, tracks = self._doubtful | self._successors, defaultdict(list)
        for each in sorted(index.log.about(asked), key=lambda each: each.order):
            if isinstance(each.event, Track):
                tracks[each.event.entry].append(each.event)
            elif isinstance(each.event, Retire):
                self._retired_on[each.event.entry] = each.at.date()
        try:
            self._git = Committed(core.working_tree, asked.values(), tracks, day)
        except InputError as error:
            core.progress.notice(f"No dates were taken from git. {error}")

    def holds(self, state: EntryState) -> bool:
        """Return whether the entry held on the day, or may have."""
        return self._standing(state).held is not False

    def entry(self, state: EntryState) -> Entry:
        """Return an entry that `holds`, without the changes that came after the day."""
        entry, (held, document) = state.entry, self._standing(state)
        if text := next((text for changed, text in state.earlier if self._day < changed), None):
            entry = replace(entry, text=text, amendments=[], partly_superseded_by=[])
        if document and _is_removed(state):
            decided = document.decided_on or entry.decided_on
            entry = replace(entry, text=document.text, title=document.title, decided_on=decided)
        if held is None:
            return replace(entry, uncertain=True)
        return entry if state.stands else replace(entry, status="live", superseded_by=[])

    def search(
        self,
        query: str,
        keep: Callable[[EntryState], bool],
        top_k: int,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> list[Match]:
        """Return the closest entries that held and pass `keep`, removed ones by the words that they had."""
        removed = {
            state.id: replace(state, entry=self.entry(state), claims=document.claims)
            for state in self._doubtful.values()
            if _is_removed(state) and self.holds(state) and (document := self._standing(state).document)
        }

        def is_wanted(state: EntryState) -> bool:
            return state.id not in removed and keep(state) and self.holds(state)

        matches = self._core.searcher.search(query, is_wanted, top_k, min_confidence, remember=False)
        if removed:
            with closing(Index.of(removed.values())) as index:
                searcher = Searcher(index, self._core.vectors)
                found = searcher.search(
                    query, lambda state: keep(self._doubtful[state.id]), top_k, min_confidence, remember=False
                )
            matches += [Match(self._doubtful[state.id], score) for state, score in found]
        return sorted(matches, key=lambda match: -match.score)[:top_k]

    def _is_doubtful(self, state: EntryState) -> bool:
        """Return whether the ledger's own days may be wrong about a file's entry.

        In the ledger, an undated record begins when it is ingested, and ends what it replaces only then.
        """
        if state.began:
            return True
        if state.held_on(self._day):
            return bool(state.entry.superseded_by)
        is_early = state.entry.decided_on is None and self._day < (state.since or date.max)
        return is_early and (state.stands or state.since is not None)

    def _standing(self, state: EntryState) -> Standing:
        if state.id not in self._known:
            self._known[state.id] = Standing(False) if self._had_ended(state) else self._unless_ended(state)
        return self._known[state.id]

    def _had_ended(self, state: EntryState) -> bool:
        """Return whether the ledger, or the beginning of a successor, shows that the entry had ended."""
        if self._day >= (state.until or date.max):
            return True
        if state.began and (not self._is_past or self._day >= self._retired_on.get(state.id, date.max)):
            return True
        successors = map(self._successors.get, state.entry.superseded_by)
        return any(self._had_begun(each) for each in successors if each)

    def _had_begun(self, state: EntryState) -> bool:
        if state.entry.decided_on or not state.ref:
            return (state.entry.decided_on or state.since or date.max) <= self._day
        return self._git is not None and self._git.had_begun(state)

    def _unless_ended(self, state: EntryState) -> Standing:
        day = self._day
        if state.id not in self._doubtful:
            return Standing(None if state.began and state.began <= day else state.held_on(day))
        found = self._git.standing(state) if self._git else Standing(None)
        if state.held_on(day):  # Only its end was in doubt.
            return Standing(not (found.document and found.held is False and found.document.status != "live"))
        if found.held is not None:
            return found
        if state.stands and self._git and self._git.is_older_than_clone(state):
            return found
        if state.stands:  # With no date and no commit, it begins when it is recorded.
            return Standing(state.since is None and not self._is_past)
        return Standing(False) if day < (state.entry.decided_on or date.min) else found


def _is_removed(state: EntryState) -> bool:
    return state.ref is not None and state.file_status is None
