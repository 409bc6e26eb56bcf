"""Recognises the words that teams use for a record's status."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from decisis.readers.foreign_statuses import foreign
from decisis.records.documents import FileStatus
from decisis.text.dates import find_date

SUPERSEDED = r"super+[sc]e+ded|replaced|overridden|overruled"
PARTLY = r"part(?:ly|ial(?:ly)?)|in[- ]parts?|mostly|largely"
# Chinese, Japanese and Korean put no space between a word and a number or a name in Latin letters.
WORD_END = r"(?:(?![^\W_])|(?<![\0-\xff])(?=[0-9a-z]))"

# The patterns are for lower case, because ignoring case makes them slow to compile.
# In the order of a record's life, so that the latest stage of a listed history wins.
_WORDS: dict[FileStatus, str] = {
    "proposed": (
        r"(?:design|initial|first|second|early|rough|working|internal|preliminary) draft"
        r"|propos(?:ed|al)|draft(?:ed)?|pending|open|new|wip|rfc|idea(?:tion)?|incomplete|undecided|deferred"
        r"|postponed|paused|on[- ]hold|(?:in|under|for|(?:ready|scheduled|returned) for|awaiting|needs)[-_ ]"
        r"(?:review|discussion|consideration|approval|decision)|returned for revision|active review"
        r"|(?:work )?in[-_ ]progress|review(?:ing)?|(?:pre)?discussion|submitted|tbd|to[- ]?do|backlog"
        r"|planned|candidate|last call|stagnant|not[-_ ](?:yet[- ])?(?:started|decided|implemented)"
        r"|not[- ]yet[- ](?:accepted|approved)|not (?:accepted|approved) yet"
    ),
    "live": (
        r"accepted|approved|adopted|active|agreed|decided|implement(?:ed|able)|final(?:i[sz]ed)?|done"
        r"|completed?|current|ongoing|live|living|in (?:use|effect|force)|provisional|ratified|confirmed"
        r"|published|committed|deployed|delivered|shipped|needs revision"
    ),
    "rejected": (
        r"rejected|declined|denied|refused|withdrawn|abandoned|cancell?ed|dropped|discarded|won.?t (?:do|fix)"
        r"|not[- ](?:accepted|approved|adopted)"
    ),
    "retired": (
        r"deprecated|depreciated|obsoleted?|retired|reverted|reversed|revoked|rescinded|removed|archived"
        r"|migrated|invalidated|outdated|expired|inactive|discontinued|no longer \w+"
    ),
    "superseded": SUPERSEDED,
}
_STAGES = list(_WORDS)
_WORD = re.compile(
    "(?:"
    + "|".join(f"(?P<{stage}>{_WORDS[stage]}|{foreign(stage)})" for stage in ("superseded", *_STAGES[:-1]))
    + f"|(?P<amended>amended|updated|{foreign('amended')})){WORD_END}"
)
_PIECE = r"§|\b(?:sections?|options?|parts?|points?|clauses?|items?|components?|paragraphs?|decisions? \d)"
_ANY_PARTLY = rf"{PARTLY}|{foreign('partly')}"
_OPENING = re.compile(
    r"(?:[^\w§]|_|\d[\d./年月日-]{3,}+)*+(?:status\b\W*+)?(?:x\] )?"
    rf"(?:(?:this (?:(?!{_PIECE})\w+ )?|the (?:adr|decision|record|document|proposal|rfc|design) )?"
    r"(?:is|was|has(?: since| now)? been) )?"
    r"(?:(?:conditionally|tentatively|provisionally|fully|entirely|completely|currently|now|later|then|since"
    rf"|subsequently) |{foreign('opening')}|(?P<partly>{_ANY_PARTLY})[- ]?){{0,3}}"
)
_SEPARATOR = re.compile(
    r"(?P<stop>[;；。→]|[-=]>|\.\s)|(?P<pause>[,，、·–—]|\s[-/]|\b(?:then|now|later)\b)"
    r"|(?P<opens>[(（])|(?P<closes>[)）])|[&:：]|\b(?:and|but|und|et)\b"
)
# What may follow a status. Anything else is the object of a verb, as in "removed the old flag".
_NO_OBJECT = re.compile(
    r"[\s*_]*+(?:$|[.,;:!)\]](?!\w)|[(\[（），。；：、·→–—&]|[-/] |->|-by\b|0\d++\b"
    r"|(?:by|on|in|at|as|with|see|since|after|because|due|per|via|and|but|then|later"
    rf"|(?:entire|complete|unanimous)ly|{foreign('by')})(?![\w-]))"
)
_NAMES_A_PIECE = re.compile(rf"{_PIECE}(?![a-z])")
_PARTLY = re.compile(_ANY_PARTLY)
_LIMITED = re.compile(
    rf"\W{{0,3}}(?:only )?(?:{_ANY_PARTLY})(?![a-z])|\W{{0,3}}(?:by|with)?\W*(?:none|n/?a|nothing|tbd)\b"
    r"| by\W*$"
)
_LIMITED_LATER = re.compile(
    rf"[^;。]{{0,120}}?(?:[(（,–—] ?(?:but )?(?:only )?(?:{_ANY_PARTLY})(?: ?[)）.,;:]|$)|\bexcept\b"
    rf"|\b(?:for|only|regarding) (?:{_PIECE})|(?:{_PIECE})[^;()]{{0,60}} only\b)"
    r"|.{0,300}?\b(?:the rest|the remainder|everything else|every other)\b[^.;]{0,30} "
    r"(?:stands|holds|still applies|remains (?:in force|valid|accepted))"
)
_OWN_SUBJECT = re.compile(r"\W*this (?:adr|decision|record|document) (?:is|was|has been)\b")
_NAMES_A_THING = re.compile(r"\W*(?:the|its|our) ")
_TICKS = "✅✔✓☑"
_WORD_START = re.compile(r"(?<!\w)[^\W\d]")
_BETWEEN_CHOICES = re.compile(r"\W{0,3}(?:[|｜/／]|\b(?:or|oder|ou|или)\b)\W{0,9}")
_LONGEST = 1000


class _Stage(NamedTuple):
    """The status word that opens a clause."""

    status: FileStatus
    bare: bool  # False if an object follows, so that the word may be a verb.
    changes: bool  # False for "amended" and "partly superseded", which leave an earlier status as it is.


def is_status_word(text: str) -> bool:
    """Return whether the whole text is a known status, such as "Accepted" or "in review"."""
    return bool(_WORD.fullmatch(text.strip().lower()))


def is_status_symbol(text: str) -> bool:
    """Return whether a text is only a picture, such as 🔴, that may mean more than a tick does."""
    pictures = (each for each in text if unicodedata.category(each) == "So")
    return not any(map(str.isalnum, text)) and any(each not in _TICKS for each in pictures)


def is_template_status(text: str) -> bool:
    """Return whether the text lists statuses to choose from, or explains them, instead of stating one."""
    text = text[:_LONGEST].lower()
    words = [word for start in _WORD_START.finditer(text) if (word := _WORD.match(text, start.start()))]
    marks = (_BETWEEN_CHOICES.fullmatch(text, one.end(), other.start()) for one, other in pairwise(words))
    # One slash joins two stages, as in "Accepted / Implemented".
    choice = any(mark and not ("/" in mark.group() and text.count("/") == 1) for mark in marks)
    quoted = sum(text.endswith(('"', "“", "'"), 0, word.start()) for word in words)
    listed = sum(text.startswith((",", "、"), word.end()) for word in words)
    return choice or text.lstrip().startswith("[ ]") or quoted > 1 or listed > 2


def status_in(text: str) -> FileStatus | None:
    """Return the status that a line opens with, or None if it opens with none.

    If the line goes on to a later status of the whole record, as in "Accepted, then reverted", that one is
    returned. "Accepted, replaced Redis with Valkey" and "Accepted (option C superseded)" state none.
    """
    text = text[:_LONGEST].lower()
    first = _stage_at(text, 0)
    return latest([first.status, *_later_statuses(text)]) if first and not is_template_status(text) else None


def supersedes_a_part(text: str) -> bool:
    """Return whether a live status says "superseded" of something that it names, and not of the record."""
    stages = _later_stages(text[:_LONGEST].lower())
    return status_in(text) == "live" and any(
        aside and stage.status == "superseded" for stage, aside, _ in stages
    )


def is_bare_status(text: str) -> bool:
    """Return whether a text states a status, and does not merely start with a status word.

    True for "Removed" and "Removed on 2 May", but not for "Removed the old flag".
    """
    stage = _stage_at(text[:_LONGEST].lower(), 0)
    return bool((stage and stage.bare) or _OWN_SUBJECT.match(text[:_LONGEST].lower()))


def latest(statuses: Iterable[FileStatus | None]) -> FileStatus | None:
    """Return the status that comes last in a record's life, or None if there is none."""
    return max(filter(None, statuses), key=_STAGES.index, default=None)


