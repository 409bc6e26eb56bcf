"""Learns where a folder's records state their title, number, status and date, outside their sections."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from decisis.decisions.export.adr.numbering import Numbering, numbering_in
from decisis.decisions.export.adr.samples import Sample, commonest, is_usual
from decisis.decisions.export.adr.wording import is_date
from decisis.readers.adr.metadata import STATUS
from decisis.readers.file_names import SERIES
from decisis.readers.markup.blocks import CELL, Field, field_name
from decisis.readers.status_words import is_status_word

Fact = Literal["title", "number", "status", "tag", "date", "modified", "site", "supersedes"]
Place = Literal["front", "attribute", "line", "row"]

_NUMBER = re.compile(rf"num|number|id|adr id|slug|nav order|sidebar position|weight|{SERIES}")
_MODIFIED = re.compile("modified|update|edited|revised")
# Settings without which a site generator would not list the page. They say nothing about a decision.
_SITE = ("layout", "parent", "grand parent")


@dataclass(frozen=True)
class Slot:
    """A place in a record's header that states one fact, and how it is written there.

    `before` and `after` surround the value. In a table's row, `before` is the name, `table` the style of the
    table and `columns` its header.
    """

    fact: Fact
    place: Place
    before: str
    after: str = ""
    numbering: Numbering | None = None
    # The value, where every record has the same: a site's setting, or AsciiDoc's `{status}`.
    fixed: str = ""
    table: str = ""
    columns: tuple[str, ...] = ()


def usual_slots(samples: Sequence[Sample]) -> list[Slot]:
    """Return the slots that most records have, each in its commonest spelling, in their usual order."""
    found: dict[tuple[str, ...], list[tuple[Slot, int]]] = defaultdict(list)
    for sample in samples:
        own: dict[tuple[str, ...], tuple[Slot, int]] = {}
        for slot, line in _slots(sample):
            own.setdefault(_key(slot), (slot, line))
        for key, placed in own.items():
            found[key].append(placed)
    usual = [group for group in found.values() if is_usual(len(group), samples)]
    usual.sort(key=lambda group: median(line for _, line in group))
    slots = [commonest((slot for slot, _ in group), group[0][0]) for group in usual]
    # `{date}` means nothing unless the attribute is set too.
    defined = {"", *(f"{{{slot.before.strip(': ')}}}" for slot in slots if slot.place == "attribute")}
    return [s if s.fact == "site" or s.fixed in defined else replace(s, fixed="") for s in slots]


def _key(slot: Slot) -> tuple[str, ...]:
    """Return a key that is equal for slots of which a record needs only one.

    A line and a table's row are alternatives for one fact, while front matter may repeat it.
    """
    zone = "body" if slot.place in ("line", "row") else slot.place
    return slot.fact, zone, slot.before + slot.fixed if slot.fact in ("site", "number") else ""


def _slots(sample: Sample) -> Iterator[tuple[Slot, int]]:
    """Yield the slots in a sample's header, each with its line."""
    sections = (item.block.line for item in sample.placed if item.part != "header")
    end = min(sections, default=len(sample.lines) + 1)
    for field in sample.fields:
        fact = _fact(field, sample)
        if fact and field.value.line < end and (slot := _slot(fact, field, sample)):
            numbered = fact in ("title", "number")
            numbering = numbering_in(field.value.flat, sample.document.number) if numbered else None
            yield replace(slot, numbering=numbering), field.value.line


def _fact(field: Field, sample: Sample) -> Fact | None:
    text = field.value.flat
    if STATUS.fullmatch(field.name):
        return "status"
    if field.name == "title":
        return "title"
    if is_date(field):
        return "modified" if _MODIFIED.search(field.name) else "date"
    if _NUMBER.fullmatch(field.name) and re.fullmatch(r"\D*\d+", text):
        return "number" if numbering_in(text, sample.document.number) else None
    if field.layout == "front" and field.name == "tags" and any(map(is_status_word, text.split(","))):
        return "tag"
    return "site" if field.layout == "front" and field.name in _SITE and text else None


def _slot(fact: Fact, field: Field, sample: Sample) -> Slot | None:
    if field.layout == "row":
        return _row(fact, field, sample)
    line = sample.line(field.value.line)
    name = r"[-_ ]?".join(map(re.escape, field.name.split()))
    label = re.match(rf"(?i)[\W_]*(?:page-)?{name}[*_]* ?(?:::?|[=：])?(?:[*_]+(?= ))? *", line)
    if field.layout == "front":
        before = label[0].strip() + " " if label else f"{field.name}: "
        quote = '"' if line[len(before) :].startswith(("'", '"')) else ""
        return Slot(fact, "front", before, quote, fixed=field.value.flat if fact == "site" else "")
    if not label and field.name == "revdate":
        # AsciiDoc's revision line needs an author's line above it, and the attribute does not.
        return Slot(fact, "attribute", ":revdate: ")
    if not label:
        alone = (fact == "date" and not re.search("[:：|]", line)) or field.layout == "section"
        return Slot(fact, "line", "" if alone else f"{field.name.capitalize()}: ")
    before = label[0].strip() + " "
    if sample.markup == "asciidoc" and line.startswith(":"):
        return Slot(fact, "attribute", before)
    echo = re.fullmatch(r"\{[\w-]+\}", line[label.end() :]) if sample.markup == "asciidoc" else None
    after = "**" if before.count("**") % 2 else ""
    return Slot(fact, "line", before, after, fixed=echo[0] if echo else "")


def _row(fact: Fact, field: Field, sample: Sample) -> Slot | None:
    rows = [i.block for i in sample.placed if i.block.kind == "row" and i.block.line <= field.value.line]
    if not rows:
        return None
    head = next((row for row in reversed(rows) if not row.level), None)
    columns = tuple(cell.flat for cell in head.split(CELL)) if head else ()
    name = rows[-1].split(CELL)[0].flat
    style = _table_style(sample, rows[-1].line)
    if field_name(name) != field.name:
        name = next((column for column in columns if field_name(column) == field.name), field.name)
        return Slot(fact, "row", name, table="across" if style == "pipe" else style)
    # A header row that is itself a field holds that record's content.
    is_field = head and any(other.value.line == head.line and _is_content(other) for other in sample.fields)
    keeps = style == "pipe" and len(columns) == 2 and not is_field
    return Slot(fact, "row", name, table=style, columns=columns if keeps else ())


def _is_content(field: Field) -> bool:
    """Return whether a field's value is real content, and not a column's name such as "Value"."""
    return not re.fullmatch(r"(?i)|values?|details?|descriptions?|info\w*|contents?|data", field.value.flat)


def _table_style(sample: Sample, line: int) -> str:
    if sample.markup == "rst":
        return "grid" if sample.line(line).lstrip().startswith("|") else "list"
    return "asciidoc" if sample.markup == "asciidoc" else "pipe"
