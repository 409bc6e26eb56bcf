"""Tells the parts of a plan by their names, and the sentences that change something by their wording."""

import re
from typing import Literal

Part = Literal["steps", "background", "verification", "turned_down"]
_PARTS: dict[Part, re.Pattern[str]] = {
    "turned_down": re.compile(
        r"(?:other |rejected )?alternatives?(?: approaches)?|(?:other|rejected) (?:options|approaches|ideas)"
        r"|(?:alternatives?|options|approaches|ideas) (?:i |we )?(?:considered|rejected|weighed|ruled out"
        r"|not taken)\b.*|(?:considered|rejected|ruled out|turned down)(?: alternatives?| and \w+)?"
        r"|why not .*|out of scope.*|not in (?:scope|this \w+)|non.?goals?"
        r"|not (?:doing|changing|included|planned)\b.*"
        r"|what (?:we|i|this)\S* (?:\w+ ){0,2}not \w+|what (?:stays|does not|doesn.t|won.t) .*|unchanged"
        r"|won.t do",
        re.I,
    ),
    "verification": re.compile(
        r"(?:manual |how to |how i.ll )?(?:verif\w+|validation|test(?:s|ing)?|qa|checks?)"
        r"(?: plan| steps| strategy| it)?|(?:acceptance|success) criteria|acceptance|done when"
        r"|definition of done",
        re.I,
    ),
    "background": re.compile(
        r"context|background|motivation|why|(?:the )?problem(?: statement)?|symptoms?|root cause|cause|today"
        r"|before|(?:current|existing|present|today.s) (?:behaviou?r|state|situation|setup|flow)|findings"
        r"|what i found|what happens (?:today|now)|how it works (?:today|now)|(?:open )?questions"
        r"|risks?(?: and \w+)?|options|approaches",
        re.I,
    ),
    "steps": re.compile(
        r"(?:the |proposed |planned |implementation |key |code )?(?:steps?|plan|changes?|approach|solution"
        r"|fix|implementation|tasks?|to.?do|design|proposal|goals?|summary|overview|notes?|work"
        r"|files(?: to \w+)?)",
        re.I,
    ),
}
# As the name of a numbered step, or of one item, these are as likely to be its subject.
_ALSO_SUBJECTS = re.compile(r"validation|test(?:s|ing)?|checks?|options|context", re.I)
_A_CHOICE = re.compile(r"(?:option|alternative|approach)\b", re.I)
_CHOSEN = re.compile(r"[(\[—–-] ?(?:recommended|chosen|selected|preferred)\b", re.I)
CHANGES = (
    "add|adopt|allow|bring|build|bump|cache|call|change|configure|convert|create|delete|deploy|disable|drop"
    "|enable|expose|generate|host|implement|install|introduce|keep|let|lower|make|migrate|mock|move|port"
    "|publish|put|raise|record|reduce|remove|rename|replace|rewrite|send|serve|set|skip|stop|store|stub|swap"
    "|switch|turn|update|upgrade|use|write"
)
_ORDER = re.compile(rf"(?:{CHANGES}) (?!sure)\S", re.I)
_ANNOUNCES = re.compile(
    rf"(?:^|[;:>→] |, (?:so|then|and) )(?:{CHANGES})\b(?! sure| of | (?:\w+ )?(?:is|are|may) )"
    rf"|\b(?:goal is to|needs? to|wants? to|we should) (?:{CHANGES})\b|; becomes?\b"
    r"|\bfrom now on\b|\blet['’]s\b"
    r"|\b(?:we|i)(?:['’]ll| will| are going to| am going to)\b|\bwill (?:now|be|use)\b"
    r"|\bthis (?:plan|pr|change|work|patch|branch)\b|\b(?:plan|fix|idea) is\b",
    re.I,
)
_PROGRAMS = (
    "npm|npx|yarn|pnpm|bun|bundle|rake|rails|cargo|pytest|tox|uv|poetry|mvn|gradle|gradlew|dotnet|composer"
    "|docker|kubectl|terraform|helm|git|curl|python3?|sbt|pip3?"
)
_COMMAND = re.compile(
    rf"(?:[Rr]un |\$ )?(?:\./|bin/)?(?:(?:{_PROGRAMS})(?: [^\sA-Z]+){{1,6}}"
    r"|(?:make|go|just|mix) \S+(?: [-./]\S*)*)\.?"
)
_PROSE = re.compile(r" (?:the|an?|to|for|of|is|are|with|in|on|it|by|from|as|at|and|be|will|must|should) ")
_INSTALLS = re.compile(
    r"\b(?:(?:npm|yarn|pnpm|bun|bundle|gem|pip3?|uv|poetry|cargo|dotnet) (?:add|install|i|remove|uninstall)"
    r"|go get|composer (?:require|remove)) +(?:-[^re\s]\S* +)*[@\w]|^\W*gem ['\"]"
)
_VERIFIES = re.compile(
    r"(?:then |finally,? )?(?:verify|confirm|(?:double.)?check) (?:that|whether|if)\b", re.I
)
_CHANGES_NOTHING = re.compile(
    r"(?:there (?:are|is|will be) )?no (?:new|other|further|extra|additional) .*"
    r"|no(?:thing)? .*\bchanges?\b.*"
    r"|(?:leave|keep) .* (?:as (?:it is|they are|is)|alone|unchanged|untouched)\W*"
    r"|.* (?:is|are|stays?|remains?) (?:unchanged|untouched|as (?:it is|they are|is))\W*",
    re.I,
)
# "Today we are moving to…" and "Today I switched to…" tell of a change, and not of how things are.
_AS_THINGS_ARE = re.compile(
    r"(?:today|currently|at the moment|at present|right now),? "
    r"(?!\w+ing\b|(?:we|i)(?:['’](?:re|m|ve)| are| am| have)? \w+(?:ing|ed)\b)",
    re.I,
)
_GOES_ON = re.compile(
    r"[,;:—→]|->|\b(?:but|because|since|instead|so|while)\b"
    rf"|^(?:\S+ ){{1,6}}(?:{CHANGES})s? (?:to|from) .* and |^keep .* and (?:leave|keep) ",
    re.I,
)
_CHECKS_AND_CHANGES = re.compile(rf"check (?:if|whether) .* and (?:{CHANGES}) ", re.I)
_TESTS_ANOTHER_WAY = re.compile(r"(?:run|test) .* instead of ", re.I)


