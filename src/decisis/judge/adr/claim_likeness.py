"""Measures how alike the claims of a whole folder are, without turning every one into a vector."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from decisis.models.runtime import Floats
from decisis.search.vectors import Vectors
from decisis.text.pieces import pieces
from decisis.text.words import terms

SHORT = 8
"""The number of terms up to which a claim is short."""


class ClaimLikeness:
    """Two short claims are as alike as their meaning, and any others as their words.

    Long claims count as a conflict only if they are worded alike, and their vectors cost most of an audit.
    """

    def __init__(self, texts: Sequence[str], vectors: Vectors) -> None:
        """An empty text is like no other."""
        self._pieces = [[frozenset(terms(piece)) for piece in pieces(text)] for text in texts]
        flat = [(owner, piece) for owner, own in enumerate(self._pieces) for piece in own]
        self._owners = np.array([owner for owner, _ in flat], int)
        self._sizes = np.array([len(piece) or 1 for _, piece in flat], np.float32)
        postings = defaultdict(list)
        for number, (_, piece) in enumerate(flat):
            for term in piece:
                postings[term].append(number)
        self._postings = {term: np.array(numbers) for term, numbers in postings.items()}
        self._short = [
            at for at, own in enumerate(self._pieces) if len(own) == 1 and 0 < len(own[0]) <= SHORT
        ]
        self._vectors = vectors.or_words([texts[at] for at in self._short])
        self._rows = {at: row for row, at in enumerate(self._short)}

    def rows(self, start: int, end: int) -> Floats:
        """Return a row for each of the texts from `start` up to `end`, with its likeness to every text."""
        found = np.zeros((end - start, len(self._pieces)), np.float32)
        for at, row in enumerate(found, start):
            for piece in filter(None, self._pieces[at]):
                held = np.concatenate([self._postings[term] for term in piece])
                numbers, shared = np.unique(held, return_counts=True)
                np.maximum.at(
                    row,
                    self._owners[numbers],
                    _by_words(shared.astype(np.float32), self._sizes[numbers], len(piece)),
                )
            if at in self._rows:
                row[self._short] = np.maximum(row[self._short], self._vectors @ self._vectors[self._rows[at]])
        return found


def _by_words(shared: Floats, sizes: Floats, size: int) -> Floats:
    """Return how alike a piece of `size` terms is to others, on the scale of a cosine, or 0 if it is not."""
    overlap = shared / np.sqrt(sizes * size)
    # A short claim may be one clause of a long one.
    is_close = (overlap > 0.4) | ((shared > 2) & (2 * shared >= np.minimum(sizes, size)))
    return np.where(is_close & (shared > 1), np.sqrt(overlap).clip(0.6), 0).astype(np.float32)
