"""Runs the screen: a small model that has learned the judge's verdicts, and spares it most pairs."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from decisis.models.classifier import LABELS
from decisis.models.files import EMBEDDER, ModelFiles
from decisis.models.prepared import adapters_id, open_built, read_adapters
from decisis.models.runtime import Floats, batches, open_tokenizer
from decisis.models.weights import MAX_TOKENS
from decisis.records.progress import Progress

SCREEN_ADAPTERS = Path(__file__).with_name("screen.npz")
_GRAPH_VERSION = 1


class Screen:
    """The search model with adapters that make it read a pair, so that it needs no download of its own."""

    def __init__(self, files: ModelFiles, progress: Progress) -> None:
        self._files, self._progress = files, progress

    @cached_property
    def id(self) -> str:
        """A name made of the model's revision, the adapters' hash and the version of the graph."""
        return f"judge-{EMBEDDER.revision[:8]}-{adapters_id(SCREEN_ADAPTERS)}-{_GRAPH_VERSION}"

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Return a row of logits for each pair, or of NaN if it exceeds MAX_TOKENS. Raises ModelError."""
        tokenizer, session = self._loaded
        encoded = [tokenizer.encode(pair) for pair in pairs]
        fitting = [i for i, each in enumerate(encoded) if len(each.ids) <= MAX_TOKENS]
        second_side = np.array([encoded[i].type_ids.index(1) for i in fitting])
        result = np.full((len(pairs), len(LABELS)), np.nan, np.float32)
        for positions, ids, mask in batches([encoded[i].ids for i in fitting], tokens=512):
            sides = (np.arange(ids.shape[1]) >= second_side[positions, None]).astype(np.int64)
            feed = {"ids": ids, "sides": sides, "mask": mask.astype(np.float32)}
            result[[fitting[i] for i in positions]] = session.run(None, feed)[0]
        return result

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        """The tokenizer and the ONNX session."""
        home = self._files.fetch(EMBEDDER, self._progress)

        def write(path: Path) -> None:
            from decisis.models.screen_graph import ScreenWeights, write_screen

            write_screen(path, ScreenWeights(home / "onnx/model.onnx"), read_adapters(SCREEN_ADAPTERS))

        return open_tokenizer(home / "tokenizer.json"), open_built(
            self._files.cache / f"{self.id}.onnx", write
        )
