"""Fit the weights that turn the model's view into the probability that a text breaks a record."""

import json
from collections.abc import Iterable, Iterator

from decisis.judge.judge import Judge
from decisis.judge.steps import verdict
from decisis.judge.steps.judge_steps import StepJudge
from decisis.judge.steps.verdict import WEIGHTS, Evidence
from decisis.records.entries import Entry
from decisis.records.states import EntryState
from training.cases import Case, Folder
from training.logistic import fitted
from training.real_examples import steps_of


def evidence(folders: Iterable[Folder], judge: Judge) -> Iterator[tuple[Case, dict[str, Evidence]]]:
    """Yield each text with the strongest evidence against each record that the judge's model read."""
    for folder in (each for each in folders if each.cases):
        relevance = judge.relevance(list(folder.standing.values()))
        for case in folder.cases:
            text = EntryState(id="", entry=Entry(id=None, text=case.text), claims=tuple(steps_of(case)))
            among = text.claims and StepJudge(text, relevance, judge.cascade, lambda _: True, lambda *_: True)
            read = among.findings() if among else []
            read.sort(key=lambda each: each.evidence.chance)
            yield case, {each.candidate.record.state.ref: each.evidence for each in read}


def fit(validation: list[Folder], judge: Judge) -> None:
    """Fit on folders that the model has not seen: twice, since the weights choose the strongest evidence."""
    for _ in range(2):
        rows = [
            (each.features, any(broken.ref == ref for broken in case.breaks))
            for case, found in evidence(validation, judge)
            for ref, each in found.items()
        ]
        WEIGHTS.write_text(json.dumps(fitted(rows), indent=1) + "\n", "utf-8")
        verdict.weights.cache_clear()
