"""Gives a heading to each record of a log that is written without one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from decisis.readers.adr.section_names import part_named
from decisis.readers.adr.sections import labels_in
from decisis.readers.logs.headlines import read_headline
from decisis.readers.markup.blocks import Block

_LONGEST_HEADLINE = 120
_BELOW_ALL_HEADINGS = 7
_TITLE_WORDS = 5
# Without the mark, "ADR-3 says more." would open a record.
_RUN_IN = re.compile(r"[\w #-]{1,12}\d(?: ?\([^()]{3,60}\))?(?:[:.]| [–—-]) ")


def with_implied_headlines(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, with a heading before each record that opens with a bold line or a list of fields."""
    is_in_a_record = False
    for is_heading, together in groupby(_with_bold_lines(blocks), key=lambda block: block.kind == "heading"):
        run = list(together)
        if is_heading:
            headline = read_headline(run[-1])
            is_in_a_record = headline.is_labelled and bool(headline.title.text or headline.number)
        yield from run if is_heading or is_in_a_record else _with_run_ins(run) or _with_forms(run) or run


def _heading(line: Block) -> Block:
    return replace(line, kind="heading", level=_BELOW_ALL_HEADINGS)


def _opens_a_record(line: Block) -> bool:
    headline = read_headline(line)
    return bool(headline.title.text) and (headline.series is not None or headline.is_dated)


def _with_bold_lines(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks, with a line such as "ADR-3: Use queues" as a heading if it opens a paragraph."""
    for block in blocks:
        first = block.cut(0, len(block.text.partition("\n")[0]))
        is_short = len(first.text) <= _LONGEST_HEADLINE and not first.text.endswith((".", ","))
        if block.kind == "paragraph" and is_short and _opens_a_record(first):
            yield _heading(first)
            yield from (rest for rest in [block.cut(len(first.text))] if rest.text)
        else:
            yield block


def _with_run_ins(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks with a heading for each paragraph like "D3 — Queues. We use SQS.", if two are."""
    found: list[Block] = []
    for block in blocks:
        mark = _RUN_IN.match(block.text) if block.kind == "paragraph" else None
        length = mark.end() + len(block.cut(mark.end()).sentences()[0].text) if mark else 0
        if not mark or not _opens_a_record(first := block.cut(0, length)):
            found.append(block)
            continue
        title = read_headline(first).title
        is_a_sentence = len(title.text.split()) > _TITLE_WORDS
        found += [_heading(first), *([title] if is_a_sentence else []), block.cut(length)]
    found = [block for block in found if block.text]
    return found if sum(block.kind == "heading" for block in found) > 1 else []


def _with_forms(blocks: Sequence[Block]) -> list[Block]:
    """Return the blocks with a heading wherever the first label recurs, if each part has a "Decision:"."""
    labels = [[label for label in labels_in(block) if label.group() != label[1]] for block in blocks]
    opening = [(at, each[0][1]) for at, each in enumerate(labels) if each and not each[0].start()]
    starts = [at for at, name in opening if name == opening[0][1] and blocks[at].kind == "paragraph"]
    if len(starts) < 2:
        return []
    found = list(blocks[: starts[0]])
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True):
        decisions = (
            blocks[at].cut(label.end())
            for at in range(start, end)
            for label in labels[at]
            if part_named(label[1]) == "decision"
        )
        if not (decision := next(decisions, None)) or not decision.text:
            return []
        title = decision.split("\n")[0].sentences()[0]
        found += [_heading(replace(title, line=blocks[start].line)), *blocks[start:end]]
    return found
