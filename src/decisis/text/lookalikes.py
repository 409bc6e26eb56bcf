"""Finds, among many texts, the few that share the most words with another, without comparing all."""

from collections import defaultdict
from collections.abc import Set
from itertools import chain, islice
from typing import Generic, TypeVar

Item = TypeVar("Item")
_MOST_COMPARED = 40


class Lookalikes(Generic[Item]):
    """Items that can be looked up by their words."""

    def __init__(self) -> None:
        self._items: list[tuple[Item, Set[str]]] = []
        self._holders: dict[str, list[int]] = defaultdict(list)

    def add(self, item: Item, words: Set[str]) -> None:
        """Store an item under its words."""
        for word in words:
            self._holders[word].append(len(self._items))
        self._items.append((item, words))

    def of(self, words: Set[str], least: float) -> list[tuple[Item, Set[str]]]:
        """Return the items, with their words, that share at least that much of these, the closest first.

        Only a few are compared: those that hold the rarest of the words.
        """
        rarest = sorted((len(self._holders[word]), word) for word in words if word in self._holders)
        near = set(islice(chain.from_iterable(self._holders[word] for _, word in rarest), _MOST_COMPARED))
        ranked = sorted((-shared_words(words, self._items[at][1]), at) for at in near)
        return [self._items[at] for share, at in ranked if -share >= least]


def shared_words(one: Set[str], other: Set[str]) -> float:
    """Return the share of their words that two sets have in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)
