"""Starts the `decisis` command. A hook runs on every prompt, so it skips the other commands' imports."""

import sys


def main() -> None:
    """Run the hook or the command that the arguments name."""
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from decisis.agents.hooks.running import main as run
    else:
        from decisis.cli.main import main as run
    run()


if __name__ == "__main__":
    main()
