"""Stands in for both models where there is no time to load one."""

from collections.abc import Sequence
from typing import NoReturn, Self

from decisis.records.errors import ModelError


class Absent:
    id = "absent"

    @property
    def for_conduct(self) -> Self:
        return self

    def embed(self, texts: Sequence[str]) -> NoReturn:
        raise ModelError("a hook loads no model")

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NoReturn:
        raise ModelError("a hook loads no model")
