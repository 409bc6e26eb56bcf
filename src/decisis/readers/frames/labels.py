"""Reads what a heading, a label or a column's name says of the items below it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Kind = Literal["never", "banned", "avoid", "trap", "aside", "always", "ask", "do"]
"""How a label bears on its items.

`never` takes orders ("Never", "What not to do"), `banned` and `avoid` take things, and `trap` takes remarks
of any kind ("Pitfalls"). `aside` holds what is neither wanted nor banned, such as non-goals. `do` only ends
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
    r"(?!(?:when|why|if|how|where)\b)(?:\w+ ){0,5}?"
    rf"(?P<word>never|do nots?|don ?ts?|not to|{_WHO}(?:(?:must|shall|should|will|may|can) ?not"
    r"|(?:won|mustn|shouldn) t))"
    rf"(?: ever)?(?: to)?(?: (?P<verb>{_TAKES_OBJECTS})s?)?{_FILLER}"
)
_KINDS: dict[Kind, str] = {
    "aside": (
        r".*\b(?:non ?goals?|out of scope|not in scope|not (?:doing|decided?|chosen|planned)"
        r"|does not (?:do|decide|cover|change))\b.*|(?:alternatives|options) considered|非目标|非目標"
        r"|(?:\w+ ){0,2}(?:rejected|discarded)(?: \w+){0,4}"
    ),
    "banned": (
        r"(?:\w+ ){0,3}(?:banned|bans|forbidden|prohibit(?:ed|ions?)|disallowed|not (?:allowed|permitted)"
        r"|off limits|no go(?:e?s)?|hard no ?s?|(?:deny|black|block) ?list(?:ed)?)(?: \w+){0,3}"
    ),
    "avoid": (
        rf"(?!how )(?:\w+ ){{0,4}}(?:to|we|you|should|must) avoid{_FILLER}"
        r"|(?:\w+ ){0,3}(?:anti ?patterns|discouraged)(?: \w+){0,3}"
        rf"|avoid{_FILLER}|(?:bad|wrong|incorrect)(?: (?:practices?|patterns?|examples?|usage|habits))?"
        r"|anti ?pattern|instead of|not this"
    ),
    "trap": r"(?:\w+ ){0,3}(?:pitfalls?|mistakes?|red flags|smells)(?: \w+){0,3}",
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
_BANNED_ABROAD = re.compile(
    r".{0,8}(?:禁止|严禁|嚴禁|やってはいけない|してはいけない|やらないこと|アンチパターン|反模式|금지).{0,6}|不要做?"
    r"|verboten|verbote|niemals|interdits?|interdictions|à éviter|à ne (?:pas|jamais) faire|jamais|prohibido"
    r"|proibido|nunca|vietato|запрещено|нельзя|никогда"
)
_BOTH_SIDES = re.compile(
    r"\b(?:do ?s?|always|good|allowed|required|preferred|approved|patterns|practices) (?:and |vs |or )"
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
    stances = [_stance(piece) or _stance(_LIMIT.sub("", piece)) for piece in (first, *others)]
    # "Never: push to main" and "Anti-pattern: god objects" are rules, and no labels.
    names_one = (
        bool(others and stances[0])
        and "(" not in label
        and not stances[1]
        and bool(_OPENS_A_RULE.fullmatch(first))
    )
    if not names_one and (found := next(filter(None, stances), None)):
        return found
    if not first and (marks := set(label)) & set(CROSS + TICK):
        return Stance("avoid") if marks & set(CROSS) else Stance("do")
    return None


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


def _stance(words: str) -> Stance | None:
    if _BANNED_ABROAD.fullmatch(words):
        return Stance("banned", words.capitalize())
    if (_IS_A_SENTENCE.match(words) or _IS_AN_ORDER.match(words)) and "not doing" not in words:
        return None
    if never := _NEVER.fullmatch(words):
        word = {"nev": "Never", "don": "Don't"}.get(never["word"][:3], "Do not")
        return Stance("never", word, "" if never["verb"] in (None, "do") else never["verb"])
    match = _KIND.fullmatch(words)
    kind = next((kind for kind in _KINDS if match[kind]), None) if match else None
    return Stance(kind, {"banned": "Banned", "ask": "Ask first"}.get(kind, "")) if kind else None
