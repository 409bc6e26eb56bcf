"""Reads each record of a log as a document, with a key that no edit of the other records changes."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from decisis.readers.adr.record import read_excerpt
from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import FileName, words_of
from decisis.readers.logs.split import split_log
from decisis.readers.markup.blocks import ScannedFile
from decisis.records.documents import Document
from decisis.text.ids import digest
from decisis.text.sentences import normalise


def read_log(scanned: ScannedFile, ref: str, *, folder: str, named: bool) -> list[Document]:
    """Return a document for each record of a log, or none if the file is no log."""
    documents = []
    for excerpt in split_log(scanned.blocks, ref, folder, named=named):
        headline = excerpt.headline
        slug = "-".join(words_of(headline.title.text[:200]))
        name = FileName(ref, "", slug, headline.series or "", headline.number)
        part = ScannedFile(excerpt.blocks, headline.fields, unread=scanned.unread)
        with suppress(NotARecord):
            document = read_excerpt(part, ref, name, headline.title, excerpt.defaults)
            documents.append(replace(document, series=name.series))
    titles = Counter(_anchor(each) for each in documents)
    # Records with one title are told apart by their words, so that their order does not matter.
    anchors = (_anchor(each, each.text if titles[_anchor(each)] > 1 else "") for each in documents)
    return list({a: replace(each, anchor=a) for a, each in zip(anchors, documents, strict=True)}.values())


def _anchor(document: Document, text: str = "") -> str:
    number = "" if document.number is None else document.number
    extra = [normalise(text), str(document.decided_on), document.status] if text else []
    return f"{number}:{digest(normalise(document.title or ''), *extra)}"
