"""Train the adapters that say whether a fact of the system breaks a decision."""

from collections.abc import Iterable, Iterator

import numpy as np

from decisis.models.classifier import CONDUCT_ADAPTERS
from decisis.records.system.graph import EXTERNAL, WORKLOAD, Resource
from decisis.records.system.mentions import Lookup, keys_of, mentions
from decisis.system.investigation.conduct import Conduct, Party, with_roles
from training.adapters import learned
from training.examples import DATA, NOT_CONFLICT, Example, claims

_LABELS = {"breaks": "conflict", "keeps": NOT_CONFLICT}


def split() -> tuple[list[Example], list[Example]]:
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


def main() -> None:
    """Teach the model how any two claims relate, and then how a fact relates to a decision."""
    general, (access, held_out) = claims(), split()
    trainer = learned(access, learned(general, {}).adapters(general))
    flagged, real = trainer.odds(held_out) > 0, np.array([each.label == "conflict" for each in held_out])
    print(f"held out: precision {real[flagged].mean():.3f}, recall {flagged[real].mean():.3f}")
    np.savez(CONDUCT_ADAPTERS, **trainer.adapters(access))


if __name__ == "__main__":
    main()
