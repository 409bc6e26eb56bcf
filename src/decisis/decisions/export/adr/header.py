"""Writes what stands above a record's first section."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from decisis.decisions.export.adr.outline import Outline, default_title
from decisis.decisions.export.adr.slots import Fact, Slot
from decisis.decisions.export.markup import escaped, table
from decisis.readers.file_names import Markup

_PLAIN_YAML = re.compile(r"(?!(?:true|false|yes|no|on|off|null|y|n)$)[^\W\d_][\w .,()/'-]*", re.I)
# Only what renders as a list: a bullet other than `•`, or a field of reStructuredText.
_LISTED = re.compile(r"[-*+] |:\w")


@dataclass(frozen=True)
class Facts:
    """What the header of a new record states.

    `status` is the bare word, and `shown_status` has the team's emoji, emphasis or badge too. `days` holds
    the decision's date and the day of the last change, and `spelled` holds both as the team writes dates.
    `supersedes` holds finished links.
    """

    title: str
    number: int
    status: str
    shown_status: str
    days: Mapping[Fact, date]
    spelled: Mapping[Fact, str]
    supersedes: Sequence[str]


def with_fact(slots: Sequence[Slot], fact: Fact) -> list[Slot]:
    """Return the slots and one more, styled like its neighbours, for a fact that has no slot yet."""
    name = fact.capitalize()
    like = next((s for s in reversed(slots) if s.place in ("line", "row") and s.before), None)
    front = next((slot for slot in slots if slot.place == "front"), None)
    if like:
        before = re.sub(r"[^\W_](?:[\w -]*[^\W_])?", name, like.before, count=1)
        before = before if like.place == "row" or re.search("[:：]", before) else f"{name}: "
        added = replace(like, fact=fact, before=before, numbering=None, fixed="")
    elif front and fact != "supersedes":
        added = Slot(fact, "front", f"{fact} = " if "=" in front.before else f"{fact}: ")
    else:
        added = Slot(fact, "line", f"{name}: ")
    return [*slots, added]


def header(slots: Sequence[Slot], outline: Outline, facts: Facts, markup: Markup) -> list[str]:
    """Return the blocks of the header in order: front matter, title, and lines or a table of metadata."""
    front = [slot for slot in slots if slot.place == "front"]
    attributes = [s.before + _value(s, facts, markup) for s in slots if s.place == "attribute"]
    title = []
    if outline.title or not any(slot.fact == "title" for slot in front):
        number = outline.numbering.of(facts.number) if outline.numbering else ""
        text = number + escaped(facts.title, markup)
        title = [(outline.title or default_title(markup)).of(text)]
    body = [slot for slot in slots if slot.place in ("line", "row")]
    # AsciiDoc's attributes belong to the title only if no blank line comes between.
    blocks = [_front_matter(front, facts), "\n".join([*title, *attributes]), *_body(body, facts, markup)]
    return list(filter(None, blocks))


def _front_matter(slots: Sequence[Slot], facts: Facts) -> str:
    if not slots:
        return ""
    toml = "=" in slots[0].before
    fence = "+++" if toml else "---"
    return "\n".join([fence, *(s.before + _front_value(s, facts, toml=toml) for s in slots), fence])


def _front_value(slot: Slot, facts: Facts, *, toml: bool) -> str:
    if slot.fact in facts.days:
        return f"{slot.after}{facts.days[slot.fact]}{slot.after}"
    text = slot.fixed or _bare(slot, facts)
    is_integer = slot.fact == "number" and text.isdigit() and not (toml and text[0] == "0")
    plain = not slot.after and (is_integer or (not toml and _PLAIN_YAML.fullmatch(text)))
    value = text if plain else json.dumps(text, ensure_ascii=False).replace("<%", r"\u003c%")
    return f"[{value}]" if slot.fact == "tag" else value


def _bare(slot: Slot, facts: Facts) -> str:
    """Return the value for a slot, without quotes or escapes."""
    number = slot.numbering.of(facts.number) if slot.numbering else ""
    if slot.fact in ("title", "number"):
        return number + facts.title if slot.fact == "title" else number
    return facts.spelled.get(slot.fact, facts.status)


def _value(slot: Slot, facts: Facts, markup: Markup) -> str:
    if slot.fact == "supersedes":
        return ", ".join(facts.supersedes)
    if slot.fact == "status" and slot.place != "attribute" and not (slot.after or slot.fixed):
        return facts.shown_status.removeprefix("> ")
    return slot.fixed or (escaped(_bare(slot, facts), markup) if slot.fact == "title" else _bare(slot, facts))


def _body(slots: Sequence[Slot], facts: Facts, markup: Markup) -> list[str]:
    blocks = []
    for kind, grouped in groupby(slots, key=_kind):
        group = list(grouped)
        values = [_value(slot, facts, markup) for slot in group]
        lines = [slot.before + value + slot.after for slot, value in zip(group, values, strict=True)]
        if kind == "row":
            blocks.append(_table(group, values))
        else:
            # Lines that are not a list would run together when rendered.
            blocks += ["\n".join(lines)] if kind == "list" else lines
    return blocks


def _kind(slot: Slot) -> str:
    return "list" if slot.place == "line" and _LISTED.match(slot.before) else slot.place


def _table(slots: Sequence[Slot], values: Sequence[str]) -> str:
    first, names = slots[0], [slot.before for slot in slots]
    if first.table == "across":
        return table("pipe", [names, values])
    return table(first.table, [*([first.columns] if first.columns else []), *zip(names, values, strict=True)])
