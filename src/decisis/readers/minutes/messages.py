"""Cuts a chat that was saved as text into its messages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from decisis.readers.adr.section_names import part_named
from decisis.readers.small_talk import is_small_talk
from decisis.text.dates import WrittenDate, find_date

_TIME = r"\d{1,2}:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AaPp]\.?[Mm]\.?|Z)?"
_DAY = (
    r"(?:\d{1,4}[-/.]\d{1,2}(?:[-/.]\d{1,4})?|(?i:today|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6} \d{1,2}(?:st|nd|rd|th)?(?:,? \d{4})?"
    r"|\d{1,2} [A-Z][a-z]{2,8}(?: \d{4})?)"
)
_STAMP = rf"[\[(]?(?P<stamp>(?:{_DAY}(?:,? (?:at )?|T))?{_TIME})[\])]?"
_NAME = r"(?P<name>(?:@|~ ?)?[^\W\d][\w.'’@-]{0,30}+(?:,? [\w.'’()/-]{1,25}+){0,3}?|\+\d[\d ()-]{6,18})"
_NICK = r"<[ @+]?(?P<name>[\w|^`\[\]-]{1,30})>"
_SAID = r"(?: (?P<text>.*))?"
# The lines that open a message, as chat programs write them.
_TIMED = (
    re.compile(rf"{_STAMP} From (?P<zoom>)(?P<name>[^:]{{1,120}}?)(?: [Tt]o [^:]{{1,60}})? ?:{_SAID}"),
    re.compile(rf"{_STAMP} {_NICK}{_SAID}"),
    re.compile(rf"{_STAMP}(?: [-–])? {_NAME} ?:{_SAID}"),
    re.compile(rf"{_NAME}(?: [-–—]|,)? ?(?<!\d){_STAMP}(?::{_SAID})?"),
    re.compile(rf"{_NAME} (?=[\[(]){_STAMP}{_SAID}"),
    re.compile(rf"(?=\[){_STAMP} {_NAME}"),
)
_UNTIMED = (re.compile(rf"{_NICK} (?P<text>.+)"), re.compile(rf"{_NAME}: (?P<text>.+)"))
_STAMP_ALONE = re.compile(_STAMP)
_NAME_ALONE = re.compile(_NAME)
_DRESSING = re.compile(r"\*\*|[\u200e\u200f\u202a\u202c]|^\s*+(?:- |#{1,6} )?")
# Words that stand before a colon in documents and logs, and are nobody's name.
_LABEL = re.compile(
    r"(?:info|debug|trace|warn(?:ing)?|error|fatal|notice|critical|decided|agreed|resolved|rule|reason|todo"
    r"|action|topic|subject|from|to|cc|name|description|created|updated|type|version|time|when|step \d+)\b",
    re.I,
)
# What the program says itself: joins, reactions and counts of replies.
_NOTICE = re.compile(
    rf"(?:{_STAMP} - |(?:\S{{1,20}} )?(?:-!-|-->|<--) ).*\b(?:joined|left|quit|added|created|encrypted)\b.*"
    r"|\d+ repl(?:y|ies)\b.*|Last reply .*|View thread|\(?[Ee]dited\)?|\d{1,3}|<Media omitted>"
)
_CONVERSATION = re.compile(r"\?|\+1|\b(?:I|let['’]?s|agreed?|decided|hi|hey|thanks|ok|yes|sure)\b", re.I)
_HEADING = re.compile(rf"#{{1,6}} (?!.{{0,80}}{_TIME})")
_CUE_TIMES = re.compile(r"[\d:.]{5,} --> ")
_VOICE = re.compile(r"<v ([^<>]{1,60})>")
_LONGEST_OPENING = 300
_OPENING_LINES = 15
_LONGEST_SENTENCE = 1000
_MOST_LINES_A_MESSAGE = 6


@dataclass(slots=True)
class Message:
    """What one person sent at one time. `lines` starts at the file's `line`, and has none missing."""

    speaker: str
    line: int
    lines: list[str]
    sent: WrittenDate | None = None

    @property
    def text(self) -> str:
        """The message on one line."""
        return " ".join(" ".join(self.lines).split())


def read_messages(text: str) -> list[Message]:
    """Return the messages of a chat, or nothing if the text is no chat."""
    lines = text.split("\n")
    if text.startswith("WEBVTT"):
        return list(_captions(lines))
    headings = list(islice((line for line in lines if _HEADING.match(line) and not _day_of(line)), 3))
    if len(headings) > 2 or any(part_named(line) in ("decision", "status") for line in headings):
        return []
    # Most files are no chat, and their first lines show it.
    first = list(islice(filter(str.strip, lines), _OPENING_LINES))
    # Where messages have a time, a line such as "Also: ..." is part of one.
    for timed in (True, False):
        messages = _messages(first, timed=timed) and _messages(lines, timed=timed)
        if messages and _is_chat(messages, lines, timed=timed):
            return messages
    return []


