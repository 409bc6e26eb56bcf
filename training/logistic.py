"""Fits the few weights of a logistic model."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression


def fitted(rows: Sequence[tuple[dict[str, float], bool]]) -> dict[str, float]:
    """Return a weight for each feature, and the `bias`, from examples that all have the same features."""
    names = list(rows[0][0])
    values = np.array([[features[name] for name in names] for features, _ in rows], float)
    spread = values.std(0) + 1e-9
    model = LogisticRegression(C=0.3, max_iter=1000).fit(values / spread, [label for _, label in rows])
    weights = dict(zip(names, (model.coef_[0] / spread).round(3).tolist(), strict=True))
    return {"bias": round(float(model.intercept_[0]), 3)} | weights
