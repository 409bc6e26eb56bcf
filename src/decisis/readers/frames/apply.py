"""Walks a file's headings and labels, and rewords the sentences that would mislead without them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decisis.readers.adr.prose import Sentence, read_sentences
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.frames.labels import BANS, Stance, protects_a_text, scope_of, stance_of
from decisis.readers.frames.wording import mark_of, shape_of, under
from decisis.readers.markup.blocks import Block

# Under these headings a cross marks what is missing or bad, and bans nothing.
_REPORT = re.compile(r"status|progress|features?\b|support|roadmap|checklist|\bcons\b|comparison", re.I)
_INLINE_LABEL = re.compile(r"([^:：]{2,40})[:：]\s*(\S.*)", re.S)
_OUTER_SEMICOLON = re.compile(r"; (?:and |or )?(?![^()]{0,300}\))")
_REFERS_BACK = re.compile(r"\b(?:it|them|this|these|instead|first)\b", re.I)
_RECOMMENDS = re.compile(r"(?:use|prefer|do) (?:these|the following)\b|instead\b", re.I)
_TURNED_DOWN = re.compile(r"rejected|discarded", re.I)
_LABEL_WORDS = 8


@dataclass(frozen=True, slots=True)
class _Frame:
    """What a heading or a label says of the blocks in its reach."""

    opener: Block
    stance: Stance | None = None
    scope: str | None = None
    label: str = ""


@dataclass(frozen=True, slots=True)
class _Setting:
    """All that bears on one block."""

    stance: Stance | None = None
    scope: str = ""
    opener: Block | None = None
    """The heading or the label that gives the stance."""
    label: str = ""
    """Its words."""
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
        scoped(sentence, setting.scope, is_first=not index)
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
    with_own_items: set[Block] = set()
    for group in groups:
        block = group[0].placed.block
        while pending and pending[-1].line <= block.line:
            heading, labels = pending.pop(), []
            outer = [frame for frame in outer if frame.opener.level < heading.level]
            outer.append(_heading_frame(heading, outer[-1] if outer else None, with_own_items))
        # A label reaches the list below it, and a bullet the bullets nested in it.
        labels = [frame for frame in labels if block.kind == "item" and frame.opener.level < block.level]
        yield group, _setting(outer, labels)
        with_own_items.update(frame.opener for frame in outer[-1:] if block.kind == "item")
        last = group[-1].written
        is_label = len(last.split()) <= _LABEL_WORDS and (last.endswith((":", "：")) or len(group) == 1)
        frame = _frame(block, last) if is_label else _Frame(block)
        if not last.endswith(":") and (block.kind == "item" or last.endswith(".")):
            # "Never commit on Fridays" is a rule, and what is nested in it explains it.
            frame = _Frame(block, frame.stance if _is_only_a_label(last) else None)
        if (
            protects_a_text(frame.stance)
            and not last.endswith(":")
            and all(_is_title(f.opener) for f in outer)
        ):
            frame = _Frame(block)  # A banner speaks of the file.
        if not frame.stance and ((last.endswith(":") and not is_label) or _explains(block, last)):
            frame = replace(frame, stance=Stance("do"))
        labels.append(frame)


def _explains(block: Block, last: str) -> bool:
    """Return whether the bullets below a block belong to it, and are no further items of the list above."""
    if block.kind != "item":
        return bool(_RECOMMENDS.match(last))
    return not (len(last.split()) <= 3 and last.endswith(":"))


def _frame(opener: Block, label: str) -> _Frame:
    return _Frame(opener, stance_of(label), scope_of(label), label)


def _is_title(heading: Block) -> bool:
    return heading.level == 1


def _heading_frame(heading: Block, parent: _Frame | None, with_own_items: set[Block]) -> _Frame:
    """Return what a heading says. A topic that follows a list of bans may continue the list, or end it."""
    frame = _frame(heading, heading.flat)
    if _is_title(heading) and protects_a_text(frame.stance) and len(heading.text.split()) > 3:
        return _Frame(heading)
    follows_bans = parent and parent.opener in with_own_items and parent.stance
    if parent and follows_bans and follows_bans.kind == "never" and not (frame.stance or frame.scope):
        return _Frame(heading, Stance("unsure"), label=f"{parent.label} > {frame.label}")
    return frame


def _setting(headings: Sequence[_Frame], labels: Sequence[_Frame]) -> _Setting:
    frames = [*headings, *labels]
    giver = next((frame for frame in reversed(frames) if frame.stance), None)
    scopes = [each.scope for each in frames if each.scope]
    return _Setting(
        stance=giver.stance if giver else None,
        scope=", ".join(dict.fromkeys(scopes[-2:])),
        opener=giver.opener if giver else None,
        label=giver.label if giver else "",
        is_direct=not giver or giver in labels or giver is headings[-1],
        is_report=bool(headings and _REPORT.search(headings[-1].opener.text[:200])),
    )


def _with_stance(
    group: list[Sentence], setting: _Setting, among_rules: bool, *, leads: bool
) -> list[Sentence]:
    """Return a block's sentences, the first as its label would have it. It `leads` if it opens a list."""
    first, *rest = group
    own = stance_of(first.written) if len(first.written.split()) <= _LABEL_WORDS else None
    if (
        own
        and own.kind not in ("do", "unsure")
        and (leads or rest)
        and not own.verb
        and _is_only_a_label(first.written)
    ):
        # "Banned." opens the block, and the next sentence is its item.
        label = replace(first, text="", written="", unframed=first.text)
        return [label, *(_reworded(each, own, first.written) for each in rest[:1]), *rest[1:]]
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
    if not stance:
        return group
    if first.placed.block.kind != "item" and not mark_of(first.written):
        rest = [_reworded(s, Stance("unsure"), setting.label) if _is_another(s) else s for s in rest]
    return [_reworded(first, stance, setting.label, among_rules=among_rules), *rest]


