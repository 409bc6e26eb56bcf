"""Defines what a search by meaning needs of the place where vectors are kept."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Neighbours(Protocol):
    """The vectors of passages, by passage id, with a search for the nearest."""

    @property
    def last(self) -> int:
        """The highest passage id that has a vector. Every earlier passage has one too."""

    def extend(self, ids: list[int], vectors: Vector) -> None:
        """Store a vector for each passage. The ids must ascend, and follow `last`."""

    def nearest(self, query: Vector, count: int) -> NDArray[np.int64]:
        """Return the ids of up to `count` passages that are near the query. It may be approximate."""

    def cosines(self, query: Vector, ids: list[int]) -> Vector:
        """Return the cosine of the query with each passage, or zero for one that has no vector."""
