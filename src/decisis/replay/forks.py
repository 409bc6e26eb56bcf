"""Finds the options that a text turns down, as in "Postgres rather than MySQL"."""

import re
from collections.abc import Iterable

from decisis.records.documents import Claim

_OPTION = r"(?P<fork>[^,;:()]{1,60}?)(?=\s+(?:for|because|as|since|to|due|in|on|when)\b|[,;:()]|\.?$)"
_CHOSE = r"\b(?:cho(?:se|ose|sen)|picked|selected|prefer(?:red)?|went with|go(?:ing)? with|opted for)"
_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_CHOSE}\s+(?P<chosen>[^,;:]{{1,60}}?)\s+(?:over|rather than|instead of)\s+{_OPTION}",
        rf"\b(?:(?:chosen|preferred|picked|selected) over|rather than|instead of)\s+{_OPTION}",
        rf"\b(?:we(?: have|'ve)? (?:rejected|ruled out|turned down)|decided against)\s+{_OPTION}",
        r"^(?P<fork>[^,;:()]{1,60}?)\s+(?:was|were|is)\s+(?:considered (?:and|but) rejected|ruled out)\b",
    )
]
_HINT = re.compile(r"over|rather|instead|reject|ruled|turned|against", re.I)


def forks_in(claims: Iterable[Claim]) -> tuple[str | None, list[str]]:
    """Return the option that was chosen, if the claims say so, and the options that were turned down."""
    chosen, forks = None, []
    for claim in claims:
        if claim.binds and _HINT.search(claim.text):
            match = next(filter(None, (pattern.search(claim.text) for pattern in _PATTERNS)), None)
            if match:
                chosen = chosen or match.groupdict().get("chosen")
                forks.append(match["fork"].strip())
    return chosen, list(dict.fromkeys(forks))
