"""Reads a scanned file as one decision record."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.readers.adr.classify_links import read_links
from decisis.readers.adr.decision import claims_of, decision_in, final_status, sentences_in
from decisis.readers.adr.hidden_decision import hidden_decision
from decisis.readers.adr.metadata import Status, read_date, read_status, split_fields
from decisis.readers.adr.options import read_options
from decisis.readers.adr.prose import as_written
from decisis.readers.adr.recognise import is_record, is_template, why_not_a_record
from decisis.readers.adr.sections import place_blocks
from decisis.readers.adr.titles import UNFILLED, read_title, readable, split_heading
from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import (
    parse_name,
)
from decisis.readers.markup.blocks import ScannedFile
from decisis.readers.markup.unread import described
from decisis.records.documents import Claim, Document, RecordLink
from decisis.records.limits import MAX_LABEL_CHARS
from decisis.text.display import shorten
from decisis.text.secrets import mask


def read_adr(scanned: ScannedFile, ref: str, *, folder: str, named: bool) -> Document:
    """Return the record that a scanned file holds. Raises NotARecord for a template, an index or the like.

    `folder` is where the file really is, which its ref may not show. `named` means that the user asked for
    this very file, which then need not look like a record.
    """
    name = parse_name(ref)
    heading, blocks = split_heading(scanned)
    found, placed = split_fields(place_blocks(blocks))
    fields = [*scanned.fields, *found]
    status = read_status(fields)
    sentences = sentences_in(placed)
    title, title_line, number = read_title(heading, fields, name)
    name = replace(name, number=name.number if name.number is not None else number)
    links, unread = read_links(fields, placed, heading, name, status.value or "live")
    hidden = hidden_decision(scanned, placed, sentences)
    if not (title or sentences or scanned.unread or hidden):
        raise NotARecord(ref, "it is a template" if heading else "it is empty")
    if is_template(name, title, status):
        raise NotARecord(ref, "it is a template")
    if reason := why_not_a_record(ref, folder, links, named=named):
        raise NotARecord(ref, reason)
    damaged = bool(hidden and scanned.unread)  # What shows it to be a record may be in the hidden part.
    if not (named or damaged or is_record(ref, folder, heading, fields, placed, status, len(sentences))):
        raise NotARecord(ref, "it has no record number, status or decision section")
    title = title or readable(mask(name.slug or name.stem))
    decided, opening = decision_in(sentences)
    day, date_line, doubt = read_date(fields, placed, name.day)
    chosen, forks = read_options(placed, decided)
    return Document(
        kind="adr",
        ref=ref,
        line=opening[0].source.line if opening else title_line,
        text=as_written(opening) or title,
        claims=(Claim(title, title_line, "title"), *claims_of(sentences, decided)),
        title=shorten(title, MAX_LABEL_CHARS),
        status=final_status(status, links),
        status_line=status.fields[0].value.line if status.fields else None,
        decided_on=day,
        number=name.number,
        chosen=chosen,
        forks=forks,
        links=links,
        warnings=(f"{ref}:{date_line}: {doubt}",) if doubt else (),
        unknown_status=_unknown_status(status, links),
        labels=scanned.labels,
        unread=described([*(scanned.unread or hidden), *unread]),
    )


def _unknown_status(status: Status, links: Sequence[RecordLink]) -> str | None:
    block = status.unknown
    if not block or any(link.line == block.line for link in links) or UNFILLED.fullmatch(block.flat):
        return None
    return shorten(block.flat, MAX_LABEL_CHARS)
