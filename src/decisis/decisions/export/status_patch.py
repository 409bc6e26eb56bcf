"""Writes the diff that would mark a record as superseded. The file itself is never touched."""

import difflib
import json
import posixpath
import re
from pathlib import Path

from decisis.readers.agent_files import is_agent_file
from decisis.readers.decoding import NotARecord, read_bytes
from decisis.readers.file_names import Markup, markup_of, saved_as, written_markup_of
from decisis.readers.markup.blocks import Field, ScannedFile
from decisis.readers.status_words import is_status_word, status_in
from decisis.records.limits import MAX_DOCUMENT_BYTES
from decisis.text.secrets import mask

_NAME = re.compile(r"(?i).{0,200}?\b(?:status|state)\b[*_\"']{0,2}(?: ?(?:::?|=|：)| [-–—])?[*_]{0,2}[ \t]*")
# What may open a status's line and must stay: quote marks, a cell's bar, bullets and a ticked box.
_MARKER = re.compile(r"\s*+(?:(?:[>*+|-]|\d+\.)\s+)*+(?:\[[xX]\] )?")
# What shares the status's line and is not part of it: a line break, a comment, or the next field.
_NEXT_FIELD = r"(?: [|·•]|[,;]) \W{0,2}(?:Date|Authors?|Deciders)\b.*"
_TRAILER = re.compile(rf"(?:\\|  | \+| ?<br ?/?>| <!--.{{0,200}}-->|{_NEXT_FIELD})$")
_TAG = re.compile(r"(?i)\b(?:accepted|proposed|draft|rejected|deprecated)\b")


def status_patch(
    path: Path, ref: str, successor_label: str, successor_ref: str | None, line: int | None = None
) -> str | None:
    """Return a diff for `git apply` that marks a record as superseded, in the file's own layout.

    In a log, it is the record that opens on `line`. Returns None if the file says so already, is no record,
    is Org, HTML or Word, is not UTF-8, or has a secret beside its status. Raises Unreadable.
    """
    from decisis.readers.adr.metadata import read_status, split_fields
    from decisis.readers.adr.sections import place_blocks, split_title
    from decisis.readers.logs.split import split_log
    from decisis.readers.markup.scan import scan_file

    if saved_as(path.name) or markup_of(path.name) == "org":
        return None
    try:
        scanned = scan_file(path, ref)
    except NotARecord:
        return None
    title, blocks = split_title(scanned.blocks)
    if log := split_log(scanned.blocks, ref, path.absolute().parent.as_posix(), named=True):
        if not (excerpt := next((each for each in log if each.headline.title.line == line), None)):
            return None
        title, blocks = excerpt.headline.title, list(excerpt.blocks)
        rows = tuple(field for field in excerpt.headline.fields if field.layout == "row")
        scanned = ScannedFile(excerpt.blocks, rows)
    status = read_status([*scanned.fields, *split_fields(place_blocks(blocks))[0]])
    if log and not status.fields and title and title.kind != "heading":
        return None  # A bullet or a row has no place for a status line.
    text = read_bytes(path, ref, MAX_DOCUMENT_BYTES).decode("utf-8", "surrogateescape")
    if is_agent_file(ref) or status.value == "superseded" or re.search("\0|\r(?!\n)", text):
        return None
    markup = written_markup_of(path.name) or "markdown"
    label = " ".join(successor_label.split())
    wording = f"Superseded by {_link(label, ref, successor_ref, markup)}"
    before = re.findall(r"[^\n]*\n|[^\n]+", text)
    after = list(before)
    for field in _fields_to_rewrite(status.fields):
        _restate(after, field, f"Superseded by {label}" if field.layout == "front" else wording)
    if after == before:
        _insert(after, scanned, title.line if title else None, wording, markup)
    diff = _diff(before, re.findall(r"[^\n]*\n|[^\n]+", "".join(after)), ref)
    return diff if mask(diff) == diff and not re.search("[\udc80-\udcff]", diff) else None


def _link(label: str, ref: str, successor: str | None, markup: Markup) -> str:
    """Return a link from the record at `ref` to its successor, or just the label if that has no file."""
    from decisis.decisions.export.markup import link

    if successor is None:
        return label
    return link(label, posixpath.relpath(f"/{successor}", f"/{posixpath.dirname(ref)}"), markup)


