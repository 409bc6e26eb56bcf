"""Finds the resources that a sentence names, as "the cart service" names `cartservice`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from decisis.records.system.graph import EXTERNAL, SUPPORTING_KINDS, Resource
from decisis.records.system.technology import spellings

EXACT, LOOSE = 2, 1
"""How strongly a key stands for a resource: as one of its own names, or as an informal one."""
NAME_LABELS = ("app.kubernetes.io/component", "app.kubernetes.io/name", "app", "k8s-app")
"""The Kubernetes labels whose value is a name for the workload."""
_GENERIC_WORDS = frozenset(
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
_GENERIC_ENDING = re.compile(r"(?:service|svc|api|app|server|job|deployment)$")
_WORD = re.compile(r"[^\W_]+(?:[-_./][^\W_]+)*")
_MAX_PHRASE_WORDS = 4
# Words for a whole class of resources. "No database is public" names no resource, but applies to many.
EXPOSURE_WORDS = ("public", "publicly", "publicfacing", "internet", "internetfacing", "exposed", "ingress")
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
"""A function that gives, for each of some keys, the ids of the resources that match it most strongly."""


class Mention(NamedTuple):
    """A stretch of a text, from `start` to `end`, with the ids of the resources that it names."""

    start: int
    end: int
    resources: list[str]


def _lookup_key(text: str) -> str:
    """Return the text's letters and digits alone, in lower case."""
    return re.sub(r"[\W_]+", "", text.casefold())


def keys_of(resource: Resource) -> dict[str, int]:
    """Return the keys by which a text can name the resource, each with its strength."""
    if resource.kind in SUPPORTING_KINDS:
        return {}
    exact = {_lookup_key(name) for name in (resource.id, resource.name, *resource.aliases)}
    exact |= {f"{key[:-2]}database" for key in exact if key.endswith("db") and len(key) > 2}
    loose = {key for key in map(_lookup_key, _informal_names(resource)) if len(key) > 2} - _GENERIC_WORDS
    keys = dict.fromkeys(loose, LOOSE) | dict.fromkeys(exact - {""}, EXACT)
    return {f"{key}service": strength for key, strength in keys.items()} | keys


def topics_of(resource: Resource) -> tuple[str, ...]:
    """Return the words by which a decision can refer to the resource's class, such as "database"."""
    topics: list[str] = []
    if resource.store:
        topics += _OF_STORES
    if resource.public:
        topics += EXPOSURE_WORDS
    if resource.kind == EXTERNAL:
        topics += _OF_OUTSIDE
    return tuple(topics)


def _informal_names(resource: Resource) -> Iterator[str]:
    yield from filter(None, map(resource.labels.get, NAME_LABELS))
    yield from spellings(resource.attributes.get("technology", ""))
    labels = resource.name.split(".")
    yield labels[-2] if resource.kind == EXTERNAL and len(labels) > 1 else labels[0]
    for name in (resource.name, *resource.aliases):
        yield _GENERIC_ENDING.sub("", _lookup_key(name))
        words = re.findall(r"[^\W_]+", name.casefold())
        if resource.store and len(words) > 1:
            # `redis-cart` is also "the cart Redis", and `orders-db` "the orders database".
            owner = "".join(word for word in words if word not in _GENERIC_WORDS and not spellings(word))
            kinds = (
                "db",
                "database",
                "store",
                "cache",
                *spellings(resource.attributes.get("technology", "")),
            )
            yield from (owner + kind for kind in kinds if owner)


def phrases(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, key) for each run of up to four words, the longest first at each start."""
    words = list(_WORD.finditer(text))
    keys = [_lookup_key(word[0]) for word in words]
    for first, word in enumerate(words):
        last = first
        while last + 1 < min(len(words), first + _MAX_PHRASE_WORDS) and text[
            words[last].end() : words[last + 1].start()
        ].strip("`*") in (" ", "'s ", "’s "):
            last += 1
        for end in range(last, first - 1, -1):
            yield word.start(), words[end].end(), "".join(keys[first : end + 1])


def mentions(text: str, lookup: Lookup) -> list[Mention]:
    """Return the stretches of the text that name resources, in order and without overlap.

    The longest name wins, so "the orders database" does not also name `orders`.
    """
    candidates = list(phrases(text))
    known, found = lookup({key for _, _, key in candidates}), list[Mention]()
    for start, end, key in candidates:
        if key in known and (not found or start >= found[-1].end):
            found.append(Mention(start, end, known[key]))
    return found
