"""Holds the commands that look for conflicts: `audit`, `check`, `preflight` and `compare`."""

from pathlib import Path

import click

from decisis.cli import branch_views
from decisis.cli.app import Invocation, command
from decisis.cli.commands.recording import topic_option
from decisis.cli.output import DONE, FAILED, FOUND, warn
from decisis.records.entries import Conflict
from decisis.records.errors import InputError
from decisis.records.results import Audit


def _finish_check(invocation: Invocation, found: object, unchecked: str | None) -> int:
    """Report LLM usage and what went unchecked, and return the exit status. FAILED outranks FOUND."""
    invocation.report_usage()
    if unchecked:
        warn(f"Not fully checked: {unchecked}.")
    return FAILED if unchecked else FOUND if found else DONE


@command("audit docs/adr AGENTS.md", "audit")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
def audit(invocation: Invocation, paths: tuple[str, ...]) -> int:
    """Find what still stands and what disagrees.

    With paths, it reads those files, needs no ledger and writes nothing. Without, it checks the ledger,
    and each unsettled conflict becomes a question.
    """
    if invocation.as_json:
        result = invocation.ledger.audit(*paths)
        invocation.print_json(result)
    else:
        result = _audit_and_print(invocation, paths)
    for warning in result.warnings[: None if invocation.as_json else 3]:
        warn(f"Warning: {warning}")
    if len(result.warnings) > 3 and not invocation.as_json:
        warn(f"There are {len(result.warnings) - 3} more warnings; --json lists them.")
    return _finish_check(invocation, result.conflicts, result.unchecked)


def _audit_and_print(invocation: Invocation, paths: tuple[str, ...]) -> Audit:
    """Run an audit, and print each result as soon as it is known."""
    from decisis.cli import screen, views

    shown: set[tuple[str | None, str | None]] = set()
    already_skipped: list[object] = []

    def begin(overview: Audit) -> None:
        views.audit_overview(overview)
        already_skipped.extend(overview.skipped)

    def show(conflict: Conflict) -> None:
        if (pair := (conflict.prior.id, conflict.new.id)) not in shown:
            shown.add(pair)
            screen.conflict(conflict, ids=not paths)

    invocation.progress.on_surveyed, invocation.progress.on_found = begin, show
    result = invocation.ledger.audit(*paths)
    for conflict in result.conflicts:
        show(conflict)
    for conflict in result.possible:
        screen.conflict(conflict, "Possible", ids=not paths)
    views.audit_summary(result)
    views.skipped([each for each in result.skipped if each not in already_skipped])
    if not result.records and not paths:
        screen.say("The ledger is empty. Name the files to check, as in `decisis audit docs/adr`.")
    elif result.conflicts:
        first = "`decisis ingest` these files, then " if paths else ""
        screen.say(f"To rule on them: {first}`decisis review`.")
    return result


@command('check "Keep sessions alive for 8 hours"', "check --base origin/main --format github")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@topic_option
@click.option("--base", metavar="GIT_REF", help="Check what the working tree adds to this commit.")
@click.option(
    "--path", "paths", multiple=True, help="With --base, look for records only here. May be repeated."
)
@click.option("--no-untracked", is_flag=True, help="With --base, leave out records that git does not know.")
@click.option("--format", "form", type=click.Choice(branch_views.FORMS), help="With --base.  [default: text]")
@click.option(
    "--summary", type=click.Path(dir_okay=False, path_type=Path), help="With --base, append Markdown here."
)
def check(
    invocation: Invocation,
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
        branch = invocation.ledger.check_base(base, paths=paths, untracked=not no_untracked)
        branch_views.show(invocation, branch, "json" if invocation.as_json else form or "text", summary)
        return _finish_check(invocation, branch.report and branch.report.conflicts, branch.unchecked)
    result = invocation.ledger.check(texts, topic=topic)
    conflicts = result.report.conflicts if result.report else []
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import screen, views

        if not conflicts and not result.unchecked:
            screen.say("No conflict found." if result.report else "Nothing in the ledger is on this subject.")
        views.report(result.report)
        views.section("On the same subject", result.report.nearby[:3] if result.report else [])
    return _finish_check(invocation, conflicts, result.unchecked)


@command('preflight "session expiry" --path src/auth/session.py')
@click.argument("topic")
@click.option(
    "--path", "paths", multiple=True, type=click.Path(readable=False), help="A file about to change."
)
def preflight(invocation: Invocation, topic: str, paths: tuple[str, ...]) -> int:
    """Before work starts: what bears on it, and what waits."""
    result = invocation.ledger.preflight(topic, paths=paths)
    if result.unchecked:
        warn(f"Not fully checked: {result.unchecked}.")
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import screen, views

        if not result.entries:
            screen.say("No decision bears on this.")
        screen.entries(result.entries, indent=0)
        views.report(result.report, conflicts=False)
        views.section(
            "Other open points", [each for each in result.open_points if each not in result.entries]
        )
        views.waiting_questions(result.questions)
    return DONE


@command('compare "Jobs run on Celery" "Use Temporal for jobs"', "compare --pairs pairs.jsonl")
@click.argument("texts", metavar="[PRIOR NEW]", nargs=-1)
@click.option(
    "--pairs", type=click.Path(readable=False, path_type=Path), help="JSON lines with `prior` and `new`."
)
def compare(invocation: Invocation, texts: tuple[str, ...], pairs: Path | None) -> int:
    """Ask the judge about two statements."""
    from decisis.decisions.checks.compare import failure_among
    from decisis.readers.statements import read_pairs

    if len(texts) != (0 if pairs else 2):
        raise InputError("Give two statements, or --pairs FILE.")
    results = invocation.ledger.compare_pairs(
        read_pairs(pairs, str(pairs)) if pairs else [(texts[0], texts[1])]
    )
    unchecked = failure_among(results)
    if invocation.as_json:
        invocation.print_json({"results": results, "unchecked": unchecked})
    else:
        from decisis.cli import screen

        screen.grid(((each.verdict, f"{each.score:.2f}", each.reason) for each in results), indent=0)
    return _finish_check(invocation, any(each.verdict == "conflict" for each in results), unchecked)
