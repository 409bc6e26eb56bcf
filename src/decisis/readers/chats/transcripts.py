"""Reads the user's own words from a conversation with a coding agent, and the lasting rules among them."""

import json
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from decisis.readers.chats.corrections import find_corrections, overlong_rules
from decisis.readers.chats.pastes import own_words, split_turn
from decisis.readers.decoding import Unreadable, decode, plain_spaces
from decisis.readers.markup.unread import Unread, described, unclosed
from decisis.readers.pipes import rejoined
from decisis.readers.statements import make_statement
from decisis.records.documents import Statement
from decisis.records.errors import cause
from decisis.text.dates import find_date
from decisis.text.secrets import mask
from decisis.text.sentences import normalise

MAX_TRANSCRIPT_BYTES = 1024 * 2**20
# Plain text is held in memory whole. A JSON line as long as this holds an image or a tool's output.
MAX_PIECE_BYTES = 16 * 2**20

_NOT_TYPED = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic")
_REJECTED = "The user doesn't want to proceed with this tool use"
_REASON = re.compile(r"(?:the user said|the following reason for the rejection):\s*", re.I)
_AFTER_REASON = re.compile(r"\n\nNote: The user's next message")
_USERS = "user|human|me|you|developer|dev"
_OTHERS = (
    r"assistant|claude(?: code)?|ai|agent|bot|model|system|tool(?:[ _](?:result|output|use|call))?|chatgpt"
    "|(?:github )?copilot|cursor|codex|gemini|thinking"
)
_ROLE = rf"(?:(?P<user>{_USERS})|{_OTHERS})(?: said| turn)?"
_SPEAKER = re.compile(
    r"(?P<stamp>\[[\d :./TZ+-]{4,35}\] ?)?(?P<mark>#{1,4} |[*_]{1,3}|\[)?[*_]{0,2}"
    rf"{_ROLE}(?: \([^()]{{1,40}}\))?(?:[*_]{{0,3}} ?:[*_]{{0,3}}|\]:?|(?(mark)[*_]{{0,3}}\s*$|(?!)))[ \t]*",
    re.I,
)
_ADD_IT = "if it states a rule, record that with `decisis add`"
_LONG_SENTENCE = f"a sentence is too long to read; {_ADD_IT}"
_DAMAGED = f"it is cut off or is no JSON object; {_ADD_IT}"
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]{0,30}m|[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Turn:
    """What the user typed in one go, without secrets, pastes or injected text."""

    text: str
    line: int
    day: date | None = None
    fenced: str = ""
    """What follows a fence that was left open. It counts as a paste, but may be the user's own."""


class Transcript(NamedTuple):
    """What the user typed, the lasting rules in it, each once, and the places that could not be read."""

    turns: list[Turn]
    rules: list[Statement]
    unread: tuple[str, ...]


class _Draft(NamedTuple):
    """A turn of plain text whose lines are still being collected."""

    first_line: int
    day: date | None
    lines: list[str]


def read_transcript(path: Path, ref: str) -> Transcript:
    """Read a transcript in one pass, since it may be a pipe. Raises Unreadable."""
    turns: list[Turn] = []
    rules: dict[str, Statement] = {}
    unread: list[Unread] = []
    for turn, spans_lines in _read(path, ref, unread):
        turns += [turn] if turn.text else []
        if any(find_corrections(own_words(turn.fenced))):
            unread.append(Unread(turn.line, f"this message has a code block that is not closed; {_ADD_IT}"))
        for offset, text in find_corrections(turn.text):
            statement = make_statement(text, source=ref, decided_on=turn.day)
            line = turn.line + offset if spans_lines else turn.line
            rules.setdefault(normalise(text), replace(statement, line=line))
        for offset in overlong_rules(turn.text):
            unread.append(Unread(turn.line + offset if spans_lines else turn.line, _LONG_SENTENCE))
    return Transcript(turns, list(rules.values()), described(unread))


def read_corrections(path: Path, ref: str) -> list[Statement]:
    """Return the lasting rules that the user stated in a transcript, each once. Raises Unreadable."""
    return read_transcript(path, ref).rules


def has_corrections(path: Path, start: int) -> tuple[bool, int]:
    """Return whether the lines from byte `start` on state a rule, and the byte at which to go on next time.

    That byte is the end of the last whole line. A plain-text transcript is read whole, and gives 0. Raises
    Unreadable.
    """
    try:
        _check(path, path.name)
        with path.open("rb") as file:
            if file.read(1) != b"{":
                return bool(read_corrections(path, path.name)), 0
            end = file.seek(start if start <= path.stat().st_size else 0)
            found = False
            while raw := file.readline(MAX_PIECE_BYTES):
                end = file.tell() if raw.endswith(b"\n") else end
                if not found and _may_be_typed(line := raw.decode(errors="replace")):
                    turn = _turn("\n\n".join(_typed(_row(line) or {})), 0, None)
                    found = turn is not None and any(find_corrections(turn.text))
            return found, end
    except OSError as error:
        raise Unreadable(path.name, cause(error)) from error


def _read(path: Path, ref: str, unread: list[Unread]) -> Iterator[tuple[Turn, bool]]:
    """Yield each turn, and whether its lines are lines of the file. In JSON, a whole turn is on one line.

    The places that may hold the user's words, but cannot be read, are added to `unread`.
    """
    try:
        _check(path, ref)
        with path.open("rb") as file:
            lines = _lines(file, ref, unread)
            head = next(((number, line) for number, line in lines if line.strip()), (1, ""))
            if re.match(r'\s*\{\s*"', head[1]) or path.suffix.lower() in (".jsonl", ".ndjson"):
                yield from ((turn, False) for turn in _json_turns(chain([head], lines), ref, unread))
            else:
                plain = _plain_lines(chain([head], lines), ref)
                yield from ((turn, True) for turn in _plain_turns(plain, unread))
    except OSError as error:
        raise Unreadable(ref, cause(error)) from error


def _check(path: Path, ref: str) -> None:
    """Raise Unreadable unless the path is a pipe or a regular file within the size limit."""
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)):
        raise Unreadable(ref, "it is a folder" if path.is_dir() else "it is not a regular file")
    if status.st_size > MAX_TRANSCRIPT_BYTES:
        raise Unreadable(ref, f"it is larger than {MAX_TRANSCRIPT_BYTES // 2**20:,} MB")


