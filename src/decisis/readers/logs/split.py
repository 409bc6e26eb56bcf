"""Tells whether a file is a log, and cuts it into its records: sections, rows of a table, or bullets."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.metadata import is_field_name
from decisis.readers.adr.section_names import Part, part_named
from decisis.readers.file_names import FileName, is_log_name, is_records_folder, markup_of, parse_name
from decisis.readers.frames.labels import Stance, is_for_later, stance_of
from decisis.readers.frames.wording import quoted, under
from decisis.readers.logs.cells import is_prose, split_answer
from decisis.readers.logs.headlines import Headline, read_headline
from decisis.readers.logs.outline import Section, outline_of
from decisis.readers.markup.blocks import CELL, Block, Field, field_name
from decisis.readers.status_words import is_status_word
from decisis.readers.unmarked import states_a_rule

_LOG_TITLE = re.compile(r"\b(?:decisions|decision (?:log|records|register|journal)|adrs|adr log)\b", re.I)
_ONLY_A_LOG = re.compile(r"(?:\w+ ){0,3}decision (?:log|register|journal)", re.I)
_DECISION_COLUMN = re.compile(r"decisions? (?:or|and|to|needed|required|text|description)\b")
_GROUP = re.compile(
    r"(?:(?P<status>[\w ]+?) )??(?:decisions|adrs|records|log|entries|questions|alternatives)", re.I
)
_ID_COLUMNS = ("", "id", "no", "nr", "number", "adr", "ref")
_TITLE_COLUMNS = ("title", "topic", "subject", "area", "name", "question")
_ANSWER_COLUMNS = ("answer", "verdict", "ruling")
_TITLE_END = re.compile(r"\s[–—]\s|\s-\s|[:：]\s|;\s")
_LABEL_LEVEL = 8


@dataclass(frozen=True, slots=True)
class Excerpt:
    """One record of a log. `defaults` are the fields of the group around it, for what it does not state."""

    headline: Headline
    blocks: tuple[Block, ...]
    defaults: tuple[Field, ...] = ()
    additions: tuple[Block, ...] = ()
    """The answer and the remarks in a row's further cells, which have no say in whether it is a record."""


def split_log(blocks: Sequence[Block], ref: str, folder: str, *, named: bool) -> list[Excerpt]:
    """Return the records of a log, or none if the file is something else, such as a single record."""
    name = parse_name(ref)
    if name.formal or name.day:
        return []
    by_name = is_log_name(posixpath.basename(ref))
    title = blocks[0].text[:200] if blocks and blocks[0].kind == "heading" else ""
    is_log = by_name or bool(
        _LOG_TITLE.search(title) and (named or is_records_folder(folder) or _ONLY_A_LOG.fullmatch(title))
    )
    top = outline_of(blocks, is_log=is_log)
    records = [each for each in top.walk() if each.is_record and each is not top]
    if _is_one_record(top, records):
        return []
    if not is_log and sum(_is_plainly_a_record(each, named=named) for each in records) < 2:
        return []
    # Where records have numbers, a section without one is about the log.
    is_numbered = 2 * sum(each.headline.series is not None for each in records) > len(records)
    guides = sum(each.is_about_the_log for each in top.children)
    takes_any = (by_name or (is_log and named)) and not is_numbered and 2 * guides <= len(top.children)
    found = _excerpts(top, (), takes_any=takes_any, has_sections=bool(records), is_top=True)
    return [each for each in found if not _points_to_a_file(each)]


def _is_one_record(top: Section, records: Sequence[Section]) -> bool:
    """Return whether the file has a record's own parts, so that the sections in it are its points."""
    with_status = sum("status" in each.parts for each in records)
    own = top.parts & {"status", "context", "consequence", "decision"}
    return with_status < 2 and (len(own) > 1 or (own == {"status"} and bool(records)))


def _is_plainly_a_record(section: Section, *, named: bool) -> bool:
    """Return whether a section is a record even in a file that does not call itself a log."""
    parts, is_adr = section.parts, section.headline.series == "" and "adr" in str(section.heading).lower()
    return "decision" in parts or (is_adr and bool(parts - {None})) or (named and "status" in parts)


