"""Finds the rows and bullets of a log that are struck out, which are records that have ended."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from decisis.readers.file_names import markup_of
from decisis.readers.logs.split import Excerpt
from decisis.readers.markup.blocks import Block, Field, ScannedFile
from decisis.readers.markup.scan import scan_text
from decisis.readers.status_words import is_bare_status


def with_struck_records(
    scanned: ScannedFile, ref: str, split: Callable[[Sequence[Block]], list[Excerpt]]
) -> list[Excerpt]:
    """Return the records that `split` finds, and as retired those of which only struck-out words are left."""
    found = split(scanned.blocks)
    if not found or markup_of(ref) != "markdown" or "~~" not in scanned.source:
        return found
    lines = scanned.source.split("\n")
    struck = {at for at, line in enumerate(lines, 1) if _is_a_struck_item(line)}
    standing = {each.headline.title.line for each in found if _says_something(each)}
    plain = "\n".join(line.replace("~~", "") if at in struck else line for at, line in enumerate(lines, 1))
    ended = {
        line: _retired(each)
        for each in (split(scan_text(plain, ref, ref).blocks) if struck - standing else ())
        if (line := each.headline.title.line) in struck and line not in standing
    }
    others = (each for each in found if each.headline.title.line not in ended)
    return sorted([*others, *ended.values()], key=lambda each: each.headline.title.line)


def _is_a_struck_item(line: str) -> bool:
    return "~~" in line and not line.lstrip().startswith(("#", "~~~"))


def _says_something(excerpt: Excerpt) -> bool:
    opening = next((each.text for each in excerpt.blocks if each.kind != "heading"), "")
    return any(map(str.isalpha, opening)) and not is_bare_status(opening)


def _retired(excerpt: Excerpt) -> Excerpt:
    headline = excerpt.headline
    status = Field("status", Block("paragraph", headline.title.line, "Retired"), "section")
    return replace(excerpt, headline=replace(headline, fields=(*headline.fields, status)))
