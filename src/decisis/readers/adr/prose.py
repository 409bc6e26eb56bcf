"""Turns blocks into sentences that can be understood alone.

A lead-in is a sentence that ends in a colon and introduces a list. It is put before each bullet that needs
it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.sections import Part, PlacedBlock, part_named
from decisis.readers.markup.blocks import CELL, Block
from decisis.records.limits import MAX_LABEL_CHARS

_URL = re.compile(r"<?(?:https?|ftp)://[^\s<>]*[^\s<>.,;:!?)\]'\"]>?")
_LEFT_BY_URL = re.compile(r" ?\((?:see|e\.g\.|cf\.?)?[ :,]{0,4}\)|:? (?=[.,;](?: |$))")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_PLACEHOLDER = re.compile(
    r"(?:(?:good|bad|neutral), because |chosen option: )?[\"“]?(?:\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>)[\"”]?"
    r"(?:, because [\[{<].*|: \{[^{}]*\}|[\W\d]*)"
    r"|\W*(?:tbd|tbc|tba|todo|n/?a|none|to be (?:decided|determined|done|written)|therefore)\W*",
    re.I,
)
# The prompts of the common templates, left in by people who wrote below them.
_PROMPT = re.compile(
    r"this section (?:should|must|contains|describes|explains|records|does not need|is optional)\b"
    r"|what (?:is the (?:issue|change) that we|becomes easier or more difficult)"
    r"|the (?:issue motivating this decision|change that we.re proposing)"
    r"|describe (?:the context|here|the decision|our response)|this is an optional element",
    re.I,
)
_QUOTED_PROMPT = re.compile(
    r"(?:this section|describe|explain|list|are there any|what (?:the|is|are)|if applicable)\b", re.I
)
_ONLY_A_LINK = re.compile(
    r"(?:this (?:\w+ )?)?(?:(?:super[sc]ede|replace|amend)s|(?:is |was )?(?:super[sc]eded|replaced"
    r"|amended) by):? adr\W{0,2}\d+\W*|(?:see(?: also)?|refer to|links?|source|more (?:info|details))\W*",
    re.I,
)
_UNFINISHED_LEAD_IN = re.compile(
    r"\b(?:will|shall|must|should|to|that|is|are|be|use|uses|with|for|by|on|in|of|not|never|always):$", re.I
)
_SHORT_BULLET = 8
_SHORT_LEAD_IN = 14
_LONGEST_LEAD_IN = 40
_LONGEST_COLUMN_NAME = 100


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a file, with the block and the part of the record that it comes from.

    `text` can be understood alone: it includes the lead-in, if it needs one. It is empty for a bare label,
    and for a lead-in that was moved to its bullets. `written` is the sentence as the file has it, less
    markup.
    """

    text: str
    written: str
    source: Block
    placed: PlacedBlock
    part: Part


@dataclass(frozen=True, slots=True)
class _LeadIn:
    level: int
    text: str
    part: Part
    index: int


def plain_line(text: str) -> str:
    """Return the text on one line, without URLs or a leading checkbox."""
    line = _CHECKBOX.sub("", " ".join(text.split()))
    if "://" in line:
        line = _LEFT_BY_URL.sub("", " ".join(_URL.sub("", line).split()))
    return line


def read_sentences(placed: Sequence[PlacedBlock]) -> list[Sentence]:
    """Return the sentences of the blocks, without headings, code and what is left of a template."""
    found: list[Sentence] = []
    leads: list[_LeadIn] = []
    for item in _with_rows_as_prose(placed):
        block = item.block
        if block.kind != "code":
            leads = [lead for lead in leads if block.kind == "item" and lead.level < block.level]
        if block.kind in ("heading", "code") or _is_boilerplate(block):
            continue
        lead, start = leads[-1] if leads else None, len(found)
        found += _sentences(item, lead.part if lead else item.part)
        if len(found) == start:
            continue
        if lead and lead.text and _needs_lead_in(found[start].text, lead.text):
            joint = lead.text[:-1] if _UNFINISHED_LEAD_IN.search(lead.text) else lead.text
            found[start] = replace(found[start], text=f"{joint} {found[start].text.rstrip(',;')}")
            found[lead.index] = replace(found[lead.index], text="")
        leads.append(_lead_in(found[-1], len(found) - 1))
    return [replace(s, text="") if _is_label(s.text) else s for s in found]


