"""Reads a plan or a message as the steps that change something."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from decisis.readers import plan_wording as wording
from decisis.readers.markup.blocks import CELL, Block
from decisis.readers.plan_wording import Part
from decisis.records.documents import Claim
from decisis.text.pieces import opening
from decisis.text.sentences import sentences

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]+:.*\n)(?:.*\n)*?---\n")
_WRAPPER = re.compile(r"</?\w*plan>", re.I)
_NUMBER = re.compile(r"\W*(?:(?:step|phase|part|task|stage) )?\d+[a-z]?\b[.):\s–—-]*", re.I)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_LABEL = re.compile(r"([^:.]{2,30}):(?:\s+|$)")
_PROSE_ITEM = re.compile(r"^\s*(?:[-*]|\d+[.)]) +[A-Z]\w+(?: \S+){2}", re.M)
_LINE_OF_ITS_OWN = re.compile(rf"\n(?=(?=[A-Z])(?i:{wording.CHANGES}) )")
_LEANS_BACK = re.compile(
    r"^(?:it|its|they|their|this|these|that|those|so|then|instead|both)\b|\b(?:it|them|that|there|one)\b",
    re.I,
)
_CONTEXT_SIZE, _CODE_SIZE, _SHORT_STEP, _LONGEST_LABEL = 28, 48, 8, 4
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

    If none seems to, all have it, since somebody asked about this text.
    """
    if "\n" not in text and len(sentences(text)) <= 1:
        return [Claim(text)]
    claims = list(_Plan().read(_blocks(_WRAPPER.sub("", _FRONT_MATTER.sub(_as_items, text)))))
    if any(claim.binds for claim in claims):
        return claims
    return [replace(claim, role="decision") for claim in claims] or [Claim(text)]


def _as_items(front_matter: re.Match[str]) -> str:
    """Return the sentences among the values of front matter as a list, each on the line that it had."""
    values = (line.partition(": ")[2].strip("\"' ") for line in front_matter.group().splitlines())
    return "".join(f"- {value}\n" if len(value.split()) > 2 else "\n" for value in values)


def _blocks(text: str, first_line: int = 0) -> Iterator[Block]:
    """Yield the blocks of a text. A list of sentences that was pasted as code is read as the list."""
    from decisis.readers.markup.markdown import (
        scan_markdown,  # It is slow to import, and one line needs none.
    )

    for block in scan_markdown(text).blocks:
        if block.kind == "code" and not first_line and _PROSE_ITEM.search(block.text):
            yield from _blocks(textwrap.dedent(block.text), block.line)
        else:
            yield replace(block, line=block.line + first_line)


class _Plan:
    """The headings and the items that are open while a plan is read."""

    def __init__(self) -> None:
        self._sections = [_Above(0, "steps", "")]
        self._parents: list[_Above] = []

    def read(self, scanned: Iterator[Block]) -> Iterator[Claim]:
        blocks = list(scanned)
        for block, following in zip_longest(blocks, blocks[1:]):
            claims = self._claims(block, is_last=following is None)
            if claims and block.kind != "code" and following and following.kind == "code":
                claims[-1] = _with_code(claims[-1], following)
            yield from claims

    def _claims(self, block: Block, *, is_last: bool) -> list[Claim]:
        is_label = block.kind == "paragraph" and not is_last and len(block.flat.split()) <= _LONGEST_LABEL
        if block.kind == "code":
            return list(self._packages(block))
        if block.kind == "heading":
            return [self._heading(block, block.level)]
        if is_label and (wording.part_named(block.flat) or not block.flat.endswith((".", ":", "!", "?"))):
            return [self._heading(block, _LABEL_LEVEL)]
        if is_label and block.flat.endswith(":"):
            self._close(_LABEL_LEVEL)
        return self._prose(block) if block.kind != "row" or block.level else []

    def _close(self, level: int) -> None:
        self._sections, self._parents = [each for each in self._sections if each.level < level], []

    def _heading(self, block: Block, level: int) -> Claim:
        self._close(level)
        number = _NUMBER.match(block.flat)
        title = block.flat[number.end() if number else 0 :].rstrip(":") or block.flat
        named = wording.part_named(title, is_plain_heading=not number)
        is_chosen = wording.is_chosen(title)
        part = named or ("steps" if is_chosen else self._sections[-1].part)
        # The plan's own title is the subject of every step, and so tells nothing about one.
        self._sections.append(_Above(level, part, "" if named or level == 1 else title))
        is_step = is_chosen or (not named and part != "turned_down" and wording.is_order(title))
        return Claim(title, block.line, "decision" if is_step else "context")

    def _packages(self, block: Block) -> Iterator[Claim]:
        if (self._parents or self._sections)[-1].part != "turned_down":
            lines = enumerate(block.text.splitlines(), block.line + 1)
            yield from (Claim(line.strip(), at) for at, line in lines if wording.changes_a_package(line))

    def _prose(self, block: Block) -> list[Claim]:
        """Return the claims of a paragraph, an item or a row."""
        depth = block.level if block.kind == "item" else 0
        self._parents = [each for each in self._parents if each.level < depth]
        section, claims = self._sections[-1], list[Claim]()
        _, within, above = (self._parents or [section])[-1]
        part = within
        for line, text in _sentences(block):
            label = _LABEL.match(text)
            named = label and wording.part_named(label[1], is_plain_heading=False)
            said, part = (text[label.end() :], named) if label and named else (text, within)
            leans = claims and (len(text.split()) <= _SHORT_STEP or _LEANS_BACK.search(text))
            context = opening(claims[-1].text if leans else above or section.words, _CONTEXT_SIZE)
            is_step = said and wording.is_step(said, part)
            claims.append(Claim(text, line, "decision" if is_step else "context", context=context))
        if claims and (depth or block.flat.endswith(":")):
            words = claims[0 if depth else -1].text
            self._parents.append(_Above(depth, part, "" if wording.part_named(words) else words))
        return claims


def _with_code(claim: Claim, code: Block) -> Claim:
    """Return a step with the start of the code under it, which is often all that says what changes."""
    lines = code.text.splitlines()
    if any(line.startswith("+") for line in lines):
        lines = [line[1:] for line in lines if line.startswith("+") and not line.startswith("+++")]
    said = " ".join(word for line in lines if wording.is_telling_code(line.strip()) for word in line.split())
    if not claim.binds or not said:
        return claim
    return replace(claim, text=f"{claim.text.rstrip('.:')}: {opening(said, _CODE_SIZE)}")


def _sentences(block: Block) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each sentence. An order on a new line is one, with or without a stop."""
    for sentence in [block] if block.kind == "row" else block.sentences():
        line = sentence.line
        for piece in _LINE_OF_ITS_OWN.split(sentence.text):
            text = _CHECKBOX.sub("", " ".join(piece.strip(CELL).replace(CELL, " | ").split()))
            if re.search(r"[^\W\d]", text):
                yield line, text
            line += piece.count("\n") + 1
