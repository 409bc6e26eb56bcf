"""Finds and stems the content words of a text, for search and for the judge."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Vowel signs of Indic scripts and Thai are marks, which \w leaves out.
_MARKS = "\u0900-\u0963\u0966-\u0dff\u0e00-\u0e7f"
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?")
_LONGEST = 100
_ACCENT = re.compile("[\u0300-\u036f]")

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be because been before being both but by can could
        did do does each every for from had has have how i if in into is it its ll may me might more most must
        my no nor not of on once only or other our out over re s shall should so some such t than that the
        their them then there these they this those through to too under until up us ve very via was we were
        what when where whether which while who why will with would you your""",
    )
)

_local = threading.local()


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Return the English stem of a lower-case word, without accents."""
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")  # A stemmer must not be shared between threads.
    plain = word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return str(_local.stemmer.stemWord(plain))


def words(text: str) -> list[str]:
    """Return the words as written. A run of Chinese, Japanese or Korean counts as one."""
    plain = unicodedata.normalize("NFKC", text)
    return (_ASCII_WORD if plain.isascii() or _has_ascii_words(plain) else _any_word()).findall(plain)


def _has_ascii_words(text: str) -> bool:
    """Return whether every character outside ASCII is punctuation or a symbol."""
    return not any(each.isalnum() or "\u0900" <= each <= "\u0e7f" for each in set(text) if not each.isascii())


@cache
def _any_word() -> re.Pattern[str]:
    """Return the pattern for a word in any script.

    It is compiled on first use, because that takes a tenth of a hook's time.
    """
    return re.compile(rf"[{CJK}]+|(?:[^\W_{CJK}]|[{_MARKS}])+(?:\+\+|#)?")


@cache
def _cjk() -> re.Pattern[str]:
    return re.compile(f"[{CJK}]")


def terms(text: str) -> list[str]:
    """Return the stems of the words, without stop words.

    Scripts without spaces give each character and each adjacent pair.
    """
    found: list[str] = []
    for word in words(text.casefold()):
        if not word.isascii() and _cjk().match(word):
            found += [*word, *(word[i : i + 2] for i in range(len(word) - 1))]
        elif word not in STOP_WORDS:
            found.append(stem(word[:_LONGEST]))
    return found
