"""Lists the entries a page at a time."""

from dataclasses import dataclass
from datetime import date

from decisis.core import Core
from decisis.decisions.queries.as_of import AsOf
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
        """Return whether the entry has the status, kind and group. On a `day`, all that held are standing."""
        entry = state.entry
        stands = self.day is not None or state.stands
        has_status = stands if self.status == "standing" else self.status in ("all", entry.status)
        return has_status and self.kind in (None, entry.kind) and self.group in (None, entry.group)


def page(core: Core, query: str | None, wanted: Filter, offset: int, limit: int) -> Page:
    """Return one page of the entries that pass the filter: the closest to the query, or else the latest."""
    if not query and wanted in (Filter(), Filter("all")):
        states, total = core.index.page(wanted.status == "standing", offset, limit)
        return Page([state.entry for state in states], total)
    then = AsOf(core, wanted.day) if wanted.day else None
    if query and then:
        states = [match.state for match in then.search(query, wanted.keeps, _SEARCHED)]
    elif query:
        states = [
            match.state for match in core.searcher.search(query, wanted.keeps, _SEARCHED, remember=False)
        ]
    else:
        states = [s for s in core.index.entries()[::-1] if wanted.keeps(s) and (not then or then.holds(s))]
    shown = states[offset : offset + limit]
    return Page([then.entry(state) if then else state.entry for state in shown], len(states))