def _excerpts(
    section: Section,
    defaults: tuple[Field, ...],
    *,
    takes_any: bool,
    has_sections: bool,
    is_top: bool = False,
) -> Iterator[Excerpt]:
    """Yield the records in a section. With `takes_any`, each plain section is one."""
    if section.is_about_the_log and not is_top:
        return
    if section.is_record and not is_top:
        yield Excerpt(_headline(section), tuple(section.all_blocks()), defaults)
        return
    if (
        section.part in ("context", "summary")
        and not section.holds_records
        and "question" not in str(section.heading)
    ):
        return
    group = _group_fields(section)
    defaults = (*(group or ()), *defaults)
    is_group = is_top or group is not None
    listed = [] if has_sections and not takes_any else list(_rows(section.blocks))
    listed += _bullets(section.blocks, takes_any=takes_any and is_group and not (is_top and section.children))
    ban = None if is_top else _ban_of(section)
    yield from (_banned(replace(each, defaults=defaults), ban) for each in listed)
    own_parts = (
        [] if is_group else [each for each in section.children if each.part and not each.holds_records]
    )
    if takes_any and section.heading and (not is_group or (not listed and _is_one_entry(section))):
        prose = _prose_beside_a_list(section.blocks) if listed else section.blocks
        body = tuple(Section(None, prose, own_parts).all_blocks())
        label = (section.heading,) if ban else ()
        yield from [Excerpt(_headline(section), (*label, *body), defaults)] if body else []
    for child in section.children:
        if not any(child is each for each in own_parts):
            below = _excerpts(child, defaults, takes_any=takes_any, has_sections=has_sections)
            yield from (_banned(each, ban) for each in below)


def _is_one_entry(group: Section) -> bool:
    """Return whether the text under a date, or under what was decided against, is a record as it stands."""
    is_aside = _stance(group) == Stance("aside") and not group.children
    return (group.headline.is_dated or is_aside) and bool(group.blocks)


def _prose_beside_a_list(blocks: Sequence[Block]) -> list[Block]:
    """Return the paragraphs beside a list of records, if they state a rule and do not merely introduce it."""
    prose = [each for each in blocks if each.kind == "paragraph" and not each.text.endswith(":")]
    return prose if any(states_a_rule(each.text) for each in prose) else []


def _stance(section: Section) -> Stance | None:
    return stance_of(section.headline.title.flat)


def _ban_of(section: Section) -> tuple[Stance, str] | None:
    """Return how a heading such as "Never" bears on the records below it, with its words."""
    stance = _stance(section)
    is_ban = stance and stance.kind in ("never", "banned", "avoid", "unsure") and not _group_fields(section)
    return (stance, section.headline.title.flat) if stance and is_ban else None


def _banned(excerpt: Excerpt, ban: tuple[Stance, str] | None) -> Excerpt:
    """Return a record with the ban above it in its title, and in its text if that opens with the title."""
    if not ban:
        return excerpt
    (stance, label), title = ban, excerpt.headline.title

    def worded(block: Block) -> Block:
        # A title is as often a subject as an order.
        text = quoted(label, block.text) if title.kind == "heading" else under(stance, block.text, label)
        shift = len(text) - len(block.text)
        anchors = tuple(replace(a, start=a.start + shift, end=a.end + shift) for a in block.anchors)
        return replace(block, text=text, anchors=anchors)

    opening = next((each for each in excerpt.blocks if each.kind != "heading"), None)
    repeats = opening and opening.text.startswith(title.text)
    blocks = tuple(worded(each) if repeats and each is opening else each for each in excerpt.blocks)
    return replace(excerpt, headline=replace(excerpt.headline, title=worded(title)), blocks=blocks)


def _headline(section: Section) -> Headline:
    """Return what a section's heading says. One that is struck out has ended, whatever stands below it."""
    headline, heading = section.headline, section.heading
    if heading and heading.struck:
        headline = replace(headline, fields=(*headline.fields, _status(heading, "Retired")))
    return headline if headline.title.text else _titled(headline, list(section.all_blocks()))


def _titled(headline: Headline, blocks: Sequence[Block]) -> Headline:
    """Return a headline with the opening words of its record as its title."""
    opening = next((each for each in blocks if each.kind in ("paragraph", "item")), headline.title)
    sentence = next(iter(opening.sentences()), opening)
    end = next((at.start() for at in _TITLE_END.finditer(sentence.text) if at.start() > 12), None)
    return replace(headline, title=replace(sentence.cut(0, end), line=headline.title.line))


def _status(block: Block, word: str) -> Field:
    return Field("status", Block("paragraph", block.line, word), "section")


