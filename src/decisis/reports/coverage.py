"""Words what a check left out, alike for every surface."""

from decisis.records.results import Coverage
from decisis.text.display import counted


def unlisted(coverage: Coverage | None) -> str | None:
    """Return a sentence on the possible conflicts that are not listed, or None if there are none."""
    if not coverage or not coverage.unlisted:
        return None
    more = counted(
        coverage.unlisted, "less likely possible conflict is", "less likely possible conflicts are"
    )
    return f"{more} not listed."
