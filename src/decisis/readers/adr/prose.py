"""Turns blocks into sentences that can be understood alone.

A lead-in is a sentence that ends in a colon and introduces a list. It is put before each bullet that needs
it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.section_names import Part, part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.tables import with_rows_as_items
from decisis.readers.markup.blocks import Block
from decisis.records.limits import MAX_LABEL_CHARS

_URL = re.compile(r"<?(?:https?|ftp)://[^\s<>]*[^\s<>.,;:!?)\]'\"]>?")
_LEFT_BY_URL = re.compile(r" ?\((?:see|e\.g\.|cf\.?)?[ :,]{0,4}\)|:? (?=[.,;](?: |$))")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_PLACEHOLDER = re.compile(
    r"(?:(?:good|bad|neutral), because |chosen option: )?[\"“]?(?:\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>)[\"”]?"
    r"(?:, because [\[{<].*|: \{[^{}]*\}|[\W\d]*)"
    r"|\W*(?:tbd|tbc|tba|todo|n/?a|none|to be (?:decided|determined|done|written)|therefore)\W*"
    r"|\W*to be (?:filled|completed)\b[^.]{0,80}\W*"
    r"|\((?:tbd|to be (?:decided|determined|written))\b[^()]*\)\W*",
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
    r"(?:this section|(?:describe|explain|list)(?: (?:the|any|all|your|what|why|how|here|in|briefly)\b|[:,.])"
    r"|are there any|what (?:the|is|are)|if applicable)",
    re.I,
)
# How a prompt goes on after its first sentence.
_ABOUT_WRITING = re.compile(
    r"^\W*(?:it (?:should|is)|this|these|if|e\.g|for example|feel free|we will\W*$)\b|\?$"
    r"|\b(?:here|section|please|you|describe|explain|consequences)\b",
    re.I,
)
_ORDERS = re.compile(r"\b(?:must|shall|never|always)\b", re.I)
_WRITING = re.compile(
    r"\b(?:here|section|describe|explain|list(?:ed)?|stated?|written|record|consequences)\b", re.I
)
_COMMITS = re.compile(r"\b(?:we (?:will|use|chose|decided)|must|shall|never|always)\b", re.I)
_NEGATED_LEAD_IN = re.compile(
    r"\b(?:not|never|avoid|don.t|banned|forbidden|prohibited|disallowed)\b[^.,]{0,30}:$", re.I
)
_ONLY_A_LINK = re.compile(
    r"\W*(?:this (?:\w+ )?)?(?:(?:super[sc]ede|replace|amend)s|(?:is |was )?(?:super[sc]eded|replaced"
    r"|amended) by):? adr\W{0,2}\d+\W*|(?:see(?: also)?|refer to|links?|source|more (?:info|details))\W*",
    re.I,
)
_UNFINISHED_LEAD_IN = re.compile(
    r"\b(?:will|shall|must|should|to|that|is|are|be|use|uses|with|for|by|on|in|of|not|never|always):$", re.I
)
_SHORT_BULLET = 8
_SHORT_LEAD_IN = 14
_LONGEST_LEAD_IN = 40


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
    unframed: str | None = None
    """`text` as it would be without its heading, label or column, if those have changed it."""
    is_ban: bool = False
    """Whether it is listed among banned things."""
    is_aside: bool = False
    """Whether it is listed among non-goals or rejected options, which are neither wanted nor banned."""


@dataclass(frozen=True, slots=True)
class _LeadIn:
    level: int
    text: str
    part: Part
    index: int | None
    """The place of the sentence that `text` is all of, or None if it is only the end of one."""


def plain_line(text: str) -> str:
    """Return the text on one line, without URLs or a leading checkbox."""
    line = _CHECKBOX.sub("", " ".join(text.split()))
    if "://" in line:
        line = _LEFT_BY_URL.sub("", " ".join(_URL.sub("", line).split()))
    return line


def is_bare_heading(block: Block, following: Block | None) -> bool:
    """Return whether a block is a heading with nothing under it, whose own words are all that it says."""
    ends = following is None or (following.kind == "heading" and following.level <= block.level)
    return block.kind == "heading" and ends


def is_placeholder(block: Block) -> bool:
    """Return whether a block only marks a place that is still to be filled in."""
    return block.kind != "code" and bool(_PLACEHOLDER.fullmatch(block.flat))


def read_sentences(placed: Sequence[PlacedBlock]) -> list[Sentence]:
    """Return the sentences of the blocks, without headings, code and what is left of a template."""
    found: list[Sentence] = []
    leads: list[_LeadIn] = []
    for item, row in with_rows_as_items(placed):
        block = item.block
        if block.kind != "code":
            leads = [lead for lead in leads if block.kind == "item" and lead.level < block.level]
        if block.kind in ("heading", "code") or is_placeholder(block):
            continue
        lead, start = leads[-1] if leads else None, len(found)
        found += _sentences(item, lead.part if lead else item.part)
        if len(found) == start:
            continue
        if row is not None:
            first, *others = found[start:]
            found[start:] = [
                replace(first, unframed=row, is_ban=True),
                *(replace(s, unframed="") for s in others),
            ]
        elif lead and lead.text and _needs_lead_in(found[start].text, lead.text):
            joint = lead.text[:-1] if _UNFINISHED_LEAD_IN.search(lead.text) else lead.text
            found[start] = replace(found[start], text=f"{joint} {found[start].text.rstrip(',;')}")
            if lead.index is not None:
                found[lead.index] = replace(found[lead.index], text="")
        leads.append(_lead_in(found[-1], len(found) - 1))
    return [replace(s, text="") if _is_label(s.text) else s for s in found]


def as_written(sentences: Sequence[Sentence]) -> str:
    """Join the sentences into paragraphs and bullets again, without other markup."""
    parts: list[str] = []
    previous: PlacedBlock | None = None
    for sentence in (each for each in sentences if each.written):
        bullet = sentence.placed.block.kind == "item" and len(sentences) > 1
        if sentence.placed is previous:
            parts.append("" if parts[-1].endswith(("。", "！", "？")) else " ")
        else:
            parts.append("\n- " if bullet else "\n\n")
        parts.append(sentence.written)
        previous = sentence.placed
    return "".join(parts).strip()


def _sentences(item: PlacedBlock, part: Part) -> Iterator[Sentence]:
    for source in _without_prompt(item.block):
        text = plain_line(source.text)
        if re.search(r"[^\W\d_]|^(?!\d\.$)\d[\d.]+%?$", text) and not (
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
    if not brief and (negation := _NEGATED_LEAD_IN.search(last.text)):
        # The sentence is too long to repeat, but its bullets would say the opposite without its last words.
        clause = re.split("[,;] ", last.text[: negation.start()])[-1]
        words = [word for word in clause.split()[-_SHORT_BULLET:] if len(word) < _LONGEST_LEAD_IN]
        return _LeadIn(last.placed.block.level, " ".join([*words, negation.group()]), last.part, None)
    leads = brief and last.text.endswith((":", "："))
    # A paragraph's last remark on pros and cons says nothing about the list after it.
    part = last.part if leads or last.placed.block.kind == "item" else last.placed.part
    return _LeadIn(last.placed.block.level, last.text if leads else "", part, index)


def _needs_lead_in(text: str, lead: str) -> bool:
    if _NEGATED_LEAD_IN.search(lead):
        return True  # Without "We will not:", a bullet of any length says the opposite.
    if text[0].islower() and _UNFINISHED_LEAD_IN.search(lead):
        return True
    return len(text.split()) <= _SHORT_BULLET and len(lead.split()) <= _SHORT_LEAD_IN


def _is_label(text: str) -> bool:
    return text.endswith(":") and len(text.split()) <= 3


def _without_prompt(block: Block) -> list[Block]:
    """Return a block's sentences, less a template's prompt. What was written right after it stays."""
    sentences = block.sentences()
    if _PROMPT.match(block.flat):
        return [each for each in sentences[1:] if _is_own(each.flat)]
    if block.quoted and _QUOTED_PROMPT.match(block.flat):
        return [each for each in sentences if _COMMITS.search(each.flat) and _is_own(each.flat)]
    return sentences


def _is_own(sentence: str) -> bool:
    """Return whether a sentence beside a prompt is the author's, and not more advice on what to write."""
    if _PROMPT.match(sentence):
        return False
    return not _ABOUT_WRITING.search(sentence) or bool(
        _ORDERS.search(sentence) and not _WRITING.search(sentence)
    )
