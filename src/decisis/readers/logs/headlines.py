"""Splits the line that opens a record in a log into its number, date, status and title."""

import re
from dataclasses import dataclass

from decisis.readers.file_names import SERIES
from decisis.readers.markup.blocks import Block, Field
from decisis.readers.status_words import is_bare_status, status_in
from decisis.text.dates import find_date

_ID = re.compile(
    rf"(?:(?P<series>(?i:{SERIES}|decision|dec|ad|dd|d)|[A-Z]{{1,6}}(?=-\d\d))[-_ #]{{0,2}}|#)?"
    r"(?P<number>\d{1,5})(?(series)(?![\w-]|\.\d)|(?:(?<=\b0\d\d)|(?<=\b0\d{3})|(?=[.:)\]]\s|\s[–—-]\s|$)))"
)
_STANDARD = re.compile(r"(?:SHA|AES|RSA|UTF|UCS|ISO|IEC|IEEE|FIPS|CRC|CVE|CWE|TLS|HMAC|SOC|PCI|WCAG)-")
_MARKS = " \t\n:：.,·|–—-[]()"
_REMARK = re.compile(r"[(\[](?P<inside>[^()\[\]]{3,200})[)\]]\W*$|\s[–—-]\s(?P<last>[^–—]{3,200})$")
_OPENING_REMARK = re.compile(r"[(\[](?P<inside>[^()\[\]]{3,60})[)\]]")
_DECISION_LABEL = re.compile(r"decision[:：]\s*", re.I)
_LONGEST_DATE = 24


@dataclass(frozen=True, slots=True)
class Headline:
    """What one line says of its record. `series` is the prefix of its number, and None for a bare number."""

    title: Block
    series: str | None = None
    number: int | None = None
    fields: tuple[Field, ...] = ()
    says_decision: bool = False
    """Whether it opens with "Decision:"."""

    @property
    def is_dated(self) -> bool:
        """Whether the line gives a date."""
        return any(field.name == "date" for field in self.fields)

    @property
    def is_labelled(self) -> bool:
        """Whether the line opens a record by its own words: a record's number, a date or "Decision:"."""
        return self.series is not None or self.is_dated or self.says_decision


def read_headline(line: Block) -> Headline:
    """Return the parts of a heading, or of the text of a bullet."""
    fields: list[Field] = []
    series = number = None
    rest = _trimmed(line)
    for _ in range(3):  # The number, the date and the status come in any order.
        if taken := _opening_fields(rest):
            fields += taken[0]
            rest = _trimmed(rest.cut(taken[1]))
        elif number is None and (labelled := _ID.match(rest.text)) and not _is_a_word(labelled):
            number, rest = int(labelled["number"]), _trimmed(rest.cut(labelled.end()))
            series = _series(labelled)
    for _ in range(2):
        if (remark := _REMARK.search(rest.text, max(0, len(rest.text) - 220))) and (
            found := _as_fields(rest.cut(*remark.span(remark.lastgroup or 0)))
        ):
            fields += found
            rest = rest.cut(0, remark.start())
    label = _DECISION_LABEL.match(rest.text)
    return Headline(rest.cut(label.end()) if label else rest, series, number, tuple(fields), bool(label))


def _is_a_word(labelled: re.Match[str]) -> bool:
    """Return whether what looks like a record's number belongs to its sentence, as in "SHA-256 is used"."""
    series, digits, rest = labelled["series"], labelled["number"], labelled.string[labelled.end() :]
    if digits[0] == "0" or re.fullmatch(r"(?i)m?adr|decision|dec|ad|dd|dr?", series or ""):
        return False
    if series:
        return bool(_STANDARD.match(labelled.group()) or re.match(r" [a-z]", rest))
    return len(digits) > 2 and labelled.group() == digits and bool(re.match(r": [a-z]", rest))


def _series(labelled: re.Match[str]) -> str | None:
    """Return the prefix of a record's number. A padded number needs none to be a record's."""
    if labelled["series"]:
        return re.sub("^(?:m?adr|decision)$", "", labelled["series"].lower())
    return "" if labelled["number"].startswith("0") and len(labelled["number"]) > 2 else None


def _trimmed(block: Block) -> Block:
    """Return a block without the marks and symbols that open it, but with the bracket of a remark."""
    opening = re.match(r"(?:[^\w\[(#\"'`./@]|\.(?=\s)|[(\[](?=\d|[A-Z]+-?\d))*", block.text)
    return block.cut(opening.end() if opening else 0)


def _opening_fields(block: Block) -> tuple[list[Field], int] | None:
    """Return the date or the bracketed status that opens a block, with its length."""
    if (remark := _OPENING_REMARK.match(block.text)) and (fields := _as_fields(block.cut(*remark.span(1)))):
        return fields, remark.end()
    written = find_date(block.text[:_LONGEST_DATE])
    if written and block.text.startswith(written.text):
        return [Field("date", block.cut(0, len(written.text)), "line")], len(written.text)
    return None


def _as_fields(remark: Block) -> list[Field]:
    """Return the fields of a remark such as "2025-02-01, rejected", or none if it says anything else."""
    written = find_date(remark.text[:_LONGEST_DATE])
    length = len(written.text) if written and remark.text.startswith(written.text) else 0
    if length and (status := _as_field(_trimmed(remark.cut(length)))):
        return [Field("date", remark.cut(0, length), "line"), status]
    return list(filter(None, [_as_field(remark)]))


def _as_field(remark: Block) -> Field | None:
    """Return a remark as a field, if it is a date or a status and no more."""
    written = find_date(remark.text)
    if written and not remark.flat.replace(written.text, "").strip(_MARKS):
        return Field("date", remark, "line")
    if re.match(r"(?i)super[sc]edes |replaces (?:\w+-?)?\d", remark.text):
        return Field("status", remark, "line")
    is_status = status_in(remark.text) and is_bare_status(remark.text)
    return Field("status", remark, "line") if is_status else None
