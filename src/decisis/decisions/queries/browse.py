"""Lists the entries a page at a time."""

from dataclasses import dataclass
from datetime import date

from decisis.core import Core
from decisis.decisions.queries.history import as_of
from decisis.records.results import Page
from decisis.records.states import EntryState

_SEARCHED = 100


@dataclass(frozen=True)
class Filter:
    """Which entries to list. `status` is one status, `standing` or `all`; `day` is one that they held on."""

    status: str = "standing"
    kind: str | None = None
    group: str | None = None
    day: date | None = None

    def keeps(self, state: EntryState) -> bool:
        """Return whether the entry passes the filter."""
        entry = state.entry
        stood = state.held_on(self.day) if self.day else state.stands
        has_status = stood if self.status == "standing" else self.status in ("all", entry.status)
        fits = self.kind in (None, entry.kind) and self.group in (None, entry.group)
        return fits and has_status and (stood or not self.day)


def page(core: Core, query: str | None, wanted: Filter, offset: int, limit: int) -> Page:
    """Return one page of the entries that pass the filter: the closest to the query, or else the latest."""
    if not query and wanted in (Filter(), Filter("all")):
        states, total = core.index.page(wanted.status == "standing", offset, limit)
        return Page([state.entry for state in states], total)
    if query:
        states = [
            match.state for match in core.searcher.search(query, wanted.keeps, _SEARCHED, remember=False)
        ]
    else:
        states = [state for state in core.index.entries()[::-1] if wanted.keeps(state)]
    shown = states[offset : offset + limit]
    return Page([as_of(state, wanted.day) if wanted.day else state.entry for state in shown], len(states))
