"""Finds changes that are dangerous whether or not a decision says so. No model is used."""

import re
from typing import Literal, NamedTuple

from decisis.records.system.analyses import Category, FactView, Intent, ResourceView, SignalView
from decisis.system.investigation.inquiry import Inquiry
from decisis.system.investigation.visible_graph import facet_id

_KEEPS_SECRETS = re.compile(
    r"(?:^|[-_.])(?:vault|openbao|secrets?(?:manager)?|kms|hsm|keyvault|keystore)(?:$|[-_.])"
)


class Advice(NamedTuple):
    """What to do about a hazard, and the id of the resource to do it to."""

    intent: Intent
    target: str


class Hazard(NamedTuple):
    """A danger in the system, with the facts that show it."""

    category: Category
    severity: Literal["medium", "high"]
    summary: str
    facts: list[FactView]
    remedy: Advice | None = None


def is_sensitive(resource: ResourceView) -> bool:
    """Return whether a resource is the control plane, or is named like a keeper of secrets."""
    return resource.attributes.get("role") == "control-plane" or bool(
        _KEEPS_SECRETS.search(resource.names[0].lower())
    )


def hazard(signal: SignalView, inquiry: Inquiry) -> Hazard | None:
    """Return the danger that a signal points to, or None.

    It is checked against the inquiry's graph, since the signal may be old.
    """
    reasons = set(signal.reasons)
    if call := inquiry.facts.get(signal.fact):
        return _ungoverned_path(call, inquiry) if "new_communication_path" in reasons else None
    if (resource := inquiry.resources.get(signal.fact)) is None:
        return None
    name, needs_protection = resource.names[0], resource.store or is_sensitive(resource)
    what = "a store" if resource.store else "a keeper of secrets"
    if (
        needs_protection
        and "new_public_exposure" in reasons
        and (ways := _facet(inquiry, resource.id, "exposure"))
    ):
        summary = f"{name}, {what}, is public through {ways.properties.get('exposure')}"
        return Hazard(
            "new_exposure", "high", summary, [ways], Advice("gateway.prevent-route-delivery", resource.id)
        )
    isolation = _facet(inquiry, resource.id, "isolation")
    if (
        needs_protection
        and "lost_governance" in reasons
        and isolation
        and "ingress" not in isolation.properties["isolation"]
    ):
        summary = f"{name}, {what}, has lost a policy, and now takes connections from anything"
        return Hazard(
            "loss_of_governance",
            "high",
            summary,
            [isolation],
            Advice("network.declare-ingress-isolation", resource.id),
        )
    if resource.kind == "binding":
        return _cluster_admin_grant(resource, inquiry)
    if reasons & {"workload_identity_changed", "shared_identity"}:
        return _shared_identity(resource, inquiry)
    return None


def _facet(inquiry: Inquiry, subject: str, name: str) -> FactView | None:
    return inquiry.facts.get(facet_id(subject, name))


def _ungoverned_path(call: FactView, inquiry: Inquiry) -> Hazard | None:
    """Return a hazard if a call goes to a sensitive resource and no policy governs it."""
    caller, callee = (inquiry.resources[each] for each in call.resources)
    if not is_sensitive(callee):
        return None
    inquiry.ask("get_governance_posture", call.resources, between=True)
    admission = _facet(inquiry, call.id, "admission")
    if admission is None or admission.properties["admission"] != "ungoverned":
        return None
    way = inquiry.ask("find_graph_paths", [caller.id], predicates=["calls"], fromPublic=True).facts
    entrance = inquiry.resources[way[0].resources[0]].names[0] if way else None
    reach = ""
    if caller.public:
        reach = ", and is public"
    elif way:
        reach = f", and is reached from the public {entrance}"
    summary = f"{caller.names[0]} newly calls {callee.names[0]} with no policy that admits it{reach}"
    remedy = Advice("network.declare-ingress-isolation", callee.id)
    severity: Literal["medium", "high"] = "high" if reach else "medium"
    return Hazard(
        "possible_lateral_path",
        severity,
        summary,
        [call, admission],
        remedy if callee.kind == "workload" else None,
    )


def _shared_identity(workload: ResourceView, inquiry: Inquiry) -> Hazard | None:
    """Return a hazard if a workload shares with another an account that has permissions."""
    posture = inquiry.ask("get_governance_posture", [workload.id], between=True).facts
    uses = next((each for each in posture if each.properties.get("kind") == "uses_identity"), None)
    if uses is None or not any(each.properties.get("kind") == "grants" for each in posture):
        return None
    around = inquiry.ask("get_security_neighborhood", uses.resources[1:]).facts
    others = [
        each.resources[0]
        for each in around
        if each.properties.get("kind") == "uses_identity" and each != uses
    ]
    if not others:
        return None
    account, other = (inquiry.resources[each].names[0] for each in (uses.resources[1], others[0]))
    summary = (
        f"{workload.names[0]} runs as {account}, and so has the permissions that were granted for {other}"
    )
    return Hazard("identity_reuse", "high" if workload.public else "medium", summary, [uses])


def _cluster_admin_grant(binding: ResourceView, inquiry: Inquiry) -> Hazard | None:
    """Return a hazard if a binding makes a service account a `cluster-admin`."""
    around = inquiry.ask("get_security_neighborhood", [binding.id]).facts
    binds = [each for each in around if each.properties.get("kind") == "binds"]
    grants = [each for each in around if each.properties.get("kind") == "grants"]
    if not grants or not any(each.resources[1] == "clusterrole:cluster-admin" for each in binds):
        return None
    accounts = ", ".join(inquiry.resources[each.resources[1]].names[0] for each in grants[:3])
    summary = f"{binding.names[0]} makes the service account {accounts} a cluster-admin"
    return Hazard("unknown_security_effect", "high", summary, [binds[0], grants[0]])
