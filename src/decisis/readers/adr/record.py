"""Reads a scanned file, or an excerpt of a log, as one decision record."""

from collections.abc import Sequence
from dataclasses import replace

from decisis.readers.adr.amendments import mark_amendments
from decisis.readers.adr.classify_links import read_links
from decisis.readers.adr.decision import claims_of, decision_in, final_status, sentences_in
from decisis.readers.adr.hidden_decision import hidden_decision
from decisis.readers.adr.metadata import STATUS, read_date, read_status, split_fields
from decisis.readers.adr.notes import without_notes
from decisis.readers.adr.option_names import with_option_names
from decisis.readers.adr.options import read_options
from decisis.readers.adr.prose import as_written
from decisis.readers.adr.recognise import is_record, is_template, why_not_a_record
from decisis.readers.adr.sections import place_blocks
from decisis.readers.adr.segments import segments_of
from decisis.readers.adr.titles import UNFILLED, read_title, readable, split_heading
from decisis.readers.adr.withdrawals import with_withdrawn
from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import FileName, parse_name
from decisis.readers.markup.blocks import Block, Field, ScannedFile
from decisis.readers.markup.unread import described
from decisis.readers.status_words import is_status_symbol
from decisis.records.documents import Claim, Document, RecordLink
from decisis.records.limits import MAX_LABEL_CHARS
from decisis.text.display import shorten
from decisis.text.secrets import mask


def read_adr(scanned: ScannedFile, ref: str, *, folder: str, named: bool) -> Document:
    """Return the record that a scanned file holds. Raises NotARecord for a template, an index or the like.

    `folder` is where the file really is, which its ref may not show. `named` means that the user asked for
    this very file, which then need not look like a record.
    """
    heading, blocks = split_heading(scanned)
    record = _Record(replace(scanned, blocks=tuple(blocks)), ref, parse_name(ref), heading)
    hidden = hidden_decision(scanned, record.placed, record.sentences)
    if not (record.title or record.sentences or scanned.unread or hidden):
        raise NotARecord(ref, "it is a template" if heading else "it is empty")
    if is_template(record.name, record.title, record.status):
        raise NotARecord(ref, "it is a template")
    if reason := why_not_a_record(ref, folder, record.links, named=named):
        raise NotARecord(ref, reason)
    damaged = bool(hidden and scanned.unread)  # What shows it to be a record may be in the hidden part.
    signs = (heading, record.fields, record.placed, record.status, len(record.sentences))
    if not (named or damaged or is_record(ref, folder, *signs)):
        raise NotARecord(ref, "it has no record number, status or decision section")
    return replace(record.document(), unread=described([*(scanned.unread or hidden), *record.unread]))


def read_excerpt(
    scanned: ScannedFile, ref: str, name: FileName, title: Block, defaults: Sequence[Field]
) -> Document:
    """Return one record of a log, which takes from `defaults` the fields that it lacks. Raises NotARecord."""
    record = _Record(scanned, ref, name, title, defaults)
    if not record.title:
        raise NotARecord(ref, "it is a template")
    return replace(record.document(), unread=described([*scanned.unread, *record.unread]))


class _Record:
    """The fields, the sentences and the links of a text that may be a record."""

    def __init__(
        self,
        scanned: ScannedFile,
        ref: str,
        name: FileName,
        heading: Block | None,
        defaults: Sequence[Field] = (),
    ) -> None:
        self._ref, self._labels = ref, scanned.labels
        found, self.placed = split_fields(place_blocks(scanned.blocks))
        own = [*scanned.fields, *found]
        self.fields = [*own, *(each for each in defaults if each.name not in {field.name for field in own})]
        self.status = read_status(self.fields)
        self.title, self._title_line, number = read_title(heading, self.fields, name)
        self.name = replace(name, number=name.number if name.number is not None else number)
        status = self.status.value or "live"
        in_cell = any(map(_is_a_status_cell, scanned.fields))
        self.links, self.unread = read_links(
            self.fields, self.placed, heading, self.name, status, in_cell=in_cell
        )
        self._amended, self._amended_on = mark_amendments(self.placed)
        self.sentences = sentences_in(without_notes(self._amended, self.links))

    def document(self) -> Document:
        """Return the record as a document."""
        name, status = self.name, self.status
        title = self.title or readable(mask(name.slug or name.stem))
        sentences = with_option_names(self.sentences, self.placed)
        decided, opening = decision_in(sentences, self.placed)
        day, date_line, doubt = read_date(self.fields, self.placed, name.day)
        chosen, forks = read_options(self.placed, decision_in(self.sentences, self.placed)[0])
        segments = segments_of(
            [item for item in self._amended if item.part in ("decision", "proposal", "body")]
        )
        claims = with_withdrawn(claims_of(sentences, decided, self._amended_on), segments)
        return Document(
            kind="adr",
            ref=self._ref,
            line=opening[0].source.line if opening and name.stem else self._title_line,
            text=as_written(opening) or title,
            claims=(Claim(title, self._title_line, "title"), *claims),
            title=shorten(title, MAX_LABEL_CHARS),
            status=final_status(status, self.links),
            status_line=status.fields[0].value.line if status.fields else None,
            unknown_status=_unknown_status(status.unknown, self.links),
            decided_on=day,
            number=name.number,
            chosen=chosen,
            forks=forks,
            links=self.links,
            warnings=(f"{self._ref}:{date_line}: {doubt}",) if doubt else (),
            segments=tuple(segments),
            labels=self._labels,
        )


def _is_a_status_cell(field: Field) -> bool:
    return (
        field.layout == "row"
        and bool(STATUS.fullmatch(field.name))
        and any(map(str.isalpha, field.value.text))
    )


def _unknown_status(written: Block | None, links: Sequence[RecordLink]) -> str | None:
    """Return a status whose words are not known, unless a link beside it or a successor explains it."""
    if not written or (UNFILLED.fullmatch(written.flat) and not is_status_symbol(written.flat)):
        return None
    is_explained = any(link.line == written.line or link.relation == "superseded_by" for link in links)
    return None if is_explained else shorten(written.flat, MAX_LABEL_CHARS)
