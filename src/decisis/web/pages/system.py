"""Shows the map of the system, and a page for each finding."""

from collections import Counter
from collections.abc import Collection, Sequence
from urllib.parse import urlencode

from starlette.responses import Response

from decisis.calls.entries import LookUpEntries
from decisis.calls.system import ExplainFinding, ListFindings, ShowGraph
from decisis.records.errors import NotFound
from decisis.records.system.graph import CALLS, EXTERNAL, Relation, Resource
from decisis.records.system.signals import Finding, SystemGraph
from decisis.web.diagram import Arrow, Box, Diagram, css_classes, lay_out
from decisis.web.pages.visit import Visit, page_route

_OUTSIDE = " outside"
"""The key of the box for the world outside. The space keeps it apart from the resources' ids."""
_MOST_BOXES = 400


def system(visit: Visit) -> Response:
    """Render the map: of the whole system, or around the parts that the query picks."""
    graph, found = visit.run(ShowGraph()), visit.run(ListFindings.unpaged())
    parts = graph.parts
    calls = _calls_between(graph, parts)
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
    governing = visit.run(LookUpEntries(ids=graph.governing.get(focus.id, []))) if focus else {}
    return visit.render(
        "system.html",
        graph=graph,
        parts=parts,
        focus=focus,
        calls=around,
        diagram=_map_diagram(graph, parts, centre, around, found.findings, focus),
        namespaces=sorted({each.namespace for each in parts.values()} - {""}),
        findings=findings,
        failures=[each for each in found.failures if each.is_fault],
        governing=governing.values(),
    )


def finding(visit: Visit) -> Response:
    """Render a finding with its evidence, the decision that it breaks and the map around it."""
    explanation = visit.run(ExplainFinding(id=visit["id"]))
    if explanation.finding is None:
        raise NotFound("That signal led to no finding.")
    graph, centre = visit.run(ShowGraph()), explanation.finding.resources
    parts = graph.parts
    around = [each for each in _calls_between(graph, parts) if each.from_ in centre or each.to in centre]
    around.sort(key=lambda each: not (each.from_ in centre and each.to in centre))
    return visit.render(
        "finding.html",
        explanation=explanation,
        cited=visit.run(LookUpEntries(ids=list(explanation.finding.entries))),
        diagram=_map_diagram(graph, parts, centre, around[:14], [explanation.finding], None),
    )


def _calls_between(graph: SystemGraph, parts: Collection[str]) -> list[Relation]:
    return [
        each for each in graph.relations if each.kind == CALLS and each.from_ in parts and each.to in parts
    ]


def _map_diagram(
    graph: SystemGraph,
    parts: dict[str, Resource],
    centre: Collection[str],
    calls: Sequence[Relation],
    findings: Sequence[Finding],
    focus: Resource | None,
) -> Diagram:
    """Return the diagram of the parts in `centre` and of those at the ends of `calls`.

    Where they are too many to draw, it keeps those that have findings, are public or are the busiest.
    """
    open_findings = [each for each in findings if each.status == "open"]
    flagged = Counter(key for each in open_findings for key in each.resources)
    broken, blocked = {fact for each in open_findings for fact in each.facts}, set(graph.blocked)
    degree = Counter(end for each in calls for end in (each.from_, each.to))
    wanted = sorted(
        parts.keys() & {*centre, *degree},
        key=lambda key: (-flagged[key], not parts[key].public, -degree[key], key),
    )
    shown = [parts[key] for key in sorted(wanted[:_MOST_BOXES])]
    names = Counter(each.name for each in shown)
    boxes = [
        Box(
            each.id,
            each.name if names[each.name] == 1 else each.id,
            f"/system?{urlencode({'focus': each.id})}",
            classes=css_classes(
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
            css_classes(
                declared=each.basis == "declared", blocked=each.id in blocked, flagged=each.id in broken
            ),
        )
        for each in calls
    ]
    if public := [each.id for each in shown if each.public]:
        boxes.insert(0, Box(_OUTSIDE, "Outside", "/system?show=public", classes=("outside",)))
        arrows += [
            Arrow(_OUTSIDE, key, "reaches", css_classes(public=True, flagged=key in broken)) for key in public
        ]
    return lay_out(boxes, arrows, letters=24, left_out=len(wanted) - len(shown))


ROUTES = [page_route("/system", system), page_route("/findings/{id}", finding)]
