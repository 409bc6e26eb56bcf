"""Reads a plan or a message as the steps that change something."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from decisis.readers import plan_wording as wording
from decisis.readers.markup.blocks import CELL, Block
from decisis.readers.plan_code import package_changes, telling_part
from decisis.readers.plan_wording import Part
from decisis.records.documents import Claim, Role
from decisis.text.pieces import opening
from decisis.text.sentences import sentences
from decisis.text.words import terms

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]+:.*\n)(?:.*\n)*?---\n")
_WRAPPER = re.compile(r"</?\w*plan>", re.I)
_FIELD = re.compile(r"\s*(?:- +)?(?:[\w-]+:(?: +|$))?(?:[>|]-?$)?")
_NUMBER = re.compile(
    r"\W*(?:(?i:step|phase|part|task|stage) \d+(?:\.\d+)*[a-z]?\b(?: of \d+)?"
    r"|\d+(?:\.\d+)*[a-z]?(?=[.):](?!\d)| [–—A-Z-]))[.):\s–—-]*"
)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_TICK = re.compile(r"^[ └⎿]*[✔□☐☒☑] +", re.M)
_MORE_OF_IT = re.compile(r"\b(?:also|other|considered|rejected)\b.*:$", re.I)
_LABEL = re.compile(r"([^:.]{2,30}):(?:\s+|$)")
_PROSE_ITEM = re.compile(r"^[ \t]*(?:[-*]|\d+[.)]) +[A-Z]\w+(?: \S+){2}", re.M)
_LINE_OF_ITS_OWN = re.compile(rf"\n(?=(?=[A-Z])(?i:{wording.CHANGES}) )")
_LEANS_BACK = re.compile(
    r"^(?:it|its|they|their|this|these|that|those|so|then|instead|both)\b|\b(?:it|them|that|there|one)\b",
    re.I,
)
_CONTEXT_SIZE, _SHORT_STEP, _LONGEST_LABEL = 28, 8, 4
_MOST_BLOCKS_OF_CODE = 2
_LABEL_LEVEL = 7
"""The rank of a paragraph that serves as a heading, below that of any real one."""


class _Above(NamedTuple):
    """A heading, or an item with others under it."""

    level: int
    part: Part
    words: str
    """What it adds to a step under it. That is nothing if it only names the part."""


def read_plan(text: str) -> list[Claim]:
    """Return a claim for each sentence of a text. Those that change something have the role `decision`.

    If none seems to, all have it but what is turned down, since somebody asked about this text.
    """
    if "\n" not in text and len(sentences(text)) <= 1:
        return [Claim(text)]
    claims = list(_Plan("steps").read(_WRAPPER.sub("", _FRONT_MATTER.sub(_as_items, _TICK.sub("- ", text)))))
    if any(claim.binds for claim in claims):
        return claims
    are_options = all(claim.role == "option" for claim in claims)
    return [
        replace(claim, role="decision") if are_options or claim.role != "option" else claim
        for claim in claims
    ] or [Claim(text)]


def _as_items(front_matter: re.Match[str]) -> str:
    """Return the sentences among the values of front matter as a list, each on the line that it had."""
    return "".join(f"{_as_item(line)}\n" for line in front_matter.group().splitlines())


def _as_item(line: str) -> str:
    value = _FIELD.sub("", line, count=1).strip("\"' ")
    if value == line.strip("\"' "):  # It has no key, so it goes on from the line above.
        return "" if line == "---" else f"  {value}"
    return f"- {value}" if len(value.split()) > 2 or wording.is_order(value) else ""


class _Plan:
    """The headings and the items that are open while a plan is read."""

    def __init__(self, part: Part, first_line: int = 0) -> None:
        """A plan that was pasted as code into another has the `first_line` of that code."""
        self._sections, self._first_line = [_Above(0, part, "")], first_line
        self._parents: list[_Above] = []

    @property
    def _part(self) -> Part:
        return (self._parents or self._sections)[-1].part

    def read(self, text: str) -> Iterator[Claim]:
        from decisis.readers.markup.markdown import scan_markdown  # It is slow to import.

        scanned = scan_markdown(text, keep_imports=True).blocks
        blocks = [replace(block, line=block.line + self._first_line) for block in scanned]
        for at, block in enumerate(blocks):
            if block.kind == "code":
                yield from self._code(block)
                continue
            following = blocks[at + 1 : at + 1 + _MOST_BLOCKS_OF_CODE]
            is_heading = block.kind == "heading" or (bool(following) and _is_label(block))
            if following and _opens_a_list(block, blocks[at - 1] if at else block):
                self._close(_LABEL_LEVEL)
            claims = [self._heading(block)] if is_heading else self._prose(block)
            if claims and (claims[-1].binds or (is_heading and self._part == "steps")):
                claims[-1] = _with_code(claims[-1], following)
            yield from claims

    def _code(self, block: Block) -> Iterable[Claim]:
        """Return the claims of a block of code, which may be a pasted list of sentences."""
        if not self._first_line and _PROSE_ITEM.search(block.text):
            return _Plan(self._part, block.line).read(textwrap.dedent(block.text))
        changes = package_changes(block) if self._part != "turned_down" else []
        # In the background, a line of a manifest shows how things are.
        return [each for each in changes if self._part != "background" or wording.is_command(each.text)]

    def _close(self, level: int) -> None:
        self._sections, self._parents = [each for each in self._sections if each.level < level], []

    def _heading(self, block: Block) -> Claim:
        self._close(level := block.level if block.kind == "heading" else _LABEL_LEVEL)
        number = _NUMBER.match(block.flat)
        title = block.flat[number.end() if number else 0 :].rstrip(":") or block.flat
        named = wording.part_named(title, is_plain_heading=not number)
        is_chosen = wording.is_chosen(title)
        part = named or ("steps" if is_chosen else self._sections[-1].part)
        # The plan's own title is the subject of every step, and so tells nothing about one.
        self._sections.append(_Above(level, part, "" if named or level == 1 else title))
        is_step = is_chosen or (not named and part != "turned_down" and wording.is_order(title))
        return Claim(title, block.line, _role(is_step, part) if not named else "context")

    def _prose(self, block: Block) -> list[Claim]:
        """Return the claims of a paragraph, an item or a row."""
        if block.kind == "row" and not block.level:
            return []
        depth = block.level if block.kind == "item" else 0
        self._parents = [each for each in self._parents if each.level < depth]
        section, claims = self._sections[-1], list[Claim]()
        _, within, above = (self._parents or [section])[-1]
        parts = []
        for line, text in _sentences(block):
            label = _LABEL.match(text)
            named = label and wording.part_named(label[1], is_plain_heading=False)
            said, part = (text[label.end() :], named) if label and named else (text, within)
            parts.append(part)
            leans = claims and (len(text.split()) <= _SHORT_STEP or _LEANS_BACK.search(text))
            context = opening(claims[-1].text if leans else above or section.words, _CONTEXT_SIZE)
            is_step = said and wording.is_step(said, part)
            claims.append(Claim(text, line, _role(bool(is_step), part), context=context))
        if claims and (depth or block.flat.endswith(":")):
            words, part = claims[0 if depth else -1].text, parts[-1]
            part = "steps" if "steps" in parts and not block.flat.endswith(":") else part
            self._parents.append(_Above(depth, part, "" if wording.part_named(words) else words))
        return claims


def _role(is_step: bool, part: Part) -> Role:
    return "decision" if is_step else "option" if part == "turned_down" else "context"


def _is_label(block: Block) -> bool:
    """Return whether a paragraph serves as a heading."""
    is_short = block.kind == "paragraph" and len(block.flat.split()) <= _LONGEST_LABEL
    return is_short and (
        bool(wording.part_named(block.flat)) or not block.flat.endswith((".", ":", "!", "?"))
    )


def _opens_a_list(block: Block, previous: Block) -> bool:
    """Return whether a paragraph leads into something new, and so ends the reach of a label above it."""
    if block.kind != "paragraph" or block.flat.endswith((".", "!", "?")) or _MORE_OF_IT.search(block.flat):
        return False
    return previous.kind == "item" or len(block.flat.split()) <= _LONGEST_LABEL


def _with_code(claim: Claim, following: Sequence[Block]) -> Claim:
    """Return a step with the code under it, which is often all that says what changes.

    Of two blocks that are alike, the first shows how it was.
    """
    code = takewhile(lambda block: block.kind == "code", following)
    shown = [part for block in code if not _PROSE_ITEM.search(block.text) and (part := telling_part(block))]
    if not shown:
        return claim
    said = shown[0] if set(terms(shown[0])).isdisjoint(terms(shown[-1])) else shown[-1]
    return replace(claim, text=f"{claim.text.rstrip('.:')}: {said}", role="decision")


def _sentences(block: Block) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each sentence. An order on a new line is one, with or without a stop."""
    for sentence in [block] if block.kind == "row" else block.sentences():
        line = sentence.line
        for piece in _LINE_OF_ITS_OWN.split(sentence.text):
            text = _CHECKBOX.sub("", " ".join(piece.strip(CELL).replace(CELL, " | ").split()))
            if re.search(r"[^\W\d]", text):
                yield line, text
            line += piece.count("\n") + 1
