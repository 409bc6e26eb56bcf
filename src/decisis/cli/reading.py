"""Commands that check, search and show."""

from pathlib import Path
from typing import Literal

import click

from decisis.cli import branches
from decisis.cli.app import Invocation, command, entry_ids
from decisis.cli.output import DONE, FAILED, FOUND, escaped, warn
from decisis.cli.writing import topic_option
from decisis.records.entries import Conflict
from decisis.records.errors import InputError
from decisis.records.limits import MIN_CONFIDENCE, TOP_K
from decisis.records.results import Audit
from decisis.text.sentences import printable

_as_of = click.option("--as-of", metavar="YYYY-MM-DD", help="What held on that day.")


def _status(call: Invocation, found: object, unchecked: str | None) -> int:
    call.report_usage()
    if unchecked:
        warn(f"Not fully checked: {unchecked}.")
    return FAILED if unchecked else FOUND if found else DONE


@command("audit docs/adr AGENTS.md", "audit")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
def audit(call: Invocation, paths: tuple[str, ...]) -> int:
    """Find what still stands and what disagrees.

    With paths, it reads those files, needs no ledger and writes nothing. Without, it checks the ledger,
    and each unsettled conflict becomes a question.
    """
    if call.as_json:
        result = call.ledger.audit(*paths)
        call.print_json(result)
    else:
        result = _audit_aloud(call, paths)
    for warning in result.warnings[: None if call.as_json else 3]:
        warn(f"Warning: {warning}")
    if len(result.warnings) > 3 and not call.as_json:
        warn(f"There are {len(result.warnings) - 3} more warnings; --json lists them.")
    return _status(call, result.conflicts, result.unchecked)


def _audit_aloud(call: Invocation, paths: tuple[str, ...]) -> Audit:
    from decisis.cli import screen, views

    shown: set[tuple[str | None, str | None]] = set()
    named: list[object] = []

    def begin(overview: Audit) -> None:
        views.overview(overview)
        named.extend(overview.skipped)

    def show(conflict: Conflict) -> None:
        if (pair := (conflict.prior.id, conflict.new.id)) not in shown:
            shown.add(pair)
            screen.conflict(conflict, ids=not paths)

    call.progress.on_surveyed, call.progress.on_found = begin, show
    result = call.ledger.audit(*paths)
    for conflict in result.conflicts:
        show(conflict)
    for conflict in result.possible:
        screen.conflict(conflict, "Possible", ids=not paths)
    views.summary(result)
    views.skipped([each for each in result.skipped if each not in named])
    if not result.records and not paths:
        screen.say("The ledger is empty. Name the files to check, as in `decisis audit docs/adr`.")
    elif result.conflicts:
        screen.say(
            "To rule on them: ", "`decisis ingest` these files, then " * bool(paths), "`decisis review`."
        )
    return result


@command('check "Keep sessions alive for 8 hours"', "check --base origin/main --format github")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@topic_option
@click.option("--base", metavar="GIT_REF", help="Check what the working tree adds to this commit.")
@click.option(
    "--path", "paths", multiple=True, help="With --base, look for records only here. May be repeated."
)
@click.option("--no-untracked", is_flag=True, help="With --base, leave out records that git does not know.")
@click.option("--format", "form", type=click.Choice(branches.FORMS), help="With --base.  [default: text]")
@click.option(
    "--summary", type=click.Path(dir_okay=False, path_type=Path), help="With --base, append Markdown here."
)
def check(
    call: Invocation,
    texts: tuple[str, ...],
    topic: str | None,
    base: str | None,
    paths: tuple[str, ...],
    no_untracked: bool,
    form: str | None,
    summary: Path | None,
) -> int:
    """Check a statement, a plan or a branch, and write nothing."""
    if (
        bool(texts) == (base is not None)
        or (texts and (paths or form or summary or no_untracked))
        or (topic and not texts)
    ):
        raise InputError("Give a text, or else --base GIT_REF; all options but --topic go with --base.")
    if base is not None:
        branch = call.ledger.check_base(base, paths=paths, untracked=not no_untracked)
        branches.show(call, branch, "json" if call.as_json else form or "text", summary)
        return _status(call, branch.report and branch.report.conflicts, branch.unchecked)
    result = call.ledger.check(texts, topic=topic)
    conflicts = result.report.conflicts if result.report else []
    if call.as_json:
        call.print_json(result)
    else:
        from decisis.cli import screen, views

        if not conflicts and not result.unchecked:
            screen.say("No conflict found." if result.report else "Nothing in the ledger is on this subject.")
        views.report(result.report)
        views.section("On the same subject", result.report.nearby[:3] if result.report else [])
    return _status(call, conflicts, result.unchecked)


