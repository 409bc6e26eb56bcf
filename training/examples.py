"""Reads the model-labelled data in `data/` as examples."""

import random
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from decisis.judge.wording import of_later, sentence
from decisis.readers.formats import read_documents
from decisis.replay.snapshot import Files, replay
from training.supersessions import Hidden

DATA = Path(__file__).parent / "data"
NOT_CONFLICT = "compatible"
"""The label of a pair that is known not to conflict, and no more than that."""
LIKELY = "likely"
"""The label of two sentences that show only faintly that one record overturns the other."""


@dataclass(frozen=True)
class Example:
    prior: str
    new: str
    label: str
    kind: str
    topic: str
    other_prior: str = ""
    """Another wording of the prior, which is used now and then."""
    source: Literal["invented", "steps", "records"] = "invented"
    relevance: float = 1.0
    """The probability that the new text is about this prior, and not another."""
    is_mined: bool = False
    """Whether it is one of the many that are trained on only if the model gets them wrong."""
    is_doubtful: bool = False
    """Whether nobody looked at this pair, so that it may conflict after all."""


def _labelled(folder: str) -> Iterator[Example]:
    for path in sorted((DATA / folder).glob("*.txt")):
        prior = ""
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("> "):
                prior = line[2:]
            else:
                tag, new = line.split(": ", 1)
                label, kind = tag.split("/")
                yield Example(prior, new, label, kind, path.stem)


def claims() -> list[Example]:
    return list(_labelled("claims"))


def gists() -> Iterator[Example]:
    """Yield each pair of `gists/` as two records' main decisions."""
    for each in _labelled("gists"):
        (title, *chosen), (later, *_, decision) = (side.split(" | ") for side in (each.prior, each.new))
        prior = " ".join(sentence(part, 60) for part in (title, *chosen))
        yield Example(prior, of_later(later, decision), each.label, "gist", each.topic)


def rulebooks(embed: Callable[[list[str]], np.ndarray]) -> list[Example]:
    """Pair each rule with its planted conflict, and with the neighbours that search would find for it.

    Examples that were written as pairs never look like these, which are most of what the judge sees.
    """
    rng, examples = random.Random(0), []
    for path in sorted((DATA / "rulebooks").glob("*.txt")):
        for book in ("\n" + path.read_text("utf-8")).split("\n=== ")[1:]:
            topic, rules = path.stem, []
            for mark, text in (line.split(" ", 1) for line in book.splitlines()[1:] if line.strip()):
                if mark == "!":
                    examples.append(Example(*rng.sample([rules[-1], text], 2), "conflict", "rulebook", topic))
                else:
                    rules.append(text)
            for pair in _neighbours(embed(rules), rng):
                prior, new = rng.sample([rules[i] for i in pair], 2)
                examples.append(Example(prior, new, NOT_CONFLICT, "rulebook", topic))
    return examples


def _neighbours(vectors: np.ndarray, rng: random.Random) -> list[tuple[int, int]]:
    """Pair each vector with the nearest other, and with one of the next five."""
    pairs = set()
    for one, row in enumerate(vectors @ vectors.T):
        nearest, *others = (int(other) for other in np.argsort(-row)[:7] if other != one)
        pairs |= {(min(one, other), max(one, other)) for other in (nearest, rng.choice(others))}
    return sorted(pairs)


def teams() -> list[Hidden]:
    return [_team(path) for path in sorted((DATA / "teams").glob("*.md"))]


def _team(path: Path) -> Hidden:
    """Read a team's records with the product's own reader, so that training sees what the judge will."""
    *parts, labels = ("\n" + path.read_text("utf-8")).split("\n=== ")[1:]
    documents = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (part.split("\n", 1) for part in parts):
            (file := Path(folder) / name).write_text(text, "utf-8")
            [documents[name]] = read_documents(file, name, named=True)
    states = replay([], Files(documents)).entries
    position = {name: i for i, name in enumerate(documents)}
    pairs: dict[str, set[tuple[int, int]]] = {"replaces": set(), "amends": set()}
    for relation, old, new in (line.split() for line in labels.splitlines()[1:] if line.strip()):
        pairs[relation].add((position[old], position[new]))
    records = [replace(states[name], order=(1, at)) for name, at in position.items()]
    replaced = {(old, later) for old, new in pairs["replaces"] for later in range(new + 1, len(records))}
    unclear = (pairs["amends"] | replaced) - pairs["replaces"]
    return Hidden(path.stem, list(documents.values()), records, pairs["replaces"], unclear, set())
