"""Reads a file for the ledger, which goes on reading what it follows even if that would be refused today."""

from pathlib import Path

from decisis.readers.decoding import Refused
from decisis.readers.formats import read_as
from decisis.records.documents import Document


def reread(path: Path, ref: str, *, named: bool, imported_by: str | None = None) -> list[Document]:
    """Return a file's documents. One that the journal has `named` is a record, whatever it looks like now.

    Raises Unreadable or NotARecord.
    """
    try:
        return read_as(path, ref, named=named, imported_by=imported_by)
    except Refused:
        if not named:
            raise
    from decisis.readers.adr.record import read_adr
    from decisis.readers.markup.scan import scan_file

    return [read_adr(scan_file(path, ref), ref, folder=path.absolute().parent.as_posix(), named=True)]
