"""A team's ADRs side by side: which words are telling, and which claims."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from decisis.judge.removals import endings
from decisis.models.runtime import Floats
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.words import terms

_OPENING_CHARS = 3000
_TITLE_WEIGHT = 3
_MOST_CLAIMS = 80
# Every second ADR says these, whatever its subject. In a small folder their counts cannot show that.
_STOCK = frozenset(
    terms("use adopt decide decision choose chosen option new add need make adr approach support")
)
_COMMITS = re.compile(
    r"\b(?:we(?:'ll| decide| propose| are going| agreed?| chose)|decided|chosen option"
    r"|will|shall|must|should)\b"
    r"|^(?:use|adopt|introduce|implement|create|add|remove|replace|move|provide|store)\b",
    re.I,
)
_PURPOSE = re.compile(r"\s(?:to|for|as|in|on|with|when|over)\s|[:(]", re.I)


@dataclass(frozen=True)
class _IndexedClaim:
    """A claim with what is looked up in it again and again."""

    claim: Claim
    terms: frozenset[str]
    ended: tuple[frozenset[str], ...]
    """The terms of each thing that it removes or replaces."""


@dataclass(frozen=True)
class KeyClaims:
    """The claims of two ADRs that tell most about whether the new one overturns the prior."""

    prior: Claim
    new: Claim
    mention: Claim
    """The claim of the new one that bears most on the prior."""
    background: Claim | None


class Corpus:
    def __init__(self, adrs: Sequence[EntryState]) -> None:
        self.adrs = adrs
        self.subjects = titles = _subjects(adrs)
        self.titles = [_rare(title) for title in titles]
        # In "Use Redis for sessions", what a later ADR may remove is Redis.
        self._choices = [
            next(filter(None, map(_rare, _PURPOSE.split(title))), frozenset()) for title in titles
        ]
        repeats = Counter(text for adr in adrs for text in {claim.text for claim in adr.claims})
        self._said = [_read(adr, repeats) for adr in adrs]
        self.openings = [_opening(said, title) for said, title in zip(self._said, self.titles, strict=True)]
        counts = [self._counts(position) for position in range(len(adrs))]
        frequency = Counter(term for count in counts for term in count)
        # Ten imagined records keep a word that two of three real ones share from looking common.
        self._rarity = {term: math.log((len(adrs) + 11) / (n + 1)) for term, n in frequency.items()}
        self._weights = [self._unit(count) for count in counts]
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, weights in enumerate(self._weights):
            for term, weight in weights.items():
                postings[term].append((position, weight))
        self._postings = {term: rows for term, rows in postings.items() if len(rows) > 1}

    def lead(self, position: int) -> str:
        """The title and the claim that states the decision."""
        return self.titled(position, self.openings[position])

    def titled(self, position: int, *claims: Claim) -> str:
        parts = [self.subjects[position], *(c.text for c in claims if c.role != "title")]
        return " ".join(brief(part) for part in dict.fromkeys(parts) if part)

    def overlap(self, position: int) -> Floats:
        """The TF-IDF cosine of one ADR with each of the others."""
        row = [0.0] * len(self.adrs)
        for term, weight in self._weights[position].items():
            for other, theirs in self._postings.get(term, ()):
                row[other] += weight * theirs
        row[position] = 0
        return np.array(row, np.float32)

    def named(self, prior: int, new: int) -> float:
        """How much of the prior's title the new one repeats, anywhere."""
        return self._share(
            self.titles[prior],
            frozenset().union(*(said.terms for said in self._said[new])),
        )

    def ended(self, prior: int, new: int) -> float:
        """How much of what the prior chose the new one says that it removes or replaces."""
        return max(self._ends(prior, said) * (1 if said.claim.binds else 0.5) for said in self._said[new])

    def telling(self, prior: int, new: int) -> KeyClaims | None:
        """Sentences that both share hide where they differ. None if the new one decides nothing else."""
        olds, youngs = self._said[prior], self._said[new]
        shared = {said.claim.text for said in olds} & {said.claim.text for said in youngs}
        olds, youngs = ([said for said in side if said.claim.text not in shared] for side in (olds, youngs))
        binding = [said for said in youngs if said.claim.binds]
        if not binding or not any(said.claim.role != "title" for said in youngs + olds):
            return None
        asides = [said for said in youngs if said.claim.role == "context"]
        background = max(asides, key=lambda said: self._bearing(said, prior), default=None)
        return KeyClaims(
            prior=_opening(olds or self._said[prior], self.titles[prior]),
            new=_opening(binding, self.titles[new]),
            mention=max(
                binding, key=lambda said: self._bearing(said, prior) - 0.3 * (said.claim.role == "title")
            ).claim,
            background=background.claim if background and self._bearing(background, prior) > 0 else None,
        )

    def views(self, prior: int, new: int, telling: KeyClaims) -> list[tuple[str, str]]:
        """What the model reads: the gists, the titles, and the mention. Each misleads in its own way."""
        chose, background = self.titled(prior, telling.prior), filter(None, [telling.background])
        return [
            (chose, self.titled(new, *background, telling.new)),
            (self.titled(prior), self.titled(new)),
            (chose, brief(telling.mention.text)),
        ]

    def _bearing(self, said: _IndexedClaim, position: int) -> float:
        body = sum(self._weights[position].get(term, 0) for term in said.terms) / math.sqrt(
            len(said.terms) + 8
        )
        cue = 0.3 * bool(said.ended)
        return (
            2 * body + self._share(self.titles[position], said.terms) + cue + 2 * self._ends(position, said)
        )

    def _ends(self, prior: int, said: _IndexedClaim) -> float:
        wanted = (self.titles[prior], self._choices[prior])
        return max((self._share(each, after) for after in said.ended for each in wanted), default=0.0)

    def _share(self, wanted: frozenset[str], found: frozenset[str]) -> float:
        """How much of the wanted terms was found, rare ones counting most."""
        total = sum(self._rarity.get(term, 0) ** 2 for term in wanted)
        return sum(self._rarity.get(term, 0) ** 2 for term in wanted & found) / total if total else 0.0

    def _counts(self, position: int) -> Counter[str]:
        opening = " ".join(said.claim.text for said in self._said[position])[:_OPENING_CHARS]
        found = terms(f"{opening} {self.lead(position)}") + [*self.titles[position]] * _TITLE_WEIGHT
        return Counter(term for term in found if term not in _STOCK)

    def _unit(self, count: Counter[str]) -> dict[str, float]:
        weights = {term: (1 + math.log(n)) * self._rarity[term] for term, n in count.items()}
        length = math.sqrt(sum(weight**2 for weight in weights.values())) or 1
        return {term: weight / length for term, weight in weights.items()}


