"""Tells whether a text is in English, the only language that the model knows."""

import re
import unicodedata

from decisis.text.words import STOP_WORDS

# Function words of other languages in the Latin alphabet that are not also words in English tech prose.
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """el la los las del una unos unas por para con que se es son sin después cada según usamos
        le les des du une sont est dans avec pour sur nous doit doivent pas aux après sera chaque
        der die das und nicht ist sind wird werden ein eine einen einer einem eines dem den für von zum zur
        auf nach wir bei nur oder kann muss soll sollen über durch aus als
        não são uma ao na nas da após devem deve il gli della delle dei degli sono è che di nel dopo devono
        het een wordt worden niet zijn voor naar och att är för på inte med som av ikke er og til
        jest są się nie przez dla oraz że jsou için ile bir yang dan untuk dengan tidak adalah setelah
        ja ovat của và là không được de en""",
    )
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_WORD = re.compile(r"(?<![\w./-])[^\W\d_]+(?![\w/-]|\.\w)")
# English shares these with other languages, so they are no evidence for it.
_ENGLISH = STOP_WORDS - {
    "a",
    "an",
    "as",
    "am",
    "do",
    "i",
    "in",
    "is",
    "me",
    "no",
    "on",
    "s",
    "so",
    "to",
    "ve",
}


def is_english(text: str) -> bool:
    """Return whether a text is in English. Names, code and a borrowed word or two do not make it foreign."""
    return not _foreign_signs(text)


def is_plainly_foreign(text: str) -> bool:
    """Return whether a text would be foreign even amid English, where one odd word is a name or a term."""
    return _foreign_signs(text) > 1


def _foreign_signs(text: str) -> float:
    """Return how many signs of another language a text has, or 0 if it is English."""
    if not text.isascii():
        letters = filter(str.isalpha, _NOT_ASCII.findall(text))
        other = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
        if other and other > 0.15 * sum(map(str.isalpha, text)):
            return other
    found = _WORD.findall(text)
    plain = [word.lower() for i, word in enumerate(found) if word.islower() or (i == 0 and word.istitle())]
    foreign = sum(1 if word in _FOREIGN else 0 if word.isascii() else 0.5 for word in plain)
    english = sum(word in _ENGLISH for word in plain)
    return 0 if foreign <= english or (foreign <= 1 and len(plain) > 6) else foreign
