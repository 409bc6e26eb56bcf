"""Finds the claims that a later text names as superseded: by a number, a quote, a place or a description.

A claim that is wrongly found stops being checked, so anything unclear finds none.
"""

import re
from collections.abc import Iterator, Sequence

from decisis.readers.adr.notes import TELLS_OF_A_LATER
from decisis.readers.adr.relations import PART_NOUNS
from decisis.readers.adr.segments import NUMBER_WORDS
from decisis.records.documents import Claim, Segment
from decisis.text.sentences import normalise
from decisis.text.words import terms

_NUMBER = r"(?:\d{1,2}(?:\.\d{1,2})*+[a-z]?|(?!a [a-z]{2})[a-z])\b"
_NUMBERED = re.compile(
    rf"\b(?:(?P<noun>{PART_NOUNS}|alternatives?) #?\(?|d-?(?=\d))"
    rf"(?P<numbers>{_NUMBER}(?:(?:, ?|,? and | ?[/&–-] ?| to )(?:section |#|d(?=\d))?{_NUMBER})*+)"
    rf"|\b(?P<ordinal>first|second|third|fourth|fifth|sixth) (?:decision )?(?P<counted>{PART_NOUNS})\b(?<!s)"
)
_RANGE = re.compile(r"(\d+) ?(?:[–-]|to) ?(\d+)")
_QUOTE = re.compile(r'["“]([^"“”]{6,})["”]')
# These go on to say for which cases the part is superseded, and so it still holds for the others.
_ONLY_SOMETIMES = re.compile(
    r"\W*(?:only )?(?:for|where|wherever|when|in so ?far|so far as|as (?:far as|it applies))\b"
)
_ENDS_THE_NAME = re.compile(
    r"\s*+(?:$|[^\w'’]|(?:only|and|of|in|above|below|is|are|was|were|has|have)\b(?! part))"
)
_OFFERED = ("option", "alternative")
_FEW_CLAIMS = 8
_ON_THE_SUCCESSOR = re.compile(r"\W*(?:which|because|and|so|see|that|now|we)\b")
_ANY_SEGMENT = frozenset(
    {"section", "part", "point", "clause", "item", "rule", "decision", "bullet", "paragraph", ""}
)
_SAYS_NOTHING = frozenset(
    terms(
        "part partly partial partially section sub decision choice clause rule paragraph sentence portion "
        "aspect use adr record only specifically above below following note update amendment amended now "
        "original earlier previous old regarding concerning respect related exactly one own superseded "
        "implemented policy approach requirement mechanism value replacing accepted"
    )
)
_LONGEST_DESCRIPTION = 6


def claims_named(
    part: str, claims: Sequence[Claim], segments: Sequence[Segment], beside: tuple[int, int] | None = None
) -> list[Claim]:
    """Return the decisions among `claims` that the words of `part` name, or that a note stands `beside`.

    A semicolon parts the words before a reference from those after it. It is never all of the decisions.
    """
    decided = [claim for claim in claims if claim.role == "decision" and not claim.amended_on]
    named, _, after = part.partition(";")
    if _ONLY_SOMETIMES.match(after):
        return []
    after = (
        "" if _ON_THE_SUCCESSOR.match(after) else re.split(r"\b(?:is|are) (?:superseded|replaced)", after)[0]
    )
    if beside:
        found = _before_the_note(_within(beside, decided))
    elif _QUOTE.search(named + after):
        found = _quoted(named + after, decided, segments)
    elif _NUMBERED.search(f"{named};{after}"):
        found = _numbered(named, decided, segments) or _numbered(after, decided, segments)
    else:
        found = _described(named if _description(named) else after, decided, segments)
    return found if len(found) < len(decided) else []


def _within(lines: tuple[int, int], claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if lines[0] <= (claim.line or 0) <= lines[1]]


def _before_the_note(claims: list[Claim]) -> list[Claim]:
    """Return the claims up to a note among them, which goes on to say what holds now."""
    texts = (claim.unframed or claim.text for claim in claims)
    return claims[: next((at for at, text in enumerate(texts) if TELLS_OF_A_LATER.match(text)), None)]


