"""Holds the one table of the file formats that decisions are read from, and reads a file by it.

Each reader is imported where it is used: the parsers take longer to import than most commands take to run.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NoRules, NotARecord, Refused, Unreadable, read_masked, read_text
from decisis.readers.file_names import (
    extension_of,
    is_document,
    is_index,
    is_records_folder,
    markup_of,
    parse_name,
    saved_as,
)
from decisis.readers.secret_warnings import with_line_warnings
from decisis.readers.sidecars import with_sidecar
from decisis.records.documents import Document, Statement
from decisis.text.secrets import MASK

if TYPE_CHECKING:
    from decisis.readers.markup.blocks import ScannedFile
    from decisis.readers.minutes.read_minutes import Minutes

_CHAT_LOGS = (".log", ".irc", ".vtt")
_DATA = (".csv", ".tsv", ".json", ".yaml", ".yml", ".xml", ".toml", ".xls", ".xlsx", ".ods")
_OTHER_DOCUMENTS = (".pdf", ".doc", ".odt", ".rtf", ".pages", ".mht", ".mhtml")


@dataclass(frozen=True)
class Contents:
    """What one file holds: documents if its format is tracked, and statements if it is imported."""

    documents: list[Document] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    minutes: "Minutes | None" = None
    """The meeting notes as a whole, in which an LLM may find more."""


class Format(NamedTuple):
    """One kind of file that decisions are read from."""

    name: str
    tracked: bool
    """True if the ledger reads such a file again whenever it changes, and False if it imports it once."""
    is_picked_up: Callable[[Path], bool]
    """Whether a file that is met inside a folder, and not named by the user, should be read.

    For a tracked format this goes by the path alone, since git's paths are tested too.
    """
    read: Callable[[Path, str, bool], Contents | None]
    """Reads (path, ref, whether the user named the file). Returns None for a file of another format."""


def _read_json_lines(path: Path, ref: str, named: bool) -> Contents | None:
    from decisis.readers.statements import read_statements

    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        return None
    return Contents(statements=read_statements(path, ref))


def _read_minutes(path: Path, ref: str, named: bool) -> Contents | None:
    from decisis.readers.minutes.read_chat import read_chat
    from decisis.readers.minutes.read_minutes import read_minutes

    if not is_document(path.name) and extension_of(path.name) not in _CHAT_LOGS:
        return None
    minutes = read_chat(path, ref, named=named) or read_minutes(path, ref, named=named)
    if not minutes:
        return None
    text, lines = _masked_source(path, ref)
    late = _masked_later(text, ((each.line, each.text) for each in minutes.statements))
    statements = with_line_warnings(minutes.statements, ref, sorted({*lines, *late}))
    return Contents(statements=statements, minutes=minutes)


def _read_agent_rules(path: Path, ref: str, named: bool) -> Contents | None:
    from decisis.readers.agent_rules import read_rules

    if not is_agent_file(ref):
        return None
    try:
        return _read_markup(path, ref, lambda scanned: read_rules(scanned, ref))
    except NotARecord as error:
        raise NoRules(ref, error.reason) from error


def _read_record(path: Path, ref: str, named: bool) -> Contents | None:
    from decisis.readers.adr.record import read_adr
    from decisis.readers.logs.read_log import read_log
    from decisis.readers.unmarked import require_decision, require_sign_of_a_decision

    if not is_document(path.name):
        return None
    folder = path.absolute().parent.as_posix()
    if not markup_of(path.name):
        from decisis.readers.markup.scan import scan_file

        require_decision(scan_file(path, ref), ref, folder, named=named)

    def read(scanned: "ScannedFile") -> list[Document]:
        if log := read_log(scanned, ref, folder=folder, named=named):
            return log
        scanned = with_sidecar(scanned, path, ref)
        record = read_adr(scanned, ref, folder=folder, named=named)
        if named and markup_of(path.name) and not record.unread:
            require_sign_of_a_decision(scanned, ref, folder)
        return [record]

    return _read_markup(path, ref, read)


def _read_markup(path: Path, ref: str, read: Callable[["ScannedFile"], list[Document]]) -> Contents:
    """Return the documents that `read` finds in a file, with a warning for each line that held a secret."""
    from decisis.readers.markup.scan import scan_file

    scanned = scan_file(path, ref)
    text, lines = _masked_source(path, ref)
    late = _masked_later(text, ((block.line, block.text) for block in scanned.blocks))
    return Contents(with_line_warnings(read(scanned), ref, sorted({*lines, *late})))


def _masked_source(path: Path, ref: str) -> tuple[str, list[int]]:
    """Return what `read_masked` does. A saved document has no text until its markup is gone."""
    return ("", []) if saved_as(path.name) else read_masked(path, ref)


def _masked_later(text: str, parts: Iterable[tuple[int | None, str]]) -> list[int]:
    """Return the first line of each part of a file in which a secret showed only once its markup was gone."""
    masked = [(line, part) for line, part in parts if line and MASK in part]
    lines = text.split("\n") if masked else []
    return [
        line
        for line, part in masked
        if not any(MASK in each for each in lines[line - 1 : line + part.count("\n") + 1])
    ]


def _is_minutes_in_plain_text(path: Path) -> bool:
    """Return whether a `.txt` file holds minutes. Only its content tells it from `requirements.txt`."""
    if path.suffix.lower() != ".txt":
        return False
    from decisis.readers.minutes.recognise import is_minutes

    try:
        return is_minutes(read_text(path, path.name), path)
    except Unreadable:
        return is_minutes("", path)  # If the name says so, the reader gets to report the fault.


def _may_be_record(path: Path) -> bool:
    """Return whether to read a file in a folder as a record.

    A web site has thousands of pages, so those and Word files count only if their name or folder says so.
    """
    if not saved_as(path.name):
        return bool(markup_of(path.name))
    name = parse_name(path.name)
    # `404.html` and `rfc2616.html` are numbered too.
    is_numbered = name.formal and (name.stem.lower().startswith("adr") or (name.slug and name.stem[0] == "0"))
    return bool(is_numbered) or (is_records_folder(path.parent.as_posix()) and not is_index(name.stem))


def _refusal(path: Path, ref: str) -> Refused:
    extension = extension_of(path.name)
    if extension in _DATA:
        advice = 'To import a table or an export, save it as .jsonl, with {"text": "..."} on each line.'
        return Refused(ref, f"it is a {extension} file of data", advice)
    if extension in _OTHER_DOCUMENTS:
        return Refused(ref, f"it is a {extension} file", "Save it as .docx or as text.")
    return Refused(ref, f"it is a {extension} file")


# A file is offered to each in turn. The last takes any document, so a new format goes above it.
FORMATS = (
    Format("JSON lines", tracked=False, is_picked_up=lambda _: False, read=_read_json_lines),
    Format(
        "agent rules",
        tracked=True,
        is_picked_up=lambda path: is_agent_file(path.as_posix()),
        read=_read_agent_rules,
    ),
    Format(
        "meeting notes or chat", tracked=False, is_picked_up=_is_minutes_in_plain_text, read=_read_minutes
    ),
    Format("decision record", tracked=True, is_picked_up=_may_be_record, read=_read_record),
)


def read_file(path: Path, ref: str, *, named: bool = False) -> Contents:
    """Read a file in the first format that takes it. `named` means that the user asked for this very file.

    Raises Unreadable or NotARecord.
    """
    return _read_in(FORMATS, path, ref, named)


def read_as(path: Path, ref: str, *, named: bool, imported_by: str | None = None) -> list[Document]:
    """Read a file that the ledger follows: one that it `named`, one that is imported, or one in a folder.

    Raises Unreadable or NotARecord.
    """
    if imported_by is None:
        return read_documents(path, ref, named=True) if named else read_file(path, ref).documents
    from decisis.readers.agent_rules import read_rules

    return _read_markup(path, ref, lambda scanned: read_rules(scanned, ref, imported_by)).documents


def read_documents(path: Path, ref: str, *, named: bool = False) -> list[Document]:
    """Read a file in a tracked format: one document for a record, or one for each rule of an agent file.

    Raises Unreadable or NotARecord.
    """
    return _read_in((each for each in FORMATS if each.tracked), path, ref, named).documents


def is_picked_up(path: Path) -> bool:
    """Return whether any format wants a file that is met inside a folder."""
    return any(each.is_picked_up(path) for each in FORMATS)


def may_be_tracked(path: str) -> bool:
    """Return whether a path, which need not exist, looks like that of a file in a tracked format."""
    return any(each.is_picked_up(Path(path)) for each in FORMATS if each.tracked)


def _read_in(formats: Iterable[Format], path: Path, ref: str, named: bool) -> Contents:
    for each in formats:
        if contents := each.read(path, ref, named):
            if len({document.key for document in contents.documents}) < len(contents.documents):
                raise ValueError(f"The reader of {each.name} gave two documents with one key.")
            return contents
    raise _refusal(path, ref)
