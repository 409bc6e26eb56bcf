"""Which resources a sentence names: "the cart service" for `cartservice`, "Redis" for what runs it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from decisis.records.system.graph import EXTERNAL, FURNITURE, Resource
from decisis.records.system.technology import spellings

EXACT, LOOSE = 2, 1
NAME_LABELS = ("app.kubernetes.io/component", "app.kubernetes.io/name", "app", "k8s-app")
_COMMON = frozenset(
    [
        "api",
        "app",
        "apps",
        "server",
        "service",
        "services",
        "web",
        "www",
        "backend",
        "frontend",
        "database",
        "db",
        "cache",
        "worker",
        "controller",
        "master",
        "primary",
        "replica",
        "main",
        "default",
        "core",
        "data",
        "internal",
        "com",
        "org",
        "net",
        "metrics",
        "test",
    ]
)
_ROLE = re.compile(r"(?:service|svc|api|app|server|job|deployment)$")
_UNIT = re.compile(r"[^\W_]+(?:[-_./][^\W_]+)*")
_LONGEST = 4
# "No database is public" names nothing, and concerns much.
OF_EXPOSURE = ("public", "publicly", "publicfacing", "internet", "internetfacing", "exposed", "ingress")
_OF_STORES = ("database", "databases", "datastore", "datastores", "stores", "db", "dbs", "caches")
_OF_OUTSIDE = (
    "external",
    "outside",
    "outbound",
    "egress",
    "internet",
    "thirdparty",
    "thirdparties",
    "vendor",
)

Lookup = Callable[[Iterable[str]], Mapping[str, list[str]]]
"""For each key, the resources that answer to it best."""


class Mention(NamedTuple):
    start: int
    end: int
    resources: list[str]


def squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def keys_of(resource: Resource) -> dict[str, int]:
    if resource.kind in FURNITURE:
        return {}
    exact = {squashed(name) for name in (resource.id, resource.name, *resource.aliases)}
    exact |= {f"{key[:-2]}database" for key in exact if key.endswith("db") and len(key) > 2}
    loose = {key for key in map(squashed, _nicknames(resource)) if len(key) > 2} - _COMMON
    keys = dict.fromkeys(loose, LOOSE) | dict.fromkeys(exact - {""}, EXACT)
    return {f"{key}service": strength for key, strength in keys.items()} | keys


def topics_of(resource: Resource) -> tuple[str, ...]:
    """The words by which a decision can mean the resource without naming it."""
    return (
        _OF_STORES * resource.store
        + OF_EXPOSURE * resource.public
        + _OF_OUTSIDE * (resource.kind == EXTERNAL)
    )


def _nicknames(resource: Resource) -> Iterator[str]:
    yield from filter(None, map(resource.labels.get, NAME_LABELS))
    yield from spellings(resource.attributes.get("technology", ""))
    labels = resource.name.split(".")
    yield labels[-2] if resource.kind == EXTERNAL and len(labels) > 1 else labels[0]
    for name in (resource.name, *resource.aliases):
        yield _ROLE.sub("", squashed(name))
        words = re.findall(r"[^\W_]+", name.casefold())
        if resource.store and len(words) > 1:
            # `redis-cart` is also "the cart Redis", and `orders-db` "the orders database".
            owner = "".join(word for word in words if word not in _COMMON and not spellings(word))
            kinds = (
                "db",
                "database",
                "store",
                "cache",
                *spellings(resource.attributes.get("technology", "")),
            )
            yield from (owner + kind for kind in kinds if owner)


def phrases(text: str) -> Iterator[tuple[int, int, str]]:
    """(start, end, key) for each run of a few words, the longest first at each start."""
    units = list(_UNIT.finditer(text))
    keys = [squashed(unit[0]) for unit in units]
    for first, unit in enumerate(units):
        last = first
        while last + 1 < min(len(units), first + _LONGEST) and text[
            units[last].end() : units[last + 1].start()
        ].strip("`*") in (" ", "'s ", "’s "):
            last += 1
        for end in range(last, first - 1, -1):
            yield unit.start(), units[end].end(), "".join(keys[first : end + 1])


def mentions(text: str, lookup: Lookup) -> list[Mention]:
    """The longest name wins, so "the orders database" does not also name `orders`."""
    candidates = list(phrases(text))
    known, found = lookup({key for _, _, key in candidates}), list[Mention]()
    for start, end, key in candidates:
        if key in known and (not found or start >= found[-1].end):
            found.append(Mention(start, end, known[key]))
    return found
