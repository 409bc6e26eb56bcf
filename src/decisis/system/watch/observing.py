"""Stores what a source says. The graph and its outbox change in one transaction."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from decisis.records.errors import InputError
from decisis.records.limits import MAX_OPERATIONS
from decisis.records.system.graph import CALLS, Fact, Relation, Resource, relation_id
from decisis.records.system.shares import Count, Link, Name, Part, Share
from decisis.records.system.signals import Change, Observed, Sighting
from decisis.store.state.state import State
from decisis.system.readers.inputs import SourceReading
from decisis.system.readers.traces.traffic import CallKey
from decisis.system.watch.directory import Directory
from decisis.system.watch.linking import Linker, merged_relation

FADES_AFTER = timedelta(days=30)
"""How long an observed call lasts unseen. Traces only add, so without this no such call could ever end."""
_MOST_HOSTS = 32


def observe(state: State, source: str, reading: SourceReading, now: datetime) -> Observed:
    """Store a reading of a source, update the graph, and append the changes to the outbox.

    Manifests replace the source's declared share, and traces add to its observed one. Raises InputError.
    """
    seen, hops = reading.traffic.finish() if reading.traffic else (None, [])
    with state.database.transaction():
        relink = first_sight = False
        fresh: list[Link] = []
        if reading.declared is not None:
            old = state.shares.get(source, "declared")
            _refuse_emptied(old or Share(), reading)
            relink, first_sight = old != reading.declared, old is None
            state.shares.put(source, "declared", reading.declared)
        if seen and seen.parts:
            old = state.shares.get(source, "observed")
            share, fresh, only_calls = _with_traffic(old or Share(), seen, now.date())
            relink, first_sight = relink or not only_calls, first_sight or old is None
            state.shares.put(source, "observed", share)
        if seen:
            state.shares.put_hops(source, hops)
        changes = _relink(state) if relink else _add_calls(state, source, fresh)
        counts = reading.traffic.counts if reading.traffic else {}
        state.outbox.append([*changes, *_sightings(state, counts)], state.graph.digest, now, first_sight)
        spans, invalid = (reading.traffic.spans, reading.traffic.invalid) if reading.traffic else (0, 0)
        sizes = state.graph.count(Resource), state.graph.count(Relation)
    return Observed(
        len(changes), source, *sizes, spans, first_sight, reading.skipped, reading.warnings, invalid
    )


def forget(state: State, source: str, now: datetime) -> Observed:
    """Remove all that a source contributed, and link the graph again. Raises InputError if it is unknown."""
    with state.database.transaction():
        if source not in (known := state.shares.sources()):
            raise InputError(f"No source is named {source!r}; the sources are: {', '.join(known) or 'none'}.")
        state.shares.forget(source)
        changes = _relink(state)
        state.outbox.append(changes, state.graph.digest, now)
        return Observed(len(changes), source, state.graph.count(Resource), state.graph.count(Relation))


def _refuse_emptied(old: Share, reading: SourceReading) -> None:
    """Raise InputError if a file that described part of the system is no longer a manifest.

    A file that a failed command has overwritten would otherwise be skipped like any other.
    """
    refs = {place.ref for part in old.parts for place in part.resource.evidence}
    if emptied := reading.passed_over & (refs | {link.evidence.ref for link in old.links}):
        advice = "if that is meant, delete it. Nothing was changed"
        raise InputError(f"{min(emptied)} described part of the system before, and now does not; {advice}.")


def _relink(state: State) -> list[Change]:
    """Rebuild the graph from all shares, and return the changes."""
    linker = Linker.of(state.shares.all())
    state.shares.put_names(linker.directory.names)
    facts: dict[str, Fact] = {**linker.resources, **linker.relations}
    return state.graph.replace(facts, Resource, Relation)


def _add_calls(state: State, source: str, links: list[Link]) -> list[Change]:
    """Add new links to the graph, and return the changes.

    More traffic between known services is the usual case, and needs only the facts that it touches. If a
    resource would change, the whole graph is linked again.
    """
    if not links:
        return []
    linker = Linker(Directory(state.shares.names()), {})
    linker.resources = state.graph.resources(
        end for link in links for end in linker.ends(link.from_) + linker.ends(link.to)
    )
    before = dict(linker.resources)
    for link in links:
        linker.relate(source, link)
    if linker.resources != before:
        return _relink(state)
    known = {
        key: fact for key, fact in state.graph.get(linker.relations).items() if isinstance(fact, Relation)
    }
    return state.graph.put(
        [merged_relation(known.get(key), new) for key, new in sorted(linker.relations.items())]
    )


def _with_traffic(old: Share, seen: Share, today: date) -> tuple[Share, list[Link], bool]:
    """Return the share with new traffic added, its new links, and whether those are all that changed.

    A link keeps its first evidence. What has not been seen for `FADES_AFTER` is dropped.
    """

    def lasts(each: Part | Link) -> bool:
        return each.seen_on is None or today - each.seen_on <= FADES_AFTER

    parts, only_calls = {each.resource.id: each for each in old.parts}, True
    for part in seen.parts:
        known = parts.get(part.resource.id)
        hosts = tuple(sorted({*part.hosts, *(known.hosts if known else ())})[:_MOST_HOSTS])
        names = tuple(dict.fromkeys([*(known.names[:-1] if known else ()), *part.names]))
        only_calls = only_calls and known is not None and (known.hosts, known.names) == (hosts, names)
        parts[part.resource.id] = replace(known or part, hosts=hosts, names=names, seen_on=today)
    links, fresh = {each.key: each for each in old.links}, []
    per_pair = Counter[tuple[Name, Name]]((each.from_, each.to) for each in links.values())
    for link in seen.links:
        if link.operation and link.key not in links and per_pair[link.from_, link.to] >= MAX_OPERATIONS:
            folded = link.operation.folded()
            link = replace(link, operation=folded, evidence=replace(link.evidence, says=str(folded)))
        if link.key not in links:
            fresh.append(link)
            per_pair[link.from_, link.to] += 1
        links[link.key] = replace(links.get(link.key, link), seen_on=today)
    share = Share(list(filter(lasts, parts.values())), list(filter(lasts, links.values())))
    return share, fresh, only_calls and (len(share.parts), len(share.links)) == (len(parts), len(links))


def _sightings(state: State, counts: dict[CallKey, Count]) -> Iterable[Sighting]:
    """Return the counts of traffic for each relation and operation, with names resolved to resources."""
    if not counts:
        return []
    linker, found = Linker(Directory(state.shares.names()), {}), dict[tuple[str, object], Sighting]()
    for (caller, callee, operation), count in counts.items():
        for tail, head in ((tail, head) for tail in linker.ends(caller) for head in linker.ends(callee)):
            if tail != head and operation and count.times:
                new = Sighting(
                    relation_id(tail, CALLS, head), tail, head, operation, Count(0, count.first, count.last)
                )
                found.setdefault((new.relation, operation), new).count.add(count)
    return found.values()