def as_written(sentences: Sequence[Sentence]) -> str:
    """Join the sentences into paragraphs and bullets again, without other markup."""
    parts: list[str] = []
    previous: PlacedBlock | None = None
    for sentence in sentences:
        bullet = sentence.placed.block.kind == "item" and len(sentences) > 1
        if sentence.placed is previous:
            parts.append("" if parts[-1].endswith(("。", "！", "？")) else " ")
        else:
            parts.append("\n- " if bullet else "\n\n")
        parts.append(sentence.written)
        previous = sentence.placed
    return "".join(parts).strip()


def _sentences(item: PlacedBlock, part: Part) -> Iterator[Sentence]:
    for source in item.block.sentences():
        text = plain_line(source.text)
        if re.search(r"[^\W\d_]|^\d[\d.]+%?$", text) and not (
            _PLACEHOLDER.fullmatch(text) or _ONLY_A_LINK.fullmatch(text)
        ):
            yield Sentence(text, text, source, item, _part_of_sentence(text, part))


def _part_of_sentence(text: str, part: Part) -> Part:
    """Return the part that a sentence belongs to. Pros and cons are no decision, even without a heading."""
    argues = re.match(
        r"(?i)(?:good|bad|neutral),? because|(?:pros?|cons?|(?:dis)?advantages?|downsides?)(?::|$)", text
    )
    if argues and part in ("decision", "proposal", "body"):
        return "consequence"
    if part == "decision" and text.endswith(":") and part_named(text) == "option":
        return "option"
    return part


def _lead_in(last: Sentence, index: int) -> _LeadIn:
    """Return what a block's last sentence passes on to a list below: its part, and its text if a lead-in."""
    brief = len(last.text) <= MAX_LABEL_CHARS and len(last.text.split()) <= _LONGEST_LEAD_IN
    leads = brief and last.text.endswith((":", "："))
    # A paragraph's last remark on pros and cons says nothing about the list after it.
    part = last.part if leads or last.placed.block.kind == "item" else last.placed.part
    return _LeadIn(last.placed.block.level, last.text if leads else "", part, index)


def _needs_lead_in(text: str, lead: str) -> bool:
    if re.search(r"(?i)\b(?:not|never|avoid|don.t)\b[^.,]{0,30}:$", lead):
        return True  # Without "We will not:", a bullet of any length says the opposite.
    if text[0].islower() and _UNFINISHED_LEAD_IN.search(lead):
        return True
    return len(text.split()) <= _SHORT_BULLET and len(lead.split()) <= _SHORT_LEAD_IN


def _is_label(text: str) -> bool:
    return text.endswith(":") and len(text.split()) <= 3


def _is_boilerplate(block: Block) -> bool:
    text = block.flat
    return bool(
        _PLACEHOLDER.fullmatch(text) or _PROMPT.match(text) or (block.quoted and _QUOTED_PROMPT.match(text))
    )


def _with_rows_as_prose(placed: Sequence[PlacedBlock]) -> Iterator[PlacedBlock]:
    """Yield the blocks, with each table row as a bullet that names its columns."""
    columns: list[str] = []
    for item in placed:
        if item.block.kind != "row":
            columns = []
            yield item
            continue
        first, *cells = (" ".join(cell.split()) for cell in item.block.text.split(CELL))
        if not item.block.level:
            # A long name is dropped, because each row repeats the names.
            columns = [cell if len(cell) <= _LONGEST_COLUMN_NAME else "" for cell in cells]
            continue
        names = columns if len(columns) == len(cells) > 1 else [""] * len(cells)
        values = "; ".join(f"{name} {cell}".strip() for name, cell in zip(names, cells, strict=True) if cell)
        yield replace(item, block=Block("item", item.block.line, ": ".join(filter(None, (first, values))), 1))
