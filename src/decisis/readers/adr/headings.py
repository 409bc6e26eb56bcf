"""Finds the headings that state a point of the decision, and do not merely name a topic."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from decisis.readers.adr.prose import is_bare_heading
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.labels import BANS, scope_of, stance_of
from decisis.readers.frames.wording import quoted, shape_of
from decisis.readers.markup.blocks import Block
from decisis.text.dates import find_date
from decisis.text.words import terms

_LEANS_ON_ITS_HEADING = re.compile(r"(?:It|Its|They)\b")
_IDENTIFIER = re.compile(r"\b[a-z]+_[a-z_]+\b")
_NUMBERING = re.compile(r"(?:(?:Decision |[A-Z]{1,2}-?)?\d+[a-z]?(?:(?:\.\d+)+\.?|[.):]| [–—-]) )?")
_ASKS = re.compile(r"[\W\d]*(?:why|how|what|when|where|which|options?)\b|.*\?$", re.I)
_VERB = re.compile(
    r"(?:(?!(?:that|which|where|when|how|what|why|to) )\S+ ){1,6}"
    r"(?:is|are|has|have|can|cannot|will|must|shall|should|may|never|always|do(?:es)? not"
    r"|(?:get|stay|become|remain|live|own|keep|belong|replace|move|come)s?|go(?:es)?|uses|runs)"
    r" (?!of |and )\S"
    r"|we \w+ \S",
    re.I,
)
# "Store tokens in cookies" is an order, whereas "Cache key layout" is a topic.
_HAS_AN_OBJECT = re.compile(
    r"\w+ (?:\S+ )*?(?:an?|the|every|each|all|in|on|to|as|with|through) |Use (?![Cc]ase)"
)
_SHORTEST_POINT = 3


def with_headings_as_prose(placed: Sequence[PlacedBlock]) -> Iterator[PlacedBlock]:
    """Yield the blocks, and once more as a paragraph each heading that states a point of the decision."""
    above: list[Block] = []
    for item, following in zip_longest(placed, (each.block for each in placed[1:])):
        yield item
        if item.block.kind == "heading":
            above = [each for each in above if each.level < item.block.level]
            if point := _point_in(item, following):
                yield replace(item, block=replace(_with_ban(point, above), kind="paragraph", level=0))
            above.append(item.block)


def _point_in(item: PlacedBlock, following: Block | None) -> Block | None:
    """Return the words of a heading that belong to the decision, or None if it only names a topic."""
    heading = item.block
    bare = item.part == "decision" and is_bare_heading(heading, following)
    dates = item.part == "amendment" and find_date(heading.text)
    if (bare or dates) and len(heading.text.split()) > 1 and not part_named(heading.text):
        return heading
    if item.part != "decision" or heading.struck or _ASKS.match(heading.flat):
        return None
    point = heading.cut(numbering.end() if (numbering := _NUMBERING.match(heading.text)) else 0)
    return point if _is_a_statement(point.flat) or _is_needed(heading, following) else None


def _is_a_statement(text: str) -> bool:
    """Return whether a heading is a sentence or an order, and no label for what stands below it."""
    if part_named(text) or stance_of(text) or scope_of(text) or _ASKS.match(text):
        return False
    shape = shape_of(text)
    is_order = shape == "order" and bool(_HAS_AN_OBJECT.match(text))
    return is_order or bool(_VERB.match(text)) or (shape in ("negated", "advice") and " " in text)


def _is_needed(heading: Block, following: Block | None) -> bool:
    """Return whether the text under a heading, such as "A nullable column.", has no subject without it."""
    if not following or following.kind != "paragraph":
        return False
    words = {term for term in terms(heading.flat) if not term.isdigit()}
    is_missing = len(words) >= _SHORTEST_POINT and 2 * len(words & set(terms(following.text))) < len(words)
    names = _IDENTIFIER.findall(heading.flat) if following.text.startswith(("A ", "An ")) else []
    leans = _LEANS_ON_ITS_HEADING.match(following.text) or any(name not in following.text for name in names)
    return is_missing and bool(leans)


def _with_ban(point: Block, above: Sequence[Block]) -> Block:
    """Return a point after the heading, such as "Never", without which it would say the opposite."""
    for heading in reversed(above):
        if stance := stance_of(heading.flat):
            is_banned = stance.kind in (*BANS, "unsure") and shape_of(point.flat) != "negated"
            return replace(point, text=quoted(heading.flat, point.text), anchors=()) if is_banned else point
    return point
