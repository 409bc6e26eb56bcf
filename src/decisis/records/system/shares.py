"""What one source says of the system, before its names and selectors are resolved against the others'."""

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
DEFAULT_NAMESPACE = "default"


@dataclass(frozen=True)
class Options:
    """How a source is read. `profiles` and `env_files` are for Compose."""

    namespace: str | None = None
    profiles: Sequence[str] = ()
    env_files: Sequence[Path] = ()

    def __post_init__(self) -> None:
        if self.namespace is not None and not re.fullmatch(r"[\w-]{1,63}", self.namespace, re.ASCII):
            raise InputError("A namespace is up to 63 letters, digits and hyphens.")


class Name(Struct, frozen=True, order=True, omit_defaults=True):
    """How a source refers to a resource. A `guess` is a host that counts only if something has that name."""

    text: str
    form: Literal["id", "name", "host", "guess"] = "id"
    namespace: str = ""


class Part(Struct, frozen=True, omit_defaults=True):
    """A resource. With `names`, it is the first declared workload that answers to one, if any does."""

    resource: Resource
    names: tuple[Name, ...] = ()
    hosts: tuple[str, ...] = ()
    """Where others reach it."""
    seen_on: date | None = None


class Link(Struct, frozen=True, omit_defaults=True):
    """A relation. `technology` is that of the store at its far end, if the address gives it away."""

    from_: Name
    kind: str
    to: Name
    evidence: Evidence
    observed: bool = False
    operation: Operation | None = None
    technology: str = ""
    seen_on: date | None = None

    @property
    def key(self) -> tuple[Name, Name, Operation | None]:
        return self.from_, self.to, self.operation


class Service(Struct, frozen=True, omit_defaults=True):
    """A Kubernetes Service. With no selector it fronts nothing."""

    id: str
    selector: Selector | None = None
    external_name: str = ""


class Attachment(Struct, frozen=True, omit_defaults=True):
    gateway: str
    listener: str = ""


class Route(Struct, frozen=True, omit_defaults=True):
    """Sends outside traffic to Services: by itself if it is `public`, or else through its gateways."""

    id: str
    backends: tuple[str, ...]
    public: bool = False
    gateways: tuple[Attachment, ...] = ()
    needs_grants: bool = False


class Listener(Struct, frozen=True, omit_defaults=True):
    """`namespaces` selects those whose routes the listener takes."""

    gateway: str
    name: str
    namespaces: Selector


class Grant(Struct, frozen=True, omit_defaults=True):
    """Routes in one namespace may send traffic to Services in another: to all of them, if none is named."""

    from_: str
    to: str
    service: str = ""


class Hop(Struct, array_like=True, gc=False):
    """What is remembered of a span, until its partner in another service arrives."""

    key: str
    parents: tuple[str, ...]
    """Those that have not arrived yet."""
    service: str
    host: Name | None
    operation: Operation
    technology: str
    at: int
    ref: str
    line: int
    outbound: bool
    counted: bool = False


class Share(Struct, omit_defaults=True):
    parts: list[Part] = []
    links: list[Link] = []
    services: list[Service] = []
    routes: list[Route] = []
    listeners: list[Listener] = []
    grants: list[Grant] = []
    namespaces: dict[str, dict[str, str]] = {}

    def extend(self, other: "Share") -> None:
        for name in ("parts", "links", "services", "routes", "listeners", "grants"):
            getattr(self, name).extend(getattr(other, name))
        self.namespaces.update(other.namespaces)


class Count(Struct, array_like=True):
    """How often something was seen, and from when to when, in seconds since 1970."""

    times: int
    first: int
    last: int

    def add(self, other: "Count") -> None:
        self.times += other.times
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


def resource_id(name: str, namespace: str = "", kind: str = "") -> str:
    """`orders`, `shop/orders` or `service:shop/orders`. Workloads and hosts have no prefix."""
    place = name if namespace in ("", DEFAULT_NAMESPACE) else f"{namespace}/{name}"
    return f"{kind}:{place}" if kind else place


def host_key(name: str) -> str:
    """Letter case, underscores and the cluster's own domain make no other service."""
    return name.lower().replace("_", "-").removesuffix(".cluster.local").removesuffix(".svc")
