"""The check of a branch, in each of its forms."""

from pathlib import Path

import click

from decisis.cli.app import Invocation
from decisis.cli.output import print_json
from decisis.records.results import BranchChecked

FORMS = ("text", "json", "sarif", "github", "markdown")


def show(call: Invocation, result: BranchChecked, form: str, summary: Path | None) -> None:
    from decisis.reports import pull_request, sarif

    if form == "json":
        call.print_json(result)
    elif form == "sarif":
        print_json(sarif.branch_sarif(result))
    elif form == "github":
        click.echo(f"{pull_request.annotations(result)}{pull_request.tally(result)}.".encode())
    elif form == "markdown":
        click.echo(pull_request.summary(result).encode(), nl=False)
    else:
        from decisis.cli import screen, views

        views.report(result.report)
        screen.say("\n" * bool(result.report), f"{pull_request.tally(result)}.")
        if result.report and result.report.conflicts:
            screen.say(pull_request.TO_RULE)
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(pull_request.summary(result))
