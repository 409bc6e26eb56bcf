"""Prints the result of `check --base` as text, JSON, SARIF, GitHub annotations or Markdown."""

from pathlib import Path

import click

from decisis.cli.app import Invocation
from decisis.cli.output import print_json
from decisis.records.results import BranchChecked

FORMS = ("text", "json", "sarif", "github", "markdown")


def show(invocation: Invocation, result: BranchChecked, form: str, summary: Path | None) -> None:
    """Print the result in one of FORMS, and append it as Markdown to the file `summary` if one is given."""
    from decisis.reports import pull_request, sarif

    if form == "json":
        invocation.print_json(result)
    elif form == "sarif":
        print_json(sarif.branch_sarif(result))
    elif form == "github":
        click.echo(f"{pull_request.annotations(result)}{pull_request.closing(result)}".encode())
    elif form == "markdown":
        click.echo(pull_request.summary(result).encode(), nl=False)
    else:
        from decisis.cli import screen, views

        views.report(result.report)
        for lost in result.lost_guards:
            screen.say()
            screen.say(screen.plain("Guard lost: ", "bold red"), pull_request.loss(lost))
        screen.say("\n" if result.report or result.lost_guards else "", f"{pull_request.tally(result)}.")
        if result.report and result.report.conflicts:
            screen.say(pull_request.TO_RULE)
        views.covered(result.coverage)
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(pull_request.summary(result))
