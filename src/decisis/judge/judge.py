"""The judge's one interface."""

from collections.abc import Sequence

from decisis.judge.adr.rank_pairs import AdrJudge
from decisis.judge.cascade import Cascade
from decisis.judge.claims import ClaimJudge
from decisis.judge.judgement import Judgement
from decisis.records.documents import Claim
from decisis.records.entries import Entry
from decisis.records.results import Comparison
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.sentences import sentences


class Judge:
    def __init__(self, cascade: Cascade, vectors: Vectors) -> None:
        self._cascade, self.vectors = cascade, vectors
        self._claims = ClaimJudge(cascade, vectors)

    @property
    def failure(self) -> str | None:
        """Why a model could not be had, if one was needed since the last `retry`."""
        return self.vectors.failure or self._cascade.failure

    @property
    def has_llm(self) -> bool:
        return self._cascade.opinion is not None

    def retry(self) -> None:
        self.vectors.failure = self._cascade.failure = None

    def weigh(
        self, pairs: Sequence[tuple[EntryState, EntryState]], *, consult: bool = True
    ) -> list[Judgement]:
        """For (prior, new) pairs of which at most one side is an ADR. `consult` allows the LLM."""
        return self._claims.weigh(pairs, consult=consult)

    def among(self, adrs: Sequence[EntryState]) -> AdrJudge:
        return AdrJudge(adrs, self._cascade, self.vectors)

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        return [
            each.comparison for each in self.weigh([(_state(prior), _state(new)) for prior, new in pairs])
        ]


def _state(text: str) -> EntryState:
    claims = tuple(Claim(sentence) for sentence in sentences(text) or [text])
    return EntryState(id="", entry=Entry(id=None, text=text), claims=claims)
