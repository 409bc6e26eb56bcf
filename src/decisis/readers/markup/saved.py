"""Reads a file that was saved from Word or Confluence, whose text shows only once it is parsed."""

from functools import lru_cache
from pathlib import Path

from decisis.readers.decoding import NotARecord, decode, read_bytes, read_text, refuse_pointer
from decisis.readers.file_names import saved_as
from decisis.readers.markup.blocks import ScannedFile
from decisis.records.limits import MAX_DOCUMENT_BYTES


def scan_saved(path: Path, ref: str) -> ScannedFile:
    """Scan a `.docx` or HTML file into blocks. Raises Unreadable, or NotARecord if it has no text."""
    scanned = _scanned(read_bytes(path, ref, MAX_DOCUMENT_BYTES), saved_as(path.name) == "word", ref)
    if not scanned.blocks:
        raise NotARecord(ref, "it is empty")
    return scanned


def shown_text(path: Path, ref: str) -> str:
    """Return the text of any document, with secrets masked. Raises Unreadable or NotARecord."""
    return scan_saved(path, ref).source if saved_as(path.name) else read_text(path, ref)


@lru_cache(maxsize=1)  # Each format looks at a file in turn.
def _scanned(raw: bytes, is_word: bool, ref: str) -> ScannedFile:
    from decisis.readers.markup.html_page import scan_html
    from decisis.readers.markup.word import word_as_html

    refuse_pointer(raw, ref)
    # Secrets are masked block by block, since a mask in the source could swallow tags.
    return scan_html(word_as_html(raw, ref) if is_word else decode(raw, ref), ref)
