"""Gets a model's probabilities for pairs of texts from the cache, and from the model for the rest."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from decisis.models.classifier import LABELS, Classifier
from decisis.models.runtime import Floats
from decisis.records.errors import ModelError
from decisis.records.results import Verdict
from decisis.store.cache import Cache
from decisis.text.ids import digest

# No model is surer than this for a good reason.
_SUREST = 1e-3


class Scorer:
    """One model behind its cache. Once it is unavailable, it is not tried until `failure` is cleared."""

    def __init__(self, classifier: Classifier, cache: Cache) -> None:
        self._classifier, self._cache = classifier, cache
        self.failure: str | None = None

    def chances(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Return a row for each (prior, new), with the model's probability of each of LABELS.

        Column 0 is `conflict`. A row is NaN if the pair is too long, or if it is not cached and the model
        is unavailable.
        """
        result = np.full((len(pairs), len(LABELS)), np.nan, np.float32)
        if not pairs:
            return result
        keys = [digest(*pair) for pair in pairs]
        found = self._cache.get(self._classifier.id, keys)
        found |= self._computed(
            {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in found}
        )
        for i, key in enumerate(keys):
            if key in found:
                odds = np.exp(np.frombuffer(found[key], np.float32))
                result[i] = odds / odds.sum()
        return result

    def _computed(self, pairs: dict[str, tuple[str, str]]) -> dict[str, bytes]:
        if not pairs or self.failure:
            return {}
        try:
            logits = self._classifier.logits(list(pairs.values()))
        except ModelError as error:
            self.failure = str(error)
            return {}
        made = {key: row.astype(np.float32).tobytes() for key, row in zip(pairs, logits, strict=True)}
        self._cache.put(self._classifier.id, made)
        return made


def if_compatible(row: Floats) -> Verdict:
    """Return how a pair relates if it does not conflict, given its row of `Scorer.chances`."""
    return cast(Verdict, LABELS[1 + int(np.argmax(row[1:]))])


def conflict_odds(chances: Floats) -> list[float]:
    """Return the log-odds of conflict for each row of `Scorer.chances`."""
    conflict = np.clip(chances[:, 0], _SUREST, 1 - _SUREST)
    return list(np.log(conflict / (1 - conflict)).tolist())
