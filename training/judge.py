"""Train every part of the judge: python -m training.judge RECORDS

RECORDS is a folder that `training.fetch` has filled. Each part builds on those before it.
"""

import argparse
from pathlib import Path

from decisis.catalogue.catalogue import Catalogue
from decisis.config import model_files
from decisis.judge.cascade import Cascade
from decisis.judge.judge import Judge
from decisis.judge.scorer import Scorer
from decisis.models.loader import load_models
from decisis.records.progress import Progress
from decisis.search.vectors import Vectors
from decisis.store.cache import Cache
from training import binding, examples, ranker, relevance, verdict
from training.cases import Folder, folders
from training.real_examples import of_cases, of_supersessions, relevance_of
from training.supersessions import hidden

PARTS = ("binding", "relevance", "adapters", "verdict", "ranker")


def local_judge() -> Judge:
    """Return the judge with the weights as they are now."""
    files, progress = model_files(), Progress()
    cache, models = Cache(lambda: files.cache / "training.sqlite", progress), load_models(files, progress)
    cascade = Cascade(Scorer(models.judge, cache), Catalogue())
    return Judge(cascade, Vectors(models.search, cache, progress))


def fit_adapters(training: list[Folder], vectors: Vectors, catalogue: Catalogue) -> None:
    from training import adapters  # Only this part needs PyTorch.

    rows = adapters.invented(catalogue, vectors.of)
    rows += [each for team in examples.teams() for each in of_supersessions(team, catalogue)]
    for folder in training:
        if folder.cases:
            rows += of_cases(folder, relevance_of(folder, vectors, catalogue))
        # The model must read records that cite each other, and ones that do not.
        records = hidden(folder, with_citations=len(folder.source.name) % 2 == 0)
        rows += of_supersessions(records, catalogue)
    adapters.fit(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    training, validation = (list(folders(args.records, use)) for use in ("training", "validation"))
    vectors, catalogue = local_judge().vectors, Catalogue()
    if "binding" in args.only:
        binding.fit(training, validation)
    if "relevance" in args.only:
        relevance.fit((each, relevance_of(each, vectors, catalogue)) for each in training if each.cases)
    if "adapters" in args.only:
        fit_adapters(training, vectors, catalogue)
    if "verdict" in args.only:
        verdict.fit(validation, local_judge())
    if "ranker" in args.only:
        ranker.fit(training, validation, local_judge())


if __name__ == "__main__":
    main()
