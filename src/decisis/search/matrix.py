"""Holds the vectors of all passages in memory, and finds those nearest to a query."""

import numpy as np
from numpy.typing import NDArray

from decisis.models.runtime import Floats, Integers

EXACT_BELOW = 20_000
_SHORTLIST = 1500


class Matrix:
    """Passage vectors by id, with a search for nearest neighbours.

    The search is exact below EXACT_BELOW vectors. From there on, the signs of each vector's components
    choose a shortlist, and only that is ranked exactly.
    """

    def __init__(self) -> None:
        self.size = 0
        self._ids: Integers = np.zeros(0, np.int64)
        self._rows: Floats = np.zeros((0, 0), np.float32)
        self._centre: Floats | None = None
        self._signs: NDArray[np.uint64] = np.zeros((0, 0), np.uint64)

    @property
    def last(self) -> int:
        """The highest passage id held, or 0 if there is none."""
        return int(self._ids[self.size - 1]) if self.size else 0

    def extend(self, ids: list[int], vectors: Floats) -> None:
        """Append the passages' vectors. The ids must ascend, and be higher than `last`."""
        end = self.size + len(ids)
        if not self.size:
            self._ids, self._rows = np.array(ids, np.int64), vectors
        else:
            if end > len(self._ids):  # Room to spare, so that one more entry does not copy them all.
                spare = end + end // 4 - len(self._ids)
                self._ids, self._rows = (
                    np.pad(self._ids, (0, spare)),
                    np.pad(self._rows, ((0, spare), (0, 0))),
                )
            self._ids[self.size : end], self._rows[self.size : end] = ids, vectors
        self.size = end

    def nearest(self, query: Floats, count: int) -> Integers:
        """Return the ids of the `count` passages with the highest cosine to the query, in no order."""
        if self.size < EXACT_BELOW or count * 4 > self.size:
            return self._ids[_largest(self._rows[: self.size] @ query, count)]
        shortlist = _largest(-self._distances(query), max(_SHORTLIST, count * 4))
        return self._ids[shortlist[_largest(self._rows[shortlist] @ query, count)]]

    def cosines(self, query: Floats, ids: list[int]) -> Floats:
        """Return the cosine of each passage with the query, or 0 for a passage that has no vector."""
        rows = np.minimum(np.searchsorted(self._ids[: self.size], ids), self.size - 1)
        return np.where(self._ids[rows] == ids, self._rows[rows] @ query, 0).astype(np.float32)

    def _distances(self, query: Floats) -> NDArray[np.int16]:
        """Return, for each vector, the number of components whose sign differs from the query's."""
        if self._centre is None:
            # A team's vectors all point roughly one way, so signs are taken relative to their mean.
            self._centre = self._rows[: self.size].mean(axis=0)
            self._signs = _signs(self._rows[:0])
        if (done := self._signs.shape[1]) < self.size:
            fresh = _signs(self._rows[done : self.size] > self._centre)
            self._signs = np.concatenate([self._signs, fresh], axis=1)
        distances = np.zeros(self.size, np.int16)
        for words, word in zip(self._signs, _signs((query > self._centre)[None]), strict=True):
            distances += np.bitwise_count(words ^ word)
        return distances


def _signs(above: NDArray[np.generic]) -> NDArray[np.uint64]:
    """Pack truth values into 64-bit words: a row for each 64 dimensions, and a column for each vector."""
    bits = np.pad(above.astype(bool), ((0, 0), (0, -above.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)


def _largest(values: NDArray[np.generic], count: int) -> Integers:
    """Return the positions of the `count` largest values, in no order."""
    return np.arange(len(values)) if count >= len(values) else np.argpartition(values, -count)[-count:]
