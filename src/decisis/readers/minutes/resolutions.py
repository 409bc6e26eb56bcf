"""Finds what a meeting settled, and what it expressly left open."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from decisis.readers.minutes.motions import carried_motion, was_defeated
from decisis.readers.minutes.remarks import Remark, below, is_label
from decisis.text.sentences import sentences

# The lines of one item share its list, which belongs only to the last of them.
_LINES_BEFORE_A_LIST = 50

_NUMBER = r"(?: (?:#|no\.? ?)?\d[\w./-]{0,12})?"
_ASIDE = r"(?: \([^()]++\))?"
_COLON = r"(?: ?:| [-–—]+(?= ))"
_SETTLED = (
    r"(?:(?:rough|final|key|meeting|group|team|general) )?"
    r"(?:decisions?|decided|agreed|agreements?|consensus|conclusions?|resolutions?|resolved)"
    r"(?: (?:made|taken|reached|unanimously|(?:from|in|of|at) (?:the |this |today['’]s )?(?:meeting|call)))?"
)
_UNSETTLED = (
    r"open (?:questions?|points?)|unresolved(?: questions?)?|undecided|deferred|postponed|parked|tabled"
    r"|left open|still open|no consensus|no decision|to be decided|not (?:yet )?decided"
)
_FORMAL = re.compile(
    rf"(?i:(?:be it |it was )?(?:further )?(?:resolution|resolved)){_NUMBER}{_ASIDE}{_COLON} ?"
    r"|(?:(?i:(?:now,? )?(?:therefore,? )?be it) )?(?:FURTHER )?(?:RESOLVED|Resolved(?=,? that))"
    r"(?:,? (?i:that)|,)? "
)
_MARKED = re.compile(
    rf"\W{{0,3}}(?:{_SETTLED}){_NUMBER}{_ASIDE}{_COLON} ?|\[(?:{_SETTLED})\]:? |#agreed ", re.I
)
_OPEN = re.compile(rf"\W{{0,3}}(?:{_UNSETTLED}){_NUMBER}{_COLON} ?", re.I)
_SECTION = re.compile(
    rf"[\W\d]{{0,8}}(?:(?:summary of )?{_SETTLED}(?: ?(?:/|and|&) ?(?:{_SETTLED}|outcomes?|actions?"
    rf"(?: items)?))?|decision log|what we (?:decided|agreed)|(?P<open>{_UNSETTLED}))\W{{0,3}}",
    re.I,
)
_OTHER_SECTION = re.compile(
    r"[\W\d]{0,8}(?:actions?(?: items?| points?)?|next (?:steps|meeting)|to-? ?dos?|follow[- ]?ups?"
    r"|discussion|notes?|agenda|attendees|aob|any other business|rationale|background|context"
    r"|parking lot|risks?|why|pros|cons|options|alternatives|owners?|date|status|reason|ai|topic"
    r"|proposal|proposed|question)(?::|\W{0,3}$)",
    re.I,
)
_GROUP = (
    r"(?:we|it was|everyone|all|(?:the )?(?:\w+ )?(?:team|group|board|committee|council|wg|tsc|meeting))"
    r"(?:['’]ve| have| has)?(?: (?:all|also|then|therefore|unanimously|finally))?"
)
_AGREED = re.compile(
    rf"(?:(?:after|following) [^,.]{{1,40}}, )?(?:(?:{_GROUP} )?(?:agreed|decided|resolved(?! on)"
    r"|voted(?! on))"
    r"(?: unanimously| \d+[-–]\d+)? (?:not to|to|that|on|against|we)|(?:the )?(?:consensus|decision) "
    r"(?:was|is)"
    r"(?: made)? (?:to|that)|there was (?:\w+ )?(?:consensus|agreement) (?:to|that)) ",
    re.I,
)
_NOT_AGREED = re.compile(
    r"(?:there was )?no (?:consensus|decision|agreement)(?: was)?(?: reached| made| yet)? (?:on|about"
    r"|whether) "
    rf"|{_GROUP} (?:could not|couldn['’]t|did not|didn['’]t) (?:agree|decide) (?:on|whether) ",
    re.I,
)
_EARLIER = re.compile(
    r"\b(?:last (?:week|time|month|year|meeting)|previous(?:ly| meeting)|earlier|ago)\b", re.I
)
_PROCEDURE = re.compile(
    r"\b(?:approv|accept|adopt|publish)\w* (?:[\w'’,-]+ ){0,6}?(?:(?<!\d )minutes|agenda)\b"
    r"|(?<!\d )\b(?:minutes|agenda)\b.{0,60}\b(?:approved|accepted|adopted)\b|\badjourn"
    r"|\b(?:meet again|next meeting (?:is|will)|(?:cancel|skip) (?:the )?next (?:week['’]s )?"
    r"(?:meeting|call))|\b(?:discuss|revisit|continue|take|come back to)\b.{0,30}\b(?:offline"
    r"|async\w*|on (?:the )?thread|next (?:week|time|meeting))\b",
    re.I,
)
_NOTHING = re.compile(
    r"\W*+(?:none|n/a|tb[dc]|nothing(?: was| to|\W*$)|pending|deferred|postponed|not yet|see (?:above|below)"
    r"|no (?:\w+ )?(?:decisions?|resolutions?|consensus|conclusions?|open questions))\b|[\[{<].*[\]}>]$",
    re.I,
)
_CHORE = re.compile(r"@?\w+ to (?:comment|write|post|ask|ping|check|follow|send|file|draft|review)\b")
_FAILED = r"(?:rejected|declined|withdrawn|defeated|(?:voted|turned) down|not (?:adopted|accepted|approved))"
_TURNED_DOWN = re.compile(rf"^\W{{0,3}}{_FAILED}{_COLON}|(?:[(\[]|[-–—:] ){_FAILED}\W{{0,3}}$", re.I)
_FAILURES_FOLLOW = re.compile(rf"\b{_FAILED}\b|\bdecided against\b", re.I)
# Matches the start of a decision, which tells "Use Redis" from a topic such as "Storage".
_ORDER = re.compile(r"(?:use|adopt|drop|keep|remove|deprecate|ban|require|we) (?!it\b|th|cases?\b)", re.I)
_TASK = re.compile(
    r"\[[ x]\] |@\w+ (?:to|will)\b|(?!(?:Move|Switch|Migrate|Upgrade|Stick|Agreed?|Decided?|Default|Go|Back"
    r"|Not|Revert|Update|Continue|Proceed|Commit|Return|Push|Deploy|Publish|Limit|Change|Advance|Log|Pin"
    r"|Write|Yes|No|Ok)\b)[A-Z][a-z]+ to (?!the\b|be\b|a\b)[a-z]"
)
_DECISION_COLUMN = re.compile(rf"{_SETTLED}|what was decided", re.I)
_STATUS_COLUMN = re.compile(r"status|result|state|outcome", re.I)
_NOT_LIVE = re.compile(r"\b(?:reject|fail|propos|pending|open|defer|withdr|not |tbd|draft|supersed)", re.I)


@dataclass(frozen=True, slots=True)
class Point:
    """One thing that a meeting settled, or left `open`. A `formal` one is marked as a resolution.

    A `labelled` one follows a label such as "Decided:".
    """

    text: str
    line: int
    open: bool = False
    formal: bool = False
    labelled: bool = False


def find_resolutions(remarks: Sequence[Remark]) -> tuple[list[Point], list[Point]]:
    """Return the points that the remarks settle or leave open, in the order of the file, with repeats.

    The second list has those that are labelled as decided, but are too short to stand alone.
    """
    points = [point for at in range(len(remarks)) for point in _marked(remarks, at)]
    points += _in_tables(remarks)
    # A group that minutes its resolutions formally says "we agreed" only in passing.
    if not any(point.formal for point in points):
        taken = {point.line for point in points}
        points += [point for remark in remarks if remark.line not in taken for point in _narrated(remark)]
    points = sorted(filter(has_substance, points), key=lambda point: point.line)
    short = [point for point in points if point.labelled and not point.open and not _stands_alone(point)]
    return list(filter(_stands_alone, points)), short


def _marked(remarks: Sequence[Remark], at: int) -> Iterator[Point]:
    """Yield the points that the remark at `at` marks as a section, with a label or as a carried motion."""
    remark = remarks[at]
    if remark.cells:
        return
    if section := _SECTION.fullmatch(remark.text):
        # A lone "Agreed." is somebody's answer.
        if remark.heading or remark.text[-1] not in ".!?":
            inside = below(remarks, at) if remark.heading else _below_until(remarks, at, _SECTION.fullmatch)
            yield from _listed(list(inside), open=bool(section["open"]))
    elif point := _labelled(remarks, at):
        yield point
    elif motion := carried_motion(remarks, at):
        yield Point(motion, remark.line)


def _labelled(remarks: Sequence[Remark], at: int) -> Point | None:
    """Return the point that follows a label such as "Decided:" in the remark at `at`, or None."""
    remark = remarks[at]
    for marker in (_FORMAL, _MARKED, _OPEN):
        if match := marker.match(remark.text):
            text = _completed(remark.text[match.end() :], remarks, at)
            if was_defeated(remarks, at):
                return None
            is_open = marker is _OPEN or bool(_NOT_AGREED.match(text))
            return Point(text, remark.line, is_open, formal=marker is _FORMAL, labelled=True)
    # Scribes also put the outcome at the end of the discussion's own line.
    parts = sentences(remark.text)
    for index, part in enumerate(parts[1:], 1):
        if match := _MARKED.match(part):
            return Point(" ".join(parts[index:])[match.end() :], remark.line, labelled=True)
    return None


def _completed(text: str, remarks: Sequence[Remark], at: int) -> str:
    """Return the text, joined with the list below it if it is empty or ends in a colon."""
    if text and not text.endswith((":", "--")):
        return text
    return f"{text} {'; '.join(remark.text for remark in _below_until(remarks, at, _has_label))}".strip()


def _has_label(text: str) -> bool:
    return any(marker.match(text) for marker in (_FORMAL, _MARKED, _OPEN))


def _below_until(remarks: Sequence[Remark], at: int, starts_anew: Callable[[str], object]) -> list[Remark]:
    """Return the remarks below the one at `at`, up to one of its own rank that will be read by itself."""

    def belongs(remark: Remark) -> bool:
        return bool(remark.heading or remark.cells or remark.depth > depth) or not starts_anew(remark.text)

    depth = remarks[at].depth
    return list(takewhile(belongs, below(remarks, at)))


def _count_nested(remarks: Sequence[Remark], at: int, most: int | None = None) -> int:
    """Return how many items are nested in the item at `at`, among the `most` remarks that follow it."""
    depth = remarks[at].depth
    return sum(item.depth > depth for item in islice(below(remarks, at), most)) if depth else 0


def _listed(remarks: Sequence[Remark], *, open: bool) -> Iterator[Point]:
    """Yield the outermost items of a section as points.

    Nested items give reasons and are left out, unless their parent is only a topic.
    """
    skip_to, has_items = 0, any(remark.depth or remark.cells for remark in remarks)
    for at, remark in enumerate(remarks):
        if at < skip_to or remark.cells:
            continue
        nested = bool(_count_nested(remarks, at, _LINES_BEFORE_A_LIST))
        leads = remark.heading or remark.text.endswith(":") or is_label(remark.text)
        if (leads or (nested and len(remark.text.split()) < 3)) and _FAILURES_FOLLOW.search(remark.text):
            skip_to = at + 1 + len(list(below(remarks, at)))
        elif _OTHER_SECTION.match(remark.text) or _SECTION.fullmatch(remark.text):
            if not remark.depth and not remark.heading:
                return
            if remark.heading:
                skip_to = at + 1 + len(list(below(remarks, at)))
            elif nested:
                skip_to = at + 1 + _count_nested(remarks, at)
        elif remark.heading or _is_topic(remark.text, nested):
            continue
        elif remark.depth or not has_items:
            skip_to = at + 1 + (_count_nested(remarks, at) if nested else 0)
            if not _has_label(remark.text):
                text = _completed(remark.text, remarks, at)
                if text != remark.text:  # The lines below are part of this point, and none of their own.
                    skip_to = max(skip_to, at + 1 + len(_below_until(remarks, at, _has_label)))
                if not (_TASK.match(text) or carried_motion(remarks, at) or text.startswith("Motion")):
                    yield Point(text, remark.line, open or bool(_NOT_AGREED.match(text)))


def _is_topic(text: str, has_items: bool) -> bool:
    """Return whether an item only names a subject, such as "Storage", and decides nothing."""
    return (is_label(text) or (has_items and len(text.split()) < 3)) and not _ORDER.match(text)


def _in_tables(remarks: Sequence[Remark]) -> Iterator[Point]:
    """Yield the decisions in the rows of tables, except those whose status says that they do not hold."""
    header: tuple[str, ...] = ()
    for remark in remarks:
        header = remark.cells if remark.header or not remark.cells else header
        if remark.header or not remark.cells:
            continue
        columns = list(zip(header, remark.cells, strict=False))
        if any(_STATUS_COLUMN.fullmatch(name) and _NOT_LIVE.search(cell[:20]) for name, cell in columns):
            continue
        cells = [cell for name, cell in columns if _DECISION_COLUMN.fullmatch(name)]
        if not cells and any(_DECISION_COLUMN.fullmatch(cell.rstrip(":")) for cell in remark.cells[:2]):
            cells = [max(remark.cells, key=len)]
        yield from (Point(cell, remark.line, bool(_NOT_AGREED.match(cell))) for cell in cells[:1])


def _narrated(remark: Remark) -> Iterator[Point]:
    """Yield the points that a remark tells in prose, such as "The group agreed to ..."."""
    for sentence in [] if remark.heading else sentences(remark.text):
        if _NOT_AGREED.match(sentence):
            yield Point(sentence, remark.line, open=True)
        elif _AGREED.match(sentence) and not _EARLIER.search(sentence) and not sentence.endswith(":"):
            yield Point(sentence, remark.line)


def has_substance(point: Point) -> bool:
    """Return whether a point is no procedure, chore, rejection, question or placeholder."""
    text = point.text
    if not text or _CHORE.match(text) or _TURNED_DOWN.search(text):
        return False
    if any(_PROCEDURE.search(first) for first in sentences(text[:300])[:1]):
        return False
    if point.open:
        return bool(_NOT_AGREED.match(text)) or not _NOTHING.match(text)
    return not text.endswith("?") and not _NOTHING.match(text)


def _stands_alone(point: Point) -> bool:
    """Return whether a point has words enough to be understood without the minutes around it."""
    two_will_do = not point.open and (point.formal or bool(_ORDER.match(point.text)))
    return len(point.text.split()) >= (2 if two_will_do else 3)
