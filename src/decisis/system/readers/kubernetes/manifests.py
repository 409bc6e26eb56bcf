"""Reads Kubernetes manifests and `kubectl get` dumps, by passing each object to the reader of its kind."""

from collections import Counter
from collections.abc import Callable, Sequence

from decisis.records.system.shares import DEFAULT_NAMESPACE, Share
from decisis.system.readers.kubernetes import policies, routes
from decisis.system.readers.kubernetes.objects import KubernetesObject, labels_of, objects_in
from decisis.system.readers.kubernetes.workloads import is_workload, read_workloads
from decisis.system.readers.nodes import Node

_GATEWAY, _RBAC = "gateway.networking.k8s.io", "rbac.authorization.k8s.io"
_READERS: dict[tuple[str, str], Callable[[KubernetesObject], Share]] = {
    ("", "Service"): routes.read_service,
    ("", "ServiceAccount"): policies.read_service_account,
    ("", "Namespace"): lambda obj: Share(namespaces={obj.name: labels_of(obj.node["metadata"]["labels"])}),
    **{(group, "Ingress"): routes.read_ingress for group in ("networking.k8s.io", "extensions", "")},
    **{
        (group, "NetworkPolicy"): policies.read_network_policy
        for group in ("networking.k8s.io", "extensions", "")
    },
    **{
        (_GATEWAY, f"{kind}Route"): routes.read_gateway_route
        for kind in ("HTTP", "GRPC", "TLS", "TCP", "UDP")
    },
    **{(group, "Gateway"): routes.read_gateway for group in (_GATEWAY, "networking.istio.io")},
    (_GATEWAY, "ReferenceGrant"): routes.read_reference_grant,
    ("networking.istio.io", "VirtualService"): routes.read_virtual_service,
    ("route.openshift.io", "Route"): routes.read_openshift_route,
    **{(group, "IngressRoute"): routes.read_traefik_route for group in ("traefik.io", "traefik.containo.us")},
    **{
        ("security.istio.io", kind): policies.read_mesh_policy
        for kind in ("AuthorizationPolicy", "PeerAuthentication")
    },
    **{(_RBAC, kind): policies.read_role for kind in ("Role", "ClusterRole")},
    **{(_RBAC, kind): policies.read_binding for kind in ("RoleBinding", "ClusterRoleBinding")},
    **{
        ("admissionregistration.k8s.io", f"{kind}WebhookConfiguration"): policies.read_webhook
        for kind in ("Mutating", "Validating")
    },
}


def read_cluster(documents: Sequence[Node], namespace: str | None, warn: Callable[[str], None]) -> Share:
    """Return the share that the documents describe. Raises Broken.

    `namespace` is for objects that name none. `warn` is told of duplicates, of custom kinds that are not
    read, and of a namespace that seems to be missing.
    """
    found = [obj for document in documents for obj in objects_in(document, namespace or DEFAULT_NAMESPACE)]
    found = [obj for obj in found if not _is_helm_test(obj)]
    objects: dict[tuple[str, str], KubernetesObject] = {}
    for obj in found:
        if (earlier := objects.get((obj.group, obj.id))) and obj.kind != "Namespace":
            warn(f"{obj.kind} {obj.name} is in both {earlier.evidence} and {obj.evidence}; the last counts.")
        objects[obj.group, obj.id] = obj
    share, unread = read_workloads(list(objects.values())), Counter[str]()
    for obj in objects.values():
        if reader := _READERS.get((obj.group, obj.kind)):
            share.extend(reader(obj))
        elif "." in obj.group and not obj.group.endswith(".k8s.io") and not is_workload(obj):
            unread[obj.kind] += 1
    if unread:
        warn(f"These kinds are not read, so what they do is missing: {', '.join(sorted(unread))}.")
    if namespace is None:
        _warn_of_missing_namespace(found, warn)
    return share


def _is_helm_test(obj: KubernetesObject) -> bool:
    """Return whether the object is a chart's test, which `helm template` prints but is never deployed."""
    runs_once = obj.kind == "Pod" and obj.spec["restartPolicy"].text == "Never"
    is_hook = obj.annotations.get("helm.sh/hook", "").startswith("test")
    return is_hook or (runs_once and "test" in obj.name.split("-"))


def _warn_of_missing_namespace(objects: list[KubernetesObject], warn: Callable[[str], None]) -> None:
    """Warn if some workloads or Services name no namespace, and others name just one besides the default."""
    named = {
        obj.node["metadata"]["namespace"].text for obj in objects if obj.kind == "Service" or is_workload(obj)
    }
    if "" in named and len(others := named - {"", DEFAULT_NAMESPACE}) == 1:
        [other] = others
        warn(
            f"Some objects are in {other} and some in no namespace. If all go there, add --namespace {other}."
        )
