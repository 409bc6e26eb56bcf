"""Reads graph lines: resources and relations as JSON lines, for systems that have no reader of their own.

docs/system.md describes the format.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from decisis.records.limits import MAX_LABEL_CHARS
from decisis.records.system.graph import CALLS, WORKLOAD, Basis, CallOutcome, Evidence, Operation, Resource
from decisis.records.system.shares import Link, Name, Part, Share, host_key, resource_id
from decisis.records.system.technology import store_kind
from decisis.system.readers.nodes import BrokenInput
from decisis.text.secrets import mask, without_secrets

_Label = Annotated[str, Meta(max_length=MAX_LABEL_CHARS, pattern=r"\S")]
_Kind = Annotated[str, Meta(pattern=r"\A[a-z][a-z_]{0,40}\Z")]
_Value = Annotated[str, Meta(max_length=MAX_LABEL_CHARS)] | bool | int | float


class _ResourceLine(Struct, forbid_unknown_fields=True):
    resource: _Label
    kind: _Kind = WORKLOAD
    namespace: _Label | None = None
    public: bool = False
    store: bool | None = None
    aliases: list[_Label] = []
    labels: dict[_Label, _Value] = {}
    attributes: dict[_Label, _Value] = {}


class _RelationLine(Struct, forbid_unknown_fields=True):
    from_: _Label = field(name="from")
    to: _Label
    kind: _Kind = CALLS
    basis: Basis = "declared"
    protocol: _Label | None = None
    operation: _Label | None = None
    outcome: CallOutcome = "ok"


def read_graph_lines(text: str, ref: str, namespace: str) -> Share:
    """Return the share that the lines describe. Raises BrokenInput at a line of another kind."""
    share = Share()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = msgspec.json.decode(line, type=dict)
            if "resource" in fields:
                share.parts.append(
                    _part(msgspec.convert(fields, _ResourceLine), Evidence(ref, number), namespace)
                )
            else:
                share.links.append(
                    _link(msgspec.convert(fields, _RelationLine), Evidence(ref, number), namespace)
                )
        except (msgspec.DecodeError, RecursionError) as error:
            raise BrokenInput(ref, number, f"this is neither a resource nor a relation ({error})") from error
    return share


def _part(line: _ResourceLine, evidence: Evidence, namespace: str) -> Part:
    name, namespace = mask(line.resource.strip()), mask(line.namespace or namespace)
    attributes = _texts(line.attributes)
    if line.store is not False and (technology := store_kind(name)) and line.kind == WORKLOAD:
        attributes = {"technology": technology} | attributes
    exposure = "its own declaration"
    resource = Resource(
        id=resource_id(host_key(name), namespace),
        kind=line.kind,
        name=name,
        namespace=namespace,
        public=line.public,
        store="technology" in attributes if line.store is None else line.store,
        aliases=tuple(sorted(map(mask, line.aliases))),
        exposure=(exposure,) if line.public else (),
        attributes=attributes,
        labels=_texts(line.labels),
        evidence=(
            msgspec.structs.replace(evidence, says=exposure if line.public else f"{line.kind} {name}"),
        ),
    )
    return Part(resource, names=(Name(name, "name", namespace),))


def _link(line: _RelationLine, evidence: Evidence, namespace: str) -> Link:
    def name(text: str) -> Name:
        place, _, local_name = mask(text.strip()).rpartition("/")
        return Name(local_name, "name", place or namespace)

    described = Operation(
        mask(line.protocol or ""), mask(line.operation or "").partition("?")[0], line.outcome
    )
    operation = described if line.protocol or line.operation else None
    return Link(name(line.from_), line.kind, name(line.to), evidence, line.basis == "observed", operation)


def _texts(pairs: dict[str, _Value]) -> dict[str, str]:
    """Return the pairs without secrets, with numbers and truth values as their JSON text."""
    encode = msgspec.json.encode
    return without_secrets({key: v if isinstance(v, str) else encode(v).decode() for key, v in pairs.items()})
