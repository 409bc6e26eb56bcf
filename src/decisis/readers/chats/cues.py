"""The wordings that make a sentence a lasting rule, and those that show that it is not one."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_VERBS = (
    "use|prefer|keep|put|store|write|name|run|add|avoid|call|return|throw|raise|log|commit|push|merge|rebase"
    "|squash|deploy|ship|follow|wrap|import|export|mock|test|validate|handle|format|pin|prefix|version|treat"
    "|pass|define|declare|require|allow|edit|touch|modify|create|make|include|send|expose|go|stick|target|do"
    "|ask|check|update|tag|sort|indent|document|release|install|manage|track|generate|build|branch|inject|set"
    "|place|group|read|delete|hard-?code|catch|escape|route|represent|leave|open|give|bump|lint|support|rely"
)
_DONT = r"(?:don'?t|do not)"
_PLACE = r"(?:repo|repository|monorepo|project|code ?base|team|org|company|shop|service|app|package)"
_WORDS = r"(?:[^\s,;]+ )"
_KEPT = (
    "stored|kept|written|named|prefixed|suffixed|formatted|versioned|pinned|squashed|committed|defined|managed"
    "|handled|validated|represented|expressed|generated|deployed|reviewed|encrypted|edited|allowed|done|hashed"
    "|wrapped|declared|exposed|merged|checked in|hard-?coded|utc|in utc|iso|json|strings"
    "|snake_?-? ?case|camel ?case"
    "|kebab[- ]case|pascal ?case|lower ?case"
    "|immutable|append-only|integers?|uuids?|soft[- ]deleted"
)
_ARTEFACT = re.compile(
    r"\b(?:endpoint|migration|test|commit|pr|pull request|branch(?:es)?|function|module|component"
    r"|quer(?:y|ies)|timestamp|date|dependenc(?:y|ies)|api|route|handler|service|secret|config|error"
    r"|log|table|column|id|code|request|response|call|import|string|amount|money|access|change"
    r"|release|package|script|job|type|name)s?\b"
)
# Not "the", "this" or "it": those speak of the thing at hand, not of a kind of thing.
_NO_NOUNS = "|".join(verb for verb in _VERBS.split("|") if verb not in ("test", "commit", "log", "release"))
_KIND = (
    r"(?!(?:the|this|that|these|those|it|its|it's|they|there|i|you|he|she|my|your|some|something|both|let'?s"
    rf"|what|which|now|then|a|an|users?|one|so|{_NO_NOUNS})\b){_WORDS}{{1,6}}?"
)

DIRECTIVE = re.compile(rf"(?:{_VERBS}|{_DONT}|don’t|always|never|no|only|stop \w+ing)\b", re.I)
LASTING = re.compile(
    r"\b(?:from (?:now|here) on(?:wards?| out)?|(?:going|moving) forwards?(?! with)|henceforth|in "
    r"(?:the )?future|as a (?:general )?rule|by convention|ever again|no exceptions|from this point "
    r"(?:on|forward))\b",
    re.I,
)
_SCOPE = _any(
    rf"\b(?:in|for|on|across|throughout) (?:this|our|the (?:whole|entire)) {_PLACE}\b",
    rf"\b(?:across|throughout) the (?:{_PLACE}|board)\b|\b(?:around here|(?:project|repo|team)-wide)\b",
)
_PASSING = _any(
    r"\?\W*$|^(?:why|what|how|should (?:we|i)|(?:can|could|would|do|did) (?:you|we)|is (?:it|there))\b",
    r"\b(?:maybe|perhaps|(?<!, it )(?<!, they )(?<!because it )might|probably|possibly|wonder(?:ing)?"
    r"|not sure|i guess|thinking (?:about|of)|some ?day|eventually|at some point|would be (?:nice"
    r"|good|cool)|we could|we may|i wish|what if|tempted|idk|leaning|(?:haven'?t|not) decided"
    r"|i thought|i suspect|i assume|ideally|hopefully|let'?s see)\b",
    r"(?<!not just )(?<!not only )\b(?:for now|right now|for the (?:moment|time being)|this (?:time|once)|yet"
    r"|(?<!from )today|tonight|(?<!even )temporar(?:y|ily)(?! files?)|until (?:i|we|tomorrow)|just "
    r"(?:this|here)|this week|(?:for|in|during|on) th(?:is|at) (?:one|task|pr|session|chat"
    r"|conversation|ticket|fix|spike|demo|run|branch|test|change|refactor|file|function|case|commit"
    r"|experiment|prototype|script)|while (?:i|we)(?:'m|'re| debug))\b",
    r"\bnever ?mind\b|\bas always\b|\bused to\b(?<!is used to)(?<!be used to)|\bat my (?:last|old"
    r"|previous)\b",
    r"^(?:\S+ ){1,4}(?:says?|said|claims?|suggests?|suggested|recommends?|thinks|wrote|reads|prints)\b",
    r"\b(?:the (?:bug|problem|issue) is|for some reason|seems? (?:to|like)|keeps? (?:failing|crashing"
    r"|timing))\b",
    r"\b(?:but|and) (?:it|they|that|this|now)(?:'s|'re| is| are)? (?:still |not |isn|doesn|fail|crash"
    r"|brok|tim)",
    r"^[\"“']|^i'?m\b|\b(?:after this|back in \d+|too (?:much|many)\W*$)",
)
_NOT_AN_ORDER = (
    r"(?!(?:\w+(?<!e)(?<!emb)ed|\w+[^su\W]s|\w{2,}(?<!br)(?<!str)ing|been|seen|heard|had|got|gotten"
    r"|thought|knew|was|were|did|done|saw|said|made|ran|wrote|went|came|took|told|found|understood"
    r"|agreed|the|a|an|on|in|at|good|happy|get|see|seem|forget(?! to)|end up|hit|know|have(?! to)"
    r"|null|true|false|empty|gonna)\b)"
)
_CERTAIN = _any(
    r"^(?:just |make sure (?:to|you) |be sure to |remember to |let'?s )?(?:always|never(?: ever)?"
    rf"|{_DONT} ever)"
    rf",? {_NOT_AN_ORDER}[\w`]",
    rf"^(?:we|i want you to|i need you to) (?:always|never|{_DONT} ever|only ever) {_NOT_AN_ORDER}\w",
    r"^i (?:always|never|don'?t ever) want\b|^under no circumstances\b",
    r"^(?:we|you)(?: should| must| need to| have to| are to|'ll| will) (?:always|never|not ever)\b",
    rf"^{_KIND}(?:must|should|shall|may|has to|have to|needs? to) (?:always|never|only ever)\b",
    rf"^the {_WORDS}{{1,4}}must (?:always|never)\b",
    rf"^{_KIND}(?:is|are|gets?) (?:always|never) (?:{_KEPT})\b",
    rf"^{_KIND}(?:always|never) (?:lives?|belongs?|uses?|starts? with|talks? to|imports?|depends? on)\b",
    rf"^{_KIND}(?:always|never) go(?:es)? (?:in|into|under|through|via|behind) ",
    rf"^{_KIND}never (?:{_VERBS}|access|hit|quer)\w* .{{0,60}}\bdirectly\b",
    rf"^{_KIND}(?:must not|mustn'?t|may not|shall not) ",
    r"^we(?:'re| are|'ll| will)? (?:going with|go with|use|be using) .{2,80} for (?:all|every\w*|new)\b",
    r"^(?:make it a (?:rule|habit)|let'?s (?:agree|make it a rule))\b",
    r"^(?:we|i|the team)(?:'ve| have| has)? (?:already |all )?(?:decided|agreed|settled on"
    r"|standardi[sz]ed? on)\b",
    r"^we(?:'re| are) (?:standardi[sz]ing on|sticking (?:with|to)|an? \S+ shop)\b|^let'?s standardi[sz]e\b",
    r"^(?:our|the|team|house|project|company) (?:\S+ ){0,2}(?:convention|policy|standard|style|rule)"
    rf"(?: here| in this {_PLACE}| for \S+)?(?: is\b(?! (?:not|broken|wrong|missing|\w+ing)\b)|:)",
    rf"^{_WORDS}{{1,6}}?(?:is|are) (?:banned|forbidden|prohibited|off[- ]limits|the "
    r"(?:single )?source of truth)",
    r"^(?:whenever|(?:every|any|each) ?time) (?:you|we) [^,]{3,100}(?:,| then| always) (?:also "
    r"|always |please )?"
    rf"(?:{_VERBS}|{_DONT}|never|regenerate)\b",
    r"^when(?:ever)? (?:writing|adding|creating|naming|you (?:write|add|create|touch"
    r"|change)) (?!th)[^,]{3,80},"
    rf" (?:also )?(?:{_VERBS}|{_DONT})\b",
    rf"^(?:when|if|for|in|before|after) {_WORDS}{{1,8}}?(?:we )?(?:always|never) (?:{_VERBS})\b",
    rf"^(?:{_VERBS}) {_WORDS}{{0,8}}?(?:before|after|for|on|with) (?:every|each) (?:commit|push|pr"
    r"|release|change)",
    r"^(?:i |we )?prefer (?!th|it\b|to\b).{2,80} (?:over|to|not|instead of|rather than) \S",
    r"^stop (?:using|adding|putting|writing|committing|mocking|creating) (?!th|it\b)",
    r"^(?:only )?use (?!(?:the|an?|this|that|it|my)\b)[^,]{2,50},? (?:never|not) (?!(?:the|an?|this"
    r"|that)\b)[^\s\d]",
    rf"^(?:{_VERBS}|no|{_DONT}) [^,]{{2,80}}(?:, always|,? ever|, never \S.*)\W*$",
    r"^(?:nothing|nobody|no \S+) (?:in \S+ )?(?:may|must|should ever|is allowed)\b",
    r"^i want (?:all|every) (?:new|future) |^we (?:squash|rebase)\b(?! (?:it|th))",
    r"^we(?:'ve| have)? (?:moved|switched|migrated) (?:away from|off|from \S+ to)\b|^we no longer "
    r"(?:use|support)",
    rf"^this {_PLACE} (?:only |always |never )?(?:uses|follows|targets|requires|doesn'?t use"
    r"|is \S+[- ]only)\b",
)
_HABIT = re.compile(rf"^we(?: only| just| all)? (?:{_VERBS})\b(?! not)|^we(?:'re| are) (?:using|on) ")
_REFUSAL = re.compile(
    rf"^we(?: {_DONT}|'re not| aren'?t| are not) (?:{_VERBS}|using|want \S+ (?:here|in this))\b(?! "
    r"(?:sure|any more))"
)
# A ban on a kind of thing, which has no article, and not on the thing at hand.
_BAN = re.compile(
    rf"^(?:{_DONT} (?:use|put|hard-?code|mock|import|log|store|catch|swallow) "
    r"(?!(?:the|an?|this|that|it|them|those|these|my|any\w+)\b)(?!.*\b(?:here|there|for th)\b)"
    r"|no (?!need|idea|luck|change|error|output|result|problem|data)(?:\S+ ){1,3}in (?!the\b|th[ia]))"
)
_IN_GENERAL = re.compile(r"\bin (?!the\b|th[ia])(?:\S+ )?(?:\w+s|code|production)\b|\banywhere\b")
_CONTRAST = re.compile(
    r"\b(?:not|never|instead of|rather than|only|everywhere|exclusively|here|(?:for|in) (?:all"
    r"|every\w*)|always|(?<=, )no)\b"
)
_OBLIGED = re.compile(
    rf"^{_KIND}(?P<must>must|should|ha(?:ve|s) to|needs?|requires?|gets?)\b(?! (?:pass|work)\b)"
)
_PLACED = _any(
    rf"^{_KIND}(?:go(?:es)?|lives?|belongs?|(?<!always )(?<!never )stays?) "
    r"(?:in|into|under|through|via|next to|alongside|behind) ",
    rf"^{_KIND}(?:is|are) (?:{_KEPT}|not allowed)\b",
    rf"^{_KIND}(?:uses?|follows?) (?!an? |too |the (?:same|old))",
)
_EVERY = re.compile(r"(?:all|every\w*|any\w*|new|no|nothing|our)\b(?! (?:the|of|three|two|these|those|\d))")
_STATES = re.compile(r"\b(?:we|must|should|is|are|uses?|go(?:es)?|lives?|always|never|only|needs?|gets?)\b")
_FAULT = re.compile(
    r"\b(?:fail(?:s|ing|ed)|broken?|crash\w+|wrong(?:ly)?|bug|missing|slow|flaky|twice|incorrect\w*"
    r"|there(?:'s| is| are)|was|were|still|somewhere|(?:time|timing|times) out)\b"
)
_QUOTED = re.compile(r"\"[^\"]{1,300}\"|“[^”]{1,300}”|`[^`]{1,300}`|(?<!\w)'[^']{1,300}'(?!\w)")
_PLAN = re.compile(
    r"\b(?:we(?:'ll| will)? (?:want|need|plan|can)|i(?:'ll| will)|will (?:need|want|be able)|so)\b"
)


def is_passing(sentence: str) -> bool:
    """Whether it is a question, a musing, a report, someone else's words or meant for the moment only."""
    return bool(_PASSING.search(_folded(sentence)))


