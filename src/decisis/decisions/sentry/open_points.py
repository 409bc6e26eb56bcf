"""Finds the open points that incoming entries seem to answer."""

from collections.abc import Mapping
from typing import NamedTuple

from decisis.decisions.sentry.conflicts import FoundPairs
from decisis.models.calibration import SEARCH
from decisis.records.states import EntryState


class LikelyAnswer(NamedTuple):
    """An entry that waits for context, and the live entry that likely gives it."""

    waiting: EntryState
    answer: EntryState
    score: float


def likely_answers(found: FoundPairs, entries: Mapping[str, EntryState]) -> list[LikelyAnswer]:
    """Return the closest answer to each open point. `entries` holds every incoming entry, by id."""
    judgements = {frozenset((each.prior.id, each.new.id)): each for each in found.judgements}
    best: dict[str, LikelyAnswer] = {}
    for incoming, matches in found.matches.items():
        answer = entries[incoming]
        for waiting, score in matches:
            judgement = judgements.get(frozenset((waiting.id, incoming)))
            if (
                (waiting.entry.status, answer.entry.status) == ("context_pending", "live")
                and score > (best[waiting.id].score if waiting.id in best else SEARCH.likely_answer)
                and judgement is not None
                and judgement.tier != "conflicts"
                and judgement.comparison.verdict not in ("unrelated", "parallel")
            ):
                best[waiting.id] = LikelyAnswer(waiting, answer, score)
    return list(best.values())
