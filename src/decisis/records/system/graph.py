"""The facts of the graph: the system's resources and relations, and the ledger's decisions and guards."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

Basis = Literal["declared", "observed"]
Risk = Literal["low", "medium", "high", "critical"]
RISKS: tuple[Risk, ...] = ("low", "medium", "high", "critical")
GuardKind = Literal["no-call", "only-caller", "not-public", "cel"]
GUARD_ARGUMENTS = {"no-call": 2, "only-caller": 2, "not-public": 1, "cel": 1}
CallOutcome = Literal["ok", "denied", "error"]

WORKLOAD, EXTERNAL = "workload", "external"
FURNITURE = frozenset({"service", "route", "gateway", "policy", "identity", "role", "binding", "webhook"})
"""Kinds that decisions and guards never mean by a name, which most of them share with a workload."""
CALLS = "calls"
MESSAGING = "messaging"
"""The protocol of a message that reached a consumer through a broker."""

_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_CANONICAL = msgspec.json.Encoder(order="deterministic")


class Evidence(Struct, frozen=True, order=True, omit_defaults=True):
    """Where a fact was read. `span` is a trace id and a span id, joined by a slash."""

    ref: str
    line: int = 0
    span: str = ""
    says: str = ""
    source: str = ""

    def __str__(self) -> str:
        place = f"{self.ref}:{self.line}" if self.line else self.ref
        return f"{place}, span {self.span}" if self.span else place

    @property
    def handle(self) -> str:
        """A name that gives away nothing of the place."""
        return f"evidence:sha256:{sha256(self)}"


class Requirement(Struct, frozen=True, order=True):
    """A label is present, with one of the values if there are any. Or, if negated, it is not."""

    key: str
    values: tuple[str, ...] = ()
    negated: bool = False


Selector = tuple[Requirement, ...]


def selects(selector: Selector, labels: dict[str, str]) -> bool:
    return all(
        (each.key in labels and (not each.values or labels[each.key] in each.values)) != each.negated
        for each in selector
    )


class Allowance(Struct, frozen=True, order=True, omit_defaults=True):
    """One rule of a network policy. With no peers and no blocks it allows anyone; with no ports, any port."""

    peers: tuple[Selector, ...] = ()
    blocks: tuple[str, ...] = ()
    ports: tuple[str, ...] = ()


class Policy(Struct, frozen=True, omit_defaults=True):
    """A direction that is None is not restricted. A mesh policy `enforces` something else."""

    selector: Selector
    ingress: tuple[Allowance, ...] | None = None
    egress: tuple[Allowance, ...] | None = None
    enforces: str = ""


class Operation(Struct, frozen=True, order=True):
    protocol: str
    name: str
    outcome: CallOutcome = "ok"

    def __str__(self) -> str:
        said = self.name or self.protocol or "a request"
        return said if self.outcome == "ok" else f"{said} ({self.outcome})"

    def folded(self) -> "Operation":
        """Without its path, once a relation has too many. A first DELETE or denial still shows."""
        verb = self.name.partition(" ")[0]
        return Operation(self.protocol, f"{verb} *" if verb in _HTTP_METHODS else "*", self.outcome)


class _Fact(Struct, frozen=True, kw_only=True, tag_field="fact", tag=str.lower):
    id: str


class Resource(_Fact, frozen=True, kw_only=True):
    """A part of the system. One that is only `named` is known from an address that something else holds."""

    kind: str
    name: str
    public: bool = False
    store: bool = False
    namespace: str = ""
    basis: Basis | Literal["named"] = "declared"
    aliases: tuple[str, ...] = ()
    exposure: tuple[str, ...] = ()
    """Each way in from outside."""
    isolation: tuple[str, ...] = ()
    """What policies restrict: ingress, egress, authorization, mtls."""
    protections: tuple[str, ...] = ()
    privileges: tuple[str, ...] = ()
    ports: tuple[str, ...] = ()
    attributes: dict[str, str] = {}
    labels: dict[str, str] = {}
    policy: Policy | None = None
    evidence: tuple[Evidence, ...] = ()

    @property
    def label(self) -> str:
        return self.id if "/" in self.id else self.name


class Relation(_Fact, frozen=True, kw_only=True):
    """`basis` is `observed` once traces have shown it, whether or not it is also `declared`."""

    from_: str = field(name="from")
    to: str
    kind: str
    basis: Basis = "declared"
    declared: bool = True
    operations: tuple[Operation, ...] = ()
    evidence: tuple[Evidence, ...] = ()

    @property
    def is_direct_call(self) -> bool:
        through_broker = self.operations and all(each.protocol == MESSAGING for each in self.operations)
        return self.kind == CALLS and (self.declared or not through_broker)


class Decision(_Fact, frozen=True, kw_only=True):
    """A standing entry. Its text stays in the ledger; `wording` changes when the text does."""

    entry: str
    wording: str


class Guard(_Fact, frozen=True, kw_only=True):
    """A rule that is checked without a model, for as long as its entry stands."""

    entry: str
    kind: GuardKind
    arguments: tuple[str, ...]
    severity: Risk = "high"
    shadow: bool = False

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
    return f"{from_} {kind} {to}"


def canonical(value: object) -> bytes:
    """The same bytes for the same value, in every process."""
    return _CANONICAL.encode(value)


def sha256(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def fingerprint(fact: Fact) -> str:
    """Leaves out the evidence, so that a line which moves is no change."""
    return sha256(replace(fact, evidence=()) if isinstance(fact, Resource | Relation) else fact)


def ends(fact: Fact) -> tuple[str, ...]:
    """The resources that a fact is about."""
    if isinstance(fact, Relation):
        return fact.from_, fact.to
    return (fact.id,) if isinstance(fact, Resource) else ()


def at_least(risk: str, bar: Risk) -> bool:
    return risk in RISKS[RISKS.index(bar) :]
