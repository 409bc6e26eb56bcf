"""Commands for questions and rulings."""

import click

from decisis.cli.app import Invocation, command, entry_ids, question_ids
from decisis.cli.output import DONE, is_terminal, print_json
from decisis.cli.writing import finish
from decisis.records.errors import InputError


def _list_questions(call: Invocation) -> int:
    found = call.ledger.questions()
    if call.as_json:
        print_json({"questions": found})
    elif found:
        from decisis.cli import views

        views.waiting(found)
    else:
        click.echo("No question waits.")
    return DONE


@command("questions")
def questions(call: Invocation) -> int:
    """List the questions that wait for a ruling."""
    return _list_questions(call)


@command("review")
def review(call: Invocation) -> int:
    """Go through proposals and questions, one key for each.

    Away from a terminal, it lists them.
    """
    from decisis.cli import prompts, views

    proposals = call.ledger.proposals()
    if call.as_json:
        print_json({"questions": call.ledger.questions(), "proposals": proposals})
    elif not is_terminal() or not (proposals or call.ledger.questions()):
        _list_questions(call)
        views.section("Proposals (`decisis accept ID` or `decisis retire ID`)", proposals)
    elif prompts.walk_proposals(call.ledger):
        prompts.walk(call.ledger)
    return DONE


@command(
    "answer q8d2nx supersede", 'answer q8d2nx other --text "Checkout" --override k3f9a2="Checkout Emails"'
)
@click.argument("question", shell_complete=question_ids)
@click.argument("key")
@click.option("--text", help="The name or driver for the answer `other`; else a remark to keep.")
@click.option("--override", multiple=True, metavar="ID=GROUP", help="In naming, another group for one entry.")
def answer(call: Invocation, question: str, key: str, text: str | None, override: tuple[str, ...]) -> int:
    """Rule on a question."""
    if malformed := next((each for each in override if "=" not in each), None):
        raise InputError(f"--override takes ID=GROUP, not {malformed!r}.")
    overrides = dict(each.split("=", 1) for each in override)
    return finish(call, call.ledger.answer(question, key, text=text, overrides=overrides), "Answered")


@command("flag k3f9a2 p7m2qd")
@click.argument("prior", shell_complete=entry_ids)
@click.argument("new", shell_complete=entry_ids)
def flag(call: Invocation, prior: str, new: str) -> int:
    """Raise the question for a conflict that the judge let pass."""
    return finish(call, call.ledger.flag(prior, new), "Flagged")


@command("undo w5t4hc")
@click.argument("id")
def undo(call: Invocation, id: str) -> int:
    """Undo a write, or a question's last answer.

    `decisis log` lists the writes. Undoing an undo brings the write back.
    """
    return finish(call, call.ledger.undo(id), "Undone")
