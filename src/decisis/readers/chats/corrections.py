"""Picks the sentences in which a user states a lasting rule, and trims them to stand alone."""

import re
from collections.abc import Iterator

from decisis.readers.chats.cues import DIRECTIVE, LASTING, is_explicit_rule, is_passing
from decisis.readers.chats.lasting import reads_as_lasting
from decisis.text.bullets import BULLET
from decisis.text.sentences import sentence_spans

# A sentence of more characters is not read, and is reported if it may hold a rule.
_LONGEST = 2000
# A rule's wording shows in its opening, and the learned weights know no longer sentences.
_OPENING = 500
_MAY_BE_A_RULE = re.compile(r"\b(?:always|never|decided|rule:|remember that)", re.I)

_BULLET = re.compile(rf"\s*+(?:{BULLET}|#(?!#)) +")
_BREAK = r"(?: ?[,.!:;…—–]+ ?| -+ )"
_FILLER = re.compile(
    r"(?:no+|nope|nah|wait|stop|wrong|yes|yeah|yep|right|good|great|nice|cool|fine|perfect|thanks"
    r"|thank you|sorry|again|well|look|listen|dude|claude|note|important|nit|seriously|come on"
    r"|hold on|hang on|to be clear|ps|(?:that['’]?s|this is) (?:wrong|not right|fine|better)"
    r"|looks good|lgtm|not quite|heads[- ]up|one more thing"
    rf"|(?:as|like) i said|i(?:['’]ve)? (?:already )?told you(?: before| already)?|for the last time){_BREAK}"
    r"|(?:ok(?:ay)?|oh|ah|ugh+|argh+|hm+|um+|hey|actually|also|and|but|so|btw|by the way|fyi|nope|nah"
    r"|please|pls|note that"
    rf"|anyway|no(?= (?:no|we|always|never|don['’]?t|use|in this|from now|wait)\b))(?:{_BREAK}| )",
    re.I,
)
_OBJECTION = re.compile(
    r"\W*+(?:no+|nope|nah|wrong|stop|ugh+|again|not quite|that['’]?s (?:wrong|not))\b", re.I
)
_LABEL = re.compile(
    r"(?:(?:(?:new|house|team|project|general|standing|hard|ground|final) )?(?:decided|decision|rule"
    r"|convention|policy|agreed|rule of thumb)(?: (?:going forward|from now on|here|for this (?:repo"
    r"|project)))? ?(?::|[-–—]+ )|(?:remember|keep in mind|bear in mind|(?:note )?for "
    r"(?:future reference|the future|next time))"
    r"(?: this| for (?:the future|next time))?(?: that\b(?! (?:bug|error|issue|time|thing|one)\b)"
    r"|(?= we )| ?[:,]| [-–—]+ )) ?",
    re.I,
)
_RULES_FOLLOW = re.compile(r"\b(?:rules|conventions|decisions|decided|standards|remember)\b", re.I)
_PERSONA = re.compile(
    r"(?:you are|you['’]re) (?:an?|my|now an?) |(?:act|acting|respond) as |pretend |your (?:role|job) is",
    re.I,
)
_THIS_TASK = re.compile(r"(?:just |only )?(?:for|during) this (?:task|session|chat|conversation)\b", re.I)
_CLAUSE = re.compile(r"[,;:] | [-–—]+ |[—–]| (?=(?:but|and|because|since) (?:we|always|never|from now)\b)")
_CONFIRMS = re.compile(
    r"(?:always|ever|no exceptions|remember (?:that|this)|(?:that|this)(?:['’]s| is) (?:the|our|a) (?:\w+ )?"
    r"(?:rule|convention|policy|standard)|(?:do (?:that|this|it)(?: that way)? )?(?:from now on"
    r"|going forward))"
    r"(?: here| from now on| going forward| for (?:next time|the future)| in this \w+)?\W*",
    re.I,
)
_POINTS_BACK = re.compile(
    r"\b(?:do(?:ing)? (?:that|this|it|so)|(?:that|this) way|like (?:that|this)|(?:that|this) one)\b"
    r"|^(?:[\w'’,]+ ){1,4}?(?:it|them|those|these|that(?=\W*$| (?:here|again|in)\b)|this(?=\W*$| again))\b"
    r"|^(?:it|they|those|these|that|this(?! (?:repo|project|codebase|team|service|app)))\b",
    re.I,
)
_TASK_AFTER = re.compile(
    r"(?:[,;]| [-–—]+) (?:so |and |now )?(?:please )?(?:can you|could you|(?:fix|redo|revert|change|undo|swap"
    r"|switch|update|remove|rewrite|move) (?:it|that|this|them|those))\b.*",
    re.I,
)
_SCOPES = re.compile(
    r"(?:if|when(?:ever)?|where(?:ver)?|while|for|in|on|at|to|with(?:in|out)?|under|before|after|during"
    r"|until|unless|once|inside|outside|across|around|between|among|except|apart|other than|as long as)\b",
    re.I,
)
_EXCEPTS = re.compile(r"(?:except|unless|apart from|other than|the (?:one|only) exception)\b", re.I)
# The words after the colon are to be written somewhere, or are somebody else's rule.
_DICTATES = re.compile(
    r"(?:add|write|put|print|show|display|set|change|make|insert)\b[^:]{0,80}"
    r"\b(?:message|text|label|copy|string|banner|tooltip|title|comment|say)s?\b[^:]{0,30}:"
    r"|(?:at )?my (?:old|last|previous|former) ",
    re.I,
)
_TAG_QUESTION = re.compile(r",? (?:ok(?:ay)?|got it|understood|remember|alright)\?+$", re.I)


