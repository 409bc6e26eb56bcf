"""Holds a source's share of the graph, before its names and selectors are resolved across sources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct

from decisis.records.errors import InputError
from decisis.records.system.graph import Evidence, Operation, Resource, Selector

NAMESPACE_LABEL = "namespace:"
"""A workload carries its namespace's labels under this prefix, so that one selector can test both."""
IN_NAMESPACE = f"{NAMESPACE_LABEL}kubernetes.io/metadata.name"
"""The label that gives the name of a workload's namespace."""
DEFAULT_NAMESPACE = "default"


@dataclass(frozen=True)
class Options:
    """The options for reading a source. Raises InputError for an invalid namespace."""

    namespace: str | None = None
    """The namespace of whatever names none."""
    profiles: Sequence[str] = ()
    """The Compose profiles to enable."""
    env_files: Sequence[Path] = ()
    """The files that give Compose its variables, in place of `.env`."""

    def __post_init__(self) -> None:
        if self.namespace is not None and not re.fullmatch(r"[\w-]{1,63}", self.namespace, re.ASCII):
            raise InputError("A namespace is up to 63 letters, digits and hyphens.")


class Name(Struct, frozen=True, order=True, omit_defaults=True):
    """A source's reference to a resource, which is yet to be resolved."""

    text: str
    form: Literal["id", "name", "host", "guess"] = "id"
    """What `text` is. A `guess` may be a host, and counts only if some resource has that name."""
    namespace: str = ""
    """The namespace in which to look first."""


class Part(Struct, frozen=True, omit_defaults=True):
    """A resource as one source describes it."""

    resource: Resource
    names: tuple[Name, ...] = ()
    """The names under which another source may have declared it. It joins the first that is known."""
    hosts: tuple[str, ...] = ()
    """The host names by which others reach it."""
    seen_on: date | None = None
    """The last day on which traces showed it. It is None for a declared resource."""


class Link(Struct, frozen=True, omit_defaults=True):
    """A relation as one source describes it, between two names that are yet to be resolved."""

    from_: Name
    kind: str
    to: Name
    evidence: Evidence
    observed: bool = False
    operation: Operation | None = None
    technology: str = ""
    """The technology of the store at its far end, if the address or the span shows it."""
    seen_on: date | None = None
    """The last day on which traces showed it. It is None for a link that was not read from traces."""

    @property
    def key(self) -> tuple[Name, Name, Operation | None]:
        """The two ends and the operation, which identify a link among those read from traces."""
        return self.from_, self.to, self.operation


class Service(Struct, frozen=True, omit_defaults=True):
    """A Kubernetes Service, which leads to the workloads that it selects or to an external name."""

    id: str
    selector: Selector | None = None
    """The labels of its workloads. With None, it selects no workload."""
    external_name: str = ""


class Attachment(Struct, frozen=True, omit_defaults=True):
    """A route's reference to a gateway, and to one of its listeners if it names one."""

    gateway: str
    listener: str = ""


class Route(Struct, frozen=True, omit_defaults=True):
    """A rule that sends outside traffic to Services: directly if it is `public`, or through its gateways."""

    id: str
    backends: tuple[str, ...]
    """The ids of the Services."""
    public: bool = False
    gateways: tuple[Attachment, ...] = ()
    needs_grants: bool = False
    """Whether a Service in another namespace counts only if a `Grant` allows it."""


class Listener(Struct, frozen=True, omit_defaults=True):
    """One listener of a gateway. `namespaces` selects the namespaces whose routes it accepts."""

    gateway: str
    name: str
    namespaces: Selector


class Grant(Struct, frozen=True, omit_defaults=True):
    """A permission for routes in the namespace `from_` to send traffic to Services in the namespace `to`."""

    from_: str
    to: str
    service: str = ""
    """The one Service that it is for. If empty, it is for all of them."""


class RememberedSpan(Struct, array_like=True, gc=False):
    """What is remembered of a span, so that it can be paired with a parent or child that arrives later."""

    key: str
    """The trace id and the span id, joined by a slash."""
    parents: tuple[str, ...]
    """The keys of its parents that have not arrived yet."""
    service: str
    """The service that reported it, as `namespace/name`."""
    host: Name | None
    """The host or service that it called, if it names one."""
    operation: Operation
    technology: str
    at: int
    """When it started, in seconds since 1970."""
    ref: str
    line: int
    outbound: bool
    """Whether it is a request to another service, a store or a broker."""
    counted: bool = False
    """Whether its call has been counted, so that it is not counted twice."""


class Share(Struct, omit_defaults=True):
    """All that one source contributes to the graph."""

    parts: list[Part] = []
    links: list[Link] = []
    services: list[Service] = []
    routes: list[Route] = []
    listeners: list[Listener] = []
    grants: list[Grant] = []
    namespaces: dict[str, dict[str, str]] = {}
    """The labels of each Kubernetes namespace."""

    def extend(self, other: "Share") -> None:
        """Add everything in another share to this one."""
        for name in ("parts", "links", "services", "routes", "listeners", "grants"):
            getattr(self, name).extend(getattr(other, name))
        self.namespaces.update(other.namespaces)


class Count(Struct, array_like=True):
    """How often something was seen, and when it was first and last seen, in seconds since 1970."""

    times: int
    first: int
    last: int

    def add(self, other: "Count") -> None:
        """Add another count to this one, and widen the period to cover both."""
        self.times += other.times
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


def resource_id(name: str, namespace: str = "", kind: str = "") -> str:
    """Return a resource's id, such as `orders`, `shop/orders` or `service:shop/orders`.

    The default namespace is left out. Workloads and hosts are given no `kind`, and so have no prefix.
    """
    place = name if namespace in ("", DEFAULT_NAMESPACE) else f"{namespace}/{name}"
    return f"{kind}:{place}" if kind else place


def host_key(name: str) -> str:
    """Return a host name in the form in which names are compared.

    It has lower case, hyphens for underscores, and no `.svc` or `.cluster.local` at the end.
    """
    return name.lower().replace("_", "-").removesuffix(".cluster.local").removesuffix(".svc")
