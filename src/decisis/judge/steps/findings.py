"""Holds what the model found on a step and a point, and picks the findings that are worth showing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.stances import stances
from decisis.judge.steps.relevance import Candidate
from decisis.judge.steps.verdict import Evidence
from decisis.models.calibration import JUDGE
from decisis.records.results import Verdict
from decisis.text.words import terms


class Finding(NamedTuple):
    """What the judge's model made of one candidate."""

    candidate: Candidate
    evidence: Evidence
    compatible: Verdict
    """How the two relate if they do not conflict."""

    @property
    def level(self) -> int:
        """The number of tiers that its score reaches: 2 for a conflict, and 1 for a possible one."""
        return sum(self.evidence.chance >= lowest for lowest in JUDGE.steps)


def without_echoes(findings: Sequence[Finding], catalogue: Catalogue) -> Iterator[Finding]:
    """Yield the findings, with one for each breach. The most relevant must come first.

    The model reads each point under its record's title, so a step that breaks the title seems to break them
    all. One point stands for the breach: one that chose a rival of the step's tool, or else the most
    relevant. Others count if they bear on the step themselves.
    """
    together = defaultdict(list)
    for each in findings:
        together[each.candidate.step, each.candidate.record].append(each)
    for found in together.values():
        best = max(found, key=lambda each: each.evidence.chance)
        peers = [each for each in found if each.level == best.level]
        leading = next((each for each in peers if _chose_a_rival(each.candidate, catalogue)), peers[0])
        yield leading._replace(evidence=best.evidence)
        for each in found:
            if each is not leading and (not each.level or bears_by_itself(each.candidate, catalogue)):
                yield each


def bears_by_itself(candidate: Candidate, catalogue: Catalogue) -> bool:
    """Return whether a point chose a rival of a step's tool, or shares two more words than the title."""
    step, record, point, _ = candidate
    shared = point.terms.intersection(terms(step.text)) - record.title_terms
    return len(shared) > 1 or _chose_a_rival(candidate, catalogue)


def _chose_a_rival(candidate: Candidate, catalogue: Catalogue) -> bool:
    return not candidate.step.rivals.isdisjoint(stances(catalogue, candidate.point.text).taken)
