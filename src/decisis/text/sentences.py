"""Splits text into sentences, and normalises, hashes and shortens it."""

import re
import unicodedata

from decisis.text.bullets import BULLET

_BULLET = re.compile(rf"^[ \t]*{BULLET}[ \t]+", re.M)
_BLOCK_BREAK = re.compile(rf"\n\s*\n|\n(?=[ \t]*{BULLET}[ \t])")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=[^\s})\]])|[。！？][”」』）]*\s*""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.?g|i\.?e|vs|cf|approx|incl|resp|fig|viz|al)|\b(?:\w\.)+\w)\.$", re.I)
_MAY_END_A_SENTENCE = re.compile(r"(?:\b(?:etc|max|min|no|inc|ltd|sec)|\.)\.$", re.I)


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
