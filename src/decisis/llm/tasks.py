"""Asks an LLM how two claims relate, and which decisions a text holds."""

import re
from collections.abc import Iterator
from typing import Literal, get_args

from decisis.llm.errors import LlmError
from decisis.llm.replies import Ask, as_data, json_object
from decisis.records.results import Verdict
from decisis.text.bullets import MARK, NUMBER
from decisis.text.secrets import mask
from decisis.text.words import CJK, terms

Kind = Literal["minutes", "conversation"]

CHUNK_CHARS = 6000
MAX_CHUNKS = 40
_OVERLAP_CHARS = 500
_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

_VERDICT = """\
A team keeps a ledger of its decisions. Say how the new statement relates to the prior one.

- same: it says the same and adds nothing.
- related: it is on the same subject, and both can hold.
- parallel: it is the same kind of decision for another component, environment or audience; both can hold.
- unrelated: it is on another subject.
- conflict: the team could not follow both.
- unsure: the two statements are not enough to tell.

A conflict interrupts a person, so choose it only when following one statement would break the other.

{data}

Reply with one JSON object and nothing else: {{"verdict": "<one of the six words>"}}"""

_WANTED = {
    "minutes": """\
These are minutes of a meeting. Find what the group decided and will hold to from now on.
Leave out discussion, opinions, reports, action items, open questions, and proposals that failed.""",
    "conversation": """\
This is from a conversation with a coding agent. Find the rules that the user laid down for all future work.
Leave out requests for the task at hand, questions, pasted material, and what the agent or a tool said.""",
}
_EXTRACT = """\
{wanted}
Quote each one exactly as it is written, as a whole sentence. If in doubt, leave it out.

{data}

Reply with one JSON object and nothing else: {{"decisions": ["<quote>"]}}. The list is often empty."""

_QUOTE_MARKS = "\"'“”‘’"
# What lies between sentences: a stop, a label's colon, a line break that is no mere wrap, and bullets.
_EDGE = re.compile(
    r"(?:\A|(?<=[.!?:。！？])\s|(?<=[。！？])"
    rf"|\n(?=\s*(?:[\n>#<|]|{MARK}|{NUMBER} |[\w ]{{1,30}}: ))|\s*\Z)"
    rf"\s*(?:(?:(?:[>#]|{MARK})+|{NUMBER}|<\w+>) +)*"
)
_LETTER = rf"[^\W{CJK}]"


def verdict(ask: Ask, prior: str, new: str) -> Verdict:
    """Return the LLM's verdict on two claims, from one call. Raises LlmError if the reply is unusable."""
    answer = json_object(ask(_VERDICT.format(data=as_data(prior=prior, new=new)))).get("verdict")
    for known in _VERDICTS:
        if isinstance(answer, str) and answer.strip().lower() == known:
            return known
    raise LlmError("the LLM's reply held no known verdict")


def extract(ask: Ask, text: str, kind: Kind) -> list[tuple[str, int]]:
    """Return the lasting decisions in a text, in order, each as a quote and the line on which it starts.

    A quote that is not in the text is dropped, and so is one that holds an unmasked secret.
    Raises LlmError if any reply is unusable, or before any call if the text is too long.
    """
    # Masked whole, since a private key cut in two by a chunk's edge would not be recognised. Lines stay put.
    shown = mask(text)
    chunks = [(start, end) for start, end in _chunks(shown) if shown[start:end].strip()]
    if len(chunks) > MAX_CHUNKS:
        raise LlmError(f"the text is too long for the LLM ({len(chunks)} parts; the limit is {MAX_CHUNKS})")
    places = set()
    for start, end in chunks:
        quotes = _quotes(ask, shown[start:end], kind)
        places |= {place for quote in quotes if (place := _locate(quote, shown, start, end))}
    spans = [(shown[start:end], shown.count("\n", 0, start) + 1) for start, end in _outermost(places)]
    return [(span, line) for span, line in spans if span in text]


def _chunks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each part of the text that fits one prompt.

    Chunks end at a line where they can, and overlap so that a sentence at the edge is whole in one.
    """
    start = 0
    while len(text) - start > CHUNK_CHARS:
        end = _last_break(text, start + CHUNK_CHARS // 2, start + CHUNK_CHARS)
        yield start, end
        start = _last_break(text, end - 2 * _OVERLAP_CHARS, end - _OVERLAP_CHARS)
    yield start, len(text)


def _last_break(text: str, low: int, high: int) -> int:
    for mark in ("\n\n", "\n", ". ", " "):
        if (at := text.rfind(mark, low, high)) >= 0:
            return at + len(mark)
    return high


def _quotes(ask: Ask, chunk: str, kind: Kind) -> list[str]:
    reply = ask(_EXTRACT.format(wanted=_WANTED[kind], data=as_data(text=chunk)))
    quotes = json_object(reply).get("decisions")
    if not isinstance(quotes, list) or not all(isinstance(quote, str) for quote in quotes):
        raise LlmError("the LLM's reply held no list of quotes")
    return quotes


def _locate(quote: str, text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the span of the sentences that hold a quote, or None if it is not in the chunk.

    Models unwrap lines and straighten quotation marks, so those differences are allowed, and no others.
    """
    if len(" ".join(quote.split())) > end - start or len(terms(quote)) < 2:
        return None
    pieces = (
        "".join(f"[{_QUOTE_MARKS}]" if each in _QUOTE_MARKS else re.escape(each) for each in word)
        for word in quote.split()
    )
    # Whole words only: "kept for 3" is not a quote of "kept for 30" or "kept for 3.5".
    pattern = rf"(?<!{_LETTER})" + r"\s+".join(pieces) + rf"(?!(?<={_LETTER})[.,'’-]?{_LETTER})"
    found = re.compile(pattern).search(text, start, end)
    return _whole_sentences(text, *found.span()) if found else None


def _whole_sentences(text: str, start: int, end: int) -> tuple[int, int]:
    """Return a span widened to whole sentences.

    A fragment can say the opposite of its sentence: "store card numbers" without "we will not".
    """
    edges = [edge.span() for edge in _EDGE.finditer(text, max(0, start - CHUNK_CHARS), end + CHUNK_CHARS)]
    first = max((after for _, after in edges if after <= start), default=max(0, start - CHUNK_CHARS))
    last = min(
        (at for at, _ in edges if at >= end and text[at - 1] != ":"),
        default=min(len(text), end + CHUNK_CHARS),
    )
    return first, last


def _outermost(places: set[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yield the spans in order, without those that lie inside another."""
    reached = 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if end > reached:
            yield start, end
            reached = end
