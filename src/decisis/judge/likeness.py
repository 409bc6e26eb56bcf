"""Measures how alike claims are in meaning, however long they are."""

from collections.abc import Sequence

import numpy as np

from decisis.models.runtime import Floats
from decisis.search.vectors import Vectors
from decisis.text.pieces import pieces


class Likeness:
    """The cosines between some texts. A long text is as alike to another as its closest piece is."""

    def __init__(self, texts: Sequence[str], vectors: Vectors) -> None:
        split = [pieces(text) for text in texts]
        self._starts = np.cumsum([0, *map(len, split)])
        self._vectors = vectors.or_words([piece for each in split for piece in each])

    def rows(self, start: int, end: int) -> Floats:
        """Return a row for each of the texts from `start` up to `end`, with its likeness to every text."""
        starts = self._starts
        cosines = self._vectors[starts[start] : starts[end]] @ self._vectors.T
        by_row = np.maximum.reduceat(cosines, starts[start:end] - starts[start], axis=0)
        return np.maximum.reduceat(by_row, starts[:-1], axis=1)
