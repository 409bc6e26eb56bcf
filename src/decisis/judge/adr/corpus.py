"""Indexes a team's ADRs by their words, to measure how two relate and to pick the claims worth comparing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from decisis.models.runtime import Floats
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.removals import removals
from decisis.text.words import terms

_OPENING_CHARS = 3000
_TITLE_WEIGHT = 3
_MOST_CLAIMS = 80
# Every second ADR says these, whatever its subject. In a small folder their counts cannot show that.
_STOCK_TERMS = frozenset(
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
    """A claim with its terms, worked out once because they are looked up often."""

    claim: Claim
    terms: frozenset[str]
    removed: tuple[frozenset[str], ...]
    """The terms of each thing that it removes or replaces."""


@dataclass(frozen=True)
class KeyClaims:
    """The claims of two ADRs that tell most about whether the new one overturns the prior."""

    prior: Claim
    """The claim that states the prior's decision."""
    new: Claim
    """The claim that states the new one's decision."""
    mention: Claim
    """The claim of the new one that bears most on the prior."""
    background: Claim | None
    """The sentence of the new one's context that bears most on the prior, if any does."""


class Corpus:
    """A team's ADRs with a TF-IDF index of their words. Methods name an ADR by its position in `adrs`."""

    def __init__(self, adrs: Sequence[EntryState]) -> None:
        self.adrs = adrs
        self.subjects = titles = _subjects(adrs)
        self.titles = [_subject_terms(title) for title in titles]
        # In "Use Redis for sessions", what a later ADR may remove is Redis.
        self._choices = [
            next(filter(None, map(_subject_terms, _PURPOSE.split(title))), frozenset()) for title in titles
        ]
        repeats = Counter(text for adr in adrs for text in {claim.text for claim in adr.claims})
        self._claims = [_index_claims(adr, repeats) for adr in adrs]
        self.main_claims = [
            _main_claim(claims, title) for claims, title in zip(self._claims, self.titles, strict=True)
        ]
        counts = [self._counts(position) for position in range(len(adrs))]
        frequency = Counter(term for count in counts for term in count)
        # Counted as if there were ten more ADRs, so that a word in two of only three does not look common.
        self._rarity = {term: math.log((len(adrs) + 11) / (n + 1)) for term, n in frequency.items()}
        self._weights = [self._unit(count) for count in counts]
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, weights in enumerate(self._weights):
            for term, weight in weights.items():
                postings[term].append((position, weight))
        self._postings = {term: rows for term, rows in postings.items() if len(rows) > 1}

    def lead(self, position: int) -> str:
        """Return the ADR's title followed by the claim that states its decision."""
        return self.titled(position, self.main_claims[position])

    def titled(self, position: int, *claims: Claim) -> str:
        """Return the ADR's title followed by the given claims, each shortened for the model."""
        parts = [self.subjects[position], *(c.text for c in claims if c.role != "title")]
        return " ".join(brief(part) for part in dict.fromkeys(parts) if part)

    def overlap(self, position: int) -> Floats:
        """Return the TF-IDF cosine of one ADR with each ADR, and 0 for itself."""
        row = [0.0] * len(self.adrs)
        for term, weight in self._weights[position].items():
            for other, theirs in self._postings.get(term, ()):
                row[other] += weight * theirs
        row[position] = 0
        return np.array(row, np.float32)

    def named(self, prior: int, new: int) -> float:
        """Return the share of the prior's title that the new ADR repeats anywhere, from 0 to 1."""
        return self._share(
            self.titles[prior],
            frozenset().union(*(indexed.terms for indexed in self._claims[new])),
        )

    def ended(self, prior: int, new: int) -> float:
        """Return the share of what the prior chose that the new ADR says it removes or replaces, from 0 to 1.

        It counts half when the sentence that says so is not binding.
        """
        return max(
            self._removed_share(prior, indexed) * (1 if indexed.claim.binds else 0.5)
            for indexed in self._claims[new]
        )

    def key_claims(self, prior: int, new: int) -> KeyClaims | None:
        """Return the claims by which to judge the pair, or None if the new ADR decides nothing of its own.

        Sentences that both ADRs hold are left out, since they hide where the two differ.
        """
        prior_claims, new_claims = self._claims[prior], self._claims[new]
        shared = {indexed.claim.text for indexed in prior_claims} & {
            indexed.claim.text for indexed in new_claims
        }
        prior_claims, new_claims = (
            [indexed for indexed in side if indexed.claim.text not in shared]
            for side in (prior_claims, new_claims)
        )
        binding = [indexed for indexed in new_claims if indexed.claim.binds]
        if not binding or not any(indexed.claim.role != "title" for indexed in new_claims + prior_claims):
            return None
        context = [indexed for indexed in new_claims if indexed.claim.role == "context"]
        background = max(context, key=lambda indexed: self._relevance(indexed, prior), default=None)

        def merit_as_mention(indexed: _IndexedClaim) -> float:
            relevance = self._relevance(indexed, prior)
            return relevance - 0.3 if indexed.claim.role == "title" else relevance

        return KeyClaims(
            prior=_main_claim(prior_claims or self._claims[prior], self.titles[prior]),
            new=_main_claim(binding, self.titles[new]),
            mention=max(binding, key=merit_as_mention).claim,
            background=background.claim if background and self._relevance(background, prior) > 0 else None,
        )

    def views(self, prior: int, new: int, key_claims: KeyClaims) -> list[tuple[str, str]]:
        """Return three (prior, new) texts for the model to read, since each misleads in its own way.

        They are: both titles with their key claims; the titles alone; and the prior's title and claim
        against the new one's `mention`.
        """
        chose, background = self.titled(prior, key_claims.prior), filter(None, [key_claims.background])
        return [
            (chose, self.titled(new, *background, key_claims.new)),
            (self.titled(prior), self.titled(new)),
            (chose, brief(key_claims.mention.text)),
        ]

    def _relevance(self, indexed: _IndexedClaim, position: int) -> float:
        """Return how much a claim bears on the ADR at `position`, by shared words and by what it removes."""
        body = sum(self._weights[position].get(term, 0) for term in indexed.terms) / math.sqrt(
            len(indexed.terms) + 8
        )
        cue = 0.3 if indexed.removed else 0.0
        return (
            2 * body
            + self._share(self.titles[position], indexed.terms)
            + cue
            + 2 * self._removed_share(position, indexed)
        )

    def _removed_share(self, prior: int, indexed: _IndexedClaim) -> float:
        """Return the share of the prior's title, or of the choice in it, that the claim does away with."""
        wanted = (self.titles[prior], self._choices[prior])
        return max((self._share(each, after) for after in indexed.removed for each in wanted), default=0.0)

    def _share(self, wanted: frozenset[str], found: frozenset[str]) -> float:
        """Return the share of the wanted terms that were found, with rare ones counting most."""
        total = sum(self._rarity.get(term, 0) ** 2 for term in wanted)
        return sum(self._rarity.get(term, 0) ** 2 for term in wanted & found) / total if total else 0.0

    def _counts(self, position: int) -> Counter[str]:
        """Return how often each term occurs in the start of an ADR, with extra weight on its title."""
        opening = " ".join(indexed.claim.text for indexed in self._claims[position])[:_OPENING_CHARS]
        found = terms(f"{opening} {self.lead(position)}") + [*self.titles[position]] * _TITLE_WEIGHT
        return Counter(term for term in found if term not in _STOCK_TERMS)

    def _unit(self, count: Counter[str]) -> dict[str, float]:
        """Return the TF-IDF weights of the counted terms, scaled to length 1."""
        weights = {term: (1 + math.log(n)) * self._rarity[term] for term, n in count.items()}
        length = math.sqrt(sum(weight**2 for weight in weights.values())) or 1
        return {term: weight / length for term, weight in weights.items()}