@command('preflight "session expiry" --path src/auth/session.py')
@click.argument("topic")
@click.option(
    "--path", "paths", multiple=True, type=click.Path(readable=False), help="A file about to change."
)
def preflight(call: Invocation, topic: str, paths: tuple[str, ...]) -> int:
    """Before work starts: what bears on it, and what waits."""
    result = call.ledger.preflight(topic, paths=paths)
    if result.unchecked:
        warn(f"Not fully checked: {result.unchecked}.")
    if call.as_json:
        call.print_json(result)
    else:
        from decisis.cli import screen, views

        if not result.entries:
            screen.say("No decision bears on this.")
        screen.entries(result.entries, indent=0)
        views.report(result.report, conflicts=False)
        views.section(
            "Other open points", [each for each in result.open_points if each not in result.entries]
        )
        views.waiting(result.questions)
    return DONE


@command('compare "Jobs run on Celery" "Use Temporal for jobs"', "compare --pairs pairs.jsonl")
@click.argument("texts", metavar="[PRIOR NEW]", nargs=-1)
@click.option(
    "--pairs", type=click.Path(readable=False, path_type=Path), help="JSON lines with `prior` and `new`."
)
def compare(call: Invocation, texts: tuple[str, ...], pairs: Path | None) -> int:
    """Ask the judge about two statements."""
    from decisis.decisions.checks.statements import failure_among
    from decisis.readers.statements import read_pairs

    if len(texts) != (0 if pairs else 2):
        raise InputError("Give two statements, or --pairs FILE.")
    results = call.ledger.compare_pairs(read_pairs(pairs, str(pairs)) if pairs else [(texts[0], texts[1])])
    unchecked = failure_among(results)
    if call.as_json:
        call.print_json({"results": results, "unchecked": unchecked})
    else:
        from decisis.cli import screen

        screen.grid(((each.verdict, f"{each.score:.2f}", each.reason) for each in results), indent=0)
    return _status(call, any(each.verdict == "conflict" for each in results), unchecked)


@command('search "refund window" --as-of 2025-06-01')
@click.argument("query")
@click.option("--top-k", default=TOP_K, show_default=True, help="The most results to give.")
@click.option("--min-confidence", default=MIN_CONFIDENCE, show_default=True, help="The lowest score to give.")
@_as_of
def search(call: Invocation, query: str, top_k: int, min_confidence: float, as_of: str | None) -> int:
    """Search by words and by meaning."""
    hits = call.ledger.search(query, top_k=top_k, min_confidence=min_confidence, as_of=as_of)
    if call.as_json:
        call.print_json({"entries": hits})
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
def list_entries(call: Invocation, everything: bool, as_of: str | None) -> int:
    """List the entries that stand."""
    entries = call.ledger.entries(all=everything, as_of=as_of)
    if call.as_json:
        call.print_json({"entries": entries})
        return DONE
    from decisis.cli import screen

    screen.entries(entries, indent=0)
    if not entries:
        warn("There are no entries.")
    return DONE


@command("show k3f9a2")
@click.argument("id", shell_complete=entry_ids)
def show(call: Invocation, id: str) -> int:
    """Show an entry and its history."""
    result = call.ledger.show(id)
    if call.as_json:
        call.print_json(result)
    else:
        from decisis.cli import views

        views.shown(result)
    return DONE


@command("export > decisions.jsonl", "export --format digest", "export --adr k3f9a2 --into docs/adr")
@click.option("--format", "form", type=click.Choice(["jsonl", "digest"]), default="jsonl", show_default=True)
@click.option("--adr", metavar="ID", shell_complete=entry_ids, help="Write this entry as a new ADR file.")
@click.option("--into", metavar="FOLDER", help="For --adr. Default: beside the tracked ADRs.")
def export(call: Invocation, form: Literal["jsonl", "digest"], adr: str | None, into: str | None) -> int:
    """Print JSON lines or a digest, or write an entry as an ADR."""
    if into and not adr:
        raise InputError("--into goes with --adr.")
    if adr:
        path = str(call.ledger.export_adr(adr, into))
        result, text = {"path": path}, printable(f"Wrote {path}\n")
    else:
        text = call.ledger.export(form)
        result, text = {"text": text}, escaped(text) if form == "jsonl" else printable(text)
    if call.as_json:
        call.print_json(result)
    else:
        click.echo(text.encode(), nl=False)
    return DONE


@command("log --count 5")
@click.option(
    "--count", default=20, show_default=True, type=click.IntRange(1, 10**9), help="How many to list."
)
def log(call: Invocation, count: int) -> int:
    """List the latest writes, with the ids that undo takes."""
    steps = call.ledger.log(count)
    if call.as_json:
        call.print_json({"writes": steps})
    else:
        from decisis.cli import views

        views.steps(steps)
    return DONE
