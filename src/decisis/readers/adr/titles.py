"""Reads a record's title and its number."""

import re
from collections.abc import Sequence

from decisis.readers.adr.foreign_names import translations
from decisis.readers.adr.prose import plain_line
from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import split_title
from decisis.readers.file_names import (
    SERIES,
    FileName,
)
from decisis.readers.markup.blocks import Block, Field, ScannedFile

_NUMBERING = re.compile(
    rf"\[?(?:(?:[a-z]+-)?(?:{SERIES}|decision(?: record)?|architectur(?:e|al) decision(?: record)?)"
    r"(?:(?:-[a-z]+)?[-_ #]{0,2}(?P<cited>\d+(?:-\d\d-\d\d)?|x+|n{3,})\b\]?[\s:：.)|–—-]*"
    r"|\]? ?(?:[:–—-] |：))"
    r"|\d{4}-\d\d-\d\d[\s:–—-]+"
    r"|#?(?P<plain>\d{1,6})(?:[.:：、)\]]| ?[–—-]|(?P<space> ))(?(space)|(?!\d))\s*)",
    re.I,
)
_ANCHOR = re.compile(r"\{[#:][^{}]*\}|\[\[[^\[\]]*\]\]")
UNFILLED = re.compile(
    r"[\[{<][^\[{<]*[\]}>]|(?:(?:adr|decision|record|short|your) )*title(?: (?:of|here|goes)\b.*| \(.*)?|\W*"
    rf"|{translations('title')}",
    re.I,
)
_NUMBER_FIELDS = ("num", "number", "id", "adr", "adr id", "slug", "kep number", "pep", "eip", "bip")


def split_heading(scanned: ScannedFile) -> tuple[Block | None, list[Block]]:
    """Return the heading that is the record's title, if it has one, and all the other blocks.

    Under a `Title:` header, as in a PEP, the first heading opens a section unless it repeats the title.
    """
    heading, blocks = split_title(scanned.blocks)
    stated = next((field for field in scanned.fields if field.name == "title" and field.value.text), None)
    if not heading or not stated or stated.value.flat.lower() in heading.flat.lower():
        return heading, blocks
    opens_a_section = stated.layout == "line" or part_named(heading.text)
    return (None, list(scanned.blocks)) if opens_a_section else (heading, blocks)


def read_title(
    heading: Block | None, fields: Sequence[Field], name: FileName
) -> tuple[str | None, int, int | None]:
    """Return the title if one was filled in, its line, and the number that the text gives the record."""
    stated = (f.value.text for f in fields if f.name in _NUMBER_FIELDS)
    ids = (re.fullmatch(r"(?i)(?:adr\W?)?(\d{1,6})", text) for text in stated)
    number = next((int(match[1]) for match in ids if match), None)
    for block in filter(None, [heading, *(field.value for field in fields if field.name == "title")]):
        text = plain_line(_ANCHOR.sub("", block.text))
        prefix = _NUMBERING.match(text)
        digits = (prefix["cited"] or prefix["plain"] or "") if prefix else ""
        # "12 factor apps" keeps its number, unless that is the file's too.
        counts = prefix and prefix["space"] and digits[0] != "0" and int(digits) != name.number
        is_year = len(digits) == 4 and digits.startswith("20")
        if prefix and not (counts and (name.number is None or is_year or text[prefix.end() :][:1].islower())):
            text = text[prefix.end() :]
            number = int(digits) if number is None and digits.isdigit() and len(digits) < 7 else number
        if not UNFILLED.fullmatch(text):
            slug = " " not in text and len(re.findall("[-_]", text)) > 1
            return readable(text) if slug else text, block.line, number
    return None, heading.line if heading else 1, number


def readable(slug: str) -> str:
    """Return the words of a file name as a title."""
    text = " ".join(re.split(r"[-_ ]+", slug)).strip() or slug
    return text[:1].upper() + text[1:]
