"""Walks a file's headings and labels, and rewords the sentences that would mislead without them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.prose import Sentence, read_sentences
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.labels import BANS, CROSS, TICK, Stance, scope_of, stance_of
from decisis.readers.frames.wording import shape_of, under
from decisis.readers.markup.blocks import Block

# Under these headings a cross marks what is missing or bad, and bans nothing.
_REPORT = re.compile(r"status|progress|features?\b|support|roadmap|checklist|\bcons\b|comparison", re.I)
_INLINE_LABEL = re.compile(r"([^:：]{2,40})[:：]\s*(\S.*)", re.S)
_OUTER_SEMICOLON = re.compile(r"; (?:and |or )?(?![^()]{0,300}\))")
_LABEL_WORDS = 8


@dataclass(frozen=True, slots=True)
class _Frame:
    """What a heading or a label says of the blocks in its reach."""

    opener: Block
    stance: Stance | None = None
    scope: str | None = None


@dataclass(frozen=True, slots=True)
class _Setting:
    """All that bears on one block."""

    stance: Stance | None = None
    scope: str = ""
    opener: Block | None = None
    """The heading or the label that gives the stance."""
    is_direct: bool = True
    """False if a heading of another kind lies between the opener and the block."""
    is_report: bool = False


def framed_sentences(placed: Sequence[PlacedBlock]) -> list[Sentence]:
    """Return the sentences of the blocks, each with the polarity and the scope that its place gives it."""
    by_block: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in read_sentences(placed):
        by_block[id(sentence.placed)].append(sentence)
    headings = [item.block for item in placed if item.block.kind == "heading"]
    groups = list(_settings(headings, list(by_block.values())))
    negated: dict[Block | None, list[bool]] = defaultdict(list)
    for group, setting in groups:
        if setting.opener and group[0].placed.block.kind == "item":
            negated[setting.opener].append(shape_of(group[0].written) == "negated")
    of_rules = {opener for opener, flags in negated.items() if 2 * sum(flags) >= len(flags)}
    return [
        _scoped(sentence, setting.scope, is_first=not index)
        for group, setting in groups
        for index, sentence in enumerate(
            _with_stance(group, setting, setting.opener in of_rules, leads=group[0].placed.block in negated)
        )
    ]


def _settings(
    headings: list[Block], groups: Sequence[list[Sentence]]
) -> Iterator[tuple[list[Sentence], _Setting]]:
    """Yield the sentences of each block, with the headings and the labels that reach it."""
    pending, outer, labels = headings[::-1], list[_Frame](), list[_Frame]()
    for group in groups:
        block = group[0].placed.block
        while pending and pending[-1].line <= block.line:
            heading, labels = pending.pop(), []
            outer = [frame for frame in outer if frame.opener.level < heading.level]
            outer.append(_frame(heading, heading.flat))
        # A label reaches the list below it, and a bullet the bullets nested in it.
        labels = [frame for frame in labels if block.kind == "item" and frame.opener.level < block.level]
        yield group, _setting(outer, labels)
        last = group[-1].written
        is_label = len(last.split()) <= _LABEL_WORDS and (last.endswith((":", "：")) or len(group) == 1)
        frame = _frame(block, last) if is_label else _Frame(block)
        if not last.endswith(":") and (block.kind == "item" or last.endswith(".")):
            # "Never commit on Fridays" is a rule, and what is nested in it explains it.
            frame = _Frame(block, frame.stance if _is_only_a_label(last) else None)
        if not frame.stance and ((last.endswith(":") and not is_label) or _explains(block, last)):
            frame = replace(frame, stance=Stance("do"))
        labels.append(frame)


def _explains(block: Block, last: str) -> bool:
    """Return whether the bullets nested in a block explain it, and are no further items of its own list."""
    return block.kind == "item" and not (len(last.split()) <= 3 and last.endswith(":"))


def _frame(opener: Block, label: str) -> _Frame:
    return _Frame(opener, stance_of(label), scope_of(label))


def _setting(headings: Sequence[_Frame], labels: Sequence[_Frame]) -> _Setting:
    frames = [*headings, *labels]
    giver = next((frame for frame in reversed(frames) if frame.stance), None)
    scopes = [each.scope for each in frames if each.scope]
    return _Setting(
        stance=giver.stance if giver else None,
        scope=", ".join(dict.fromkeys(scopes[-2:])),
        opener=giver.opener if giver else None,
        is_direct=not giver or giver in labels or giver is headings[-1],
        is_report=bool(headings and _REPORT.search(headings[-1].opener.text[:200])),
    )


def _with_stance(
    group: list[Sentence], setting: _Setting, among_rules: bool, *, leads: bool
) -> list[Sentence]:
    """Return a block's sentences, the first as its label would have it. It `leads` if it opens a list."""
    first, *rest = group
    own = stance_of(first.written) if len(first.written.split()) <= _LABEL_WORDS else None
    if own and own.kind != "do" and (leads or rest) and not own.verb and _is_only_a_label(first.written):
        # "Banned." opens the block, and the next sentence is its item.
        label = replace(first, text="", written="", unframed=first.text)
        return [label, *(_reworded(rest[0], own, False) if rest else ()), *rest[1:]]
    if first.unframed is not None:  # A table's cell has its column's words.
        return group
    if (inline := _INLINE_LABEL.fullmatch(first.written)) and (own := stance_of(inline[1])):
        if own.kind == "aside":
            return [_set_aside(each) for each in group]
        if own.kind in BANS:
            return [*_listed_bans(first, inline[1], inline[2]), *rest]
    stance = _stance_for(first, setting)
    if stance and stance.kind == "aside":
        return [each if shape_of(each.written) == "negated" else _set_aside(each) for each in group]
    return [*_reworded(first, stance, among_rules), *rest] if stance else group


