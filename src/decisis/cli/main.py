"""Runs one command, and turns its errors into a message and an exit status."""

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
from decisis.cli.streams import OutputFailed, guard_streams
from decisis.records.errors import DecisisError, InputError
from decisis.store import receipts


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    guard_streams()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. A failure names whatever was saved before it."""
    try:
        with receipts.telling_what_was_saved() as receipt:
            status = int(app.main(arguments, prog_name="decisis", standalone_mode=False) or 0)
            sys.stdout.flush()
            return status
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        warn(f"Interrupted. {receipt or 'What was saved before stays.'} Nothing else was changed.")
        return INTERRUPTED
    except OutputFailed as error:
        if receipt:
            warn(f"Error: {receipt} {error}")
        elif not error.reader_left:  # A reader such as `head` leaves on purpose.
            warn(f"Error: {error}")
        return FAILED
    except (DecisisError, OSError) as error:
        warn(f"Error: {receipts.described(error)}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except Exception:  # noqa: BLE001 (Python's own exit status, 1, would read as "found a conflict")
        traceback.print_exc()
        if receipt:
            warn(str(receipt))
        return FAILED
