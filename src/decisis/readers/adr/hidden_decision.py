"""Finds a record's decision where markup hides it, so that its context does not stand in for it unnoticed."""

import re
from collections.abc import Sequence

from decisis.readers.adr.prose import Sentence, read_sentences
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.markup.blocks import Block, ScannedFile, bounded_parts
from decisis.readers.markup.unread import Unread, holds_prose

_HEADING = re.compile(r"^[ \t]*+[#=]{1,6} ++(\S.*)", re.M)
_IN_CODE = "the decision is inside a code block; remove its fence or its indent"
_HIDDEN = "this section is inside a code block, a comment or the front matter; end that above it"


def hidden_decision(
    scanned: ScannedFile, placed: Sequence[PlacedBlock], sentences: Sequence[Sentence]
) -> list[Unread]:
    """Return the place of a decision that is written but hidden, if the record shows none."""
    if any(each.text and each.part in ("decision", "proposal") for each in sentences):
        return []
    section = [item.block for item in placed if item.part == "decision"]
    if section:
        code = (block for block in section if block.kind == "code" and holds_prose(block.text))
        return [Unread(block.line, _IN_CODE) for block in code][:1]
    # The source splits into what precedes the first heading, then each heading and the text under it.
    opening, *parts = _HEADING.split(scanned.source)
    line, seen = opening.count("\n") + 1, {block.line for block in scanned.blocks if block.kind == "heading"}
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        if line not in seen and part_named(heading) == "decision" and _is_filled_in(body):
            return [Unread(line, _HIDDEN)]
        line += body.count("\n")
    return []


def _is_filled_in(body: str) -> bool:
    """Return whether a section opens with somebody's own words, and not with a template's prompt."""
    _, opening = next(bounded_parts(1, body.strip().partition("\n\n")[0]))
    paragraph = PlacedBlock(Block("paragraph", 1, opening), "decision")
    return holds_prose(opening) and any(each.text for each in read_sentences([paragraph]))
