"""Kubernetes workloads. Pods fold into their controller, so rollouts and scaling change nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.records.system.graph import WORKLOAD, Evidence, Resource
from decisis.records.system.shares import Link, Name, Part, Share, resource_id
from decisis.records.system.technology import store_kind
from decisis.system.readers.container_settings import Setting, dialled, image_of, telemetry_names
from decisis.system.readers.kubernetes.objects import Object, labels_of, of_set
from decisis.system.readers.nodes import RENDER, Node
from decisis.text.secrets import is_secret_key, mask

_CONTROLLERS = {
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "ReplicationController",
    "Job",
    "CronJob",
}
_FOLDS = {"Pod", "ReplicaSet", "ReplicationController", "Job"}
_RUNS_TO_AN_END = {"Job", "CronJob"}
_REFERENCE = re.compile(r"\$(?:\$|\(([\w.-]+)\))")
_LONGEST_VALUE = 32_768

Maps = dict[tuple[str, str], dict[str, Node]]


def is_workload(each: Object) -> bool:
    if "." not in each.group:
        return each.kind == "Pod" or each.kind in _CONTROLLERS
    # Argo Rollouts, Knative Services and others carry a pod template.
    node = each.node
    for key in ("spec", "template", "spec", "containers"):
        node = node[key] if isinstance(node.value, dict) else Node(None, "")
    return isinstance(node.value, list)


def read_workloads(objects: Sequence[Object]) -> Share:
    maps = {
        (each.namespace, each.name): each.node["data"].pairs for each in objects if each.kind == "ConfigMap"
    }
    candidates = {(each.namespace, each.kind, each.name): each for each in objects if is_workload(each)}
    chosen: dict[tuple[str, str, str], Object] = {}
    # An old ReplicaSet keeps stale settings. So a controller speaks for itself, or else its newest pod.
    for each in sorted(candidates.values(), key=lambda o: o.node["metadata"]["creationTimestamp"].text):
        key = (each.namespace, *_controller(each, candidates))
        chosen[key] = candidates.get(key, each)
    serving = {(namespace, name) for namespace, kind, name in chosen if kind not in _RUNS_TO_AN_END}
    share = Share()
    for (namespace, kind, name), each in sorted(chosen.items(), key=lambda item: item[0]):
        apart = kind in _RUNS_TO_AN_END and (namespace, name) in serving
        identifier = resource_id(name, namespace, kind.lower() if apart else "")
        share.extend(_workload(identifier, replace(each, kind=kind, name=name), _template(each), maps))
    return share


def _controller(each: Object, known: dict[tuple[str, str, str], Object]) -> tuple[str, str]:
    for _ in range(3):
        owners = each.node["metadata"]["ownerReferences"].items
        owner = next((owner for owner in owners if owner["controller"].flag), None)
        if owner is None or each.kind not in _FOLDS:
            break
        kind, name = owner["kind"].text, mask(owner["name"].text)
        if kind == "Node":
            return each.kind, each.name.removesuffix(f"-{name}")
        if (found := known.get((each.namespace, kind, name))) is None:
            return _absent_owner(kind, name, each.node["metadata"]["labels"]["pod-template-hash"].text)
        each = found
    return each.kind, each.name


def _absent_owner(kind: str, name: str, template_hash: str) -> tuple[str, str]:
    if kind == "ReplicaSet" and template_hash and "-" in name:
        return "Deployment", name.rpartition("-")[0]
    if kind == "Job" and (scheduled := re.fullmatch(r"(.+)-\d{8,}", name)):
        return "CronJob", scheduled[1]
    return kind, name


def _template(each: Object) -> Node:
    if each.kind == "Pod":
        return each.node
    return (each.spec["jobTemplate"]["spec"] if each.kind == "CronJob" else each.spec)["template"]


def _workload(identifier: str, each: Object, template: Node, maps: Maps) -> Share:
    pod = template["spec"]
    if not (containers := pod["containers"].items):
        raise each.node.broken(f"{each.kind} {each.name} has no containers; it may be a patch, or cut short")
    settings = [
        setting
        for container in (*containers, *pod["initContainers"].items)
        for setting in _environment(container, each.namespace, template["metadata"]["labels"], maps)
    ]
    images = [image_of(container) for container in containers]
    if any("${" in image or "{{" in image for image in images):
        raise containers[0]["image"].broken(RENDER)
    technology = store_kind(each.name, images[0]) if each.kind not in _RUNS_TO_AN_END else ""
    account = mask(pod["serviceAccountName"].text or pod["serviceAccount"].text or "default")
    exposure = list(_exposure(pod))
    ports = [
        port[key].text for c in containers for port in c["ports"].items for key in ("containerPort", "name")
    ]
    attributes = {"type": each.kind, "image": " ".join(images), "identity": account, "technology": technology}
    resource = Resource(
        id=identifier,
        kind=WORKLOAD,
        name=each.name,
        namespace=each.namespace,
        public=bool(exposure),
        store=bool(technology),
        aliases=telemetry_names(settings),
        exposure=tuple(sorted({place.says for place in exposure})),
        protections=tuple(sorted(_protections(pod))),
        privileges=tuple(sorted(set(map(mask, _privileges(pod))))),
        ports=tuple(sorted(set(filter(None, ports)))),
        attributes={key: value for key, value in attributes.items() if value},
        labels=labels_of(template["metadata"]["labels"])
        | (of_set(each.name) if each.kind == "StatefulSet" else {}),
        evidence=(each.evidence, *exposure),
    )
    commands = [container[key] for container in containers for key in ("command", "args")]
    identity = Name(resource_id(account, each.namespace, "serviceaccount"))
    links = [Link(Name(identifier), "uses_identity", identity, pod.evidence(f"runs as {account}"))]
    return Share([Part(resource)], links + dialled(identifier, each.namespace, settings, commands))


def _environment(container: Node, namespace: str, labels: Node, maps: Maps) -> list[Setting]:
    """Later sources win, and `env` beats them all. What comes from a Secret is never read."""
    found: dict[str, Setting] = {}
    for source in container["envFrom"].items:
        for key, node in maps.get((namespace, source["configMapRef"]["name"].text), {}).items():
            name = source["prefix"].text + key
            found[name] = Setting(name, node.text, node)

    for variable in container["env"].items:
        name, wanted = variable["name"].text, variable["valueFrom"]["configMapKeyRef"]
        if mapped := maps.get((namespace, wanted["name"].text), {}).get(wanted["key"].text):
            found[name] = Setting(name, mapped.text, variable)
        elif (own := variable["valueFrom"]["fieldRef"]["fieldPath"].text) == "metadata.namespace":
            found[name] = Setting(name, namespace, variable)
        elif own.startswith("metadata.labels['"):
            found[name] = Setting(name, labels[own.split("'")[1]].text, variable)
        elif variable["valueFrom"] or is_secret_key(name):
            found.pop(name, None)
        else:
            found[name] = Setting(name, _expanded(variable["value"].text, found), variable["value"])
    return list(found.values())


def _expanded(text: str, known: dict[str, Setting]) -> str:
    """Cut short while it grows, since each of thousands of references may stand for a long value."""
    room = _LONGEST_VALUE

    def expand(match: re.Match[str]) -> str:
        nonlocal room
        value = (known[match[1]].value if match[1] in known else match[0] if match[1] else "$")[:room]
        room -= len(value)
        return value

    return _REFERENCE.sub(expand, text[:_LONGEST_VALUE])[:_LONGEST_VALUE]


def _exposure(pod: Node) -> Iterator[Evidence]:
    if pod["hostNetwork"].flag:
        yield pod["hostNetwork"].evidence("the host's network")
    for container in pod["containers"].items:
        for port in container["ports"].items:
            if port["hostPort"].text not in ("", "0") and not port["hostIP"].text.startswith(("127.", "::1")):
                yield port.evidence(f"host port {port['hostPort'].text}")


def _protections(pod: Node) -> set[str]:
    """Those that hold for every container."""

    def of(own: Node) -> set[str]:
        def setting(key: str) -> Node:
            return own[key] if own[key].value is not None else pod["securityContext"][key]

        holds = {
            "non-root": setting("runAsNonRoot").flag or setting("runAsUser").text not in ("", "0"),
            "read-only root": own["readOnlyRootFilesystem"].flag,
            "no privilege escalation": own["allowPrivilegeEscalation"].flag is False,
            "no capabilities": "ALL" in map(str.upper, own["capabilities"]["drop"].texts),
            "seccomp": setting("seccompProfile")["type"].text in ("RuntimeDefault", "Localhost"),
            "no API token": pod["automountServiceAccountToken"].flag is False,
        }
        return {name for name, held in holds.items() if held}

    return set.intersection(*(of(container["securityContext"]) for container in pod["containers"].items))


def _privileges(pod: Node) -> Iterator[str]:
    yield from (key for key in ("hostNetwork", "hostPID", "hostIPC") if pod[key].flag)
    yield from (f"mounts {path}" for each in pod["volumes"].items if (path := each["hostPath"]["path"].text))
    for container in (*pod["containers"].items, *pod["initContainers"].items):
        context = container["securityContext"]
        yield from ["privileged"] if context["privileged"].flag else []
        yield from (f"capability {each.upper()}" for each in context["capabilities"]["add"].texts)
