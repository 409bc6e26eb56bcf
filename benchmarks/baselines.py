"""Ranks pairs in three simple ways, for the judge to be compared with."""

from collections.abc import Sequence

import numpy as np

from benchmarks.folders import Folder, Pair
from decisis.config import model_files
from decisis.judge.adr.record_index import RecordIndex
from decisis.models.classifier import Deberta
from decisis.models.loader import load_models
from decisis.records.progress import Progress
from decisis.replay.snapshot import Files, replay
from decisis.text.words import terms

NAMES = ("word overlap", "similarity alone", "entailment as it comes")


class Baselines:
    def __init__(self) -> None:
        self._embedder = load_models(model_files(), Progress()).search
        self._plain = Deberta(model_files(), Progress(), adapters=None)

    def contradiction(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        odds = np.exp(self._plain.logits(pairs))
        return np.nan_to_num(odds[:, 2] / odds.sum(axis=1))

    def on_statements(self, pairs: Sequence[tuple[str, str]]) -> dict[str, np.ndarray]:
        words = [(set(terms(prior)), set(terms(new))) for prior, new in pairs]
        priors, news = (self._embedder.embed(side) for side in zip(*pairs, strict=True))
        overlap = np.array([len(a & b) / len(a | b) for a, b in words])
        return dict(
            zip(NAMES, (overlap, (priors * news).sum(axis=1), self.contradiction(pairs)), strict=True)
        )

    def on_folder(self, folder: Folder) -> dict[str, dict[Pair, float]]:
        """Return each baseline's scores for the folder's pairs of records.

        The entailment model reads each record with its nearest earlier one; the others score all pairs.
        """
        refs = [document.ref for document in folder.documents]
        states = replay([], Files(dict(zip(refs, folder.documents, strict=True)))).entries
        index = RecordIndex([states[ref] for ref in refs])
        leads = [f"{record.title}. {record.main.text}" for record in index.records]
        vectors = self._embedder.embed(leads)
        overlap, cosine = np.array([index.openings.row(i) for i in range(len(refs))]), vectors @ vectors.T
        every = [(old, new) for new in range(len(refs)) for old in range(new)]
        nearest = [(int(np.argmax((overlap + cosine)[new, :new])), new) for new in range(1, len(refs))]
        doubts = self.contradiction([(leads[old][:300], leads[new][:300]) for old, new in nearest])
        scored = (
            {cell: overlap[cell] for cell in every},
            {cell: cosine[cell] for cell in every},
            dict(zip(nearest, doubts, strict=True)),
        )
        return {
            name: {frozenset((refs[old], refs[new])): float(score) for (old, new), score in scores.items()}
            for name, scores in zip(NAMES, scored, strict=True)
        }