def _is_only_a_label(text: str) -> bool:
    """Return whether a sentence is no more than a label, as "Banned." is and "Eval is forbidden." is not."""
    return text.endswith((":", "：")) or len(text.split()) <= 2


def _stance_for(sentence: Sentence, setting: _Setting) -> Stance | None:
    """Return the stance that applies to a block's first sentence, by its own mark or by its place."""
    stance, mark, shape = setting.stance, sentence.written[:1], shape_of(sentence.written)
    if sentence.placed.block.continues and not (stance and stance.kind == "aside"):
        return None
    if mark in TICK or sentence.written.endswith((":", "?")):
        return None
    if mark in CROSS and not (stance and stance.kind in ("never", "banned", "avoid", "aside")):
        return None if setting.is_report else Stance("avoid")
    if stance is None or stance.kind == "do":
        return None
    if stance.kind == "aside" or mark in CROSS:
        return stance
    if sentence.placed.block.kind != "item":  # Prose mostly introduces or explains a list.
        return stance if stance.kind == "never" and setting.is_direct and shape == "order" else None
    return stance if setting.is_direct or stance.kind in ("never", "always") or shape == "activity" else None


def _reworded(sentence: Sentence, stance: Stance, among_rules: bool) -> list[Sentence]:
    if stance.kind == "aside":
        return [_set_aside(sentence)]
    text = under(stance, sentence.written, among_rules=among_rules)
    is_ban = stance.kind in BANS and stance.kind != "trap"
    return [replace(sentence, text=text, written=text, unframed=sentence.text, is_ban=is_ban)]


def _listed_bans(sentence: Sentence, label: str, listed: str) -> list[Sentence]:
    """Return one ban for each item of "Banned: this; that"."""
    items = _OUTER_SEMICOLON.split(listed)
    is_list = len(items) > 1 and all(shape_of(each) not in ("order", "advice") for each in items[1:])
    if not is_list or stance_of(label) != Stance("banned", "Banned"):
        return [replace(sentence, is_ban=True)]
    texts = (f"{label}: {each.rstrip('.')}." for each in items)
    return [
        replace(sentence, text=text, written=text, unframed="" if at else sentence.text, is_ban=True)
        for at, text in enumerate(texts)
    ]


def _set_aside(sentence: Sentence) -> Sentence:
    return replace(sentence, part="option" if sentence.part == "option" else "context", is_aside=True)


def _scoped(sentence: Sentence, scope: str, *, is_first: bool) -> Sentence:
    if not scope or not sentence.text or scope.lower() in sentence.text.lower():
        return sentence
    return replace(
        sentence,
        text=f"{scope}: {sentence.text}",
        written=f"{scope}: {sentence.written}" if is_first else sentence.written,
        unframed=sentence.text if sentence.unframed is None else sentence.unframed,
    )
