"""Chooses the group that incoming entries belong to, from their topic."""

from collections.abc import Iterable
from dataclasses import dataclass

from decisis.text.sentences import normalise
from decisis.text.words import STOP_WORDS, terms


@dataclass(frozen=True)
class Choice:
    """The existing groups that match a topic, the best first, and the name proposed for a new one."""

    candidates: list[str]
    proposed: str

    @property
    def ambiguous(self) -> bool:
        """Whether several groups match, so that a person must choose."""
        return len(self.candidates) > 1

    @property
    def recommended(self) -> str:
        """The best existing group, or else the proposed one."""
        return self.candidates[0] if self.candidates else self.proposed


def choose(topic: str, groups: dict[str, int], found: Iterable[str]) -> Choice:
    """Return the groups that match a topic.

    `groups` counts the entries of each group, and `found` are the groups of the search results.
    """
    if exact := same_name(topic, groups):
        return Choice([exact], exact)
    wanted = set(terms(topic))
    shared = {group: len(wanted.intersection(terms(group))) for group in groups}
    matching = [group for group in groups if shared[group] >= 2]
    # One word in common is too little to reuse a name silently, but enough to be one of several choices.
    partial = [group for group in set(found) if shared.get(group) == 1]
    candidates = matching or (partial if len(partial) > 1 else [])
    return Choice(
        sorted(candidates, key=lambda group: (-shared[group], -groups[group], group))[:6], title(topic)
    )


def same_name(name: str, groups: Iterable[str]) -> str | None:
    """Return the existing group that has this name, however it is spelled."""
    return next((group for group in groups if normalise(group) == normalise(name)), None)


def title(topic: str) -> str:
    """Return a topic in title case, as the name of a new group."""
    return " ".join(
        word.capitalize() if word.islower() and (position == 0 or word not in STOP_WORDS) else word
        for position, word in enumerate(topic.split())
    )
