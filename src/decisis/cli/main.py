"""Runs one command, and turns its errors into a message and an exit status."""

import io
import sys
import traceback

import click

from decisis.cli.app import app
from decisis.cli.commands import (  # noqa: F401 (each adds its commands)
    agents,
    checks,
    lookups,
    maintenance,
    questions,
    recording,
    server,
    system,
)
from decisis.cli.output import BAD_INPUT, FAILED, INTERRUPTED, warn
from decisis.records.errors import DecisisError, InputError, cause


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        return int(app.main(arguments, prog_name="decisis", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        warn("Interrupted. What was saved before stays, and nothing else was changed.")
        return INTERRUPTED
    except DecisisError as error:
        warn(f"Error: {error}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except OSError as error:
        warn(f"Error: {cause(error)}" + (f": {error.filename}." if error.filename else "."))
        return FAILED
    except Exception:  # noqa: BLE001 (Python's own exit status, 1, would read as "found a conflict")
        traceback.print_exc()
        return FAILED
