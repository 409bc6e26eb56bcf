"""Finds what a record decides: its text, its claims, and whether it still stands."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from decisis.readers.adr.amendments import without_label
from decisis.readers.adr.figures import with_figures_named
from decisis.readers.adr.headings import with_headings_as_prose
from decisis.readers.adr.metadata import Status
from decisis.readers.adr.prose import Sentence, is_placeholder
from decisis.readers.adr.section_names import Part, holds_the_design
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.apply import framed_sentences
from decisis.records.documents import Claim, FileStatus, RecordLink, Role

_DECIDES = re.compile(
    r"\bwe(?: will|['’]ll| shall| have decided| decided?| chose| choose| agreed?| are going to)\b", re.I
)
_ADOPTS = re.compile(
    r"\bas (?:recommended|proposed)\b|^\W*(?:accepted|approved|adopted)[\W\d]*$"
    r"|\b(?:accept|adopt|approve|follow)\w* the (?:above )?(?:recommendation|proposal)(?: above)?\W*$"
    r"|\b(?:recommendation|proposal) (?:above )?(?:is|was) (?:accepted|adopted|approved)\b",
    re.I,
)
_DEPARTS = re.compile(r"\b(?:not|never|but|except|instead|rather|reject\w*|declin\w*)\b|n['’]t\b", re.I)
_WORKING = re.compile(r"\bworking decisions?\b", re.I)
_PARTS_WITHOUT_CLAIMS: tuple[Part, ...] = ("status", "metadata", "changelog", "references")
_ROLES: dict[Part, Role] = {"consequence": "consequence", "option": "option"}


def sentences_in(placed: Sequence[PlacedBlock]) -> list[Sentence]:
    """Return the sentences of a record that can be claims."""
    sentences = framed_sentences(list(with_figures_named(with_headings_as_prose(placed))))
    return [sentence for sentence in sentences if sentence.part not in _PARTS_WITHOUT_CLAIMS]


def decision_in(
    sentences: Sequence[Sentence], placed: Sequence[PlacedBlock]
) -> tuple[list[Sentence], list[Sentence]]:
    """Return the sentences that bind the team, and those of them that make the record's text.

    A list of banned things binds wherever it stands, unless it is background or belongs to an option.
    So does a dated amendment.
    """
    decided, opening = _stated(sentences, is_open=_is_left_open(placed))
    known = set(map(id, decided))
    bans = [s for s in sentences if s.is_ban and s.part in ("body", "consequence") and id(s) not in known]
    amendments = [s for s in sentences if s.part == "amendment"]
    return [*decided, *bans, *amendments], [*opening, *bans, *amendments]


def _is_left_open(placed: Sequence[PlacedBlock]) -> bool:
    """Return whether the decision section holds only a placeholder, such as "TBD"."""
    blocks = [item.block for item in placed if item.part == "decision" and item.block.kind != "heading"]
    return bool(blocks) and all(map(is_placeholder, blocks))


def _stated(sentences: Sequence[Sentence], *, is_open: bool) -> tuple[list[Sentence], list[Sentence]]:
    """Return the sentences of the section that comes closest to a decision, and those that open it.

    If the decision `is_open`, the record's background does not stand in for it.
    """

    def within(*parts: Part) -> list[Sentence]:
        found = [sentence for sentence in sentences if sentence.part in parts]
        return found if any(sentence.text for sentence in found) else []

    if decided := within("decision"):
        if _adopts_the_proposal(decided):
            return within("decision", "proposal"), within("decision", "proposal")
        # A working decision is a summary, which the sections on its design spell out.
        if any(each.placed.heading and _WORKING.search(each.placed.heading.text) for each in decided):
            return list(filter(_spells_out, within("decision", "proposal", "body"))), decided
        return decided, decided
    if proposed := within("proposal"):
        return within("proposal", "summary"), proposed
    if body := within("summary", "body") if is_open else within("summary", "body", "header"):
        return body, within("summary") or body
    said = [sentence for sentence in within("context", "consequence") if _DECIDES.search(sentence.text)]
    rest = said if said or is_open else within("context") or within("consequence", "option")
    return rest, rest


def _spells_out(sentence: Sentence) -> bool:
    """Return whether a sentence is in the decision or the proposal, or in a section on the design."""
    section = sentence.placed.section
    return sentence.part != "body" or bool(section and holds_the_design(section.text))


def _adopts_the_proposal(decided: Sequence[Sentence]) -> bool:
    """Return whether a decision opens by accepting what the record recommends, as it stands."""
    first = next(each.text for each in decided if each.text)
    return bool(_ADOPTS.search(first)) and not _DEPARTS.search(first)


def claims_of(
    sentences: Sequence[Sentence], decided: Sequence[Sentence], amended_on: Mapping[int, date]
) -> list[Claim]:
    """Return a claim for each sentence, with the role that its place gives it.

    `amended_on` gives the day of each line that an amendment has added.
    """
    stated = [sentence for sentence in decided if sentence.text and not sentence.text.endswith("?")]
    binding = {id(sentence) for sentence in stated or decided}
    claims = []
    for each in (sentence for sentence in sentences if sentence.text):
        line, role = each.source.line, "decision" if id(each) in binding else _ROLES.get(each.part, "context")
        day = amended_on.get(line) if each.part == "amendment" else None
        text = without_label(each.text) if day else each.text
        if text:
            claims.append(Claim(text, line, role, each.unframed if text == each.text else each.text, day))
    return claims


def final_status(status: Status, links: Sequence[RecordLink]) -> FileStatus:
    """Return the stated status, or else `superseded` if a successor is named, or else `live`.

    A stated status is kept even beside a successor, so that it can be reported as outdated. A record that is
    superseded only in part stays live.
    """
    named = any(
        link.relation == "superseded_by" and (link.target or link.number is not None) for link in links
    )
    lines = {field.value.line for field in status.fields}
    limited = any(
        link.relation in ("amended_by", "partly_superseded_by") and link.line in lines for link in links
    )
    if status.value == "superseded" and limited and not named:
        return "live"
    return status.value or ("superseded" if named else "live")
