"""Splits text into sentences, and normalises, hashes and shortens it."""

import base64
import hashlib
import re
import unicodedata

from decisis.text.bullets import BULLET

# Control characters, and those that reorder text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BULLET = re.compile(rf"^[ \t]*{BULLET}[ \t]+", re.M)
_BLOCK_BREAK = re.compile(rf"\n\s*\n|\n(?=[ \t]*{BULLET}[ \t])")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=\S)|[。！？][”」』）]*\s*""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.?g|i\.?e|vs|cf|approx|incl|resp|fig|viz|al)|\b(?:\w\.)+\w)\.$", re.I)
_MAY_END_A_SENTENCE = re.compile(r"\b(?:etc|max|min|no|inc|ltd|sec|\.)\.$", re.I)


def sentence_spans(paragraph: str) -> list[tuple[int, int]]:
    """Return where each sentence of one paragraph starts and ends."""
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
    """Return the sentences and list items of a plain text, each as written but without its bullet."""
    blocks = (_BULLET.sub("", block).strip() for block in _BLOCK_BREAK.split(text))
    return [block[start:end] for block in blocks for start, end in sentence_spans(block)]


def normalise(text: str) -> str:
    """Return the text without what never changes its meaning: case, spacing, quotes and the final stop."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub("[`\"“”'‘’]", "", folded).split()).rstrip(".!。 ")


def joined(text: str, addition: str) -> str:
    """Return the two texts as one, in such a way that they still split into the same sentences."""
    return f"{text} {addition}" if text.endswith((".", "!", "?", "。")) else f"{text}\n\n{addition}"


def name_key(name: str) -> str:
    """Return the form in which names are compared: Refund Policy and refund_policy give refund-policy."""
    return re.sub(r"[\s_-]+", "-", normalise(name))


def linked_names(text: str) -> list[str]:
    """Return the key of each name that the text links to as `[[name]]`, once and in order."""
    return list(dict.fromkeys(name_key(name) for name in re.findall(r"\[\[([^\[\]\n]{1,500})\]\]", text)))


def digest(*parts: str) -> str:
    """Return a hash of the parts in twelve characters, which is the same on every machine."""
    raw = hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).digest()
    return base64.b32encode(raw[:10]).decode().lower()[:12]


def short(identifier: str) -> str:
    """Return the prefix of an id that is shown to people."""
    return identifier[:6]


def shorten(text: str, width: int = 80) -> str:
    """Return the text on one line, cut to the width with an ellipsis."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun in the right number, such as "1 file" or "2,000 files"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Return the text with control characters replaced, so that it is safe to print.

    Anyone who can edit a file could put into an entry what a terminal would act on.
    """
    return UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
