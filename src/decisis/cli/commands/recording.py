"""Holds the commands that record or change entries."""

import click

from decisis.cli.app import Invocation, command, entry_ids
from decisis.cli.output import DONE, FOUND, warn
from decisis.records.results import Written

topic_option = click.option("--topic", help="A few words on the subject, from which the group is chosen.")


def finish_write(invocation: Invocation, result: Written, verb: str) -> int:
    """Print a write, ask its questions on a terminal, and return FOUND if anything needs a person."""
    invocation.report_usage()
    for warning in result.warnings:
        warn(f"Warning: {warning}")
    if result.unchecked:
        warn(
            f"Saved, but not fully checked: {result.unchecked}. The next `decisis audit` looks for conflicts."
        )
    # A conflict with a file that the ledger lacks has no question.
    has_conflict = result.report and result.report.conflicts and invocation.ledger.internal.guided
    status = FOUND if result.questions or has_conflict else DONE
    if invocation.as_json:
        invocation.print_json(result)
        return status
    from decisis.cli import prompts, screen, views

    views.written(result, verb)
    if result.coverage:
        screen.say(screen.dim(result.coverage.summary))
    if result.questions and invocation.may_prompt:
        return FOUND if prompts.ask_questions(invocation.ledger, result.questions) else DONE
    views.waiting_questions(result.questions)
    return status


@command('add "Sessions expire after 30 minutes of inactivity" --date 2025-03-02')
@click.argument("text")
@click.option("--name", help="A key. Compatible statements under one name are merged.")
@topic_option
@click.option("--group", help="The feature group.")
@click.option("--driver", help="The business reason, such as SOC2.")
@click.option("--source", help="Where it was decided: a file, a meeting, a link.")
@click.option("--date", metavar="YYYY-MM-DD", help="When it was decided.")
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="Files that it governs. May be repeated."
)
@click.option("--open", "is_open", is_flag=True, help="It still needs context.")
def add(
    invocation: Invocation,
    text: str,
    name: str | None,
    topic: str | None,
    group: str | None,
    driver: str | None,
    source: str | None,
    date: str | None,
    paths: tuple[str, ...],
    is_open: bool,
) -> int:
    """Record a decision, and check it against the others."""
    result = invocation.ledger.add(
        text,
        name=name,
        topic=topic,
        group=group,
        driver=driver,
        source=source,
        date=date,
        paths=paths,
        open=is_open,
    )
    return finish_write(invocation, result, "Added")


@command("ingest docs/adr AGENTS.md")
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@topic_option
@click.option("--no-check", is_flag=True, help="Skip the judge. The next audit checks these entries.")
def ingest(invocation: Invocation, paths: tuple[str, ...], topic: str | None, no_check: bool) -> int:
    """Follow ADRs and agent rules; import notes and JSON lines.

    Files stay the truth for their entries: decisis reads them again when they change, and never edits them.
    """
    return finish_write(invocation, invocation.ledger.ingest(*paths, topic=topic, check=not no_check), "Read")


@command("corrections conversation.jsonl")
@click.argument("transcript", type=click.Path(readable=False))
def corrections(invocation: Invocation, transcript: str) -> int:
    """Propose what you told a coding agent to always do.

    It reads a Claude Code transcript or plain text. Proposals stay out of git until `decisis review`
    accepts them.
    """
    result = invocation.ledger.corrections(transcript)
    finish_write(invocation, result, "Proposed")
    conflicts = result.report.conflicts if result.report else []
    if result.entries and not invocation.as_json:
        from decisis.cli import screen

        for conflict in conflicts:
            screen.conflict(conflict)
        screen.say("Accept or reject with `decisis review`.")
    return FOUND if conflicts else DONE


@command(
    'edit k3f9a2 "Sessions expire after 45 minutes of inactivity"',
    'edit k3f9a2 --path "src/auth/**" --clear driver',
)
@click.argument("id", shell_complete=entry_ids)
@click.argument("text", required=False)
@click.option("--date", metavar="YYYY-MM-DD", help="When it was decided.")
@click.option("--group", help="The feature group.")
@click.option("--driver", help="The business reason, such as SOC2.")
@click.option(
    "--path", "paths", multiple=True, metavar="GLOB", help="All files that it governs. May be repeated."
)
@click.option(
    "--clear",
    multiple=True,
    type=click.Choice(["date", "group", "driver", "paths"]),
    help="A detail to remove. May be repeated.",
)
@click.option("--version", metavar="VERSION", help="Refuse if the entry has changed since `show` gave this.")
def edit(
    invocation: Invocation,
    id: str,
    text: str | None,
    date: str | None,
    group: str | None,
    driver: str | None,
    paths: tuple[str, ...],
    clear: tuple[str, ...],
    version: str | None,
) -> int:
    """Correct a statement's text, or any entry's details.

    The entry's history keeps the old text. A record or rule takes its text, and any date, from its file.
    """
    result = invocation.ledger.edit(
        id, text, date=date, group=group, driver=driver, paths=paths or None, clear=clear, version=version
    )
    return finish_write(invocation, result, "Edited")


@command("accept k3f9a2")
@click.argument("id", shell_complete=entry_ids)
def accept(invocation: Invocation, id: str) -> int:
    """Make a proposed, waiting or retired entry live."""
    return finish_write(invocation, invocation.ledger.accept(id), "Accepted")


@command("retire k3f9a2")
@click.argument("id", shell_complete=entry_ids)
def retire(invocation: Invocation, id: str) -> int:
    """End a decision that nothing replaces."""
    return finish_write(invocation, invocation.ledger.retire(id), "Retired")


@command("supersede k3f9a2 p7m2qd")
@click.argument("old", shell_complete=entry_ids)
@click.argument("new", shell_complete=entry_ids)
def supersede(invocation: Invocation, old: str, new: str) -> int:
    """Record that one entry replaces another."""
    return finish_write(invocation, invocation.ledger.supersede(old, new), "Superseded")


@command("purge k3f9a2")
@click.argument("id", shell_complete=entry_ids)
def purge(invocation: Invocation, id: str) -> int:
    """Erase an entry's texts. This cannot be undone.

    Of a record or rule, it erases the wordings that the file no longer holds.
    """
    if invocation.may_prompt:
        from decisis.cli import screen

        screen.entries([invocation.ledger.show(id).entry])
        if not click.confirm("Erase this text for good?"):
            return DONE
    return finish_write(invocation, invocation.ledger.purge(id), "Purged")
