"""Tells which part of a record each block belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from decisis.readers.adr.section_names import Part, part_named
from decisis.readers.markup.blocks import Block
from decisis.readers.status_words import is_bare_status

_LABEL = re.compile(r"^([^\W\d][\w ]{1,40})(?:[:：]|$)", re.M)
_LABELS_A_SECTION = re.compile(
    r"decision(?: outcome)?|context|consequences|(?:considered )?(?:options|alternatives)", re.I
)
_LABELLED_PARTS = ("decision", "context", "consequence", "tradeoffs", "option", "status", "metadata")
_ASIDE = re.compile(
    r"notes?|examples?|results?|resolution|outcome|issue|title|constraints|requirements", re.I
)
_RELATION = re.compile(r"(?:partly |partially )?(?:super[sc]ed|amend)e?[sd]\b", re.I)
MARKED_CHOSEN = re.compile(r"[(\[–—-] ?(?:chosen|selected|accepted|preferred)\b", re.I)
_TURNED_DOWN = re.compile(r"[(\[–—-] ?(?:rejected|not chosen|discarded)\b", re.I)
_ALSO_A_SUBJECT = re.compile(r"[\W\d]*+(?:resources|sources|links|history|revisions)\W*", re.I)
_CITES = re.compile(r"://|\d{4}|\badr\b|\.md\b", re.I)
_LIST_LABEL_PARTS = ("tradeoffs", "option", "consequence", "references", "changelog", "status")
# The level of a label that acts as a heading, which ranks below every real heading.
_LABEL_LEVEL = 9


@dataclass(frozen=True, slots=True)
class PlacedBlock:
    """A block, with its part of the record and the innermost heading at or above it."""

    block: Block
    part: Part
    heading: Block | None = None
    section: Block | None = None
    """The outermost heading at or above it, but for the title."""


def split_title(blocks: Sequence[Block]) -> tuple[Block | None, list[Block]]:
    """Return the heading that is the record's title, if it has one, and all the other blocks."""
    headings = [block for block in blocks if block.kind == "heading"]
    first = headings[0] if headings else None
    if not first or first.level > min(heading.level for heading in headings):
        return None, list(blocks)
    alone = len(headings) > 1 and all(heading.level > first.level for heading in headings[1:])
    part = part_named(first.text)
    if (
        part
        and not (alone and part != "decision")
        and (first.level > 1 or part in ("status", "context", "decision"))
    ):
        return None, list(blocks)
    if first.level > 1 and blocks.index(first) > 2:
        return None, list(blocks)
    return first, [block for block in blocks if block is not first]


def place_blocks(blocks: Sequence[Block]) -> list[PlacedBlock]:
    """Return each block with the part of the record that it belongs to, by the headings above it."""
    placed: list[PlacedBlock] = []
    stack: list[PlacedBlock] = []
    headed = any(block.kind == "heading" and part_named(block.text) == "decision" for block in blocks)
    blocks = list(_with_implied_headings(blocks, labels=not headed and not _labels_are_remarks(blocks)))
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == "heading":
            while stack and stack[-1].block.level >= block.level:
                stack.pop()
            part = _part_under(stack[-1].part if stack else None, block)
            if part == "decision" and not stack and _reports_on_it(block, placed):
                part = "consequence"
            # Inside another section, "Status" is more often an API's than the record's.
            if part == "status" and stack and not (following and is_bare_status(following.text)):
                part = stack[-1].part
            if stack and stack[-1].part in ("decision", "proposal") and _is_a_subject(block, following):
                part = stack[-1].part
            stack.append(PlacedBlock(block, part, block))
        elif stack and _ends_labelled_list(stack[-1], placed[-1].block, block):
            stack.pop()
        placed.append(
            PlacedBlock(block, stack[-1].part, stack[-1].block, stack[0].block)
            if stack
            else PlacedBlock(block, "header")
        )
    return placed


def _labels_are_remarks(blocks: Sequence[Block]) -> bool:
    """Return whether a record has a proposal, and says "Decision:" only in passing, as in its history."""
    stack: list[tuple[int, Part | None]] = []
    has_proposal, places = False, set[Part | None]()
    for block in blocks:
        if block.kind == "heading":
            stack = [
                *(each for each in stack if each[0] < block.level),
                (block.level, part_named(block.text)),
            ]
            has_proposal = has_proposal or stack[0][1] == "proposal"
        elif any(part_named(label[1]) == "decision" for label in labels_in(block)):
            places.add(stack[0][1] if stack else "header")
    return has_proposal and bool(places) and places <= {None, "changelog", "references"}


def _reports_on_it(heading: Block, placed: Sequence[PlacedBlock]) -> bool:
    """Return whether a heading such as "Outcome" follows the decision, and so tells what came of it."""
    return heading.flat.lower() == "outcome" and any(item.part == "decision" for item in placed)


