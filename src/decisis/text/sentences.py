"""Sentences, and the hashes that name them."""

import base64
import hashlib
import re
import unicodedata

# Control characters, and those that reorder text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BULLET = re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+", re.M)
_BLOCK_BREAK = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t])")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=\S)|[。！？][”」』）]*\s*""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.?g|i\.?e|vs|cf|approx|incl|resp|fig|viz|al)|\b(?:\w\.)+\w)\.$", re.I)
_MAY_END_A_SENTENCE = re.compile(r"\b(?:etc|max|min|no|inc|ltd|sec|\.)\.$", re.I)


def sentence_spans(paragraph: str) -> list[tuple[int, int]]:
    """Where each sentence of one paragraph starts and ends."""
    spans, start = [], 0
    for end in _SENTENCE_END.finditer(paragraph):
        before = paragraph[max(0, end.start() - 12) : end.start() + 1]
        follows = paragraph[end.end() : end.end() + 1]
        if _ABBREVIATION.search(before) or (_MAY_END_A_SENTENCE.search(before) and not follows.isupper()):
            continue
        spans.append((start, end.start() + len(end.group().rstrip())))
        start = end.end()
    spans.append((start, len(paragraph.rstrip())))
    return [(start, end) for start, end in spans if paragraph[start:end].strip()]


def sentences(text: str) -> list[str]:
    """The sentences and bullets of a plain text, each as written."""
    blocks = (_BULLET.sub("", block).strip() for block in _BLOCK_BREAK.split(text))
    return [block[start:end] for block in blocks for start, end in sentence_spans(block)]


def normalise(text: str) -> str:
    """The text without what never changes its meaning: case, spacing, quotes and the final stop."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[`\"“”'‘’]", "", folded).split()).rstrip(".!。 ")


def joined(text: str, addition: str) -> str:
    """Both whole, and still apart as sentences."""
    return f"{text} {addition}" if text.endswith((".", "!", "?", "。")) else f"{text}\n\n{addition}"


def name_key(name: str) -> str:
    """Refund Policy, refund_policy and refund-policy are one name."""
    return re.sub(r"[\s_-]+", "-", normalise(name))


def linked_names(text: str) -> list[str]:
    return list(dict.fromkeys(name_key(name) for name in re.findall(r"\[\[([^\[\]\n]{1,500})\]\]", text)))


def digest(*parts: str) -> str:
    """Twelve characters that name the parts, the same on every machine."""
    raw = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).digest()
    return base64.b32encode(raw[:10]).decode().lower()[:12]


def short(identifier: str) -> str:
    """The prefix of an id that is shown to people."""
    return identifier[:6]


def shorten(text: str, width: int = 80) -> str:
    """The text on one line, cut to the width."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Anyone who can edit a file could put into an entry what a terminal would act on."""
    return UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
