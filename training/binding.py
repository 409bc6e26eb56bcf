"""Fit the weights that tell a record's commitments from its narration and its one-off tasks."""

import json
from collections import Counter
from collections.abc import Iterable

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from decisis.commitments.binding import BIAS, WEIGHTS, features
from training.cases import Folder

# Whoever labelled a long record was shown only this many sentences of each part of it.
SHOWN = {"decision": 45, "context": 5, "consequence": 8, "option": 8}
FEWEST_USES, LEAST_WEIGHT = 15, 0.1


def rows(folders: Iterable[Folder]) -> tuple[list[dict[str, float]], np.ndarray]:
    found, labels = [], []
    for folder in folders:
        for ref, binding in folder.binds.items():
            claims, seen = folder.claims(ref), Counter()
            for (key, claim), each in zip(claims.items(), features(list(claims.values())), strict=True):
                seen[claim.role] += 1
                if seen[claim.role] <= SHOWN.get(claim.role, 0):
                    found.append(each)
                    labels.append(key in binding)
    return found, np.array(labels)


def fit(training: list[Folder], validation: list[Folder]) -> None:
    found, labels = rows(training)
    uses = Counter(name for each in found for name in each)
    vectoriser = DictVectorizer().fit([{name: 1 for name, count in uses.items() if count >= FEWEST_USES}])
    model = LogisticRegression(C=0.5, max_iter=1000).fit(vectoriser.transform(found), labels)
    named = zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True)
    weights = {name: round(weight, 2) for name, weight in named if abs(weight) >= LEAST_WEIGHT}
    WEIGHTS.write_text(json.dumps({BIAS: round(model.intercept_[0], 2)} | weights, indent=0) + "\n", "utf-8")
    found, labels = rows(validation)
    chances = model.predict_proba(vectoriser.transform(found))[:, 1]
    for least in (0.1, 0.2, 0.3, 0.5):
        taken = chances >= least
        print(
            f"binding from {least}: precision {labels[taken].mean():.2f}, recall {taken[labels].mean():.2f}"
        )
