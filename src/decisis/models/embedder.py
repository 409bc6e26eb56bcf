"""Turns texts into vectors with the search model, MiniLM."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from decisis.models.files import EMBEDDER, ModelFiles
from decisis.models.runtime import Floats, batches, open_prepared, open_tokenizer
from decisis.records.progress import Progress

_MAX_TOKENS = 128
_DIMENSIONS = 384


class Embedder(Protocol):
    """A model that turns texts into vectors, such that texts of like meaning have a high cosine."""

    @property
    def id(self) -> str:
        """A name that changes whenever the vectors would. They are stored under it, so models never mix."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one vector of unit length for each text. Raises ModelError."""


class MiniLM:
    """The standard search model, all-MiniLM-L6-v2. It is loaded on first use."""

    id = f"{EMBEDDER.repository}@{EMBEDDER.revision[:12]}"

    def __init__(self, files: ModelFiles, progress: Progress) -> None:
        self._files, self._progress = files, progress
        self._loaded: tuple[Any, Any] | None = None

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text, made from its first 128 tokens. Raises ModelError.

        A claim that is longer comes in pieces, so only a long query is cut.
        """
        if self._loaded is None:
            home = self._files.fetch(EMBEDDER, self._progress)
            prepared = self._files.cache / f"search-{EMBEDDER.revision[:8]}"
            session = open_prepared(home / "onnx/model.onnx", prepared)
            self._loaded = open_tokenizer(home / "tokenizer.json"), session
        tokenizer, session = self._loaded
        rows = [tokenizer.encode(text).ids for text in texts]
        rows = [row if len(row) <= _MAX_TOKENS else [*row[: _MAX_TOKENS - 1], row[-1]] for row in rows]
        vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
        for positions, ids, mask in batches(rows, tokens=1024):
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            summed = (session.run(None, feed)[0] * mask[:, :, None].astype(np.float32)).sum(axis=1)
            vectors[positions] = summed / np.linalg.norm(summed, axis=1, keepdims=True)
        return vectors
