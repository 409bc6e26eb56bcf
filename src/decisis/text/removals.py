"""Finds where a sentence says that something is removed or replaced."""

import re
from typing import NamedTuple

# Phrases that come before the thing that goes, and phrases that come after it.
_BEFORE = (
    r"instead of|rather than|in place of|no longer (?:use|support|need)|not (?:to )?use|alternative to"
    r"|(?:mov|migrat|switch|chang)(?:e|ing|ed)? (?:away from|off|from)|stop(?:ped)? using|get rid of"
    r"|shut down|phas(?:e|ing) out|(?:replac|remov|retir|deprecat|eliminat|discontinu)(?:es?|ing)"
    r"|(?:removal|replacement) of"
    r"|drop(?:ping)?|swap(?:ping)?|(?:abandon|decommission|revert|revisit|sunset|undo)(?:ing)?"
    r"|we (?:have )?(?:removed|replaced|dropped)"
)
_AFTER = (
    r"(?:will be|is|are|was|has been) (?:removed|replaced|dropped|retired|deprecated|abandoned|shut down)"
)
_BREAK = r"(?:and|or|with|by|for|to|from|in|on|that|which|when|if|because|as|we|the)\b"
_WORD = r"(?!" + _BREAK + r")[^\s,;:()]{1,40}"
_REMOVAL = re.compile(
    rf"\b(?:{_BEFORE}) (?:(?:the|our|all|of|use|using) ){{0,4}}(?P<object>{_WORD}(?: {_WORD}){{0,3}})"
    rf"|(?<!\S)(?P<subject>{_WORD}(?: {_WORD}){{0,2}}) {_AFTER}",
    re.I,
)
# A quick test, which spares most sentences the slower pattern.
_HINT = re.compile(rf"\b(?:{_BEFORE}|{_AFTER})", re.I)


class Removal(NamedTuple):
    """A phrase that removes or replaces something."""

    words: str
    """The whole phrase, such as "stop using Redis"."""
    target: str
    """The thing that goes, such as "Redis"."""


def removals(sentence: str) -> list[Removal]:
    """Return each phrase of the sentence that removes or replaces something, in order."""
    found = _REMOVAL.finditer(sentence) if _HINT.search(sentence) else ()
    return [Removal(match.group().rstrip("."), match["object"] or match["subject"]) for match in found]
