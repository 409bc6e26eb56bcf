"""Starts the `decisis` command. A hook runs on every prompt, so it skips the other commands' imports."""

import gc
import sys


def main() -> None:
    """Run the hook or the command that the arguments name."""
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from decisis.agents.hooks.running import main as run
    else:
        # Imports and indexes make many objects and little garbage, so frequent collections are wasted.
        gc.set_threshold(50_000)
        from decisis.cli.main import main as run
    run()


if __name__ == "__main__":
    main()
