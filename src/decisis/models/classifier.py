"""Runs the entailment model, with decisis's adapters, to score how two texts relate."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from decisis.models.files import ENTAILMENT, ModelFiles
from decisis.models.prepared import adapters_id, open_built, read_adapters
from decisis.models.runtime import Floats, Integers, batches, cores, open_tokenizer, side_by_side
from decisis.models.weights import MAX_TOKENS, ModelWeights
from decisis.records.progress import Progress

LABELS = ("conflict", "same", "related", "parallel", "unrelated")
JUDGE_ADAPTERS = Path(__file__).with_name("adapters.npz")
CONDUCT_ADAPTERS = Path(__file__).with_name("conduct.npz")
_GRAPH_VERSION = 1
_BATCH_TOKENS, _MOST_THREADS = 320, 8


class Classifier(Protocol):
    """A model that scores a pair of texts for each of LABELS."""

    @property
    def id(self) -> str:
        """A name that changes whenever the results would. Verdicts are cached under it."""

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Return a row of logits for each (prior, new), in the order of LABELS.

        The row of a pair that is too long for the model is NaN. Raises ModelError.
        """


class Deberta:
    """The DeBERTa-v3 classifier. Its ONNX graph is built on first use and kept in the cache folder."""

    def __init__(self, files: ModelFiles, progress: Progress, adapters: Path | None) -> None:
        """With no `adapters`, this is the published model, unquantised and with its own three labels."""
        self._files, self._progress, self._adapters = files, progress, adapters

    @cached_property
    def id(self) -> str:
        """A name made of the model's revision, the adapters' hash and the version of the graph."""
        trained = adapters_id(self._adapters) if self._adapters else "plain"
        return f"judge-{ENTAILMENT.revision[:8]}-{trained}-{_GRAPH_VERSION}"

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Return a row of logits for each pair, or of NaN if it exceeds MAX_TOKENS. Raises ModelError."""
        tokenizer, vocabulary, session = self._loaded
        rows = [tokenizer.encode(pair).ids for pair in pairs]
        fitting = [i for i, row in enumerate(rows) if len(row) <= MAX_TOKENS]
        result = np.full((len(pairs), len(LABELS) if self._adapters else 3), np.nan, np.float32)

        def run(batch: tuple[list[int], Integers, Integers]) -> None:
            positions, ids, mask = batch
            feed = {"words": vocabulary[ids].astype(np.float32), "mask": mask.astype(np.float32)}
            result[[fitting[i] for i in positions]] = session.run(None, feed)[0]

        # Half of a run is small steps that threads share badly, so each thread has batches of its own.
        threads = min(cores(), _MOST_THREADS)
        tokens = min(_BATCH_TOKENS, sum(len(rows[i]) for i in fitting) // threads)
        largest_first = sorted(batches([rows[i] for i in fitting], tokens), key=lambda each: -each[1].size)
        side_by_side(run, largest_first, threads)
        return result

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Any]:
        """The tokenizer, the table of word vectors and the ONNX session."""
        home = self._files.fetch(ENTAILMENT, self._progress)
        weights = ModelWeights(home / "model.safetensors")

        def write(path: Path) -> None:
            from decisis.models.graph import write_graph

            adapters = read_adapters(self._adapters) if self._adapters else {}
            write_graph(path, weights, adapters, quantise=bool(adapters))

        loads: list[Callable[[], Any]] = [
            lambda: open_built(self._files.cache / f"{self.id}.onnx", write),
            lambda: open_tokenizer(home / "tokenizer.json"),
        ]
        session, tokenizer = side_by_side(lambda load: load(), loads, len(loads))
        return tokenizer, weights.vocabulary, session