def _fields_to_rewrite(fields: tuple[Field, ...]) -> list[Field]:
    """Return the first status field of each layout and name, so that the rest of a history stays."""
    return list({(field.layout, field.name): field for field in reversed(fields)}.values())


def _restate(lines: list[str], field: Field, wording: str) -> None:
    """Replace the status in the field's line with `wording`, in place."""
    index = field.value.line - 1
    line = lines[index].rstrip("\r\n")
    ending = lines[index][len(line) :]
    if field.name == "tags":
        tagged = next((i for i in range(index, min(index + 20, len(lines))) if _TAG.search(lines[i])), index)
        lines[tagged] = _TAG.sub("Superseded", lines[tagged], count=1)
    elif field.layout == "front":
        lines[index] = _front_matter_line(line, wording) + ending
    elif field.layout == "row" and "|" in line:
        is_grid = lines[index - 1].lstrip().startswith("+")
        lines[index] = _table_line(line, field, wording, is_grid=is_grid) + ending
    else:
        opening = _NAME.match(line) if field.layout != "section" or line.startswith(("#", "=")) else None
        opening = None if "![" in line[: opening.end() if opening else 0] else opening or _MARKER.match(line)
        start = opening.end() if opening else 0
        trailer = _TRAILER.search(line, start)
        end = trailer.start() if trailer else len(line)
        # In "**Status: Accepted**" the emphasis closes after the value.
        if line[:start].count("**") % 2 and line[:end].endswith("**"):
            end -= 2
        lines[index] = line[:start] + _new_status(line[start:end], wording) + line[end:] + ending


def _new_status(old: str, wording: str) -> str:
    """Return the new wording, followed by the old status if that says more than one word.

    Such a status may hold links or names, which must survive.
    """
    word = re.sub(r"^\W+|\W+$", "", old.strip("_"))
    if is_status_word(word) or old.startswith("![") or not (status_in(old) or re.search(r"\d", old)):
        return wording.replace("S", "s", 1) if word.islower() else wording
    return f"{wording}. Previously: {old}"


def _front_matter_line(line: str, wording: str) -> str:
    name = _NAME.match(line) or _MARKER.match(line)
    opening = name.group() if name else ""
    old, mark, comment = line[len(opening) :].partition(" #")
    value = wording.replace("S", "s", 1) if old.strip("\"'")[:1].islower() else wording
    needs_quotes = old.startswith(("'", '"')) or re.search(r"[:#]", value)
    return opening + (json.dumps(value, ensure_ascii=False) if needs_quotes else value) + mark + comment


def _table_line(line: str, field: Field, wording: str, *, is_grid: bool) -> str:
    cells = line.split("|")
    stating = (i for i, cell in enumerate(cells) if status_in(cell) or cell.strip() == field.value.text)
    if (index := next(stating, None)) is not None:
        width = len(cells[index])
        value = f" {_new_status(cells[index].strip(), wording)} "
        # A grid table breaks unless every line keeps its width.
        cells[index] = (" Superseded " if is_grid and len(value) > width else value).ljust(width)
    return "|".join(cells)


def _insert(
    lines: list[str], scanned: ScannedFile, title_line: int | None, wording: str, markup: Markup
) -> None:
    """Fill an empty Status section, or else add a status line below the title, in place."""
    empty = next(
        (b for b in scanned.blocks if b.kind == "heading" and b.flat.lower().strip(":") == "status"), None
    )
    first = scanned.blocks[0].line - 1 if scanned.blocks else len(lines)
    index = empty.line if empty else title_line or first
    if index < len(lines) and (empty or title_line) and re.fullmatch(r"([^\w\s])\1{2,}\s*", lines[index]):
        index += 1
    while markup == "asciidoc" and title_line and not empty and index < len(lines) and lines[index].strip():
        index += 1
    newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
    added = (newline if index else "") + (wording if empty else f"Status: {wording}") + newline
    if index and not lines[index - 1].endswith("\n"):
        added = newline + added
    if index < len(lines) and lines[index].strip():
        added += newline
    if not index and lines[0].startswith("\ufeff"):
        added, lines[0] = "\ufeff" + added, lines[0][1:]
    lines.insert(index, added)


def _diff(before: list[str], after: list[str], ref: str) -> str:
    # The tab is how git tells a name with spaces from the date that may follow it.
    names = [f"{side}/{ref}" + ("\t" if " " in ref else "") for side in "ab"]
    lines = difflib.unified_diff(before, after, names[0], names[1], n=2)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