def brief(text: str, words: int = 36) -> str:
    """Return the text cut to a sentence that is short enough for the model to read beside others."""
    cut = " ".join(text.split()[:words])[: 8 * words].rstrip(":,; ")
    return cut if cut.endswith((".", "!", "?")) else f"{cut}."


def _subjects(adrs: Sequence[EntryState]) -> list[str]:
    """Return each ADR's title, or its file name if the title is not unique and the name says more.

    A record that began as a copy of another may still have the other's title.
    """
    titles = [adr.entry.title or "" for adr in adrs]
    uses = Counter(titles)

    def subject(title: str, ref: str) -> str:
        name = " ".join(re.findall(r"[^\W\d_]+", PurePosixPath(ref).name.partition(".")[0]))
        named = _subject_terms(name) - {"index", "readm"}
        return name.capitalize() if named - _subject_terms(title) and uses[title] > 1 else title

    return [subject(title, adr.ref or "") for title, adr in zip(titles, adrs, strict=True)]


def _subject_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _STOCK_TERMS


def _index_claims(adr: EntryState, repeats: Counter[str]) -> list[_IndexedClaim]:
    """Return the ADR's own claims, indexed. One that three ADRs share is taken for the team's template.

    The first claims stand for a long ADR's subject. Of the later ones, only a removal bears on it as a whole.
    """
    own = [claim for claim in adr.claims if claim.role == "title" or repeats[claim.text] < 3] or list(
        adr.claims
    )
    binding = [claim for claim in own if claim.binds][: _MOST_CLAIMS // 2]
    kept = {*binding, *own[: _MOST_CLAIMS - len(binding)]}
    return [
        _IndexedClaim(
            claim,
            _subject_terms(claim.text),
            tuple(_subject_terms(each.target) for each in removals(claim.text)),
        )
        for claim in own
        if claim in kept or (claim.binds and removals(claim.text))
    ]


def _main_claim(claims: list[_IndexedClaim], title: frozenset[str]) -> Claim:
    """Return the claim that best states the decision: an early one that commits, on the title's subject."""
    decisions = [each for each in claims if each.claim.role == "decision"][:12] or claims[:1]

    def merit(position: int) -> float:
        each = decisions[position]
        on_subject = len(title & each.terms) / (len(title) or 1)
        score = 1 + on_subject if _COMMITS.search(each.claim.text) else on_subject
        if len(each.terms) < 2 or each.claim.text.endswith(":"):  # It says nothing by itself.
            score -= 0.8
        return score - 0.6 * math.sqrt(position)

    return decisions[max(range(len(decisions)), key=merit)].claim
