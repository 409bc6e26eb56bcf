"""Writes a status and a date in the words and the spelling that a folder's records use."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from decisis.decisions.export.adr.samples import RECENT, Sample, commonest
from decisis.readers.adr.metadata import STATUS, read_date
from decisis.readers.markup.blocks import Field
from decisis.readers.status_words import is_status_word, status_in
from decisis.records.documents import FileStatus
from decisis.text.dates import find_date

_PLAIN: dict[FileStatus, str] = {
    "live": "Accepted",
    "proposed": "Proposed",
    "rejected": "Rejected",
    "retired": "Deprecated",
    "superseded": "Superseded",
}
# These claim more than the ledger knows: that the work was done, or why it stopped.
_SAYS_MORE = re.compile(
    r"implemented|done|complete|amended|updated|revision|provisional|migrated|reverted|hold|paused|deferred",
    re.I,
)
_BADGE = re.compile(r"!\[([\w ]+)\]\(https://img\.shields\.io/badge/[\w%.-]+\)")
_EMOJI = r"[\u2190-\u2bff\ufe0f\U0001f300-\U0001faff]+ *"
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
_ISO = "{y}-{m:02}-{d:02}"
# Day and month in figures before the year are left out, unless dotted: they can be read two ways.
_SPELLINGS = (
    _ISO, "{y}/{m:02}/{d:02}", "{y}.{m:02}.{d:02}", "{d:02}.{m:02}.{y}", "{d}.{m}.{y}", "{y}年{m}月{d}日",
    *(
        form.replace("M", month).replace("D", day)
        for month in ("{month}", "{month:.3}")
        for day in ("{d}", "{d:02}", "{d}{th}")
        for form in ("M D, {y}", "M D {y}", "D M {y}", "D M, {y}", "D-M-{y}", "{y}-M-D")
    ),
)  # fmt: skip


def status_words(samples: Sequence[Sample], status: FileStatus) -> tuple[str, str]:
    """Return the folder's word for the status: bare, and with its emoji, emphasis or badge."""
    stated = list(filter(None, map(_stated, samples)))
    alike = [(w, shown) for w, shown in stated if status_in(w) == status and not _SAYS_MORE.search(w)]
    if alike:
        return commonest(alike[:RECENT], alike[0])
    usual, shown = commonest(stated[:RECENT], ("Accepted", "Accepted"))
    word = _PLAIN[status]
    word = word.lower() if usual.islower() else word.upper() if usual.isupper() else word
    # An emoji or a badge belongs to one status, while emphasis suits any.
    return word, word if _BADGE.match(shown) else re.sub(_EMOJI, "", shown).replace(usual, word)


def _stated(sample: Sample) -> tuple[str, str] | None:
    """Return a sample's status word, bare and as shown, or None if it states none."""
    for field in (field for field in sample.fields if STATUS.fullmatch(field.name)):
        line = sample.line(field.value.line)
        if (badge := _BADGE.search(line)) and is_status_word(badge[1]):
            return badge[1], badge[0]
        words = re.findall(r"[^\W\d_]+", field.value.text)
        word = next(filter(is_status_word, (" ".join(words[:length]) for length in (3, 2, 1))), None)
        if word:
            shown = re.search(rf"(?:^> )?(?:{_EMOJI})?(\*\*|[*_`]|){re.escape(word)}\1", line)
            return word, shown[0] if shown else word
    return None


def is_date(field: Field) -> bool:
    """Return whether the reader would take the record's date from this field."""
    return not STATUS.fullmatch(field.name) and read_date([field], [], None).line > 0


def date_words(samples: Sequence[Sample], day: date) -> str:
    """Return the day, spelled as most of the recent samples spell their dates."""
    dated = (next(filter(is_date, sample.fields), None) for sample in samples[:RECENT])
    spellings = [spelling for field in dated if field for spelling in _spellings(field.value.text)]
    # "May 12" fits several spellings, so each gets its vote and the plainest wins a tie.
    return _spelled(commonest(sorted(spellings, key=_SPELLINGS.index), _ISO), day)


def _spellings(text: str) -> Iterator[str]:
    found = find_date(text)
    fitting = [s for s in _SPELLINGS if found and found.day and _spelled(s, found.day) == found.text]
    yield from fitting or [_ISO]


def _spelled(spelling: str, day: date) -> str:
    th = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return spelling.format(y=day.year, m=day.month, d=day.day, month=_MONTHS[day.month - 1], th=th)
