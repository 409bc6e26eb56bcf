"""Asks an LLM for its verdict on the pairs of which the local model is unsure."""

from dataclasses import replace
from typing import cast

from decisis.judge.reasons import explain
from decisis.llm import tasks
from decisis.llm.client import Llm, LlmError
from decisis.records.results import Comparison, Verdict
from decisis.store.cache import Cache
from decisis.text.ids import digest

# An LLM gives a verdict but no probability. If it is unsure too, the local score stands.
_CONFLICT, _COMPATIBLE = 0.9, 0.05


class SecondOpinion:
    """An LLM that judges pairs of claims, with its verdicts cached."""

    def __init__(self, llm: Llm, cache: Cache) -> None:
        self._llm, self._cache = llm, cache
        self._id = digest("llm", llm.id)

    def on(self, prior: str, new: str, local: Comparison, difference: str) -> Comparison:
        """Return the LLM's verdict on two claims, with their `difference` as the reason for a conflict.

        If the LLM fails, `local` is returned, and its `unchecked` says why.
        """
        key = digest(prior, new)
        if cached := self._cache.get(self._id, [key]).get(key):
            verdict = cast(Verdict, cached.decode())
        else:
            try:
                verdict = tasks.verdict(self._llm.ask, prior, new)
            except LlmError as error:
                return replace(local, unchecked=str(error))
            self._cache.put(self._id, {key: verdict.encode()})
        return Comparison(
            verdict,
            {"conflict": _CONFLICT, "unsure": local.score}.get(verdict, _COMPATIBLE),
            f"{explain(verdict, difference) or verdict} ({self._llm.model})",
        )