def is_rule(clause: str, *, objecting: bool) -> bool:
    """`objecting` means that the user has just said no, after which a plain "we use X" is a correction."""
    text = _folded(clause)
    scoped = bool(_SCOPE.search(text))
    lasting = LASTING.search(text)
    bare = " ".join(_SCOPE.sub("", LASTING.sub("", text)).split()).strip(",:- ")
    if _CERTAIN.search(bare) or _CERTAIN.search(text):
        return True
    if lasting:
        return len(bare.split()) > 1 and not ("future" in lasting.group() and _PLAN.search(bare))
    if _FAULT.search(re.split(r"[,;]| because ", bare)[0]):
        return False
    if scoped and _is_scoped_rule(text, bare):
        return True
    stressed = scoped or objecting or bool(_CONTRAST.search(bare))
    return _is_convention(bare, stressed=stressed, objecting=objecting)


def _is_scoped_rule(text: str, bare: str) -> bool:
    """An order that opens with "in this repo" is a rule. One that ends so is mostly a task."""
    if _SCOPE.match(text):
        return bool(DIRECTIVE.match(bare) or _STATES.search(bare))
    return bool(
        re.match(
            rf"(?:use|prefer|avoid|no|only|(?:i )?{_DONT}|that'?s (?:a|the|our) rule|it'?s .*, not)\b", bare
        )
    )


def _is_convention(text: str, *, stressed: bool, objecting: bool) -> bool:
    universal = bool(_EVERY.match(text))
    if _REFUSAL.match(text):
        # "We don't handle that" and "we don't log it" more often report a gap.
        return stressed or not re.search(r"^\S+ \S+ (?:handle|check|validate|\w+ (?:the|a|an|this))\b", text)
    if _BAN.match(text):
        return objecting or bool(_IN_GENERAL.search(text))
    if _HABIT.match(text):
        return stressed or bool(re.match(r"we (?:use \S+ (?:\S+ )?for|prefer|follow|name|keep|store) ", text))
    if _PLACED.match(text):
        return stressed or universal or bool(_ARTEFACT.search(" ".join(text.split()[:3])))
    if obliged := _OBLIGED.match(text):
        general = bool(_ARTEFACT.search(text[: obliged.start("must")]))
        if obliged["must"] == "must":
            return universal or general
        return general and (universal or (stressed and obliged["must"] == "should"))
    return False


def _folded(text: str) -> str:
    """Quoted words are mentioned and not meant, so they give no cue."""
    return _QUOTED.sub("x", text.replace("’", "'")).lower()
