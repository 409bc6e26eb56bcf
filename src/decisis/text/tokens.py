"""Splits a claim into words, names, amounts and negations that can be compared without a model."""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from decisis.text.words import CJK, STOP_WORDS, stem


class Token(NamedTuple):
    """One word, name, amount or negation of a claim.

    Tokens with the same `key` mean the same. An amount's `unit` is its dimension, such as "time", or empty
    for a bare number.
    """

    key: str
    text: str
    kind: Literal["word", "name", "amount", "negation"]
    unit: str = ""


def _units(dimension: str, table: dict[str, float]) -> dict[str, tuple[str, Fraction]]:
    """Return each unit's dimension and size, from a table whose keys list the spellings of one unit."""
    return {name: (dimension, Fraction(str(size))) for names, size in table.items() for name in names.split()}


_UNITS = {
    **_units("time", {"ms millisecond": 0.001, "s sec second": 1, "min minute": 60, "h hr hour": 3600}),
    **_units("time", {"day": 86400, "week": 604800}),
    **_units("time", {"month": 2628000, "quarter": 7884000, "year yr": 31536000}),
    **_units("time", {"segundo seconde sekunde sekunden secondi": 1, "minuto minuten minuti": 60}),
    **_units("time", {"hora heure stunde stunden uur": 3600, "día dia jour tage tagen giorni dagen": 86400}),
    **_units("time", {"semana semaine woche wochen": 604800, "meses mois monate monaten mesi": 2628000}),
    **_units("size", {"byte": 1, "kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb": 1e12}),
    **_units("size", {"kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40}),
    **_units("percent", {"% percent": 1}),
    **_units("dollars", {"$ usd dollar": 1}),
    **_units("euros", {"€ eur euro": 1}),
    **_units("pounds", {"£ gbp": 1}),
    **_units("times", {"time attempt": 1}),
}
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: i for i, word in enumerate(_SPELLED.split())} | {
    "fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60,
    "ninety": 90,
}  # fmt: skip
_NEGATIONS = frozenset(
    re.findall(
        r"\w+", "not no never nicht nie kein keine pas jamais nunca não non niet inte ikke не 不 没 未 勿 非"
    )
)
_CONTRACTION = re.compile(r"\b(?:(can)(?:['’]t|not)|(w)on['’]t|(\w+)n['’]t)\b", re.I)
_CLOCK = re.compile(
    r"\b(?P<hour>1[0-2]|0?[1-9])(?::(?P<minute>[0-5]\d))? ?(?P<half>[ap])(?:m\b|\.m\.)"
    r"|\b(?P<word>noon|midnight)\b",
    re.I,
)
_SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_TOKEN = re.compile(
    rf"(?P<currency>[$€£])?(?P<number>(?:(?<![\w)])-)?\d+(?:[.,:/-]\d+)*)"
    rf"|[{CJK}]|[^\W\d{CJK}][^\W{CJK}]*(?:[.-][^\W{CJK}]+)*(?:\+\+|#)?|[%<>≤≥=!](?!$)"
)
_PLAIN_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?")


@lru_cache(maxsize=4096)
def tokenise(claim: str) -> tuple[Token, ...]:
    """Return the tokens of a claim. Equal amounts, such as "2 hours" and "120 min", get the same key."""
    text = unicodedata.normalize("NFKC", claim)
    text = _CONTRACTION.sub(lambda m: f"{m[1] or m[3] or 'will'} not", text) + " "
    text = _CLOCK.sub(_on_a_24_hour_clock, text)
    found = list(_TOKEN.finditer(text))
    tokens: list[Token] = []
    position = 0
    while position < len(found):
        match = found[position]
        position += 1
        word = match.group().casefold()
        if not match["number"] and word not in _NUMBERS:
            if word != "!":
                tokens.append(_word(match.group(), first=not tokens))
            continue
        unit, end = _UNITS.get(match["currency"] or ""), match.end()
        number = match["number"] or str(_NUMBERS[word])
        scale = _SCALES.get(found[position].group().lower()) if position < len(found) else None
        if scale and _PLAIN_NUMBER.fullmatch(number):
            number, end = str(Fraction(number.replace(",", "")) * scale), found[position].end()
            position += 1
        if not unit and position < len(found) and (unit := _unit(found[position].group())):
            end = found[position].end()
            position += 1
        tokens.append(_amount(number, unit, text[match.start() : end]))
    return tuple(tokens)


def _on_a_24_hour_clock(time: re.Match[str]) -> str:
    if time["word"]:
        return "12:00" if time["word"].lower() == "noon" else "00:00"
    hour = int(time["hour"]) % 12
    if time["half"].lower() == "p":
        hour += 12
    return f"{hour:02}:{time['minute'] or '00'}"


def _unit(word: str) -> tuple[str, Fraction] | None:
    return _UNITS.get(word.lower()) or _UNITS.get(word.lower().removesuffix("s"))


def _amount(number: str, unit: tuple[str, Fraction] | None, text: str) -> Token:
    # A bare 3.10 is a version, and is not 3.1.
    if not _PLAIN_NUMBER.fullmatch(number) or not unit:
        plain = number.replace(",", "") if _PLAIN_NUMBER.fullmatch(number) else number
        plain = plain.zfill(5) if re.fullmatch(r"\d:\d\d", plain) else plain
        return Token(f"{plain} {unit or ''}", text, "amount", unit[0] if unit else "")
    return Token(f"{Fraction(number.replace(',', '')) * unit[1]} {unit[0]}", text, "amount", unit[0])


def _word(text: str, first: bool) -> Token:
    """Return the token for a word, which is a name if its capitals, digits or symbols mark it as one."""
    folded = text.casefold()
    if folded in _NEGATIONS:
        return Token("not", text, "negation")
    marked = text[1:] != text[1:].lower() or any(each.isdigit() or each in "._+#" for each in text)
    if (marked or (text[0].isupper() and not first)) and folded not in STOP_WORDS:
        return Token(folded, text, "name")
    return Token(folded, text, "word")


def stems(tokens: tuple[Token, ...]) -> list[str]:
    """Return the stem of each token's key."""
    return [stem(token.key) for token in tokens]
