"""Reads what a file's name says: its markup, and its record number or date."""

import posixpath
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal

from decisis.text.dates import calendar_day

Markup = Literal["markdown", "rst", "asciidoc"]
"""A markup that decisis both reads and writes."""

SERIES = "adr|madr|pdr|adl|dr|oep|kep|pep|rfc|rfd"

_EXTENSION = re.compile(
    r"(?:\.(?:x?html?|docx))?(?:\.(md|markdown|mdx|mdown|mkd|rst|adoc|asciidoc|org)(?:\.erb)?)?$", re.I
)
# What follows the last dot in `notes.2025-03-04` or `ADR 1.2 Queue` is no extension.
_ANY_EXTENSION = re.compile(r"\.(?=\d*+[a-z])[a-z\d_]{1,12}$", re.I)
_DATED = re.compile(r"(?:adr[-_ ]?)?((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?:T?\d{4,6})?(?!\d)[-_. ]*", re.I)
_NUMBERED = re.compile(r"((?:[A-Za-z]{1,12}[-_ ]?){0,3}?)(\d{1,6})(?:[-_. ]+|$)")
_INDEX = re.compile(r"_?(?:index|readme)(?:[._-][a-z]{2})?", re.I)
_LOG = re.compile(
    r"(?:(?:architectur(?:e|al)|design|tech(?:nical)?|engineering|product|project|team|key)[-_ ]?){0,2}"
    r"(?:decisions(?:[-_ ]?log)?|decision[-_ ]?(?:log|records|register|journal)|adrs|adr[-_ ]?log)",
    re.I,
)
_RECORDS_FOLDER = re.compile(r"(?:^|[-_. ])(?:m?adrs?|decisions?(?:[-_ ]?(?:records?|logs?))?)$", re.I)
# A subfolder in which a team keeps the records that have one status.
_STATUS_FOLDER = re.compile(
    r"(?:/|^)_?(?:accepted|active|archived?|deprecated|drafts?|obsolete|old|proposed|rejected|retired"
    r"|super[sc]eded)$",
    re.I,
)


@dataclass(frozen=True, slots=True)
class FileName:
    """The parts of a record's file name.

    `docs/adr/0012-use-sqs.md` and `docs/adr/0012-use-sqs/index.md` have the same parts: the stem
    `0012-use-sqs`, the number 12 and the slug `use-sqs`. `series` is a prefix such as `oep`, and is empty for
    plain ADRs.
    """

    folder: str
    stem: str
    slug: str
    series: str = ""
    number: int | None = None
    day: date | None = None
    # Whether the number is padded or prefixed as records' are, unlike `2-install.md`.
    formal: bool = False


@lru_cache(maxsize=4096)  # Each use of a link asks several times.
def parse_name(ref: str) -> FileName:
    """Split a path into the parts of its name. An index file goes by its numbered or dated folder."""
    folder, file = posixpath.split(ref.rstrip("/"))
    stem = without_extension(file)
    if is_index(stem) and folder:
        parent = _parse_stem(*posixpath.split(folder))
        if parent.number is not None or parent.day:
            return parent
    return _parse_stem(folder, stem)


def _parse_stem(folder: str, stem: str) -> FileName:
    dated = _DATED.match(stem)
    day = calendar_day(int(dated[1]), int(dated[3]), int(dated[4])) if dated else None
    rest = stem[dated.end() :] if dated and day else stem
    if numbered := _NUMBERED.match(rest):
        words, digits = re.findall("[a-z]+", numbered[1].lower()), numbered[2]
        known = any(re.fullmatch(SERIES, word) for word in words)
        padded = len(digits) > 2 and (digits[0] == "0" or not (words or day))
        year = re.fullmatch(r"(?:19|20)\d\d", digits) and not (known and words != ["adr"])
        if not year and (known or padded or not (words or day)):
            series = "" if words == ["adr"] else "-".join(words)
            return FileName(folder, stem, rest[numbered.end() :], series, int(digits), day, known or padded)
    return FileName(folder, stem, rest, day=day)


def without_extension(name: str) -> str:
    """Return the name without the extension of a markup, of HTML or of Word. Any other extension stays."""
    extension = _EXTENSION.search(name, max(0, len(name) - 20))
    return name[: extension.start()] if extension else name


def markup_of(name: str) -> Markup | Literal["org"] | None:
    """Return the markup that a file's extension stands for, or None if it is no known markup."""
    extension = _EXTENSION.search(name, max(0, len(name) - 20))
    if not extension or not extension[1]:
        return None
    known: dict[str, Markup | Literal["org"]] = {
        "rst": "rst",
        "adoc": "asciidoc",
        "asciidoc": "asciidoc",
        "org": "org",
    }
    return known.get(extension[1].lower(), "markdown")


def written_markup_of(name: str) -> Markup | None:
    """Return a file's markup if decisis can also write it."""
    markup = markup_of(name)
    return None if markup == "org" else markup


def extension_of(name: str) -> str:
    """Return a file's last extension in lower case, with its dot, or an empty text if it has none."""
    extension = _ANY_EXTENSION.search(name, max(0, len(name) - 20))
    return extension.group().lower() if extension else ""


def saved_as(name: str) -> Literal["html", "word"] | None:
    """Return which kind of saved page or document a file is, or None if people type it as text."""
    extension = extension_of(name)
    return "word" if extension == ".docx" else "html" if extension in (".html", ".htm", ".xhtml") else None


def is_document(name: str) -> bool:
    """Return whether a file's extension is that of prose: a markup, a saved document or plain text."""
    return bool(markup_of(name) or saved_as(name)) or extension_of(name) in ("", ".txt", ".text", ".adr")


def is_index(stem: str) -> bool:
    """Return whether a name without extension is that of an index or a README, translated or not."""
    return bool(_INDEX.fullmatch(stem))


def is_log_name(file: str) -> bool:
    """Return whether a file's name says that it holds many decisions, as DECISIONS.md does."""
    return bool(_LOG.fullmatch(without_extension(file).removesuffix(".txt")))


def numbering_folder(folder: str) -> str:
    """Return the folder whose numbers the records in a folder share: `adr` for `adr/deprecated`."""
    return _STATUS_FOLDER.sub("", folder)


def is_records_folder(folder: str) -> bool:
    """Return whether a folder is named for decision records, as `adr` and `decisions/archive` are."""
    return bool(_RECORDS_FOLDER.search(posixpath.basename(numbering_folder(folder))))


def words_of(text: str) -> list[str]:
    """Return the runs of letters and digits in a text, in lower case."""
    return re.findall(r"[^\W_]+", text.lower())
