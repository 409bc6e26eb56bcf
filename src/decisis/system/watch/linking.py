"""Links all sources' shares into one graph. The result does not depend on the order in which they came."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from decisis.records.system.graph import EXTERNAL, WORKLOAD, Evidence, Relation, Resource, relation_id
from decisis.records.system.hosts import host_class, is_control_plane
from decisis.records.system.shares import Link, Name, Part, Share, host_key
from decisis.records.system.technology import store_kind
from decisis.system.watch.cluster import Cluster
from decisis.system.watch.directory import Directory, unknown_id

_KINDS = {"serviceaccount": "identity", "role": "role", "clusterrole": "role"}
_PLACES = 160
_STRENGTH = ("named", "observed", "declared")
"""The bases of a resource, the least authoritative first."""


class Linker:
    """A graph being built: its `resources` and `relations` by id, and the `directory` of their names."""

    def __init__(self, directory: Directory, resources: dict[str, Resource]) -> None:
        self.directory, self.resources = directory, resources
        self.relations: dict[str, Relation] = {}

    @classmethod
    def of(cls, shares: Sequence[tuple[str, Share]]) -> "Linker":
        """Return a linker that holds the whole graph of these (source, share) pairs."""
        linker, together = cls(Directory(), {}), Share()
        parts = [(source, part) for source, share in shares for part in share.parts]
        for source, part in parts:
            if not part.names:
                linker._add(source, part.resource)
        for _, share in shares:
            together.extend(share)
        selected = Cluster(together, linker.resources, linker.directory).link()
        linker._register_declared([part for _, part in parts if not part.names])
        # `reviews.bookinfo` before `reviews`, so that it is always the shorter name that joins the longer.
        for source, part in sorted(
            parts, key=lambda each: (each[1].resource.basis, -len(each[1].resource.id))
        ):
            if part.names:
                linker._add_by_names(source, part)
        for source, links in [("", selected), *((source, share.links) for source, share in shares)]:
            for link in links:
                linker.relate(source, link)
        return linker

    def _register_declared(self, parts: Sequence[Part]) -> None:
        """Add the declared workloads to the directory."""
        workloads = [part for part in parts if part.resource.kind == WORKLOAD]
        for part in workloads:
            self.directory.add_resource(self.resources[part.resource.id], part.hosts)
        # Drop an alias that resolves to another workload, as happens when a manifest was copied.
        for each in (self.resources[part.resource.id] for part in workloads):
            taken = {
                alias
                for alias in each.aliases
                if each.id not in self.directory.resolve(Name(alias, "host", each.namespace))
            }
            self.resources[each.id] = replace(
                each, aliases=tuple(sorted(set(each.aliases) - taken - {each.name}))
            )

    def _add_by_names(self, source: str, part: Part) -> None:
        """Merge a part into the first known resource that one of its names means, or add it as a new one."""
        own = part.resource
        known = next(filter(None, map(self.directory.resolve, part.names)), [own.id])[0]
        self.directory.add("traced", own.name, own.namespace, [known])
        if not own.namespace and host_class(host_key(own.name)) == "internal" and own.name.count(".") == 1:
            service, namespace = own.name.split(".")
            self.directory.add("traced", service, namespace, [known])
            own = replace(own, aliases=(*own.aliases, service)) if known == own.id else own
        self._add(source, replace(own, id=known))
        for table, names in (("alias", part.resource.aliases), ("learnt", part.hosts)):
            for name in names:
                self.directory.add(table, name, own.namespace, [known])

    def ends(self, name: Name) -> list[str]:
        """Return the ids that one end of a link stands for.

        An unknown name gets an id of its own, unless it is only a guess.
        """
        return self.directory.resolve(name) or ([] if name.form == "guess" else [unknown_id(name)])

    def relate(self, source: str, link: Link) -> list[Relation]:
        """Add a link to the graph, with any resources that it implies, and return its relations."""
        evidence = replace(link.evidence, source=link.evidence.source or source)
        found = []
        for tail, head in ((tail, head) for tail in self.ends(link.from_) for head in self.ends(link.to)):
            if tail == head:
                continue
            self._ensure_resource(tail, link.from_, link, evidence, "")
            self._ensure_resource(head, link.to, link, evidence, link.technology)
            new = Relation(
                id=relation_id(tail, link.kind, head),
                from_=tail,
                to=head,
                kind=link.kind,
                basis="observed" if link.observed else "declared",
                declared=not link.observed,
                operations=(link.operation,) if link.operation else (),
                evidence=(evidence,),
            )
            self.relations[new.id] = merged_relation(self.relations.get(new.id), new)
            found.append(new)
        return found

    def _add(self, source: str, new: Resource) -> None:
        new = replace(new, evidence=tuple(replace(each, source=source) for each in new.evidence))
        self.resources[new.id] = (
            _merged_resource(self.resources[new.id], new) if new.id in self.resources else new
        )

    def _ensure_resource(
        self, identifier: str, name: Name, link: Link, evidence: Evidence, technology: str
    ) -> None:
        """Make sure that a link's end exists, as a placeholder if no source describes it.

        A `technology` marks it as a store.
        """
        if (known := self.resources.get(identifier)) is None or known.basis == "named":
            named = _placeholder(identifier, name, link, evidence)
            known = named if known is None or _precedence(named) < _precedence(known) else known
            known = replace(
                known, attributes=self.resources.get(identifier, known).attributes | known.attributes
            )
        if technology and known.attributes.get("technology", "database") == "database":
            known = replace(known, attributes=known.attributes | {"technology": technology})
        is_store = (
            known.store or bool(technology) or (known.basis == "named" and "technology" in known.attributes)
        )
        self.resources[identifier] = known if known.store == is_store else replace(known, store=is_store)


def _placeholder(identifier: str, name: Name, link: Link, evidence: Evidence) -> Resource:
    """Return the resource for a name that no source describes.

    A host counts as outside the system until traffic shows it within.
    """
    prefix, _, place = (
        identifier.partition(":") if name.form == "id" and ":" in identifier else ("", "", identifier)
    )
    namespace, _, own = place.rpartition("/")
    if prefix:
        return Resource(
            id=identifier,
            kind=_KINDS.get(prefix, prefix),
            name=own,
            namespace=namespace,
            basis="named",
            evidence=(evidence,),
        )
    public = host_class(own) == "public"
    inside = not public and not is_control_plane(own) and (link.observed or name.form == "name")
    return Resource(
        id=identifier,
        kind=WORKLOAD if inside else EXTERNAL,
        name=name.text if name.form == "name" else own,
        namespace=namespace,
        basis="named",
        attributes=dict(_attributes(own, public)),
        evidence=(evidence,),
    )


def _attributes(host: str, public: bool) -> Iterator[tuple[str, str]]:
    """Yield the role and the technology that a host's name gives away."""
    if is_control_plane(host):
        yield "role", "control-plane"
    elif public:
        yield "role", "internet"
    is_site = public and host.count(".") < 2
    if not is_site and (technology := store_kind(host.partition(".")[0], image="unknown" if public else "")):
        yield "technology", technology


