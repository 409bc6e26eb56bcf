"""Train the adapters that say whether a fact of the system breaks a decision, starting from the judge's."""

from collections.abc import Iterable, Iterator

import numpy as np

from decisis.models.classifier import CONDUCT_ADAPTERS, JUDGE_ADAPTERS
from decisis.records.system.graph import EXTERNAL, WORKLOAD, Resource
from decisis.records.system.mentions import Lookup, keys_of, mentions
from decisis.system.investigation.conduct import Conduct, Party, with_roles
from training.adapters import Split, fit, start
from training.examples import DATA, NOT_CONFLICT, Example

_LABELS = {"breaks": "conflict", "keeps": NOT_CONFLICT}


def split() -> Split:
    """Return the training and held-out examples. Every twelfth decision is held out, with all its facts."""
    train, held_out = [], []
    for path in sorted((DATA / "access").glob("*.txt")):
        for number, block in enumerate(("\n" + path.read_text("utf-8")).split("\n> ")[1:]):
            (train if number % 12 else held_out).extend(_examples(block, path.stem))
    return train, held_out


def _examples(block: str, topic: str) -> Iterator[Example]:
    """Yield an example for each labelled fact. The product's own code finds names and words the facts."""
    decision, *lines = block.strip().splitlines()
    labelled = [line.split(": ", 1) for line in lines if line.partition(": ")[0] in _LABELS]
    conducts = [_conduct(fact) for _, fact in labelled]
    names = mentions(decision, _lookup(party for each in conducts for party in each[:2] if party))
    for (label, _), each in zip(labelled, conducts, strict=True):
        passage = with_roles(decision, names, [party.name for party in each[:2] if party])
        yield Example(*each.against(passage), _LABELS[label], "access", topic)


def _conduct(fact: str) -> Conduct:
    left, _, right = (part.split() for part in fact.partition("->"))
    if not right:
        return Conduct(Party(*[word for word in left if word != "old"][1:3]))
    name, *rest = right
    technology = rest.pop(0) if rest and rest[0].islower() else ""
    caller, callee = (
        Party(left[-1], public="public" in left[:-1]),
        Party(name, technology, outside="." in name),
    )
    return Conduct(caller, callee, " ".join(rest[:2]), new="old" not in left)


def _lookup(parties: Iterable[Party]) -> Lookup:
    answers: dict[str, dict[int, list[str]]] = {}
    for name, technology, _, outside in parties:
        kind, attributes = EXTERNAL if outside else WORKLOAD, {"technology": technology}
        resource = Resource(id=name, kind=kind, name=name, store=bool(technology), attributes=attributes)
        for key, strength in keys_of(resource).items():
            answers.setdefault(key, {}).setdefault(strength, []).append(name)
    return lambda _: {key: found[max(found)] for key, found in answers.items()}


if __name__ == "__main__":
    network, tokenizer, out = start(__doc__, CONDUCT_ADAPTERS)
    with np.load(JUDGE_ADAPTERS) as arrays:
        network.load(arrays)
    fit(network, tokenizer, split(), out)
