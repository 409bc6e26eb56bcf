"""Which group incoming entries belong to."""

from collections.abc import Iterable
from dataclasses import dataclass

from decisis.text.sentences import normalise
from decisis.text.words import STOP_WORDS, terms


@dataclass(frozen=True)
class Choice:
    """`candidates` are the existing groups that match, the best first. With two or more, a person chooses."""

    candidates: list[str]
    proposed: str

    @property
    def ambiguous(self) -> bool:
        return len(self.candidates) > 1

    @property
    def recommended(self) -> str:
        return self.candidates[0] if self.candidates else self.proposed


def choose(topic: str, groups: dict[str, int], found: Iterable[str]) -> Choice:
    """`groups` counts the entries of each; `found` are the groups of the search results."""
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
    return next((group for group in groups if normalise(group) == normalise(name)), None)


def title(topic: str) -> str:
    return " ".join(
        word.capitalize() if word.islower() and (position == 0 or word not in STOP_WORDS) else word
        for position, word in enumerate(topic.split())
    )
