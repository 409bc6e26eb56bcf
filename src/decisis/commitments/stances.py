"""Tells the tools that a sentence takes up from those that it removes, bans or turns down."""

import re
from itertools import zip_longest
from typing import NamedTuple

from decisis.catalogue.catalogue import Catalogue

_TOOL = "\x00"
"""Stands for each tool's name while the words around it are read."""
_REMOVES = (
    r"replac(?:e|es|ing)|swap(?:ping)?(?: out)?|remov(?:e|es|ing)|drop(?:s|ping)?|delet(?:e|es|ing)"
    r"|(?:retir|deprecat)(?:e|es|ing)|(?:avoid|reject|uninstall|decommission|abandon)(?:s|ing)?|bans?|forbids?"
    r"|we (?:have )?(?:removed|replaced|dropped|rejected)|stop(?:ped)?|phas(?:e|ing) out|get rid of"
    r"|(?:mov|migrat|switch)\w* (?:\w+ ){0,3}(?:from|off)"
)
_EXCLUDES = (
    r"not|no|never|without|cannot|\w+n['’]t|no longer|instead of|rather than|in place of|away from|banned:"
    rf"|(?:cho\w+|prefer\w*|pick\w*) {_TOOL} over"
)
_FILLER = (
    rf"the|our|any|all|an?|of|to use|be|use|using|add|adopt|introduce|old|legacy|existing|and|n?or|{_TOOL},?"
)
_DENIAL = r"(?:not|never|n['’]t) (?:to )?"
_DENIES = re.compile(f"(?:{_DENIAL}|against )$", re.I)
_BEFORE = re.compile(
    rf"(?P<denied>{_DENIAL})?\b(?:(?P<removes>{_REMOVES})|{_EXCLUDES})"
    rf"(?: (?:{_FILLER}))* $",
    re.I,
)
# In "delete Redis sessions", what goes is the sessions.
_IS_THE_OBJECT = re.compile(
    r"\s*(?:$|[^\w\s'’-]|->|(?:and|n?or|with|by|for|to|into|from|in|on|as|at|because|since|so|but|when|unless"
    r"|entirely|altogether|here|anywhere|any ?more|gem|package|library|dependency)\b)",
    re.I,
)
_AFTER = re.compile(
    r" (?:(?:is|are|was|were|will be|ha(?:s|ve) been) (?:being )?(?:removed|replaced|dropped|retired"
    r"|deprecated|abandoned|rejected|banned|forbidden|(?:no longer|not) (?:used|allowed|needed))"
    r"|(?:must|will|should|may) not be used)\b",
    re.I,
)
_MOVES = re.compile(r"\b(?:migrat|convert|port|mov|switch|replac|swap|rewrit)\w* (?:\w+ ){0,3}$", re.I)
_ONTO = re.compile(r"(?: \w+)? (?:to|into|onto|with|for|in) (?:the |an? )?| ?(?P<arrow>->|→) ?")
_REACH = 100


class Stances(NamedTuple):
    """The tools of one sentence."""

    taken: list[str]
    """Those that it chooses, uses or brings in."""
    ended: list[str]
    """Those that it removes, replaces, bans or turns down."""


def stances(catalogue: Catalogue, sentence: str) -> Stances:
    """Return the tools that a sentence names, by what it does with them where it first names them."""
    ends: dict[str, bool | None] = {}
    before, read, mentions = "", 0, catalogue.mentions(sentence)
    for (tool, start, end), following in zip_longest(mentions, mentions[1:]):
        before = (before + sentence[read:start].replace("`", ""))[-_REACH:]
        if ends.get(tool) is None:
            rival = following and catalogue.rivalry(following.tool, tool)
            gives_way = rival and _gives_way(before, sentence[end : following.start].replace("`", ""))
            ends[tool] = bool(gives_way) or _goes(before, sentence[end : end + _REACH].replace("`", ""))
        before, read = before + _TOOL, end
    return Stances([tool for tool in ends if ends[tool] is False], [tool for tool in ends if ends[tool]])


def _gives_way(before: str, between: str) -> bool:
    """Return whether a tool's work goes to the next one named, as in "move the Jest tests to Vitest"."""
    onto, verb = _ONTO.fullmatch(between), _MOVES.search(before)
    return bool(onto and (onto["arrow"] or (verb and not _DENIES.search(before, 0, verb.start()))))


def _goes(before: str, after: str) -> bool | None:
    """Return whether the words around a name say that the tool itself goes, or None if only a use of it."""
    if cue := _BEFORE.search(before):
        # In "drop Redis and add Memcached", the second verb starts anew.
        starts_anew = cue["removes"] and re.search(rf"{_TOOL}.* (?:use|add|adopt|introduce) ", cue.group())
        if cue["denied"] or starts_anew:
            return False
        if _IS_THE_OBJECT.match(after):
            return True
        return False if cue["removes"] else None
    return bool(_AFTER.match(after))