def find_corrections(text: str) -> Iterator[tuple[int, str]]:
    """Yield each rule in one turn of the user, as the number of lines before it and its text."""
    previous, lead_in, last_line = "", "", 0
    objecting = task_only = False
    for line, listed, sentence in _sentences(text):
        lead_in = lead_in if listed else ""
        previous = previous if line - last_line < 2 else ""
        objecting = objecting or bool(_OBJECTION.match(sentence))
        said, last_line = _trimmed(sentence), line
        task_only = task_only or bool(_PERSONA.match(said) or _THIS_TASK.match(said))
        if len(said) > _LONGEST or is_passing(lead_in) or _DICTATES.match(said):
            continue
        if said.endswith(":"):
            lead_in, previous = said, ""
            continue
        announced = bool(_RULES_FOLLOW.search(lead_in) or LASTING.search(lead_in))
        # The orders that follow "You are a ..." or "For this task, ..." do not bind the project.
        if not task_only or _LABEL.match(said) or re.search(r"(?i)\b(?:we|our)\b", said):
            rule = _standing_alone(said, previous, announced=announced, objecting=objecting)
            if rule and len(rule.split()) >= 2:
                yield line, rule
                said = ""
        previous = said


def overlong_rules(text: str) -> Iterator[int]:
    """Yield the number of lines before each sentence that may state a rule, but is too long to read."""
    for line, _, sentence in _sentences(text) if len(text) > _LONGEST else ():
        if len(_trimmed(sentence)) > _LONGEST and (
            _MAY_BE_A_RULE.search(sentence) or LASTING.search(sentence) or _is_likely(sentence)
        ):
            yield line


def _sentences(text: str) -> Iterator[tuple[int, bool, str]]:
    """Yield each sentence as its line, whether it is in a list item, and its text.

    People end a sentence with a line break as often as with a stop, but editors wrap lines too.
    """
    paragraphs: list[tuple[int, bool, list[str]]] = []
    before = ""
    for number, line in enumerate(text.split("\n")):
        bullet = _BULLET.match(line)
        words = line[bullet.end() if bullet else 0 :].strip()
        if words and not bullet and 60 < len(before) < 121 and before[-1] not in ".!?:" and _continues(words):
            paragraphs[-1][2].append(words)
        elif words:
            paragraphs.append((number, bool(bullet), [words]))
        before = words
    for number, listed, lines in paragraphs:
        paragraph, done = "\n".join(lines), 0
        for start, end in _with_exceptions(paragraph):
            number, done = number + paragraph.count("\n", done, start), start
            yield number, listed, " ".join(paragraph[start:end].split())


