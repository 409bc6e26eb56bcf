"""Reads a plan or a message as the steps that change something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from decisis.readers.markup.blocks import CELL, Block
from decisis.readers.markup.markdown import scan_markdown
from decisis.records.documents import Claim
from decisis.text.pieces import opening
from decisis.text.sentences import sentences

_Part = Literal["steps", "background", "verification", "turned_down"]
_PARTS: dict[_Part, re.Pattern[str]] = {
    "turned_down": re.compile(
        r"(?:other |rejected )?(?:alternatives?|options|approaches|ideas)(?: (?:i |we )?(?:considered"
        r"|rejected|weighed|ruled out|not taken)\b.*)?"
        r"|(?:considered|rejected|ruled out|turned down)(?: alternatives?| options| approaches)?|why not .*"
        r"|out of scope.*|not in (?:scope|this \w+)|non.?goals?|not (?:doing|changing|included|planned)\b.*"
        r"|what (?:we|i|this)\b.* not .*|what (?:stays|does not|doesn.t|won.t) .*|unchanged|won.t do",
        re.I,
    ),
    "verification": re.compile(
        r"(?:manual |how to |how i.ll )?(?:verif\w+|validat(?:e|ion)|test(?:s|ing)?|qa|checks?)"
        r"(?: plan| steps| strategy| it)?|(?:acceptance|success) criteria|acceptance|done when"
        r"|definition of done",
        re.I,
    ),
    "background": re.compile(
        r"context|background|motivation|why|(?:the )?problem(?: statement)?|symptoms?|root cause|cause|today"
        r"|findings|what i found"
        r"|(?:current|existing|present|today.s) (?:behaviou?r|state|situation|setup|flow)"
        r"|what happens (?:today|now)|how it works (?:today|now)|(?:open )?questions|risks?(?: and \w+)?",
        re.I,
    ),
    "steps": re.compile(
        r"(?:the |proposed |planned |implementation |key |code )?(?:steps?|plan|changes?|approach|solution"
        r"|fix|implementation|tasks?|to.?do|design|proposal|goals?|summary|overview|notes?|work"
        r"|files(?: to \w+)?)",
        re.I,
    ),
}
_NUMBER = re.compile(
    r"^\W*(?:(?:step|phase|part|task|stage) )?\d+[a-z]?\b[.):\s–—-]*|^\W*(?:\[[ xX]\] )?", re.I
)
_LABEL = re.compile(r"([^:.]{2,30}):(?:\s+|$)")
_CHANGES = (
    "add|adopt|allow|bring|build|bump|change|convert|create|delete|disable|drop|enable|introduce|keep"
    "|let|lower|make|migrate|mock|move|port|put|raise|record|reduce|remove|rename|replace|rewrite|set|skip"
    "|stop|store|stub|swap|switch|turn|update|use|write"
)
# Outside the steps, a sentence counts only if it gives an order or announces one.
_ANNOUNCES = re.compile(
    rf"(?:^|[;:] |, (?:so|then|and) )(?:{_CHANGES})\b(?! sure)"
    r"|\b(?:we|i)(?:['’]ll| will| are going to| am going to)\b"
    r"|\bwill (?:now|be|use)\b|\bthis (?:plan|pr|change|work|patch|branch)\b"
    r"|\b(?:plan|fix|idea) is\b|\bfrom now on\b|\blet['’]s\b",
    re.I,
)
_PROGRAMS = (
    "npm|npx|yarn|pnpm|bun|bundle|rake|rails|cargo|go|make|just|pytest|tox|uv|poetry|mvn|gradle|gradlew|dotnet"
    "|composer|docker|kubectl|terraform|helm|git|curl|python3?|mix|sbt"
)
_COMMAND = re.compile(rf"(?:[Rr]un |\$ )?(?:\./|bin/)?(?:{_PROGRAMS})(?: [^\sA-Z]+){{1,6}}\.?")
_INSTALLS = re.compile(
    r"\b(?:(?:npm|yarn|pnpm|bun|bundle|gem|pip3?|uv|poetry|cargo|dotnet) (?:add|install|i|remove|uninstall)"
    r"|go get|composer (?:require|remove)) +(?:-\S+ +)*[@\w]"
)
_PROSE = re.compile(
    r" (?:the|an?|to|for|of|is|are|with|in|on|it|sure|by|from|as|at|and|be|will|must|should) "
)
_VERIFIES = re.compile(r"(?:then |finally,? |manually )?(?:verify|confirm|double.check|check that)\b", re.I)
_CHANGES_NOTHING = re.compile(
    r"(?:there (?:are|is|will be) )?no (?:new|other|further|extra|additional) [^,;]*"
    r"|no [^,;]*\bchanges?\b[^,;]*|nothing (?:else )?[^,;]*\bchanges?\b[^,;]*"
    r"|(?:leave|keep) [^,;]* (?:as (?:it is|they are|is)|alone|unchanged|untouched)\b[^,;]*"
    r"|[^,;]* (?:is|are|stays?|remains?) (?:unchanged|untouched|as (?:it is|they are|is))\W*",
    re.I,
)
_LEANS_BACK = re.compile(
    r"^(?:it|its|they|their|this|these|that|those|so|then|instead|both)\b|\b(?:it|them|that|there|one)\b",
    re.I,
)
_CONTEXT_SIZE, _SHORT_STEP = 28, 8


@dataclass
class _Section:
    level: int
    part: _Part
    subject: str
    """Its heading, if that says more than which part it is."""


def read_plan(text: str) -> list[Claim]:
    """Return a claim for each sentence of a text. Those that change something have the role `decision`.

    A single sentence is taken as it is, since somebody asked about just that.
    """
    if len(whole := sentences(text)) <= 1 and "\n" not in text:
        return [Claim(sentence) for sentence in whole or [text]]
    claims = list(_claims(scan_markdown(text).blocks))
    return claims or [Claim(text, role="context")]


def _claims(blocks: tuple[Block, ...]) -> Iterator[Claim]:
    sections = [_Section(0, "steps", "")]
    parents: list[tuple[int, str, _Part]] = []
    for position, block in enumerate(blocks):
        following = blocks[position + 1] if position + 1 < len(blocks) else None
        if block.kind == "code":
            lines = enumerate(block.text.splitlines(), block.line + 1)
            is_planned = (parents[-1][2] if parents else sections[-1].part) != "turned_down"
            yield from (
                Claim(line.strip(), at) for at, line in lines if is_planned and _INSTALLS.search(line)
            )
        elif level := _heading_level(block, following):
            sections = [each for each in sections if each.level < level]
            title = _NUMBER.sub("", block.flat).rstrip(":")
            part = _part_named(title)
            sections.append(_Section(level, part or sections[-1].part, "" if part else title))
            parents = []
            # A heading that gives an order is a step. The plan's own title only sums up those below it.
            is_step = not part and (position or not following) and re.match(rf"(?i)(?:{_CHANGES}) .+ ", title)
            role: Literal["decision", "context"] = (
                "decision" if is_step and sections[-1].part == "steps" else "context"
            )
            yield Claim(title or block.flat, block.line, role)
        elif block.kind != "row" or block.level:
            depth = block.level if block.kind == "item" else 0
            parents = [each for each in parents if each[0] < depth]
            _, lead, part = parents[-1] if parents else (0, "", sections[-1].part)
            subject = sections[-1].subject if len(sections) > 2 or sections[-1].level > 1 else ""
            claims, part = _of_block(block, part, lead or subject)
            yield from claims
            if claims and (depth or block.flat.endswith(":")):
                is_label = _part_named(claims[-1].text.rstrip(":"))
                parents.append((depth, "" if is_label else claims[0 if depth else -1].text, part))


def _heading_level(block: Block, following: Block | None) -> int:
    """Return the rank of a heading, or of a paragraph that only names a part, or else 0."""
    if block.kind == "heading":
        return block.level
    return 7 if block.kind == "paragraph" and following and _part_named(block.flat.rstrip(":")) else 0


def _part_named(words: str) -> _Part | None:
    return next((part for part, pattern in _PARTS.items() if pattern.fullmatch(words.strip(" ."))), None)


def _of_block(block: Block, part: _Part, above: str) -> tuple[list[Claim], _Part]:
    """Return the claims of a paragraph, an item or a row, and the part that its last sentence is in."""
    claims: list[Claim] = []
    for sentence in [block] if block.kind == "row" else block.sentences():
        text = " ".join(sentence.text.strip(CELL).replace(CELL, " | ").split()).removeprefix("[ ] ")
        said = text
        if (label := _LABEL.match(text)) and (named := _part_named(label[1])):
            part, said = named, text[label.end() :]
        if not re.search(r"[^\W\d]", text):
            continue
        leans = claims and (len(text.split()) <= _SHORT_STEP or _LEANS_BACK.search(text))
        context = opening(claims[-1].text if leans else above, _CONTEXT_SIZE)
        role: Literal["decision", "context"] = "decision" if _is_step(said, part) else "context"
        claims.append(Claim(text, sentence.line, role, context=context))
    return claims, part


def _is_step(sentence: str, part: _Part) -> bool:
    """Return whether a sentence in this part of a plan may change something."""
    if (
        not sentence
        or part == "turned_down"
        or _VERIFIES.match(sentence)
        or _CHANGES_NOTHING.fullmatch(sentence)
    ):
        return False
    if _COMMAND.fullmatch(sentence) and not _PROSE.search(sentence):
        return bool(_INSTALLS.search(sentence))
    return part == "steps" or bool(_ANNOUNCES.search(sentence))
