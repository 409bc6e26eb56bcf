"""Reads what a block of code in a plan changes."""

import re
from collections.abc import Iterator

from decisis.readers.markup.blocks import Block
from decisis.readers.plan_wording import changes_a_package, is_command
from decisis.records.documents import Claim
from decisis.text.pieces import opening

_SIZE = 48
# A list in YAML has a space after its dash.
_IN_A_DIFF = re.compile(r"^(?:\+|-\w)", re.M)


def telling_part(code: Block) -> str:
    """Return the start of what a block adds, on one line, without its commands, packages or lone brackets."""
    kept = (
        line
        for _, sign, line in _lines(code)
        if sign == "+" and re.search(r"\w", line) and not is_command(line) and not changes_a_package(line)
    )
    return opening(" ".join(" ".join(kept).split()), _SIZE)


def package_changes(code: Block) -> list[Claim]:
    """Return a claim for each line that adds or removes a package."""
    lines = [(at, sign, line) for at, sign, line in _lines(code) if changes_a_package(line)]
    added = {line.partition(",")[0] for _, sign, line in lines if sign == "+"}
    return [
        Claim(line if sign == "+" else f"Remove {line}", at)
        for at, sign, line in lines
        if sign == "+" or line.partition(",")[0] not in added  # Otherwise only its version changes.
    ]


def _lines(code: Block) -> Iterator[tuple[int, str, str]]:
    """Yield the number, the sign and the text of each line that changes. Outside a diff, all are added."""
    is_diff = _IN_A_DIFF.search(code.text)
    for at, line in enumerate(code.text.splitlines(), code.line + 1):
        if not is_diff:
            yield at, "+", line.strip()
        elif line.startswith(("+", "-")) and not line.startswith(("+++", "---")):
            yield at, line[0], line[1:].strip()