def _is_chat(messages: Sequence[Message], lines: Sequence[str], *, timed: bool) -> bool:
    """Return whether messages make up the bulk of a text, and people take turns in them."""
    written = sum(bool(line.strip()) for line in lines)
    if sum(bool(line.strip()) for line in lines[: messages[0].line - 1]) > max(2, written / 3):
        return False
    if timed:
        return written <= _MOST_LINES_A_MESSAGE * (len(messages) + 1) and (len(messages) > 1 or written < 3)
    turns = Counter(message.speaker for message in messages)
    talk = sum(len(message.lines[0].split()) > 2 for message in messages) >= len(messages) / 4
    if max(turns.values()) > 1:
        enough = len(messages) >= written / 2
    else:  # Where nobody speaks twice, the names may as well be labels.
        enough = len(messages) >= written - 1 and any(_is_talk(message.text) for message in messages)
    has_status = any(part_named(line.partition(":")[0]) == "status" for line in lines[:10])
    return len(turns) > 1 and talk and enough and not has_status


def _is_talk(text: str) -> bool:
    return bool(_CONVERSATION.search(text)) or is_small_talk(text)


def _messages(lines: Sequence[str], *, timed: bool) -> list[Message]:
    messages: list[Message] = []
    sent = None
    bare = [" ".join(_DRESSING.sub("", line).split()) for line in lines]
    for index, line in enumerate(bare):
        opening = _opening(line, _TIMED if timed else _UNTIMED)
        if timed and _STAMP_ALONE.fullmatch(line):
            speaker = _speaker_above(bare[index - 1] if index else "", messages)
            opening = {"name": speaker, "stamp": line} if speaker else None
        if opening:
            sent = find_date(opening.get("stamp") or "") or sent
            messages.append(Message(opening["name"], index + 1, [opening.get("text") or ""], sent))
            continue
        day = _day_of(line)
        sent = day or sent
        if messages:
            messages[-1].lines.append(
                "" if day or _NOTICE.fullmatch(line[:_LONGEST_OPENING]) else lines[index]
            )
    return messages


def _speaker_above(above: str, messages: list[Message]) -> str:
    """Return who speaks after a time on a line of its own: the name above it, or else the last speaker.

    The name is taken off the end of the last message.
    """
    if not messages:
        return above if _is_name(above) else ""
    last = messages[-1]
    if not _is_name(above) or not any(map(str.strip, last.lines[:-1])):
        return last.speaker
    last.lines.pop()
    return above


def _opening(line: str, patterns: Sequence[re.Pattern[str]]) -> dict[str, str] | None:
    """Return the name, the time and the text in a line that opens a message, or None for any other."""
    for pattern in patterns:
        found = pattern.fullmatch(line[:_LONGEST_OPENING])
        parts = found.groupdict() if found else {}
        # Zoom says where the name is. After a time, even words in lower case are one.
        if found and (
            "zoom" in parts or _is_name(found["name"].title() if found.start("name") else found["name"])
        ):
            return parts | {"text": line[found.start("text") :]} if parts.get("text") else parts
    return None


def _is_name(text: str) -> bool:
    """Return whether some words can be a name: one word, or several that open and end with a capital."""
    if not _NAME_ALONE.fullmatch(text) or _LABEL.match(text) or part_named(text):
        return False
    words = text.split()
    return len(words) == 1 or not (words[0][0].islower() or words[-1][0].islower())


def _day_of(line: str) -> WrittenDate | None:
    """Return the date in a line that says little else, as the one between the days of a chat does."""
    day = find_date(line) if len(line) < 60 else None
    rest = re.findall(r"[^\W\d]+", line.replace(day.text, "")) if day else []
    return day if day and day.whole and len(rest) <= 3 and not line.endswith(".") else None


def _is_unfinished(said: str) -> bool:
    return len(said) < _LONGEST_SENTENCE and not said.endswith((".", "?", "!"))


def _captions(lines: Sequence[str]) -> Iterator[Message]:
    """Yield what each speaker says in the subtitles of a call, where a sentence may span several cues."""
    message: Message | None = None
    in_cue = False
    for number, line in enumerate(lines, 1):
        is_said = in_cue and bool(line.strip())
        in_cue = is_said or bool(_CUE_TIMES.match(line))
        if not is_said:
            continue
        said = _VOICE.sub(r"\1: ", line).replace("</v>", "").strip()
        opening = _opening(said, _UNTIMED) or {"name": message.speaker if message else "", "text": said}
        if message and message.speaker == opening["name"] and _is_unfinished(message.lines[0]):
            message.lines[0] += f" {opening['text']}"
        else:
            yield from [message] if message else []
            message = Message(opening["name"], number, [opening["text"]])
    yield from [message] if message else []
