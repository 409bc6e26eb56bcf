"""Reads what a heading, a label or a column's name says of the items below it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["never", "banned", "avoid", "trap", "unsure", "aside", "always", "ask", "do"]
"""How a label bears on its items.

`never` takes orders ("Never", "What not to do"), `banned` and `avoid` take things, and `trap` takes remarks
of any kind ("Pitfalls"). `unsure` may be a ban or a subject ("Banned users"), or bans on a condition, so it
is quoted before its items. `aside` holds what is neither wanted nor banned, such as non-goals. `do` only ends
the reach of a label above it.
"""
BANS: tuple[Kind, ...] = ("never", "banned", "avoid", "trap")
CROSS, TICK = "❌🚫⛔✗✘✖❎🙅👎🛑", "✅✓✔☑👍"


class Stance(NamedTuple):
    """A label's kind, with the words that go before an item."""

    kind: Kind
    words: str = ""
    verb: str = ""
    """The verb of a label such as "Never commit", whose items are its objects."""


_FILLER = (
    r"(?: (?:these|this|those|any|all|of|the|following|list|rules?|things?|items?|patterns?|practices?"
    r"|actions?|ever|again|absolutely|strictly|at all costs|critical|important|under any circumstances?))*"
)
_TAKES_OBJECTS = (
    "use|commit|modify|edit|touch|add|change|log|import|include|call|run|create|test|mock|delete|write|store"
    "|introduce|install|expose|support|build|suggest|generate|push|read|remove|allow|accept|do|be"
)
_WHO = r"(?:^|\b(?:we|you|i|agents?|claude|ai|assistant|code|that|which|things|what) )"
_NEVER = re.compile(
    r"(?!(?:when|why|if|how|where)\b)(?P<subject>(?:(?!than |and |or )\w+ ){0,5}?)"
    rf"(?P<word>never|under no circumstances?|stop doing|do nots?|don ?ts?|not to"
    rf"|{_WHO}(?:(?:must|shall|should|will|may|can) ?not"
    r"|(?:won|mustn|shouldn) t))"
    rf"(?: ever)?(?: to)?(?: (?P<verb>{_TAKES_OBJECTS})s?)?{_FILLER}"
)
# A subject that "Never use X" can do without, unlike that of "Handlers never call".
_ANYONE = re.compile(
    r"(?:(?:things|what|files|that|which|to|we|you|i|agents?|claude|ai|must|should|shall|will|please"
    r"|absolutely|important|critical) )*"
)
# What a team may do or choose. "Banned imports" lists bans, whereas "Banned users" is a subject.
_CHOICES = (
    r"(?:patterns?|practices?|actions?|operations?|behaviou?rs?|things|items|list|rules?|imports|apis?|calls"
    r"|librar(?:y|ies)|dependenc(?:y|ies)|packages|tools|technolog(?:y|ies)|frameworks|functions|commands"
    r"|constructs|syntax|code|usage|changes|features|words|phrases|terms|options?|alternatives?"
    r"|approach(?:es)?|ideas?|proposals?|designs?|solutions?|decisions?|examples)"
)
_BAN = r"banned|forbidden|prohibited|disallowed|not (?:allowed|permitted)|off limits"
_LATER = (
    r"(?:future|planned) (?:\w+ ){0,2}(?:improvements?|enhancements?|work|plans?|features|ideas|extensions)"
    r"|(?:\w+ ){0,2}(?:doesn t|does not|don t) exist yet|(?:\w+ ){0,2}not (?:built|implemented) yet"
    r"|(?:\w+ ){0,2}not yet (?:built|implemented)"
)
_KINDS: dict[Kind, str] = {
    "aside": (
        r".*\b(?:non ?goals?|out of scope|not in scope|not (?:doing|decided?|chosen|planned)"
        r"|does not (?:do|decide|cover|change))\b.*|(?:alternatives|options) considered|非目标|非目標"
        rf"|(?:(?:{_CHOICES}|\w+ly|considered|and|but|what|why|we|was|were|also|other) ){{0,3}}"
        r"(?:rejected|discarded|decided against|ruled out)"
        rf"(?: (?:(?:\w+ )?{_CHOICES}|and|or|because|for|as|in|on|\d+)(?: \w+){{0,3}})?|{_LATER}"
    ),
    "banned": (
        rf"(?:(?:{_CHOICES}|\w+ly|the|following|these|what|s|is|are|hard|absolute) ){{0,3}}"
        rf"(?:{_BAN}|bans|prohibitions?|no go(?:e?s)?|no no ?s|hard no ?s?|(?:deny|black|block) ?list(?:ed)?)"
        rf"(?:(?: \w+){{0,2}} {_CHOICES})?{_FILLER}"
    ),
    "avoid": (
        rf"(?!how )(?:\w+ ){{0,4}}(?:to|we|you|should|must) avoid{_FILLER}"
        r"|(?:\w+ ){0,3}(?:anti ?patterns|discouraged)(?: \w+){0,3}"
        rf"|avoid{_FILLER}|(?:bad|wrong|incorrect)(?: (?:practices?|patterns?|examples?|usage|habits))?"
        r"|anti ?pattern|instead of|not this"
    ),
    "trap": (
        r"(?!avoiding|preventing|fixing|handling)(?:\w+ ){0,3}(?:pitfalls?|mistakes?|red flags|smells)"
        r"(?: \w+){0,3}"
    ),
    "always": rf"(?:\w+ ){{0,3}}always(?: do)?{_FILLER}",
    "ask": (
        r"(?:always )?(?:ask|check|confirm) (?:first|before(?: doing)?)|(?:needs?|requires?) \w* ?approval"
    ),
    "do": (
        r"(?:do|do ?s|must(?: do)?|good|correct|right|best|allowed|required|prefer(?:red)?|recommended|use"
        r"|fix|better|approved|replacement|exceptions?|alternatives?"
        rf"|(?:what to )?(?:(?:do|use|write|say) (?:this )?)?instead)(?: approach)?{_FILLER}"
    ),
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_UNSURE = re.compile(
    rf"(?:\w+ ){{0,3}}(?:{_BAN}|bans|prohibitions?|no go(?:e?s)?|(?:deny|black|block) ?list(?:ed)?"
    r"|red lines?|deal ?breakers?|carve outs?|rejected|discarded)(?: \w+){0,4}"
    r"|(?:things|what) .*\b(?:never|not|don t|rejected|fired|blocked)\b.*"
)
_EXCEPTION = re.compile(
    r"(?P<pause>[,(] ?)?\b(?:unless|without|except|until|if|(?:when|where) possible"
    r"|(?<=\()(?:in|for|on|when|while|during|outside))\b(?P<leave>.*(?:approv|ask|permi|confirm))?",
    re.I,
)
_THIS_FILE = re.compile(r"\b(?:rules|guidelines|instructions|conventions|section|this file)\b", re.I)
_BANNED_ABROAD = re.compile(
    r".{0,8}(?:禁止|严禁|嚴禁|やってはいけない|してはいけない|やらないこと|アンチパターン|反模式|금지).{0,6}|不要做?"
    r"|verboten|verbote|niemals|interdits?|interdictions|à éviter|à ne (?:pas|jamais) faire|jamais|prohibido"
    r"|proibido|nunca|vietato|запрещено|нельзя|никогда"
)
_BOTH_SIDES = re.compile(
    r"\b(?:do ?s?|must|always|good|allowed|required|preferred|approved|patterns|practices) (?:and |vs |or )"
    r"|^(?:do ?s?|always|good|allowed) (?:don ?t|do not|never|bad|forbidden)|\band (?:what to )?do\b"
)
# "Redis is banned" is a rule, and what stands below it explains it.
_IS_A_SENTENCE = re.compile(r"^(?!(?:what|these|the following|things)\b).*\b(?:is|are|was|were)\b")
_LIMIT = re.compile(r" (?:in|inside|for|when|while|during|before|after|on) \S.*", re.I)
_IS_AN_ORDER = re.compile(r"(?:use|prefer|keep|remove|replace|flag|fix|report|check|see|add|run) \w+ \w")
_OPENS_A_RULE = re.compile(r"(?:\w+|do not|don t|anti pattern|not allowed)(?<!s)|always")
_PIECES = re.compile(r"[:：]|\s[-–—]+\s|[()]")
_NUMBERING = re.compile(r"^(?:(?:\d+|[ivx]+(?= \w)) )+")
_LONGEST = 80

_CONDITION = re.compile(r"(?:only )?(?:in|for|when|whenever|before|after|during|while|if|inside)\b \S", re.I)
_LIMITS_NOTHING = re.compile(
    r"\b(?:agents?|ai|llms?|claude|copilot|assistants?|contributors|developers|humans|more|example|reference"
    r"|details|general|doubt|short|summary|scope|progress|following|particular|practice|addition"
    r"|this|these)\b",
    re.I,
)
_AREA = re.compile(
    r"(?P<area>front[- ]?end|back[- ]?end|(?:server|client)(?:[- ]side)?|mobile|ios|android|desktop"
    r"|production|staging|legacy code|new code|python|go(?:lang)?|rust|java|kotlin|swift|ruby|php|c#|c\+\+"
    r"|typescript|javascript|[\w.@-]+(?:/[\w.*@-]+)*/\**"
    r"|(?:apps|packages|services|crates|src|libs)/[\w./*@-]+"
    r"|(?:\w+ ){1,2}(?=only$))"
    r"(?: ?(?:\([^()]*\)|only|apps?|code|coding|rules|guidelines|conventions|style|standards|-?specific))*",
    re.I,
)


@lru_cache(maxsize=4096)
def stance_of(label: str) -> Stance | None:
    """Return how a label bears on the items below it, or None if it only names their subject."""
    if len(label) > _LONGEST:
        return None
    first, *others = [_words(piece) for piece in _PIECES.split(label) if _words(piece)] or [""]
    if _BOTH_SIDES.search(_words(label.replace("&", " and "))):
        return None
    if _bans_on_a_condition(label):
        return Stance("unsure")
    stances = [_stance(piece) or _stance(_LIMIT.sub("", piece)) for piece in (first, *others)]
    # "Never: push to main" and "Anti-pattern: god objects" are rules, and no labels.
    names_one = (
        bool(others and stances[0])
        and "(" not in label
        and not stances[1]
        and bool(_OPENS_A_RULE.fullmatch(first))
    )
    if not names_one and (found := next(filter(None, stances), None)):
        return None if others and protects_a_text(found) and _THIS_FILE.search(label) else found
    if not names_one and _UNSURE.fullmatch(first) and not _is_a_rule(first):
        return Stance("unsure")
    if not first and (marks := set(label)) & set(CROSS + TICK):
        return Stance("avoid") if marks & set(CROSS) else Stance("do")
    return None


def _bans_on_a_condition(label: str) -> bool:
    """Return True for "Never, unless asked", but not for "Never commit without tests", which is a rule."""
    limit = _EXCEPTION.search(label)
    ban = stance_of(label[: limit.start()]) if limit else None
    return bool(limit and ban and ban.kind in BANS and (not ban.verb or limit["pause"] or limit["leave"]))


def protects_a_text(stance: Stance | None) -> bool:
    """Return whether a label says "Do not edit", which may be said of the text that it stands in."""
    return stance is not None and stance.verb in ("edit", "modify", "change", "remove", "delete")


def is_for_later(label: str) -> bool:
    """Return whether a label lists what may be built one day."""
    return bool(re.fullmatch(_LATER, _words(label[:_LONGEST])))


def scope_of(label: str) -> str | None:
    """Return the words by which a label limits its items, as "In tests" and "Backend rules" do, or None."""
    text = re.sub(r"^[^\w.@]*(?:\d+[.)] ?)*", "", " ".join(label[:_LONGEST].split())).rstrip(" :.")
    if len(label) > _LONGEST or text.endswith("?"):
        return None
    if stance_of(label):
        limit = _LIMIT.search(text)
        text = f"{limit.group()[1].upper()}{limit.group()[2:]}" if limit else ""
    if _CONDITION.match(text):
        return None if _LIMITS_NOTHING.search(text) else text
    area = _AREA.fullmatch(text)
    return area["area"].strip() if area else None


def _words(text: str) -> str:
    return _NUMBERING.sub("", " ".join(re.findall(r"[^\W_]+", text.lower())))


def _is_a_rule(words: str) -> bool:
    return bool(_IS_A_SENTENCE.match(words) or _IS_AN_ORDER.match(words)) and "not doing" not in words


def _stance(words: str) -> Stance | None:
    if _BANNED_ABROAD.fullmatch(words):
        return Stance("banned", words.capitalize())
    if _is_a_rule(words):
        return None
    if never := _NEVER.fullmatch(words):
        word = {"nev": "Never", "und": "Never", "don": "Don't"}.get(never["word"][:3], "Do not")
        verb = "" if never["verb"] in (None, "do") else never["verb"]
        is_passive = verb == "be" and not words.startswith(("never", "do"))
        if is_passive or (verb and not _ANYONE.fullmatch(never["subject"])):
            return Stance("unsure")
        return Stance("never", word, verb)
    match = _KIND.fullmatch(words)
    kind = next((kind for kind in _KINDS if match[kind]), None) if match else None
    return Stance(kind, {"banned": "Banned", "ask": "Ask first"}.get(kind, "")) if kind else None
