"""Holds what the model found on a step and a point, and picks the findings that are worth showing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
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


def open_findings(
    findings: Sequence[Finding], catalogue: Catalogue, is_open: Callable[[Candidate], bool]
) -> Iterator[Finding]:
    """Yield the findings that have no ruling, with one for each breach. The most relevant must come first.

    The model reads each point under its record's title, so a step that breaks the record's main choice seems
    to break every point. Those that do not bear on the step themselves are echoes of that one breach.
    """
    together = defaultdict(list)
    for each in findings:
        together[each.candidate.step, each.candidate.record].append(each)
    for found in together.values():
        reached = [each for each in found if each.evidence.chance >= JUDGE.steps.possible]
        choices = [each for each in reached if _states_the_choice(each.candidate, catalogue)]
        echoes = [each for each in reached if choices and not bears_by_itself(each.candidate, catalogue)]
        choices.sort(key=lambda each: not _chose_a_rival(each.candidate, catalogue))
        breach = [*choices[:1], *echoes]
        if breach and all(is_open(each.candidate) for each in breach):
            yield breach[0]._replace(
                evidence=max((each.evidence for each in breach), key=attrgetter("chance"))
            )
        yield from (each for each in found if each not in breach and is_open(each.candidate))


def _states_the_choice(candidate: Candidate, catalogue: Catalogue) -> bool:
    return candidate.point.claim == candidate.record.main or _chose_a_rival(candidate, catalogue)


def bears_by_itself(candidate: Candidate, catalogue: Catalogue) -> bool:
    """Return whether a point chose a rival of a step's tool, or shares two more words than the title."""
    step, record, point, _ = candidate
    shared = point.terms.intersection(terms(step.text)) - record.title_terms
    return len(shared) > 1 or _chose_a_rival(candidate, catalogue)


def _chose_a_rival(candidate: Candidate, catalogue: Catalogue) -> bool:
    return not candidate.step.rivals.isdisjoint(stances(catalogue, candidate.point.text).taken)
