"""Holds the commands that list, raise and answer questions, and `undo`."""

import click

from decisis.cli.app import Invocation, command, entry_ids, question_ids
from decisis.cli.commands.recording import finish_write
from decisis.cli.output import DONE, is_terminal, print_json, warn
from decisis.records.errors import InputError
from decisis.text.display import counted


def _list_questions(invocation: Invocation) -> int:
    found, unjudged = invocation.ledger.questions(), invocation.ledger.internal.count_unjudged()
    if unjudged:
        warn(f"Not judged yet: {counted(unjudged, 'new or edited decision')}. `decisis review` does that.")
    if invocation.as_json:
        print_json({"questions": found, "unjudged": unjudged})
    elif found:
        from decisis.cli import views

        views.waiting_questions(found)
    else:
        click.echo("No question waits.")
    return DONE


@command("questions")
def questions(invocation: Invocation) -> int:
    """List the questions that wait for a ruling."""
    return _list_questions(invocation)


@command("review")
def review(invocation: Invocation) -> int:
    """Go through proposals and questions, one key for each.

    It first judges the records and rules that are new or edited. Away from a terminal, it lists what waits.
    """
    from decisis.cli import prompts, views

    judged = invocation.ledger.internal.judge_changes()
    for warning in judged.warnings:
        warn(f"Warning: {warning}")
    if judged.unchecked:
        warn(f"The new and edited decisions were not fully checked: {judged.unchecked}.")
    proposals = invocation.ledger.proposals()
    if invocation.as_json:
        print_json({"questions": invocation.ledger.questions(), "proposals": proposals})
    elif not is_terminal() or not (proposals or invocation.ledger.questions()):
        _list_questions(invocation)
        views.section("Proposals (`decisis accept ID` or `decisis retire ID`)", proposals)
    elif prompts.ask_about_proposals(invocation.ledger):
        prompts.ask_questions(invocation.ledger)
    return DONE


@command(
    "answer q8d2nx supersede", 'answer q8d2nx other --text "Checkout" --override k3f9a2="Checkout Emails"'
)
@click.argument("question", shell_complete=question_ids)
@click.argument("key")
@click.option("--text", help="The name or driver for the answer `other`; else a remark to keep.")
@click.option("--override", multiple=True, metavar="ID=GROUP", help="In naming, another group for one entry.")
def answer(
    invocation: Invocation, question: str, key: str, text: str | None, override: tuple[str, ...]
) -> int:
    """Rule on a question."""
    if malformed := next((each for each in override if "=" not in each), None):
        raise InputError(f"--override takes ID=GROUP, not {malformed!r}.")
    overrides = dict(each.split("=", 1) for each in override)
    return finish_write(
        invocation, invocation.ledger.answer(question, key, text=text, overrides=overrides), "Answered"
    )


@command("flag k3f9a2 p7m2qd")
@click.argument("prior", shell_complete=entry_ids)
@click.argument("new", shell_complete=entry_ids)
def flag(invocation: Invocation, prior: str, new: str) -> int:
    """Raise the question for a conflict that the judge let pass."""
    return finish_write(invocation, invocation.ledger.flag(prior, new), "Flagged")


@command("undo w5t4hc")
@click.argument("id")
def undo(invocation: Invocation, id: str) -> int:
    """Undo a write, or a question's last answer.

    `decisis log` lists the writes. Undoing an undo brings the write back.
    """
    return finish_write(invocation, invocation.ledger.undo(id), "Undone")
