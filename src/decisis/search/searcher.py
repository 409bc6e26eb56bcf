"""Searches the entries of one index, by words and by meaning."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from decisis.models.embedder import MiniLM
from decisis.models.runtime import Floats
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.states import EntryState
from decisis.search.matrix import Matrix
from decisis.search.vectors import Vectors
from decisis.store.index.index import Index
from decisis.store.index.neighbours import Neighbours
from decisis.text.language import is_english
from decisis.text.words import terms

_MAX_TERMS = 64
# A query's terms are taken, rarest first, until they occur in this many entries in all. Ranking costs
# time for each occurrence, and common terms tell little.
_POSTINGS = 1500


class Match(NamedTuple):
    """An entry that a search found, with its score from 0 to 1."""

    state: EntryState
    score: float


def blend(cosine: float | None, coverage: float) -> float:
    """Return one score from the cosine and the share of the query's words that an entry holds.

    Shared words can only raise the score, since a paraphrase may share none. With no cosine, they are the
    score.
    """
    return coverage if cosine is None else min(1.0, max(cosine, (cosine + coverage) / 2))


class Searcher:
    """The search over one index. If the search model is unavailable, it goes by words alone."""

    def __init__(self, index: Index, vectors: Vectors) -> None:
        self.index, self._vectors = index, vectors
        # PostgreSQL's column of vectors has the standard model's width, so any other's stay in memory.
        shared = index.fulltext.neighbours(vectors.model) if vectors.model == MiniLM.id else None
        self._matrix: Neighbours = shared or Matrix()
        self._foreign: list[int] = []
        self._last_read = 0

    def search(
        self,
        query: str,
        keep: Callable[[EntryState], bool],
        top_k: int = TOP_K,
        min_confidence: float = MIN_CONFIDENCE,
        *,
        remember: bool = True,
    ) -> list[Match]:
        """Return up to `top_k` entries that pass `keep` and reach `min_confidence`, the best first.

        The search widens until `keep` has cost it no result. Without `remember`, the query's vector is not
        cached.
        """
        size = self.index.fulltext.size()
        if not size:
            return []
        embedded = self._vectors.of([query], keep=remember) if self._load_new_vectors() else None
        vector = None if embedded is None else embedded[0]
        wanted = set(terms(query))
        frequencies = self.index.fulltext.frequencies(wanted)
        rarity = {term: math.log(1 + (size + 5) / (frequencies.get(term, 0) + 1)) for term in wanted}
        width = 3 * top_k
        while True:
            by_words = self._by_words(frequencies, width, thorough=vector is None or width > 3 * top_k)
            by_meaning = [] if vector is None else self._matrix.nearest(vector, width).tolist()
            scores = self._scores({*by_words, *self.index.fulltext.owners(by_meaning)}, vector, rarity)
            ranked = sorted((n for n in scores if scores[n] >= min_confidence), key=lambda n: (-scores[n], n))
            matches = self._best_kept(ranked, scores, keep, top_k)
            weakest = (
                0.0 if vector is None or not by_meaning else self._matrix.cosines(vector, by_meaning).min()
            )
            more = len(by_words) >= width or (len(by_meaning) == width and weakest >= min_confidence)
            if len(matches) == top_k or not more:
                return matches
            width *= 8

    def meaning(self, texts: Sequence[str], also: Iterable[int], width: int) -> dict[int, list[float]] | None:
        """Return, by entry number, the best cosine of each of the entry's passages with any of the texts.

        The entries are those in `also`, and those that own one of the `width` passages nearest to a text.
        Returns None if a search by meaning is not possible.
        """
        embedded = self._vectors.of(texts, keep=False) if self._load_new_vectors() else None
        if embedded is None:
            return None
        nearest = [passage for vector in embedded for passage in self._matrix.nearest(vector, width).tolist()]
        passages = sorted(self.index.fulltext.passages_of({*also, *self.index.fulltext.owners(nearest)}))
        ids = [passage for passage, _ in passages]
        found: dict[int, list[float]] = {}
        cosines = zip(*(self._matrix.cosines(vector, ids).tolist() for vector in embedded), strict=True)
        for (_, number), each in zip(passages, cosines, strict=True):
            found.setdefault(number, []).append(max(each))
        return found

    def holding(self, wanted: Iterable[str]) -> list[EntryState]:
        """Return every entry that holds all of the terms."""
        unique, fulltext = set(wanted), self.index.fulltext
        numbers = fulltext.matching(sorted(unique), fulltext.size(), every=True) if unique else []
        return list(self.index.numbered(numbers).values())

    def naming(self, names: Iterable[str], most: int) -> list[EntryState]:
        """Return, for each of the names, the latest `most` entries that hold all of its words."""
        wanted, fulltext = {tuple(terms(name)) for name in names}, self.index.fulltext
        held = fulltext.frequencies({term for each in wanted for term in each})
        present = sorted(each for each in wanted if each and all(term in held for term in each))
        numbers = [number for each in present for number in fulltext.matching(each, most, every=True)]
        return list(self.index.numbered(numbers).values()) if numbers else []

    def foreign(self) -> list[EntryState]:
        """Return the entries with a passage that is not in English, which a search in English may miss."""
        if fresh := [passage for passage, _ in self.index.fulltext.passages_after(self._last_read)]:
            texts = self.index.fulltext.texts_of(fresh)
            self._foreign += [passage for passage, text in texts.items() if not is_english(text)]
            self._last_read = max(fresh)
        owners = self.index.fulltext.owners(self._foreign) if self._foreign else ()
        return list(self.index.numbered(sorted(set(owners))).values()) if owners else []

    def _best_kept(
        self, ranked: list[int], scores: dict[int, float], keep: Callable[[EntryState], bool], top_k: int
    ) -> list[Match]:
        """Return the first `top_k` of the ranked entries that pass `keep`, loading them a batch at a time."""
        matches: list[Match] = []
        for start in range(0, len(ranked), top_k):
            chunk = ranked[start : start + top_k]
            states = self.index.numbered(chunk)
            matches += [Match(states[n], scores[n]) for n in chunk if n in states and keep(states[n])]
            if len(matches) >= top_k:
                break
        return matches[:top_k]

    def _by_words(self, frequencies: dict[str, int], width: int, thorough: bool) -> list[int]:
        """Return the numbers of entries that hold the rarest terms. `thorough` lifts the limit _POSTINGS."""
        rarest = sorted(frequencies, key=lambda term: (frequencies[term], term))[:_MAX_TERMS]
        chosen, postings = [], 0
        for term in rarest:
            postings += frequencies[term]
            if postings > _POSTINGS and not thorough:
                break
            chosen.append(term)
        found = self.index.fulltext.matching(chosen, width) if chosen else []
        if len(chosen) < len(rarest):
            found += self.index.fulltext.matching(rarest[: len(chosen) + 2], width // 3, every=True)
        return found

    def _scores(self, numbers: set[int], vector: Floats | None, rarity: dict[str, float]) -> dict[int, float]:
        """Return each entry's score, from its closest passage and its share of the query's terms."""
        cosines = dict.fromkeys(numbers, 0.0)
        if vector is not None and (passages := self.index.fulltext.passages_of(numbers)):
            found = self._matrix.cosines(vector, [passage for passage, _ in passages]).tolist()
            for (_, number), cosine in zip(passages, found, strict=True):
                cosines[number] = max(cosines[number], cosine)
        total = sum(rarity.values()) or 1.0
        return {
            number: blend(
                None if vector is None else cosines[number],
                sum(rarity[term] for term in rarity.keys() & entry_terms.split()) / total,
            )
            for number, entry_terms in self.index.fulltext.terms_of(numbers).items()
        }

    def _load_new_vectors(self) -> bool:
        """Add the vectors of new passages, and return whether a search by meaning is possible."""
        if fresh := self.index.fulltext.passages_after(last := self._matrix.last):

            def texts(missing: set[str]) -> dict[str, str]:
                wanted = {passage: key for passage, key in fresh if key in missing}
                return {
                    wanted[passage]: text for passage, text in self.index.fulltext.texts_of(wanted).items()
                }

            vectors = self._vectors.by_hash([key for _, key in fresh], texts)
            if vectors is None:
                return False
            self._matrix.extend([passage for passage, _ in fresh], vectors)
        return bool(last or fresh)
