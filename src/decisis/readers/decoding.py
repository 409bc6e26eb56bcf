"""Turns the bytes of a file into text, however an editor saved them."""

import math
import re
import stat
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_DOCUMENT_BYTES
from decisis.text.secrets import mask, masked_lines

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# Offering the library more code pages makes it misread short Western texts.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252", "cp1251"]
_CYRILLIC_WORD = re.compile(r"\b[А-яЁё]{3,}\b")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\xad]")
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f\u2028\u2029\x85]")
_WHAT_IS_READ = (
    "decisis reads decision records (Markdown, reStructuredText, AsciiDoc, Org, HTML, .docx or plain text),"
    " agent files, meeting notes, chats saved as text, and JSON Lines."
)


class Unreadable(InputError):
    """A file that may hold a record, but cannot be read."""

    def __init__(self, ref: str, reason: str) -> None:
        super().__init__(f"Cannot read {ref}: {reason}.")
        self.reason = reason


class NotARecord(InputError):
    """A file that was read, and holds no decision."""

    def __init__(self, ref: str, reason: str) -> None:
        super().__init__(f"{ref} is not a decision record: {reason}.")
        self.reason = reason


class NoRules(NotARecord):
    """An agent file that was read, and holds no rules."""

    def __init__(self, ref: str, reason: str) -> None:
        InputError.__init__(self, f"There is nothing to read in {ref}: {reason}.")
        self.reason = reason


class Refused(NotARecord):
    """A file of a kind from which no decisions can be read."""

    def __init__(
        self, ref: str, reason: str, advice: str = "To record one decision, use `decisis add`."
    ) -> None:
        InputError.__init__(self, f"Cannot read {ref} as decisions: {reason}. {_WHAT_IS_READ} {advice}")
        self.reason = reason


def read_text(path: Path, ref: str) -> str:
    """Return a document's text, with secrets masked. Raises Unreadable."""
    return read_masked(path, ref)[0]


def read_masked(path: Path, ref: str) -> tuple[str, list[int]]:
    """Return what `read_text` does, and the numbers of the lines that held a secret. Raises Unreadable."""
    return _masked(read_bytes(path, ref, MAX_DOCUMENT_BYTES), ref)


@lru_cache(maxsize=1)  # Each format looks at a file in turn.
def _masked(raw: bytes, ref: str) -> tuple[str, list[int]]:
    refuse_pointer(raw, ref)
    text = plain_spaces(decode(raw, ref))
    masked = mask(text)
    return masked, masked_lines(text, masked)


def refuse_pointer(raw: bytes, ref: str) -> None:
    """Raise Unreadable if the bytes only stand in for a file that Git LFS has not fetched."""
    if raw.startswith(b"version https://git-lfs."):
        raise Unreadable(ref, "it is a pointer of Git LFS; run `git lfs pull`")


def read_bytes(path: Path, ref: str, limit: int, *, pipes: bool = False) -> bytes:
    """Return the bytes of a file of at most `limit` bytes. Raises Unreadable.

    A pipe is opened only with `pipes`, since one met by chance would block for ever.
    """
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode) and not (pipes and stat.S_ISFIFO(mode)):
            raise Unreadable(ref, "it is a folder" if stat.S_ISDIR(mode) else "it is not a regular file")
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(ref, cause(error)) from error
    if len(raw) > limit:
        raise Unreadable(ref, f"it is larger than {limit // 2**20} MB")
    return raw


def decode(raw: bytes, ref: str) -> str:
    """Return the text, with plain line ends and no control characters. Raises Unreadable if it is binary."""
    text = _characters(raw, ref).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = without_colours(text)
    text, controls = _CONTROL.subn(lambda match: "\0" if match.group() == "\0" else "", text)
    if "\0" in text or controls > 3 + len(text) // 50:
        raise Unreadable(ref, "it is a binary file")
    return text.removeprefix("\ufeff")


def without_colours(text: str) -> str:
    """Return the text without a terminal's colour codes."""
    return _COLOUR.sub("", text)


def plain_spaces(text: str) -> str:
    """Return the text without the look-alike spaces that stop `## Status` from being a heading."""
    return text if text.isascii() else _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))


def _characters(raw: bytes, ref: str) -> str:
    from charset_normalizer import from_bytes

    # A record may quote `charset=…` or draw with odd symbols, and neither says how it was saved.
    readings = from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf)
    if not readings:
        raise Unreadable(ref, "it is a binary file")
    return str(min(readings, key=_preference))


def _preference(reading: "CharsetMatch") -> tuple[int, float]:
    """Rank a reading, the best first. The library's own ranking garbles about one real record in fifty."""
    has_zeros = b"\0" in reading.raw
    if "utf_8" in reading.could_be_from_charset and not has_zeros:
        return 0, 0
    # Almost any bytes are valid in the others, so UTF-16 and Cyrillic must each show a sign of their own.
    if reading.bom or has_zeros or (reading.encoding == "cp1251" and _CYRILLIC_WORD.search(str(reading))):
        return 1, reading.chaos
    return (2 if "cp1252" in reading.could_be_from_charset else 3), reading.chaos
