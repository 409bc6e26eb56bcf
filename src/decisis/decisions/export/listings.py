"""Formats entries as JSON lines or as a Markdown digest."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

from decisis.records.entries import Entry, Source
from decisis.records.limits import MAX_TEXT_CHARS
from decisis.records.states import EntryState
from decisis.text.ids import short_id
from decisis.text.sentences import joined, sentences

_MARKUP = re.compile(r"[\\`*_\[\]<>&~|!#$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_OPENING_CLAIMS = 3


def json_lines(states: Sequence[EntryState]) -> str:
    """Return the entries as JSON lines that `ingest` can read back."""
    entries = [state.entry for state in states]
    ids = {entry.id for entry in entries}
    rows = (row for entry in entries for row in _rows(entry, _own_text(entry, ids)))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _own_text(entry: Entry, exported: set[str | None]) -> str:
    """Return an entry's text without the claims from an amending entry, which has its own row and date."""
    borrowed = {
        each.replacement for each in entry.amendments if each.by in exported and entry.kind == "statement"
    }
    own = [sentence for sentence in sentences(entry.text) if sentence not in borrowed]
    return reduce(joined, own) if borrowed and own else entry.text


def _rows(entry: Entry, whole: str) -> Iterator[dict[str, object]]:
    """Yield a row for each source and each piece of the text. `ingest` joins the sources up again."""
    sources: Sequence[Source | None] = entry.sources or [None]
    for text in _pieces(whole):
        for source in sources:
            row = {
                "text": text,
                "name": entry.name,
                "group": entry.group,
                "driver": entry.driver,
                "date": entry.decided_on and entry.decided_on.isoformat(),
                "source": source and source.ref,
                "line": source and source.line,
                "paths": entry.paths,
                "open": entry.status == "context_pending",
            }
            yield {key: value for key, value in row.items() if value}


def _pieces(text: str) -> Iterator[str]:
    """Split a text into pieces that fit a statement, since an ADR's decision can be longer."""
    while len(text) > MAX_TEXT_CHARS:
        end = max(text.rfind(mark, MAX_TEXT_CHARS // 2, MAX_TEXT_CHARS) for mark in ("\n", ". ")) + 1
        yield text[: end or MAX_TEXT_CHARS]
        text = text[end or MAX_TEXT_CHARS :].lstrip()
    yield text


def digest(states: Sequence[EntryState]) -> str:
    """Return the entries as a Markdown list, under a heading for each group."""
    groups: dict[str | None, list[EntryState]] = defaultdict(list)
    for state in states:
        groups[state.entry.group].append(state)
    lines = ["# Decisions"]
    for group in sorted(groups, key=lambda group: (group is None, (group or "").casefold())):
        lines += ["", f"## {_escaped(group) if group else 'No group'}", "", *map(_item, groups[group])]
    return "\n".join(lines) + "\n"


def _summary(state: EntryState) -> str:
    """Return an entry's text. An ADR gives only the opening of what still binds, and its amendments."""
    entry = state.entry
    is_changed = entry.amendments or any(each.amended_on for each in state.claims)
    if entry.kind == "statement" or not is_changed:
        return entry.text.split("\n\n")[0] if entry.kind == "adr" else entry.text
    decided = [claim for claim in state.claims if claim.role == "decision"]
    opening = [claim for claim in decided if not claim.amended_on][:_OPENING_CLAIMS]
    return " ".join(claim.text for claim in decided if claim.amended_on or claim in opening)


def _item(held: EntryState) -> str:
    entry, text = held.entry, _escaped(_summary(held))
    later = " and ".join(map(short_id, entry.partly_superseded_by))
    title = f"**{_escaped(entry.title)}**: " if entry.kind == "adr" and entry.title else ""
    state = "contested" if entry.contested else "open" if entry.status == "context_pending" else None
    facts = (
        short_id(entry.id or ""),
        state,
        later and f"partly superseded by {later}",
        entry.decided_on,
        entry.driver and f"driver: {entry.driver}",
        *entry.sources,
    )
    return f"- {title}{text} ({', '.join(_escaped(str(fact)) for fact in facts if fact)})"


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda match: "\\" + match.group(), " ".join(text.split()))
