"""Reads the model-labelled data in `data/` as examples, each with a topic by which it may be held out."""

import random
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from decisis.judge.adr.corpus import Corpus, brief
from decisis.readers.formats import read_documents
from decisis.records.states import EntryState
from decisis.replay.snapshot import Files, replay

DATA = Path(__file__).parent / "data"
HELD_OUT_BOOKS = "every sixth rulebook"
HELD_OUT = {"observability", "mobile", "logistics", "protocols", "monitoring", HELD_OUT_BOOKS}
NOT_CONFLICT = "compatible"
"""The label of a pair that is known not to conflict, and no more than that."""


@dataclass(frozen=True)
class Example:
    prior: str
    new: str
    label: str
    kind: str
    topic: str


@dataclass(frozen=True)
class Team:
    name: str
    records: list[EntryState]
    replaces: set[tuple[int, int]]
    amends: set[tuple[int, int]]

    @property
    def adapts(self) -> bool:
        """Whether this team trains the adapters, as half do. The ranker is fitted on the other half."""
        return zlib.crc32(self.name.encode()) % 2 == 0

    def is_labelled(self, prior: int, new: int) -> bool:
        """Return whether the pair counts as an example, of a replacement or of none.

        An amendment does not. Nor does a record that comes after the one that replaced the prior.
        """
        already_replaced = any(old == prior and successor < new for old, successor in self.replaces)
        return (prior, new) in self.replaces or not (already_replaced or (prior, new) in self.amends)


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


def adr_summaries() -> list[Example]:
    """Return each pair of `gists/` in one of the judge's long views, and some by their titles as well."""
    rng, examples = random.Random(0), []
    for each in _labelled("gists"):
        prior, (title, context, *decision) = each.prior.split("|"), each.new.split("|")
        [new] = rng.choices([[title, context, *decision], [title, *decision], decision], [5, 3, 2])
        examples.append(Example(_prose(prior), _prose(new), each.label, "gist", each.topic))
        if rng.random() < 0.4:
            examples.append(Example(_prose(prior[:1]), _prose([title]), each.label, "titles", each.topic))
    return examples


def rulebooks(embed: Callable[[list[str]], np.ndarray]) -> list[Example]:
    """Pair each rule with its planted conflict, and with the neighbours that search would find for it.

    Examples that were written as pairs never look like these, which are most of what the judge sees.
    """
    rng, examples = random.Random(0), []
    for path in sorted((DATA / "rulebooks").glob("*.txt")):
        for number, book in enumerate(("\n" + path.read_text("utf-8")).split("\n=== ")[1:]):
            topic, rules = path.stem if number % 6 else HELD_OUT_BOOKS, []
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


def team_claims(team: Team, embed: Callable[[list[str]], np.ndarray]) -> list[Example]:
    """Return compatible examples: claims that sound alike, from unchanged records, each under its title."""
    changed = {position for pair in team.replaces | team.amends for position in pair[:1]}
    claims = [
        (position, f"{record.entry.title.rstrip('.')}.", claim.text)
        for position, record in enumerate(team.records)
        for claim in record.claims
        if claim.role == "decision" and position not in changed and 4 < len(claim.text.split()) < 30
    ]
    vectors, owners = embed([text for _, _, text in claims]), np.array([each[0] for each in claims])
    likeness = np.where(owners[:, None] < owners, vectors @ vectors.T, 0)
    cells = zip(*np.unravel_index(np.argsort(-likeness, axis=None)[:20], likeness.shape), strict=True)
    return [
        Example(" ".join(claims[i][1:]), " ".join(claims[j][1:]), NOT_CONFLICT, "team", team.name)
        for i, j in cells
    ]


def _prose(fields: list[str]) -> str:
    return " ".join(brief(field) for field in fields if field.strip())


def teams() -> list[Team]:
    return [_team(path) for path in sorted((DATA / "teams").glob("*.md"))]


def _team(path: Path) -> Team:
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
    return Team(path.stem, records, pairs["replaces"], pairs["amends"])


def team_summaries(team: Team) -> list[Example]:
    """Return an example for each replacement, and for each record with its nearest earlier neighbour."""
    adr_corpus = Corpus(team.records)
    nearest = {(int(np.argmax(adr_corpus.overlap(new)[:new])), new) for new in range(1, len(team.records))}
    examples = []
    for pair in sorted(each for each in nearest | team.replaces if team.is_labelled(*each)):
        if key_claims := adr_corpus.key_claims(*pair):
            label = "conflict" if pair in team.replaces else NOT_CONFLICT
            examples.append(Example(*adr_corpus.views(*pair, key_claims)[0], label, "team", team.name))
    return examples
