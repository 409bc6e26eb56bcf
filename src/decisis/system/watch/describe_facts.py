"""Facts in words."""

from decisis.records.system.graph import CALLS, Evidence, Relation, Resource
from decisis.records.system.signals import Case

_VERBS = {"depends_on": "starts after", "governed_by": "is governed by", "uses_identity": "runs as"}
_PAST = {CALLS: "no longer calls", "governed_by": "is no longer governed by"}
_PLACES = 8


def describe(case: Case) -> str:
    fact = case.fact
    if isinstance(fact, Resource):
        if case.removed:
            return f"{named(fact)} is gone"
        return (
            f"{named(fact)} is public through {', '.join(fact.exposure)}"
            if fact.exposure
            else f"there is {named(fact)}"
        )
    verb = _VERBS.get(fact.kind, fact.kind.replace("_", " "))
    if case.removed:
        verb = _PAST.get(fact.kind, f"no longer {verb}")
    elif fact.kind == CALLS and fact.basis == "declared":
        verb = "is set to call"
    return f"{named(case.ends[0])} {verb} {named(case.ends[1])}"


def named(resource: Resource) -> str:
    """With its namespace, if that tells it apart, and its type, unless it runs."""
    place = resource.id.rpartition(":")[2] if "/" in resource.id and resource.namespace else resource.name
    return (
        f"{resource.attributes.get('type', resource.kind)} {place}"
        if ":" in resource.id and resource.kind != "external"
        else place
    )


def places_of(fact: Resource | Relation) -> tuple[Evidence, ...]:
    """What makes a resource public comes before the resource itself."""
    ways = fact.exposure if isinstance(fact, Resource) else ()
    return tuple(sorted(fact.evidence, key=lambda each: each.says not in ways))[:_PLACES]