def brief(text: str, words: int = 36) -> str:
    """A sentence that is short enough for the model to read beside others."""
    cut = " ".join(text.split()[:words])[: 8 * words].rstrip(":,; ")
    return cut if cut.endswith((".", "!", "?")) else f"{cut}."


def _subjects(adrs: Sequence[EntryState]) -> list[str]:
    """The titles. A record that began as a copy may keep the other's title, and then its file name tells."""
    titles = [adr.entry.title or "" for adr in adrs]
    uses = Counter(titles)

    def subject(title: str, ref: str) -> str:
        name = " ".join(re.findall(r"[^\W\d_]+", PurePosixPath(ref).name.partition(".")[0]))
        named = _rare(name) - {"index", "readm"}
        return name.capitalize() if named - _rare(title) and uses[title] > 1 else title

    return [subject(title, adr.ref or "") for title, adr in zip(titles, adrs, strict=True)]


def _rare(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _STOCK


def _read(adr: EntryState, repeats: Counter[str]) -> list[_IndexedClaim]:
    """A sentence that three ADRs share comes from the team's template."""
    own = [claim for claim in adr.claims if claim.role == "title" or repeats[claim.text] < 3] or list(
        adr.claims
    )
    binding = [claim for claim in own if claim.binds][: _MOST_CLAIMS // 2]
    kept = {*binding, *own[: _MOST_CLAIMS - len(binding)]}
    return [
        _IndexedClaim(claim, _rare(claim.text), tuple(_rare(each.target) for each in endings(claim.text)))
        for claim in own
        if claim in kept
    ]


def _opening(said: list[_IndexedClaim], title: frozenset[str]) -> Claim:
    """An early claim that commits to something, and on the title's subject, rather than a preamble."""
    decisions = [each for each in said if each.claim.role == "decision"][:12] or said[:1]

    def merit(position: int) -> float:
        each = decisions[position]
        on_subject = len(title & each.terms) / (len(title) or 1)
        hollow = len(each.terms) < 2 or each.claim.text.endswith(":")
        return bool(_COMMITS.search(each.claim.text)) + on_subject - 0.8 * hollow - 0.6 * math.sqrt(position)

    return decisions[max(range(len(decisions)), key=merit)].claim
