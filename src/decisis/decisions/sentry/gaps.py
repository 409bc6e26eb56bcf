"""Names the entries that a check could not judge in full."""

from collections.abc import Iterable

from decisis.judge.cascade import NOT_ENGLISH, TOO_LONG
from decisis.judge.judgement import Judgement
from decisis.judge.readable import is_foreign, is_readable
from decisis.records.documents import Skipped
from decisis.records.states import EntryState
from decisis.text.display import shorten

_NO_MODEL = "a model was unavailable"


class Gaps:
    """The entries that were not judged in full, each with the first reason that came up."""

    def __init__(self, incoming: Iterable[EntryState]) -> None:
        self._incoming = {state.id: state for state in incoming}
        self._gaps: dict[str, tuple[EntryState, str]] = {}
        self._failure: str | None = None

    def model_failed(self, failure: str) -> None:
        """Note that a model was unavailable, which leaves every incoming entry in doubt."""
        self._failure = failure
        self.add(self._incoming.values(), _NO_MODEL)

    def add(self, states: Iterable[EntryState], reason: str) -> None:
        """Note a reason for each of the entries that has none yet."""
        for state in states:
            self._gaps.setdefault(state.id, (state, reason))

    def add_pair(self, judgement: Judgement) -> None:
        """Note the entry that kept a pair from being judged, or else the pair's incoming entries."""
        if not (reason := judgement.comparison.unchecked):
            return
        sides = [(judgement.prior, judgement.prior_claim), (judgement.new, judgement.new_claim)]
        blamed = []
        if reason == NOT_ENGLISH:
            blamed = [state for state, claim in sides if not is_readable(state, claim) or is_foreign(state)]
        elif reason == TOO_LONG:
            blamed = [max(sides, key=lambda side: len(side[1].text))[0]]
        self.add(blamed or [state for state, _ in sides if state.id in self._incoming], reason)

    @property
    def skipped(self) -> list[Skipped]:
        """Each entry once, by its file or else its text, with the reason."""
        return [_skipped(state, reason) for state, reason in self._gaps.values()]

    @property
    def unchecked(self) -> str | None:
        """Why the check is incomplete, or None if it is not."""
        return self._failure or next((reason for _, reason in self._gaps.values()), None)


def _skipped(state: EntryState, reason: str) -> Skipped:
    if reason in (NOT_ENGLISH, _NO_MODEL):
        reason = f"{reason}, so only the checks that need no model ran"
    if state.entry.kind == "rule":
        reason = f"line {state.entry.sources[0].line}: {reason}"
    return Skipped(state.ref or shorten(state.entry.text, 60), reason)
