"""Reads the objects that bring traffic to workloads: Services, Ingresses, Gateways and their routes."""

import re

from decisis.records.system.graph import Selector
from decisis.records.system.shares import (
    NAMESPACE_LABEL,
    Attachment,
    Grant,
    Listener,
    Route,
    Service,
    Share,
    host_key,
    resource_id,
)
from decisis.system.readers.kubernetes.objects import KubernetesObject, flat_selector, label_selector
from decisis.system.readers.nodes import Node

# Only its annotations and class names show that a load balancer is internal to the cloud's network.
_INTERNAL_KEY = re.compile(r".*(?:load-?balancer.*(?:internal|private)|internal.*load-?balancer)(?:-only)?")
_SCHEME_KEY = re.compile(r".*(?:scheme|load-balancer-type|ip-type|address-type|ingress\.class)")
_INTERNAL = re.compile(r"internal|intranet|private|rilb|waypoint", re.I)


def read_service(obj: KubernetesObject) -> Share:
    """Read a Service. It is public with a node port, external IPs or a load balancer that is not internal."""
    spec = obj.spec
    kind = spec["type"].text or "ClusterIP"
    public_balancer = kind == "LoadBalancer" and not _is_internal(obj)
    public = public_balancer or kind == "NodePort" or bool(spec["externalIPs"])
    external_name = spec["externalName"].text.lower().rstrip(".") if kind == "ExternalName" else ""
    selector = flat_selector(spec["selector"]) if not external_name else ()
    ranges = ", ".join(sorted(spec["loadBalancerSourceRanges"].texts))
    exposure = f"{kind} Service {obj.name}" if kind != "ClusterIP" else f"external IPs of Service {obj.name}"
    part = obj.part(
        "service",
        public=public,
        exposure=(exposure + (f" from {ranges}" if ranges else ""),) if public else (),
        ports=tuple(sorted({port["port"].text for port in spec["ports"].items})),
        attributes={"type": kind},
    )
    return Share(
        [part],
        services=[Service(obj.id, selector + obj.in_own_namespace if selector else None, external_name)],
    )


def read_ingress(obj: KubernetesObject) -> Share:
    """Read an Ingress as a route, which is public unless its class or annotations say internal."""
    spec = obj.spec
    backends = [spec["defaultBackend"], spec["backend"]]
    backends += [path["backend"] for rule in spec["rules"].items for path in rule["http"]["paths"].items]
    names = [backend["service"]["name"].text or backend["serviceName"].text for backend in backends]
    return _route(obj, [(name, obj.namespace) for name in names], public=not _is_internal(obj))


def read_openshift_route(obj: KubernetesObject) -> Share:
    """Read an OpenShift Route, which is always taken to be public."""
    backends = [obj.spec["to"], *obj.spec["alternateBackends"].items]
    return _route(obj, _service_backends(backends, obj.namespace), public=True)


def read_traefik_route(obj: KubernetesObject) -> Share:
    """Read a Traefik IngressRoute, which is public unless its class or annotations say internal."""
    backends = [backend for route in obj.spec["routes"].items for backend in route["services"].items]
    return _route(obj, _service_backends(backends, obj.namespace), public=not _is_internal(obj))


def read_gateway_route(obj: KubernetesObject) -> Share:
    """Read a route of the Gateway API, such as an HTTPRoute, with the gateways that it attaches to.

    A route whose parent is a Service steers traffic inside the mesh, and exposes nothing.
    """
    gateways = tuple(
        Attachment(
            resource_id(parent["name"].text, parent["namespace"].text or obj.namespace, "gateway"),
            parent["sectionName"].text,
        )
        for parent in obj.spec["parentRefs"].items
        if parent["kind"].text in ("", "Gateway")
    )
    backends = [backend for rule in obj.spec["rules"].items for backend in rule["backendRefs"].items]
    return _route(obj, _service_backends(backends, obj.namespace), gateways=gateways, needs_grants=True)


def read_virtual_service(obj: KubernetesObject) -> Share:
    """Read an Istio VirtualService as a route, which exposes its destinations only through a gateway."""
    named = [name.rpartition("/") for name in obj.spec["gateways"].texts if name != "mesh"]
    gateways = tuple(
        Attachment(resource_id(name, namespace or obj.namespace, "istiogateway"))
        for namespace, _, name in named
    )
    routes = [
        r for kind in ("http", "tcp", "tls") for rule in obj.spec[kind].items for r in rule["route"].items
    ]
    hosts = [
        host_key(r["destination"]["host"].text).partition(".") for r in routes if r["weight"].text != "0"
    ]
    return _route(
        obj, [(name, namespace or obj.namespace) for name, _, namespace in hosts], gateways=gateways
    )


def read_gateway(obj: KubernetesObject) -> Share:
    """Read a Gateway and its listeners. It is public unless its class or annotations say internal."""
    listeners = [
        Listener(
            obj.id, listener["name"].text, _allowed_namespaces(obj, listener["allowedRoutes"]["namespaces"])
        )
        for listener in obj.spec["listeners"].items
    ]
    return Share([obj.part("gateway", public=not _is_internal(obj))], listeners=listeners)


def read_reference_grant(obj: KubernetesObject) -> Share:
    """Read a ReferenceGrant: the namespaces whose routes may use the Services in its own."""
    grants = [
        Grant(route["namespace"].text, obj.namespace, target["name"].text)
        for route in obj.spec["from"].items
        for target in obj.spec["to"].items
        if route["kind"].text.endswith("Route") and target["kind"].text == "Service"
    ]
    return Share(grants=grants)


def _allowed_namespaces(obj: KubernetesObject, namespaces: Node) -> Selector:
    if namespaces["from"].text == "Selector":
        return label_selector(namespaces["selector"], NAMESPACE_LABEL)
    return () if namespaces["from"].text == "All" else obj.in_own_namespace


def _service_backends(backends: list[Node], namespace: str) -> list[tuple[str, str]]:
    """Return (name, namespace) for each backend that is a Service and has a weight other than 0."""
    return [
        (backend["name"].text, backend["namespace"].text or namespace)
        for backend in backends
        if backend["kind"].text in ("", "Service") and backend["weight"].text != "0"
    ]


def _route(
    obj: KubernetesObject,
    backends: list[tuple[str, str]],
    *,
    public: bool = False,
    gateways: tuple[Attachment, ...] = (),
    needs_grants: bool = False,
) -> Share:
    services = tuple(
        sorted({resource_id(name, namespace, "service") for name, namespace in backends if name})
    )
    return Share([obj.part("route")], routes=[Route(obj.id, services, public, gateways, needs_grants)])


def _is_internal(obj: KubernetesObject) -> bool:
    classes = [obj.spec[key].text for key in ("ingressClassName", "gatewayClassName", "loadBalancerClass")]
    classes += [value for key, value in obj.annotations.items() if _SCHEME_KEY.fullmatch(key)]
    marked = any(
        _INTERNAL_KEY.fullmatch(key) and value.lower() != "false" for key, value in obj.annotations.items()
    )
    return marked or any(map(_INTERNAL.search, classes))
