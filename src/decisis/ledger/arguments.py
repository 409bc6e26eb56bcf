"""Checks and converts the arguments that several of Ledger's methods take."""

import os
from collections.abc import Sequence
from datetime import date, datetime
from typing import TypeVar

from decisis.readers.statements import clean_label, parse_day

T = TypeVar("T")
StrPath = str | os.PathLike[str]
Day = date | str | None


def listed(values: str | Sequence[T]) -> Sequence[str | T]:
    """Return a lone string as a list of one, so that it is not taken letter by letter."""
    return [values] if isinstance(values, str) else values


def optional_topic(topic: str | None) -> str | None:
    """Return the topic, cleaned. Raises InputError."""
    return None if topic is None else clean_label(topic, "topic")


def optional_day(day: Day) -> date | None:
    """Return the day of a date, a datetime or a `YYYY-MM-DD` string. Raises InputError."""
    if isinstance(day, str):
        return parse_day(day)
    return day.date() if isinstance(day, datetime) else day
