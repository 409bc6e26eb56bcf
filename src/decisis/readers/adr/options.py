"""Finds the option that a record chose, and the ones that it turned down."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from decisis.readers.adr.prose import Sentence, plain_line
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import MARKED_CHOSEN, PlacedBlock
from decisis.readers.file_names import words_of
from decisis.text.display import shorten

_CHOSEN = re.compile(r"(?:chosen|selected) (?:option|alternative|solution)(?: is| was)?:? (.+)", re.I)
_REASON = re.compile(r",? (?:because|since|as it|due to)\b| [-–—] |\.$")
_QUOTED = re.compile(r"[\"“]([^\"”]+)[\"”]")
_NUMBERED = re.compile(
    r"(?:option|alternative) #?(\d+[a-z]?|[a-z]|one|two|three|four|five)\b[\s:.)–—-]*", re.I
)
_MARKED = re.compile(r" ?[(\[](?:chosen|selected|accepted|preferred)[^()\[\]]*[)\]]", re.I)
_TURNED_DOWN = re.compile(r"reject|alternat|other|discard", re.I)
_REJECTED = re.compile(r" ?[(\[]rejected[)\]]", re.I)
_LEFT_BEHIND = re.compile(
    r"\b(?:from|instead of|rather than|over|not|replac\w+|drop\w*)\b.*?(?= to | with |$)", re.I
)


class _Score(NamedTuple):
    overlap: float
    option: str


def read_options(
    placed: Sequence[PlacedBlock], decided: Sequence[Sentence]
) -> tuple[str | None, tuple[str, ...]]:
    """Return the chosen option, if it is known, and the forks: the options that were turned down.

    If it is unclear which option won, there are no forks, unless their heading says that they lost.
    """
    heading, options = _listed(placed)
    stated = next(filter(None, (_CHOSEN.match(sentence.text) for sentence in decided)), None)
    chosen = _option_name(stated[1]) if stated else None
    winner = next((option for option in options if _MARKED.search(option)), None)
    winner = winner or _best_match(
        chosen or (decided[0].text if decided else ""), options, loose=bool(chosen)
    )
    if winner and (not chosen or not _bare(chosen)):
        chosen = winner
    if not winner and not _TURNED_DOWN.search(heading):
        options = []
    forks = dict.fromkeys(_bare(option) for option in options if option != winner)
    return chosen and (_bare(chosen) or chosen), tuple(filter(None, forks))


def _listed(placed: Sequence[PlacedBlock]) -> tuple[str, list[str]]:
    """Return the heading of the options, and their names.

    The names are the bullets right under that heading, or else the headings below it.
    """
    items = [item for item in placed if item.part == "option" or _is_chosen_heading(item)]
    headings = [item.block for item in items if item.block.kind == "heading"]
    if not headings:
        return "", []
    top = headings[0]
    bullets = [i.block for i in items if i.heading is top and i.block.kind == "item" and i.block.level == 1]
    below = [h for h in headings if h.level == top.level + 1 and part_named(h.text) in (None, "option")]
    numbered = [h for h in headings if _NUMBERED.match(h.text)]
    # Long bullets are arguments, not names.
    if sum(len(bullet.text.split()) for bullet in bullets) > 12 * len(bullets):
        bullets = [] if below or _TURNED_DOWN.search(top.text) else bullets
    blocks = numbered if top in numbered else bullets or below or numbered
    names = (
        plain_line(block.sentences()[0].text if block.kind == "item" else block.text) for block in blocks
    )
    return "" if top in numbered else top.text, [
        name for name in names if name and name[0] not in "[{<…" and name[-1] != ":"
    ]


def _is_chosen_heading(item: PlacedBlock) -> bool:
    return item.block.kind == "heading" and bool(MARKED_CHOSEN.search(item.block.text))


def _option_name(text: str) -> str:
    quoted = _QUOTED.match(text)
    return quoted[1] if quoted else _REASON.split(text)[0]


def _bare(option: str) -> str:
    """Return an option's name without its number, its "(chosen)" or "(rejected)", and its explanation."""
    numbered = _NUMBERED.match(option)
    name = _REJECTED.sub("", _MARKED.sub("", option[numbered.end() :] if numbered else option))
    name = re.split(r" [-–—] |: ", name)[0].strip(" .,:")
    quoted = _QUOTED.fullmatch(name)
    return shorten(quoted[1] if quoted else name, 200)


def _best_match(text: str, options: Sequence[str], *, loose: bool) -> str | None:
    """Return the one option that a text names by number or by words, or None if that is unclear.

    With `loose`, sharing half of the words is enough.
    """
    if numbered := _NUMBERED.search(text):
        for position, option in enumerate(options, 1):
            own = _NUMBERED.match(option)
            if (own[1].lower() if own else str(position)) == numbered[1].lower():
                return option
    words = set(words_of(text if loose else _LEFT_BEHIND.sub("", text)))
    scores: list[_Score] = []
    for option in options:
        own_words = set(words_of(_bare(option)))
        shared = len(words & own_words)
        if shared and (own_words <= words or (loose and shared * 2 >= min(len(words), len(own_words)))):
            scores.append(_Score(shared / len(words | own_words), option))
    scores.sort(reverse=True)
    clear = len(scores) == 1 or (loose and len(scores) > 1 and scores[0].overlap > scores[1].overlap)
    return scores[0].option if clear else None