def _lines(file: BinaryIO, ref: str, unread: list[Unread]) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines.

    An agent's own log is UTF-8, and is read line by line: it may be huge, or end in a half-written character.
    """
    start = file.read(MAX_PIECE_BYTES + 1)
    if len(start) <= MAX_PIECE_BYTES and not start.startswith(b'{"'):
        yield from enumerate(decode(start, ref).split("\n"), 1)
        return
    stream, number = rejoined(start, file), 0
    while raw := stream.readline(MAX_PIECE_BYTES):
        number += 1
        line = raw.decode("utf-8-sig", "replace").rstrip("\r\n")
        if len(raw) < MAX_PIECE_BYTES or raw.endswith(b"\n"):
            yield number, line
            continue
        if not line.startswith("{"):
            raise Unreadable(ref, f"it is plain text larger than {MAX_PIECE_BYTES // 2**20} MB")
        if not _is_machines(line):
            unread.append(Unread(number, f"it is longer than {MAX_PIECE_BYTES // 2**20} MB; {_ADD_IT}"))
        while raw and not raw.endswith(b"\n"):
            raw = stream.readline(MAX_PIECE_BYTES)


def _plain_lines(lines: Iterable[tuple[int, str]], ref: str) -> list[tuple[int, str]]:
    """Return all lines without unprintable characters. Raises Unreadable if they are binary or too large."""
    kept, size = [], 0
    for number, line in lines:
        size += len(line) + 1
        if size > MAX_PIECE_BYTES:
            raise Unreadable(ref, f"it is plain text larger than {MAX_PIECE_BYTES // 2**20} MB")
        if "\0" in line:
            raise Unreadable(ref, "it is a binary file")
        kept.append((number, _UNPRINTABLE.sub("", plain_spaces(line))))
    return kept


def _json_turns(lines: Iterable[tuple[int, str]], ref: str, unread: list[Unread]) -> Iterator[Turn]:
    """Yield the user's turns from JSON lines. Raises Unreadable if the lines are not a transcript's."""
    known, count = False, 0
    for number, line in lines:
        if not (line := line.strip()):
            continue
        count += 1
        if known and _is_assistants(line):
            continue
        if (row := _row(line)) is None:
            unread += [] if _is_machines(line) else [Unread(number, _DAMAGED)]
            continue
        known = known or "type" in row or "role" in row
        if turn := _turn("\n\n".join(_typed(row)), number, _day(row.get("timestamp"))):
            yield replace(turn, line=number)
    if count > 1 and not known:
        raise Unreadable(ref, 'it is not a transcript, which has one JSON object with a "type" on each line')


def _may_be_typed(line: str) -> bool:
    """Return whether a JSON line may hold the user's words.

    Most of a transcript is the assistant's, and need not be parsed.
    """
    return any(mark in line for mark in ('"user"', '"user_message"', '"UserMessage"', '"queued_command"'))


def _is_machines(line: str) -> bool:
    """Return whether a JSON line that cannot be parsed shows that it is the assistant's or a tool's."""
    typed = line.count('"user"')
    if '"tool_result"' in line and _REJECTED not in line:
        return typed <= 2  # A row names its role twice, so any more belong to a row that ran into it.
    return _is_assistants(line)


def _is_assistants(line: str) -> bool:
    return not _may_be_typed(line) and any(mark in line for mark in ('"assistant"', '"response_item"'))


def _row(line: str) -> dict[str, Any] | None:
    """Return the object on a JSON line, or None if the line is malformed."""
    try:
        row = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _typed(row: dict[str, Any]) -> Iterator[str]:
    """Yield the texts that the user typed in one row of a transcript."""
    if any(row.get(flag) for flag in _NOT_TYPED) or row.get("parent_tool_use_id"):
        return
    message, queued = _object(row.get("message")) or row, _object(row.get("attachment"))
    if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
        content = queued.get("prompt")  # Typed while the agent was busy.
    elif row.get("type") == "event_msg":  # Codex. Its other user messages hold injected context too.
        said = _object(row.get("payload"))
        item = _object(said.get("item"))
        older = said.get("message") if said.get("type") == "user_message" else None
        content = item.get("content") if item.get("type") == "UserMessage" else older
    elif row.get("type", row.get("role")) == "user" and message.get("role", "user") == "user":
        content = message.get("content")
    else:
        return
    yield from _texts(content)
    for block in map(_object, content if isinstance(content, list) else ()):
        if block.get("type") == "tool_result" and block.get("is_error", True):
            yield from map(_reason_for_rejecting, _texts(block.get("content")))


def _texts(content: object) -> list[str]:
    """Return the texts of a message's content, which is a string or a list of blocks."""
    if not isinstance(content, list):
        return [content] if isinstance(content, str) else []
    texts = (block.get("text") for block in map(_object, content) if block.get("type") == "text")
    return [text for text in texts if isinstance(text, str)]


