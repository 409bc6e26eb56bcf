"""Kubernetes objects: who they are, and what their selectors select."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from decisis.records.system.graph import Evidence, Requirement, Resource, Selector
from decisis.records.system.shares import IN_NAMESPACE, Part, resource_id
from decisis.system.readers.nodes import RENDER, Node
from decisis.text.secrets import is_secret_key, mask, without_secrets

_CLUSTER_WIDE = re.compile(r"Namespace|Cluster\w+|\w+WebhookConfiguration|CustomResourceDefinition|\w+Class")
_KIND = re.compile(r"[A-Z](?=.*[a-z])[A-Za-z0-9]+|[A-Z0-9]{2,5}")
_HELM = re.compile(r"\{\{[^{}\n]{0,80}?(?:\.(?:Values|Release|Chart|Capabilities)\b|\b(?:include|tpl) )")
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%")
# A rollout changes these, and nothing else about a pod.
_VOLATILE = re.compile(
    r".*(?:pod-template-hash|pod-template-generation|controller-revision-hash|controller-uid|job-name|pod-index"
    r"|job-completion-index)"
)
_POD_NAME = "statefulset.kubernetes.io/pod-name"
_OPERATORS = {"In": False, "Exists": False, "NotIn": True, "DoesNotExist": True}


@dataclass(frozen=True)
class Object:
    node: Node
    group: str
    kind: str
    name: str
    namespace: str

    @property
    def spec(self) -> Node:
        return self.node["spec"]

    @property
    def annotations(self) -> dict[str, str]:
        pairs = self.node["metadata"]["annotations"].pairs
        return {key: each.value for key, each in pairs.items() if isinstance(each.value, str)}

    @property
    def id(self) -> str:
        # Istio has a Gateway of its own, and Knative a Service.
        kind = f"istio{self.kind}" if self.kind == "Gateway" and "istio" in self.group else self.kind
        return resource_id(self.name, self.namespace, kind.lower())

    @property
    def evidence(self) -> Evidence:
        return self.node.evidence(f"{self.kind} {self.name}")

    def part(self, kind: str, **fields: Any) -> Part:
        attributes = {"type": self.kind} | fields.pop("attributes", {})
        common: dict[str, Any] = {
            "name": self.name,
            "namespace": self.namespace,
            "evidence": (self.evidence,),
        }
        return Part(Resource(id=self.id, kind=kind, attributes=attributes, **common, **fields))

    @property
    def in_own_namespace(self) -> Selector:
        return (Requirement(IN_NAMESPACE, (self.namespace,)),)


def is_object(node: Node) -> bool:
    return isinstance(node.value, dict) and "kind" in node.value and "apiVersion" in node.value


def objects_in(document: Node, namespace: str, kind: str = "") -> Iterator[Object]:
    """Unwraps lists, whose items may leave their kind to the list."""
    kind = document["kind"].text or kind
    if kind.endswith("List") and "items" in document.pairs:
        for item in document["items"].items:
            yield from objects_in(item, namespace, kind.removesuffix("List"))
        return
    group, metadata = document["apiVersion"].text.rpartition("/")[0], document["metadata"]
    if group == "kustomize.config.k8s.io":
        return
    _refuse_templates(document)
    name = metadata["name"].text or metadata["generateName"].text.rstrip("-")
    if kind and not _KIND.fullmatch(kind):
        raise document["kind"].broken("this is no kind of object; kinds are spelt like Deployment")
    if kind and name:
        place = "" if _CLUSTER_WIDE.fullmatch(kind) else metadata["namespace"].text or namespace
        yield Object(document, group, kind, mask(name), mask(place))
    elif "." not in group or group.endswith("networking.k8s.io") or "metadata" in document.pairs:
        raise document.broken(f"this {kind or 'object'} has no {'name' if kind else 'kind'}")


def _refuse_templates(document: Node) -> None:
    """Quoted, a template is valid YAML. A ConfigMap's body and an annotation may hold braces on purpose."""
    metadata = document["metadata"]
    for node in (metadata["name"], metadata["namespace"]):
        if _PLACEHOLDER.search(node.text):
            raise node.broken(RENDER)
    if document["kind"].text != "CustomResourceDefinition" and "." not in document["apiVersion"].text:
        for node in document["spec"].walk():
            if isinstance(node.value, str) and "{{" in node.value and _HELM.search(node.value):
                raise node.broken(RENDER)


def labels_of(node: Node) -> dict[str, str]:
    pairs = {key: each.text for key, each in node.pairs.items() if not _VOLATILE.fullmatch(key)}
    if _POD_NAME in pairs:
        pairs[_POD_NAME] = pairs[_POD_NAME].rpartition("-")[0]
    return without_secrets(pairs)


def of_set(name: str) -> dict[str, str]:
    """The label by which a Service for one pod of a StatefulSet finds the set."""
    return {_POD_NAME: name}


def flat_selector(node: Node, prefix: str = "") -> Selector:
    return tuple(sorted(Requirement(prefix + key, (value,)) for key, value in labels_of(node).items()))


def label_selector(node: Node, prefix: str = "") -> Selector:
    """Unlike a Service's selector, an empty one selects everything."""
    found = list(flat_selector(node["matchLabels"], prefix))
    for each in node["matchExpressions"].items:
        if (operator := each["operator"].text) not in _OPERATORS:
            raise each.broken(f"a selector's operator must be one of {', '.join(_OPERATORS)}")
        if not is_secret_key(key := each["key"].text):
            values = tuple(sorted(map(mask, each["values"].texts)))
            found.append(Requirement(prefix + key, values, _OPERATORS[operator]))
    return tuple(sorted(found))
