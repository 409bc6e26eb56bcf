"""Gives a lead-in to all the bullets of its list, since each becomes a rule that is read alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from decisis.readers.adr.prose import Sentence


def with_lead_ins(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return the sentences, with each lead-in that opens some bullets of a list put before the others too."""
    found = list(sentences)
    for lead, bullets in _lists(sentences).items():
        opening = f"{sentences[lead].written} "
        listed = (sentences[at] for at in bullets)
        if not any(each.text.startswith(opening) and each.unframed is None for each in listed):
            continue
        for at in bullets:
            bullet = sentences[at]
            if bullet.text and bullet.text == bullet.written and bullet.unframed is None:
                found[at] = replace(bullet, text=opening + bullet.text, unframed=bullet.text)
    return found


def _lists(sentences: Sequence[Sentence]) -> dict[int, list[int]]:
    """Return the places of the sentences that open the bullets of each list, by the place of its lead-in."""
    lists: dict[int, list[int]] = defaultdict(list)
    above: list[int] = []
    for _, together in groupby(range(len(sentences)), key=lambda at: id(sentences[at].placed)):
        places = list(together)
        placed = sentences[places[0]].placed
        above = [
            at
            for at in above
            if placed.block.kind == "item"
            and sentences[at].placed.heading is placed.heading
            and sentences[at].placed.block.level < placed.block.level
        ]
        if above and sentences[above[-1]].written.endswith((":", "：")):
            lists[above[-1]].append(places[0])
        above.append(places[-1])
    return lists
