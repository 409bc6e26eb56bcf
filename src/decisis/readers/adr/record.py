"""Reads a scanned file as one decision record."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from decisis.readers.adr.classify_links import read_links
from decisis.readers.adr.hidden_decision import hidden_decision
from decisis.readers.adr.metadata import Status, read_date, read_status, split_fields
from decisis.readers.adr.options import read_options
from decisis.readers.adr.prose import Sentence, as_written, is_bare_heading, plain_line, read_sentences
from decisis.readers.adr.sections import Part, PlacedBlock, part_named, place_blocks, split_title
from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import (
    SERIES,
    FileName,
    is_index,
    is_records_folder,
    parse_name,
    without_extension,
    words_of,
)
from decisis.readers.markup.blocks import Block, Field, ScannedFile
from decisis.readers.markup.unread import described
from decisis.records.documents import Claim, Document, FileStatus, RecordLink, Role
from decisis.records.limits import MAX_LABEL_CHARS
from decisis.text.display import shorten
from decisis.text.secrets import mask

_NUMBERING = re.compile(
    rf"\[?(?:(?:[a-z]+-)?(?:{SERIES}|decision(?: record)?|architectur(?:e|al) decision(?: record)?)"
    r"(?:(?:-[a-z]+)?[-_ #]{0,2}(?P<cited>\d+(?:-\d\d-\d\d)?|x+|n{3,})\b\]?[\s:.)|–—-]*|\]? ?[:–—-] )"
    r"|\d{4}-\d\d-\d\d[\s:–—-]+|#?(?P<plain>\d{1,6})(?:[.:)\]]| ?[–—-]|(?P<space> ))(?(space)|(?!\d))\s*)",
    re.I,
)
_ANCHOR = re.compile(r"\{[#:][^{}]*\}|\[\[[^\[\]]*\]\]")
_UNFILLED = re.compile(
    r"[\[{<][^\[{<]*[\]}>]|(?:(?:adr|decision|record|short|your) )*title(?: (?:of|here|goes)\b.*| \(.*)?|\W*",
    re.I,
)
_TEMPLATE_WORDS = re.compile(
    r"(?:m?adrs?)?(?:x+|n+)?|y{4}(?:mmdd)?|mm|dd|templates?|architectur(?:e|al)|decisions?|records?|\d+|bare"
    r"|minimal|short|long|full|new|blank"
)
_INDEX_OR_GUIDE = re.compile(
    r"(?:adrs?[-_ ])?(?:index|readme|intro(?:duction)?|toc|summary|contents|overview|log|list)|contributing"
    r"|changelog|licen[cs]e|code[-_]of[-_]conduct|decision[-_]log|(?:\w+[-_])?glossary|_sidebar|_footer",
    re.I,
)
_DECIDES = re.compile(
    r"\bwe(?: will|['’]ll| shall| have decided| decided?| chose| choose| agreed?| are going to)\b", re.I
)
_PARTS_WITHOUT_CLAIMS: tuple[Part, ...] = ("status", "metadata", "changelog", "references")
_ROLES: dict[Part, Role] = {"consequence": "consequence", "option": "option"}
_A_FEW_SENTENCES = 6


def read_adr(scanned: ScannedFile, ref: str, *, folder: str, named: bool) -> Document:
    """Return the record that a scanned file holds. Raises NotARecord for a template, an index or the like.

    `folder` is where the file really is, which its ref may not show. `named` means that the user asked for
    this very file, which then need not look like a record.
    """
    name = parse_name(ref)
    heading, blocks = split_title(scanned.blocks)
    found, placed = split_fields(place_blocks(blocks))
    fields = [*scanned.fields, *found]
    status = read_status(fields)
    sentences = [
        sentence
        for sentence in read_sentences(list(_with_headings_as_prose(placed)))
        if sentence.part not in _PARTS_WITHOUT_CLAIMS
    ]
    title, title_line, number = _title(heading, fields, name)
    name = replace(name, number=name.number if name.number is not None else number)
    links, unread = read_links(fields, placed, heading, name, status.value or "live")
    hidden = hidden_decision(scanned, placed, sentences)
    if not (title or sentences or scanned.unread or hidden):
        raise NotARecord(ref, "it is a template" if heading else "it is empty")
    if _names_a_template(name.slug) or (not name.slug and _names_a_template(title or "")):
        raise NotARecord(ref, "it is a template")
    if reason := _why_not_a_record(ref, folder, links, named=named):
        raise NotARecord(ref, reason)
    damaged = bool(hidden and scanned.unread)  # What shows it to be a record may be in the hidden part.
    if not (named or damaged or _is_record(ref, folder, heading, fields, placed, status, len(sentences))):
        raise NotARecord(ref, "it has no record number, status or decision section")
    title = title or _readable(mask(name.slug or name.stem))
    decided, opening = _decision(sentences)
    day, date_line, doubt = read_date(fields, placed, name.day)
    chosen, forks = read_options(placed, decided)
    return Document(
        kind="adr",
        ref=ref,
        line=opening[0].source.line if opening else title_line,
        text=as_written(opening) or title,
        claims=(Claim(title, title_line, "title"), *_claims(sentences, decided)),
        title=shorten(title, MAX_LABEL_CHARS),
        status=_final_status(status, links),
        status_line=status.fields[0].value.line if status.fields else None,
        decided_on=day,
        number=name.number,
        chosen=chosen,
        forks=forks,
        links=links,
        warnings=(*([f"{ref}:{date_line}: {doubt}"] if doubt else []), *_status_warnings(status, links, ref)),
        labels=scanned.labels,
        unread=described([*(scanned.unread or hidden), *unread]),
    )


def _with_headings_as_prose(placed: Sequence[PlacedBlock]) -> Iterator[PlacedBlock]:
    """Yield the blocks, and once more as a paragraph each heading that is all of a point of the decision."""
    for item, following in zip_longest(placed, (each.block for each in placed[1:])):
        yield item
        block = item.block
        bare = item.part == "decision" and is_bare_heading(block, following)
        if bare and len(block.text.split()) > 1 and not part_named(block.text):
            yield replace(item, block=replace(block, kind="paragraph", level=0))


def _title(
    heading: Block | None, fields: Sequence[Field], name: FileName
) -> tuple[str | None, int, int | None]:
    """Return the title if one was filled in, its line, and the number that the text gives the record."""
    stated = (f.value.text for f in fields if f.name in ("num", "number", "id", "adr", "adr id", "slug"))
    ids = (re.fullmatch(r"(?i)(?:adr\W?)?(\d{1,6})", text) for text in stated)
    number = next((int(match[1]) for match in ids if match), None)
    for block in filter(None, [heading, *(field.value for field in fields if field.name == "title")]):
        text = plain_line(_ANCHOR.sub("", block.text))
        prefix = _NUMBERING.match(text)
        digits = (prefix["cited"] or prefix["plain"] or "") if prefix else ""
        # "12 factor apps" keeps its number, unless that is the file's too.
        counts = prefix and prefix["space"] and digits[0] != "0" and int(digits) != name.number
        if prefix and not (counts and (name.number is None or text[prefix.end() :][:1].islower())):
            text = text[prefix.end() :]
            number = int(digits) if number is None and digits.isdigit() and len(digits) < 7 else number
        if not _UNFILLED.fullmatch(text):
            slug = " " not in text and len(re.findall("[-_]", text)) > 1
            return _readable(text) if slug else text, block.line, number
    return None, heading.line if heading else 1, number


def _readable(slug: str) -> str:
    text = " ".join(re.split(r"[-_ ]+", slug)).strip() or slug
    return text[:1].upper() + text[1:]


def _names_a_template(text: str) -> bool:
    """Return True for "0000-adr-template", but not for "0002-use-pull-request-templates"."""
    words = words_of(text)
    return "template" in words and all(_TEMPLATE_WORDS.fullmatch(word) for word in words)


def _why_not_a_record(ref: str, folder: str, links: Sequence[RecordLink], *, named: bool) -> str | None:
    """Return why a file among records is not one, as a README is not, or None if it may be one.

    A file that the user named may be refused too, because a shell's `*.md` names every file.
    """
    name = parse_name(ref)
    if name.day or (name.number is not None and not (name.number == 0 and is_index(name.slug))):
        return None
    if not named and posixpath.basename(folder).lower().strip("_.") in ("template", "templates"):
        return "it is a template"
    if _INDEX_OR_GUIDE.fullmatch(name.slug) and (not named or is_records_folder(folder) or len(links) > 1):
        return "it is a README" if "readme" in name.stem.lower() else "it is an index or a guide"
    return None


def _is_record(
    ref: str,
    folder: str,
    heading: Block | None,
    fields: Sequence[Field],
    placed: Sequence[PlacedBlock],
    status: Status,
    length: int,
) -> bool:
    """Return whether a file looks like a record, by its name, its folder, its status and its sections."""
    name, parts = parse_name(ref), {item.part for item in placed}
    labelled = name.number is not None or name.day is not None
    structured = bool(parts & {"context", "consequence", "option", "proposal"})
    if is_index(without_extension(posixpath.basename(ref))):
        titled = any(field.name == "title" for field in fields) or (name.formal and bool(name.slug))
        brief = titled and length <= _A_FEW_SENTENCES
        return bool(status.value) or "decision" in parts or structured or brief
    if (
        name.formal
        or is_records_folder(folder)
        or (heading and re.match(r"(?i)\W?adr\b|\W?adr\d", heading.text))
    ):
        return True
    if any(field.name in ("attendees", "present") for field in fields) and not status.value:
        return False  # Minutes have a "Decisions" section too.
    if "decision" in parts:
        own = any(
            i.part == "decision" and i.heading and "decision" in words_of(i.heading.text[:200])
            for i in placed
        )
        return own or labelled or bool(status.value) or {"context", "consequence"} <= parts
    if status.value:
        return labelled or structured or length <= _A_FEW_SENTENCES
    return labelled and length <= _A_FEW_SENTENCES


def _decision(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Return the sentences that bind the team, and those of them that make the record's text."""

    def within(*parts: Part) -> list[Sentence]:
        found = [sentence for sentence in sentences if sentence.part in parts]
        return found if any(sentence.text for sentence in found) else []

    if decided := within("decision"):
        return decided, decided
    if proposed := within("proposal"):
        return within("proposal", "summary"), proposed
    if body := within("summary", "body", "header"):
        return body, within("summary") or body
    said = [sentence for sentence in within("context", "consequence") if _DECIDES.search(sentence.text)]
    rest = said or within("context") or within("consequence", "option")
    return rest, rest


