"""Rewords an item so that it says alone what it says under its label."""

import re
from typing import Literal

from decisis.readers.frames.labels import CROSS, TICK, Stance
from decisis.text.words import STOP_WORDS

Shape = Literal["negated", "remark", "advice", "order", "activity", "thing", "statement", "unknown"]
"""How an item opens: "Never log", "Note", "Prefer X", "Log it", "Logging it", "The token" or "It is"."""

_VERB_LIST = """
accept access add allow alter amend apply approve ask assert assign assume auto-merge block branch break build
bump bundle bypass cache call cast catch change check close combine comment commit compare concatenate
configure connect convert copy couple create declare define delete depend deploy deprecate disable discard do
document downgrade drop duplicate edit embed emit enable escape execute export expose extend fake fetch fix
follow force force-push forget format generate give go guess handle hard-code hardcode hide hold ignore
implement import include indent inject inline insert install introduce invent keep leave let lint load log
make mark merge migrate mix mock modify move mutate name nest omit open optimise optimize override overwrite
parse pass paste patch persist pin place poll prefix print process publish pull push put query raise reach
read rebase refactor reference reinvent release rely remove rename repeat replace require reset retry return
reuse revert rewrite run save send set share ship silence skip sleep sort split squash start store suggest
support suppress swallow tag take test throw touch treat trust turn update upgrade upload use validate verify
wait wrap write
"""
_VERBS = frozenset(_VERB_LIST.split())
_CROSS = rf"[{CROSS}]|:(?:x|no_entry|no_entry_sign):"
_TICK = rf"[{TICK}]|:(?:white_check_mark|heavy_check_mark):"
_MARK = re.compile(rf"(?P<cross>{_CROSS})|(?P<tick>{_TICK})")
_MARKS = re.compile(rf"^(?:{_CROSS}|{_TICK}|[\ufe0f\s])+")
_LAST_MARK = re.compile(rf":? (?:{_CROSS}|{_TICK})\ufe0f?$")
_ADJECTIVE = re.compile(
    r"raw|plain|global|magic|long|large|big|deep|dead|empty|bare|direct|new|old|default|custom|silent|unsafe"
    r"|secret|private|public|sensitive|real|wildcard|circular|relative|absolute|implicit|multiple|complex"
)
_FIRST = re.compile(r"(?:(?:\w+ly|just|ever|even) )?(?P<word>[^\W\d_][\w'’-]*)(?P<rest>.*)", re.S)
_DETERMINER = re.compile(r"(?:an?|the|any|all|your|our|its|their|every|each|more|another)\b", re.I)
_SAYS_NO = re.compile(
    r"(?:never|do not|don['’]?t|avoid|no|none|nothing|nobody|banned|forbidden|bad|wrong|incorrect"
    r"|anti-?pattern)(?![\w-])|不要|不得|禁止|严禁|nie(?:mals)?\b|kein|ne |nunca|não|не ",
    re.I,
)
_FORBIDS = re.compile(
    r"(?<!that )(?<!which )\b(?:never|do not|don['’]t|(?:must|shall|should|may|will) not|cannot|won['’]t"
    r"|(?:is|are) (?:\w+ly )?(?:not (?:allowed|permitted)|banned|forbidden|prohibited|disallowed))\b"
    r"|禁止|ない[。こ]|ない$",
    re.I,
)
_REMARK = re.compile(
    r"(?:instead|remember|exceptions?|except|note|see|fix by)\b|(?:good|correct|fix)\b[^:]{0,20}:", re.I
)
_ADVICE = re.compile(r"(?:always|prefer|only|be sure|make sure|ensure|good|correct)\b", re.I)
_INSTEAD = re.compile(r"\binstead\W*$", re.I)
_OFFERS = re.compile(r", (?:not|never) |\b(?:must|should|shall)\b", re.I)
_HAS_A_VERB = re.compile(r"(?:(?!that |which |where |when )[^\s:]+ ){1,5}(?:is|are|has|have|can)\b")
_CLAUSE_END = re.compile(r"\s[-–—]+\s|—|[(;→]|->")
_NO_ACTIVITY = re.compile(r"(?:\w*thing|string|bring|ring|spring|ping)", re.I)
_COMPARES = re.compile(r"^[^(;—]*\b(?:rather than|instead of)\b", re.I)
_DRESSING = re.compile(r"^\W*(?:\d+[.)] )?|[^\w)'\"]+$")
_CONDITIONAL = re.compile(r"(?:if|when|unless|while)\b", re.I)


def without_mark(text: str) -> str:
    """Return an item's text without the cross or the tick that opens or ends it."""
    return _LAST_MARK.sub("", _MARKS.sub("", text))


def mark_of(text: str) -> str | None:
    """Return "cross" or "tick" if one opens an item, or ends an order and is its only mark."""
    if opening := _MARK.match(text):
        return opening.lastgroup
    marks = list(_MARK.finditer(text)) if _LAST_MARK.search(text) else []
    return marks[0].lastgroup if len(marks) == 1 and shape_of(text) in ("order", "activity") else None


