"""Holds the seven read-only tools. The analyzers and the MCP server all call `ToolProvider.retrieve`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from decisis.records.errors import DecisisError
from decisis.records.system.analyses import AnalysisToken, DecisionView, FactView, Retrieval
from decisis.records.system.graph import CALLS, Relation, Resource
from decisis.records.system.signals import InvestigationRequest
from decisis.store.state.state import State
from decisis.system.investigation.related import related_decisions
from decisis.system.investigation.visible_graph import Viewer
from decisis.system.watch import reach
from decisis.system.watch.decisions import Decisions

_LIMITS = {
    "resource": 50,
    "relationship": 100,
    "facet": 100,
    "telemetry": 128,
    "event": 100,
    "baseline": 50,
    "decision": 64,
}
_HOPS = 4
_SEARCHED = 5000
_GOVERNANCE = ("governed_by", "uses_identity", "grants", "binds")


class Refusal(DecisisError):
    """A tool call is refused. The message goes back to the analyzer."""


class Query(Struct, rename="camel", forbid_unknown_fields=True):
    """The arguments that every tool takes."""

    anchor_ids: Annotated[list[str], Meta(min_length=1, max_length=50, description="Ids of resources.")]
    between: Annotated[
        bool, Meta(description="Only what lies between the anchors. It avoids truncation.")
    ] = False


class PathQuery(Query):
    """The arguments of `find_graph_paths`."""

    predicates: Annotated[
        list[str], Meta(max_length=16, description="Kinds of relation to follow. Default: all.")
    ] = []
    from_public: Annotated[bool, Meta(description="Only the shortest way in from a public resource.")] = False


class ToolAnswer(NamedTuple):
    """What a tool found, before it is cut to size.

    `unsearched` counts resources at which a search gave up.
    """

    facts: Sequence[FactView] = ()
    decisions: Sequence[DecisionView] = ()
    unsearched: int = 0


class ToolProvider:
    """The tools for one analysis, all answering from one snapshot of the graph."""

    def __init__(
        self,
        state: State,
        decisions: Decisions,
        request: InvestigationRequest,
        viewer: Viewer,
        token: AnalysisToken,
    ) -> None:
        """Answer from `state`, which must be pinned, and only to calls that bring `token`."""
        self._graph, self._history, self._decisions = state.seen, state.history, decisions
        self._request, self._viewer, self.token = request, viewer, token

    def retrieve(self, token: AnalysisToken, tool: str, arguments: object) -> Retrieval:
        """Run a tool by name, and return its result, cut to size.

        Raises Refusal for a wrong token, an unknown tool or resource, or bad arguments.
        """
        if token != self.token:
            raise Refusal("this token belongs to another analysis")
        if tool not in TOOLS:
            raise Refusal(f"there is no such tool; the tools are {', '.join(TOOLS)}")
        try:
            query = msgspec.convert(arguments, TOOLS[tool].query)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise Refusal(f"the arguments are wrong: {error}") from error
        known = self._graph.resources(key.encode(errors="replace").decode() for key in query.anchor_ids)
        if unknown := [key for key in query.anchor_ids if key not in known]:
            raise Refusal(f"no resource has the id {unknown[0][:100]!r}")
        return self._within_limits(query, TOOLS[tool].answer(self, query))

    def _within_limits(self, query: Query, found: ToolAnswer) -> Retrieval:
        """Return as much of an answer as the limits allow, with counts of what was left out."""
        kept, omitted, sizes = [], {"unsearched": found.unsearched}, dict.fromkeys(_LIMITS, 0)
        resources = dict.fromkeys(query.anchor_ids)
        for fact in found.facts:
            sizes[fact.type] += 1
            if (
                sizes[fact.type] > _LIMITS[fact.type]
                or len({*resources, *fact.resources}) > _LIMITS["resource"]
            ):
                omitted[fact.type] = omitted.get(fact.type, 0) + 1
            else:
                kept.append(fact)
                resources |= dict.fromkeys(fact.resources)
        omitted["decision"] = len(found.decisions) - _LIMITS["decision"]
        omitted = {name: count for name, count in omitted.items() if count > 0}
        views = tuple(map(self._viewer.resource, self._graph.resources(resources).values()))
        decisions = tuple(found.decisions[: _LIMITS["decision"]])
        return Retrieval(
            self.token, "truncated" if omitted else "untruncated", views, tuple(kept), decisions, omitted
        )

    def _around(self, query: Query) -> list[Relation]:
        """Return the relations that touch an anchor, or with `between` only those that join two."""
        if not query.between:
            return self._graph.touching(query.anchor_ids)
        return [each for each in self._graph.leaving(query.anchor_ids) if each.to in query.anchor_ids]

    def _facets(self, resources: Iterable[str]) -> list[FactView]:
        return [
            facet for each in self._graph.resources(resources).values() for facet in self._viewer.facets(each)
        ]

    def neighborhood(self, query: Query) -> ToolAnswer:
        """Return the anchors' relations and facets."""
        return ToolAnswer([*map(self._viewer.relation, self._around(query)), *self._facets(query.anchor_ids)])

    def telemetry(self, query: Query) -> ToolAnswer:
        """Return the operations that traces showed on the anchors' calls."""
        return ToolAnswer([fact for call in self._around(query) for fact in self._viewer.telemetry(call)])

    def posture(self, query: Query) -> ToolAnswer:
        """Return the anchors' policies, identities, grants and facets, and whether each call is admitted."""
        own = [each for each in self._graph.leaving(query.anchor_ids) if each.kind in _GOVERNANCE]
        identities = {each.to for each in own if each.kind == "uses_identity"}
        grants = [each for each in self._graph.touching(identities) if each.kind == "grants"]
        calls = [each for each in self._around(query) if each.kind == CALLS]
        governed = [
            each
            for each in self._graph.leaving({e for c in calls for e in (c.from_, c.to)})
            if each.kind == "governed_by"
        ]
        resources = self._graph.resources(
            end for each in (*calls, *governed) for end in (each.from_, each.to)
        )
        policies = reach.policies(governed, resources)

        def admission(call: Relation) -> FactView:
            caller, callee = resources[call.from_], resources[call.to]
            return self._viewer.admission(call, reach.admission(caller, callee, policies))

        facets = self._facets({*query.anchor_ids, *(each.from_ for each in grants)})
        return ToolAnswer([*map(self._viewer.relation, (*own, *grants)), *facets, *map(admission, calls)])

    def timeline(self, query: Query) -> ToolAnswer:
        """Return the timeline's moments about the anchors, the latest first."""
        moments = {
            each.id: each for each in (*self._request.moments, *self._history.moments(query.anchor_ids))
        }
        return ToolAnswer(
            _about(
                query,
                map(self._viewer.moment, sorted(moments.values(), key=lambda each: each.at, reverse=True)),
            )
        )

    def baselines(self, query: Query) -> ToolAnswer:
        """Return how often each operation of the anchors' calls was seen."""
        found = {
            each.id: each for each in (*self._request.baselines, *self._history.baselines(query.anchor_ids))
        }
        return ToolAnswer(_about(query, map(self._viewer.baseline, reversed(found.values()))))

    def paths(self, query: PathQuery) -> ToolAnswer:
        """Return the relations within four hops of the anchors.

        With `from_public`, return only the shortest way in from a public resource.
        """
        reached: dict[str, Relation | None] = dict.fromkeys(query.anchor_ids)
        frontier, seen = list(reached), dict[str, Relation]()
        for _ in range(_HOPS):
            if query.from_public and self._first_public(frontier):
                break
            step = [
                each
                for each in self._graph.touching(frontier)
                if each.kind in (query.predicates or [each.kind])
            ]
            step = [each for each in step if not query.from_public or each.to in frontier]
            seen |= {each.id: each for each in step}
            fresh = {end: each for each in step for end in (each.from_, each.to) if end not in reached}
            reached, frontier = reached | fresh, list(fresh)
            if len(seen) > _SEARCHED:
                return ToolAnswer(list(map(self._viewer.relation, seen.values())), unsearched=len(frontier))
        if not query.from_public:
            return ToolAnswer(list(map(self._viewer.relation, seen.values())))
        way, at = [], self._first_public(frontier)
        while at and (relation := reached[at]):
            way.append(relation)
            at = relation.to
        return ToolAnswer(list(map(self._viewer.relation, way)))

    def _first_public(self, resources: Sequence[str]) -> str | None:
        return next((each.id for each in self._graph.resources(resources).values() if each.public), None)

    def decisions(self, query: Query) -> ToolAnswer:
        """Return the standing decisions that concern the anchors."""
        anchors: list[Resource] = list(self._graph.resources(query.anchor_ids).values())
        return ToolAnswer(decisions=related_decisions(self._decisions, anchors, self._graph))


