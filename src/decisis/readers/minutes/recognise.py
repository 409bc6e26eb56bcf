"""Tells meeting notes from decision records by scoring the evidence for each, without parsing."""

import re
from pathlib import Path

from decisis.readers.agent_files import is_agent_file
from decisis.readers.file_names import is_index, is_records_folder, parse_name, words_of
from decisis.text.bullets import MARK, NUMBER
from decisis.text.dates import find_date

_ENOUGH = 3
_LONGEST_LINE = 300

_MEETING = re.compile(
    r"(?<!\d )(?<!five )(?<!ten )\bminutes\b|\b(?:meetings?|call|sync|session|standup|retro) (?:notes"
    r"|summary)\b|\bnotes (?:from|of|for) .{0,40}\b(?:meeting|call|sync)\b|\b(?:telco|telecon"
    r"|teleconference|mtg)\b|\bmeeting(?: agenda)?(?:$| \d| of\b| on\b)"
)
_GATHERING = re.compile(
    r"\b(?:meetings?|notes|sync|stand ?up|weekly|monthly|retro(?:spective)?|call|agenda|triage|planning"
    r"|kick ?off|workshop|huddle|offsite|f2f|committee|board|council|wg|working group|catch ?up|review)\b"
)
_MINUTES_FOLDER = re.compile(r"(?:.* )?(?:minutes|meetings?|meeting ?notes)")
_TAGS = re.compile(r"</?(?:h[1-6]|p|b|strong|td|th|tr|li)>|[*_`]")
_LEAD = re.compile(rf"(?:[\s#=>|:]|{MARK})*+(?:{NUMBER} )?")
_LABEL_END = r"(?: \(\d+\))? ?(?:[:|]|[-–—] |[#=]*$)"


def _label(words: str) -> re.Pattern[str]:
    """Return a pattern for a line that starts with these words as a heading or a label."""
    return re.compile(rf"(?m)^(?:{words}){_LABEL_END}")