def _claims(sentences: Sequence[Sentence], decided: Sequence[Sentence]) -> list[Claim]:
    stated = [sentence for sentence in decided if sentence.text and not sentence.text.endswith("?")]
    binding = {id(sentence) for sentence in stated or decided}
    return [
        Claim(s.text, s.source.line, "decision" if id(s) in binding else _ROLES.get(s.part, "context"))
        for s in sentences
        if s.text
    ]


def _final_status(status: Status, links: Sequence[RecordLink]) -> FileStatus:
    """Return the stated status, or else `superseded` if a successor is named, or else `live`.

    A stated status is kept even beside a successor, so that it can be reported as outdated. A record that is
    superseded only in part stays live.
    """
    named = any(
        link.relation == "superseded_by" and (link.target or link.number is not None) for link in links
    )
    lines = {field.value.line for field in status.fields}
    limited = any(link.relation == "amended_by" and link.line in lines for link in links)
    if status.value == "superseded" and limited and not named:
        return "live"
    return status.value or ("superseded" if named else "live")


def _status_warnings(status: Status, links: Sequence[RecordLink], ref: str) -> list[str]:
    block = status.unknown
    if not block or any(link.line == block.line for link in links) or _UNFILLED.fullmatch(block.flat):
        return []
    return [f'{ref}:{block.line}: the status "{shorten(block.text, 40)}" is unknown, and counts as live']
