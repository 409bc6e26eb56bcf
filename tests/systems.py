"""Builds small systems for tests, as manifests and traces."""

import itertools
import json

import yaml
from helpers import write

_numbers = itertools.count(1)


def thing(kind, name, api="v1", namespace=None, metadata=None, **fields):
    place = {"namespace": namespace} if namespace else {}
    return {
        "apiVersion": api,
        "kind": kind,
        "metadata": {"name": name, **place, **(metadata or {})},
        **fields,
    }


def pod(name, env=None, image=None, container=None, labels=None, **spec):
    variables = [{"name": key, "value": value} for key, value in (env or {}).items()]
    main = {"name": "main", "image": image or f"shop/{name}:1", "env": variables, **(container or {})}
    return {"metadata": {"labels": {"app": name, **(labels or {})}}, "spec": {"containers": [main], **spec}}


def deployment(name, env=None, namespace=None, **options):
    return thing("Deployment", name, "apps/v1", namespace, spec={"template": pod(name, env, **options)})


def service(name, app=None, namespace=None, metadata=None, **spec):
    return thing("Service", name, "v1", namespace, metadata, spec={"selector": {"app": app or name}, **spec})


def app(name, env=None, namespace=None, **options):
    return [deployment(name, env, namespace, **options), service(name, namespace=namespace)]


def policy(name, app, *callers, **spec):
    rules = (
        [{"from": [{"podSelector": {"matchLabels": {"app": each}}} for each in callers]}] if callers else []
    )
    spec = {"podSelector": {"matchLabels": {"app": app}}, "ingress": rules} | spec
    return thing("NetworkPolicy", name, "networking.k8s.io/v1", spec=spec)


def binding(account, role):
    subjects, wanted = [{"kind": "ServiceAccount", "name": account}], {"kind": "ClusterRole", "name": role}
    return thing(
        "RoleBinding", f"{account}-{role}", "rbac.authorization.k8s.io/v1", subjects=subjects, roleRef=wanted
    )


def shop(web=None, **options):
    """Return the manifests of a shop in which web calls cart, and cart calls Redis."""
    return [
        *app("web", {"CART_ADDR": "cart:8080", **(web or {})}, **options),
        *app("cart", {"REDIS_ADDR": "cart-redis:6379"}),
        *app("cart-redis", image="redis:7"),
    ]


TRESPASS = {"CACHE_ADDR": "cart-redis:6379"}
EXPOSURE = service("debug", "cart-redis", type="LoadBalancer")


def manifests(objects, name="k8s.yaml"):
    return write(name, yaml.safe_dump_all(json.loads(json.dumps(objects)), sort_keys=False))


def deploy(ledger, objects, source="app", **options):
    return ledger.observe(manifests(objects), source=source, **options)


def span(service, kind, attributes=None, parent=None, process=None, **fields):
    """Return an OTLP request that holds one span."""

    def listed(pairs):
        return [
            {"key": k, "value": {"intValue" if isinstance(v, int) else "stringValue": v}}
            for k, v in pairs.items()
        ]

    own = {
        "traceId": "ab" * 16,
        "spanId": f"{next(_numbers):016x}",
        "kind": kind,
        "attributes": listed(attributes or {}),
    }
    own |= {"startTimeUnixNano": "1780000000000000000"} | (
        {"parentSpanId": inner(parent)["spanId"]} if parent else {}
    )
    resource = {"attributes": listed({"service.name": service, **(process or {})})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [own | fields]}]}]}


def inner(request):
    return request["resourceSpans"][0]["scopeSpans"][0]["spans"][0]


def http(caller, callee, method="GET", path="/", status=200, host=None):
    common = {"http.request.method": method, "http.response.status_code": status}
    client = span(caller, 3, common | {"url.full": f"http://{host or callee}:8080{path}"})
    return [client, span(callee, 2, common | {"url.path": path.partition("?")[0]}, client)]


def query(caller, host, verb="GET", system="redis"):
    return [span(caller, 3, {"db.system.name": system, "db.operation.name": verb, "server.address": host})]


def traces(requests, name="traces.jsonl"):
    return write(name, "".join(json.dumps(each) + "\n" for each in requests))


def traffic(ledger, *calls, source="app"):
    return ledger.observe(traces([each for call in calls for each in call]), source=source)


def calls(ledger):
    return {(each.from_, each.to) for each in ledger.graph().relations if each.kind == "calls"}


def resources(ledger, kind="workload"):
    return {each.id: each for each in ledger.graph().resources if each.kind == kind}


def public(ledger):
    return {key for key, each in resources(ledger).items() if each.public}


def decide(ledger, text):
    """Add a decision without checking it, so that no model is needed, and return its id."""
    return (
        ledger.ingest(write("decision.jsonl", json.dumps({"text": text}) + "\n"), check=False).entries[0].id
    )


def detect(ledger):
    return ledger.watch(detect_only=True)


def open_findings(ledger):
    return [each for each in ledger.findings().findings if each.status == "open"]
