"""Picks the sentences of two records that tell most about whether the later one overturns the earlier."""

from typing import NamedTuple

import numpy as np

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.reading import Point, Reading
from decisis.judge import wording
from decisis.judge.adr.record_index import RecordIndex, Sentence
from decisis.models.runtime import Floats
from decisis.records.documents import Claim

_USES_OF_A_POINT = 2


class View(NamedTuple):
    """A point of the earlier record, and a sentence of the later one."""

    point: Point
    claim: Claim


def views(index: RecordIndex, prior: int, new: int, most: int) -> list[View]:
    """Return up to `most` views: the two main decisions, and then the sentences that bear most on each other.

    Sentences that both records hold are left out, since they hide where the two differ. There is no view if
    the new record decides nothing of its own.
    """
    old, young = index.records[prior], index.records[new]
    shared = {claim.text for claim in old.state.claims} & {claim.text for claim in young.state.claims}
    points = [point for point in old.points if point.kind == "title" or point.claim.text not in shared]
    sentences = [
        each for each in index.sentences[new] if each.claim.text not in shared and each.claim.role != "option"
    ]
    if not points or not any(each.claim.binds for each in sentences):
        return []
    main = young.main if young.main.text not in shared else next(s.claim for s in sentences if s.claim.binds)
    found, uses = [View(points[0], main)], np.zeros(len(points))
    merits = _merits(index, prior, new, points, sentences)
    for row in np.argsort(-merits.max(axis=1), kind="stable").tolist():
        left = np.where(uses < _USES_OF_A_POINT, merits[row], 0)
        if len(found) == most or not left.any():
            break
        uses[column := int(left.argmax())] += 1
        if (view := View(points[column], sentences[row].claim)) not in found:
            found.append(view)
    return found


def _merits(
    index: RecordIndex, prior: int, new: int, points: list[Point], sentences: list[Sentence]
) -> Floats:
    """Return, for each sentence and each point, the rare words that they share, weighed by what they are."""
    title, young = index.titles[prior], index.records[new]
    ours = [point.terms for point in points]
    shared = sorted(title.union(*ours) & frozenset().union(*(each.terms for each in sentences)))
    columns, rarity = {term: at for at, term in enumerate(shared)}, np.array(list(map(index.rarity, shared)))

    def table(rows: list[frozenset[str]]) -> Floats:
        held = np.zeros((len(rows), len(shared)), np.float32)
        for row, own in enumerate(rows):
            held[row, [columns[term] for term in own if term in columns]] = (len(own) + 6) ** -0.5
        return held

    overlap = (table([each.terms for each in sentences]) * rarity) @ (table(ours) + table([title]) / 2).T
    telling = [
        (0.6 + young.chances[each.claim]) * (1 + each.looks_back / 2) + 2 * index.ended(prior, each)
        for each in sentences
    ]
    return np.asarray(overlap * np.outer(telling, [0.5 + point.binds for point in points]), np.float32)


def worded(
    catalogue: Catalogue, old: Reading, young: Reading, view: View, *, wide: bool = False
) -> tuple[str, str]:
    """Return a view as the (prior, new) that the model reads."""
    later = wording.of_later(young.title, view.claim.text, binds=view.claim.binds)
    return wording.with_note(catalogue, wording.of_point(old, view.point, wide=wide), later)