def _with_exceptions(paragraph: str) -> list[tuple[int, int]]:
    """Return the spans of the sentences, joining one such as "Except in tests." to the one before.

    Without its exception, a rule would say more than the user did.
    """
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(paragraph):
        spans.append((spans.pop()[0] if spans and _EXCEPTS.match(paragraph, start) else start, end))
    return spans


def _continues(line: str) -> bool:
    """Return whether a line reads like the wrapped rest of the line before it."""
    return line[0].islower() and not re.match(
        r"(?:also|always|never|we|no|ok|btw|from now|don['’]?t)\b", line
    )


def _trimmed(sentence: str) -> str:
    """Return the sentence without its opening filler, its bold marks and a closing "ok?"."""
    if len(sentence) > 2 * _LONGEST:
        return sentence
    sentence = re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", _TAG_QUESTION.sub("", sentence))
    while filler := _FILLER.match(sentence):
        sentence = sentence[filler.end() :]
    return sentence


def _standing_alone(said: str, previous: str, *, announced: bool, objecting: bool) -> str | None:
    """Return the rule in a sentence, in words that need no context, or None.

    A rule that only points at the previous order takes that order along, or is dropped.
    """
    clear = not is_passing(previous) and not _points_back(previous)
    ordered = clear and bool(DIRECTIVE.match(previous))
    if _CONFIRMS.fullmatch(said):
        return previous if ordered or (clear and min(len(said.split()), len(previous.split())) > 2) else None
    rule = _rule(_TASK_AFTER.sub("", said), announced=announced, objecting=objecting)
    if rule and _points_back(rule):
        return f"{previous} {rule}" if ordered else None
    return rule


def _points_back(text: str) -> bool:
    """Return whether the first clause refers to something said earlier, as "do it that way" does."""
    return bool(_POINTS_BACK.search(_CLAUSE.split(LASTING.sub("", text).strip(" ,:"))[0]))


def _rule(said: str, *, announced: bool, objecting: bool) -> str | None:
    """Return the part of a sentence that states a rule, or None.

    `announced` means that the sentence is an item of a list under a lead-in such as "Ground rules:".
    """
    label = _LABEL.match(said)
    body = _trimmed(said[label.end() :]) if label else said
    if is_passing(body):
        return None
    if label or announced:
        return body if len(body.split()) > 2 or DIRECTIVE.match(body) else None
    explicit, chatter = is_explicit_rule(said, objecting=objecting), _opens_with_chatter(said)
    if explicit and not chatter:
        return said
    for clause in _CLAUSE.finditer(said):
        cut = clause.end() + _OPENING
        opening = _trimmed(said[clause.end() : cut])
        before, rest = said[: clause.start()], opening + said[cut:]
        if _LABEL.match(rest):
            return _rule(rest, announced=False, objecting=objecting)
        # The weights were learned on whole sentences, so they judge the rest of one only after small talk.
        if is_explicit_rule(opening, objecting=objecting) or (chatter and _is_likely(rest)):
            whole = _belongs_to_rule(before) or (_points_back(rest) and not _points_back(said))
            return said if whole else rest
    return said if explicit or _is_likely(said) else None


def _is_likely(text: str) -> bool:
    return reads_as_lasting(text[:_OPENING])


def _opens_with_chatter(said: str) -> bool:
    """Return whether the first clause is small talk, as in "that works, but from now on ..."."""
    first = _CLAUSE.split(said)[0]
    return first != said and bool(re.match(r"(?i)(?:that|this|it|looks|you|i|good|nice|thanks|fix)\b", first))


def _belongs_to_rule(opening: str) -> bool:
    """Return whether the words before a rule give its scope or its other half, not the task at hand."""
    if _SCOPES.match(opening):
        return True
    general = re.match(r"(?i)(?:use|prefer|avoid|no|not|don['’]?t|do not|stop \w+ing)\b", opening)
    return bool(general) and not _points_back(opening)