def _group_fields(section: Section) -> tuple[Field, ...] | None:
    """Return the date or the status of a heading such as "Rejected", or None if it is a topic."""
    title = section.headline.title
    if not title.text:
        return section.headline.fields
    text = re.sub(r"\s*\(.*", "", title.flat[:200])
    group = _GROUP.fullmatch(text)
    word = (group["status"] or "") if group else text
    if is_status_word(word):
        return (_status(title, word),)
    if _stance(section) == Stance("aside"):
        return (_status(title, "Proposed" if is_for_later(title.text) else "Rejected"),)
    return () if group else None


def _bullets(blocks: Sequence[Block], *, takes_any: bool) -> list[Excerpt]:
    """Return a record for each bullet, with the bullets nested in it, if most have a number or a date."""
    groups: list[list[Block]] = []
    for block in blocks:
        if block.kind == "item" and block.level == 1 and not block.continues:
            groups.append([block])
        elif block.kind == "item" and groups:
            groups[-1].append(replace(block, level=max(1, block.level - 1)))
    groups = [group for group in groups if not _is_in_contents(group[0])]
    headlines = [read_headline(group[0]) for group in groups]
    if not takes_any and 2 * sum(each.is_labelled for each in headlines) <= len(groups):
        return []
    bodies = (
        (replace(headline.title, kind="paragraph", level=0), *group[1:])
        for headline, group in zip(headlines, groups, strict=True)
    )
    return [Excerpt(_titled(headline, body), body) for headline, body in zip(headlines, bodies, strict=True)]


def _is_in_contents(item: Block) -> bool:
    return any(
        each.target.startswith("#") and 2 * (each.end - each.start) > len(item.text) for each in item.anchors
    )


def _rows(blocks: Sequence[Block]) -> Iterator[Excerpt]:
    """Yield a record for each row of a table that has a column of decisions."""
    columns: list[Block] = []
    for block in blocks:
        if block.kind != "row" or not block.level:
            columns = block.split(CELL) if block.kind == "row" else []
        elif any(_part_in(column) == "decision" for column in columns):
            cells = block.split(CELL)
            if not any(_is_a_link_to_a_record(cell) for cell in cells[:2]):
                yield _row(list(zip(columns, cells, strict=False)))


def _part_in(column: Block) -> Part | None:
    return "decision" if _DECISION_COLUMN.match(field_name(column.text)) else part_named(column.text)


def _row(cells: Sequence[tuple[Block, Block]]) -> Excerpt:
    headline, fields = Headline(replace(cells[0][1], text="")), []
    decided, others, additions = list[Block](), list[Block](), list[Block]()
    for column, cell in cells:
        name, part = field_name(column.text), _part_in(column)
        remark, answer = (cell.cut(0, 0), cell) if name in _ANSWER_COLUMNS else split_answer(cell)
        if name in _ID_COLUMNS:
            headline = replace(read_headline(cell), title=headline.title)
        elif name in _TITLE_COLUMNS:
            headline = replace(headline, title=cell)
        elif part == "decision":
            decided += _section("Decision", cell)
        elif part in ("option", "proposal"):
            others += _section(column.text, cell)
        elif part in ("context", "consequence"):
            others += _section(column.text, remark)
            additions += _section("Decision", answer)
        elif name != "when" and not is_field_name(name) and (answer.text or is_prose(cell)):
            additions += [*_section("Context", remark), *_section("Decision", answer)]
        else:
            fields.append(Field("date" if name == "when" else name, cell, "row"))
    blocks = (*decided, *others)
    headline = replace(headline, fields=tuple(fields))
    titled = headline if headline.title.text else _titled(headline, blocks)
    return Excerpt(titled, blocks, additions=tuple(additions))


def _section(name: str, cell: Block) -> list[Block]:
    """Return a cell as a paragraph under a heading, or nothing if it is empty."""
    heading = Block("heading", cell.line, name, _LABEL_LEVEL)
    return [heading, replace(cell, kind="paragraph", level=0)] if cell.text else []


def _points_to_a_file(excerpt: Excerpt) -> bool:
    """Return whether an excerpt is only an index's line on a record that has a file of its own."""
    number = excerpt.headline.number
    linked = (name for block in excerpt.blocks for each in block.anchors if (name := _record_at(each.target)))
    return _is_a_link_to_a_record(excerpt.headline.title) or any(
        name.number == number is not None for name in linked
    )


def _is_a_link_to_a_record(block: Block) -> bool:
    return any(not anchor.start and _record_at(anchor.target) for anchor in block.anchors)


def _record_at(target: str) -> FileName | None:
    path = target.partition("#")[0]
    name = parse_name(path)
    return name if markup_of(path) and "://" not in path and (name.formal or name.day) else None
