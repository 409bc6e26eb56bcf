"""Finds drivers: the business reason that an entry cites, and the one that a group has established."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from decisis.records.entries import Entry

_NAMED = re.compile(
    r"\b(?:SOC ?[12]|GDPR|HIPAA|PCI(?:[- ]DSS)?|ISO ?27001|SOX|CCPA|FedRAMP|PSD2|NIS2|SLA"
    r"|(?i:(?:enterprise|customer|vendor|partner) contract))s?\b"
)


class Cited(NamedTuple):
    """A driver, and the number of entries that cite it."""

    driver: str | None
    entries: int


def driver_of(entry: Entry) -> str | None:
    """Return the entry's given driver, else a well-known one that its text names."""
    return entry.driver or (match.group() if (match := _NAMED.search(entry.text)) else None)


def description(entry: Entry) -> str:
    """Return the entry's text, followed by its driver unless the text names it."""
    named = not entry.driver or entry.driver.casefold() in entry.text.casefold()
    return entry.text if named else f"{entry.text} (driver: {entry.driver})"


def most_cited(entries: Sequence[Entry]) -> Cited:
    """Return the driver that the most entries cite, ignoring case and punctuation."""
    cited = [driver for entry in entries if (driver := driver_of(entry))]
    if not cited:
        return Cited(None, 0)
    key, count = Counter(map(_key, cited)).most_common(1)[0]
    return Cited(next(driver for driver in cited if _key(driver) == key), count)


def established(entries: Sequence[Entry]) -> str | None:
    """Return the driver that two or more entries, and most of the group, cite."""
    driver, count = most_cited(entries)
    return driver if count >= 2 and count * 2 > len(entries) else None


def _key(driver: str) -> str:
    return re.sub(r"\W", "", driver.casefold())