def _is_another(sentence: Sentence) -> bool:
    """Return whether a later sentence of a paragraph of bans is an order of its own, and explains none."""
    return shape_of(sentence.written) in ("order", "unknown") and not _REFERS_BACK.search(sentence.written)


def _is_only_a_label(text: str) -> bool:
    """Return whether a sentence is no more than a label, as "Banned." is and "Eval is forbidden." is not."""
    return text.endswith((":", "：")) or len(text.split()) <= 2


def _stance_for(sentence: Sentence, setting: _Setting) -> Stance | None:
    """Return the stance that applies to a block's first sentence, by its own mark or by its place."""
    stance, mark, shape = setting.stance, mark_of(sentence.written), shape_of(sentence.written)
    if sentence.placed.block.continues and not (stance and stance.kind == "aside"):
        return None
    if mark == "tick" or sentence.written.endswith((":", "?")):
        return None
    if mark == "cross" and not (stance and stance.kind in ("never", "banned", "avoid", "aside")):
        return None if setting.is_report else Stance("avoid")
    if stance is None or stance.kind == "do":
        return None
    if stance.kind == "aside" or mark == "cross":
        return stance
    if sentence.placed.block.kind != "item":  # Prose mostly introduces or explains a list.
        takes_orders = stance.kind in ("never", "unsure") and setting.is_direct
        return stance if takes_orders and shape == "order" else None
    if stance.kind == "unsure":
        return stance if setting.is_direct or (setting.opener and not _is_title(setting.opener)) else None
    return stance if setting.is_direct or stance.kind in ("never", "always") or shape == "activity" else None


def _reworded(sentence: Sentence, stance: Stance, label: str, *, among_rules: bool = False) -> Sentence:
    if stance.kind == "aside":
        return _set_aside(sentence)
    text = under(stance, sentence.written, label, among_rules=among_rules)
    is_ban = stance.kind in ("never", "banned", "avoid", "unsure")
    # A list of rejected things binds no record, however it is headed.
    is_ban = is_ban and not (stance.kind == "unsure" and _TURNED_DOWN.search(label))
    return replace(sentence, text=text, written=text, unframed=sentence.text, is_ban=is_ban)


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


def scoped(sentence: Sentence, scope: str, *, is_first: bool) -> Sentence:
    """Return a sentence after the words that limit it. `is_first` means that it opens its block."""
    if not scope or not sentence.text or scope.lower() in sentence.text.lower():
        return sentence
    return replace(
        sentence,
        text=f"{scope}: {sentence.text}",
        written=f"{scope}: {sentence.written}" if is_first else sentence.written,
        unframed=sentence.text if sentence.unframed is None else sentence.unframed,
    )
