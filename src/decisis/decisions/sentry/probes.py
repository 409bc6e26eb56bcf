"""Picks one to three short searches that cover the themes of incoming material."""

import re
from collections import Counter
from collections.abc import Sequence

from decisis.text.words import STOP_WORDS, stem, words

MOST = 3
_WEAK = frozenset({"use", "uses", "used", "using", "now", "always", "never", "new"})


def phrases(text: str) -> list[list[str]]:
    """Return the runs of content words, up to four long. They stand in for noun phrases."""
    found: list[list[str]] = []
    for clause in re.split(r"[,;:!?()\n]|\.(?:\s|$)", text):
        found.append([])
        for word in words(clause):
            if word.lower() in STOP_WORDS or word.lower() in _WEAK or word.isdigit():
                found.append([])
            else:
                found[-1].append(word)
    return [run[:4] for run in found if run]


def probes(topic: str | None, descriptions: Sequence[str]) -> list[str]:
    """Return the topic, and then for each theme the phrase whose words the most descriptions share."""
    found = [topic] if topic else []
    left = [runs for text in descriptions if (runs := phrases(text))]
    while left and len(found) < MOST:
        shared = Counter(key for runs in left for key in _stems(*runs))
        best = max(
            (run for runs in left for run in runs),
            key=lambda run: (max(shared[key] for key in _stems(run)), min(len(run), 2)),
        )
        found.append(" ".join(best))
        left = [runs for runs in left if not _stems(*runs) & _stems(best)]
    return found or list(descriptions[:1])


def _stems(*runs: list[str]) -> set[str]:
    return {stem(word.casefold()) for run in runs for word in run}
