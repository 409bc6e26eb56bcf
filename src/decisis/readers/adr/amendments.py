"""Finds the dated amendments inside a record, and the older claims that they withdraw."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from decisis.readers.adr.find_references import CITATION
from decisis.readers.adr.notes import last_line
from decisis.readers.adr.parts import claims_named
from decisis.readers.adr.relations import PART_NOUNS
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import Block
from decisis.records.documents import Claim, Segment
from decisis.text.dates import find_date
from decisis.text.tokens import tokenise
from decisis.text.words import terms

_WORD = r"amendments?|amended|addend(?:um|a)|errat(?:um|a)|updated?|updates|revised|revision|correction"
_NAMES_ONE = re.compile(rf"\b(?:{_WORD})\b|追記|改訂|修订|补充|nachtrag|mise à jour", re.I)
_HOLDS_SEVERAL = re.compile(r"\W*(?:amendments|addenda|errata|updates|corrections)\W*", re.I)
_LABEL = re.compile(
    rf"[^:：—–\n]{{0,12}}?\b(?:{_WORD})\b[^:：—–\n]{{0,50}}?(?:[:：]|\s[—–-]|\)\.)\s+(?=\S+ \S+ \S)", re.I
)
_ONLY_A_LABEL = re.compile(rf"\W*(?:\w+ )?(?:{_WORD})?[\W\d]*", re.I)
_DATE_LABEL = re.compile(r"[\w ,/-]{6,20}?(?:[:：]|\s[—–-])\s+")
_WITHDRAWS = re.compile(
    r"(?P<passive>[^:;]+) (?:is|are|was|were|ha(?:s|ve) been) (?:\w+ )?"
    r"(?:replaced|superseded|reversed|withdrawn|dropped|removed|revoked|void)\b"
    r"|(?P<ended>[^:;]+) no longer (?:appl|hold|bind)"
    r"|\b(?:replaces|supersedes|reverses|withdraws) (?P<active>[^:;]+)"
)
_NAMES_A_PART = re.compile(rf'\s*(?:the )?(?:\w+ )?(?:["“]|{PART_NOUNS}\b)')
_LEFT_BEHIND = re.compile(
    r"\b(?:instead of|rather than|no longer(?: use)?) ([\w .+#-]{2,40}?)(?=[,.;(]| for | as |$)"
)
_SHORT_CLAIM, _FEW_CLAIMS = 15, 8
_MOST_COMPARED = 200


def mark_amendments(placed: Sequence[PlacedBlock]) -> tuple[list[PlacedBlock], dict[int, date]]:
    """Return the blocks with the dated amendments marked, and the day of each of their lines."""
    marked: list[PlacedBlock] = []
    days: dict[int, date] = {}
    section: tuple[Block, date | None] | None = None
    quote: date | None = None
    for item in placed:
        block = item.block
        if block.kind == "heading":
            within = section if section and section[0].level < block.level else None
            day = _day(block.text) if within or _NAMES_ONE.search(block.text) else None
            opens = day or (not within and _HOLDS_SEVERAL.fullmatch(block.text))
            section = ((within or (block,))[0], day) if opens else within
        own = _labelled_day(block, listed=bool(section)) if item.part not in ("option", "status") else None
        quote = (own or quote) if block.quoted else None
        day = own or quote or (section[1] if section else None)
        is_background = item.heading and part_named(item.heading.text) in ("context", "consequence", "option")
        if day and (own or quote or not is_background) and (section or item.part != "changelog"):
            days |= dict.fromkeys(range(block.line, last_line(block) + 1), day)
            item = replace(item, part="amendment")
        marked.append(item)
    return marked, days


def _day(text: str) -> date | None:
    written = find_date(text)
    return written.days[0] if written and written.days else None


def _labelled_day(block: Block, *, listed: bool) -> date | None:
    """Return the day of a block that opens with "Update (date):", or in a list of amendments with a date."""
    if block.kind not in ("paragraph", "item"):
        return None
    label = _LABEL.match(block.text) or (_DATE_LABEL.match(block.text) if listed else None)
    if not label:
        return None
    dated = _DATE_LABEL.match(block.text, label.end())
    return _day(block.text[: dated.end() if dated else label.end()])


def without_label(text: str) -> str:
    """Return the first sentence of an amendment without the label and the date that open it."""
    if (written := find_date(text)) and _ONLY_A_LABEL.fullmatch(text.replace(written.text, "")):
        return ""
    for pattern in (_LABEL, _DATE_LABEL):
        label = pattern.match(text)
        if label and (_day(label.group()) or _day(text[label.end() : label.end() + 20])):
            text = text[label.end() :]
    return text


def with_withdrawn(claims: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims, with those marked as overturned that a later amendment plainly replaces."""
    withdrawn: set[Claim] = set()
    for new in [claim for claim in claims if claim.amended_on][:_MOST_COMPARED]:
        older = [
            claim
            for claim in claims[: 5 * _MOST_COMPARED]
            if claim.role == "decision" and (claim.amended_on or date.min) < (new.amended_on or date.min)
        ]
        withdrawn.update(_named_by(new, older, segments), _given_another_value(new, older))
    return [replace(claim, role="overturned") if claim in withdrawn else claim for claim in claims]


def _named_by(new: Claim, older: Sequence[Claim], segments: Sequence[Segment]) -> list[Claim]:
    """Return the claims that an amendment names by their number or their words, or by what they chose."""
    text = " ".join(new.text[:500].lower().replace("§", " section ").split())
    if found := _WITHDRAWS.search(text):
        part = found[found.lastindex or 0]
        if _NAMES_A_PART.match(part) and not CITATION.search(text):
            # An amendment may replace the only claim that there was.
            return claims_named(part, [*older, Claim("")], segments)
    left = _LEFT_BEHIND.search(text) if len(older) <= _FEW_CLAIMS else None
    wanted = set(terms(left[1])) if left else set()
    holding = [claim for claim in older if wanted and wanted <= set(terms(claim.text))]
    return holding if len(holding) == 1 and len(holding[0].text.split()) <= _SHORT_CLAIM else []


def _given_another_value(new: Claim, older: Sequence[Claim]) -> list[Claim]:
    """Return the short claims with one amount that an amendment repeats with another amount of that unit."""
    amounts = [token for token in tokenise(new.text[:500]) if token.kind == "amount" and token.unit]
    found = []
    for claim in older if amounts else ():
        own = [token for token in tokenise(claim.text[:500]) if token.kind == "amount"]
        alike = {token.key for token in amounts if len(own) == 1 and token.unit == own[0].unit}
        if alike and alike != {own[0].key} and len(claim.text.split()) <= _SHORT_CLAIM:
            words = set(terms(claim.text)) - set(terms(own[0].text))
            if own[0].key in alike or (words and words <= set(terms(new.text))):
                found.append(claim)
    return found if len(found) == 1 else []
