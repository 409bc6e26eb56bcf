"""The entries: a list, a page for each, and a box to check a plan."""

from typing import get_args
from urllib.parse import urlencode

from starlette.responses import Response

from decisis.records.entries import STANDING, Entry, Status
from decisis.records.errors import InputError
from decisis.records.results import Page
from decisis.text.sentences import short, shorten
from decisis.web.diagram import Arrow, Box, Diagram, lay_out
from decisis.web.pages.rendering import Visit, page

_PER_PAGE = 50
_FILTERS = ("q", "status", "kind", "group", "as_of")


def decisions(visit: Visit) -> Response:
    number = max(1, int(visit["page"])) if visit["page"].isdecimal() and len(visit["page"]) < 7 else 1
    filters, problem = {name: visit[name] for name in _FILTERS if visit[name]}, None
    try:
        found = visit.ledger.internal.page(
            query=filters.get("q"),
            status=filters.get("status", "standing"),
            kind=filters.get("kind"),
            group=filters.get("group"),
            as_of=filters.get("as_of"),
            offset=(number - 1) * _PER_PAGE,
            limit=_PER_PAGE,
        )
    except InputError as error:
        found, problem = Page([], 0), error

    def link(to: int) -> str | None:
        return (
            f"/decisions?{urlencode(filters | {'page': str(to)})}"
            if 0 <= (to - 1) * _PER_PAGE < found.total
            else None
        )

    return visit.render(
        "decisions.html",
        400 if problem else 200,
        found=found,
        filters=filters,
        problem=problem,
        groups=sorted(visit.ledger.internal.groups()),
        statuses=get_args(Status),
        earlier=link(number - 1),
        later=link(number + 1),
    )


def decision(visit: Visit) -> Response:
    ledger = visit.ledger
    shown = ledger.show(visit["id"])
    key = shown.entry.id or ""
    return visit.render(
        "decision.html",
        shown=shown,
        guards=ledger.guards(key),
        findings=[each for each in ledger.findings().findings if key in each.entries],
        lineage=_lineage(shown.lineage, key) if shown.lineage else None,
    )


def _lineage(family: list[Entry], own: str) -> Diagram:
    boxes = [
        Box(
            entry.id or "",
            shorten(entry.label, 200),
            f"/decisions/{entry.id}",
            note=" · ".join(
                filter(
                    None, (short(entry.id or ""), str(entry.decided_on or ""), entry.status.replace("_", " "))
                )
            ),
            marks=("current",) * (entry.id == own) + ("ended",) * (entry.status not in STANDING),
        )
        for entry in family
    ]
    arrows = [Arrow(entry.id or "", new, "replaced by") for entry in family for new in entry.superseded_by]
    arrows += [
        Arrow(entry.id or "", each.by, "amended by", ("declared",))
        for entry in family
        for each in entry.amendments
    ]
    return lay_out(boxes, arrows, letters=36)


def check(visit: Visit) -> Response:
    result, problem = None, None
    try:
        result = visit.ledger.check(visit["plan"])
    except InputError as error:
        problem = error
    return visit.render("check.html", 400 if problem else 200, result=result, problem=problem)


ROUTES = [
    page("/decisions", decisions),
    page("/decisions/{id}", decision),
    page("/check", lambda visit: visit.render("check.html", result=None, problem=None)),
    page("/check", check, "reader"),
]
