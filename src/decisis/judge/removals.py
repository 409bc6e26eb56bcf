"""Where a sentence says that something is removed or replaced, and what."""

import re
from typing import NamedTuple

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
_ENDING = re.compile(
    rf"\b(?:{_BEFORE}) (?:(?:the|our|all|of|use|using) ){{0,4}}(?P<object>{_WORD}(?: {_WORD}){{0,3}})"
    rf"|(?<!\S)(?P<subject>{_WORD}(?: {_WORD}){{0,2}}) {_AFTER}",
    re.I,
)
_HINT = re.compile(rf"\b(?:{_BEFORE}|{_AFTER})", re.I)


class Ending(NamedTuple):
    words: str
    target: str


def endings(sentence: str) -> list[Ending]:
    found = _ENDING.finditer(sentence) if _HINT.search(sentence) else ()
    return [Ending(match.group().rstrip("."), match["object"] or match["subject"]) for match in found]
