"""Fit the ranker that turns the model's view of two ADRs, and their closeness, into one probability."""

import json
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from decisis.config import model_files
from decisis.judge.adr.rank_pairs import RANKER
from decisis.judge.cascade import Cascade
from decisis.judge.judge import Judge
from decisis.models.calibration import JUDGE
from decisis.models.loader import load_models
from decisis.records.progress import Progress
from decisis.search.vectors import Vectors
from decisis.store.cache import Cache
from training import examples

# The invented teams replace records more often than real ones, so the bias is shifted to this rate. Real
# folders state about half this many replacements, and leave as many unsaid.
REPLACEMENTS_PER_RECORD = 0.13
# The model reads invented records better than real ones. Without noise on its view, the ranker overtrusts it.
MODEL_NOISE = 2.0


@dataclass(frozen=True)
class Row:
    team: str
    features: dict[str, float]
    replaces: bool


def local_judge() -> Judge:
    files, progress = model_files(), Progress()
    cache = Cache(lambda: files.cache / "cache.sqlite", progress)
    models = load_models(files, progress)
    return Judge(Cascade(models.judge, cache), Vectors(models.search, cache, progress))


def rows_of(team: examples.Team, judge: Judge) -> list[Row]:
    among = judge.for_adrs(team.records)
    candidates = among.candidates(range(len(team.records)), lambda *_: True)
    candidates = [each for each in candidates if team.is_labelled(each.prior, each.new)]
    return [
        Row(team.name, each.features | {"model": odds}, (each.prior, each.new) in team.replaces)
        for each, odds in zip(candidates, among.log_odds(candidates), strict=True)
        if odds is not None
    ]


def main() -> None:
    teams, judge = [team for team in examples.teams() if not team.adapts], local_judge()
    rows = [row for team in teams for row in rows_of(team, judge)]
    names = sorted(rows[0].features)
    x = np.array([[row.features[name] for name in names] for row in rows])
    y = np.array([row.replaces for row in rows])
    x[:, names.index("model")] += np.random.default_rng(0).normal(0, MODEL_NOISE, len(rows))
    mean, deviation = x.mean(0), x.std(0)
    scaled, model = (x - mean) / deviation, LogisticRegression(C=0.03)
    known, records = sum(len(team.replaces) for team in teams), sum(len(team.records) for team in teams)
    shift = np.log(REPLACEMENTS_PER_RECORD * records / known)

    groups = [row.team for row in rows]
    odds = cross_val_predict(model, scaled, y, groups=groups, cv=GroupKFold(5), method="decision_function")
    print(f"{len(teams)} teams, {records} records, {y.sum()} of {known} replacements among {len(y)} pairs")
    print(f"average precision on held-out teams: {average_precision_score(y, odds):.3f}")
    for name, threshold in JUDGE.adr_ranker._asdict().items():
        flagged = 1 / (1 + np.exp(-odds - shift)) >= threshold
        others = 100 * (flagged & ~y).sum() / records
        print(f"  {name}: {(flagged & y).sum() / known:.0%} found, {others:.1f} other pairs per 100 records")

    model.fit(scaled, y)
    weights = model.coef_[0] / deviation
    fitted = {"bias": model.intercept_[0] - weights @ mean + shift} | dict(zip(names, weights, strict=True))
    RANKER.write_text(json.dumps({k: round(float(v), 3) for k, v in fitted.items()}, indent=1) + "\n")


if __name__ == "__main__":
    main()
