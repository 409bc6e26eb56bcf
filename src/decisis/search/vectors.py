"""Gets the vectors of texts from the cache, and from the search model for those not yet cached."""

import zlib
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from decisis.models.embedder import Embedder
from decisis.models.runtime import Floats
from decisis.records.errors import ModelError
from decisis.records.progress import Progress
from decisis.store.cache import Cache
from decisis.text.ids import digest
from decisis.text.words import terms

_CHUNK = 512
_RECENT = 4096
_BUCKETS = 1024


def by_words(texts: Sequence[str]) -> Floats:
    """Return vectors that need no model. The cosine of two is about the share of words in common."""
    bags = np.zeros((len(texts), _BUCKETS), np.float32)
    for bag, text in zip(bags, texts, strict=True):
        filled = list({zlib.crc32(term.encode()) % _BUCKETS for term in terms(text)})
        bag[filled] = max(1, len(filled)) ** -0.5
    return bags


class Vectors:
    """The search model behind its cache.

    When the model is unavailable, `of` and `by_hash` return None and `failure` says why. It is not tried
    again until `failure` is cleared.
    """

    def __init__(self, embedder: Embedder, cache: Cache, progress: Progress) -> None:
        self._embedder, self._cache, self._progress = embedder, cache, progress
        self._recent: dict[str, bytes] = {}
        self.failure: str | None = None

    @property
    def model(self) -> str:
        """The id of the search model, under which its vectors are stored."""
        return self._embedder.id

    def of(self, texts: Sequence[str], *, keep: bool = True) -> Floats | None:
        """Return a vector for each text, or None if the model is needed and unavailable.

        Without `keep`, new vectors stay out of the cache, which suits a query that will not come again.
        """
        hashes = [digest(text) for text in texts]
        return self.by_hash(hashes, lambda _: dict(zip(hashes, texts, strict=True)), keep=keep)

    def or_words(self, texts: Sequence[str]) -> Floats:
        """Return a vector for each text, made from its words alone if the model is unavailable."""
        vectors = self.of(texts)
        return by_words(texts) if vectors is None else vectors

    def by_hash(
        self, hashes: Sequence[str], texts: Callable[[set[str]], Mapping[str, str]], *, keep: bool = True
    ) -> Floats | None:
        """Return a vector for each text's hash, or None if the model is needed and unavailable.

        `texts` maps hashes to their texts, and is asked only for those that are not cached.
        """
        found = {key: self._recent[key] for key in hashes if key in self._recent}
        if wanted := [key for key in hashes if key not in found]:
            found |= self._cache.get(self._embedder.id, wanted)
        if missing := set(hashes) - found.keys():
            known = texts(missing)
            if not self._embed({key: known.get(key, "") for key in missing}, found, keep):
                return None
        if len(found) < _RECENT // 4 and keep:
            self._recent = (self._recent if len(self._recent) < _RECENT else {}) | found
        # Half precision halves the cache and the time to load it, and moves a cosine by 0.0001.
        half = np.frombuffer(b"".join(found[key] for key in hashes), np.float16)
        return half.reshape(len(hashes), -1 if hashes else 0).astype(np.float32)

    def _embed(self, texts: dict[str, str], found: dict[str, bytes], keep: bool) -> bool:
        """Add the texts' vectors to `found`, under the same keys, and return whether that succeeded."""
        if self.failure:
            return False
        keys = sorted(texts, key=lambda key: (len(texts[key]), key))
        for start in range(0, len(keys), _CHUNK):
            chunk = keys[start : start + _CHUNK]
            try:
                vectors = self._embedder.embed([texts[key] for key in chunk]).astype(np.float16)
            except ModelError as error:
                self.failure = str(error)
                return False
            made = {key: vector.tobytes() for key, vector in zip(chunk, vectors, strict=True)}
            found |= made
            if keep:
                self._cache.put(self._embedder.id, made)
            if len(keys) > _CHUNK:
                self._progress.advance("Indexing", start + len(chunk), len(keys))
        return True