# Each pattern comes with the weight that a match adds to the score.
_MINUTES_EVIDENCE = (
    (2, _label(r"(?:meeting )?attendees|attendance|(?:\w+ )?present|participants|attending|in attendance")),
    (1, _label(r"apologies|regrets|(?:\w+ )?absent|roll call")),
    (1, _label(r"scribes?|scribenick|note[- ]?takers?|minute[- ]?taker|chairs?|facilitator|moderator")),
    (1, _label(r"agenda(?: items)?|topics?|aob|any other business|(?:old|new) business")),
    (1, _label(r"decisions(?: made| taken)?|key decisions|resolutions")),
    (2, _label(r"meeting(?: date)?|next meeting|call to order|adjourn(?:ment|ed)?")),
    (1, re.compile(r"(?m)^(?:decided|agreed|consensus|decision|resolved): \w")),
    (2, re.compile(r"(?m)^(?:<[^<>\s]{1,30}> )?resolution #?\d+:|\bmotion (?:was )?(?:carrie|passe)[ds]\b")),
    (1, re.compile(r"\b(?:called to order|meeting (?:was )?(?:adjourned|ended|started)|seconded by)\b")),
    (2, re.compile(r"(?m)^(?:\[?\d\d:\d\d(?::\d\d)?\]? )?<[^<>\s]{1,30}> (?:resol|propos|agreed|#agreed)")),
)
# Plans, guides and tests have these too.
_FOLLOW_UPS = _label(r"action items?|actions?|next steps")
_RECORD_EVIDENCE = (
    (2, re.compile(r"(?m)^status[\s:|-]{1,12}(?:accepted|proposed|super[sc]eded|deprecated|rejected)\b")),
    (1, _label(r"context(?: and problem statement)?|problem statement|motivation")),
    (1, _label(r"decision outcome|decision drivers|deciders|decision[- ]makers")),
    (1, re.compile(r"(?m)^decision$")),
    (2, _label(r"(?:positive |negative )?consequences")),
    (1, _label(r"considered options|(?:options|alternatives) considered")),
)
_RESOLVED_IN_CAPITALS = re.compile(r"(?m)^[\s>*_-]{0,20}(?:RESOLVED|RESOLUTION)\b")
_SCRIBES_COMMAND = re.compile(r"> (?:#startmeeting|#agreed|(?:RESOLVED|RESOLUTION|[Ss]cribe(?:[Nn]ick)?):)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_RECORD_TITLE = re.compile(r"adr ?\d|adr\b(?! (?:review|meeting|sync))|architectur\w+ decision record")


def is_minutes(text: str, path: Path, *, named: bool = False) -> bool:
    """Return whether a file is meeting notes. One that the user `named` needs a little less evidence."""
    if is_agent_file(path.as_posix()):
        return False
    shown = _COMMENT.sub(lambda found: found[0] if found[0][-3:] != "-->" else "", text)
    lines = [_bare(line) for line in shown.split("\n")]
    body, title = "\n".join(lines), _title(shown, lines)
    by_name = _minutes_name_score(title, path)
    if by_name < _ENOUGH and _is_decision_log(title, path):
        return False
    score = by_name + _minutes_body_score(shown, body)
    if _FOLLOW_UPS.search(body) and (score > 1 or find_date(f"{path.name} {title}")):
        score += 1
    needed = _ENOUGH - 1 if named else _ENOUGH
    return score >= needed and score > _record_name_score(title, path) + _body_score(_RECORD_EVIDENCE, body)


def is_minuted(text: str) -> bool:
    """Return whether a chat is itself minutes, with a roll call, a scribe or formal resolutions."""
    body = "\n".join(map(_bare, text.split("\n")))
    return _minutes_body_score(text, body) >= _ENOUGH or bool(_SCRIBES_COMMAND.search(text))


def _minutes_body_score(text: str, body: str) -> int:
    return _body_score(_MINUTES_EVIDENCE, body) + (2 if _RESOLVED_IN_CAPITALS.search(text) else 0)


def _is_decision_log(title: str, path: Path) -> bool:
    """Return whether a file's name or title is that of a running log, and not of one day's decisions."""
    names = [" ".join(words_of(name)) for name in (title[:100], path.stem)]
    return any(map(is_records_folder, names)) and not find_date(f"{path.name} {title}")


def _bare(line: str) -> str:
    """Return a line in lower case, without markup or a list mark."""
    line = _TAGS.sub("", line[:_LONGEST_LINE]).lower()
    lead = _LEAD.match(line)
    return " ".join(line[lead.end() if lead else 0 :].split())


def _body_score(evidence: tuple[tuple[int, re.Pattern[str]], ...], body: str) -> int:
    """Return the sum of the weights of the patterns that the text matches."""
    return sum(weight for weight, pattern in evidence if pattern.search(body))


def _title(text: str, lines: list[str]) -> str:
    if text.lstrip().startswith("---"):
        if stated := next((line[6:] for line in lines[:30] if line.startswith("title:")), ""):
            return stated
        lines = lines[text.count("\n", 0, max(text.find("\n---", 3), 0)) + 1 :]
    return next((line for line in lines if line and not line.startswith("<")), "")


def _minutes_name_score(title: str, path: Path) -> int:
    """Return the evidence for minutes in the title, the file name and the folder.

    These tend to say the same, so the score is not added up over them.
    """
    stem = parse_name(path.name).stem.removesuffix(".txt")
    folders = [" ".join(words_of(part)) for part in path.absolute().parent.parts[-3:]]
    folder = next((name for name in reversed(folders) if not name.replace(" ", "").isdigit()), "")
    names = [" ".join(words_of(name)) for name in (title[:100], stem)]
    if is_index(stem) and not find_date(f"{title} {path.parent.name}"):
        return 0
    if any(_MEETING.search(name) for name in names) or _MINUTES_FOLDER.fullmatch(folder):
        return _ENOUGH
    dated = bool(find_date(title) or find_date(stem))
    gathering = folder == "notes" or any(_GATHERING.search(name) for name in names)
    return [dated, gathering].count(True)


def _record_name_score(title: str, path: Path) -> int:
    """Return the evidence for a decision record in the title, the file name and the folder."""
    score = 0
    if _RECORD_TITLE.match(" ".join(words_of(title))):
        score += 4
    if parse_name(path.name).formal:
        score += 2
    if is_records_folder(path.absolute().parent.name):
        score += 2
    return score
