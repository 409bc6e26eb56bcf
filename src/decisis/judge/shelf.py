"""A team's ADRs side by side: which are close to which, and what one says about another."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from decisis.judge.reasons import ENDS
from decisis.models.runtime import Floats
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.records.words import terms

_OPENING_CHARS = 3000
_TITLE_WEIGHT = 3
# Every second ADR says these, whatever its subject. In a small folder their counts cannot show that.
_STOCK = frozenset(
    terms("use adopt decide decision choose chosen option new add need make adr record approach support")
)


@dataclass(frozen=True)
class Gist:
    """Two ADRs cut down to their telling claims: what the model reads, and what a person is shown."""

    prior: str
    new: str
    prior_claim: Claim
    new_claim: Claim


def lead(record: EntryState) -> str:
    """The title and the start of the decision."""
    return _join(record, _decisions(record)[:2])


class Shelf:
    def __init__(self, records: Sequence[EntryState]) -> None:
        self.records = records
        self.titles = [set(terms(record.entry.title or "")) - _STOCK for record in records]
        counts = [_counts(record) for record in records]
        frequency = Counter(term for count in counts for term in count)
        # Ten imagined records keep a word that two of three real ones share from looking common.
        self._rarity = {term: math.log((len(records) + 11) / (n + 1)) for term, n in frequency.items()}
        self._weights = [self._unit(count) for count in counts]
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, weights in enumerate(self._weights):
            for term, weight in weights.items():
                postings[term].append((position, weight))
        self._postings = {
            term: (np.array([i for i, _ in rows]), np.array([w for _, w in rows], np.float32))
            for term, rows in postings.items()
            if len(rows) > 1
        }

    def overlap(self, position: int) -> Floats:
        """The TF-IDF cosine of one record with each of the others."""
        row = np.zeros(len(self.records), np.float32)
        for term, weight in self._weights[position].items():
            if term in self._postings:
                where, weights = self._postings[term]
                row[where] += weight * weights
        row[position] = 0
        return row

    def share(self, wanted: set[str], text: str) -> float:
        """How much of the wanted terms the text holds, rare ones counting most."""
        total = sum(self._rarity.get(term, 0) ** 2 for term in wanted)
        held = sum(self._rarity.get(term, 0) ** 2 for term in wanted.intersection(terms(text)))
        return held / total if total else 0.0

    def ends(self, prior: int, claim: Claim) -> float:
        """How much of the prior's title comes right after words such as "remove" or "instead of"."""
        after = (" ".join(claim.text[cue.end() :].split()[:7]) for cue in ENDS.finditer(claim.text))
        return max((self.share(self.titles[prior], text) for text in after), default=0.0)

    def gist(self, prior: int, new: int) -> Gist:
        old, young = self.records[prior], self.records[new]
        chose = self._telling(_decisions(old), about=new)
        chooses = self._telling(_decisions(young), about=prior)
        asides = [claim for claim in young.claims if claim.role in ("context", "consequence")]
        aside = max(asides, key=lambda claim: self._bearing(claim, prior), default=None)
        said = [aside, *chooses] if aside and self._bearing(aside, prior) > 0 else chooses
        ending = max(young.binding, key=lambda claim: (self.ends(prior, claim), claim.role == "decision"))
        shown = ending if self.ends(prior, ending) >= 0.3 else chooses[0]
        return Gist(_join(old, chose, words=42), _join(young, said, words=72), chose[0], shown)

    def _telling(self, decisions: list[Claim], about: int) -> list[Claim]:
        """The opening of the decision, and the later claim that bears most on the other record."""
        opening = next((claim for claim in decisions[:3] if len(self._rare(claim.text)) >= 2), decisions[0])
        rest = [claim for claim in decisions if claim is not opening]
        return [opening, max(rest, key=lambda claim: self._bearing(claim, about))] if rest else [opening]

    def _rare(self, text: str) -> set[str]:
        return set(terms(text)) - _STOCK

    def _bearing(self, claim: Claim, position: int) -> float:
        found = self._rare(claim.text)
        body = sum(self._weights[position].get(term, 0) for term in found) / math.sqrt(len(found) + 8)
        return 2 * body + self.share(self.titles[position], claim.text) + self.ends(position, claim)

    def _unit(self, count: Counter[str]) -> dict[str, float]:
        weights = {term: (1 + math.log(n)) * self._rarity[term] for term, n in count.items()}
        length = math.sqrt(sum(weight**2 for weight in weights.values())) or 1
        return {term: weight / length for term, weight in weights.items()}


def _counts(record: EntryState) -> Counter[str]:
    opening = " ".join(claim.text for claim in record.claims)[:_OPENING_CHARS]
    found = terms(opening) + terms(lead(record)) + terms(record.entry.title or "") * _TITLE_WEIGHT
    return Counter(term for term in found if term not in _STOCK)


def _decisions(record: EntryState) -> list[Claim]:
    return [claim for claim in record.claims if claim.role == "decision"] or record.binding


def _join(record: EntryState, claims: list[Claim], words: int = 80) -> str:
    """The title and the claims, in about so many words. What short claims leave, long ones may use."""
    parts = [claim.text.split() for claim in claims if claim.role != "title"]
    most = words
    while sum(min(len(part), most) for part in parts) > words:
        most -= 1
    title = (record.entry.title or "").split()[:16]
    return " ".join(_closed(" ".join(part)) for part in [title, *(part[:most] for part in parts)] if part)


def _closed(text: str) -> str:
    return text if text[-1] in ".!?:" else text + "."
