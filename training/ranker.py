"""Fit the weights of each stage of the ranker, which says whether one record overturns another."""

import json
from collections.abc import Iterable, Iterator

from decisis.judge.adr import ranker
from decisis.judge.adr.ranker import WEIGHTS, Ranked
from decisis.judge.judge import Judge
from training.cases import Folder
from training.logistic import fitted
from training.supersessions import hidden

MOST_RECORDS = 200


def rows(folders: Iterable[Folder], judge: Judge, *, are_read: bool) -> Iterator[tuple[Ranked, bool]]:
    """Yield the pairs that an audit would rank, and whether each is a supersession."""
    for number, folder in enumerate(folders):
        records = hidden(folder)
        # A folder that states no supersession may simply not have the habit.
        if records.overturns and len(records.records) <= MOST_RECORDS:
            # Whoever says that they supersede a record also cites it more than one who overlooks it would.
            among = judge.for_adrs(records.records, records.cites if number % 2 and not are_read else ())
            pairs = set(among.neighbours(range(len(records.records)), lambda *_: True)) - records.unclear
            ranked = among.ranker.likeliest_first(pairs)
            for each in among.ranker.rank(ranked) if are_read else ranked:
                yield each, (each.prior, each.new) in records.overturns


def save(stage: str, found: list[tuple[dict[str, float], bool]]) -> None:
    weights = json.loads(WEIGHTS.read_text("utf-8")) | {stage: fitted(found)}
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
    ranker.weights.cache_clear()


def fit(training: list[Folder], validation: list[Folder], judge: Judge) -> None:
    """Fit the first stage on the training folders, and the second on those that the model has not seen."""
    save("words", [(each.features, label) for each, label in rows(training, judge, are_read=False)])
    save(
        "judge", [(each.judged, label) for each, label in rows(validation, judge, are_read=True) if each.odds]
    )