def _precedence(named: Resource) -> tuple[bool, str, tuple[Evidence, ...]]:
    """Return the sort key by which the lowest of several placeholders wins, in any order of arrival."""
    return named.kind == EXTERNAL, named.name, named.evidence


def _merged_resource(old: Resource, new: Resource) -> Resource:
    """Return two descriptions of a resource as one.

    The first to declare it describes it, and the other adds what that lacks.
    """
    first, other = (new, old) if _STRENGTH.index(new.basis) > _STRENGTH.index(old.basis) else (old, new)

    def both(field: str) -> tuple[str, ...]:
        return tuple(sorted({*getattr(first, field), *getattr(other, field)}))

    called = {other.name} if host_key(other.name) != host_key(first.name) else set()
    return replace(
        first,
        public=first.public or other.public,
        store=first.store or (other.store and other.basis == "declared"),
        aliases=tuple(sorted({*both("aliases"), *called})),
        exposure=both("exposure"),
        privileges=both("privileges"),
        attributes=other.attributes | first.attributes,
        labels=other.labels | first.labels,
        evidence=(*first.evidence, *other.evidence)[:_PLACES],
    )


def merged_relation(old: Relation | None, new: Relation) -> Relation:
    """Return a relation with the operations and the evidence of both. It is observed if either is."""
    if old is None:
        return new
    return replace(
        old,
        basis=max(old.basis, new.basis),
        declared=old.declared or new.declared,
        operations=tuple(sorted({*old.operations, *new.operations})),
        evidence=tuple(
            sorted({*old.evidence, *new.evidence}, key=lambda each: (bool(each.span), each))[:_PLACES]
        ),
    )
