"""Checks texts on their way into the ledger, one at a time or from JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar

from decisis.readers.decoding import decode, read_bytes, without_colours
from decisis.readers.markup.blocks import field_name
from decisis.readers.secret_warnings import field_warnings
from decisis.records.documents import Statement
from decisis.records.errors import InputError
from decisis.records.limits import (
    MAX_IMPORT_BYTES,
    MAX_IMPORT_LINES,
    MAX_LABEL_CHARS,
    MAX_PLAN_CHARS,
    MAX_TEXT_CHARS,
)
from decisis.text.dates import calendar_day, find_date
from decisis.text.display import shorten
from decisis.text.secrets import mask

T = TypeVar("T")

_KEYS = ("text", "name", "group", "driver", "source", "date", "open", "paths", "prior", "new")
_AROUND_A_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?:(?:T|,? |,? at )\d\d?:?\d\d(?::?\d\d(?:[.,]\d+)?)?(?: ?[ap]m)? ?(?:Z|[A-Z]{3,4}"
    r"|[+-]\d\d:?(?:\d\d)?)?)?",
    re.I,
)


def clean_text(text: str, what: str = "text") -> str:
    """Return the text stripped and with secrets masked.

    Raises InputError, which calls the text `what`, if it is empty, too long or cannot be stored.
    """
    return _clean(text, what, MAX_TEXT_CHARS)


def clean_plan(text: str) -> str:
    """Return a text that is only to be checked, cleaned as by `clean_text` but held to a longer limit."""
    return _clean(text, "text", MAX_PLAN_CHARS)


def clean_label(text: str, what: str) -> str:
    """Return a name, a group or the like, cleaned as by `clean_text` but held to a shorter limit."""
    return _clean(text, what, MAX_LABEL_CHARS)


def parse_day(text: str) -> date:
    """Return the date that is written as YYYY-MM-DD. Raises InputError for anything else."""
    match = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text.strip(), re.A)
    if match and (day := calendar_day(*map(int, match.groups()))):
        return day
    raise InputError(f"{_shown(text)} is not a date", remedy="write it as YYYY-MM-DD.")


def make_statement(
    text: str,
    *,
    name: str | None = None,
    group: str | None = None,
    driver: str | None = None,
    source: str | None = None,
    decided_on: date | str | None = None,
    paths: Iterable[str] = (),
    open: bool = False,
) -> Statement:
    """Return a statement with every field stripped and masked, and a warning for each that held a secret.

    Raises InputError if a field cannot be stored.
    """
    day = parse_day(decided_on) if isinstance(decided_on, str) else decided_on
    paths = [paths] if isinstance(paths, str) else list(paths)
    statement = Statement(
        text=clean_text(text),
        name=_label(name, "name"),
        group=_label(group, "group"),
        driver=_label(driver, "driver"),
        source=_label(source, "source"),
        decided_on=day.date() if isinstance(day, datetime) else day,
        paths=tuple(clean_label(path, "path") for path in paths),
        open=open,
    )
    told = field_warnings(text=text, name=name, group=group, driver=driver, source=source, paths=paths)
    return replace(statement, warnings=tuple(told))


def read_statements(path: Path, ref: str) -> list[Statement]:
    """Return the statements of a JSON Lines file. Raises InputError, naming the first bad line."""
    return _read_lines(path, ref, lambda row, line: _statement(row, ref, line))


def statement_of(row: Mapping[str, Any]) -> Statement:
    """Return the statement for a mapping with the keys of a JSON line. Raises InputError for a bad field."""
    if not isinstance(row, Mapping):
        raise InputError("Each row must be a mapping, with the statement under `text`.")
    return _statement(dict(row), "", 0)


def read_pairs(path: Path, ref: str) -> list[tuple[str, str]]:
    """Return the `prior` and `new` texts of each JSON line. Raises InputError, naming the first bad line."""
    return _read_lines(path, ref, lambda row, _: _pair(row))


def _clean(text: str, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise InputError(f"The {what} must be a string.")
    text = text.strip()
    if not text.strip("\ufeff\u200b\u2060 "):
        raise InputError(f"The {what} is empty.")
    if len(text) > limit:
        raise InputError(f"The {what} has {len(text):,} characters, and the limit is {limit:,}.")
    if "\0" in text:
        raise InputError(f"The {what} holds a NUL character.")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"The {what} is not valid Unicode.")
    return mask(text)


def _label(text: str | None, what: str) -> str | None:
    return None if text is None else clean_label(text, what)


def _shown(value: object) -> str:
    """Return a value as an error message shows it: masked, shortened and quoted."""
    return json.dumps(shorten(mask(str(value)[:MAX_TEXT_CHARS]), 40))


def _read_lines(path: Path, ref: str, convert: Callable[[dict[str, Any], int], T]) -> list[T]:
    lines = (
        decode(read_bytes(path, ref, MAX_IMPORT_BYTES, pipes=True), ref)
        .rstrip()
        .split("\n", MAX_IMPORT_LINES)
    )
    if len(lines) > MAX_IMPORT_LINES:
        raise InputError(f"{ref} has more than {MAX_IMPORT_LINES:,} lines", remedy="split it.")
    converted = []
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` have a byte order mark in the middle.
        if content := line.lstrip("\ufeff").strip():
            try:
                converted.append(convert(_row(content), number))
            except InputError as error:
                raise InputError(f"{ref}:{number}: {error}") from error
    if not converted:
        raise InputError(f"{ref} is empty.")
    return converted


def _row(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.lower().removesuffix(' at')} at column {error.colno}"
        raise InputError(
            f"This line is not valid JSON ({problem})", remedy="write one object on each line."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError("This line holds a number or a nesting too large to read.") from error
    if not isinstance(row, dict):
        raise InputError("This line is not a JSON object", remedy="write one object on each line.")
    row = {key: without_colours(value) if isinstance(value, str) else value for key, value in row.items()}
    # A spreadsheet's "Text" counts as `text`, unless the line also has the key in its exact spelling.
    return {field_name(key): value for key, value in row.items() if key not in _KEYS} | row


def _required(row: dict[str, Any], key: str) -> Any:
    if row.get(key) is None:
        raise InputError(f'This line has no "{key}".')
    return row[key]


def _pair(row: dict[str, Any]) -> tuple[str, str]:
    prior, new = (clean_text(_required(row, key), f'"{key}" text') for key in ("prior", "new"))
    return prior, new


def _optional(row: dict[str, Any], key: str) -> Any:
    """Return the value of a key, or None if it is missing or blank. A whole number is returned as text.

    Exports write an empty cell as "" or null, and a name such as 2024 as a number.
    """
    value = row.get(key)
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return None if isinstance(value, str) and not value.strip() else value


def _statement(row: dict[str, Any], ref: str, line: int) -> Statement:
    day, doubt = _day(_optional(row, "date"))
    paths = _optional(row, "paths") or ()
    if not isinstance(paths, str | list | tuple):
        raise InputError('"paths" must be a list of strings.')
    statement = make_statement(
        _required(row, "text"),
        name=_optional(row, "name"),
        group=_optional(row, "group"),
        driver=_optional(row, "driver"),
        source=_optional(row, "source"),
        decided_on=day,
        paths=paths,
        open=_flag(_optional(row, "open")),
    )
    if statement.source is None and ref:
        statement = replace(statement, source=ref, line=line)
    elif type(row.get("line")) is int and 0 < row["line"] < 2**31:
        statement = replace(statement, line=row["line"])
    place = f"{ref}:{line}: " if ref else ""
    return replace(statement, warnings=tuple(place + each for each in (*statement.warnings, doubt) if each))


def _flag(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "1", "false", "no", "0", "none"):
        raise InputError('"open" must be true or false.')
    return word in ("true", "yes", "1")


def _day(value: object) -> tuple[date | None, str]:
    """Return the day as written, whatever its time zone, and a warning instead if it is ambiguous."""
    if value is None:
        return None, ""
    text = " ".join(str(value).split())
    spelling = find_date(text)
    if not (
        spelling
        and spelling.days
        and spelling.whole
        and _AROUND_A_DATE.fullmatch(text.replace(spelling.text, ""))
    ):
        raise InputError(f"{_shown(value)} is not a date", remedy="write it as YYYY-MM-DD.")
    return spelling.day, "" if spelling.day else spelling.doubt
