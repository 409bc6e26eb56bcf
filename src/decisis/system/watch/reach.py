"""Works out what network policies let through.

A pod is open until a policy selects it, and each further policy only allows more.
"""

from collections.abc import Iterable, Mapping, Sequence

from decisis.records.system.graph import CALLS, Allowance, Policy, Relation, Resource, selects
from decisis.records.system.shares import IN_NAMESPACE

_EVERYWHERE = {"0.0.0.0/0", "::/0"}


def isolation(workload: Resource, policies: Sequence[Policy]) -> set[str]:
    """Return what a workload's policies really restrict, such as `ingress`.

    A policy that allows everything restricts nothing.
    """
    found = {policy.enforces for policy in policies} - {""}
    ingress, egress = _rules(policies, "ingress"), _rules(policies, "egress")
    if ingress is not None and not any(
        _is_for_anyone(rule) and _allows_all_ports(rule, workload) for rule in ingress
    ):
        found.add("ingress")
    if egress is not None and not any(_is_for_anyone(rule) and not rule.ports for rule in egress):
        found.add("egress")
    return found


def admits(
    caller: Resource, callee: Resource, of_caller: Sequence[Policy], of_callee: Sequence[Policy]
) -> bool:
    """Return whether the two sides' policies may let a call through.

    It is False only if the manifests show that the call is blocked. They show nothing of hosts outside the
    cluster.
    """
    if IN_NAMESPACE not in caller.labels or IN_NAMESPACE not in callee.labels:
        return True
    sides = ((_rules(of_caller, "egress"), callee), (_rules(of_callee, "ingress"), caller))
    return all(rules is None or any(_allows(rule, peer, callee) for rule in rules) for rules, peer in sides)


def policies(relations: Iterable[Relation], resources: Mapping[str, Resource]) -> dict[str, list[Policy]]:
    """Return the policies that govern each workload, by its id, from the `governed_by` relations."""
    found: dict[str, list[Policy]] = {}
    for each in relations:
        if each.kind == "governed_by" and (policy := resources[each.to].policy):
            found.setdefault(each.from_, []).append(policy)
    return found


def blocked(relations: Sequence[Relation], resources: Mapping[str, Resource]) -> list[str]:
    """Return the ids of the calls that policies would stop."""
    governing = policies(relations, resources)
    calls = (
        each for each in relations if each.kind == CALLS and (each.from_ in governing or each.to in governing)
    )
    return [
        c.id
        for c in calls
        if not admits(
            resources[c.from_], resources[c.to], governing.get(c.from_, []), governing.get(c.to, [])
        )
    ]


def admission(caller: Resource, callee: Resource, governing: Mapping[str, Sequence[Policy]]) -> str:
    """Return `blocked`, `admitted` or `ungoverned` for a call.

    `admitted` means that a policy restricts one side, and lets this call through.
    """
    if not admits(caller, callee, governing.get(caller.id, ()), governing.get(callee.id, ())):
        return "blocked"
    restricted = {"ingress", "authorization"}.intersection(callee.isolation) or "egress" in caller.isolation
    return "admitted" if restricted else "ungoverned"


def _rules(policies: Iterable[Policy], direction: str) -> list[Allowance] | None:
    """Return the policies' rules for `ingress` or `egress`, or None if none restricts that direction."""
    restricting = [rules for policy in policies if (rules := getattr(policy, direction)) is not None]
    return [rule for rules in restricting for rule in rules] if restricting else None


def _is_for_anyone(rule: Allowance) -> bool:
    return not (rule.peers or rule.blocks) or bool(_EVERYWHERE.intersection(rule.blocks))


def _allows(rule: Allowance, peer: Resource, callee: Resource) -> bool:
    # Pods' addresses are not known, so a block of addresses may hold any of them.
    known = bool(rule.blocks) or not rule.peers or any(selects(each, peer.labels) for each in rule.peers)
    return known and (
        not rule.ports or not callee.ports or any(_allows_port(rule, port) for port in callee.ports)
    )


def _allows_all_ports(rule: Allowance, workload: Resource) -> bool:
    numbers = [port for port in workload.ports if port.isdigit()]
    held = sum(_allows_port(rule, port) for port in workload.ports)
    return not rule.ports or 0 < len(numbers) <= held


def _allows_port(rule: Allowance, port: str) -> bool:
    ranges = [each.split("-") for each in rule.ports if each.replace("-", "", 1).isdecimal()]
    return port in rule.ports or (
        port.isdecimal() and any(int(r[0] or 0) <= int(port) <= int(r[-1] or 0) for r in ranges)
    )
