"""Holds what the speed benchmarks share: timers, the line of results, and entries to load."""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from decisis import Ledger
from training import examples


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median(work: Callable[[str], object], inputs: Iterable[str]) -> float:
    return statistics.median(timed(lambda each=each: work(each)) for each in inputs)


def report(work: str, ours: float, theirs: float, other: str, target: str) -> None:
    ratio = f"{theirs / ours:.1f} times as fast" if ours < theirs else f"{ours / theirs:.2f} times as long"
    print(
        f"{work}: {ours * 1000:,.1f} ms; {other} {theirs * 1000:,.1f} ms; {ratio} (target: {target})",
        flush=True,
    )


def sentences(rng: random.Random) -> tuple[list[str], list[str]]:
    """Return texts to load as entries, and 300 others on the same subjects to search for or add."""
    short = sorted({text for each in examples.claims() for text in (each.prior, each.new)})
    long = sorted(
        {c.text for team in examples.teams() for adr in team.records for c in adr.binding} - {*short}
    )
    rng.shuffle(short)
    return short[300:] + rng.sample(long, len(long)), short[:300]


def spliced(texts: list[str], count: int, rng: random.Random) -> list[str]:
    made = dict.fromkeys(texts)
    while len(made) < count:
        one, other = (text.split() for text in rng.sample(texts, 2))
        made[" ".join(one[: len(one) // 2] + other[len(other) // 2 :])] = None
    return list(made)


def load(ledger: Ledger, texts: list[str], scratch: Path) -> None:
    """Ingest the texts and search once. The first search makes the vectors, so it is part of the load."""
    path = scratch / "entries.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8")
    ledger.ingest(path, check=False)
    ledger.search("anything")
