"""Holds the graph's facts: the system's resources and relations, and the ledger's decisions and guards."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

Basis = Literal["declared", "observed"]
"""How a fact is known: from a manifest or the like, or from traffic."""
Risk = Literal["low", "medium", "high", "critical"]
RISKS: tuple[Risk, ...] = ("low", "medium", "high", "critical")
GuardKind = Literal["no-call", "only-caller", "not-public", "cel"]
GUARD_ARGUMENTS = {"no-call": 2, "only-caller": 2, "not-public": 1, "cel": 1}
"""The number of arguments that each kind of guard takes."""
CallOutcome = Literal["ok", "denied", "error"]

WORKLOAD, EXTERNAL = "workload", "external"
SUPPORTING_KINDS = frozenset(
    {"service", "route", "gateway", "policy", "identity", "role", "binding", "webhook"}
)
"""The kinds of the Kubernetes objects around workloads.

Most of them share a workload's name, so a name in a decision or a guard never means one of them.
"""
CALLS = "calls"
"""The kind of the relation from a caller to what it calls."""
MESSAGING = "messaging"
"""The protocol of a message that reached a consumer through a broker."""

_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_CANONICAL = msgspec.json.Encoder(order="deterministic")


class Evidence(Struct, frozen=True, order=True, omit_defaults=True):
    """The place where a fact was read: a line of a file, or a span."""

    ref: str
    line: int = 0
    span: str = ""
    """A trace id and a span id, joined by a slash."""
    says: str = ""
    """A few words on what is there, such as "published port 80"."""
    source: str = ""
    """The name of the source that it was observed as."""

    def __str__(self) -> str:
        place = f"{self.ref}:{self.line}" if self.line else self.ref
        return f"{place}, span {self.span}" if self.span else place

    @property
    def handle(self) -> str:
        """An opaque id for this evidence, which reveals nothing of the place."""
        return f"evidence:sha256:{sha256(self)}"


class Requirement(Struct, frozen=True, order=True):
    """One condition of a selector: the label `key` is present, with one of the values if any are given.

    If `negated`, the condition is the opposite.
    """

    key: str
    values: tuple[str, ...] = ()
    negated: bool = False


Selector = tuple[Requirement, ...]


def selects(selector: Selector, labels: dict[str, str]) -> bool:
    """Return whether the labels meet every requirement of the selector. An empty one selects anything."""
    return all(
        (each.key in labels and (not each.values or labels[each.key] in each.values)) != each.negated
        for each in selector
    )


class Allowance(Struct, frozen=True, order=True, omit_defaults=True):
    """One rule of a network policy. With no peers and no blocks it allows anyone; with no ports, any port."""

    peers: tuple[Selector, ...] = ()
    blocks: tuple[str, ...] = ()
    """Ranges of IP addresses."""
    ports: tuple[str, ...] = ()


class Policy(Struct, frozen=True, omit_defaults=True):
    """A network or mesh policy, which applies to the workloads that `selector` selects."""

    selector: Selector
    ingress: tuple[Allowance, ...] | None = None
    """The rules for incoming traffic, or None if that is not restricted."""
    egress: tuple[Allowance, ...] | None = None
    """The rules for outgoing traffic, or None if that is not restricted."""
    enforces: str = ""
    """What a mesh policy requires: `mtls`, `authorization` or nothing."""


class Operation(Struct, frozen=True, order=True):
    """One kind of request on a call: its protocol, a name such as `GET /orders/{id}`, and its outcome."""

    protocol: str
    name: str
    outcome: CallOutcome = "ok"

    def __str__(self) -> str:
        text = self.name or self.protocol or "a request"
        return text if self.outcome == "ok" else f"{text} ({self.outcome})"

    def folded(self) -> "Operation":
        """Return the operation with `*` for its path or name, for a relation that has too many.

        The HTTP method and the outcome stay, so that a first DELETE or denial still shows.
        """
        verb = self.name.partition(" ")[0]
        return Operation(self.protocol, f"{verb} *" if verb in _HTTP_METHODS else "*", self.outcome)


class _Fact(Struct, frozen=True, kw_only=True, tag_field="fact", tag=str.lower):
    id: str


class Resource(_Fact, frozen=True, kw_only=True):
    """A part of the system, such as a workload, an outside host or a Kubernetes Service."""

    kind: str
    name: str
    public: bool = False
    """Whether it can be reached from outside."""
    store: bool = False
    """Whether it is a database, a cache or a broker."""
    namespace: str = ""
    basis: Basis | Literal["named"] = "declared"
    """How it is known. `named` means only that something else refers to it, as by an address."""
    aliases: tuple[str, ...] = ()
    exposure: tuple[str, ...] = ()
    """Each way in from outside, such as "Ingress shop"."""
    isolation: tuple[str, ...] = ()
    """What policies restrict: ingress, egress, authorization, mtls."""
    protections: tuple[str, ...] = ()
    """How it is hardened, such as "non-root"."""
    privileges: tuple[str, ...] = ()
    """What it is allowed to do, such as "hostNetwork" or a role's "get secrets"."""
    ports: tuple[str, ...] = ()
    attributes: dict[str, str] = {}
    labels: dict[str, str] = {}
    policy: Policy | None = None
    evidence: tuple[Evidence, ...] = ()

    @property
    def label(self) -> str:
        """The text that stands for it in a list or a diagram: its name, or its id if that has a namespace."""
        return self.id if "/" in self.id else self.name


