"""Holds the commands that look for conflicts: `audit`, `check`, `preflight` and `compare`."""

from collections import defaultdict
from pathlib import Path

import click

from decisis.cli import branch_views, plans
from decisis.cli.app import Invocation, command
from decisis.cli.commands.recording import topic_option
from decisis.cli.output import DONE, FAILED, FOUND, warn
from decisis.records.entries import Conflict
from decisis.records.errors import InputError
from decisis.records.results import Audit
from decisis.reports.claims import claim_pairs
from decisis.reports.encoding import one_line


def _finish_check(invocation: Invocation, found: object, unchecked: str | None) -> int:
    """Report LLM usage and what went unchecked, and return the exit status. FAILED outranks FOUND."""
    invocation.report_usage()
    if unchecked:
        warn(f"Not fully checked: {one_line(unchecked)}.")
    return FAILED if unchecked else FOUND if found else DONE


@command("audit docs/adr AGENTS.md", "audit")
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
def audit(invocation: Invocation, paths: tuple[str, ...]) -> int:
    """Find what still stands and what disagrees.

    With paths, it reads those files, needs no ledger and writes nothing. Without, it checks the ledger,
    and each unsettled conflict becomes a question; with no ledger, it checks the repository's own records.
    """
    if invocation.as_json:
        result = invocation.ledger.audit(*paths)
        invocation.print_json(result)
    else:
        result = _audit_and_print(invocation, paths)
    for warning in result.warnings[: None if invocation.as_json else 3]:
        warn(f"Warning: {one_line(warning)}")
    if len(result.warnings) > 3 and not invocation.as_json:
        warn(f"There are {len(result.warnings) - 3} more warnings; --json lists them.")
    return _finish_check(invocation, result.conflicts, result.unchecked)


def _audit_and_print(invocation: Invocation, paths: tuple[str, ...]) -> Audit:
    """Run an audit, and print each result as soon as it is known."""
    from decisis.cli import screen, views

    ids = not paths and bool(invocation.ledger.log(1))  # Only a ledger's ids can be given to other commands.
    shown: dict[frozenset[str | None], set[frozenset[str]]] = defaultdict(set)

    def show(conflict: Conflict) -> None:
        """Print the claims that are new. The same two entries may come again, with more of them."""
        known = shown[frozenset((conflict.prior.id, conflict.new.id))]
        pairs = claim_pairs(conflict)
        if not known:
            screen.conflict(conflict, ids=ids)
        for pair in pairs if known else ():
            if frozenset((pair.prior_claim, pair.new_claim)) not in known:
                screen.conflict(pair, "Conflict, between two already shown", ids=ids)
        known.update(frozenset((pair.prior_claim, pair.new_claim)) for pair in pairs)

    invocation.progress.on_surveyed, invocation.progress.on_found = views.audit_overview, show
    result = invocation.ledger.audit(*paths)
    for conflict in result.conflicts:
        show(conflict)
    for conflict in result.possible:
        screen.conflict(conflict, "Possible", ids=ids)
    if not result.records and not paths and not result.unchecked:
        screen.say("No records were found. Name the files to check, as in `decisis audit docs/adr`.")
    else:
        views.audit_summary(result)
    if result.conflicts:
        # Conflicts without questions are in files that no ledger holds.
        ingest = "`decisis ingest` these files, then " if paths else "`decisis ingest .`, then "
        screen.say(f"To rule on them: {'' if result.questions else ingest}`decisis review`.")
    views.covered(result.coverage, result.skipped)
    return result


@command(
    'check "Keep sessions alive for 8 hours"', "check plan.md", "check --base origin/main --format github"
)
@click.argument("texts", metavar="[TEXT | PLAN.md | -]...", nargs=-1)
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
    """Check a statement, a plan or a branch, and write nothing.

    A plan can also be a file, or come from standard input.
    """
    if not texts and base is None and plans.is_piped():
        texts = (plans.STDIN,)
    if (
        bool(texts) == (base is not None)
        or (texts and (paths or form or summary or no_untracked))
        or (topic and not texts)
    ):
        raise InputError("Give a text, or else --base GIT_REF; all options but --topic go with --base.")
    if base is not None:
        branch = invocation.ledger.check_base(base, paths=paths, untracked=not no_untracked)
        branch_views.show(invocation, branch, "json" if invocation.as_json else form or "text", summary)
        found = branch.lost_guards or (branch.report and branch.report.conflicts)
        return _finish_check(invocation, found, branch.unchecked)
    result = invocation.ledger.check(list(map(plans.text_of, texts)), topic=topic)
    conflicts = result.report.conflicts if result.report else []
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import screen, views

        if not conflicts and not result.unchecked:
            screen.say("No conflict found." if result.report else "No decision is on this subject.")
        views.report(result.report)
        views.forks("Takes up an option that was turned down", result.report.revived if result.report else [])
        views.section("Closest other entries", result.report.nearby[:3] if result.report else [])
        views.covered(result.coverage)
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
        warn(f"Not fully checked: {one_line(result.unchecked)}.")
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import screen, views

        if not result.entries and not result.unchecked:
            screen.say("No decision bears on this.")
        screen.entries(result.entries, indent=0)
        views.report(result.report, conflicts=False)
        views.forks("Options already turned down", result.report.forks if result.report else [])
        views.section(
            "Other open points", [each for each in result.open_points if each not in result.entries]
        )
        views.waiting_questions(result.questions)
        views.covered(result.coverage)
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
