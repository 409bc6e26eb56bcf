"""Kubernetes manifests, and what `kubectl get` prints."""

from collections import Counter
from collections.abc import Callable, Sequence

from decisis.records.system.shares import DEFAULT_NAMESPACE, Share
from decisis.system.readers.kubernetes import policies, routes
from decisis.system.readers.kubernetes.objects import Object, labels_of, objects_in
from decisis.system.readers.kubernetes.workloads import is_workload, read_workloads
from decisis.system.readers.nodes import Node

_GATEWAY, _RBAC = "gateway.networking.k8s.io", "rbac.authorization.k8s.io"
_READERS: dict[tuple[str, str], Callable[[Object], Share]] = {
    ("", "Service"): routes.service,
    ("", "ServiceAccount"): policies.service_account,
    ("", "Namespace"): lambda each: Share(namespaces={each.name: labels_of(each.node["metadata"]["labels"])}),
    **{(group, "Ingress"): routes.ingress for group in ("networking.k8s.io", "extensions", "")},
    **{
        (group, "NetworkPolicy"): policies.network_policy for group in ("networking.k8s.io", "extensions", "")
    },
    **{(_GATEWAY, f"{kind}Route"): routes.gateway_route for kind in ("HTTP", "GRPC", "TLS", "TCP", "UDP")},
    **{(group, "Gateway"): routes.gateway for group in (_GATEWAY, "networking.istio.io")},
    (_GATEWAY, "ReferenceGrant"): routes.reference_grant,
    ("networking.istio.io", "VirtualService"): routes.virtual_service,
    ("route.openshift.io", "Route"): routes.openshift_route,
    **{(group, "IngressRoute"): routes.traefik_route for group in ("traefik.io", "traefik.containo.us")},
    **{
        ("security.istio.io", kind): policies.mesh_policy
        for kind in ("AuthorizationPolicy", "PeerAuthentication")
    },
    **{(_RBAC, kind): policies.role for kind in ("Role", "ClusterRole")},
    **{(_RBAC, kind): policies.binding for kind in ("RoleBinding", "ClusterRoleBinding")},
    **{
        ("admissionregistration.k8s.io", f"{kind}WebhookConfiguration"): policies.webhook
        for kind in ("Mutating", "Validating")
    },
}


def read_cluster(documents: Sequence[Node], namespace: str | None, warn: Callable[[str], None]) -> Share:
    """Raises Broken."""
    found = [each for document in documents for each in objects_in(document, namespace or DEFAULT_NAMESPACE)]
    found = [each for each in found if not _is_test(each)]
    objects: dict[tuple[str, str], Object] = {}
    for each in found:
        if (earlier := objects.get((each.group, each.id))) and each.kind != "Namespace":
            warn(
                f"{each.kind} {each.name} is in both {earlier.evidence} and {each.evidence}; the last counts."
            )
        objects[each.group, each.id] = each
    share, unread = read_workloads(list(objects.values())), Counter[str]()
    for each in objects.values():
        if reader := _READERS.get((each.group, each.kind)):
            share.extend(reader(each))
        elif "." in each.group and not each.group.endswith(".k8s.io") and not is_workload(each):
            unread[each.kind] += 1
    if unread:
        warn(f"These kinds are not read, so what they do is missing: {', '.join(sorted(unread))}.")
    if namespace is None:
        _warn_of_split(found, warn)
    return share


def _is_test(each: Object) -> bool:
    """`helm template` prints a chart's tests too, which are never deployed."""
    runs_once = each.kind == "Pod" and each.spec["restartPolicy"].text == "Never"
    is_hook = each.annotations.get("helm.sh/hook", "").startswith("test")
    return is_hook or (runs_once and "test" in each.name.split("-"))


def _warn_of_split(objects: list[Object], warn: Callable[[str], None]) -> None:
    named = {
        each.node["metadata"]["namespace"].text
        for each in objects
        if each.kind == "Service" or is_workload(each)
    }
    if "" in named and len(others := named - {"", DEFAULT_NAMESPACE}) == 1:
        [other] = others
        warn(
            f"Some objects are in {other} and some in no namespace. If all go there, add --namespace {other}."
        )
