"""Reads the identity, labels and selectors of Kubernetes objects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from decisis.records.system.graph import Evidence, Requirement, Resource, Selector
from decisis.records.system.shares import IN_NAMESPACE, Part, resource_id
from decisis.system.readers.nodes import RENDER_FIRST, Node
from decisis.text.secrets import is_secret_key, mask, without_secrets

_CLUSTER_WIDE = re.compile(r"Namespace|Cluster\w+|\w+WebhookConfiguration|CustomResourceDefinition|\w+Class")
_KIND = re.compile(r"[A-Z](?=.*[a-z])[A-Za-z0-9]+|[A-Z0-9]{2,5}")
_HELM = re.compile(r"\{\{[^{}\n]{0,80}?(?:\.(?:Values|Release|Chart|Capabilities)\b|\b(?:include|tpl) )")
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%")
# These labels differ with each rollout or run of the same workload, so they are left out.
_VOLATILE = re.compile(
    r".*(?:pod-template-hash|pod-template-generation|controller-revision-hash|controller-uid|job-name|pod-index"
    r"|job-completion-index)"
)
_POD_NAME = "statefulset.kubernetes.io/pod-name"
# Whether each operator of a selector negates its requirement.
_OPERATORS = {"In": False, "Exists": False, "NotIn": True, "DoesNotExist": True}


@dataclass(frozen=True)
class KubernetesObject:
    """One object of a manifest, with its API group, kind, name and namespace."""

    node: Node
    group: str
    kind: str
    name: str
    namespace: str
    """Its namespace, which is empty for a cluster-wide object."""

    @property
    def spec(self) -> Node:
        """The object's `spec`, which is an empty node if it has none."""
        return self.node["spec"]

    @property
    def annotations(self) -> dict[str, str]:
        """The object's annotations, apart from any whose value is not text."""
        pairs = self.node["metadata"]["annotations"].pairs
        return {key: each.value for key, each in pairs.items() if isinstance(each.value, str)}

    @property
    def id(self) -> str:
        """The object's id in the graph, such as `service:shop/orders`."""
        # Istio's Gateway must not get the same id as the Gateway API's.
        kind = f"istio{self.kind}" if self.kind == "Gateway" and "istio" in self.group else self.kind
        return resource_id(self.name, self.namespace, kind.lower())

    @property
    def evidence(self) -> Evidence:
        """Evidence that points at the object's first line."""
        return self.node.evidence(f"{self.kind} {self.name}")

    def part(self, kind: str, **fields: Any) -> Part:
        """Return the object as a resource of the given kind. `fields` are more fields of `Resource`."""
        attributes = {"type": self.kind} | fields.pop("attributes", {})
        common: dict[str, Any] = {
            "name": self.name,
            "namespace": self.namespace,
            "evidence": (self.evidence,),
        }
        return Part(Resource(id=self.id, kind=kind, attributes=attributes, **common, **fields))

    @property
    def in_own_namespace(self) -> Selector:
        """A selector for every workload in the object's namespace."""
        return (Requirement(IN_NAMESPACE, (self.namespace,)),)


def is_object(node: Node) -> bool:
    """Return whether a document is a Kubernetes object: a mapping with `kind` and `apiVersion`."""
    return isinstance(node.value, dict) and "kind" in node.value and "apiVersion" in node.value


def objects_in(document: Node, namespace: str, kind: str = "") -> Iterator[KubernetesObject]:
    """Yield the document's object, or each object of a list such as `PodList`.

    `namespace` and `kind` are for objects that give none. Raises Broken for an unrendered template, or for an
    object with no name or no valid kind.
    """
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
        own_namespace = "" if _CLUSTER_WIDE.fullmatch(kind) else metadata["namespace"].text or namespace
        yield KubernetesObject(document, group, kind, mask(name), mask(own_namespace))
    elif "." not in group or group.endswith("networking.k8s.io") or "metadata" in document.pairs:
        raise document.broken(f"this {kind or 'object'} has no {'name' if kind else 'kind'}")


def _refuse_templates(document: Node) -> None:
    """Raise Broken if the object is an unrendered template, which is valid YAML when it is quoted.

    A ConfigMap's body and an annotation may hold braces on purpose, so they are not examined.
    """
    metadata = document["metadata"]
    for node in (metadata["name"], metadata["namespace"]):
        if _PLACEHOLDER.search(node.text):
            raise node.broken(RENDER_FIRST)
    if document["kind"].text != "CustomResourceDefinition" and "." not in document["apiVersion"].text:
        for node in document["spec"].walk():
            if isinstance(node.value, str) and "{{" in node.value and _HELM.search(node.value):
                raise node.broken(RENDER_FIRST)


def labels_of(node: Node) -> dict[str, str]:
    """Return the labels in a mapping, without secrets and those that change with each rollout.

    The name of a StatefulSet's pod loses its number, so that it stands for the set.
    """
    pairs = {key: each.text for key, each in node.pairs.items() if not _VOLATILE.fullmatch(key)}
    if _POD_NAME in pairs:
        pairs[_POD_NAME] = pairs[_POD_NAME].rpartition("-")[0]
    return without_secrets(pairs)


def stateful_set_label(name: str) -> dict[str, str]:
    """Return the label by which a Service for one pod of a StatefulSet selects the set."""
    return {_POD_NAME: name}


def flat_selector(node: Node, prefix: str = "") -> Selector:
    """Return the selector for a plain mapping of labels, as a Service has. `prefix` goes before each key."""
    return tuple(sorted(Requirement(prefix + key, (value,)) for key, value in labels_of(node).items()))


def label_selector(node: Node, prefix: str = "") -> Selector:
    """Return the selector for `matchLabels` and `matchExpressions`. `prefix` goes before each key.

    Unlike a Service's selector, an empty one selects everything. Raises Broken for an unknown operator.
    """
    found = list(flat_selector(node["matchLabels"], prefix))
    for each in node["matchExpressions"].items:
        if (operator := each["operator"].text) not in _OPERATORS:
            raise each.broken(f"a selector's operator must be one of {', '.join(_OPERATORS)}")
        if not is_secret_key(key := each["key"].text):
            values = tuple(sorted(map(mask, each["values"].texts)))
            found.append(Requirement(prefix + key, values, _OPERATORS[operator]))
    return tuple(sorted(found))
