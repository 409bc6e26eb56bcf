"""Prints lines, tables, entries and conflicts. Users' text goes through `plain`, so it is never markup."""

import sys
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from decisis.records.entries import Conflict, Entry, Source
from decisis.reports.claims import claim_pairs
from decisis.reports.encoding import displayable
from decisis.text.differences import differing_spans
from decisis.text.display import shorten
from decisis.text.ids import short_id

_SIDE_BY_SIDE_FROM = 100
_CLAIM_CHARS = 400
_STATUS_STYLE = {"collision_pending": "red", "context_pending": "yellow", "proposed": "yellow"}


def _console() -> Console:
    # In a pipe, a line should stay whole for grep.
    return Console(highlight=False, width=None if sys.stdout.isatty() else 2000)


def say(*parts: str | Text) -> None:
    """Print the parts as one line."""
    line = Text.assemble(*(plain(part) if isinstance(part, str) else part for part in parts))
    _console().print(line, soft_wrap=True)


def plain(text: str, style: str = "") -> Text:
    """Return the text in a style, with no markup read and its control characters made harmless."""
    return Text(displayable(text), style)


def dim(text: str) -> Text:
    """Return the text as `plain` does, dimmed."""
    return plain(text, "dim")


def heading(text: str, style: str = "bold") -> None:
    """Print a blank line and then a heading."""
    say()
    say(plain(text, style))


def grid(rows: Iterable[tuple[str | Text, ...]], indent: int = 2) -> None:
    """Print rows in aligned columns, of which only the last wraps."""
    table = Table.grid(padding=(0, 2))
    for row in rows:
        if not table.columns:
            for position in range(len(row)):
                table.add_column(no_wrap=position < len(row) - 1, overflow="fold")
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    _print(Padding(table, (0, 0, 0, indent), expand=False))


def _print(renderable: RenderableType) -> None:
    """Print a table without the spaces that pad the ends of its lines."""
    console = _console()
    with console.capture() as captured:
        console.print(renderable)
    sys.stdout.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))
    sys.stdout.flush()


def entry_row(entry: Entry) -> tuple[Text, Text]:
    """Return an entry's short id, and a line with its label, its origin and any status but live."""
    status = "contested" if entry.status == "live" and entry.contested else entry.standing
    status = "" if status == "live" else status
    line = plain(shorten(entry.label, 160))
    if status:
        line.append(f"  ({status})", _STATUS_STYLE.get(entry.status, "red" if entry.contested else "dim"))
    if entry.uncertain:
        line.append("  (uncertain: may not have held on that day)", "yellow")
    if place := entry.origin():
        line.append_text(dim(f"  {place}"))
    return plain(short_id(entry.id or "-"), "cyan"), line


def entries(found: Iterable[Entry], indent: int = 2) -> None:
    """Print one line for each entry."""
    for identifier, line in map(entry_row, found):
        say(" " * indent, identifier, "  ", line)


def conflict(found: Conflict, label: str = "Conflict", *, ids: bool = True, whole: bool = False) -> None:
    """Print each pair of claims in a conflict, side by side on a wide terminal, with the differences marked.

    With `whole`, no claim is shortened, since a ruling settles what was shown.
    """
    style = "bold red" if label.startswith("Conflict") else "bold yellow"
    for position, pair in enumerate(claim_pairs(found)):
        say()
        opening = "And between the same two" if position else label
        say(plain(opening + (": " if pair.reason else ""), style), pair.reason)
        _claims(pair, ids, sys.maxsize if whole else _CLAIM_CHARS)


def _claims(found: Conflict, ids: bool, width: int) -> None:
    claims = _marked(shorten(found.prior_claim, width), shorten(found.new_claim, width))
    sides = [
        _side(entry, source, claim, ids)
        for entry, source, claim in zip(
            (found.prior, found.new), (found.prior_source, found.new_source), claims, strict=True
        )
    ]
    if not sys.stdout.isatty() or _console().width < _SIDE_BY_SIDE_FROM:
        grid(
            [
                (dim("prior"), Text("\n").join(filter(None, sides[0]))),
                (dim("new"), Text("\n").join(filter(None, sides[1]))),
            ]
        )
        return
    table = Table.grid(padding=(0, 3), expand=True)
    for _ in sides:
        table.add_column(ratio=1, overflow="fold")
    table.add_row(dim("prior"), dim("new"))
    for row in zip(*sides, strict=True):
        if any(row):
            table.add_row(*row)
    _print(Padding(table, (0, 0, 0, 2)))


def _side(entry: Entry, source: Source | None, claim: Text, ids: bool) -> tuple[Text, Text, Text]:
    """Return the title, claim and origin to print for one side of a conflict."""
    titled = entry.kind == "adr" and entry.title and entry.title != claim.plain
    facts = (
        entry.origin(source, with_id=ids),
        "proposed" if entry.status == "proposed" else "",
    )
    return plain(entry.title or "", "bold") if titled else Text(), claim, dim(", ".join(filter(None, facts)))


def _marked(prior: str, new: str) -> tuple[Text, Text]:
    """Return both claims, with the words that differ in red in the prior and in green in the new one."""
    texts = plain(prior), plain(new)
    spans = differing_spans(texts[0].plain, texts[1].plain)
    for text, own, style in zip(texts, spans, ("red", "green"), strict=True):
        for span in own:
            text.stylize(f"bold {style}", *span)
    return texts
