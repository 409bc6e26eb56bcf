"""Holds the `decisis` command group, and the decorator and options that its commands share."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from decisis.cli.output import is_terminal, print_json, warn
from decisis.cli.progress import TerminalProgress
from decisis.location import Location, locate
from decisis.records.errors import DecisisError
from decisis.text.display import counted, printable, shorten

if TYPE_CHECKING:
    from decisis.ledger.ledger import Ledger

# The headings of `decisis --help`. A command that is not named here is not listed there.
_SECTIONS = {
    "Find conflicts": ("audit", "check", "preflight", "compare"),
    "Record": ("add", "ingest", "corrections", "edit", "accept", "retire", "supersede", "purge"),
    "Rule": ("review", "questions", "answer", "flag", "undo"),
    "Watch the system": ("observe", "graph", "guard", "watch", "preview", "forget"),
    "Findings": ("findings", "signals", "explain", "acknowledge", "tools"),
    "Look up": ("search", "list", "show", "log", "export"),
    "Server": ("serve", "token"),
    "Coding agents": ("setup", "mcp", "hook"),
    "Set up": ("doctor", "migrate", "models", "completion"),
}
ledger_option = click.option(
    "--ledger",
    metavar="WHERE",
    help="A folder or a postgresql:// URL. Default: $DECISIS_LEDGER, or the nearest .decisis.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object; never prompt.")
# The environment variable that each coding agent sets for the commands that it runs.
_AGENT_VARIABLES = {"CLAUDECODE": "claude-code", "CURSOR_AGENT": "cursor", "CODEX_THREAD_ID": "codex"}


def located(ledger: str | None) -> Location:
    """Return where the ledger is. `--ledger` may come before the command's name or after it."""
    return locate(ledger or click.get_current_context().obj)


class _SectionedGroup(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(11), self.commands[name].get_short_help_str(70)) for name in names]
                )


def example(*lines: str) -> str:
    """Return the "Example" section that ends a command's help."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


@click.group(
    cls=_SectionedGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=example("decisis audit docs/adr AGENTS.md")
    + "\n\nExit status: 0 done, 1 found something for a person, 2 bad input, 3 could not do it.",
)
@click.version_option(package_name="decisis")
@ledger_option
@click.pass_context
def app(context: click.Context, ledger: str | None) -> None:
    """A ledger of a team's decisions that notices when two of them disagree."""
    context.obj = ledger


@dataclass(frozen=True)
class Invocation:
    """One run of a command: its open ledger, whether `--json` was given, and its progress bar."""

    ledger: "Ledger"
    as_json: bool
    progress: TerminalProgress

    def print_json(self, result: Any) -> None:
        """Print a result as one JSON object, with `usage` added if an LLM was asked."""
        import msgspec

        usage = {"usage": self.ledger.usage} if self.ledger.usage else {}
        print_json(msgspec.to_builtins(result) | usage)

    def report_usage(self) -> None:
        """Say on stderr how much an LLM was used, if at all.

        Call it right after the work, because the ledger's next operation starts a new count.
        """
        if usage := self.ledger.usage:
            tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
            warn(f"Asked {usage.model}: {counted(usage.requests, 'request')}, {tokens}.")

    @property
    def may_prompt(self) -> bool:
        """Whether the command may ask questions: on a terminal, in guided mode and without `--json`."""
        return not self.as_json and self.ledger.internal.guided and is_terminal()


def command(
    *examples: str, name: str | None = None, group: click.Group = app
) -> Callable[[Callable[..., int]], click.Command]:
    """Return a decorator that makes a command of a function.

    The function takes an Invocation and its own options, and returns an exit status. The command gains
    `--ledger` and `--json`, and opens and closes the ledger. `examples` end its help, each after "decisis".
    """

    def decorate(function: Callable[..., int]) -> click.Command:
        @functools.wraps(function)
        def run(ledger: str | None, as_json: bool, **arguments: Any) -> int:
            from decisis.ledger.ledger import Ledger

            with TerminalProgress() as progress, Ledger.open(located(ledger), progress=progress) as opened:
                agent = next((name for key, name in _AGENT_VARIABLES.items() if os.environ.get(key)), None)
                opened.internal.sign("terminal" if is_terminal() else "command", agent=agent)
                return function(Invocation(opened, as_json, progress), **arguments)

        made = group.command(name, epilog=example(*(f"decisis {each}" for each in examples)))(run)
        return ledger_option(json_option(made))

    return decorate


def _completer(
    read: Callable[["Ledger"], list[tuple[str | None, str]]],
) -> Callable[..., list[CompletionItem]]:
    """Return a shell completer that offers the (id, description) pairs which `read` finds in the ledger."""

    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        from decisis.ledger.ledger import Ledger

        try:
            with Ledger.open(
                context.params.get("ledger") or context.find_root().params.get("ledger")
            ) as ledger:
                found = read(ledger)
        except DecisisError:
            return []  # The command itself will say what is wrong; a half-typed line is no place for it.
        return [
            CompletionItem(key, help=printable(shorten(text, 60)))
            for key, text in found
            if key and key.startswith(typed)
        ]

    return complete


entry_ids = _completer(lambda ledger: [(entry.id, entry.label) for entry in ledger.entries(all=True)])
question_ids = _completer(lambda ledger: [(question.id, question.text) for question in ledger.questions()])
