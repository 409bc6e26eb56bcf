"""Builds the local models. Every caller gets them here, so a model is swapped in one place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from decisis.models.classifier import CONDUCT_ADAPTERS, JUDGE_ADAPTERS, Classifier, Deberta
from decisis.models.embedder import Embedder, MiniLM
from decisis.models.files import ModelFiles
from decisis.records.errors import ModelError
from decisis.records.progress import Progress


@dataclass(frozen=True)
class Models:
    """The local models. Each is downloaded and loaded when it is first asked something."""

    search: Embedder
    """Turns a text into a vector."""
    judge: Classifier
    """Says how two claims relate."""
    conduct: Classifier
    """Says whether something that the running system does breaks a decision."""

    def try_search(self) -> None:
        """Load the search model and run it once. Raises ModelError."""
        self.search.embed(["A test."])

    def try_judge(self) -> None:
        """Load the judge's model and run it once. Raises ModelError."""
        self.judge.logits([("A test.", "Another test.")])


def load_models(files: ModelFiles, progress: Progress) -> Models:
    """Return the models that read from `files`. Nothing is opened until one is used."""
    return Models(
        search=MiniLM(files, progress),
        judge=Deberta(files, progress, JUDGE_ADAPTERS),
        conduct=Deberta(files, progress, CONDUCT_ADAPTERS),
    )


def no_models() -> Models:
    """Return models that raise ModelError when asked, for callers that have no time to load one."""
    return Models(search=_Absent(), judge=_Absent(), conduct=_Absent())


class _Absent:
    """Takes the place of either kind of model, and raises ModelError when it is asked."""

    id = "absent"

    def embed(self, texts: Sequence[str]) -> NoReturn:
        raise ModelError("a hook loads no model")

    def logits(self, pairs: Sequence[tuple[str, str]]) -> NoReturn:
        raise ModelError("a hook loads no model")
