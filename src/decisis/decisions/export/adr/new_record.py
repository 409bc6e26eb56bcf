"""Composes a new ADR from an entry, in the form that a folder's records already have."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from decisis.decisions.export.adr.header import Facts, header, with_fact
from decisis.decisions.export.adr.numbering import file_name, next_number
from decisis.decisions.export.adr.outline import Outline, usual_outline
from decisis.decisions.export.adr.samples import RECENT, read_samples
from decisis.decisions.export.adr.slots import Fact, Slot, usual_slots
from decisis.decisions.export.adr.wording import date_words, status_words
from decisis.decisions.export.markup import escaped, link, one_line, prose
from decisis.readers.file_names import Markup, parse_name
from decisis.records.documents import FileStatus
from decisis.records.entries import Entry, Status
from decisis.records.errors import InputError
from decisis.text.sentences import sentences

_STATUSES: dict[Status, FileStatus] = {
    "live": "live",
    "collision_pending": "live",
    "context_pending": "live",
    "proposed": "proposed",
    "rejected": "rejected",
    "dropped": "rejected",
    "retired": "retired",
    "superseded": "superseded",
}
# The headings to add when the entry has content for a section that the folder's records lack.
_ADDED_HEADINGS = {"context": "Context", "options": "Alternatives considered", "references": "References"}
# These sections stay when empty, for the team to fill in.
_KEPT_WHEN_EMPTY = ("context", "consequence")
_REASON = re.compile(r",? (?:because|so that)\b|; | [–—] ")
_LONGEST_TITLE = 80


@dataclass(frozen=True)
class NewAdr:
    """The path and the text of a record that is yet to be written."""

    path: Path
    text: str


def new_adr(entry: Entry, folder: Path, today: date, replaces: Sequence[Path] = ()) -> NewAdr:
    """Return the entry as the folder's next record, which supersedes the files in `replaces`.

    Writes nothing. Raises InputError if the entry has no text, the folder cannot be listed, or a replaced
    file is missing.
    """
    if entry.purged or not one_line(entry.text):
        raise InputError("The entry has no text to make an ADR from.")
    samples = read_samples(folder)
    markup = samples[0].markup if samples else "markdown"
    outline = usual_outline(samples[:RECENT], markup)
    status, day, title = _STATUSES[entry.status], entry.decided_on or today, _title(entry)
    number = next_number(folder, samples)
    path = file_name(folder, samples, number, day, title)
    slots = usual_slots(samples[:RECENT]) if samples else [Slot("date", "line", "Date: ")]
    named = bool(samples and samples[0].name.day)
    dated = named or _has(slots, "date") or "date" in outline.sections
    # Where "Last modified" is a record's only date, it is read as the day of the decision.
    days: dict[Fact, date] = {"date": day, "modified": today if dated else day}
    spelled = {fact: date_words(samples, each) for fact, each in days.items()}
    links = [_link(old, path, markup) for old in dict.fromkeys(replaces)]
    facts = Facts(title, number, *status_words(samples, status), days, spelled, links)
    slots = _completed(slots, outline, status, dated=dated, supersedes=bool(links))
    blocks = [*header(slots, outline, facts, markup), *_sections(entry, outline, facts, markup)]
    return NewAdr(path, "\n\n".join(blocks) + "\n")


def _has(slots: Sequence[Slot], *facts: Fact) -> bool:
    return any(slot.fact in facts for slot in slots)


def _completed(
    slots: list[Slot], outline: Outline, status: FileStatus, *, dated: bool, supersedes: bool
) -> list[Slot]:
    """Return the slots, with one added for each fact that would otherwise be lost.

    A live record needs no status, because one without a status counts as live.
    """
    if not (status == "live" or _has(slots, "status", "tag") or "status" in outline.sections):
        slots = with_fact(slots, "status")
    if not (dated or _has(slots, "modified") or "changelog" in outline.sections):
        slots = with_fact(slots, "date")
    return with_fact(slots, "supersedes") if supersedes and "status" not in outline.sections else slots


def _title(entry: Entry) -> str:
    """Return the entry's title, or else its first sentence, shortened and without its reason."""
    if title := one_line(entry.title or ""):
        return title
    first = one_line(next(filter(one_line, sentences(entry.text)), entry.text))
    title = _REASON.split(first)[0].rstrip(".!:。 ")
    if len(title) > _LONGEST_TITLE:
        title = title[:_LONGEST_TITLE].rsplit(" ", 1)[0].rstrip(",;: ") + "…"
    return title or first


def _link(old: Path, new: Path, markup: Markup) -> str:
    if not old.is_file():
        raise InputError(f"Cannot supersede {old}: there is no such file.")
    name = parse_name(old.absolute().as_posix())
    label = name.stem if name.number is None else f"{(name.series or 'adr').upper()} {name.number}"
    target = os.path.relpath(old.parent.resolve() / old.name, new.parent.resolve())
    return link(one_line(re.sub(r"[^\w .-]", " ", label)), Path(target).as_posix(), markup)


def _sections(entry: Entry, outline: Outline, facts: Facts, markup: Markup) -> Iterable[str]:
    contents = _contents(entry, outline, facts, markup)
    for role in _order(list(outline.sections)):
        if contents.get(role) or (role in _KEPT_WHEN_EMPTY and role in outline.sections):
            yield outline.section.of(escaped(outline.sections.get(role) or _ADDED_HEADINGS[role], markup))
            yield from filter(None, [contents.get(role)])


def _order(roles: list[str]) -> list[str]:
    """Return the roles of the folder's sections, with those that it lacks where most templates put them."""
    if "context" not in roles:
        roles.insert(min(roles.index(r) for r in ("drivers", "options", "decision") if r in roles), "context")
    if "options" not in roles:
        roles.insert(max(roles.index(r) for r in ("decision", "consequence") if r in roles) + 1, "options")
    return roles if "references" in roles else [*roles, "references"]


def _contents(entry: Entry, outline: Outline, facts: Facts, markup: Markup) -> dict[str, str]:
    """Return the text of each section, by its role."""

    def listed(items: Iterable[str]) -> str:
        lines = dict.fromkeys(filter(None, map(one_line, items)))
        return prose("\n".join(f"- {line}" for line in lines), markup, outline.bullet)

    driver = one_line(entry.driver or "")
    contents = {
        "status": "\n\n".join([facts.shown_status, *(f"Supersedes {each}" for each in facts.supersedes)]),
        "date": facts.spelled["date"],
        "changelog": listed([f"{facts.spelled['date']}: First version"]),
        "drivers": listed([driver]),
        "options": listed(_options(entry)),
        "decision": prose(entry.text, markup, outline.bullet),
        "references": listed(map(str, entry.sources)),
    }
    if driver and "drivers" not in outline.sections:
        contents["context"] = escaped(f"Driver: {driver}", markup)
    return contents


def _options(entry: Entry) -> list[str]:
    chosen = [f"{entry.chosen} (chosen)"] if entry.chosen and entry.forks else []
    return [*chosen, *(f"{fork} (rejected)" for fork in entry.forks)]
