"""Holds `Judge`, through which the rest of the product compares entries."""

from collections.abc import Collection, Sequence

from decisis.judge.adr.rank_pairs import AdrJudge
from decisis.judge.cascade import Cascade
from decisis.judge.claims import ClaimJudge, combined
from decisis.judge.judgement import Judgement, Unsettled
from decisis.judge.steps.relevance import Relevance
from decisis.records.documents import Claim
from decisis.records.entries import Entry
from decisis.records.results import Comparison
from decisis.records.states import EntryState
from decisis.search.vectors import Vectors
from decisis.text.sentences import sentences


class Judge:
    """Compares entries or plain texts, and says which of them conflict."""

    def __init__(self, cascade: Cascade, vectors: Vectors) -> None:
        self.cascade, self.vectors = cascade, vectors
        self._claims = ClaimJudge(cascade, vectors)

    @property
    def failure(self) -> str | None:
        """The reason why a model was unavailable, if one was needed since the last `retry`."""
        return self.vectors.failure or self.cascade.failure

    @property
    def has_llm(self) -> bool:
        """Whether an LLM is configured to settle what the local model is unsure of."""
        return self.cascade.opinion is not None

    def retry(self) -> None:
        """Forget that a model was unavailable, so that the next comparison tries it again."""
        self.vectors.failure = self.cascade.judge.failure = None

    def judge_pairs(
        self, pairs: Sequence[tuple[EntryState, EntryState]], *, ask_llm: bool = True
    ) -> list[Judgement]:
        """Return a judgement for each (prior, new). Without `ask_llm`, the LLM is not asked."""
        judged = self._claims.judge_claims(pairs, lambda *_: True, ask_llm=ask_llm)
        return list(map(combined, judged))

    def judge_claims(
        self, pairs: Sequence[tuple[EntryState, EntryState]], unsettled: Unsettled
    ) -> list[list[Judgement]]:
        """Return, for each (prior, new), the judgements on their unsettled claims, the closest pair first."""
        return self._claims.judge_claims(pairs, unsettled, ask_llm=True)

    def for_adrs(self, adrs: Sequence[EntryState], cites: Collection[tuple[int, int]] = ()) -> AdrJudge:
        """Return a judge that compares these ADRs with each other. Pass all of a team's ADRs."""
        return AdrJudge(adrs, cites, self.cascade, self.vectors)

    def relevance(self, adrs: Sequence[EntryState]) -> Relevance:
        """Return an index of these ADRs for a `StepJudge`. Pass all of a team's ADRs."""
        return Relevance(adrs, self.vectors, self.cascade.catalogue)

    def compare(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        """Return the verdict on each (prior, new) pair of plain texts."""
        return [
            each.comparison
            for each in self.judge_pairs([(_as_entry(prior), _as_entry(new)) for prior, new in pairs])
        ]


def _as_entry(text: str) -> EntryState:
    claims = tuple(Claim(sentence) for sentence in sentences(text) or [text])
    return EntryState(id="", entry=Entry(id=None, text=text), claims=claims)
