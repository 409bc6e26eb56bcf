"""Reads the objects that say who may do what: policies, service accounts, RBAC and admission webhooks."""

from decisis.records.system.graph import Allowance, Policy, Selector, sha256
from decisis.records.system.shares import NAMESPACE_LABEL, Link, Name, Share, resource_id
from decisis.system.readers.kubernetes.objects import KubernetesObject, label_selector
from decisis.system.readers.nodes import Node
from decisis.text.secrets import mask

_MESH_ROOT = "istio-system"


def read_network_policy(obj: KubernetesObject) -> Share:
    """Read a NetworkPolicy: the pods that it selects, and the traffic that it allows each way."""
    spec = obj.spec
    directions = spec["policyTypes"].texts or ["Ingress", *(["Egress"] if spec["egress"] else [])]

    def allowances(direction: str, peers: str) -> tuple[Allowance, ...] | None:
        if direction not in directions:
            return None
        return tuple(
            sorted(_allowance(obj, rule[peers], rule["ports"]) for rule in spec[direction.lower()].items)
        )

    selector = label_selector(spec["podSelector"]) + obj.in_own_namespace
    policy = Policy(selector, allowances("Ingress", "from"), allowances("Egress", "to"))
    return Share([obj.part("policy", policy=policy)])


def _allowance(obj: KubernetesObject, peers: Node, ports: Node) -> Allowance:
    blocks = [peer["ipBlock"] for peer in peers.items if peer["ipBlock"]]
    ranges = ["-".join(filter(None, (port["port"].text, port["endPort"].text))) for port in ports.items]
    return Allowance(
        tuple(sorted(_peer(obj, peer) for peer in peers.items if not peer["ipBlock"])),
        tuple(sorted(" except ".join([block["cidr"].text, *block["except"].texts]) for block in blocks)),
        tuple(sorted(set(ranges))) if all(ranges) else (),
    )


def _peer(obj: KubernetesObject, peer: Node) -> Selector:
    """Return the selector of a rule's peer. With no namespace selector, it is in the policy's namespace."""
    namespaces = peer["namespaceSelector"]
    where = obj.in_own_namespace if namespaces.value is None else label_selector(namespaces, NAMESPACE_LABEL)
    return label_selector(peer["podSelector"]) + where


def read_mesh_policy(obj: KubernetesObject) -> Share:
    """Read an Istio AuthorizationPolicy or PeerAuthentication: what it selects and what it enforces.

    Its rules are not evaluated. A digest of them is kept, to show when they change.
    """
    spec = obj.spec
    if obj.kind == "PeerAuthentication":
        enforces = "mtls" if spec["mtls"]["mode"].text == "STRICT" else ""
    else:
        allows = spec["action"].text in ("", "ALLOW")
        enforces = "authorization" if allows and all(spec["rules"].items) else ""
    selector = label_selector(spec["selector"]) + (
        () if obj.namespace == _MESH_ROOT else obj.in_own_namespace
    )
    rules = (f"rules {sha256(_plain_value(spec))[:12]}",)
    return Share([obj.part("policy", policy=Policy(selector, enforces=enforces), privileges=rules)])


def _plain_value(node: Node) -> object:
    if isinstance(node.value, dict):
        return {key: _plain_value(child) for key, child in node.value.items()}
    return [_plain_value(child) for child in node.value] if isinstance(node.value, list) else node.value


def read_service_account(obj: KubernetesObject) -> Share:
    """Read a ServiceAccount as an identity, with the cloud roles that its annotations give it."""
    cloud = (
        "eks.amazonaws.com/role-arn",
        "iam.gke.io/gcp-service-account",
        "azure.workload.identity/client-id",
    )
    roles = tuple(mask(f"acts as {obj.annotations[key]}") for key in cloud if key in obj.annotations)
    return Share([obj.part("identity", privileges=roles)])


def read_role(obj: KubernetesObject) -> Share:
    """Read a Role or ClusterRole, with a privilege such as "get secrets" for each thing that it allows."""
    allowed = {
        mask(
            f"{verb} {target}"
            + (f" {','.join(sorted(rule['resourceNames'].texts))}" if rule["resourceNames"] else "")
        )
        for rule in obj.node["rules"].items
        for verb in rule["verbs"].texts
        for target in (*rule["resources"].texts, *rule["nonResourceURLs"].texts)
    }
    return Share([obj.part("role", privileges=tuple(sorted(allowed)))])


def read_binding(obj: KubernetesObject) -> Share:
    """Read a RoleBinding or ClusterRoleBinding, with links to its role and its service accounts."""
    role_ref, subjects = obj.node["roleRef"], obj.node["subjects"].items
    kind, name = role_ref["kind"].text, mask(role_ref["name"].text)
    bound = resource_id(name, obj.namespace if kind == "Role" else "", kind.lower() or "role")
    links = [Link(Name(obj.id), "binds", Name(bound), obj.evidence)]
    for subject in subjects:
        if subject["kind"].text == "ServiceAccount":
            namespace = subject["namespace"].text or obj.namespace
            account = Name(resource_id(mask(subject["name"].text), namespace, "serviceaccount"))
            links.append(Link(Name(obj.id), "grants", account, obj.evidence))
    given = {mask(f"{name} for {subject['kind'].text} {subject['name'].text}") for subject in subjects}
    return Share([obj.part("binding", privileges=tuple(sorted(given)))], links)


def read_webhook(obj: KubernetesObject) -> Share:
    """Read an admission webhook's configuration, with the requests that it intercepts as its privileges."""
    seen = {
        f"{operation} {target}"
        for hook in obj.node["webhooks"].items
        for rule in hook["rules"].items
        for operation in rule["operations"].texts
        for target in rule["resources"].texts
    }
    return Share([obj.part("webhook", privileges=tuple(sorted(seen)))])
