"""Recognises the few wordings that settle whether a sentence is a lasting rule.

Every other sentence is left to the learned weights in `lasting.py`. To teach the reader another wording, add
examples for and against it to `training/data/remarks/` and refit, instead of adding a pattern here.
"""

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
DIRECTIVE = re.compile(rf"(?:{_VERBS}|don['’]?t|do not|always|never|no|only|stop \w+ing)\b", re.I)
"""Matches the first word of an order."""
LASTING = re.compile(
    r"\b(?:from (?:now|here) on(?:wards?| out)?|(?:going|moving) forwards?(?! with)|henceforth|in "
    r"(?:the )?future|as a (?:general )?rule|by convention|ever again|no exceptions|from this point "
    r"(?:on|forward))\b",
    re.I,
)
"""Finds a phrase that says that something holds from here on."""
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
# After "always" or "never", these words report what happens: "always fails", "never seen".
_NOT_AN_ORDER = (
    r"(?!(?:\w+(?<!e)(?<!emb)ed|\w+[^su\W]s|\w{2,}(?<!br)(?<!str)ing|been|seen|heard|had|got|gotten"
    r"|thought|knew|was|were|did|done|saw|said|made|ran|wrote|went|came|took|told|found|understood"
    r"|agreed|the|a|an|on|in|at|good|happy|get|see|seem|forget(?! to)|end up|hit|know|have(?! to)"
    r"|null|true|false|empty|gonna)\b)"
)
_LEAD_IN = r"(?:(?:we|just|let'?s|(?:make sure|be sure|remember|i want you|(?:you|we) need) to) )"
_EXPLICIT = _any(
    r"^(?:under no circumstances|stop using|prefer .{1,60} over|this (?:repo|project|codebase) uses) \S",
    r"^(?:\S+ ){1,3}(?:(?:is|are) (?:banned|forbidden)\W*$|(?:go|live|belong) in `?[\w.-]+/)",
    rf"(?:^{_LEAD_IN}?|\b(?:must|should|shall) )(?:always|never(?: ever)?|(?:don'?t|do not) ever),? "
    rf"{_NOT_AN_ORDER}[\w`]",
    rf"\bnever (?:{_VERBS}|access) .{{0,60}}\bdirectly\b",
    r"^use (?!(?:this|that|it|mine)\b)[a-z][\w.-]*,? (?:never|not) [a-z][\w.-]*$",
)
_QUOTED = re.compile(r"\"[^\"]{1,300}\"|“[^”]{1,300}”|`[^`]{1,300}`|(?<!\w)'[^']{1,300}'(?!\w)")


def is_passing(sentence: str) -> bool:
    """Return whether a sentence is a question, a musing, a report, a quotation or meant for the moment."""
    return bool(_PASSING.search(_folded(sentence)))


def is_explicit_rule(clause: str, *, objecting: bool) -> bool:
    """Return whether a clause is worded as a rule: "always", "never", "from now on" and the like.

    `objecting` means that the user has just said no, after which a plain "we use X" is a rule too.
    """
    text = _folded(clause)
    if _EXPLICIT.search(text) or (objecting and text.startswith(("we use ", "we don't use "))):
        return True
    lasting = LASTING.search(text)
    rest = LASTING.sub("", text).strip(" ,")
    if lasting is None or len(rest.split()) < 2:
        return False
    # "In the future" starts a forecast as often as a rule, so an order must follow.
    return "future" not in lasting.group() or (lasting.start() == 0 and bool(DIRECTIVE.match(rest)))


def _folded(text: str) -> str:
    """Return the text in lower case, without its quotations, whose words are mentioned and not meant."""
    return _QUOTED.sub("x", text.replace("’", "'")).lower()
