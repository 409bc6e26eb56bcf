"""Holds the commands that look entries and writes up: `search`, `list`, `show`, `export` and `log`."""

from typing import Literal

import click

from decisis.cli.app import Invocation, command, entry_ids
from decisis.cli.output import DONE, escaped, warn
from decisis.records.errors import InputError
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.text.display import printable

_as_of = click.option("--as-of", metavar="YYYY-MM-DD", help="What held on that day.")


@command('search "refund window" --as-of 2025-06-01')
@click.argument("query")
@click.option("--top-k", default=TOP_K, show_default=True, help="The most results to give.")
@click.option("--min-confidence", default=MIN_CONFIDENCE, show_default=True, help="The lowest score to give.")
@_as_of
def search(invocation: Invocation, query: str, top_k: int, min_confidence: float, as_of: str | None) -> int:
    """Search by words and by meaning."""
    hits = invocation.ledger.search(query, top_k=top_k, min_confidence=min_confidence, as_of=as_of)
    if invocation.as_json:
        invocation.print_json({"entries": hits})
        return DONE
    from decisis.cli import screen

    for hit in hits:
        identifier, line = screen.entry_row(hit)
        screen.say(screen.dim(f"{hit.score:.2f}  "), identifier, "  ", line)
    if not hits:
        warn("Nothing was found.")
    return DONE


@command("list --as-of 2025-06-01", name="list")
@click.option("--all", "everything", is_flag=True, help="Also those that are proposed or no longer stand.")
@_as_of
def list_entries(invocation: Invocation, everything: bool, as_of: str | None) -> int:
    """List the entries that stand."""
    entries = invocation.ledger.entries(all=everything, as_of=as_of)
    if invocation.as_json:
        invocation.print_json({"entries": entries})
        return DONE
    from decisis.cli import screen

    screen.entries(entries, indent=0)
    if not entries:
        warn("There are no entries.")
    return DONE


@command("show k3f9a2")
@click.argument("id", shell_complete=entry_ids)
def show(invocation: Invocation, id: str) -> int:
    """Show an entry and its history."""
    result = invocation.ledger.show(id)
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import views

        views.entry_details(result)
    return DONE


@command("export > decisions.jsonl", "export --format digest", "export --adr k3f9a2 --into docs/adr")
@click.option("--format", "form", type=click.Choice(["jsonl", "digest"]), default="jsonl", show_default=True)
@click.option("--adr", metavar="ID", shell_complete=entry_ids, help="Write this entry as a new ADR file.")
@click.option("--into", metavar="FOLDER", help="For --adr. Default: beside the tracked ADRs.")
def export(
    invocation: Invocation, form: Literal["jsonl", "digest"], adr: str | None, into: str | None
) -> int:
    """Print JSON lines or a digest, or write an entry as an ADR."""
    if into and not adr:
        raise InputError("--into goes with --adr.")
    if adr:
        path = str(invocation.ledger.export_adr(adr, into))
        result, text = {"path": path}, printable(f"Wrote {path}\n")
    else:
        text = invocation.ledger.export(form)
        result, text = {"text": text}, escaped(text) if form == "jsonl" else printable(text)
    if invocation.as_json:
        invocation.print_json(result)
    else:
        click.echo(text.encode(), nl=False)
    return DONE


@command("log --count 5")
@click.option(
    "--count", default=20, show_default=True, type=click.IntRange(1, 10**9), help="How many to list."
)
def log(invocation: Invocation, count: int) -> int:
    """List the latest writes, with the ids that undo takes."""
    steps = invocation.ledger.log(count)
    if invocation.as_json:
        invocation.print_json({"writes": steps})
    else:
        from decisis.cli import views

        views.history(steps)
    return DONE
