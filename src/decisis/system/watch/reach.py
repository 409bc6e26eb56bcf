"""What network policies let through. A pod is open until a policy selects it, and policies only add."""

from collections.abc import Iterable, Mapping, Sequence

from decisis.records.system.graph import CALLS, Allowance, Policy, Relation, Resource, selects
from decisis.records.system.shares import IN_NAMESPACE

_EVERYWHERE = {"0.0.0.0/0", "::/0"}


def isolation(workload: Resource, policies: Sequence[Policy]) -> set[str]:
    """What the policies that select the workload really restrict. One that allows everything does not."""
    found = {policy.enforces for policy in policies} - {""}
    ingress, egress = _rules(policies, "ingress"), _rules(policies, "egress")
    if ingress is not None and not any(_is_for_anyone(rule) and _covers(rule, workload) for rule in ingress):
        found.add("ingress")
    if egress is not None and not any(_is_for_anyone(rule) and not rule.ports for rule in egress):
        found.add("egress")
    return found


def admits(
    caller: Resource, callee: Resource, of_caller: Sequence[Policy], of_callee: Sequence[Policy]
) -> bool:
    """False only if the manifests show that the call cannot get through. Of other hosts they show nothing."""
    if IN_NAMESPACE not in caller.labels or IN_NAMESPACE not in callee.labels:
        return True
    sides = ((_rules(of_caller, "egress"), callee), (_rules(of_callee, "ingress"), caller))
    return all(rules is None or any(_lets(rule, peer, callee) for rule in rules) for rules, peer in sides)


def policies(relations: Iterable[Relation], resources: Mapping[str, Resource]) -> dict[str, list[Policy]]:
    """Those that govern each workload."""
    found: dict[str, list[Policy]] = {}
    for each in relations:
        if each.kind == "governed_by" and (policy := resources[each.to].policy):
            found.setdefault(each.from_, []).append(policy)
    return found


def blocked(relations: Sequence[Relation], resources: Mapping[str, Resource]) -> list[str]:
    """The calls that policies would stop."""
    of = policies(relations, resources)
    calls = (each for each in relations if each.kind == CALLS and (each.from_ in of or each.to in of))
    return [
        c.id
        for c in calls
        if not admits(resources[c.from_], resources[c.to], of.get(c.from_, []), of.get(c.to, []))
    ]


def admission(caller: Resource, callee: Resource, of: Mapping[str, Sequence[Policy]]) -> str:
    """`admitted` means that someone wrote a policy which lets this caller through."""
    if not admits(caller, callee, of.get(caller.id, ()), of.get(callee.id, ())):
        return "blocked"
    restricted = {"ingress", "authorization"}.intersection(callee.isolation) or "egress" in caller.isolation
    return "admitted" if restricted else "ungoverned"


def _rules(policies: Iterable[Policy], direction: str) -> list[Allowance] | None:
    restricting = [rules for policy in policies if (rules := getattr(policy, direction)) is not None]
    return [rule for rules in restricting for rule in rules] if restricting else None


def _is_for_anyone(rule: Allowance) -> bool:
    return not (rule.peers or rule.blocks) or bool(_EVERYWHERE.intersection(rule.blocks))


def _lets(rule: Allowance, peer: Resource, callee: Resource) -> bool:
    # Pods' addresses are not known, so a block of addresses may hold any of them.
    known = bool(rule.blocks) or not rule.peers or any(selects(each, peer.labels) for each in rule.peers)
    return known and (not rule.ports or not callee.ports or any(_holds(rule, port) for port in callee.ports))


def _covers(rule: Allowance, workload: Resource) -> bool:
    numbers = [port for port in workload.ports if port.isdigit()]
    held = sum(_holds(rule, port) for port in workload.ports)
    return not rule.ports or 0 < len(numbers) <= held


def _holds(rule: Allowance, port: str) -> bool:
    ranges = [each.split("-") for each in rule.ports if each.replace("-", "", 1).isdecimal()]
    return port in rule.ports or (
        port.isdecimal() and any(int(r[0] or 0) <= int(port) <= int(r[-1] or 0) for r in ranges)
    )
