"""The ways in: Services, Ingresses, Gateways and their routes."""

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
from decisis.system.readers.kubernetes.objects import Object, flat_selector, label_selector
from decisis.system.readers.nodes import Node

# Only annotations and class names tell that a cloud keeps a load balancer inside its network.
_INTERNAL_KEY = re.compile(r".*(?:load-?balancer.*(?:internal|private)|internal.*load-?balancer)(?:-only)?")
_SCHEME_KEY = re.compile(r".*(?:scheme|load-balancer-type|ip-type|address-type|ingress\.class)")
_INTERNAL = re.compile(r"internal|intranet|private|rilb|waypoint", re.I)


def service(each: Object) -> Share:
    spec = each.spec
    kind = spec["type"].text or "ClusterIP"
    balanced = kind == "LoadBalancer" and not _is_internal(each)
    public = balanced or kind == "NodePort" or bool(spec["externalIPs"])
    outside = spec["externalName"].text.lower().rstrip(".") if kind == "ExternalName" else ""
    chosen = flat_selector(spec["selector"]) if not outside else ()
    ranges = ", ".join(sorted(spec["loadBalancerSourceRanges"].texts))
    way = f"{kind} Service {each.name}" if kind != "ClusterIP" else f"external IPs of Service {each.name}"
    part = each.part(
        "service",
        public=public,
        exposure=(way + (f" from {ranges}" if ranges else ""),) if public else (),
        ports=tuple(sorted({port["port"].text for port in spec["ports"].items})),
        attributes={"type": kind},
    )
    return Share(
        [part], services=[Service(each.id, chosen + each.in_own_namespace if chosen else None, outside)]
    )


def ingress(each: Object) -> Share:
    spec = each.spec
    backends = [spec["defaultBackend"], spec["backend"]]
    backends += [path["backend"] for rule in spec["rules"].items for path in rule["http"]["paths"].items]
    names = [backend["service"]["name"].text or backend["serviceName"].text for backend in backends]
    return _route(each, [(name, each.namespace) for name in names], public=not _is_internal(each))


def openshift_route(each: Object) -> Share:
    backends = [each.spec["to"], *each.spec["alternateBackends"].items]
    return _route(each, _weighted(backends, each.namespace), public=True)


def traefik_route(each: Object) -> Share:
    backends = [backend for route in each.spec["routes"].items for backend in route["services"].items]
    return _route(each, _weighted(backends, each.namespace), public=not _is_internal(each))


def gateway_route(each: Object) -> Share:
    """A route whose parent is a Service steers traffic inside the mesh, and exposes nothing."""
    gateways = tuple(
        Attachment(
            resource_id(parent["name"].text, parent["namespace"].text or each.namespace, "gateway"),
            parent["sectionName"].text,
        )
        for parent in each.spec["parentRefs"].items
        if parent["kind"].text in ("", "Gateway")
    )
    backends = [backend for rule in each.spec["rules"].items for backend in rule["backendRefs"].items]
    return _route(each, _weighted(backends, each.namespace), gateways=gateways, needs_grants=True)


def virtual_service(each: Object) -> Share:
    named = [name.rpartition("/") for name in each.spec["gateways"].texts if name != "mesh"]
    gateways = tuple(
        Attachment(resource_id(name, place or each.namespace, "istiogateway")) for place, _, name in named
    )
    routes = [
        r for kind in ("http", "tcp", "tls") for rule in each.spec[kind].items for r in rule["route"].items
    ]
    hosts = [
        host_key(r["destination"]["host"].text).partition(".") for r in routes if r["weight"].text != "0"
    ]
    return _route(each, [(name, place or each.namespace) for name, _, place in hosts], gateways=gateways)


def gateway(each: Object) -> Share:
    listeners = [
        Listener(each.id, listener["name"].text, _takes(each, listener["allowedRoutes"]["namespaces"]))
        for listener in each.spec["listeners"].items
    ]
    return Share([each.part("gateway", public=not _is_internal(each))], listeners=listeners)


def reference_grant(each: Object) -> Share:
    grants = [
        Grant(route["namespace"].text, each.namespace, target["name"].text)
        for route in each.spec["from"].items
        for target in each.spec["to"].items
        if route["kind"].text.endswith("Route") and target["kind"].text == "Service"
    ]
    return Share(grants=grants)


def _takes(each: Object, namespaces: Node) -> Selector:
    if namespaces["from"].text == "Selector":
        return label_selector(namespaces["selector"], NAMESPACE_LABEL)
    return () if namespaces["from"].text == "All" else each.in_own_namespace


def _weighted(backends: list[Node], namespace: str) -> list[tuple[str, str]]:
    return [
        (backend["name"].text, backend["namespace"].text or namespace)
        for backend in backends
        if backend["kind"].text in ("", "Service") and backend["weight"].text != "0"
    ]


def _route(
    each: Object,
    backends: list[tuple[str, str]],
    *,
    public: bool = False,
    gateways: tuple[Attachment, ...] = (),
    needs_grants: bool = False,
) -> Share:
    services = tuple(
        sorted({resource_id(name, namespace, "service") for name, namespace in backends if name})
    )
    return Share([each.part("route")], routes=[Route(each.id, services, public, gateways, needs_grants)])


def _is_internal(each: Object) -> bool:
    classes = [each.spec[key].text for key in ("ingressClassName", "gatewayClassName", "loadBalancerClass")]
    classes += [value for key, value in each.annotations.items() if _SCHEME_KEY.fullmatch(key)]
    marked = any(
        _INTERNAL_KEY.fullmatch(key) and value.lower() != "false" for key, value in each.annotations.items()
    )
    return marked or any(map(_INTERNAL.search, classes))
