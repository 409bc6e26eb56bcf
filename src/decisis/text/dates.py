"""Finds dates as people write them. One that could be read in two ways is never guessed."""

import re
from dataclasses import dataclass
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_FORMS = tuple(
    re.compile(rf"(?<![^\W_]){form}(?!\d)", re.I | re.A)
    for form in (
        rf"{_YEAR} ?[-–‑/.年] ?(?P<month>\d\d?) ?[-–‑/.月] ?(?P<day>\d\d?)日?",
        rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
        rf"{_DAY}(?: of)?[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_DAY}-{_MONTH}-(?P<year>\d\d)",
        rf"{_MONTH} {_DAY}(?:, ?| ){_YEAR}",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>(?:19|20)?\d\d)",
        rf"{_MONTH},? {_YEAR}",
        rf"{_YEAR}[-/](?P<month>\d\d)(?![-/])",
    )
)


@dataclass(frozen=True, slots=True)
class WrittenDate:
    """A date in a text, with each day that it could mean: none, one or two."""

    text: str
    days: tuple[date, ...]
    whole: bool = True  # False for a month without a day, which is read as its first.

    @property
    def day(self) -> date | None:
        """The day that is meant, or None if the text could mean two days or none."""
        return self.days[0] if len(self.days) == 1 else None

    @property
    def doubt(self) -> str:
        """The warning for a date that has no `day`, which says why and how to write it."""
        if not self.days:
            return f"{self.text} is not a day of the calendar; write it as YYYY-MM-DD"
        return f"the date {self.text} could be {' or '.join(map(str, self.days))}; write it as YYYY-MM-DD"


def find_date(text: str) -> WrittenDate | None:
    """Return the first date in the first 500 characters of a text, or None."""
    text = " ".join(text[:500].split())
    if not re.search("[0-9]{2}", text):
        return None  # Most lines have no year, and need not be searched for each form.
    match = min(filter(None, (form.search(text) for form in _FORMS)), key=re.Match.start, default=None)
    if not match:
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 70 else 1900
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        # Wherever dates are written with dots, the day comes first.
        orders = (
            [(second, first)] if parts["mark"] == "." and second <= 12 else [(second, first), (first, second)]
        )
    else:
        month = _MONTHS.index(parts["name"][:3].casefold()) + 1 if "name" in parts else int(parts["month"])
        orders = [(month, int(parts.get("day", 1)))]
    days = {day for month, number in orders if (day := calendar_day(year, month, number))}
    return WrittenDate(match.group(), tuple(sorted(days)), "day" in parts or "first" in parts)


def calendar_day(year: int, month: int, day: int) -> date | None:
    """Return the date, or None if the calendar has no such day."""
    try:
        return date(year, month, day)
    except ValueError:
        return None