class Relation(_Fact, frozen=True, kw_only=True):
    """A directed link between two resources, such as a call."""

    from_: str = field(name="from")
    to: str
    kind: str
    basis: Basis = "declared"
    """`observed` once traces have shown it, whether or not it is also declared."""
    declared: bool = True
    """Whether a manifest or the like declares it."""
    operations: tuple[Operation, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    @property
    def is_direct_call(self) -> bool:
        """Whether it is a call, and not only messages that traces show passing through a broker."""
        through_broker = self.operations and all(each.protocol == MESSAGING for each in self.operations)
        return self.kind == CALLS and (self.declared or not through_broker)


class Decision(_Fact, frozen=True, kw_only=True):
    """A standing entry, as a fact of the graph. Its text stays in the ledger."""

    entry: str
    wording: str
    """A hash that changes when the entry's text does."""


class Guard(_Fact, frozen=True, kw_only=True):
    """A rule that is checked without a model, for as long as its entry stands."""

    entry: str
    kind: GuardKind
    arguments: tuple[str, ...]
    severity: Risk = "high"
    shadow: bool = False
    """Whether it is on trial, giving signals but no findings."""

    def __str__(self) -> str:
        first, last = self.arguments[0], self.arguments[-1]
        return {
            "no-call": f"{first} must not call {last}",
            "only-caller": f"only {first} may call {last}",
            "not-public": f"{first} must not be public",
            "cel": f"nothing may match {first}",
        }[self.kind]


Fact = Resource | Relation | Decision | Guard


def relation_id(from_: str, kind: str, to: str) -> str:
    """Return the id of a relation, such as `web calls cart`."""
    return f"{from_} {kind} {to}"


def canonical(value: object) -> bytes:
    """Return the value as JSON that has the same bytes in every process."""
    return _CANONICAL.encode(value)


def sha256(value: object) -> str:
    """Return the hexadecimal SHA-256 of the value's canonical JSON."""
    return hashlib.sha256(canonical(value)).hexdigest()


def fingerprint(fact: Fact) -> str:
    """Return a hash of the fact without its evidence, so that a line which moves is no change."""
    return sha256(replace(fact, evidence=()) if isinstance(fact, Resource | Relation) else fact)


def ends(fact: Fact) -> tuple[str, ...]:
    """Return the ids of the resources that a fact is about: a relation's two, or a resource's own."""
    if isinstance(fact, Relation):
        return fact.from_, fact.to
    return (fact.id,) if isinstance(fact, Resource) else ()


def at_least(risk: str, bar: Risk) -> bool:
    """Return whether `risk` is as high as `bar`, or higher. A text that is not a risk is lower than any."""
    return risk in RISKS[RISKS.index(bar) :]
