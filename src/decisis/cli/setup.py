"""Commands that prepare the machine."""

import click
from click.shell_completion import get_completion_class

from decisis.cli.app import Call, app, command, example
from decisis.cli.output import DONE, print_json
from decisis.records.errors import ModelError
from decisis.records.text import printable


@command("models --download")
@click.option("--download", is_flag=True, help="Fetch and verify what is missing, even if downloads are off.")
def models(call: Call, download: bool) -> int:
    """Show where the local models are, or download them."""
    from dataclasses import replace

    from decisis.config import model_files
    from decisis.models.files import EMBEDDER, ENTAILMENT

    files, rows = replace(model_files(), download=True), []
    for model in (EMBEDDER, ENTAILMENT):
        if download:
            try:
                files.fetch(model, call.progress)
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
    if call.as_json:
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
