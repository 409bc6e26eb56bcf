"""Holds the commands that observe the system, guard it and report on it."""

import signal
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import click

from decisis.cli.app import Invocation, command, entry_ids
from decisis.cli.output import DONE, FAILED, FOUND, print_json, warn
from decisis.records.errors import InputError
from decisis.records.system.graph import RISKS, Risk, at_least
from decisis.store import receipts
from decisis.text.display import counted, printable
from decisis.text.ids import short_id

if TYPE_CHECKING:
    from decisis.records.system.signals import Findings, Observed, Watched

_POLL_SECONDS = 1.0
Form = Literal["text", "json", "sarif"]


def _combined(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Return one decorator that adds all the options, in this order."""

    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


_input_options = _combined(
    click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True)),
    click.option("--namespace", help="For the objects that name none."),
    click.option(
        "--profile", "profiles", multiple=True, help="A Compose profile to turn on. May be repeated."
    ),
    click.option(
        "--env-file", "env_files", multiple=True, metavar="FILE", help="For Compose, in place of .env."
    ),
)
_report_options = _combined(
    click.option("--format", "form", type=click.Choice(["text", "json", "sarif"]), default="text"),
    click.option(
        "--fail-on", type=click.Choice(RISKS), help="Exit 1 only for an open finding this severe or worse."
    ),
)
_detect_only = click.option(
    "--detect-only", is_flag=True, help="Guards and signals only; investigations wait."
)


@command("observe deploy/ --source production", "observe traces.jsonl --source production")
@_input_options
@click.option(
    "--source",
    required=True,
    help="Whose share of the graph this is. Manifests replace it; traces add to it.",
)
def observe(invocation: Invocation, paths: tuple[str, ...], source: str, **options: Any) -> int:
    """Read manifests, Compose files or traces into the graph.

    A path is a file, a folder, or - for standard input. Several Compose files are layers, as with -f.
    """
    with receipts.saving("the observation"):
        result = invocation.ledger.observe(*paths, source=source, **options)
    return _print_observed(invocation, result)


@command("forget staging")
@click.argument("source")
def forget(invocation: Invocation, source: str) -> int:
    """Remove a source's share of the graph."""
    with receipts.saving("the source's removal"):
        result = invocation.ledger.forget(source)
    return _print_observed(invocation, result)


def _print_observed(invocation: Invocation, result: "Observed") -> int:
    for warning in result.warnings:
        warn(f"Warning: {warning}")
    if invocation.as_json:
        invocation.print_json(result)
        return DONE
    from decisis.cli import screen, views

    changes = "first sight" if result.first_sight else counted(result.changes, "change")
    spans = f"{counted(result.spans, 'span')}, " if result.spans else ""
    size = f"{counted(result.resources, 'resource')} and {counted(result.relations, 'relation')}"
    screen.say(f"{result.source}: {spans}{changes}. The graph has {size}.")
    views.skipped(result.skipped)
    return DONE


@command("graph", "graph --format mermaid > system.mmd")
@click.option("--format", "form", type=click.Choice(["text", "json", "mermaid"]), default="text")
def graph(invocation: Invocation, form: str) -> int:
    """Show the system, and the decisions that govern it."""
    result = invocation.ledger.graph()
    if invocation.as_json or form == "json":
        invocation.print_json(result)
        return DONE
    from decisis.cli import system_views
    from decisis.reports.mermaid import mermaid

    entries = invocation.ledger.internal.cited(key for keys in result.governing.values() for key in keys)
    if form == "mermaid":
        click.echo(printable(mermaid(result, entries)), nl=False)
    else:
        system_views.graph(result, entries)
    return DONE


@command("guard k3f9a2 --only-caller cart redis", "guard k3f9a2 --cel 'from.public && to.store'", "guard")
@click.argument("entry", required=False, shell_complete=entry_ids)
@click.option("--no-call", nargs=2, metavar="FROM TO", help="FROM must not call TO.")
@click.option("--only-caller", nargs=2, metavar="FROM TO", help="Only FROM may call TO.")
@click.option("--not-public", metavar="NAME", help="NAME must not be reachable from outside.")
@click.option("--cel", metavar="EXPR", help="No fact may match this CEL expression.")
@click.option("--severity", type=click.Choice(RISKS), default="high", show_default=True)
@click.option("--shadow", is_flag=True, help="Record signals, but raise no findings.")
@click.option("--remove", metavar="GUARD", help="Remove a guard.")
def guard(
    invocation: Invocation, entry: str | None, remove: str | None, severity: Risk, shadow: bool, **rule: Any
) -> int:
    """Attach an exact check to a decision, or list them.

    Names are globs; separate several with commas. A guard lives as long as its entry stands.
    """
    from decisis.cli import system_views

    has_rule = any(value is not None for value in rule.values())
    if (remove is not None and (entry or has_rule)) or (has_rule and not entry):
        raise InputError("Give an entry and a rule, or --remove GUARD alone.")
    if remove is None and not has_rule:
        guards = invocation.ledger.guards(entry)
        if invocation.as_json:
            invocation.print_json({"guards": guards})
        else:
            system_views.guards(guards, invocation.ledger.internal.cited(each.entry for each in guards))
        return DONE
    if remove is not None:
        result = invocation.ledger.remove_guard(remove)
    else:
        result = invocation.ledger.guard(entry or "", severity=severity, shadow=shadow, **rule)
    for message in (*result.warnings, *(each.reason for each in result.failures)):
        warn(f"Warning: {message}")
    if invocation.as_json:
        invocation.print_json(result)
    else:
        verb = "Removed guard" if remove else "Shadow guard" if shadow else "Guard"
        click.echo(printable(f"{verb} {short_id(result.guard.id)}: {result.guard}"))
        system_views.signals(result.signals)
        system_views.findings(result.findings, invocation.ledger.internal.cited([result.guard.entry]))
    return FOUND if any(each.status == "open" for each in result.findings) else DONE


@command("watch --once", "watch --detect-only")
@click.option("--once", is_flag=True, help="Stop when caught up.")
@_detect_only
@click.option("--retry", is_flag=True, help="Try the investigations that failed again, now.")
@_report_options
def watch(
    invocation: Invocation, once: bool, detect_only: bool, retry: bool, form: Form, fail_on: Risk | None
) -> int:
    """Turn changes of the system into signals and findings.

    It reports each once. Without --once it runs until stopped; --json then prints an object for each batch.
    """
    if once:
        return _print_findings(
            invocation, invocation.ledger.watch(detect_only=detect_only, retry=retry), form, fail_on
        )
    if form == "sarif" or fail_on:
        raise InputError("SARIF and --fail-on need --once.")
    last_failing: object = []
    # A service manager stops a process this way, and one in the background never gets Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with invocation.ledger.internal.watching(detect_only=detect_only, retry=retry) as poll:
        try:
            warn("Watching. Stop with Ctrl-C.")
            while True:
                result = poll()
                failing = [each for each in result.failures if each.is_fault]
                if result.signals or result.findings or result.resolved or failing != last_failing:
                    last_failing = failing
                    _print_findings(invocation, result, form, None)
                time.sleep(_POLL_SECONDS)
        except KeyboardInterrupt:
            return DONE


@command("preview deploy/ --base origin/main --fail-on high")
@_input_options
@click.option("--base", required=True, metavar="GIT_REF", help="The commit to compare with.")
@_detect_only
@_report_options
def preview(
    invocation: Invocation, paths: tuple[str, ...], form: Form, fail_on: Risk | None, **options: Any
) -> int:
    """Report only what the working tree adds to a commit.

    Made for CI: it reads the same paths in both, and stores nothing.
    """
    return _print_findings(invocation, invocation.ledger.preview(*paths, **options), form, fail_on)


@command("findings", "findings --format sarif --fail-on high")
@click.option("--all", "everything", is_flag=True, help="Also those that are resolved or invalidated.")
@_report_options
def findings(invocation: Invocation, everything: bool, form: Form, fail_on: Risk | None) -> int:
    """List where the system breaks a decision."""
    status = _print_findings(invocation, invocation.ledger.findings(all=everything), form, fail_on)
    return status if fail_on else DONE


def _print_findings(
    invocation: Invocation, result: "Watched | Findings", form: Form, fail_on: Risk | None
) -> int:
    """Print the result in the chosen form, and return the exit status that `--fail-on` calls for."""
    from decisis.cli import system_views
    from decisis.reports.sarif import sarif

    invocation.report_usage()
    for failure in result.failures:
        warn(f"Not fully checked: {failure.reason}.")
    if invocation.as_json or form == "json":
        invocation.print_json(result)
    else:
        entries = invocation.ledger.internal.cited(key for each in result.findings for key in each.entries)
        if form == "sarif":
            print_json(sarif(result.findings, result.failures, entries))
        else:
            system_views.report(result, entries)
    if any(each.status == "open" and at_least(each.severity, fail_on or "low") for each in result.findings):
        return FOUND
    return FAILED if result.failures and fail_on else DONE


@command("signals")
def signals(invocation: Invocation) -> int:
    """List the last week's signals, and what became of each."""
    found = invocation.ledger.signals()
    if invocation.as_json:
        invocation.print_json({"signals": found})
    else:
        from decisis.cli import system_views

        system_views.signals(found, outcomes=True)
        if not found:
            warn("There are no signals.")
    return DONE


@command('acknowledge 9f2c41d0 "Needed until the migration ends in March"')
@click.argument("finding")
@click.argument("reason")
def acknowledge(invocation: Invocation, finding: str, reason: str) -> int:
    """Accept a finding, with the reason. The team's clones see it too."""
    result = invocation.ledger.acknowledge(finding, reason)
    for warning in result.warnings:
        warn(f"Warning: {warning}")
    if invocation.as_json:
        invocation.print_json(result)
    else:
        click.echo(
            printable(
                f"Acknowledged: {result.finding.summary}\nTo take it back: decisis undo {short_id(result.id)}"
            )
        )
    return DONE


@command("explain 9f2c41d0")
@click.argument("id")
def explain(invocation: Invocation, id: str) -> int:
    """Show the trail behind a finding or a signal."""
    result = invocation.ledger.explain(id)
    if invocation.as_json:
        invocation.print_json(result)
    else:
        from decisis.cli import explanation_views

        cited = {key for each in result.signals for key in each.entries} | set(
            result.finding.entries if result.finding else ()
        )
        explanation_views.explanation(result, invocation.ledger.internal.cited(cited))
    return DONE


@command("tools 9f2c41d0")
@click.argument("id")
def tools(invocation: Invocation, id: str) -> int:
    """Serve the investigator's tools for a signal, over MCP.

    They are read-only, speak on stdio, and see the graph as it is when the command starts.
    """
    invocation.ledger.internal.serve_tools(id)
    return DONE
