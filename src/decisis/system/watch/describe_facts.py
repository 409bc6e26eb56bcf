"""Puts facts of the graph into words, for the summaries of signals and findings."""

from decisis.records.system.graph import CALLS, Evidence, Relation, Resource
from decisis.records.system.signals import Case

_VERBS = {"depends_on": "starts after", "governed_by": "is governed by", "uses_identity": "runs as"}
_PAST = {CALLS: "no longer calls", "governed_by": "is no longer governed by"}
_PLACES = 8


def describe(case: Case) -> str:
    """Return a clause that states a fact or its removal, such as "web calls cart"."""
    fact = case.fact
    if isinstance(fact, Resource):
        if case.removed:
            return f"{display_name(fact)} is gone"
        return (
            f"{display_name(fact)} is public through {', '.join(fact.exposure)}"
            if fact.exposure
            else f"there is {display_name(fact)}"
        )
    verb = _VERBS.get(fact.kind, fact.kind.replace("_", " "))
    if case.removed:
        verb = _PAST.get(fact.kind, f"no longer {verb}")
    elif fact.kind == CALLS and fact.basis == "declared":
        verb = "is set to call"
    return f"{display_name(case.ends[0])} {verb} {display_name(case.ends[1])}"


def display_name(resource: Resource) -> str:
    """Return the name to show for a resource.

    It has the namespace, if the id does, and begins with the type, unless it is a workload or a host.
    """
    place = resource.id.rpartition(":")[2] if "/" in resource.id and resource.namespace else resource.name
    return (
        f"{resource.attributes.get('type', resource.kind)} {place}"
        if ":" in resource.id and resource.kind != "external"
        else place
    )


def places_of(fact: Resource | Relation) -> tuple[Evidence, ...]:
    """Return the first few pieces of a fact's evidence. What makes a resource public comes first."""
    ways = fact.exposure if isinstance(fact, Resource) else ()
    return tuple(sorted(fact.evidence, key=lambda each: each.says not in ways))[:_PLACES]
