"""Finds a record's named fields in any layout, and reads its status and date from them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from decisis.readers.adr.contents import without_contents
from decisis.readers.adr.foreign_names import translations
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.foreign_statuses import foreign
from decisis.readers.markup.blocks import CELL, Block, Field, field_name
from decisis.readers.status_words import is_bare_status, is_status_word, is_template_status, latest, status_in
from decisis.records.documents import FileStatus
from decisis.text.dates import WrittenDate, find_date

_STATUS = rf"(?:(?:adr|decision|current|document) )?status|state|{translations('status')}"
STATUS = re.compile(rf"{_STATUS}|status (?:{translations('status')})|(?:{translations('status')}) status")
RELATION = re.compile(
    r"(?:(?:partly|partially) )?(?:"
    r"(?:super[sc]ede|replace|amend|update|obsolete|deprecate|override|refine|extend|narrow)s(?: in part)?"
    r"|(?:super[sc]eded|replaced|amended|obsoleted|deprecated|overridden|refined|extended|narrowed)"
    r"(?: in part| partly| partially)? by(?: in part)?|super[sc]eded(?: in part)?)"
    rf"|(?:(?:{foreign('partly')}) ?)?(?:{foreign('supersedes')}|{foreign('amends')}|{foreign('superseded')}"
    rf"|(?:{foreign('superseded')}|{foreign('amended')}) (?:(?:{foreign('partly')}) )?(?:{foreign('by')}))"
    rf"(?: (?:a|{foreign('partly')}))?"
)
_DECIDED = re.compile(
    r"(?:(?:decision|approval|acceptance) )?date(?: (?:decided|accepted|approved|of decision))?"
    r"|(?:decided|accepted|approved|adopted)(?: on| at| date)?"
    rf"|{translations('date')}"
)
_CREATED = re.compile(
    r"(?:date )?(?:created|introduced|proposed|written|published)(?: on| at| date)?|revdate|(?:creation"
    rf"|start) date|{translations('created')}"
)
_MODIFIED = re.compile(
    rf"(?:last )?(?:modified|updated?|edited|revised)(?: on| at| date)?|{translations('modified')}"
)
_OTHER = re.compile(
    r"authors?|deciders?|decision makers?|consulted|informed|owners?|reviewers?|approvers?|tags?|title|id"
    r"|adr|type|(?:technical |user )?story|tickets?|issues?|related(?: \w+){0,2}|version|category"
    r"|participants|attendees|team|(?:approved|decided|reviewed|proposed) by|stakeholders|pr|pull request"
    rf"|jira|link to [\w ]+|see also|present|{translations('title', 'people')}"
)
_STATUS_TAG = re.compile(r"accepted|proposed|draft|rejected|deprecated|super[sc]eded", re.I)
_KNOWN = (STATUS, RELATION, _DECIDED, _CREATED, _MODIFIED, _OTHER)
_NAMED = re.compile(
    r"[^\w\n]{0,4}([^\W\d][\w ()（）/'’-]{0,40}?)\s?[:：](?!//)|(Date|Status)(?: [-–—=])? (?=\S)"
)
_SEPARATOR = re.compile(
    r"(?:(?: [|·•]|[,;.]| ) |[，；｜\u3000] ?)"
    rf"(?=(?:Status|Date|Authors?|Deciders|(?i:{translations('status', 'date', 'people')})) ?[:：])"
)
_UNFINISHED = re.compile(r"(?:,|(?<!\S)(?:by|and|or|of|from|to|with|for|in|into|an?|the|see))$")
_TRANSLATED_NOTICE = re.compile(rf"\W{{0,4}}(?:{foreign('opening')})?(?:{foreign('superseded')})", re.I)
# Fields of Kubernetes' template for proposals, where "provisional" means not yet approved.
_KEP_FIELDS = ("kep number", "owning sig", "creation date")
_AROUND_A_DATE = re.compile(
    r"\W*(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)?\W*", re.I
)


@dataclass(frozen=True, slots=True)
class Status:
    """A record's status, with the fields that state it.

    `unknown` is the text of a status field whose words are not recognised, if no other field gives a status.
    """

    value: FileStatus | None = None
    fields: tuple[Field, ...] = ()
    unknown: Block | None = None


class DecisionDate(NamedTuple):
    """A record's date, the line that states it or else 0, and a warning if the date is in doubt."""

    day: date | None
    line: int
    doubt: str


class _FoundDate(NamedTuple):
    line: int
    spelling: WrittenDate


