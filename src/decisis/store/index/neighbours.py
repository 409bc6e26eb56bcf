"""What a search by meaning needs of the place where vectors are kept."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class Neighbours(Protocol):
    @property
    def last(self) -> int:
        """Every passage up to this one has its vector."""

    def extend(self, ids: list[int], vectors: Vector) -> None:
        """Ids must grow."""

    def nearest(self, query: Vector, count: int) -> NDArray[np.int64]: ...

    def cosines(self, query: Vector, ids: list[int]) -> Vector:
        """Zero for a passage that has no vector."""