def shape_of(text: str) -> Shape:
    """Return how an item opens, going by its first clause."""
    clause = _CLAUSE_END.split(without_mark(text), maxsplit=1)[0]
    first = _FIRST.match(clause)
    if _SAYS_NO.match(clause):
        return "negated"
    if _REMARK.match(clause):
        return "remark"
    if _ADVICE.match(clause):
        return "advice"
    if first and _is_a_verb(first["word"], first["rest"]):
        if _INSTEAD.search(clause) and " that " not in clause:
            return "remark"
        return "advice" if _OFFERS.search(clause) and " that " not in clause else "order"
    if first and (_is_activity(first["word"]) or clause.lower().startswith("not ")):
        return "activity"
    if _FORBIDS.search(clause):
        return "negated"
    if _OFFERS.search(clause) or _INSTEAD.search(clause):
        return "remark"
    if _HAS_A_VERB.match(clause):
        return "statement"
    return "thing" if not first or _is_thing(first["word"], first["rest"]) else "unknown"


def _is_a_verb(word: str, rest: str) -> bool:
    """Return whether a first word is an order: a known verb, or a plain word that has an object."""
    if word.lower() in _VERBS:
        return rest[:1] in (" ", "", "/")
    is_plain = not (_is_thing(word, rest) or _is_activity(word) or word.lower() in STOP_WORDS)
    return is_plain and bool(_DETERMINER.match(rest, 1))


def _is_activity(word: str) -> bool:
    return word.lower().endswith("ing") and not _NO_ACTIVITY.fullmatch(word)


def _is_thing(word: str, rest: str) -> bool:
    """Return whether a first word cannot be a verb: it is a determiner, a plural, a name or code."""
    is_code = rest[:1] not in (" ", "", ",") or (word[1:] != word[1:].lower() and not word.isupper())
    is_form = re.search(r"(?:[^su]s|(?<!e)ed|al|ous|ic|ble|ive|ion|ment|cy|ity)$", word.lower())
    is_listed = any(kind.fullmatch(word.lower()) for kind in (_DETERMINER, _CONDITIONAL, _ADJECTIVE))
    return bool(is_code or is_form or is_listed)


def under(stance: Stance, text: str, label: str, *, among_rules: bool = False) -> str:
    """Return an item with its label's words, or unchanged if it says enough already.

    Where the two cannot safely be made one sentence, the label is quoted before the item.
    `among_rules` means that most items of its list are bans in full, so that an order there is meant as one.
    """
    item, shape = without_mark(text), shape_of(text)
    if shape == "negated" and stance.kind in ("avoid", "trap") and not among_rules and item[:3] == "No ":
        return f"Anti-pattern: {item}"
    if shape in ("negated", "remark") or not item:
        return text
    if shape == "advice" and stance.kind != "unsure":
        return quoted(label, item) if stance.kind in ("never", "banned") and not among_rules else text
    match stance.kind:
        case "unsure":
            return quoted(label, item)
        case "never" if stance.verb:
            # "Build output" may be an order or a thing.
            is_object = shape not in ("order", "statement")
            return f"{stance.words} {stance.verb} {_lowered(item)}" if is_object else quoted(label, item)
        case "never" if shape == "order" or (shape == "unknown" and len(item.split()) > 2):
            return f"{stance.words} {_as_verb(item)}"
        case "never" if shape == "unknown":
            return quoted(label, item)
        case "never":
            return f"Banned: {item}"
        case "avoid" if shape == "order" and _COMPARES.search(item):  # It may be the fault or its cure.
            return text if among_rules else quoted(label, item)
        case "banned" | "avoid" if shape == "order":
            return text if among_rules else f"Do not {_as_verb(item)}"
        case "banned" | "ask":
            return f"{stance.words}: {item}"
        case "avoid" if shape != "statement":
            return f"Avoid {_lowered(item)}"
        case "trap" if shape in ("activity", "thing"):
            return f"Avoid {_lowered(item)}" if shape == "activity" else f"Pitfall: {item}"
        case "always" if shape == "order":
            return f"Always {_as_verb(item)}"
    return text


def quoted(label: str, item: str) -> str:
    """Return an item after its label as written, which is true to the source whatever the two mean."""
    return f"{_DRESSING.sub('', label)}: {item}"


def _as_verb(text: str) -> str:
    """Return a text that opens with a verb, as it goes on after "Never"."""
    return text if text.split()[0].isupper() else text[0].lower() + text[1:]


def _lowered(text: str) -> str:
    """Return a text with its first word in lower case, unless that may be a name."""
    first = _FIRST.match(text)
    is_plain = first and (_is_activity(first["word"]) or _DETERMINER.fullmatch(first["word"]))
    return _as_verb(text) if is_plain or text.startswith(("A ", "Not ")) else text
