"""Holds the commands that look after an installation: `models`, `completion`, `migrate` and `doctor`."""

from dataclasses import asdict, replace

import click
from click.shell_completion import get_completion_class

from decisis.cli.app import Invocation, app, command, example, json_option, ledger_option, located
from decisis.cli.output import DONE, FOUND, print_json
from decisis.cli.progress import TerminalProgress
from decisis.records.errors import InputError, ModelError
from decisis.store import receipts
from decisis.text.display import printable


@command("models --download")
@click.option("--download", is_flag=True, help="Fetch and verify what is missing, even if downloads are off.")
def models(invocation: Invocation, download: bool) -> int:
    """Show where the local models are, or download them."""
    from decisis.config import model_files
    from decisis.models.files import EMBEDDER, ENTAILMENT

    files, rows = replace(model_files(), download=True), []
    for model in (EMBEDDER, ENTAILMENT):
        if download:
            try:
                files.fetch(model, invocation.progress)
            except ModelError as error:
                raise ModelError(f"{error}.") from error
        rows.append(
            {
                "repository": model.repository,
                "revision": model.revision,
                "licence": model.licence,
                "megabytes": round(sum(file.size for file in model.files) / 1e6),
                "folder": str(files.folder / model.name),
                "present": not files.missing(model),
            }
        )
    if invocation.as_json:
        print_json({"models": rows})
        return DONE
    for row in rows:
        state = "in" if row["present"] else "missing from"
        click.echo(
            printable(
                f"{row['repository']} ({row['megabytes']} MB, {row['licence']})\n  {state} {row['folder']}"
            )
        )
    return DONE


@app.command(epilog=example('eval "$(decisis completion bash)"'))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script that completes commands and ids."""
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(app, {}, "decisis", "_DECISIS_COMPLETE").source())
    return DONE


@app.command(epilog=example("decisis migrate .decisis postgresql://db.example.com/decisions"))
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@json_option
def migrate(source: str, target: str, as_json: bool) -> int:
    """Copy a whole ledger to another store, and verify it.

    Run it in the repository, on its default branch. FROM is left as it is.
    """
    from decisis.ledger.ledger import Ledger

    if not source or not target:
        raise InputError("FROM and TO are each a folder or a postgresql:// address.")
    with (
        TerminalProgress() as progress,
        Ledger.open(source, progress=progress) as old,
        Ledger.open(target, progress=progress) as new,
    ):
        result = old.migrate_to(new)
        receipts.note("the whole copy")
        if as_json:
            print_json(result)
        else:
            sizes = ", ".join(f"{name}: {size:,}" for name, size in asdict(result).items())
            click.echo(
                printable(
                    f"Copied to {new.internal.place}, and verified ({sizes}).\nPoint DECISIS_LEDGER at it."
                )
            )
    return DONE


@app.command(epilog=example("decisis doctor"))
@click.option("--accept-loss", is_flag=True, help="Stop reporting what this clone has lost.")
@ledger_option
@json_option
def doctor(accept_loss: bool, ledger: str | None, as_json: bool) -> int:
    """Check the ledger, models, LLM and agents' set-up."""
    from decisis.cli.doctor import examine

    found = list(examine(located(ledger), accept_loss=accept_loss))
    if as_json:
        print_json({"checks": found})
    else:
        from decisis.cli.screen import dim, grid, plain

        styles = {"ok": "green", "absent": "dim", "fault": "bold red"}
        grid(
            (
                (
                    plain(each.state, styles[each.state]),
                    each.part,
                    plain(each.detail) + dim(f"\n{each.remedy}" if each.remedy else ""),
                )
                for each in found
            ),
            indent=0,
        )
    return FOUND if any(each.state == "fault" for each in found) else DONE
