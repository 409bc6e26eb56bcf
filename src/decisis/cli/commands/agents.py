"""Holds the commands for coding agents: `mcp`, `hook` and `setup`."""

import os
import sys

import click

from decisis.cli.app import app, example, json_option, ledger_option, located
from decisis.cli.output import DONE, is_terminal, print_json, warn
from decisis.cli.progress import TerminalProgress
from decisis.location import project_of
from decisis.records.errors import InputError, ModelError
from decisis.text.display import printable

_AGENTS = click.Choice(["claude-code", "cursor", "codex"])


@app.command(epilog=example("decisis mcp"))
@ledger_option
@click.option(
    "--project",
    envvar="CLAUDE_PROJECT_DIR",
    type=click.Path(exists=True, file_okay=False),
    help="The folder to work in. Default: the current one.",
)
def mcp(ledger: str | None, project: str | None) -> int:
    """Serve the ledger to a coding agent, over MCP on stdio."""
    from decisis.agents.mcp.stdio import serve

    os.chdir(project or ".")
    serve(located(ledger))
    return DONE


@app.command(epilog=example("decisis hook --agent claude-code < event.json"))
@ledger_option
@click.option("--agent", type=_AGENTS, help="The agent that runs it.")
def hook(ledger: str | None, agent: str | None) -> int:
    """Answer a coding agent's hook event. It always exits 0."""
    from decisis.agents.hooks.running import answer

    click.echo(answer(sys.stdin.buffer.read(), agent, ledger or click.get_current_context().obj), nl=False)
    return DONE


@app.command(epilog=example("decisis setup claude-code", "decisis setup cursor --remove"))
@click.argument("agent", type=_AGENTS)
@click.option("--remove", is_flag=True, help="Take out what setup put in. The ledger stays.")
@click.option("--dry-run", is_flag=True, help="Only show the change.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask, even on a terminal.")
@json_option
def setup(agent: str, remove: bool, dry_run: bool, yes: bool, as_json: bool) -> int:
    """Give a coding agent the tools, hooks and skill.

    It edits that agent's settings in this project, keeps all else in them, and fetches the models.
    """
    from decisis.agents.setup import AGENTS, command, plan
    from decisis.store.folder import create

    if click.get_current_context().obj:
        raise InputError(
            "An agent finds its ledger as any command does", remedy="set DECISIS_LEDGER where it runs."
        )
    location = located(None)
    edits = plan(agent, project_of(location.folder), remove=remove)
    for edit in () if as_json else edits:
        click.echo(printable(edit.diff) + "\n")
    if (
        edits
        and not (dry_run or yes or as_json)
        and is_terminal()
        and not click.confirm("Apply?", default=True)
    ):
        return DONE
    for edit in () if dry_run else edits:
        edit.apply()
    unfetched = None
    if not (remove or dry_run):
        create(location.folder)
        unfetched = _fetch_models()
        if command() != ["decisis"]:
            warn("Warning: `decisis` is not on the path, so the settings name it by a path of this machine.")
    if as_json:
        print_json(
            {"changes": [{"ref": each.ref, "diff": each.diff} for each in edits], "unfetched": unfetched}
        )
    elif not edits:
        click.echo("There is nothing to remove." if remove else f"{agent} is already set up.")
    elif not dry_run:
        click.echo("Removed. The ledger stays." if remove else f"Done. {AGENTS[agent].next_step}")
    return DONE


def _fetch_models() -> str | None:
    """Download and prepare both models. Return why that failed, or None.

    The MCP server never downloads, and its first call should not have to prepare a model either.
    """
    from decisis.config import model_files
    from decisis.models.loader import load_models

    try:
        with TerminalProgress() as progress:
            models = load_models(model_files(), progress)
            models.try_search()
            models.try_judge()
    except ModelError as error:
        warn(f"Warning: {error}. Until then, only the checks that need no model run.")
        return str(error)
    return None
