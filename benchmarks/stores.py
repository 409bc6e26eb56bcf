"""Measure writes a second and search time, on both stores: python -m benchmarks.stores

It needs the `dev` extra and PostgreSQL, as the tests do. Writes are synced to disk, and checked by rules
alone: with the model they would measure the processor and not the store.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest import mock

from benchmarks.timing import load, median, sentences, spliced, timed
from decisis import Ledger, Progress
from decisis.config import model_files
from decisis.ledger.ledger import open_without_models
from decisis.location import locate
from decisis.models.loader import load_models
from decisis.search import matrix
from decisis.search.vectors import Vectors
from decisis.store.cache import Cache
from decisis.text.sentences import sentences as split
from tests import postgres

SECONDS = 8


def writer(where: str, texts: list[str], barrier, done) -> None:
    with open_without_models(locate(where)) as ledger:
        ledger.add(texts.pop())
        barrier.wait()
        end = time.monotonic() + SECONDS
        for text in texts:
            ledger.add(text)
            if time.monotonic() > end:
                break
            with done.get_lock():
                done.value += 1


def writes_a_second(where: str, texts: list[str], writers: int) -> float:
    context = multiprocessing.get_context("spawn")
    barrier, done = context.Barrier(writers), context.Value("i")
    processes = [
        context.Process(target=writer, args=(where, texts[n::writers], barrier, done)) for n in range(writers)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
        assert process.exitcode == 0
    return done.value / SECONDS


def searches(where: str, texts: list[str], queries: list[str]) -> list[set[str]]:
    if "://" not in where:  # Both stores find the vectors already made, so that a load times the store.
        (Path(where) / "local").mkdir()
        shutil.copy(model_files().cache / "cache.sqlite", Path(where) / "local")
    with Ledger.open(where) as ledger:
        seconds = timed(lambda: load(ledger, texts, Path()))
        warm = median(ledger.search, queries)
    with Ledger.open(where) as ledger:
        first = timed(lambda: ledger.search(queries[0]))
        print(
            f"  {len(texts):,} entries load in {seconds:.0f} s; "
            f"a search takes {warm * 1000:.1f} ms, the first {first:.2f} s",
            flush=True,
        )
        with mock.patch.object(matrix, "EXACT_BELOW", 10**9):
            return [{hit.id for hit in ledger.search(query)} for query in queries]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    args, rng = parser.parse_args(), random.Random(0)
    (texts, fresh), files = sentences(rng), model_files()
    large, found = spliced(texts[:10_000], args.entries, rng)[: args.entries], []
    with closing(Cache(lambda: files.cache / "cache.sqlite", Progress())) as cache:
        Vectors(load_models(files, Progress()).search, cache, Progress()).of(
            [part for text in large for part in split(text)]
        )
    server = postgres.Server(postgres.programs(), durable=True)
    with closing(server), tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, new in (
            ("Folder", lambda: tempfile.mkdtemp(dir=scratch)),
            ("PostgreSQL", server.new_database),
        ):
            rates = (f"{writes_a_second(new(), texts, n):.0f} with {n}" for n in (1, 4, 16))
            print(f"{name}: writes a second, {', '.join(rates)}", flush=True)
            found.append(searches(new(), large, fresh[:100]))
    kept = sum(len(a & b) for a, b in zip(*found, strict=True)) / sum(map(len, found[0]))
    print(f"  HNSW keeps {kept:.1%} of the folder's exact top 10")


if __name__ == "__main__":
    main()
