"""Shows the graph as an analyzer may see it: bounded, without credentials, with handles for evidence."""

from collections.abc import Iterable, Iterator, Mapping

from decisis.records.system.analyses import FactType, FactView, ResourceView
from decisis.records.system.graph import Evidence, Relation, Resource, sha256
from decisis.records.system.signals import Baseline, Moment
from decisis.system.watch.describe_facts import places_of
from decisis.system.watch.novelty import is_write
from decisis.text.secrets import is_secret_key, key_words, without_secrets

_ATTRIBUTES, _KEY_BYTES, _VALUE_BYTES, _NAMES, _NAME_BYTES, _HANDLES = 32, 128, 512, 8, 256, 2
_HIDDEN_ATTRIBUTES = ("image",)
_FACETS = ("exposure", "isolation", "protections", "privileges")


class Viewer:
    """A maker of the views that an analyzer sees.

    `places` has the evidence behind each handle it gave out.
    """

    def __init__(self) -> None:
        self.places: dict[str, Evidence] = {}

    def resource(self, each: Resource) -> ResourceView:
        """Return a resource's view, with a few names and only the attributes that are safe to show."""
        names = tuple(_cut(name, _NAME_BYTES) for name in (each.name, *each.aliases)[:_NAMES])
        attributes = {key: value for key, value in each.attributes.items() if _may_show(key)}
        return ResourceView(each.id, each.kind, names, each.public, each.store, _bounded(attributes))

    def relation(self, each: Relation) -> FactView:
        """Return a relation's view: its kind and basis, without its operations."""
        properties = {"kind": each.kind, "basis": each.basis}
        if each.kind == "calls" and not each.is_direct_call:
            properties["through"] = "a broker"
        return self._fact(each.id, "relationship", (each.from_, each.to), properties, each.evidence)

    def facets(self, each: Resource) -> Iterator[FactView]:
        """Yield a fact for each of a resource's exposure, isolation, protections and privileges.

        Empty ones are left out, but for a workload's isolation, whose absence matters.
        """
        for name in _FACETS:
            if (values := getattr(each, name)) or (name == "isolation" and each.kind == "workload"):
                properties = {name: _cut("; ".join(values) or "none", _VALUE_BYTES)}
                places = places_of(each) if name == "exposure" else each.evidence[:1]
                yield self._fact(facet_id(each.id, name), "facet", (each.id,), properties, places)

    def admission(self, call: Relation, verdict: str) -> FactView:
        """Return the fact that a call is `admitted`, `blocked` or `ungoverned`."""
        properties = {"admission": verdict}
        return self._fact(
            facet_id(call.id, "admission"), "facet", (call.from_, call.to), properties, call.evidence
        )

    def telemetry(self, call: Relation) -> Iterator[FactView]:
        """Yield a fact for each operation of a call.

        Its four properties are all that an analyzer ever sees of a span.
        """
        for each in call.operations:
            properties = {"protocol": each.protocol, "operation": each.name, "outcome": each.outcome}
            properties["writes"] = "yes" if is_write(each) else "no"
            places = [place for place in call.evidence if place.says == str(each)] or call.evidence
            key = f"telemetry:{sha256((call.id, each))[:16]}"
            yield self._fact(key, "telemetry", (call.from_, call.to), properties, places)

    def moment(self, each: Moment) -> FactView:
        """Return a line of the timeline as a fact."""
        properties = {"at": each.at.isoformat(timespec="seconds"), "summary": each.summary}
        return self._fact(each.id, "event", each.anchors, properties, each.places)

    def baseline(self, each: Baseline) -> FactView:
        """Return a baseline as a fact. It has no evidence, and so cannot support a claim."""
        operation, count = each.operation, each.count
        numbers = {
            "times": count.times,
            "firstSeen": count.first,
            "lastSeen": count.last,
            "windows": each.windows,
        }
        properties = {"operation": operation.name, "outcome": operation.outcome} | {
            k: str(n) for k, n in numbers.items()
        }
        return self._fact(each.id, "baseline", (each.from_, each.to), properties, ())

    def _fact(
        self,
        key: str,
        type: FactType,
        resources: tuple[str, ...],
        properties: Mapping[str, str],
        places: Iterable[Evidence],
    ) -> FactView:
        handles = {place.handle: place for place in list(places)[:_HANDLES]}
        self.places |= handles
        return FactView(key, type, resources, _bounded(properties), tuple(handles))


def _may_show(key: str) -> bool:
    """Return whether an attribute may be shown.

    This is stricter than the readers: a key that only mentions a credential is left out too.
    """
    words = key_words(key)
    return key not in _HIDDEN_ATTRIBUTES and not any(
        is_secret_key(" ".join(words[:end])) for end in range(len(words))
    )


def facet_id(subject: str, name: str) -> str:
    """Return the id of the fact for one facet, such as `exposure`, of a resource or a call."""
    return f"facet:{name}:{subject}"


def _bounded(pairs: Mapping[str, str]) -> dict[str, str]:
    """Return a limited number of pairs, without secrets.

    A pair that is too long is dropped, since half a value can mislead.
    """
    kept = sorted(without_secrets(dict(pairs)).items())
    return dict(
        [(k, v) for k, v in kept if len(k.encode()) <= _KEY_BYTES and len(v.encode()) <= _VALUE_BYTES][
            :_ATTRIBUTES
        ]
    )


def _cut(text: str, size: int) -> str:
    return text if len(text.encode()) <= size else text.encode()[: size - 3].decode(errors="ignore") + "…"
