"""Reads each record of a log as a document, with a key that no edit of the other records changes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from decisis.readers.adr.record import read_excerpt
from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import FileName, words_of
from decisis.readers.logs.split import Excerpt, split_log
from decisis.readers.logs.struck import with_struck_records
from decisis.readers.markup.blocks import ScannedFile
from decisis.records.documents import Document, RecordLink
from decisis.text.ids import digest
from decisis.text.sentences import normalise

_BY_TITLE = re.compile(
    r"(?:(?:This(?: \w+)? )?(?:Super[sc]edes|Replaces)|(?P<by>Super[sc]eded by|Replaced by)):? "
    r"[\"“](?P<title>[^\"”]{4,200})[\"”]\.?"
)


def read_log(scanned: ScannedFile, ref: str, *, folder: str, named: bool) -> list[Document]:
    """Return a document for each record of a log, or none if the file is no log."""
    documents = []
    excerpts = with_struck_records(scanned, ref, lambda blocks: split_log(blocks, ref, folder, named=named))
    known = {normalise(each.headline.title.text) for each in excerpts}
    for excerpt in excerpts:
        headline = excerpt.headline
        slug = "-".join(words_of(headline.title.text[:200]))
        name = FileName(ref, "", slug, headline.series or "", headline.number)
        part = ScannedFile((*excerpt.blocks, *excerpt.additions), headline.fields, unread=scanned.unread)
        with suppress(NotARecord):
            document = read_excerpt(part, ref, name, headline.title, excerpt.defaults)
            links = dict.fromkeys([*document.links, *_links_by_title(excerpt, known)])
            documents.append(replace(document, series=name.series, links=tuple(links)))
    titles = Counter(_anchor(each) for each in documents)
    # Records with one title are told apart by their words, so that their order does not matter.
    anchors = (_anchor(each, each.text if titles[_anchor(each)] > 1 else "") for each in documents)
    return list({a: replace(each, anchor=a) for a, each in zip(anchors, documents, strict=True)}.values())


def _links_by_title(excerpt: Excerpt, titles: Collection[str]) -> Iterator[RecordLink]:
    """Yield a link for each sentence that says no more than `Supersedes "…"`, with a title in the log."""
    for block in (each for each in excerpt.blocks if each.kind in ("paragraph", "item")):
        for sentence in block.sentences() if '"' in block.text or "“" in block.text else ():
            if (said := _BY_TITLE.fullmatch(sentence.flat)) and normalise(said["title"]) in titles:
                yield RecordLink(
                    "superseded_by" if said["by"] else "supersedes", sentence.line, said["title"]
                )


def _anchor(document: Document, text: str = "") -> str:
    number = "" if document.number is None else document.number
    extra = [normalise(text), str(document.decided_on), document.status] if text else []
    return f"{number}:{digest(normalise(document.title or ''), *extra)}"
