"""Which resource a name or a host means. It is what makes one service, seen in two places, one resource."""

from collections.abc import Iterable, Iterator

from decisis.records.system.graph import Resource
from decisis.records.system.hosts import host_class
from decisis.records.system.mentions import NAME_LABELS
from decisis.records.system.shares import DEFAULT_NAMESPACE, Name, host_key, resource_id
from decisis.store.state.shares import Names

_ANYWHERE = "*"
# The strongest first. A Service may front several workloads; any other name must be unique to count.
_BY_NAME = ("traced", "name", "alias", "service", "label", "host")
_BY_HOST = ("service", "host", "name", "traced", "alias", "learnt")


class Directory:
    def __init__(self, names: Names | None = None) -> None:
        self.names = names or {}

    def enter(self, table: str, name: str, namespace: str, resources: Iterable[str]) -> None:
        for place in (namespace or DEFAULT_NAMESPACE, _ANYWHERE):
            known = self.names.setdefault(f"{table} {place} {host_key(name)}", [])
            known += [each for each in resources if each not in known]

    def enter_resource(self, resource: Resource, hosts: Iterable[str]) -> None:
        labels = filter(None, map(resource.labels.get, NAME_LABELS))
        for table, names in (
            ("name", [resource.name]),
            ("alias", resource.aliases),
            ("label", labels),
            ("host", hosts),
        ):
            for name in names:
                self.enter(table, name, resource.namespace, [resource.id])

    def resolve(self, name: Name) -> list[str]:
        """Nothing, if no known resource answers to it."""
        if name.form == "id":
            return [name.text]
        for place, text in _readings(name):
            for table in _BY_NAME if name.form == "name" else _BY_HOST:
                found = self.names.get(f"{table} {place} {text}", [])
                several = table == "service" and name.form != "name" and place != _ANYWHERE
                if len(found) == 1 or (found and several):
                    return found
        return []


def _readings(name: Name) -> Iterator[tuple[str, str]]:
    """(namespace, name), the likeliest first."""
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
    """The id of what nothing answers to, the same whoever names it."""
    text = host_key(name.text)
    return resource_id(text, "" if "." in text or host_class(text) == "public" else name.namespace)
