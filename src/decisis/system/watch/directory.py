"""Resolves names and hosts to resources, so that a service seen in two places becomes one resource."""

from collections.abc import Iterable, Iterator

from decisis.records.system.graph import Resource
from decisis.records.system.hosts import host_class
from decisis.records.system.mentions import NAME_LABELS
from decisis.records.system.shares import DEFAULT_NAMESPACE, Name, host_key, resource_id
from decisis.store.state.shares import Names

_ANYWHERE = "*"
# The tables to search, in order. A Service may front several workloads; any other name must be unique.
_BY_NAME = ("traced", "name", "alias", "service", "label", "host")
_BY_HOST = ("service", "host", "name", "traced", "alias", "learnt")


class Directory:
    """An index from names to resources' ids, with a table for each kind of name, such as aliases."""

    def __init__(self, names: Names | None = None) -> None:
        self.names = names or {}

    def add(self, table: str, name: str, namespace: str, resources: Iterable[str]) -> None:
        """Record in a table that a name means these resources, in its namespace and in a search of all."""
        for place in (namespace or DEFAULT_NAMESPACE, _ANYWHERE):
            known = self.names.setdefault(f"{table} {place} {host_key(name)}", [])
            known += [each for each in resources if each not in known]

    def add_resource(self, resource: Resource, hosts: Iterable[str]) -> None:
        """Record a resource under its name, its aliases, its naming labels and its hosts."""
        labels = filter(None, map(resource.labels.get, NAME_LABELS))
        for table, names in (
            ("name", [resource.name]),
            ("alias", resource.aliases),
            ("label", labels),
            ("host", hosts),
        ):
            for name in names:
                self.add(table, name, resource.namespace, [resource.id])

    def resolve(self, name: Name) -> list[str]:
        """Return the ids of the resources that a name means, or none if it is unknown or ambiguous."""
        if name.form == "id":
            return [name.text]
        for place, text in _interpretations(name):
            for table in _BY_NAME if name.form == "name" else _BY_HOST:
                found = self.names.get(f"{table} {place} {text}", [])
                several = table == "service" and name.form != "name" and place != _ANYWHERE
                if len(found) == 1 or (found and several):
                    return found
        return []


def _interpretations(name: Name) -> Iterator[tuple[str, str]]:
    """Yield each (namespace, name) that a name could stand for, the likeliest first."""
    text = host_key(name.text)
    places = [name.namespace] if name.namespace else [_ANYWHERE, DEFAULT_NAMESPACE]
    yield from ((place, text) for place in places)
    labels = text.split(".")
    if len(labels) > 1:
        yield _ANYWHERE, text
        yield labels[-1], labels[-2]
    if len(labels) == 2 and host_class(text) != "public":
        # A pod of a StatefulSet, `orders.local`, or a namespace that the manifests left open.
        yield from ((place, labels[1]) for place in places if labels[0][-1:].isdigit())
        if not name.namespace or labels[1] == "local":
            yield DEFAULT_NAMESPACE, labels[0]
    elif len(labels) == 1 and name.namespace and name.form == "name":
        yield DEFAULT_NAMESPACE, text


def unknown_id(name: Name) -> str:
    """Return the id for a name that matches no known resource. It is the same whichever source uses it."""
    text = host_key(name.text)
    return resource_id(text, "" if "." in text or host_class(text) == "public" else name.namespace)
