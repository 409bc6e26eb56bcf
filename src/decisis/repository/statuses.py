"""Applies a team's own words for statuses, and names those that still mean nothing."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from decisis.records.documents import Document, FileStatus
from decisis.text.display import counted, shorten

Statuses = Mapping[str, FileStatus]


class TeamWords(NamedTuple):
    """The file in which a team maps its own words for statuses, and a function that reads them."""

    ref: str
    read: Callable[[], Statuses]

    def as_now(self) -> "TeamWords":
        """Return the same words, which are read once at the most."""
        return self._replace(read=cache(self.read))

    def behind(self, documents: Iterable[Document]) -> dict[str, FileStatus]:
        """Return the words, with any others by which the documents were given their statuses."""
        statuses = dict(self.read())
        for each in documents:
            if (written := each.unknown_status) and (_meaning(written, statuses) or "live") != each.status:
                is_whole = re.search(rf"(?<!\w){re.escape(_word(written))}(?!\w)", written.casefold())
                statuses[_word(written) if is_whole else written.casefold()] = each.status
        return statuses

    def applied(self, documents: Iterable[Document]) -> list[Document]:
        """Return the documents, each with the status that the team has given its unknown word, if any."""
        documents = list(documents)
        statuses = self.read() if any(each.unknown_status for each in documents) else {}
        return [
            replace(each, status=_meaning(each.unknown_status, statuses) or "live")
            if each.unknown_status
            else each
            for each in documents
        ]

    def missing(self, documents: Iterable[Document]) -> list[str]:
        """Return one message for each word that is neither known nor mapped, however many records have it."""
        holders: dict[str, list[Document]] = {}
        statuses = self.read()
        for each in documents:
            if each.unknown_status and not _meaning(each.unknown_status, statuses):
                holders.setdefault(_word(each.unknown_status), []).append(each)
        return [_message(word, records, self.ref) for word, records in holders.items()]


def as_table(statuses: Statuses) -> str:
    """Return the words as a table of `config.toml`."""
    rows = (f'{json.dumps(word, ensure_ascii=False)} = "{status}"\n' for word, status in statuses.items())
    return "[statuses]\n" + "".join(rows)


def _message(word: str, records: list[Document], config: str) -> str:
    first = records[0]
    others = f" (and {counted(len(records) - 1, 'more record')})" if records[1:] else ""
    return (
        f'{first.ref}:{first.status_line}{others}: the status "{shorten(word, 60)}" is unknown, and'
        f' counts as live. To map it, write {json.dumps(word, ensure_ascii=False)} = "proposed" '
        f"(or live, rejected, retired, superseded) under [statuses] in {config}."
    )


def _word(written: str) -> str:
    """Return a status without the symbols before it, and without any date or remark after it."""
    words = re.search(r"[^\W\d_]+(?:(?<=[A-Za-z])\d{1,2}\b)?(?:[ '-][^\W\d_]+){0,3}", written)
    return re.split(" (?:on|by|in|since|until|as of)\\b", (words.group() if words else written).casefold())[0]


def _meaning(written: str, statuses: Statuses) -> FileStatus | None:
    word = f"{_word(written)} "
    longest = max(
        (each for each in statuses if word.startswith(f"{each} ")), key=len, default=written.casefold()
    )
    return statuses.get(longest)
