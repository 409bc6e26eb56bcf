"""Reads what was agreed in a chat that was saved as text."""

from dataclasses import replace
from pathlib import Path

from decisis.readers.decoding import NotARecord
from decisis.readers.file_names import words_of
from decisis.readers.markup.blocks import bounded_parts
from decisis.readers.markup.saved import shown_text
from decisis.readers.minutes.messages import Message, read_messages
from decisis.readers.minutes.read_minutes import Minutes
from decisis.readers.minutes.recognise import is_minuted, is_minutes
from decisis.readers.statements import make_statement
from decisis.records.documents import Statement
from decisis.text.dates import WrittenDate, find_date


def read_chat(path: Path, ref: str, *, named: bool = False) -> Minutes | None:
    """Return what was agreed in a file, or None if it is no chat, or is one in which a scribe kept minutes.

    Raises Unreadable, or NotARecord for a chat that the user has not `named` and that is of no meeting.
    """
    text = shown_text(path, ref)
    messages = read_messages(text)
    if not messages or is_minuted(text):
        return None
    if not named and not is_minutes(text, path):
        raise NotARecord(ref, "it is a chat; name the file to take what was agreed in it")
    held = find_date(path.name)
    held = held if held and held.whole else None
    statements = _statements(messages, ref, held)
    return Minutes(statements, text, held.day if held else None, "nothing was agreed in this chat")


def _statements(messages: list[Message], ref: str, held: WrittenDate | None) -> list[Statement]:
    """Return each agreement once, dated by its message or else by `held`, the date in the file's name."""
    # The parsers take longer to import than most commands take to run.
    from decisis.readers.minutes.agreements import find_agreements

    found: dict[tuple[str, ...], Statement] = {}
    for message, point in find_agreements(messages):
        when = held if not message.sent or (held and held.day in message.sent.days) else message.sent
        day = when.day if when else None
        warnings = (f"{ref}: {when.doubt}",) if when and not day else ()
        for _, part in bounded_parts(point.line, point.text):
            statement = make_statement(part, source=ref, decided_on=day)
            found.setdefault(tuple(words_of(part)), replace(statement, line=point.line, warnings=warnings))
    return list(found.values())
