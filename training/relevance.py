"""Fit the weights that say which record a step is about, and which of its points."""

import json
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize

from decisis.judge.steps.relevance import WEIGHTS, Features, Relevance
from training.cases import Folder
from training.real_examples import breaking_step, points_of, steps_of

# Whole texts are few, and they alone show how the rest of a text bears on one step.
WEIGHT_OF_A_TEXT = 4.0

Choice = tuple[Features, list[int], float]
"""The features of some alternatives, the positions of the right ones, and the weight of the example."""


def choices(folder: Folder, relevance: Relevance) -> tuple[list[Choice], list[Choice]]:
    """Return, for each step that breaks a record, the choice of that record and the choice of its point."""
    positions = {record.state.ref: at for at, record in enumerate(relevance.records)}
    of_records, of_points = [], []
    for case in (each for each in folder.cases if each.breaks and steps_of(each)):
        steps = relevance.steps(steps_of(case))
        features, weight = relevance.record_features(steps), 1.0 if case.form == "step" else WEIGHT_OF_A_TEXT
        for evidence in (each for each in case.breaks if each.ref in positions):
            claim, position = breaking_step(steps_of(case), evidence), positions[evidence.ref]
            for step, each in zip(steps, features, strict=True):
                if step.claim == claim:
                    record = relevance.records[position]
                    wanted = {
                        each.text
                        for each in points_of(
                            relevance.catalogue, record, folder.shown_by(evidence), claim, evidence.kind
                        )
                    }
                    of_records.append((each, [position], weight))
                    if right := [at for at, point in enumerate(record.points) if point.text in wanted]:
                        of_points.append((relevance.point_features(step, position), right, weight))
    return of_records, of_points


def best_weights(examples: list[Choice]) -> dict[str, float]:
    """Return the weights under which a softmax gives most to the right alternatives."""
    names = list(examples[0][0])
    rows = np.concatenate([np.stack([each[name] for name in names], 1) for each, _, _ in examples])
    sizes = np.array([len(each[names[0]]) for each, _, _ in examples])
    starts, weights = np.cumsum(sizes) - sizes, np.array([weight for _, _, weight in examples])
    is_right = np.zeros(len(rows))
    is_right[[start + at for start, (_, right, _) in zip(starts, examples, strict=True) for at in right]] = 1

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(rows @ values)
        every, right = (np.add.reduceat(each, starts) for each in (odds, odds * is_right))
        slopes = odds * (np.repeat(weights / every, sizes) - is_right * np.repeat(weights / right, sizes))
        return weights @ np.log(every / right) + values @ values / 10, slopes @ rows + values / 5

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=[(-20, 20)] * len(names))
    return dict(zip(names, np.round(found.x, 2).tolist(), strict=True))


def fit(indexed: Iterable[tuple[Folder, Relevance]]) -> None:
    of_records, of_points = zip(*(choices(*each) for each in indexed), strict=True)
    weights = {
        name: best_weights([choice for each in found for choice in each])
        for name, found in (("record", of_records), ("point", of_points))
    }
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")
