"""Reads the recent records of a folder, as samples of the form that a new one should have."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TypeVar

from decisis.readers.adr.metadata import split_fields
from decisis.readers.adr.sections import PlacedBlock, place_blocks, split_title
from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NotARecord, Unreadable, decode, plain_spaces, read_bytes
from decisis.readers.file_names import FileName, Markup, is_index, parse_name, written_markup_of
from decisis.readers.markup.blocks import Block, Field
from decisis.records.documents import Document
from decisis.records.errors import InputError, cause
from decisis.records.limits import MAX_DOCUMENT_BYTES

T = TypeVar("T", bound=Hashable)

# How many of the newest samples decide the form: enough to outweigh an odd file, and few enough to follow
# a team that has changed its template.
RECENT = 10
# A rare status, such as "Declined", needs a longer look back.
_MOST_READ = 40


@dataclass(frozen=True)
class Sample:
    """A record as the reader sees it, beside the lines that it was read from."""

    ref: str
    name: FileName
    markup: Markup
    lines: list[str]
    title: Block | None
    fields: list[Field]
    placed: list[PlacedBlock]
    document: Document

    def line(self, number: int) -> str:
        """Return the line with this number, counted from 1, or an empty text if there is none."""
        return self.lines[number - 1].rstrip() if 0 < number <= len(self.lines) else ""


def commonest(values: Iterable[T], default: T) -> T:
    """Return the most frequent value, or `default` if there are none.

    A tie goes to the first, which among samples is the most recent.
    """
    counts = Counter(values).most_common(1)
    return counts[0][0] if counts else default


def is_usual(count: int, samples: Sequence[Sample]) -> bool:
    """Return whether `count` samples are at least half of them, and at least one."""
    return count > 0 and count * 2 >= len(samples)


def children(folder: Path) -> list[Path]:
    """Return what a folder holds, sorted and without hidden files, or nothing if it is missing.

    Raises InputError if it cannot be listed.
    """
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {cause(error)}.") from error


def read_samples(folder: Path) -> list[Sample]:
    """Return the records that are named in the folder's usual way and share its markup, newest first."""
    kinds: dict[tuple[bool, bool], list[str]] = defaultdict(list)
    for ref in sorted(_refs(folder), key=_age, reverse=True):
        name = parse_name(ref)
        kinds[name.day is not None, name.number is not None].append(ref)
    groups = [_read_newest(folder, refs) for refs in kinds.values()]
    samples = max(groups, key=lambda group: (len(group), max(map(_day, group), default=date.min)), default=[])
    samples.sort(key=lambda s: (s.name.day or date.min, s.document.number or 0, _day(s)), reverse=True)
    markup = commonest((sample.markup for sample in samples[:RECENT]), "markdown")
    return [sample for sample in samples if sample.markup == markup]


def _refs(folder: Path) -> Iterable[str]:
    """Yield the names of the files that may be records, including the index of a numbered or dated folder."""
    for path in children(folder):
        name = parse_name(path.name)
        if not path.is_dir():
            yield from [path.name] if written_markup_of(path.name) and not is_agent_file(path.name) else []
        elif name.number is not None or name.day:
            inside = (
                p.name for p in children(path) if written_markup_of(p.name) and is_index(p.name.split(".")[0])
            )
            yield from (f"{path.name}/{file}" for file in islice(inside, 1))


def _age(ref: str) -> tuple[date, int]:
    name = parse_name(ref)
    return name.day or date.min, name.number or 0


def _day(sample: Sample) -> date:
    return sample.document.decided_on or date.min


def _read_newest(folder: Path, refs: list[str]) -> list[Sample]:
    # Names without a number or a date say nothing of age, and the title may hold a number that is taken.
    limit = _MOST_READ if _age(refs[0]) != (date.min, 0) else None
    return list(islice(filter(None, (_read(folder / ref, ref) for ref in refs)), limit))


def _read(path: Path, ref: str) -> Sample | None:
    # The parsers take longer to import than most commands take to run.
    from decisis.readers.adr.record import read_adr
    from decisis.readers.markup.scan import scan_file

    try:
        scanned = scan_file(path, ref)
        document = read_adr(scanned, ref, folder=path.absolute().parent.as_posix(), named=False)
        text = plain_spaces(decode(read_bytes(path, ref, MAX_DOCUMENT_BYTES), ref))
    except (NotARecord, Unreadable):
        return None
    title, blocks = split_title(scanned.blocks)
    placed = place_blocks(blocks)
    fields = [*scanned.fields, *split_fields(placed)[0]]
    markup = written_markup_of(ref) or "markdown"
    return Sample(ref, parse_name(ref), markup, text.split("\n"), title, fields, placed, document)
