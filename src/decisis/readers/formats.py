"""Holds the one table of the file formats that decisions are read from, and reads a file by it.

Each reader is imported where it is used: the parsers take longer to import than most commands take to run.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from decisis.readers.decoding import NotARecord, Unreadable, read_masked, read_text
from decisis.readers.file_names import is_agent_file, markup_of
from decisis.readers.secret_warnings import with_line_warnings
from decisis.records.documents import Document, Statement
from decisis.text.secrets import MASK

if TYPE_CHECKING:
    from decisis.readers.markup.blocks import ScannedFile
    from decisis.readers.minutes.read_minutes import Minutes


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
    from decisis.readers.minutes.read_minutes import read_minutes

    minutes = read_minutes(path, ref, named=named)
    if not minutes:
        return None
    lines = read_masked(path, ref)[1] if MASK in minutes.text else []
    late = _masked_later(minutes.text, ((each.line, each.text) for each in minutes.statements))
    statements = with_line_warnings(minutes.statements, ref, sorted({*lines, *late}))
    return Contents(statements=statements, minutes=minutes)


def _read_agent_rules(path: Path, ref: str, named: bool) -> Contents | None:
    from decisis.readers.agent_rules import read_rules

    return _read_markup(path, ref, lambda scanned: read_rules(scanned, ref)) if is_agent_file(ref) else None


def _read_record(path: Path, ref: str, named: bool) -> Contents:
    from decisis.readers.adr.record import read_adr

    folder = path.absolute().parent.as_posix()
    return _read_markup(path, ref, lambda scanned: [read_adr(scanned, ref, folder=folder, named=named)])


def _read_markup(path: Path, ref: str, read: Callable[["ScannedFile"], list[Document]]) -> Contents:
    """Return the documents that `read` finds in a file, with a warning for each line that held a secret."""
    from decisis.readers.markup.scan import scan_text

    text, lines = read_masked(path, ref)
    scanned = scan_text(text, path.name, ref)
    late = _masked_later(text, ((block.line, block.text) for block in scanned.blocks))
    return Contents(with_line_warnings(read(scanned), ref, sorted({*lines, *late})))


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


# A file is offered to each in turn. The last takes any file, so a new format goes above it.
FORMATS = (
    Format("JSON lines", tracked=False, is_picked_up=lambda _: False, read=_read_json_lines),
    Format("meeting notes", tracked=False, is_picked_up=_is_minutes_in_plain_text, read=_read_minutes),
    Format(
        "agent rules",
        tracked=True,
        is_picked_up=lambda path: is_agent_file(path.as_posix()),
        read=_read_agent_rules,
    ),
    Format(
        "decision record",
        tracked=True,
        is_picked_up=lambda path: bool(markup_of(path.name)),
        read=_read_record,
    ),
)


def read_file(path: Path, ref: str, *, named: bool = False) -> Contents:
    """Read a file in the first format that takes it. `named` means that the user asked for this very file.

    Raises Unreadable or NotARecord.
    """
    return _read_as(FORMATS, path, ref, named)


def read_documents(path: Path, ref: str, *, named: bool = False) -> list[Document]:
    """Read a file in a tracked format: one document for a record, or one for each rule of an agent file.

    Raises Unreadable or NotARecord.
    """
    return _read_as((each for each in FORMATS if each.tracked), path, ref, named).documents


def is_picked_up(path: Path) -> bool:
    """Return whether any format wants a file that is met inside a folder."""
    return any(each.is_picked_up(path) for each in FORMATS)


def may_be_tracked(path: str) -> bool:
    """Return whether a path, which need not exist, looks like that of a file in a tracked format."""
    return any(each.is_picked_up(Path(path)) for each in FORMATS if each.tracked)


def _read_as(formats: Iterable[Format], path: Path, ref: str, named: bool) -> Contents:
    for each in formats:
        if contents := each.read(path, ref, named):
            if sum(document.kind == "adr" for document in contents.documents) > 1:
                raise ValueError(
                    f"The reader of {each.name} gave several records for one file, which can hold only one."
                )
            return contents
    raise NotARecord(ref, "it is in no format that decisis reads")
