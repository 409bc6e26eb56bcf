"""Shows the entries: a list, a page for each, and a form that checks a plan against them."""

from typing import Any, get_args
from urllib.parse import urlencode

from starlette.responses import Response

from decisis.calls.checks import CheckPlan
from decisis.calls.entries import EntryPage, ListEntries, ListGroups, ShowEntry
from decisis.calls.system import ListFindings, ListGuards
from decisis.ledger.arguments import optional_day
from decisis.records.entries import STANDING, Entry, Status
from decisis.records.errors import InputError
from decisis.text.display import shorten
from decisis.text.ids import short_id
from decisis.web.diagram import Arrow, Box, Diagram, css_classes, lay_out
from decisis.web.pages.visit import Visit, form_route, page_route

_PER_PAGE = 50
_FILTERS = ("q", "status", "kind", "group", "as_of")


def decisions(visit: Visit) -> Response:
    """Render one page of the entries that pass the query's filters."""
    number = max(1, int(visit["page"])) if visit["page"].isdecimal() and len(visit["page"]) < 7 else 1
    filters: dict[str, Any] = {name: visit[name] for name in _FILTERS if visit[name]}
    try:
        call = ListEntries(
            query=filters.get("q"),
            status=filters.get("status", "standing"),
            kind=filters.get("kind"),
            group=filters.get("group"),
            as_of=optional_day(filters.get("as_of")),
            offset=(number - 1) * _PER_PAGE,
            limit=_PER_PAGE,
        )
        found, problem = visit.run(call), None
    except InputError as error:
        found, problem = EntryPage([], 0, next_offset=None), error

    def link_to(page: int) -> str | None:
        if 0 <= (page - 1) * _PER_PAGE < found.total:
            return f"/decisions?{urlencode(filters | {'page': str(page)})}"
        return None

    return visit.render(
        "decisions.html",
        400 if problem else 200,
        found=found,
        filters=filters,
        problem=problem,
        groups=visit.run(ListGroups()),
        statuses=get_args(Status),
        earlier=link_to(number - 1),
        later=link_to(number + 1),
    )


def decision(visit: Visit) -> Response:
    """Render one entry with its history, links, guards and findings."""
    shown = visit.run(ShowEntry(id=visit["id"]))
    entry_id = shown.entry.id or ""
    return visit.render(
        "decision.html",
        shown=shown,
        guards=[each for each in visit.run(ListGuards.unpaged()).guards if each.entry == entry_id],
        findings=[each for each in visit.run(ListFindings.unpaged()).findings if entry_id in each.entries],
        lineage=_lineage_diagram(shown.lineage, entry_id) if shown.lineage else None,
    )


def _lineage_diagram(lineage: list[Entry], current_id: str) -> Diagram:
    """Return the diagram of which entry replaced or amended which."""
    boxes = [
        Box(
            entry.id or "",
            shorten(entry.label, 200),
            f"/decisions/{entry.id}",
            note=_id_date_and_status(entry),
            classes=css_classes(current=entry.id == current_id, ended=entry.status not in STANDING),
        )
        for entry in lineage
    ]
    arrows = [Arrow(entry.id or "", new, "replaced by") for entry in lineage for new in entry.superseded_by]
    arrows += [
        Arrow(entry.id or "", new, label, ("declared",))
        for entry in lineage
        for label, later in (
            ("partly replaced by", entry.partly_superseded_by),
            ("amended by", entry.amended_by),
        )
        for new in later
    ]
    return lay_out(boxes, arrows, letters=36)


def _id_date_and_status(entry: Entry) -> str:
    facts = short_id(entry.id or ""), str(entry.decided_on or ""), entry.standing
    return " · ".join(filter(None, facts))


def check_form(visit: Visit) -> Response:
    """Render the empty form that checks a plan."""
    return visit.render("check.html", result=None, problem=None)


def check(visit: Visit) -> Response:
    """Check the posted plan, and render the form again with the result."""
    result, problem = None, None
    try:
        result = visit.run(CheckPlan(text=visit["plan"]))
    except InputError as error:
        problem = error
    return visit.render("check.html", 400 if problem else 200, result=result, problem=problem)


ROUTES = [
    page_route("/decisions", decisions),
    page_route("/decisions/{id}", decision),
    page_route("/check", check_form),
    form_route("/check", CheckPlan, check),
]
