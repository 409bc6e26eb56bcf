"""Reads Kubernetes workloads. A pod counts as its controller, so rollouts and scaling change nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.records.system.graph import WORKLOAD, Evidence, Resource
from decisis.records.system.shares import Link, Name, Part, Share, resource_id
from decisis.records.system.technology import store_kind
from decisis.system.readers.container_settings import Setting, declared_calls, image_of, telemetry_names
from decisis.system.readers.kubernetes.objects import KubernetesObject, labels_of, stateful_set_label
from decisis.system.readers.nodes import RENDER_FIRST, Node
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
_OWNED_KINDS = {"Pod", "ReplicaSet", "ReplicationController", "Job"}
_JOB_KINDS = {"Job", "CronJob"}
_REFERENCE = re.compile(r"\$(?:\$|\(([\w.-]+)\))")
_MAX_VALUE_CHARS = 32_768

ConfigMaps = dict[tuple[str, str], dict[str, Node]]
"""The data of each ConfigMap, by namespace and name."""


def is_workload(obj: KubernetesObject) -> bool:
    """Return whether the object is a pod, a controller, or a custom kind with a pod template."""
    if "." not in obj.group:
        return obj.kind == "Pod" or obj.kind in _CONTROLLERS
    # Argo Rollouts, Knative Services and others carry a pod template.
    node = obj.node
    for key in ("spec", "template", "spec", "containers"):
        node = node[key] if isinstance(node.value, dict) else Node(None, "")
    return isinstance(node.value, list)


def read_workloads(objects: Sequence[KubernetesObject]) -> Share:
    """Return the workloads among the objects, with their declared calls and identities. Raises Broken."""
    config_maps = {
        (obj.namespace, obj.name): obj.node["data"].pairs for obj in objects if obj.kind == "ConfigMap"
    }
    candidates = {(obj.namespace, obj.kind, obj.name): obj for obj in objects if is_workload(obj)}
    chosen: dict[tuple[str, str, str], KubernetesObject] = {}
    # An old ReplicaSet keeps stale settings, so read the controller itself, or else the newest that it owns.
    for obj in sorted(candidates.values(), key=lambda o: o.node["metadata"]["creationTimestamp"].text):
        key = (obj.namespace, *_controller(obj, candidates))
        chosen[key] = candidates.get(key, obj)
    long_running = {(namespace, name) for namespace, kind, name in chosen if kind not in _JOB_KINDS}
    share = Share()
    for (namespace, kind, name), obj in sorted(chosen.items(), key=lambda item: item[0]):
        shares_a_name = kind in _JOB_KINDS and (namespace, name) in long_running
        identifier = resource_id(name, namespace, kind.lower() if shares_a_name else "")
        share.extend(
            _workload(identifier, replace(obj, kind=kind, name=name), _pod_template(obj), config_maps)
        )
    return share


def _controller(
    obj: KubernetesObject, known: dict[tuple[str, str, str], KubernetesObject]
) -> tuple[str, str]:
    """Return the kind and name of the topmost controller of the object, or its own if it has none."""
    for _ in range(3):
        owners = obj.node["metadata"]["ownerReferences"].items
        owner = next((owner for owner in owners if owner["controller"].flag), None)
        if owner is None or obj.kind not in _OWNED_KINDS:
            break
        kind, name = owner["kind"].text, mask(owner["name"].text)
        if kind == "Node":
            return obj.kind, obj.name.removesuffix(f"-{name}")
        if (found := known.get((obj.namespace, kind, name))) is None:
            return _absent_owner(kind, name, obj.node["metadata"]["labels"]["pod-template-hash"].text)
        obj = found
    return obj.kind, obj.name


def _absent_owner(kind: str, name: str, template_hash: str) -> tuple[str, str]:
    """Return the kind and name of the controller behind an owner that is not among the objects.

    The name of a Deployment's ReplicaSet ends in a hash, and that of a CronJob's Job in a time.
    """
    if kind == "ReplicaSet" and template_hash and "-" in name:
        return "Deployment", name.rpartition("-")[0]
    if kind == "Job" and (scheduled := re.fullmatch(r"(.+)-\d{8,}", name)):
        return "CronJob", scheduled[1]
    return kind, name


def _pod_template(obj: KubernetesObject) -> Node:
    if obj.kind == "Pod":
        return obj.node
    return (obj.spec["jobTemplate"]["spec"] if obj.kind == "CronJob" else obj.spec)["template"]


def _workload(identifier: str, obj: KubernetesObject, template: Node, config_maps: ConfigMaps) -> Share:
    pod = template["spec"]
    if not (containers := pod["containers"].items):
        raise obj.node.broken(f"{obj.kind} {obj.name} has no containers; it may be a patch, or cut short")
    settings = [
        setting
        for container in (*containers, *pod["initContainers"].items)
        for setting in _environment(container, obj.namespace, template["metadata"]["labels"], config_maps)
    ]
    images = [image_of(container) for container in containers]
    if any("${" in image or "{{" in image for image in images):
        raise containers[0]["image"].broken(RENDER_FIRST)
    technology = store_kind(obj.name, images[0]) if obj.kind not in _JOB_KINDS else ""
    account = mask(pod["serviceAccountName"].text or pod["serviceAccount"].text or "default")
    exposure = list(_exposure(pod))
    ports = [
        port[key].text for c in containers for port in c["ports"].items for key in ("containerPort", "name")
    ]
    attributes = {"type": obj.kind, "image": " ".join(images), "identity": account, "technology": technology}
    resource = Resource(
        id=identifier,
        kind=WORKLOAD,
        name=obj.name,
        namespace=obj.namespace,
        public=bool(exposure),
        store=bool(technology),
        aliases=telemetry_names(settings),
        exposure=tuple(sorted({place.says for place in exposure})),
        protections=tuple(sorted(_protections(pod))),
        privileges=tuple(sorted(set(map(mask, _privileges(pod))))),
        ports=tuple(sorted(set(filter(None, ports)))),
        attributes={key: value for key, value in attributes.items() if value},
        labels=labels_of(template["metadata"]["labels"])
        | (stateful_set_label(obj.name) if obj.kind == "StatefulSet" else {}),
        evidence=(obj.evidence, *exposure),
    )
    commands = [container[key] for container in containers for key in ("command", "args")]
    identity = Name(resource_id(account, obj.namespace, "serviceaccount"))
    links = [Link(Name(identifier), "uses_identity", identity, pod.evidence(f"runs as {account}"))]
    return Share([Part(resource)], links + declared_calls(identifier, obj.namespace, settings, commands))


def _environment(container: Node, namespace: str, labels: Node, config_maps: ConfigMaps) -> list[Setting]:
    """Return a container's variables, without those that come from a Secret.

    Later sources in `envFrom` win over earlier ones, and `env` wins over them all.
    """
    found: dict[str, Setting] = {}
    for source in container["envFrom"].items:
        for key, node in config_maps.get((namespace, source["configMapRef"]["name"].text), {}).items():
            name = source["prefix"].text + key
            found[name] = Setting(name, node.text, node)

    for variable in container["env"].items:
        name, map_key = variable["name"].text, variable["valueFrom"]["configMapKeyRef"]
        if mapped := config_maps.get((namespace, map_key["name"].text), {}).get(map_key["key"].text):
            found[name] = Setting(name, mapped.text, variable)
        elif (field_path := variable["valueFrom"]["fieldRef"]["fieldPath"].text) == "metadata.namespace":
            found[name] = Setting(name, namespace, variable)
        elif field_path.startswith("metadata.labels['"):
            found[name] = Setting(name, labels[field_path.split("'")[1]].text, variable)
        elif variable["valueFrom"] or is_secret_key(name):
            found.pop(name, None)
        else:
            found[name] = Setting(name, _expanded(variable["value"].text, found), variable["value"])
    return list(found.values())


def _expanded(text: str, known: dict[str, Setting]) -> str:
    """Return the text with each `$(NAME)` filled in, cut to `_MAX_VALUE_CHARS`.

    It is cut while it grows, since each of thousands of references may stand for a long value.
    """
    room = _MAX_VALUE_CHARS

    def expand(match: re.Match[str]) -> str:
        nonlocal room
        value = (known[match[1]].value if match[1] in known else match[0] if match[1] else "$")[:room]
        room -= len(value)
        return value

    return _REFERENCE.sub(expand, text[:_MAX_VALUE_CHARS])[:_MAX_VALUE_CHARS]


def _exposure(pod: Node) -> Iterator[Evidence]:
    if pod["hostNetwork"].flag:
        yield pod["hostNetwork"].evidence("the host's network")
    for container in pod["containers"].items:
        for port in container["ports"].items:
            if port["hostPort"].text not in ("", "0") and not port["hostIP"].text.startswith(("127.", "::1")):
                yield port.evidence(f"host port {port['hostPort'].text}")


def _protections(pod: Node) -> set[str]:
    """Return the protections that hold for every container of the pod, apart from its init containers."""

    def of_container(own: Node) -> set[str]:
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

    return set.intersection(
        *(of_container(container["securityContext"]) for container in pod["containers"].items)
    )


def _privileges(pod: Node) -> Iterator[str]:
    yield from (key for key in ("hostNetwork", "hostPID", "hostIPC") if pod[key].flag)
    yield from (f"mounts {path}" for each in pod["volumes"].items if (path := each["hostPath"]["path"].text))
    for container in (*pod["containers"].items, *pod["initContainers"].items):
        context = container["securityContext"]
        if context["privileged"].flag:
            yield "privileged"
        yield from (f"capability {each.upper()}" for each in context["capabilities"]["add"].texts)
