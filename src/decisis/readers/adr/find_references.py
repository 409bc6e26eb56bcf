"""Finds the places where a text refers to a record."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from decisis.readers.file_names import SERIES, markup_of, parse_name
from decisis.readers.markup.blocks import LABEL_SCHEME, Block
from decisis.records.documents import LinkKind, RecordLink
from decisis.text.display import shorten

_NUMBER = r"(?P<number>\d{1,6})(?![a-zA-Z0-9]|[-./]\d)"
CITATION = re.compile(
    rf"(?<![a-z0-9_])(?P<series>{SERIES}|decision(?: record)?(?=\W{{1,2}}0))(?P<plural>s)?"
    rf"[-_\s]?(?:#|no\. ?)?{_NUMBER}",
    re.I,
)
_ANOTHER = re.compile(rf"(?:,?\s(?:and|&)\s|,\s?){_NUMBER}")
_ENDS_A_LIST = re.compile(r"\s?(?:[,.;)]|and\b|$)")
_PATH = re.compile(
    r"(?<![^\s(\[\"'@,])(?:https?://[^\s<>()]{1,500}+|[\w./+-]{1,300}\.(?:md|rst|adoc)\b)", re.I
)
_BARE_NUMBER = re.compile(
    r"(?:^|(?<=\bby )|(?<=eded )|(?<=edes )|(?<=aces )|(?<=ends )|(?<=\d, )|(?<=\d and ))(?:decision (?=0)"
    r"|record )?\[?(?!(?:19|20)\d\d\b)(?P<number>\d{1,6})(?:\]|-[a-z][\w-]*|(?=\.?\s*$|[,:)]| and | \("
    r"|\. [A-Z])|(?<=0\d\d)\b|(?<=0\d\d\d)\b)"
)
_NUMBER_AFTER_VERB = re.compile(r"\b(?:super[sc]edes|amends|narrows) (?P<number>0\d{2,3})(?![\w.-]\w)", re.I)
_DATED_STEM = re.compile(r"(?<![\w/-])(?:19|20)\d\d-?\d\d-?\d\d[-_][a-z][\w-]*+(?!\.\w)", re.I)
# The folder of a proposal, as `kep.yaml` names it. Its template has `3456-replaced-kep`.
_FOLDER = re.compile(
    r"(?<![^\s,])/?(?:[\w.-]{1,60}/){1,6}\d{1,6}-(?!replaced-kep\b)[a-z][\w-]{0,200}+/?(?![^\s,])", re.I
)
_LABEL_NUMBER = re.compile(r"#?(?P<number>(?!(?:19|20)\d\d\b)\d{1,6})(?:$|[.:]? |-(?=\D))")
_ROUTE = re.compile(r"(?:^|/)(?:adrs?|decisions?)/", re.I)


@dataclass(frozen=True, slots=True)
class Reference:
    """A place in a block's text that refers to a record, by a target, a number or both."""

    start: int
    end: int
    label: str
    target: str | None = None
    number: int | None = None

    def link(self, relation: LinkKind, block: Block) -> RecordLink:
        """Return this reference, which was found in `block`, as a link with the given relation."""
        line = block.line + block.text.count("\n", 0, self.start)
        return RecordLink(relation, line, shorten(self.label, 200), self.target, self.number)


def find_references(block: Block, *, bare: bool = False, series: str = "") -> list[Reference]:
    """Return a block's references to records, in the order of the text.

    With `bare`, as in a status line, a number or a dated name on its own counts too. `series` is the
    prefix of the numbers in the text's own log, such as `d` for "D-014".
    """
    found: list[Reference] = []
    taken = bytearray(len(block.text) + 1)
    for reference in _candidates(block, bare, series):
        if not any(taken[reference.start : reference.end]):
            taken[reference.start : reference.end] = b"\1" * (reference.end - reference.start)
            if reference.target or reference.number is not None:
                found.append(reference)
    return sorted(found, key=lambda reference: reference.start)


def _candidates(block: Block, bare: bool, series: str) -> Iterator[Reference]:
    """Yield possible references, the surest kinds first. They may overlap."""
    text = block.text
    for anchor in block.anchors:
        if not anchor.target.startswith("#"):
            yield _linked(anchor.start, anchor.end, text[anchor.start : anchor.end], anchor.target)
    for path in _PATH.finditer(text):
        address = path.group().rstrip(".,;")
        yield _linked(path.start(), path.start() + len(address), "", unquote(address))
    for folder in _FOLDER.finditer(text) if bare else ():
        yield Reference(folder.start(), folder.end(), folder.group(), folder.group())
    for citation in CITATION.finditer(text):
        yield from _cited(citation, text)
    if series:
        for own in re.finditer(rf"\b{re.escape(series.upper())}[-_ ]?{_NUMBER}", text):
            yield Reference(own.start(), own.end(), own.group(), number=int(own["number"]))
    for number in _NUMBER_AFTER_VERB.finditer(text):
        yield Reference(*number.span("number"), number["number"], number=int(number["number"]))
    if bare:
        for stem in _DATED_STEM.finditer(text):
            yield Reference(stem.start(), stem.end(), stem.group(), stem.group())
        for number in _BARE_NUMBER.finditer(text):
            yield Reference(number.start(), number.end(), number.group(), number=int(number["number"]))


def _linked(start: int, end: int, label: str, address: str) -> Reference:
    """Return the reference that a hyperlink or a path makes.

    A link to anything but a record comes back without target and number, so its label is not searched.
    """
    target = address if address.startswith(LABEL_SCHEME) else re.split("[#?]", address)[0][:500]
    cited = CITATION.search(label)
    name = parse_name(target)
    if "://" in target or target.startswith("mailto:"):
        wanted = bool(cited or _ROUTE.search(target) or (markup_of(target) and (name.formal or name.day)))
    else:
        extension = posixpath.splitext(target)[1].lower()
        wanted = (
            bool(markup_of(target)) or extension in ("", ".html", ".docx") or target.startswith(LABEL_SCHEME)
        )
    if not wanted:
        return Reference(start, end, label)
    numbered = cited or _LABEL_NUMBER.match(label)
    return Reference(start, end, label, target, int(numbered["number"]) if numbered else None)


def _cited(citation: re.Match[str], text: str) -> Iterator[Reference]:
    """Yield a citation with the title typed after it, then the further numbers of "ADRs 60 and 61"."""
    title = re.compile(r"-[a-z][\w-]{2,200}").match(text, citation.end())
    end = title.end() if title else citation.end()
    yield Reference(citation.start(), end, text[citation.start() : end], number=int(citation["number"]))
    while (more := _ANOTHER.match(text, end)) and (
        citation["plural"] or _ENDS_A_LIST.match(text, more.end())
    ):
        end = more.end()
        if len(more["number"]) == 4 and more["number"][0] != "0":
            return
        label = f"{citation['series']} {more['number']}"
        yield Reference(more.start("number"), end, label, number=int(more["number"]))
