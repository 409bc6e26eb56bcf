"""Measure how often the judge is right, beside three baselines: python -m benchmarks.accuracy DATA

DATA may hold `pairs.jsonl` (lines with `prior`, `new` and `label`) and `adr/` (see `folders.py`).
"""

import argparse
import json
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.baselines import NAMES, Baselines
from benchmarks.folders import Folder, Pair, read_folders
from decisis.config import model_files
from decisis.core import Core
from decisis.decisions.checks.audit import audit_files
from decisis.location import Location
from decisis.models.loader import load_models
from decisis.records.entries import Conflict
from decisis.records.progress import Progress
from decisis.repository.material import Material

TIERS = ("conflicts", "conflicts + possible")


def statements(path: Path, core: Core, baselines: Baselines) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    pairs = [(row["prior"], row["new"]) for row in rows]
    real, parallel = (np.array([row["label"] == label for row in rows]) for label in ("conflict", "parallel"))
    results = core.judge.compare(pairs)
    flags = {"decisis": np.array([each.verdict == "conflict" for each in results])}
    for name, scores in baselines.on_statements(pairs).items():
        # A similarity has no natural threshold, so it flags as many pairs as there are conflicts.
        flags[name] = scores >= (0.5 if name == NAMES[2] else np.sort(scores)[-real.sum()])
    print(f"\n{len(rows)} pairs of statements, {real.sum()} of them conflicts")
    print(f"{'':26}precision  recall  parallel pairs flagged")
    for name, flagged in flags.items():
        wrong = f"{(flagged & parallel).sum()} of {parallel.sum()}"
        print(f"{name:26}{real[flagged].mean():9.2f}{flagged[real].mean():8.2f}  {wrong}")
    scores = np.array([each.score for each in results])
    print("calibration: score, pairs, share that conflict")
    for low, high in ((0, 0.15), (0.15, 0.5), (0.5, 0.85), (0.85, 1.01)):
        if (inside := (scores >= low) & (scores < high)).any():
            print(f"  {low:.2f} to {min(high, 1):.2f}{inside.sum():5}{real[inside].mean():6.2f}")


def tally(folder: Folder, listed: set[Pair]) -> Counter[str]:
    others = listed - folder.hidden - folder.amendments
    found = listed & folder.hidden
    return Counter(
        records=len(folder.documents), hidden=len(folder.hidden), found=len(found), others=len(others)
    )


def line(name: str, count: Counter[str]) -> str:
    precision = count["found"] / max(1, count["found"] + count["others"])
    recall = count["found"] / max(1, count["hidden"])
    per_100 = 100 * count["others"] / count["records"]
    return f"{name:46}{count['found']:3}/{count['hidden']:<3}{recall:7.2f}{precision:11.2f}{per_100:10.1f}"


def refs(conflicts: list[Conflict]) -> set[Pair]:
    return {frozenset((each.prior.sources[0].ref, each.new.sources[0].ref)) for each in conflicts}


def records(folders: list[Folder], core: Core, baselines: Baselines) -> None:
    header = f"{'':46}found    recall  precision  others per 100 records"
    counts: dict[str, dict[str, Counter[str]]] = {tier: {} for tier in TIERS}
    for folder in folders:
        audit = audit_files(core, Material(folder.documents))
        for tier, listed in zip(TIERS, (audit.conflicts, audit.conflicts + audit.possible), strict=True):
            counts[tier][folder.name] = tally(folder, refs(listed))
    scored = [baselines.on_folder(folder) for folder in folders]
    for tier in TIERS:
        print(f"\nHidden supersessions, tier: {tier}\n{header}")
        print("\n".join(line(f"  {name}"[:45], count) for name, count in counts[tier].items()))
        print(line("decisis", total := sum(counts[tier].values(), Counter())))
        for name in NAMES:
            print(line(name, at_equal_noise(folders, [each[name] for each in scored], total["others"])))
    print("\nEach baseline lists its top pairs until it has as many others as decisis has.")
    print("Precision is a floor: a pair whose supersession nobody wrote down counts as another pair.")


def at_equal_noise(folders: list[Folder], scores: list[dict[Pair, float]], others: int) -> Counter[str]:
    total = sum((tally(folder, set()) for folder in folders), Counter())
    ranked = [(score, i, pair) for i, each in enumerate(scores) for pair, score in each.items()]
    for _, i, pair in sorted(ranked, key=lambda row: -row[0]):
        one = tally(folders[i], {pair})
        if total["others"] + one["others"] > others:
            break
        total.update(found=one["found"], others=one["others"])
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, files, progress = parser.parse_args().data, model_files(), Progress()
    with tempfile.TemporaryDirectory() as empty:
        models = load_models(files, progress)
        core = Core.at(
            Location(Path(empty) / ".decisis"), files.cache, models, lambda: datetime.now(UTC), progress
        )
        baselines = Baselines()
        if (data / "pairs.jsonl").exists():
            statements(data / "pairs.jsonl", core, baselines)
        if (data / "adr").exists():
            records(read_folders(data), core, baselines)
        if core.judge.failure:
            raise SystemExit(f"These figures are void: {core.judge.failure}.")


if __name__ == "__main__":
    main()
