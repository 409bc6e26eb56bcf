"""Learns which headings a folder's records have, and how they are marked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from decisis.decisions.export.adr.numbering import Numbering, numbering_in
from decisis.decisions.export.adr.samples import Sample, commonest, is_usual
from decisis.decisions.export.markup import Heading
from decisis.readers.adr.section_names import part_named
from decisis.readers.file_names import Markup
from decisis.readers.markup.blocks import Block

_TITLES: dict[Markup, Heading] = {
    "markdown": Heading("#"),
    "asciidoc": Heading("="),
    "rst": Heading("=", underlined=True, overlined=True),
}
_SECTIONS: dict[Markup, Heading] = {
    "markdown": Heading("##"),
    "asciidoc": Heading("=="),
    "rst": Heading("-", underlined=True),
}
# For each role, the reader's part and a pattern that the heading must match too. Roles are narrower than
# parts: a driver does not belong under "Non-goals", nor an option under "Pros".
_ROLES = {
    "date": ("metadata", r"date"),
    "drivers": ("context", r"drivers|criteria|forces"),
    "context": (
        "context",
        r"context|kontext|background|problem|motivation|issue|背景|上下文|コンテ|контекст",
    ),
    "options": ("option", r"^(?!pros|why|option \w{1,5}\b|alternative \w\b|comparison|evaluation)"),
    "consequence": ("consequence", r"^(?!confirmation|backward|next|follow)"),
    "references": ("references", r"^(?!deprecation|footnotes|related (?:adr|decision))"),
    "status": ("status", ""),
    "changelog": ("changelog", ""),
    "decision": ("decision", ""),
    "proposal": ("proposal", ""),
}
_NYGARD = {"status": "Status", "context": "Context", "decision": "Decision", "consequence": "Consequences"}


@dataclass(frozen=True)
class Outline:
    """The headings and the bullet that a new record uses.

    `title` and `section` are styles of heading, and `title` is None where only front matter has the title.
    `sections` maps the role of each section, such as `context`, to its heading, in order.
    """

    title: Heading | None
    numbering: Numbering | None
    section: Heading
    sections: dict[str, str]
    bullet: str


class _Section(NamedTuple):
    heading: str
    rank: float


def usual_outline(samples: Sequence[Sample], markup: Markup) -> Outline:
    """Return the outline that most samples have, or that of Nygard's template if there are none."""
    if not samples:
        return Outline(_TITLES[markup], Numbering(after=". "), _SECTIONS[markup], dict(_NYGARD), "-")
    titled = [(sample, sample.title) for sample in samples if sample.title]
    title = commonest(filter(None, (_style(*each) for each in titled)), _TITLES[markup])
    styles = (_style(sample, block) for sample in samples for block in _main_headings(sample)[:1])
    lines = (line for sample in samples for line in sample.lines)
    return Outline(
        title if is_usual(len(titled), samples) else None,
        commonest((numbering_in(block.flat, sample.document.number) for sample, block in titled), None),
        commonest(filter(None, styles), _SECTIONS[markup]),
        _sections(samples),
        commonest(
            (line[0] for line in lines if line.startswith(("- ", "* "))), "*" if markup == "asciidoc" else "-"
        ),
    )


def default_title(markup: Markup) -> Heading:
    """Return the style of a title in a markup, for when the samples show none."""
    return _TITLES[markup]


def _style(sample: Sample, heading: Block) -> Heading | None:
    if marked := sample.markup != "rst" and re.match("#+|=+", sample.line(heading.line)):
        return Heading(marked[0])
    under = sample.line(heading.line + 1)
    if not re.fullmatch(r"([^\w\s])\1+", under):
        return None
    overlined = sample.markup == "rst" and sample.line(heading.line - 1) == under
    return Heading(under[0], underlined=True, overlined=overlined)


def _main_headings(sample: Sample) -> list[Block]:
    """Return a sample's headings at the highest level at which one has a known name."""
    headings = [item.block for item in sample.placed if item.block.kind == "heading"]
    level = min((heading.level for heading in headings if part_named(heading.text)), default=0)
    return [heading for heading in headings if heading.level == level]


def _sections(samples: Sequence[Sample]) -> dict[str, str]:
    """Return the usual heading for each usual role, in the usual order. A decision is always among them."""
    found: dict[str, list[_Section]] = defaultdict(list)
    for sample in samples:
        for role, section in _roles(sample).items():
            found[role].append(section)
    # A team that seldom writes "Decision" may state it under "Specification" or "Design".
    stated = (found.pop("decision", []), found.pop("proposal", []))
    decided = next((group for group in stated if len(group) * 3 >= len(samples)), [])
    usual = {role: group for role, group in found.items() if is_usual(len(group), samples)}
    after_context = median(rank for _, rank in usual["context"]) + 0.1 if "context" in usual else 99.0
    usual["decision"] = decided or [_Section("Decision", after_context)]
    order = sorted(usual, key=lambda role: median(rank for _, rank in usual[role]))
    return {role: commonest((name for name, _ in usual[role]), "") for role in order}


def _roles(sample: Sample) -> dict[str, _Section]:
    """Return a sample's first heading for each role."""
    roles: dict[str, _Section] = {}
    for heading in _main_headings(sample):
        # What is in brackets, or runs to many words, is about that one record.
        name = " ".join(re.sub(r"\(.*?\)|\{.*?\}|^[\d. ]+", "", heading.flat).split()).rstrip(":：")
        part = part_named(name) if len(name.split()) <= 5 else None
        fitting = (r for r, (own, words) in _ROLES.items() if part == own and re.search(words, name.lower()))
        if role := next(fitting, None):
            roles.setdefault(role, _Section(name, len(roles)))
    return roles
