"""Calls out of spans: a span and its parent in another service, or else a client span and its address."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from decisis.records.limits import MAX_OPERATIONS
from decisis.records.system.graph import CALLS, MESSAGING, WORKLOAD, Evidence, Operation, Resource
from decisis.records.system.shares import Count, Hop, Link, Name, Part, Share, host_key, resource_id
from decisis.records.system.technology import store_kind
from decisis.system.readers.traces.conventions import UNKNOWN, clean, operation, peer
from decisis.system.readers.traces.spans import CLIENT, CONSUMER, PRODUCER, Attributes, Batch

GENERATION = 50_000
"""A span waits for its partner while at least this many others pass, and at most twice as many."""
REMEMBERED = 20_000
"""So many spans are kept for the next `observe`, since each process exports on its own."""
_OWNERS = ("k8s.deployment.name", "k8s.statefulset.name", "k8s.daemonset.name", "k8s.cronjob.name")
_MOST_HOSTS = 16
_LATEST = 253_402_300_799

Key = tuple[Name, Name, Operation | None]


class Traffic:
    def __init__(self, remembered: Iterable[Hop], namespace: str) -> None:
        self._namespace = namespace
        self._young: dict[str, Hop] = {}
        self._old = {hop.key: hop for hop in remembered}
        self._waiting: dict[str, list[Hop]] = {}
        for hop in self._old.values():
            for parent in hop.parents:
                self._waiting.setdefault(parent, []).append(hop)
        self._parts: dict[str, Part] = {}
        self._hosts: dict[str, set[str]] = {}
        self._links: dict[Key, Link] = {}
        self._variety: Counter[tuple[Name, Name]] = Counter()
        self._names: dict[str, Name] = {}
        self.counts: dict[Key, Count] = {}
        self.spans = self.invalid = 0

    def add_batch(self, batch: Batch, ref: str) -> None:
        service, namespace = self._service(batch.process)
        for key, parents, kind, failed, at, attributes in batch.spans:
            self.spans += 1
            if not key:
                self.invalid += 1
                continue
            if service not in self._parts:
                self._parts[service] = _part(service, batch.process, Evidence(ref, batch.line, key, "a span"))
            if key in self._young or key in self._old:
                continue  # An exporter that retries sends a span again.
            outbound = kind in (CLIENT, PRODUCER) or (kind == CONSUMER and "messaging.system" in attributes)
            host, technology = peer(attributes, namespace) if outbound else (None, "")
            said = operation(attributes, failed) if kind else UNKNOWN
            self._add(Hop(key, parents, service, host, said, technology, at, ref, batch.line, outbound))

    def finish(self) -> tuple[Share, list[Hop]]:
        """What was seen, and the spans to remember."""
        hops = list(chain(self._old.values(), self._young.values()))
        for hop in hops:
            self._count_alone(hop)
        parts = [
            Part(part.resource, part.names, tuple(sorted(self._hosts.get(service, ()))[:_MOST_HOSTS]))
            for service, part in self._parts.items()
        ]
        return Share(parts, list(self._links.values())), hops[-REMEMBERED:]

    def _service(self, process: Attributes) -> tuple[str, str]:
        """Its key, which is `namespace/name`, and its namespace."""
        name = process.get("service.name") or "unknown_service"
        if str(name).startswith("unknown_service"):
            name = next(filter(None, map(process.get, _OWNERS)), name)
        namespace = clean(process.get("k8s.namespace.name") or self._namespace).replace("/", "-")
        return f"{namespace}/{clean(name)}", namespace

    def _add(self, hop: Hop) -> None:
        missing = []
        for key in filter(None, hop.parents):
            if parent := self._young.get(key) or self._old.get(key):
                self._meet(parent, hop)
            else:
                self._waiting.setdefault(key, []).append(hop)
                missing.append(key)
        hop.parents = tuple(missing)
        for child in self._waiting.pop(hop.key, ()):
            child.parents = tuple(key for key in child.parents if key != hop.key)
            self._meet(hop, child)
        self._young[hop.key] = hop
        if len(self._young) >= GENERATION:
            for old in self._old.values():
                self._count_alone(old)
                for key in old.parents:
                    self._waiting.pop(key, None)
            self._old, self._young = self._young, {}

    def _meet(self, parent: Hop, child: Hop) -> None:
        if parent.service == child.service:
            # An SDK's span around its own HTTP request is the same call.
            parent.counted |= parent.outbound and child.host is not None and not parent.technology
            return
        if parent.technology and child.technology == parent.technology:
            said = Operation(MESSAGING, parent.operation.name)
            self._record(parent.service, self._name(child.service), said, child, 1)
            return
        # The server knows the route, and the client only the path.
        said = parent.operation if parent.outbound else UNKNOWN
        said = child.operation if child.operation.name and not child.outbound else said
        times = 0 if parent.counted and parent.host else 1
        self._record(parent.service, self._name(child.service), said, child, times)
        parent.counted |= parent.outbound
        if parent.host:
            self._hosts.setdefault(child.service, set()).add(host_key(parent.host.text))
            evidence = Evidence(child.ref, child.line, child.key, "a span")
            if child.service not in self._parts:
                self._parts[child.service] = _part(child.service, {}, evidence)

    def _count_alone(self, hop: Hop) -> None:
        """Databases and outside APIs send no span of their own."""
        if hop.host and not hop.counted:
            hop.counted = True
            self._record(hop.service, hop.host, hop.operation, hop, 1, hop.technology)

    def _record(
        self, service: str, to: Name, said: Operation, hop: Hop, times: int, technology: str = ""
    ) -> None:
        caller = self._name(service)
        if (key := (caller, to, said)) not in self._links and self._variety[caller, to] >= MAX_OPERATIONS:
            key = (caller, to, said := said.folded())
        at = min(max(hop.at, 0), _LATEST)
        if count := self.counts.get(key):
            count.times += times
            count.first, count.last = min(count.first, at), max(count.last, at)
            return
        self._variety[caller, to] += 1
        self.counts[key] = Count(times, at, at)
        evidence = Evidence(hop.ref, hop.line, hop.key, str(said))
        self._links[key] = Link(caller, CALLS, to, evidence, True, said, technology)

    def _name(self, service: str) -> Name:
        if service not in self._names:
            namespace, _, name = service.partition("/")
            self._names[service] = Name(name, "name", namespace)
        return self._names[service]


def _part(service: str, process: Attributes, evidence: Evidence) -> Part:
    namespace, _, name = service.partition("/")
    technology = store_kind(name, image="its own code")
    resource = Resource(
        id=resource_id(host_key(name), namespace),
        kind=WORKLOAD,
        name=name,
        namespace=namespace,
        basis="observed",
        store=bool(technology),
        evidence=(evidence,),
    )
    owners = [clean(owner) for owner in map(process.get, _OWNERS) if owner]
    return Part(resource, tuple(Name(each, "name", namespace) for each in (*owners, name)))
