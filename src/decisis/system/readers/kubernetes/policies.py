"""Who may do what: network and mesh policies, service accounts, RBAC and admission webhooks."""

from decisis.records.system.graph import Allowance, Policy, Selector, sha256
from decisis.records.system.shares import NAMESPACE_LABEL, Link, Name, Share, resource_id
from decisis.system.readers.kubernetes.objects import Object, label_selector
from decisis.system.readers.nodes import Node
from decisis.text.secrets import mask

_MESH_ROOT = "istio-system"


def network_policy(each: Object) -> Share:
    spec = each.spec
    directions = spec["policyTypes"].texts or ["Ingress", *(["Egress"] if spec["egress"] else [])]

    def allowances(direction: str, peers: str) -> tuple[Allowance, ...] | None:
        if direction not in directions:
            return None
        return tuple(
            sorted(_allowance(each, rule[peers], rule["ports"]) for rule in spec[direction.lower()].items)
        )

    selector = label_selector(spec["podSelector"]) + each.in_own_namespace
    policy = Policy(selector, allowances("Ingress", "from"), allowances("Egress", "to"))
    return Share([each.part("policy", policy=policy)])


def _allowance(each: Object, peers: Node, ports: Node) -> Allowance:
    blocks = [peer["ipBlock"] for peer in peers.items if peer["ipBlock"]]
    ranges = ["-".join(filter(None, (port["port"].text, port["endPort"].text))) for port in ports.items]
    return Allowance(
        tuple(sorted(_peer(each, peer) for peer in peers.items if not peer["ipBlock"])),
        tuple(sorted(" except ".join([block["cidr"].text, *block["except"].texts]) for block in blocks)),
        tuple(sorted(set(ranges))) if all(ranges) else (),
    )


def _peer(each: Object, peer: Node) -> Selector:
    """A pod selector alone stays in the policy's namespace."""
    namespaces = peer["namespaceSelector"]
    where = each.in_own_namespace if namespaces.value is None else label_selector(namespaces, NAMESPACE_LABEL)
    return label_selector(peer["podSelector"]) + where


def mesh_policy(each: Object) -> Share:
    """Istio's rules are not evaluated. A digest of them shows that they changed."""
    spec = each.spec
    if each.kind == "PeerAuthentication":
        enforces = "mtls" if spec["mtls"]["mode"].text == "STRICT" else ""
    else:
        allows = spec["action"].text in ("", "ALLOW")
        enforces = "authorization" if allows and all(spec["rules"].items) else ""
    selector = label_selector(spec["selector"]) + (
        () if each.namespace == _MESH_ROOT else each.in_own_namespace
    )
    rules = (f"rules {sha256(_bare(spec))[:12]}",)
    return Share([each.part("policy", policy=Policy(selector, enforces=enforces), privileges=rules)])


def _bare(node: Node) -> object:
    if isinstance(node.value, dict):
        return {key: _bare(child) for key, child in node.value.items()}
    return [_bare(child) for child in node.value] if isinstance(node.value, list) else node.value


def service_account(each: Object) -> Share:
    cloud = (
        "eks.amazonaws.com/role-arn",
        "iam.gke.io/gcp-service-account",
        "azure.workload.identity/client-id",
    )
    roles = tuple(mask(f"acts as {each.annotations[key]}") for key in cloud if key in each.annotations)
    return Share([each.part("identity", privileges=roles)])


def role(each: Object) -> Share:
    allowed = {
        mask(
            f"{verb} {target}"
            + (f" {','.join(sorted(rule['resourceNames'].texts))}" if rule["resourceNames"] else "")
        )
        for rule in each.node["rules"].items
        for verb in rule["verbs"].texts
        for target in (*rule["resources"].texts, *rule["nonResourceURLs"].texts)
    }
    return Share([each.part("role", privileges=tuple(sorted(allowed)))])


def binding(each: Object) -> Share:
    wanted, subjects = each.node["roleRef"], each.node["subjects"].items
    kind, name = wanted["kind"].text, mask(wanted["name"].text)
    bound = resource_id(name, each.namespace if kind == "Role" else "", kind.lower() or "role")
    links = [Link(Name(each.id), "binds", Name(bound), each.evidence)]
    for subject in subjects:
        if subject["kind"].text == "ServiceAccount":
            place = subject["namespace"].text or each.namespace
            account = Name(resource_id(mask(subject["name"].text), place, "serviceaccount"))
            links.append(Link(Name(each.id), "grants", account, each.evidence))
    given = {mask(f"{name} for {subject['kind'].text} {subject['name'].text}") for subject in subjects}
    return Share([each.part("binding", privileges=tuple(sorted(given)))], links)


def webhook(each: Object) -> Share:
    seen = {
        f"{operation} {target}"
        for hook in each.node["webhooks"].items
        for rule in hook["rules"].items
        for operation in rule["operations"].texts
        for target in rule["resources"].texts
    }
    return Share([each.part("webhook", privileges=tuple(sorted(seen)))])
