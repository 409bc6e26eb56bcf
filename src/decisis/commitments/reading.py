"""Breaks a record into points: the sentences and the options that a later text could go against."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from decisis.commitments.binding import chances_of_binding
from decisis.models.calibration import JUDGE
from decisis.records.documents import Claim
from decisis.records.states import EntryState
from decisis.text.pieces import pieces
from decisis.text.words import terms

Kind = Literal["title", "decision", "turned_down", "option", "other"]
_KINDS: dict[str, Kind] = {"title": "title", "decision": "decision", "option": "option"}
_FIRST_DECISIONS = 12
_FEW = 3
_PASSES = re.compile(
    r"^We (?:discussed|talked|met)\b|^We(?: will|['’]ll) need to\b"
    r"|\bwill .{0,80}\b(?:next|this) (?:week|sprint)\b"
)

_LASTS = re.compile(r"\b(?:decided|agreed|all|every|always|never|starting|from)\b", re.I)


@dataclass(frozen=True, eq=False)
class Point:
    """One thing that a record lays down."""

    claim: Claim
    """The claim to show for it. For an option that was turned down, that is the record's decision."""
    text: str
    """The claim, a piece of it if it is long, or the option's name."""
    kind: Kind
    binds: float
    """The probability that it is a commitment."""

    @cached_property
    def terms(self) -> frozenset[str]:
        """The stems of its words."""
        return frozenset(terms(self.text))


class Reading:
    """A record as the judge reads it. Each part is worked out when first needed."""

    def __init__(self, state: EntryState, title: str = "") -> None:
        """`title` takes the place of the record's own."""
        self.state = state
        self.title = title or state.entry.title or ""

    @cached_property
    def title_terms(self) -> frozenset[str]:
        """The stems of the title's words."""
        return frozenset(terms(self.title))

    @cached_property
    def chances(self) -> dict[Claim, float]:
        """The probability that each claim is a commitment."""
        claims = self.state.claims
        return dict(zip(claims, chances_of_binding(claims), strict=True))

    @cached_property
    def main(self) -> Claim:
        """The claim that best states the decision: an early commitment, on the title's subject."""
        decisions = [claim for claim in self.state.claims if claim.role == "decision"][:_FIRST_DECISIONS]

        def merit(position: int) -> float:
            own = set(terms(decisions[position].text))
            on_subject = len(own & self.title_terms) / (len(self.title_terms) or 1)
            leads_in = decisions[position].text.endswith(":")
            return self.chances[decisions[position]] + on_subject / 2 - leads_in / 2 - position / 25

        return decisions[max(range(len(decisions)), key=merit)] if decisions else self.state.binding[0]

    @cached_property
    def commitments(self) -> list[Claim]:
        """The claims that bind the team, in order. All of a very short decision does."""
        is_short = sum(claim.role == "decision" for claim in self.state.claims) <= _FEW

        def binds(claim: Claim, chance: float) -> bool:
            if _PASSES.search(claim.text) and not _LASTS.search(claim.text) and claim != self.main:
                return False
            if claim.role == "decision":
                return is_short or claim == self.main or chance >= JUDGE.binds
            return claim.role in ("context", "consequence", "option") and chance >= JUDGE.binds_elsewhere

        return [claim for claim, chance in self.chances.items() if binds(claim, chance)]

    @property
    def forks(self) -> list[str]:
        """The options that were turned down, but for those that have only a letter or a number as a name."""
        return [fork for fork in self.state.entry.forks if len(fork) > 1]

    @cached_property
    def points(self) -> list[Point]:
        """The title, the commitments, and the options that were turned down."""
        return list(self._points())

    def _points(self) -> Iterator[Point]:
        if self.title:
            yield Point(self.main, self.title, "title", 1.0)
        for claim in self.commitments:
            kind = _KINDS.get(claim.role, "other")
            yield from (Point(claim, piece, kind, self.chances[claim]) for piece in pieces(claim.text))
        yield from (Point(self.main, fork, "turned_down", 1.0) for fork in self.forks)
