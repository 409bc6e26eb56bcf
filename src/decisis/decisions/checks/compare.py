"""Compares two texts with the judge. It needs no ledger."""

from collections.abc import Sequence

from decisis.core import Core
from decisis.records.results import Comparison


def compare(core: Core, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
    """Return the judge's verdict on each (prior, new), in order."""
    core.begin()
    results: list[Comparison] = []
    for start in range(0, len(pairs), 64):
        results += core.judge.compare(pairs[start : start + 64])
        core.progress.advance("Comparing", len(results), len(pairs))
    return results


def failure_among(results: Sequence[Comparison]) -> str | None:
    """Return why a pair was not judged, as when a model is missing or cannot read its language."""
    return next((each.unchecked for each in results if each.unchecked), None)
