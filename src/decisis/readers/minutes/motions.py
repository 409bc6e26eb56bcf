"""Reads motions and proposals, which count only if the minutes go on to say that they carried."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from decisis.readers.minutes.remarks import Remark
from decisis.text.sentences import sentences

_NAME = r"[A-Z][\w.'’-]{0,25}(?: [A-Z][\w.'’-]{0,25}){0,3}"
_MOVED = re.compile(
    rf"(?i:motion|proposal|proposed(?: resolution)?|vote)(?: #?\d[\d.-]{{0,12}})?(?: \([^()]++\))?: "
    rf"|(?:(?i:(?:a |the )?motion(?: was made| made)?|(?:it was )?moved(?: and seconded)?)(?: by {_NAME})?"
    rf"|{_NAME} (?:moved|motioned|made a motion))"
    rf"(?:,? (?:and )?(?:seconded by {_NAME}|{_NAME} seconded))?[,:]? (?:to|that) "
)
_SUBJECT = r"(?:(?:the )?(?:motion|proposal|resolution|vote|result|outcome):? (?:was |is )?)?"
_EDGE = r"(?:^|(?<=[.;,:)] )|(?<=[-–—] )|(?<=\()|(?<= and ))"
_END = r"(?= ?(?:$|[.,;:!()–—-]|\d+(?:[-–/]| to )\d|unanimous|with\b|by\b|on a\b|for (?:lack|want)))"
_CARRIED = re.compile(
    rf"{_EDGE}{_SUBJECT}(?:unanimously )?(?:carrie[ds]|passe[ds]|approved|adopted|accepted|agreed|resolved"
    rf"|all in favou?r|no objections?){_END}",
    re.I,
)
_FAILED = re.compile(
    rf"{_EDGE}{_SUBJECT}(?:fail(?:ed|s)|defeated|lost|rejected|denied|withdrawn|tabled|postponed"
    rf"|deferred|died|not (?:carried|passed|approved|adopted|accepted|agreed)|d(?:id|oes) not (?:carry|pass)"
    rf"|no consensus){_END}",
    re.I,
)
_SECONDED = re.compile(rf"[,;(]? ?\b(?:[Ss]econded|[Mm]oved by|Second:)|[,;] {_NAME} seconded")
_SPEAKER = re.compile(r"(?!result|outcome|vote|motion|decision|status|resol)[\w .'’-]{1,40}: ", re.I)
# An outcome with words of its own replaces the proposal.
_REWORDED = re.compile(r"(?:resol\w+|decision)[^:]{0,6}[:,] (?:\S+ ){2}", re.I)
# For how many remarks a bare "Approved" is about the motion. A later outcome must name it.
_REACH = 6
_NAMES_THE_MOTION = re.compile(r"\W*+(?:the )?(?:motion|proposal|vote)\b", re.I)
# Initials look like the ends of sentences, so "Moved by A. B. Smith to" spans several.
_OPENING_SENTENCES = 10


def carried_motion(remarks: Sequence[Remark], at: int) -> str | None:
    """Return the words of the motion in the remark at `at` if it carried, or else None."""
    rest = _after_moving(remarks[at].text)
    if rest is None:
        return None
    ends = (match.start() for p in (_SECONDED, _CARRIED, _FAILED) if (match := p.search(rest, 1)))
    words = sentences(rest[: min(ends, default=len(rest))])
    if words and _carried(chain([rest[len(words[0]) - 1 :]], _following(remarks, at), _later(remarks, at))):
        return re.sub(r"(?:[ ,;:(–—-]| and){1,6}$| (?:was|is) $", "", words[0])
    return None


def _after_moving(text: str) -> str | None:
    """Return what follows the first "moved to" or the like that opens a sentence, or None."""
    parts = sentences(text)
    for index in range(len(parts)):
        if moved := _MOVED.match(" ".join(parts[index : index + _OPENING_SENTENCES])):
            return " ".join(parts[index:])[moved.end() :]
    return None


def was_defeated(remarks: Sequence[Remark], at: int) -> bool:
    """Return whether the words right after the remark at `at` say that it failed.

    Boards word a motion as "RESOLVED, that ..." before they vote on it.
    """
    after = [*sentences(remarks[at].text)[1:], *_following(remarks, at)[:1]]
    return any(_FAILED.match(text) and len(text.split()) < 8 and not _SPEAKER.match(text) for text in after)


def _following(remarks: Sequence[Remark], at: int) -> list[str]:
    """Return the next few remarks that could give the outcome, up to a heading or another motion."""
    texts = []
    for remark in remarks[at + 1 : at + 1 + _REACH]:
        if remark.heading or _MOVED.match(remark.text):
            break
        # One person's "agreed" is not the meeting's.
        if not _SPEAKER.match(remark.text):
            texts.append(remark.text)
    return texts


def _later(remarks: Sequence[Remark], at: int) -> Iterator[str]:
    """Yield the remarks that name the motion after a long debate, up to a heading or another motion."""
    for index in range(at + 1, len(remarks)):
        remark = remarks[index]
        if remark.heading or _after_moving(remark.text) is not None:
            return
        if index > at + _REACH and (_NAMES_THE_MOTION.match(remark.text) or _REWORDED.match(remark.text)):
            yield remark.text


def _carried(texts: Iterable[str]) -> bool:
    """Return whether the first outcome in these texts is that the motion carried as it was worded."""
    for text in texts:
        if _FAILED.search(text):
            return False
        if _REWORDED.match(text):
            return False
        if _CARRIED.search(text):
            return not text.endswith("?")
    return False