def _is_a_subject(heading: Block, following: Block | None) -> bool:
    """Return whether a heading such as "Resources" names what is decided on, and not a list of references."""
    cites = not following or following.anchors or _CITES.search(following.text)
    return not cites and bool(_ALSO_A_SUBJECT.fullmatch(heading.text))


def _ends_labelled_list(section: PlacedBlock, previous: Block, block: Block) -> bool:
    """Return whether a block ends the section of a label such as "Pros:", which covers only its list."""
    return section.block.level > _LABEL_LEVEL and previous.kind != "heading" and block.kind == "paragraph"


def _part_under(parent: Part | None, heading: Block) -> Part:
    """Return the part that a heading opens, given the part of the section around it."""
    if not heading.text:
        return "header"
    part = part_named(heading.text)
    if parent == "changelog" and part != "decision":
        return parent
    if parent != "decision" and "option" in (parent, part) and MARKED_CHOSEN.search(heading.text):
        return "proposal"
    if parent == "option" and part not in ("decision", "references"):
        return parent
    if parent in ("decision", "proposal"):
        if _TURNED_DOWN.search(heading.text):
            return "option"
        if part in ("proposal", "summary", "metadata") or MARKED_CHOSEN.search(heading.text):
            return parent
    if part == "tradeoffs":
        return "option" if parent == "body" else "consequence"
    if parent == "consequence" and part in ("proposal", "summary", "context"):
        return parent
    return part or (parent if parent not in (None, "metadata") and parent else "body")


def _with_implied_headings(blocks: Sequence[Block], *, labels: bool) -> Iterator[Block]:
    """Yield the blocks, with "## Decision: use X" split in two, and labels turned into headings.

    With `labels`, a line that opens with "Context:" or the like starts a section. In a record that is laid
    out by labels, so does a bullet, and so does any other name of a part.
    """
    is_labelled = labels and _is_laid_out_by_labels(blocks)
    in_bullet = False
    for block in blocks:
        label = _LABEL.match(block.text)
        part = part_named(label[1]) if label else None
        sections = _section_labels(block, any_part=is_labelled) if labels else []
        in_bullet = block.kind == "item" and (in_bullet if block.level > 1 else bool(sections))
        if label and block.kind == "heading" and part in ("decision", "status", "metadata"):
            yield from _labelled(block, label.end(), block.level)
        elif label and block.kind == "heading" and part and not part_named(block.text):
            yield block.cut(0, label.end())
        elif sections:
            yield from _split_at_labels(block, sections)
        elif (
            label
            and block.kind == "paragraph"
            and label.end() == len(block.text)
            and part in _LIST_LABEL_PARTS
        ):
            yield replace(block, kind="heading", level=_LABEL_LEVEL + 1)
        else:
            yield replace(block, level=block.level - 1) if in_bullet else block


def labels_in(block: Block) -> list[re.Match[str]]:
    """Return the labels, such as "Decision:", that open the lines of a paragraph or of an outer bullet."""
    if block.kind not in ("paragraph", "item") or block.level > 1:
        return []
    return [label for label in _LABEL.finditer(block.text) if not label[1][0].islower()]


def _is_laid_out_by_labels(blocks: Sequence[Block]) -> bool:
    """Return whether labels give a record its parts: one of them is "Decision:", or it has no headings."""
    if not any(block.kind == "heading" for block in blocks):
        return True
    return any(part_named(label[1]) == "decision" for block in blocks for label in labels_in(block))


def _section_labels(block: Block, *, any_part: bool) -> list[re.Match[str]]:
    if any_part:
        # "Note:" and "Example:" belong to the text around them, and a word alone on its line may be wrapped.
        labels = (each for each in labels_in(block) if not _ASIDE.fullmatch(each[1]))
        named = (each for each in labels if each.group() != each[1] or not each.start())
        return [each for each in named if part_named(each[1]) in _LABELLED_PARTS or _RELATION.match(each[1])]
    labels = (each for each in labels_in(block) if block.kind == "paragraph")
    return [label for label in labels if _LABELS_A_SECTION.fullmatch(label[1].strip())]


def _split_at_labels(block: Block, labels: Sequence[re.Match[str]]) -> Iterator[Block]:
    if labels[0].start():
        yield block.cut(0, labels[0].start())
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), None], strict=True):
        labelled = block.cut(label.start(), end)
        if part_named(label[1]) in ("status", "metadata", None) and label.group() != label[1]:
            # A field keeps its name, and only needs a place in which fields are looked for.
            yield Block("heading", labelled.line, "", _LABEL_LEVEL)
            yield labelled
        else:
            yield from _labelled(labelled, len(label.group()), _LABEL_LEVEL)


def _labelled(block: Block, length: int, level: int) -> Iterator[Block]:
    """Yield the first `length` characters of a block as a heading, and the rest as a paragraph."""
    yield replace(block.cut(0, length), kind="heading", level=level)
    if (rest := block.cut(length)).text:
        yield replace(rest, kind="paragraph", level=0)
