"""Recognises the words that teams use for a record's status."""

import re
from collections.abc import Iterable

from decisis.records.documents import FileStatus

SUPERSEDED = r"super+[sc]e+ded|replaced|overridden|overruled"
PARTLY = r"part(?:ly|ial(?:ly)?)|in parts?|mostly|largely"

# In the order of a record's life, so that the latest stage of a listed history wins.
_WORDS: dict[FileStatus, str] = {
    "proposed": (
        r"propos(?:ed|al)|draft(?:ed)?|pending|open|new|wip|rfc|idea|incomplete|undecided|deferred|postponed"
        r"|paused|on[- ]hold|(?:in|under|for|ready for|awaiting|needs)[- ](?:review|discussion|consideration"
        r"|approval)|(?:work )?in[- ]progress|review(?:ing)?|discussion|submitted|tbd|not[- ]implemented"
        r"|not[- ]yet[- ](?:accepted|approved|decided|implemented)|not (?:accepted|approved|decided) yet"
        r"|vorgeschlagen|entwurf|propuest[oa]|proposée?|propost[oa]|提议|提案中?|草案|草稿"
    ),
    "live": (
        r"accepted|approved|adopted|active|agreed|decided|implemented|final(?:i[sz]ed)?|done|completed?"
        r"|current|ongoing|live|in (?:use|effect|force)|provisional|ratified|confirmed|amended|updated"
        r"|published|committed|needs revision|akzeptiert|angenommen|aceptad[oa]|acceptée?|aceit[oa]|已?接受"
        r"|已?采纳|承認(?:済み?)?"
    ),
    "rejected": (
        r"rejected|declined|denied|refused|withdrawn|abandoned|cancell?ed|dropped|discarded|won.?t (?:do|fix)"
        r"|not[- ](?:accepted|approved|adopted)|abgelehnt|rechazad[oa]|rejetée?|rejeitad[oa]|已?拒绝|却下"
    ),
    "retired": (
        r"deprecated|depreciated|obsoleted?|retired|reverted|reversed|revoked|rescinded|removed|archived"
        r"|migrated|invalidated|outdated|expired|inactive|discontinued|no longer \w+"
        r"|veraltet|obsolet[oa]|obsolète|dépréciée?|已?废弃|已?弃用|廃止"
    ),
    "superseded": rf"{SUPERSEDED}|ersetzt|abgelöst|reemplazad[oa]|remplacée?|substituíd[oa]|已?被?取代",
}
_STAGES = list(_WORDS)
_ANY = "|".join(_WORDS.values())
_WORD = re.compile("(?:" + "|".join(f"(?P<{s}>{w})" for s, w in _WORDS.items()) + r")(?![^\W_])", re.I)
_OPENING = re.compile(
    r"[\W_\d]*+(?:status\b\W*+)?(?:x\] )?(?:(?:this|the) (?:\w+ )?(?:is|was|has been) (?:now )?)?"
    rf"(?:(?P<partly>{PARTLY})[- ]|(?:conditionally|tentatively|provisionally|fully|currently) )?",
    re.I,
)
_NEXT_STAGE = re.compile(
    rf"(?:[,;&→]|->|=>| [-–—/]|\band|\bbut|\bthen|\bnow|\blater) ?(?=(?:{_ANY})\b)|\((?={SUPERSEDED})", re.I
)
_CHOICE = re.compile(rf"\b(?:{_ANY})\W{{0,3}}(?:\||/|\bor\b)\W{{0,9}}(?:{_ANY})\b", re.I)
_QUOTED_WORD = re.compile(rf"""["“'](?:{_ANY})\b""", re.I)
_LISTED_WORD = re.compile(rf"\b(?:{_ANY}),", re.I)
_LIMITED = re.compile(
    rf"\W{{0,3}}(?:{PARTLY})\b|\W{{0,3}}(?:by|with)?\W*(?:none|n/?a|nothing|tbd)\b| by\W*$", re.I
)


def is_status_word(text: str) -> bool:
    """Return whether the whole text is a known status, such as "Accepted" or "in review"."""
    return bool(_WORD.fullmatch(text.strip()))


def is_template_status(text: str) -> bool:
    """Return whether the text lists statuses to choose from, or explains them, instead of stating one."""
    text = text[:1000]
    choice = _CHOICE.search(text)
    if choice and "/" in choice.group() and text.count("/") == 1:
        choice = None
    unticked = text.lstrip().startswith("[ ]")
    return (
        bool(choice) or unticked or len(_QUOTED_WORD.findall(text)) > 1 or len(_LISTED_WORD.findall(text)) > 2
    )


def status_in(text: str) -> FileStatus | None:
    """Return the status that a line opens with, or None if it opens with none.

    If the line goes on to a later status, as in "Accepted, then reverted", that one is returned.
    """
    text = text[:1000]
    first, *later = (_leading(clause) for clause in _NEXT_STAGE.split(text))
    return latest([first, *later]) if first and not is_template_status(text) else None


def is_bare_status(text: str) -> bool:
    """Return whether a text states a status, and does not merely start with a status word.

    True for "Removed" and "Removed on 2 May", but not for "Removed the old flag".
    """
    text = text[:1000]
    words = re.findall(r"[^\W\d_]+", text)
    opening = [word.lower() for word in words if word.lower() not in ("status", "x")][:2]
    if not opening or not is_status_word(opening[0]):
        return bool(re.match(r"(?i)\W*this (?:adr|decision|record|document) (?:is|was|has been)\b", text))
    following = text.lower().partition(opening[0])[2].lstrip()
    return not following[:1].isalpha() or opening[-1] in ("by", "on", "in", "see", "as")


def latest(statuses: Iterable[FileStatus | None]) -> FileStatus | None:
    """Return the status that comes last in a record's life, or None if there is none."""
    return max(filter(None, statuses), key=_STAGES.index, default=None)


def _leading(text: str) -> FileStatus | None:
    """Return the status that one clause opens with."""
    opening = _OPENING.match(text)
    word = opening and _WORD.match(text, opening.end())
    if not opening or not word:
        return None
    status = next(status for status in _STAGES if word[status])
    limited = opening["partly"] or _LIMITED.match(text, word.end())
    # What is replaced in part still holds for the rest.
    return "live" if limited and status != "proposed" else status
