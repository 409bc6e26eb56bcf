"""A file to a page of blocks, in whichever markup its name says."""

import re
from dataclasses import replace
from pathlib import Path

from decisis.readers.decoding import NotARecord, Unreadable, read_text
from decisis.readers.file_names import markup_of
from decisis.readers.markup.asciidoc import scan_asciidoc
from decisis.readers.markup.blocks import ScannedFile
from decisis.readers.markup.frontmatter import split_front_matter
from decisis.readers.markup.markdown import scan_markdown
from decisis.readers.markup.rst import scan_rst

_SCANNERS = {"markdown": scan_markdown, "rst": scan_rst, "asciidoc": scan_asciidoc}


def read_page(path: Path, ref: str) -> ScannedFile:
    """Raises Unreadable, or NotARecord for an empty file."""
    return scan_page(read_text(path, ref), path.name, ref)


def scan_page(text: str, name: str, ref: str) -> ScannedFile:
    """The same for a text that `read_text` gave."""
    if not text.strip():
        raise NotARecord(ref, "it is empty")
    fields, body = split_front_matter(text)
    page = _SCANNERS[markup_of(name) or "markdown"](body)
    _refuse_merge_markers(text, page, ref)
    blocks = tuple(block for block in page.blocks if block.kind == "code" or block.text.strip())
    return replace(page, blocks=blocks, fields=(*fields, *page.fields))


def _refuse_merge_markers(text: str, page: ScannedFile, ref: str) -> None:
    """Markers in a code block count too, unless the record shows them there as a whole example."""
    opening = re.search(r"^<{7} ", text, re.M)
    if not opening or not re.search(r"^>{7} ", text, re.M):
        return
    shown = sum(b.text.count("<<<<<<< ") for b in page.blocks if b.kind == "code" and ">>>>>>> " in b.text)
    if text.count("<<<<<<< ") > shown:
        line = text.count("\n", 0, opening.start()) + 1
        raise Unreadable(ref, f"it has an unresolved merge conflict at line {line}")
