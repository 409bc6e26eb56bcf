"""Finds what the people in a chat agreed: what they say so of, and the proposals that others accept."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from decisis.readers.markup.markdown import scan_markdown
from decisis.readers.minutes.messages import Message
from decisis.readers.minutes.remarks import Remark, as_markdown, read_remarks
from decisis.readers.minutes.resolutions import Point, find_resolutions, has_substance
from decisis.readers.small_talk import is_joke, is_small_talk
from decisis.text.sentences import sentences

# For how many messages an answer is still about what was said.
_REACH = 6
_FILLER = re.compile(
    r"(?:(?:ok(?:ay)?|so|alright|right|great|cool|good|fyi|btw|then|also|and|yes|yeah|well|hey|hi|team|all"
    r"|folks|everyone|thanks|recap|summary|update|reminder|heads[- ]up|for the record|to (?:confirm|recap"
    r"|summari[sz]e|sum up)|just|@[\w.-]++)(?: ?[,:.!–—-]++ ?| (?=we\b|let|so\b|then\b|to\b|decision))"
    r"|@[\w.-]++ |:[\w+-]++: |[^\w\s\[#]{1,3} ){1,4}",
    re.I,
)
# A clause before "we agreed", unless it makes that a wish, a condition or hearsay.
_LEAD_IN = re.compile(
    r"\A(?!.{0,60}\b(?:if|unless|suppose|imagine|wish|maybe|think|thought|said|says|last|earlier|ago)\b)"
    r"(?P<clause>[^,:?]{1,60})(?:[,:]| [-–—]) "
    r"(?=we(?:['’]ve| have)?(?: all)? (?:agreed|decided) (?:to|that|on|not))",
    re.I,
)
# Such a clause says where or when the agreement holds, unless it says where it was made.
_LIMITS = re.compile(
    r"(?!.*\b(?:call|meeting|sync|stand-?up|retro|discussion|chat|thread|the end|short|info)\b)"
    r"(?:for|in|on|at|when|while|until|during|from|only|except|outside|within|starting|as of|regarding)\b"
    r"|.*\bonly$",
    re.I,
)
_CORRECTS = re.compile(r"\bI meant\b|^\W*+(?:(?:sorry|oops)\W++)?(?:correction|typo|make that)\b|^\*\d", re.I)
_AMOUNT = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*(?: ?(?P<unit>[^\W\d]+|%))?")
_NUMBER = re.compile(r"^[\d.,]+")
_WE_LABEL = re.compile(r"\Awe(?:['’]ve| have)?(?: all)? (?=(?:agreed|decided):)", re.I)
_TRAILER = re.compile(
    r"(?: ?(?::[a-z_+-]{2,30}:|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]|\(edited\))){1,9}$"
)
_SETTLES = re.compile(r"agree|deci[ds]|consensus|conclusion|resol|voted", re.I)
# Without "we", these are one person's answer or one person's choice.
_ONE_VOICE = re.compile(r"(?:agreed|decided) (?:that|on|we)\b|decided to\b", re.I)
_PROPOSES = re.compile(
    r"(?:let['’]?s|let us|(?:I think |I['’]d say )?we (?:should|ought to)|(?:should|shall|can|could) we"
    r"|(?:how about|what if|why don['’]t) we|I(?:['’]d| would)? (?:propose|suggest|vote|recommend)"
    r"(?: that)?(?: we(?: should)?| to)?|(?:my )?(?:proposal|suggestion)(?::| is to)|proposed:"
    r"|any objections? (?:to|if we)|(?:are we|is everyone) (?:ok|okay|fine|happy) (?:to|with)) (?=\S)",
    re.I,
)
_ASKS_FOR_A_VOTE = re.compile(r",? (?:ok|okay|right|agreed|thoughts|any objections?|wdyt)\?$", re.I)
_ACCEPTS = re.compile(
    r"(?:(?:ok(?:ay)?|sure|great|cool)\W{1,3})?(?:\+1|👍|✅|:\+1:|:thumbsup:|(?:I )?agreed?|approved|yes|yep"
    r"|yeah|(?:that )?(?:sounds good|works for me|makes sense)|sgtm|lgtm|fine (?:by|with) me|no objections?"
    r"|(?:let['’]?s )?do (?:it|that)|go for it|good (?:idea|call)|deal)"
    r"(?: (?:from|to|with|for) (?:me|that|this))?(?: ?[^\w\s]|$)",
    re.I,
)
# "Yes" also answers questions of fact and opens refusals, so only more assent may follow it.
_YES = re.compile(r"(?:(?:ok(?:ay)?|sure|great|cool)\W{1,3})?(?:yes|yep|yeah)\b[\s,.!:;–—-]*+", re.I)
_ASSENT = re.compile(
    r"[^\w]*+$|:[\w+-]+:$|(?:please|thanks|sure|definitely|absolutely|of course|let['’]?s|I['’]ll|will do)\b",
    re.I,
)
_RESERVES = re.compile(r"\?|\b(?:but|unless|if|though|however|except|maybe|instead|rather)\b", re.I)
_OBJECTS = re.compile(
    r"^\W*+(?:no(?:pe|t yet)?(?: ?[,.!]|$| we\b| way)|nah\b|wait\b|hold (?:on|off)|actually\b)"
    r"|(?<!\S)-1\b|👎|\b(?:disagree|I object|veto|rather not|not (?:so )?(?:sure|convinced)|bad idea"
    r"|don['’]t (?:think|agree)|(?:did ?n[o'’]t|never|have ?n[o'’]t) (?:agree|decide)d?|scratch that"
    r"|never ?mind|kidding|jk)\b",
    re.I,
)
# A proposal to talk, to look or to do one small thing now, or one that needs the chat to be understood.
_PASSING = re.compile(
    r"(?:talk|chat|discuss|meet|sync|catch up|hop|jump|see|look|check|wait|ask|ping|think|revisit|circle"
    r"|get (?:going|started)|(?:take|have) a|wrap up|go (?:ahead|home)|move on|start the|go \w+ing)\b"
    r"|\S+ (?:with )?(?:it|that|this|them|those)\b|.*\b(?:today|tonight|tomorrow|this (?:morning|afternoon)"
    r"|at \d\d?(?::\d\d| ?[ap]m)?$|the (?:meeting|call|stand-?up))\b",
    re.I,
)


def find_agreements(messages: Sequence[Message]) -> Iterator[tuple[Message, Point]]:
    """Yield each point that was agreed, with the message that words it."""
    for at, message in enumerate(messages):
        answers = messages[at + 1 : at + 1 + _REACH]
        points = _stated(message) if _SETTLES.search(message.text) else []
        # After a question, a "no" answers that.
        if points and (message.text.endswith("?") or not _is_disputed(answers[:2])):
            agreed = [point for point in points if not is_small_talk(point.text)]
        elif not points and _is_accepted(message, answers) and (point := _proposal(message)):
            agreed = [point]
        else:
            continue
        yield from ((message, point) for point in _corrected(agreed, message, answers[:2]))


def _corrected(points: list[Point], message: Message, answers: Sequence[Message]) -> list[Point]:
    """Return the points with the amount that their speaker meant, or none if the correction is unclear."""
    for answer in answers:
        if answer.speaker == message.speaker and _CORRECTS.search(answer.text):
            meant = list(_AMOUNT.finditer(answer.text))
            said = [
                (point, amount)
                for point in points
                for amount in _AMOUNT.finditer(point.text)
                if len(meant) == 1 and meant[0]["unit"] in (None, amount["unit"])
            ]
            if len(said) != 1:
                return []
            [(wrong, amount)] = said
            right = meant[0].group() if meant[0]["unit"] else _NUMBER.sub(meant[0].group(), amount.group())
            text = wrong.text[: amount.start()] + right + wrong.text[amount.end() :]
            return [replace(point, text=text) if point is wrong else point for point in points]
        if _opens_a_subject(answer):
            break
    return points


def _remarks(message: Message) -> list[Remark]:
    """Return the lines of a message, without markup, quotes of others, and words that only open a turn."""
    blocks = [
        block for block in scan_markdown(as_markdown("\n".join(message.lines))).blocks if not block.quoted
    ]
    return [
        replace(each, text=" ".join(map(_bare, sentences(each.text))), line=message.line + each.line - 1)
        for each in read_remarks(blocks)
    ]


def _bare(sentence: str) -> str:
    filler = _FILLER.match(sentence)
    rest = _TRAILER.sub("", sentence[filler.end() if filler else 0 :])
    if lead := _LEAD_IN.match(rest):
        clause, rest = lead["clause"], rest[lead.end() :]
        if _LIMITS.match(clause) and not rest.endswith("?"):
            rest = f"{rest.rstrip('.!')} ({clause[0].lower()}{clause[1:]})"
    return _WE_LABEL.sub("", rest)


def _stated(message: Message) -> list[Point]:
    """Return what a message says was agreed, in the words that minutes would use."""
    points = [] if is_joke(message.text) else find_resolutions(_remarks(message))[0]
    return [point for point in points if not (point.open or _ONE_VOICE.match(point.text))]


def _proposal(message: Message) -> Point | None:
    """Return the one thing that a message proposes, without the words that propose it, or None."""
    proposals = [
        Point(_ASKS_FOR_A_VOTE.sub("", sentence[lead.end() :]).rstrip("?"), remark.line)
        for remark in _remarks(message)
        for sentence in sentences(remark.text)
        # "Yes" is no answer to a choice.
        if (lead := _PROPOSES.match(sentence)) and not (sentence.endswith("?") and " or " in sentence)
    ]
    if len(proposals) != 1 or is_small_talk(message.text):
        return None
    text = proposals[0].text
    if len(text.split()) < 2 or _PASSING.match(text) or not has_substance(proposals[0]):
        return None
    text = re.sub(r"^not ", "do not ", text)
    return replace(proposals[0], text=text[0].upper() + text[1:] if text.split()[0].isalpha() else text)


def _is_accepted(message: Message, answers: Sequence[Message]) -> bool:
    """Return whether the first answer is a plain yes from someone else, and nobody objects soon after."""
    for at, answer in enumerate(answers):
        if answer.speaker != message.speaker:
            return _accepts(answer.text) and not _is_disputed(answers[at:])
        if _opens_a_subject(answer) or _OBJECTS.search(answer.text):
            return False
    return False


def _accepts(answer: str) -> bool:
    if not _ACCEPTS.match(answer) or _RESERVES.search(answer):
        return False
    rest = answer[yes.end() :] if (yes := _YES.match(answer)) else ""
    return bool(_ASSENT.match(rest) or _ACCEPTS.match(rest)) and not re.match(r"(?i)\S+ (?:not|no)\b", rest)


def _is_disputed(answers: Sequence[Message]) -> bool:
    """Return whether someone objects before the talk turns to something else."""
    for answer in answers:
        if _OBJECTS.search(answer.text):
            return True
        if _opens_a_subject(answer):
            break
    return False


def _opens_a_subject(message: Message) -> bool:
    text = _bare(message.text)
    proposes = _PROPOSES.match(text) and not _ACCEPTS.match(text)
    return bool(proposes) or text.endswith("?") or is_small_talk(text)