def _in_segments(segments: Sequence[Segment], claims: Sequence[Claim]) -> list[Claim]:
    return list(
        dict.fromkeys(claim for each in segments for claim in _within((each.first, each.last), claims))
    )


def _quoted(part: str, claims: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims under a quoted heading, or the one claim that holds each quote."""
    found: list[Claim] = []
    for quote in map(normalise, _QUOTE.findall(part)):
        headed = [each for each in segments if normalise(each.heading) == quote]
        holding = [claim for claim in claims if quote.rstrip(",") in normalise(claim.text)]
        found += _in_segments(headed, claims) or holding[: len(holding) == 1]
    return list(dict.fromkeys(found))


def _numbered(words: str, claims: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims of the segments that some words name, as "sections 2 and 3" and "option C" do."""
    found: list[Claim] = []
    for match in _NUMBERED.finditer(words):
        noun = (match["noun"] or match["counted"] or "").removesuffix("s")
        for number in _numbers(match):
            named = re.compile(rf"\b{noun} {number}\b", re.I)
            inside = _in_segments(_called(noun, number, segments, claims), claims) or [
                claim for claim in claims if noun in _OFFERED and named.search(claim.text)
            ]
            # "The retry limit of section 3" and "section 3's retry limit" leave the rest of it standing.
            before, after = words[: match.start()], words[match.end() :]
            if not _ENDS_THE_NAME.match(after):
                found += _described(after, inside, ())
            else:
                clause = re.split("[,:—–]| and ", _NUMBERED.sub("", before))[-1]
                found += _described(clause, inside, ()) if _description(clause) else inside
    return list(dict.fromkeys(found))


def _numbers(match: re.Match[str]) -> Iterator[str]:
    if match["ordinal"]:
        yield NUMBER_WORDS[match["ordinal"]]
        return
    listed = re.sub(r"\b(?:section|and)\b|\bd(?=\d)", " ", match["numbers"])
    listed = _RANGE.sub(lambda ends: " ".join(map(str, range(int(ends[1]), int(ends[2]) + 1))), listed)
    yield from re.findall(r"[\w.]+", listed)


def _called(noun: str, number: str, segments: Sequence[Segment], claims: Sequence[Claim]) -> list[Segment]:
    """Return the one segment of the decision that has a number, by its own label or else by its position."""
    numbered = [
        each for each in segments if each.number == number and _within((each.first, each.last), claims)
    ]
    for fitting in (
        [each for each in numbered if each.noun == noun != "item"],
        [
            each
            for each in numbered
            if each.noun != "item"
            and each.noun in _ANY_SEGMENT
            and (noun not in _OFFERED or number.isalpha())
        ],
        [each for each in numbered if each.noun == "item" and noun not in _OFFERED],
    ):
        if fitting:
            return fitting if len(fitting) == 1 else []
    return []


def _description(words: str) -> set[str]:
    """Return the terms of the first clause of some words that has any which tell one claim from another."""
    clauses = re.split(r"[,:()—–]| - ", re.sub(r"\d{4}-\d\d-\d\d|['’]s\b", "", words))
    return next(filter(None, (set(terms(clause)) - _SAYS_NOTHING for clause in clauses)), set())


def _described(words: str, claims: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims under the one heading that has all the words, or else the one claim that has."""
    wanted = _description(words)
    if not 0 < len(wanted) <= _LONGEST_DESCRIPTION:
        return []
    titles = ((each, set(terms(each.heading))) for each in segments)
    headed = [each for each, title in titles if wanted <= title and 2 * len(wanted) >= len(title)]
    # In a long record, one word is found in a single claim by chance.
    is_telling = len(wanted) > 1 or len(claims) <= _FEW_CLAIMS
    holding = [claim for claim in claims if is_telling and wanted <= set(terms(claim.text))]
    return (_in_segments(headed, claims) if len(headed) == 1 else []) or holding[: len(holding) == 1]
