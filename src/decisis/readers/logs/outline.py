"""Arranges the blocks of a file as a tree of sections, and tells what kind of section each is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from decisis.readers.adr.metadata import STATUS, split_fields
from decisis.readers.adr.section_names import Part, part_named
from decisis.readers.adr.sections import PlacedBlock, labels_in
from decisis.readers.logs.headlines import Headline, read_headline
from decisis.readers.logs.openings import with_implied_headlines
from decisis.readers.markup.blocks import CELL, Block, field_name

_ABOUT_THE_LOG = re.compile(
    r"(?:how|when|what|why) (?:to|is|are|we (?:record|write|use))\b.*|about(?: this \w+)?"
    r"|purpose|usage|legend|index|process"
    r"|(?:(?:entry|record|adr|decision|new|quick|blank) )?(?:template|format|statuses|index)(?: for .*)?"
    r"|(?:adding|writing) .*(?:decision|adr|entr|record).*"
    r"|.*\b(?:n{3,}|x{3,}|yyyy)\b.*",
    re.I,
)


@dataclass
class Section:
    """A heading, the blocks right under it, and its subsections. The file itself has no heading."""

    heading: Block | None
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @cached_property
    def headline(self) -> Headline:
        """What the heading says."""
        return read_headline(self.heading or Block("heading", 1, ""))

    @cached_property
    def part(self) -> Part | None:
        """The part of a record that the heading names, if it is no record's own."""
        return part_named(self.heading.text) if self.heading and not self.headline.is_labelled else None

    @cached_property
    def parts(self) -> set[Part | None]:
        """The parts of a record that it has, by its labels and by the headings right below it."""
        labelled = {part_named(label[1]) for block in self.blocks for label in labels_in(block)}
        named = (
            field_name(block.text.partition(CELL)[0]) for block in self.blocks if block.text.count(CELL) == 1
        )
        rows: set[Part | None] = {"status" if STATUS.fullmatch(name) else None for name in named}
        if self.blocks and split_fields([PlacedBlock(self.blocks[0], "header")])[0]:
            rows.add("metadata")
        return labelled | rows | {child.part for child in self.children if not child.holds_records}

    @cached_property
    def is_about_the_log(self) -> bool:
        """Whether it tells how the log is kept, or is its template."""
        title = " ".join(re.findall(r"[^\W_]+", self.heading.text[:200])) if self.heading else ""
        is_guide = bool(_ABOUT_THE_LOG.fullmatch(title)) and self.headline.number is None
        return is_guide or self.part in ("references", "changelog", "metadata")

    @cached_property
    def holds_records(self) -> bool:
        """Whether sections below it are records, so that it only groups them."""
        below = (each for child in self.children for each in child.walk() if each.is_record)
        return any(self.headline.series is None or each.headline.series is not None for each in below)

    @cached_property
    def is_record(self) -> bool:
        """Whether its heading or its parts show it to be one record."""
        if not self.heading or self.part or self.is_about_the_log:
            return False
        is_titled = self.headline.is_labelled and bool(self.headline.title.text or self.headline.number)
        return (is_titled or bool(self.parts & {"decision", "status"})) and not self.holds_records

    def all_blocks(self) -> Iterator[Block]:
        """Yield the blocks below the heading, with those of the subsections."""
        yield from self.blocks
        for child in self.children:
            yield from filter(None, [child.heading])
            yield from child.all_blocks()

    def walk(self) -> Iterator["Section"]:
        """Yield the section and those below it, but not the parts of a record."""
        yield self
        for child in () if self.is_record or self.is_about_the_log else self.children:
            yield from child.walk()


def outline_of(blocks: Sequence[Block], *, is_log: bool) -> Section:
    """Return the file as a section, or its title's section if all else lies below that."""
    root = Section(None)
    open_ones = [root]
    for block in with_implied_headlines(blocks) if is_log else blocks:
        if block.kind != "heading":
            open_ones[-1].blocks.append(block)
            continue
        while (outer := open_ones[-1].heading) and outer.level >= block.level:
            open_ones.pop()
        open_ones[-1].children.append(section := Section(block))
        open_ones.append(section)
    [title, *others] = root.children or [root]
    is_title = title.heading and not others and title.heading.level == 1
    return title if is_title and title.headline.series is None else root
