"""Scans a file into blocks, with the scanner for the markup that the file's name shows."""

import re
from dataclasses import replace
from pathlib import Path

from decisis.readers.decoding import NotARecord, Unreadable, read_text
from decisis.readers.file_names import markup_of, saved_as
from decisis.readers.markup.asciidoc import scan_asciidoc
from decisis.readers.markup.blocks import ScannedFile
from decisis.readers.markup.frontmatter import split_front_matter
from decisis.readers.markup.markdown import scan_markdown
from decisis.readers.markup.org import scan_org
from decisis.readers.markup.rst import scan_rst
from decisis.readers.markup.saved import scan_saved

_SCANNERS = {"markdown": scan_markdown, "rst": scan_rst, "asciidoc": scan_asciidoc, "org": scan_org}
# A bare row of these marks may underline a heading, so only git's own length counts without a label.
_MERGE_MARKER = re.compile(r"^(?:<{7,}+ ++\S|>{7,}+ ++\S|(?:<{7}|>{7}) *+$)", re.M)


def scan_file(path: Path, ref: str) -> ScannedFile:
    """Read a file and scan it into blocks and fields.

    Raises Unreadable, or NotARecord for an empty file.
    """
    if saved_as(path.name):
        return scan_saved(path, ref)
    return scan_text(read_text(path, ref), path.name, ref)


def scan_text(text: str, name: str, ref: str) -> ScannedFile:
    """Scan a text that `read_text` gave, as Markdown unless the file's `name` shows another markup.

    Raises NotARecord for an empty text, and Unreadable for one with an unresolved merge conflict.
    """
    if not text.strip():
        raise NotARecord(ref, "it is empty")
    fields, body = split_front_matter(text)
    scanned = _SCANNERS[markup_of(name) or "markdown"](body)
    _refuse_merge_markers(text, scanned, ref)
    blocks = tuple(block for block in scanned.blocks if block.kind == "code" or block.text.strip())
    return replace(scanned, blocks=blocks, fields=(*fields, *scanned.fields), source=text)


def _refuse_merge_markers(text: str, scanned: ScannedFile, ref: str) -> None:
    """Raise Unreadable if the text has one of git's conflict markers, even if the other was deleted.

    Markers in a code block count too, unless the block holds both ends and so is an example.
    """
    if not _MERGE_MARKER.search(text):
        return
    shown = {
        line
        for block in scanned.blocks
        if block.kind == "code" and "<" * 7 in block.text and ">" * 7 in block.text
        for line in range(block.line, block.line + block.text.count("\n") + 2)
    }
    for line, written in enumerate(text.split("\n"), 1):
        if _MERGE_MARKER.match(written) and line not in shown:
            raise Unreadable(ref, f"it has an unresolved merge conflict at line {line}")
