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
from decisis.records.errors import DecisisError, InputError, StoreError, cause
from decisis.store import receipts


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    guard_streams()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. A failure names whatever was saved before it."""
    with receipts.collecting() as receipt:
        try:
            status = int(app.main(arguments, prog_name="decisis", standalone_mode=False) or 0)
            sys.stdout.flush()
        except click.ClickException as error:
            error.show()
            return BAD_INPUT
        except click.Abort:
            warn("Interrupted. What was saved before stays, and nothing else was changed.")
            if receipt:
                warn(str(receipt))
            return INTERRUPTED
        except OutputFailed as error:
            if receipt or not error.reader_left:  # A reader such as `head` leaves on purpose.
                warn(f"Error: {receipts.with_outcome(StoreError(str(error)), receipt)}")
            return FAILED
        except (DecisisError, OSError) as error:
            return _report(error, receipt)
        except Exception:  # noqa: BLE001 (Python's own exit status, 1, would read as "found a conflict")
            traceback.print_exc()
            warn(str(receipt))
            return FAILED
    return status


def _report(error: DecisisError | OSError, receipt: receipts.Receipt) -> int:
    """Print an error, and return its exit status."""
    if receipt:
        error = receipts.with_outcome(error, receipt)
    if isinstance(error, OSError):
        warn(f"Error: {cause(error)}" + (f": {error.filename}." if error.filename else "."))
    else:
        warn(f"Error: {error}")
    return BAD_INPUT if isinstance(error, InputError) else FAILED
