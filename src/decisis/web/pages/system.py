"""The map of the system, and a page for each finding."""

from collections import Counter
from collections.abc import Collection, Sequence
from urllib.parse import urlencode

from starlette.responses import Response

from decisis.records.errors import NotFound
from decisis.records.system.graph import CALLS, EXTERNAL, Relation, Resource
from decisis.records.system.signals import Finding, SystemGraph
from decisis.web.diagram import Arrow, Box, Diagram, lay_out
from decisis.web.pages.rendering import Visit, page

_OUTSIDE = " outside"
_DRAWN = 400


def system(visit: Visit) -> Response:
    ledger = visit.ledger
    graph, found = ledger.graph(), ledger.findings()
    parts = graph.parts
    calls = _calls(graph, parts)
    named = [
        key
        for key, each in parts.items()
        if visit["focus"].casefold() in (key.casefold(), each.name.casefold())
    ]
    focus = parts.get(visit["focus"]) or (parts[named[0]] if len(named) == 1 else None)
    findings = [each for each in found.findings if not focus or focus.id in each.resources]
    if focus:
        centre: Collection[str] = {focus.id}
    elif visit["focus"]:
        centre = {
            key for key, each in parts.items() if visit["focus"].casefold() in f"{key} {each.name}".casefold()
        }
    elif visit["show"] == "public":
        centre = {key for key, each in parts.items() if each.public}
    elif visit["show"] == "findings":
        centre = {key for each in findings for key in each.resources}
    else:
        centre = {key for key, each in parts.items() if visit["namespace"] in ("", each.namespace)}
    around = [each for each in calls if each.from_ in centre or each.to in centre]
    if visit["show"] == "findings" and not visit["focus"]:
        around = [each for each in around if each.from_ in centre and each.to in centre]
    governing = ledger.internal.cited(graph.governing.get(focus.id, ())) if focus else {}
    return visit.render(
        "system.html",
        graph=graph,
        parts=parts,
        focus=focus,
        calls=around,
        diagram=_map(graph, parts, centre, around, found.findings, focus),
        namespaces=sorted({each.namespace for each in parts.values()} - {""}),
        findings=findings,
        failures=[each for each in found.failures if each.is_fault],
        governing=governing.values(),
    )


def finding(visit: Visit) -> Response:
    ledger = visit.ledger
    trail = ledger.explain(visit["id"])
    if trail.finding is None:
        raise NotFound("That signal led to no finding.")
    graph, centre = ledger.graph(), trail.finding.resources
    parts = graph.parts
    around = [each for each in _calls(graph, parts) if each.from_ in centre or each.to in centre]
    around.sort(key=lambda each: not (each.from_ in centre and each.to in centre))
    return visit.render(
        "finding.html",
        trail=trail,
        cited=ledger.internal.cited(trail.finding.entries),
        diagram=_map(graph, parts, centre, around[:14], [trail.finding], None),
    )


def _calls(graph: SystemGraph, parts: Collection[str]) -> list[Relation]:
    return [
        each for each in graph.relations if each.kind == CALLS and each.from_ in parts and each.to in parts
    ]


def _map(
    graph: SystemGraph,
    parts: dict[str, Resource],
    centre: Collection[str],
    calls: Sequence[Relation],
    findings: Sequence[Finding],
    focus: Resource | None,
) -> Diagram:
    """Of a system too large to draw, what has findings, is public or is busiest."""
    standing = [each for each in findings if each.status == "open"]
    flagged = Counter(key for each in standing for key in each.resources)
    broken, blocked = {fact for each in standing for fact in each.facts}, set(graph.blocked)
    degree = Counter(end for each in calls for end in (each.from_, each.to))
    wanted = sorted(
        parts.keys() & {*centre, *degree},
        key=lambda key: (-flagged[key], not parts[key].public, -degree[key], key),
    )
    shown = [parts[key] for key in sorted(wanted[:_DRAWN])]
    names = Counter(each.name for each in shown)
    boxes = [
        Box(
            each.id,
            each.name if names[each.name] == 1 else each.id,
            f"/system?{urlencode({'focus': each.id})}",
            marks=_marks(
                current=each is focus,
                store=each.store,
                external=each.kind == EXTERNAL,
                public=each.public,
                flagged=each.id in flagged,
            ),
        )
        for each in shown
    ]
    arrows = [
        Arrow(
            each.from_,
            each.to,
            "calls",
            _marks(declared=each.basis == "declared", blocked=each.id in blocked, flagged=each.id in broken),
        )
        for each in calls
    ]
    if public := [each.id for each in shown if each.public]:
        boxes.insert(0, Box(_OUTSIDE, "Outside", "/system?show=public", marks=("outside",)))
        arrows += [
            Arrow(_OUTSIDE, key, "reaches", _marks(public=True, flagged=key in broken)) for key in public
        ]
    return lay_out(boxes, arrows, letters=24, left_out=len(wanted) - len(shown))


def _marks(**marks: bool) -> tuple[str, ...]:
    return tuple(name for name, holds in marks.items() if holds)


ROUTES = [page("/system", system), page("/findings/{id}", finding)]