def _later_statuses(text: str) -> Iterator[FileStatus]:
    """Yield the status of each clause whose subject is the record itself."""
    for stage, aside, bracketed in _later_stages(text):
        # Brackets hold remarks, such as "(migrated in May)", unless they tell of a successor.
        if not aside and stage.bare and stage.changes and (not bracketed or stage.status == "superseded"):
            yield stage.status


def _later_stages(text: str) -> Iterator[tuple[_Stage, bool, bool]]:
    """Yield each stage after the first, whether it is said of something else, and whether in brackets."""
    aside, start = False, 0
    has_subject = False  # A thing that was named stays the subject until its sentence or its bracket ends.
    outside: list[tuple[bool, bool]] = []  # What the two were before each open bracket.
    for separator in _SEPARATOR.finditer(text):
        clause, start = text[start : separator.start()], separator.end()
        piece = bool(_NAMES_A_PIECE.search(clause) or _PARTLY.search(clause))
        is_other = _is_about_something_else(clause)
        has_subject = has_subject or (is_other and bool(outside or _NAMES_A_THING.match(clause)))
        if separator["closes"]:
            aside, has_subject = outside.pop() if outside else (aside, has_subject)
        elif separator["stop"]:
            aside = has_subject = False
        elif separator["pause"] and clause.strip():
            aside = has_subject or (bool(_NAMES_A_PIECE.search(clause)) and not _stage_at(clause, 0))
        else:
            aside = aside or piece or is_other
        if separator["opens"]:
            outside.append((aside, has_subject))
        if stage := _stage_at(text, start):
            yield stage, aside and not _OWN_SUBJECT.match(text, start), bool(outside)


def _is_about_something_else(clause: str) -> bool:
    day = find_date(clause)
    return bool(_WORD_START.search(clause.replace(day.text, "") if day else clause)) and not _stage_at(
        clause, 0
    )


def _stage_at(text: str, start: int) -> _Stage | None:
    """Return the stage that the clause at `start` opens with."""
    opening = _OPENING.match(text, start)
    word = opening and _WORD.match(text, opening.end())
    if not opening or not word:
        return None
    status: FileStatus = next((stage for stage in _STAGES if word[stage]), "live")
    rest = text[word.end() :]
    day = find_date(rest[:30])
    limited = bool(opening["partly"] or _LIMITED.match(rest))
    if status == "superseded":
        limited = limited or bool(_PARTLY.search(word.group()) or _LIMITED_LATER.match(rest))
    bare = bool(_NO_OBJECT.match(rest) or (day and rest.lstrip().startswith(day.text)))
    # What is replaced in part still holds for the rest.
    ends_in_part = limited and status not in ("proposed", "live")
    return _Stage("live" if ends_in_part else status, bare, not (ends_in_part or word["amended"]))
