"""Writes out the option that a decision calls only by its number or its letter."""

import re
from collections.abc import Sequence
from dataclasses import replace

from decisis.readers.adr.prose import Sentence
from decisis.readers.adr.sections import PlacedBlock
from decisis.readers.adr.segments import NUMBER_WORDS, segments_of
from decisis.text.words import terms

_NOUN = "option|alternative|approach|solution|proposal|candidate|choice|variant"
_NUMBER = rf"\d{{1,2}}[a-z]?|(?-i:[A-Z])|(?<=\()[a-z]|[b-h]|{'|'.join(NUMBER_WORDS)}"
_MENTION = re.compile(
    rf"\b(?:(?:{_NOUN})s? (?:no\. ?|number )?[#(]?"
    r"|(?:go(?:ing)? (?:with|for)|chose|choose|picked|option:) [#(]?)"
    rf"(?P<number>{_NUMBER})\b\)?(?![.,]\d)|\b(?P<ordinal>{'|'.join(NUMBER_WORDS)}|last) (?:{_NOUN})\b"
    rf"|^[#(]?(?P<alone>{_NUMBER})\)?(?=\.?$)",
    re.I,
)
_ANOTHER = re.compile(rf"(?:,| and| \+| &) (?:(?:{_NOUN}) )?(?P<number>{_NUMBER})\b(?![.,]\d)", re.I)
_TURNS_DOWN_NEXT = re.compile(r"\b(?:over|than|instead of|not|reject\w*|against|unlike|neither|nor)\b", re.I)
_TURNS_DOWN_LAST = re.compile(
    r" (?:was|is|were|are|would|has|had) "
    r"(?!\w*(?: \w+)? ?(?:chosen|selected|accepted|adopted|preferred|best|pick|choice))"
)
_MARK = re.compile(r"\s*[(\[](?:chosen|selected|accepted|preferred|recommended)[^()\[\]]*[)\]]", re.I)


def with_option_names(sentences: Sequence[Sentence], placed: Sequence[PlacedBlock]) -> list[Sentence]:
    """Return the sentences, with the name of each chosen option after the decision's first mention of it."""
    if not any(each.part == "decision" and _MENTION.search(each.written) for each in sentences):
        return list(sentences)
    names = _names(placed, sentences)
    return [_named(each, names) if each.part == "decision" and each.text else each for each in sentences]


def _names(placed: Sequence[PlacedBlock], sentences: Sequence[Sentence]) -> dict[str, str]:
    """Return the name of each option by its number or letter. The first list of options counts."""
    parts = {item.block.line: item.part for item in placed}
    segments = [each for each in segments_of(placed) if each.number and parts[each.first] != "decision"]
    offered = [each for each in segments if parts[each.first] == "option"]
    options = (
        [each for each in segments if re.fullmatch(_NOUN, each.noun)]
        or [each for each in offered if each.noun != "item"]
        or offered
    )
    if not options:  # A single list in the context can only be the options.
        listed = [each for each in segments if parts[each.first] in ("context", "body")]
        options = listed if len({each.number for each in listed}) == len(listed) else []
    names: dict[str, str] = {}
    for option in options:
        below = (each.written for each in sentences if option.first < each.source.line <= option.last)
        name = _MARK.sub("", option.heading) or next(below, "")
        names.setdefault(option.number, re.split(r"\s[-–—]\s", name)[0].strip(" .:"))
    return names | ({"last": list(names.values())[-1]} if names else {})


def _named(sentence: Sentence, names: dict[str, str]) -> Sentence:
    """Return a sentence with the names written out, which are then taken out of `names`."""
    written, parts, done = sentence.written, [], 0
    mention = _MENTION.search(written)
    while mention and not _TURNS_DOWN_NEXT.search(written, 0, mention.start()):
        label = (mention[mention.lastgroup or 0]).lower()
        name = names.pop(NUMBER_WORDS.get(label, label), "")
        is_told = 2 * len(set(terms(name)) & set(terms(written))) >= len(set(terms(name)))
        if not is_told and not _TURNS_DOWN_LAST.match(written, mention.end()):
            parts += [written[done : mention.end()], f" ({name})"]
            done = mention.end()
        mention = _ANOTHER.match(written, mention.end()) or _MENTION.search(written, mention.end())
    if not parts:
        return sentence
    named = "".join(parts) + written[done:]
    unframed = sentence.text if sentence.unframed is None else sentence.unframed
    return replace(sentence, text=sentence.text.replace(written, named), written=named, unframed=unframed)