def part_named(words: str, *, is_plain_heading: bool = True) -> Part | None:
    """Return the part that a heading or a label names, if it names one."""
    name = words.strip(" .:")
    if not is_plain_heading and _ALSO_SUBJECTS.fullmatch(name):
        return None
    return next((part for part, pattern in _PARTS.items() if pattern.fullmatch(name)), None)


def is_chosen(heading: str) -> bool:
    """Return whether a heading marks its option as the one to take."""
    return bool(_CHOSEN.search(heading))


def is_order(text: str) -> bool:
    """Return whether a text opens with an order to change something, perhaps after a label."""
    label, _, rest = text.partition(": ")
    leads_in = part_named(label) in (None, "steps") and not _A_CHOICE.match(label)
    return bool(_ORDER.match(text) or (leads_in and _ORDER.match(rest)))


def changes_a_package(line: str) -> bool:
    """Return whether a line of code adds or removes a package."""
    return bool(_INSTALLS.search(line))


def is_command(text: str) -> bool:
    """Return whether a text is only a command line."""
    return bool(_COMMAND.fullmatch(text)) and not _PROSE.search(text)


def is_step(sentence: str, part: Part) -> bool:
    """Return whether a sentence in this part of a plan may change something."""
    if part == "turned_down":
        return False
    if is_command(sentence):
        return changes_a_package(sentence)
    is_whole = not _GOES_ON.search(sentence) and (not is_order(sentence) or sentence[:4].lower() == "keep")
    if _VERIFIES.match(sentence):
        return part == "steps" and bool(_CHECKS_AND_CHANGES.match(sentence))
    if is_whole and _CHANGES_NOTHING.fullmatch(sentence):
        return False
    if part == "verification" and _TESTS_ANOTHER_WAY.match(sentence):
        return True
    return (part == "steps" and not _AS_THINGS_ARE.match(sentence)) or bool(_ANNOUNCES.search(sentence))
