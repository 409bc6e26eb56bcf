"""Finds dates as people write them. One that could be read in two ways is never guessed."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache

# In English, French, German, Spanish, Portuguese, Italian, Dutch and Russian.
_MONTHS = (
    "jan(?:uary?|vier|v|eiro|uari)?|jänner|enero|gennaio|январ[ья]",
    "feb(?:ruary?|rero|braio|ruari)?|f[ée]vr(?:ier)?|fevereiro|феврал[ья]",
    "mar(?:ch|s|zo|ço)?|märz|maart|марта?",
    "apr(?:ile?)?|avril|abril|апрел[ья]",
    "mayo?|maio?|maggio|mei|ма[йя]",
    "jun(?:e|io?|ho)?|juin|giugno|июн[ья]",
    "jul(?:y|io?|ho)?|juil(?:let)?|luglio|июл[ья]",
    "aug(?:ust(?:us)?)?|ao[ûu]t|agosto|августа?",
    "sep(?:t|tember|tembre|tiembre)?|setembro|settembre|сентябр[ья]",
    "oct(?:ober|obre|ubre)?|okt(?:ober)?|outubro|ottobre|октябр[ья]",
    "nov(?:ember|embre|iembre|embro)?|ноябр[ья]",
    "dec(?:ember)?|déc(?:embre)?|dez(?:ember|embro)?|dici?embre|декабр[ья]",
)
_MONTH = rf"(?P<name>(?u:{'|'.join(_MONTHS)}))\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_FORMS = (
    rf"{_YEAR} ?[-–‑/.年년] ?(?P<month>\d\d?) ?[-–‑/.月월] ?(?P<day>\d\d?)[日일]?",
    rf"{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
    rf"{_DAY}(?: of| de)?[-/ ]?{_MONTH}(?:,| de)?[-/ ]?{_YEAR}",
    rf"{_DAY}-{_MONTH}-(?P<year>\d\d)",
    rf"{_MONTH} {_DAY}(?:, ?| ){_YEAR}",
    r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>(?:19|20)?\d\d)",
    rf"{_MONTH}(?:,| de)? {_YEAR}",
    rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월]",
    rf"{_YEAR}[-/](?P<month>\d\d)(?![-/])",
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
    match = min(filter(None, (form.search(text) for form in _patterns())), key=re.Match.start, default=None)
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
        month = _month_named(parts["name"]) if "name" in parts else int(parts["month"])
        orders = [(month, int(parts.get("day", 1)))]
    days = {day for month, number in orders if (day := calendar_day(year, month, number))}
    return WrittenDate(match.group(), tuple(sorted(days)), "day" in parts or "first" in parts)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(rf"(?<![^\W_]){form}(?!\d)", re.I | re.A) for form in _FORMS]


def _month_named(name: str) -> int:
    return next(number for number, names in enumerate(_MONTHS, 1) if re.fullmatch(names, name, re.I))


def calendar_day(year: int, month: int, day: int) -> date | None:
    """Return the date, or None if the calendar has no such day."""
    try:
        return date(year, month, day)
    except ValueError:
        return None
