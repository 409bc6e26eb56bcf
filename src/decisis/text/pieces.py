"""Splits a sentence that is too long for a model into overlapping pieces that can stand alone."""

import re

LONGEST_WHOLE = 90
"""The `size` up to which a text stays whole. It leaves room for words that a model takes apart."""
_WINDOW, _CLAUSE = 32, 16
# About one token of a model, with the space after it.
_TOKEN = r"(?:[A-Za-z]{1,8}|\d{1,3}|\S)\s*"
_CLAUSE_ENDS = (", ", "; ", ": ", ". ", ") ", "— ", "– ", "，", "；", "、")


def size(text: str) -> int:
    """Return about how many tokens a model makes of the text."""
    return len(re.findall(_TOKEN, text))


def opening(text: str, most: int) -> str:
    """Return as many of the text's first words as fit in `most` tokens."""
    return text if size(text) <= most else _cut(re.findall(_TOKEN, text), most)[0].strip()


def pieces(text: str, longest: int = LONGEST_WHOLE) -> list[str]:
    """Return the text as it is, or in pieces if its size is over `longest`.

    A piece is a run of clauses, and repeats the last clause of the piece before it. Each begins with the
    text's opening, which as a rule holds the subject and any "never" that the rest depends on.
    """
    if len(text) <= longest or size(text) <= longest:
        return [text]
    first, *rest = _clauses(text)
    windows: list[list[str]] = [[]]
    for clause in rest:
        if size("".join([*windows[-1], clause])) > _WINDOW:
            windows.append(windows[-1][-1:])
        windows[-1].append(clause)
    return list(dict.fromkeys("".join([first, *window]).rstrip(",;: \n") for window in windows))


def _clauses(text: str) -> list[str]:
    """Return the text's clauses, with long ones cut between words. Together they are the text."""
    clauses: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, text):
        clauses[-1].append(token)
        if token.endswith(_CLAUSE_ENDS):
            clauses.append([])
    return [part for clause in clauses for part in _cut(clause, _CLAUSE)]


def _cut(tokens: list[str], most: int) -> list[str]:
    """Join the tokens into runs of at most `most`, which end with a word wherever one ends in them."""
    runs, start = [], 0
    while start < len(tokens):
        end = start + most
        if end < len(tokens):
            end = next((at for at in range(end, start, -1) if tokens[at - 1][-1].isspace()), end)
        runs.append("".join(tokens[start:end]))
        start = end
    return runs