def _reason_for_rejecting(result: str) -> str:
    """Return what the user typed when rejecting a tool use, or "" for any other tool result."""
    reason = _REASON.search(result) if result.startswith(_REJECTED) else None
    return _AFTER_REASON.split(result[reason.end() :])[0] if reason else ""


def _day(stamp: object) -> date | None:
    spelling = find_date(stamp) if isinstance(stamp, str) else None
    return spelling.day if spelling and spelling.whole else None


def _plain_turns(lines: list[tuple[int, str]], unread: list[Unread]) -> Iterator[Turn]:
    """Return the user's turns in plain text. If it never names the user, its opening counts as the user's."""
    # Claude Code's own export marks the user with ">" and itself with a dot.
    exported = any(line.startswith(("⏺ ", "● ")) for _, line in lines)
    speakers = [] if exported else [match for _, line in lines if (match := _SPEAKER.match(line))]
    turns: list[_Draft] = []
    is_user, fenced = not exported and not any(match["user"] for match in speakers), False
    opened, hiding = 0, None  # The line of the last fence, and of the first that hid a speaker.
    if is_user:
        turns.append(_Draft(lines[0][0], None, []))
    for number, line in lines:
        if exported and line[:1].strip():
            is_user = line.startswith(("> ", "❯ "))
            if is_user:
                turns.append(_Draft(number, None, [line[2:]]))
        elif not exported and not fenced and (speaker := _SPEAKER.match(line)):
            is_user, line = bool(speaker["user"]), line[speaker.end() :]
            if is_user:
                turns.append(_Draft(number, _day(speaker["stamp"]), [line]))
        elif exported and line.lstrip().startswith("⎿"):
            is_user = False
        elif is_user:
            turns[-1].lines.append(line)
        if fenced and not exported and _SPEAKER.match(line):
            hiding = hiding or opened
        if line.lstrip().startswith("```") and line.count("```") == 1:
            fenced, opened = not fenced, number
    if fenced and hiding:
        unread.append(unclosed(hiding, "code block", "```"))
    return filter(None, (_turn("\n".join(said), number, day) for number, day, said in turns))


def _turn(text: str, line: int, day: date | None) -> Turn | None:
    """Return a turn with secrets masked and pastes removed, or None if no words are left."""
    text = _UNPRINTABLE.sub("", _SURROGATE.sub("\ufffd", plain_spaces(text)))
    words, fenced = map(str.rstrip, split_turn(mask(text)))
    blank = words[: len(words) - len(words.lstrip())].count("\n")
    return Turn(words.lstrip(), line + blank, day, fenced) if words or fenced else None
