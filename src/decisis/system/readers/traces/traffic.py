"""Finds calls in spans: a span and its parent in another service, or else a client span and its address."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from decisis.records.limits import MAX_OPERATIONS
from decisis.records.system.graph import CALLS, MESSAGING, WORKLOAD, Evidence, Operation, Resource
from decisis.records.system.shares import (
    Count,
    Link,
    Name,
    Part,
    RememberedSpan,
    Share,
    host_key,
    resource_id,
)
from decisis.records.system.technology import store_kind
from decisis.system.readers.traces.conventions import UNKNOWN_OPERATION, operation_of, peer_of, safe_label
from decisis.system.readers.traces.spans import CLIENT, CONSUMER, PRODUCER, Attributes, Batch

GENERATION_SIZE = 50_000
"""A span waits for its parent or child while at least this many others pass, and at most twice as many."""
MAX_REMEMBERED = 20_000
"""The number of spans that are kept for the next `observe`, since each process exports on its own."""
_WORKLOAD_NAME_ATTRIBUTES = (
    "k8s.deployment.name",
    "k8s.statefulset.name",
    "k8s.daemonset.name",
    "k8s.cronjob.name",
)
_MAX_HOSTS = 16
_END_OF_YEAR_9999 = 253_402_300_799

CallKey = tuple[Name, Name, Operation | None]
"""A caller, what it calls, and the operation."""


class Traffic:
    """A collector of the calls in a stream of spans, which holds only a bounded number of spans at a time.

    `remembered` are the spans kept from earlier traces, and `namespace` is for services that name none.
    `counts` says how often each call was seen. `spans` counts all spans, and `invalid` those with a bad id.
    """

    def __init__(self, remembered: Iterable[RememberedSpan], namespace: str) -> None:
        self._namespace = namespace
        self._recent: dict[str, RememberedSpan] = {}
        self._older = {hop.key: hop for hop in remembered}
        self._waiting: dict[str, list[RememberedSpan]] = {}
        for hop in self._older.values():
            for parent in hop.parents:
                self._waiting.setdefault(parent, []).append(hop)
        self._parts: dict[str, Part] = {}
        self._hosts: dict[str, set[str]] = {}
        self._links: dict[CallKey, Link] = {}
        self._operations_per_call: Counter[tuple[Name, Name]] = Counter()
        self._names: dict[str, Name] = {}
        self.counts: dict[CallKey, Count] = {}
        self.spans = self.invalid = 0

    def add_batch(self, batch: Batch, ref: str) -> None:
        """Take in the spans of one process, and record each call that they complete."""
        service, namespace = self._service(batch.process)
        for key, parents, kind, failed, at, attributes in batch.spans:
            self.spans += 1
            if not key:
                self.invalid += 1
                continue
            if service not in self._parts:
                self._parts[service] = _part(service, batch.process, Evidence(ref, batch.line, key, "a span"))
            if key in self._recent or key in self._older:
                continue  # An exporter that retries sends a span again.
            outbound = kind in (CLIENT, PRODUCER) or (kind == CONSUMER and "messaging.system" in attributes)
            host, technology = peer_of(attributes, namespace) if outbound else (None, "")
            operation = operation_of(attributes, failed) if kind else UNKNOWN_OPERATION
            self._add(
                RememberedSpan(
                    key, parents, service, host, operation, technology, at, ref, batch.line, outbound
                )
            )

    def finish(self) -> tuple[Share, list[RememberedSpan]]:
        """Return the share of all that was seen, and the spans to remember for the next observation."""
        hops = list(chain(self._older.values(), self._recent.values()))
        for hop in hops:
            self._record_unpaired(hop)
        parts = [
            Part(part.resource, part.names, tuple(sorted(self._hosts.get(service, ()))[:_MAX_HOSTS]))
            for service, part in self._parts.items()
        ]
        return Share(parts, list(self._links.values())), hops[-MAX_REMEMBERED:]

    def _service(self, process: Attributes) -> tuple[str, str]:
        """Return the key of the process's service, which is `namespace/name`, and its namespace."""
        name = process.get("service.name") or "unknown_service"
        if str(name).startswith("unknown_service"):
            name = next(filter(None, map(process.get, _WORKLOAD_NAME_ATTRIBUTES)), name)
        namespace = safe_label(process.get("k8s.namespace.name") or self._namespace).replace("/", "-")
        return f"{namespace}/{safe_label(name)}", namespace

    def _add(self, hop: RememberedSpan) -> None:
        """Pair the span with its parents and children so far. A full generation pushes out the older one."""
        missing = []
        for key in filter(None, hop.parents):
            if parent := self._recent.get(key) or self._older.get(key):
                self._record_pair(parent, hop)
            else:
                self._waiting.setdefault(key, []).append(hop)
                missing.append(key)
        hop.parents = tuple(missing)
        for child in self._waiting.pop(hop.key, ()):
            child.parents = tuple(key for key in child.parents if key != hop.key)
            self._record_pair(hop, child)
        self._recent[hop.key] = hop
        if len(self._recent) >= GENERATION_SIZE:
            for old in self._older.values():
                self._record_unpaired(old)
                for key in old.parents:
                    self._waiting.pop(key, None)
            self._older, self._recent = self._recent, {}

    def _record_pair(self, parent: RememberedSpan, child: RememberedSpan) -> None:
        """Record the call from the parent's service to the child's, if they are different services."""
        if parent.service == child.service:
            # An SDK's span and the span of its own HTTP request are one call, so only the child counts.
            parent.counted |= parent.outbound and child.host is not None and not parent.technology
            return
        if parent.technology and child.technology == parent.technology:
            # Both used the same kind of broker, so this is a message and not a direct call.
            operation = Operation(MESSAGING, parent.operation.name)
            self._record(parent.service, self._name(child.service), operation, child, 1)
            return
        # Prefer the server's operation, which has the route where the client's has only the path.
        operation = parent.operation if parent.outbound else UNKNOWN_OPERATION
        operation = child.operation if child.operation.name and not child.outbound else operation
        times = 0 if parent.counted and parent.host else 1
        self._record(parent.service, self._name(child.service), operation, child, times)
        parent.counted |= parent.outbound
        if parent.host:
            self._hosts.setdefault(child.service, set()).add(host_key(parent.host.text))
            evidence = Evidence(child.ref, child.line, child.key, "a span")
            if child.service not in self._parts:
                self._parts[child.service] = _part(child.service, {}, evidence)

    def _record_unpaired(self, hop: RememberedSpan) -> None:
        """Record a call to the host of a span with no partner. Databases and outside APIs send no span."""
        if hop.host and not hop.counted:
            hop.counted = True
            self._record(hop.service, hop.host, hop.operation, hop, 1, hop.technology)

    def _record(
        self,
        service: str,
        to: Name,
        operation: Operation,
        hop: RememberedSpan,
        times: int,
        technology: str = "",
    ) -> None:
        caller = self._name(service)
        if (key := (caller, to, operation)) not in self._links and self._operations_per_call[
            caller, to
        ] >= MAX_OPERATIONS:
            key = (caller, to, operation := operation.folded())
        at = min(max(hop.at, 0), _END_OF_YEAR_9999)
        if count := self.counts.get(key):
            count.times += times
            count.first, count.last = min(count.first, at), max(count.last, at)
            return
        self._operations_per_call[caller, to] += 1
        self.counts[key] = Count(times, at, at)
        evidence = Evidence(hop.ref, hop.line, hop.key, str(operation))
        self._links[key] = Link(caller, CALLS, to, evidence, True, operation, technology)

    def _name(self, service: str) -> Name:
        if service not in self._names:
            namespace, _, name = service.partition("/")
            self._names[service] = Name(name, "name", namespace)
        return self._names[service]


def _part(service: str, process: Attributes, evidence: Evidence) -> Part:
    namespace, _, name = service.partition("/")
    # Passing any image makes only the last word of the name count: `kafka-bridge` is not a broker.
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
    owners = [safe_label(owner) for owner in map(process.get, _WORKLOAD_NAME_ATTRIBUTES) if owner]
    return Part(resource, tuple(Name(each, "name", namespace) for each in (*owners, name)))
