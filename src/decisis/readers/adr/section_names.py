"""Recognises the headings that teams give to the parts of a record."""

import re
from typing import Literal

from decisis.readers.adr.foreign_names import translations

Part = Literal[
    "header", "status", "metadata", "changelog", "references", "decision", "proposal", "summary", "context",
    "consequence", "tradeoffs", "option", "amendment", "body",
]  # fmt: skip
"""A part of a record. `header` is all above the first section, and `body` a section of no known kind."""

_ALTERNATIVE = r"(?:options?|alternatives?|alternative \w+|alternate \w+)"
_HEADINGS: dict[Part, str] = {
    "status": r"(?:(?:adr|decision|current|document) )?status",
    "metadata": (
        r"meta ?data|(?:decision )?date|authors?|deciders?|decision makers?|reviewers?|stakeholders"
        r"|participants|attendees|owners?|approv(?:ers?|als?)|tags|(?:table of )?contents|copyright"
        r"|licen[cs]e|areas of impact|acknowledge?ments|super[sc]ede[sd](?: by)?|replace[sd](?: by)?"
        r"|amend(?:s|ed by)|title|consulted|informed"
    ),
    "changelog": r"change ?log|(?:(?:change|revision|release|version|document|status) )?history|revisions?",
    "references": (
        r"(?:(?:external|useful|other|further) )?(?:references?|links?|resources|reading)(?: and \w+)?"
        r"|see also|related(?: \w+){0,3}|sources|footnotes|deprecation not(?:ic)?e"
    ),
    "decision": (
        r"(?:(?:the|our|final|architecture|architectural|key|design|proposed|working|core) )?"
        r"decisions?"
        r"(?: (?:outcomes?|made|taken|statement|summary|(?:in )?details?|and \w+))?|outcome|resolution"
        r"|what we decided|(?:chosen|selected|preferred|accepted) (?:option|solution|approach|alternative)"
    ),
    "proposal": (
        r"(?:the )?(?:proposals?|solution|recommendations?|conclusions?|specification|approach)"
        r"|(?:proposed|recommended|suggested) \w+|what.{0,2}s proposed|(?:(?:detailed|high level"
        r"|technical) )?design"
    ),
    "summary": r"(?:executive )?summary|abstract|overview|tl ?dr|bottom line(?: up front)?",
    "context": (
        r"(?:the )?(?:context|background|problem(?: statement| description)?|motivation|introduction"
        r"|rationale)(?: and [\w ]+)?|(?:decision )?(?:drivers|criteria|forces)|(?:non )?goals|requirements"
        r"|assumptions|issue|(?:current|existing|previous) \w+|prior (?:art|work)|reason(?:s|ing)"
        r"|justification|why|discussion|notes?|(?:open|unresolved) (?:questions|issues)|out of scope"
        r"|definitions|glossary|terminology|appendix.*|faq|(?:more|additional|further) information|examples?"
        r"|future \w+|considerations|constraints"
    ),
    "consequence": (
        r"(?:\w+ )?(?:consequences?|implications?)(?: [\w ]+)?|impacts?|risks?(?: [\w ]+)?|confirmation"
        r"|results?|backwards? compatibility|next steps|follow ups?(?: work)?"
    ),
    "tradeoffs": (
        r"pros|cons|pros (?:and )?cons|(?:dis)?advantages|benefits|drawbacks|downsides|upsides|positives?"
        r"|negatives?|neutral|trade ?offs?|good|bad|strengths|weaknesses"
    ),
    "option": (
        r"considered|(?:(?:considered|rejected|other|possible|available|evaluated|discarded|back ?up"
        r"|decision"
        r"|solution) )?"
        rf"{_ALTERNATIVE}(?: (?:considered|rejected|evaluated|explored|analysis|comparison|and)\b.*)?"
        r"|pros (?:and )?cons of .*|(?:option|alternative) (?:\d+[a-z]?|[a-z]|one|two|three|four|five)\b.*"
        r"|(?:rejected|considered|possible|other|potential) (?:approaches|solutions|ideas|designs)"
        r"|why not\b.*|comparison(?: matrix)?|evaluation|candidates|positions"
    ),
}
_TRANSLATED: dict[Part, str] = {
    "status": translations("status"),
    "metadata": translations("title", "people", "contents") + f"|(?!data$)(?:{translations('date')})",
    "changelog": translations("changelog"),
    "references": translations("references"),
    "decision": translations("decision"),
    "proposal": translations("proposal"),
    "summary": translations("summary"),
    "context": translations("context"),
    "consequence": translations("consequence"),
    "tradeoffs": translations("tradeoffs"),
    "option": translations("option"),
}
_HEADING = re.compile(
    "|".join(f"(?P<{part}>{pattern}|{_TRANSLATED[part]})" for part, pattern in _HEADINGS.items())
)
_DESIGN = re.compile(
    r"(?:(?:the|our|key|core|main|final|detailed|technical|resulting|normative|chosen|agreed|further) ){0,3}"
    r"(?:design|decisions?|architecture|specification|contract)"
    r"(?: (?:points|details?|in detail|rules|principles|choices|decisions|overview))?"
)
_NUMBERING = re.compile(r"^(?:[\d一二三四五六七八九十]+ )+")


def part_named(heading: str) -> Part | None:
    """Return the part of a record that a heading's words name, or None if they name no known part."""
    name = re.sub(r"[(（][^()（）]*[)）]|\{#[^{}]*\}", "", heading[:200].lower()).replace("&", " and ")
    words = _NUMBERING.sub("", " ".join(re.findall(r"[^\W_]+", name))).split()
    if part := _part_of(words):
        return part
    # A heading may be in two languages, as "背景 / Context" is.
    english, other = ([word for word in words if word.isascii() == wanted] for wanted in (True, False))
    return _part_of(english) if other and _part_of(other) else None


def holds_the_design(heading: str) -> bool:
    """Return whether a heading, such as "Key design points", says that the decided design stands below it."""
    words = " ".join(re.findall(r"[^\W_]+", heading[:200].lower()))
    return bool(_DESIGN.fullmatch(_NUMBERING.sub("", words)))


def _part_of(words: list[str]) -> Part | None:
    match = _HEADING.fullmatch(" ".join(words))
    return next((part for part in _HEADINGS if match[part]), None) if match else None