def split_fields(placed: Sequence[PlacedBlock]) -> tuple[list[Field], list[PlacedBlock]]:
    """Return the metadata fields among the blocks, and the blocks that are left."""
    fields: list[Field] = []
    rest: list[PlacedBlock] = []
    columns: list[str] = []
    listing: Field | None = None
    placed = without_contents(placed)
    for index, item in enumerate(placed):
        block = item.block
        if block.kind in ("heading", "code") or not _may_hold_fields(item, len(placed) - index):
            listing = None
            rest.append(item)
        elif block.kind == "row":
            cells = block.split(CELL)
            columns = columns if block.level else _field_columns(cells)
            fields += _row_fields(cells, columns)
            rest.append(replace(item, part="metadata") if item.part == "header" else item)
        elif listing and block.kind == "item" and block.level > listing.value.level:
            fields.append(replace(listing, value=block))
        else:
            found, prose = _line_fields(item)
            fields += found
            listing = found[-1] if found and not found[-1].value.text else None
            rest += prose
    return fields, rest


def _may_hold_fields(item: PlacedBlock, from_end: int) -> bool:
    if item.part in ("header", "status", "metadata"):
        return True
    # Elsewhere only a footer counts. Further up, "Status: rejected" is about an option or an example.
    named = _NAMED.match(item.block.text) if from_end <= 3 and item.part != "option" else None
    return bool(named and named[1] in ("Status", "Date") and item.block.kind != "row")


def _field_columns(header: list[Block]) -> list[str]:
    """Return the names in a header row if fields run across the top of the table, or else nothing."""
    columns = [field_name(cell.text) for cell in header]
    across = len(columns) > 2 or all(is_field_name(name) and not is_status_word(name) for name in columns)
    return columns if across and any(STATUS.fullmatch(name) for name in columns) else []


def _row_fields(cells: list[Block], columns: list[str]) -> list[Field]:
    """Return the fields of one table row.

    Without `columns`, names run down the side, in which case the header row may be a field too.
    """
    if columns:
        return [Field(name, cell, "row") for name, cell in zip(columns, cells, strict=False) if cell.level]
    return [Field(field_name(cells[0].text), cells[1], "row")] if len(cells) == 2 else []


def is_field_name(name: str) -> bool:
    """Return whether a name is that of a known field, such as a status, a date or an owner."""
    return any(pattern.fullmatch(name) for pattern in _KNOWN)


def _line_fields(item: PlacedBlock) -> tuple[list[Field], list[PlacedBlock]]:
    """Return the fields in the lines of a block, and whatever is left of it as prose."""
    lines = _lines(item.block)
    found = [_line_field(line) for line in lines]
    known = [bool(field and is_field_name(field.name)) for field in found]
    if item.part in ("status", "metadata") and item.heading and not known[0]:
        end = _offset(item.block, lines[known.index(True)]) if any(known) else None
        name = "status" if item.part == "status" else field_name(item.heading.text)
        own = Field(name, item.block.cut(0, end), "section")
        return [own, *(field for field, is_known in zip(found, known, strict=True) if field and is_known)], []
    if not any(known):
        return [], [item]
    wrapped: list[tuple[Field, list[Block]]] = []  # Each field, with the lines of its value.
    prose: list[PlacedBlock] = []
    last_known = max(index for index, is_known in enumerate(known) if is_known)
    for index, (line, field) in enumerate(zip(lines, found, strict=True)):
        # A date or a status word without a name may be the end of a wrapped list.
        continues = field and field.value is line and wrapped and wrapped[-1][1][-1].text.endswith(",")
        if field and not continues:
            wrapped.append((field, [field.value]))
        elif wrapped and _runs_on(*wrapped[-1], line):
            wrapped[-1][1].append(line)
        elif index > last_known:
            prose = [replace(item, block=item.block.cut(_offset(item.block, line)))]
            break
        else:
            wrapped.append((Field("", line, "line"), [line]))
    return [replace(field, value=_joined(value)) for field, value in wrapped], prose


def _lines(block: Block) -> list[Block]:
    """Split a block at line breaks, and between fields that share a line."""
    marked = replace(block, text=_SEPARATOR.sub(lambda match: CELL.ljust(len(match.group())), block.text))
    return [part for line in marked.split("\n") for part in line.split(CELL)]


def _offset(block: Block, line: Block) -> int:
    return sum(len(text) + 1 for text in block.text.split("\n")[: line.line - block.line])


def _runs_on(field: Field, value: list[Block], line: Block) -> bool:
    """Return whether a line is the rest of a wrapped value, and not the first sentence after the metadata."""
    if not line.text[:1].isupper():
        return True
    last = next((part.text for part in reversed(value) if part.text), "")
    # Background is written in sentences, which may be wrapped before any word.
    is_background = part_named(field.name) == "context" and not is_field_name(field.name)
    return not last or is_background or bool(_UNFINISHED.search(last[-20:]))


def _joined(lines: list[Block]) -> Block:
    """Return the lines of a wrapped value as one block."""
    lines = [lines[0], *(line for line in lines[1:] if line.text)]
    anchors, shift = [], 0
    for line in lines:
        anchors += [replace(each, start=each.start + shift, end=each.end + shift) for each in line.anchors]
        shift += len(line.text) + 1
    return replace(lines[0], text="\n".join(line.text for line in lines), anchors=tuple(anchors)).cut(0)


