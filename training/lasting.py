"""Fits the weights that tell a lasting rule from the rest of what people type to a coding agent."""

import json

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from decisis.readers.chats.lasting import BIAS, LIKELY, WEIGHTS, features
from training.examples import DATA

# This file teaches wordings across all topics. It has no topic of its own to be scored on.
WORDINGS = "wordings"


def main() -> None:
    """Print the precision and recall on held-out topics, then fit on all sentences and write the weights."""
    rows = [
        (path.stem, *line.split(": ", 1))
        for path in sorted((DATA / "remarks").glob("*.txt"))
        for line in filter(None, path.read_text("utf-8").splitlines())
    ]
    topics, labels, sentences = zip(*rows, strict=True)
    counter, model = CountVectorizer(analyzer=features, min_df=2), LogisticRegression(C=2, max_iter=1000)
    x, y = counter.fit_transform(sentences), np.array(labels) == "lasting"
    chances = cross_val_predict(model, x, y, groups=topics, cv=LeaveOneGroupOut(), method="predict_proba")
    scored = np.array(topics) != WORDINGS
    taken, lasting = chances[scored, 1] >= LIKELY, y[scored]
    print(f"held-out topics: precision {lasting[taken].mean():.2f}, recall {taken[lasting].mean():.2f}")
    model.fit(x, y)
    weights = dict(zip(counter.get_feature_names_out(), model.coef_[0], strict=True))
    kept = {BIAS: model.intercept_[0]} | {name: w for name, w in weights.items() if abs(w) >= 0.02}
    WEIGHTS.write_text(json.dumps({k: round(float(w), 2) for k, w in kept.items()}, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
