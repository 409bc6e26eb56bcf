"""Reads the resolutions that a file of meeting notes records, each with its date."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from decisis.readers.decoding import Unreadable
from decisis.readers.file_names import markup_of, saved_as, words_of
from decisis.readers.markup.blocks import ScannedFile, bounded_parts
from decisis.readers.markup.saved import scan_saved, shown_text
from decisis.readers.markup.unread import Unread, described
from decisis.readers.minutes.recognise import is_minutes
from decisis.readers.minutes.remarks import Remark, as_markdown, read_remarks
from decisis.readers.minutes.resolutions import find_resolutions
from decisis.readers.statements import make_statement
from decisis.records.documents import Statement
from decisis.text.dates import WrittenDate, find_date

_DATE_FIELD = re.compile(r"(?:(?:meeting )?date(?: ?(?:and|&|/) ?time)?|when|held(?: on)?)\b", re.I)
_OTHER_DAY = re.compile(
    r"\b(?:next|last|previous|prior|due|by|until|deadline|updated|approv\w+|release|launch|from|for)\b", re.I
)
_OPENING_LINES = 12
_TOO_SHORT = "this decision is too short to stand alone, and was left out; write it as a sentence"


@dataclass(frozen=True, slots=True)
class Minutes:
    """What one set of minutes or one chat holds: its resolutions, its text and the day of the meeting."""

    statements: list[Statement]
    text: str  # The whole file, with secrets masked.
    held_on: date | None
    why_empty: str = "these meeting notes mark no resolution"  # What to say if there are no statements.


class _Meeting(NamedTuple):
    line: int
    held: WrittenDate


def read_minutes(path: Path, ref: str, *, named: bool = False) -> Minutes | None:
    """Return the resolutions in a file, each once, or None if it is not meeting notes.

    `named` means that the user named the file, so less evidence is needed. Raises Unreadable.
    """
    text = shown_text(path, ref)
    if not text.strip() or not is_minutes(text, path, named=named):
        return None
    scanned = _scanned(text, path, ref)
    remarks = read_remarks(scanned.blocks)
    held = _meeting_date(scanned, remarks, path)
    meetings = _meetings(remarks)
    found: dict[tuple[object, ...], Statement] = {}
    points, short = find_resolutions(remarks)
    unread = [*scanned.unread, *(Unread(point.line, _TOO_SHORT) for point in short)]
    for point in points:
        begun = bisect_right(meetings, point.line, key=lambda meeting: meeting.line)
        when = meetings[begun - 1].held if begun else held
        day = when.day if when else None
        warnings = (f"{ref}: {when.doubt}",) if when and not day else ()
        # A resolution that is too long for one statement becomes several.
        for _, part in bounded_parts(point.line, point.text):
            statement = make_statement(part, source=ref, decided_on=day, open=point.open)
            found.setdefault((day, *words_of(part)), replace(statement, line=point.line, warnings=warnings))
    if scanned.unread and not found:
        raise Unreadable(ref, described(scanned.unread)[0])
    missed = tuple(f"{ref}: {place}" for place in described(unread))
    statements = [replace(each, warnings=(*each.warnings, *missed)) for each in found.values()]
    return Minutes(statements, text, held.day if held else None)


def _scanned(text: str, path: Path, ref: str) -> ScannedFile:
    # The parsers take longer to import than most commands take to run.
    from decisis.readers.markup.scan import scan_text

    if saved_as(path.name):
        return scan_saved(path, ref)
    return scan_text(text if markup_of(path.name) else as_markdown(text), path.name, ref)


def _meeting_date(scanned: ScannedFile, remarks: Sequence[Remark], path: Path) -> WrittenDate | None:
    """Return the date of the meeting, from the most reliable place that gives one.

    If that date can be read in two ways, another place that gives one of the two settles it.
    """
    opening = [remark.text for remark in remarks[:_OPENING_LINES]]
    places = [
        *(text for text in opening if _DATE_FIELD.match(text)),
        *(field.value.text for field in scanned.fields if _DATE_FIELD.fullmatch(field.name)),
        *(field.value.text for field in scanned.fields if field.name == "title"),
        *opening[:1],
        path.name,
        "/".join(path.absolute().parts[-3:]),
        *(text for text in opening[1:] if _is_dateline(text) or "called to order" in text),
    ]
    dates = [spelling for place in places if (spelling := find_date(place)) and spelling.whole]
    if not dates or dates[0].day:
        return dates[0] if dates else None
    return next((spelling for spelling in dates if spelling.day in dates[0].days), dates[0])


def _is_dateline(text: str) -> bool:
    """Return whether a date on this line would be the meeting's own, and not a deadline or the like."""
    return len(text) < 80 and not _OTHER_DAY.search(text)


def _meetings(remarks: Sequence[Remark]) -> list[_Meeting]:
    """Return where each meeting starts in a file of several, or nothing if it holds only one date."""
    starts = []
    for remark in remarks:
        spelling = find_date(remark.text) if _is_dateline(remark.text) and not remark.depth else None
        if not (spelling and spelling.whole):
            continue
        rest = remark.text.replace(spelling.text, "")
        alone = not words_of(_DATE_FIELD.sub("", rest))
        if alone or (remark.heading and (len(words_of(rest)) < 4 or "meeting" in rest.lower())):
            starts.append(_Meeting(remark.line, spelling))
    return starts if len({meeting.held.days for meeting in starts}) > 1 else []