def _about(query: Query, facts: Iterable[FactView]) -> list[FactView]:
    """Return the facts that touch an anchor, or with `between` those that touch nothing else."""
    wanted = all if query.between else any
    return [fact for fact in facts if wanted(each in query.anchor_ids for each in fact.resources)]


class Tool(NamedTuple):
    """One tool: the description that an analyzer reads, the method that answers, and its arguments' type."""

    description: str
    answer: Callable[[ToolProvider, Any], ToolAnswer]
    query: type[Query] = Query

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the tool's arguments."""
        _, components = msgspec.json.schema_components([self.query])
        # The description would be the class's docstring, which is not written for an analyzer.
        return {key: value for key, value in components[self.query.__name__].items() if key != "description"}


TOOLS = {
    "get_security_neighborhood": Tool(
        "The anchors' facets, and their relations to other resources.", ToolProvider.neighborhood
    ),
    "get_telemetry_chain": Tool(
        "The operations that traces showed to and from the anchors.", ToolProvider.telemetry
    ),
    "get_governance_posture": Tool(
        "The anchors' policies, identities and grants, and whether policies admit each of their calls.",
        ToolProvider.posture,
    ),
    "get_incident_timeline": Tool("What happened to the anchors, the latest first.", ToolProvider.timeline),
    "get_behavior_baseline": Tool(
        "How often each operation was seen. These facts cannot support a claim.", ToolProvider.baselines
    ),
    "find_graph_paths": Tool("The relations within four hops of the anchors.", ToolProvider.paths, PathQuery),
    "get_related_decisions": Tool(
        "The team's standing decisions that concern the anchors.", ToolProvider.decisions
    ),
}