def _line_field(line: Block) -> Field | None:
    if named := _NAMED.match(line.text):
        value = line.cut(named.end())
        if named[1] or (len(value.text) < 40 and (find_date(value.text) or status_in(value.text))):
            return Field(field_name(named[1] or named[2]), value, "line")
    spelling = find_date(line.text) if len(line.text) < 40 else None
    if spelling and _AROUND_A_DATE.fullmatch(line.flat.replace(spelling.text, "")):
        return Field("date", line, "line")
    if _is_lone_status(line) or re.match(r"(?i)\W{0,4}super[sc]eded by\b", line.text):
        return Field("status", line, "section")
    return None


def _is_lone_status(line: Block) -> bool:
    """Return whether a line is just a status, and no bullet, link or label such as "Proposal"."""
    text = line.text.strip(".。")
    if line.kind != "paragraph" or _is_a_link(line):
        return False
    if _TRANSLATED_NOTICE.match(text) and (line.anchors or "ADR" in text):
        return is_bare_status(text) and status_in(text) == "superseded"
    if len(text) < 50 and (day := find_date(text)):
        text = text.replace(day.text, "").strip(" ,:·|–—-()").removesuffix(" on")
    return len(text) < 25 and is_status_word(text) and not part_named(text)


def _is_a_link(block: Block) -> bool:
    return any(anchor.end - anchor.start == len(block.text) for anchor in block.anchors)


def read_status(fields: Sequence[Field]) -> Status:
    """Return the latest status that the fields state: in a status field, a tag or `draft: true`."""
    stated = [field for field in fields if STATUS.fullmatch(field.name) and field.value.text]
    stated.sort(key=lambda field: is_template_status(field.value.text))
    known = [(field, status) for field in stated if (status := _status_of(field, first=field is stated[0]))]
    if any(field.name in _KEP_FIELDS for field in fields):
        known = [(field, "proposed" if _is_provisional(field) else status) for field, status in known]
    tags = [
        (field, status)
        for field in fields
        if field.name == "tags" and field.layout == "front"
        for tag in field.value.text.split(",")
        if _STATUS_TAG.fullmatch(tag.strip()) and (status := status_in(tag))
    ]
    drafts = [field for field in fields if field.name == "draft" and field.value.text == "true"]
    if known or tags:
        return Status(
            latest(status for _, status in known or tags), tuple(field for field, _ in known + tags)
        )
    unknown = next((f.value for f in stated if not is_template_status(f.value.text)), None)
    return Status("proposed" if drafts else None, tuple(stated[:1]), unknown)


def _is_provisional(field: Field) -> bool:
    return field.value.text.lower() == "provisional"


def _status_of(field: Field, *, first: bool) -> FileStatus | None:
    """Return the latest status in one field.

    Remarks may follow a status, and one that starts "Removed the old flag" changes nothing.
    """
    linked_word = not first and _is_a_link(field.value) and is_status_word(field.value.text)
    if linked_word or is_template_status(field.value.text):
        return None
    starts = [
        *field.value.sentences(),
        *(line for line in field.value.split("\n")[1:] if not line.text[:1].islower()),
    ]
    flat = field.value.flat
    texts = (flat[flat.find(start) :] for start in dict.fromkeys(start.flat for start in starts))
    return latest(
        status_in(text) for index, text in enumerate(texts) if (first and not index) or is_bare_status(text)
    )


def read_date(fields: Sequence[Field], placed: Sequence[PlacedBlock], named: date | None) -> DecisionDate:
    """Return the date of the decision, or a warning if it is in doubt. `named` is the file name's date."""
    for line, spelling in _date_candidates(fields, placed, named):
        if spelling.day and (spelling.whole or not named):
            return DecisionDate(spelling.day, line, "")
        return DecisionDate(named, line, "" if named else spelling.doubt)
    return DecisionDate(None, 0, "")


def _date_candidates(
    fields: Sequence[Field], placed: Sequence[PlacedBlock], named: date | None
) -> Iterator[_FoundDate]:
    """Yield each date that may be the decision's, with its line, best first.

    The day of the last edit is the last resort, since tidying a file changes it.
    """

    def dates_of(blocks: Iterator[Block]) -> list[_FoundDate]:
        return [_FoundDate(block.line, spelling) for block in blocks if (spelling := find_date(block.text))]

    yield from dates_of(field.value for field in fields if _DECIDED.fullmatch(field.name))
    yield from dates_of(field.value for field in fields if _CREATED.fullmatch(field.name))
    if named:
        yield _FoundDate(0, WrittenDate("", (named,)))
    statuses = (
        field.value.sentences()[0] for field in fields if STATUS.fullmatch(field.name) and field.value.text
    )
    yield from dates_of(b for b in statuses if len(b.text) < 60 and status_in(b.text) in ("live", "proposed"))
    logged = dates_of(item.block for item in placed if item.part == "changelog")
    yield from sorted(logged, key=lambda found: found.spelling.days[:1] or (date.max,))
    yield from dates_of(field.value for field in fields if _MODIFIED.fullmatch(field.name))
