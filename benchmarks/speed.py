"""Measure speed beside mem0, as ratios from one run: python -m benchmarks.speed ADR_FOLDER

Needs the `bench` extra. Entries are sentences of the training data; for the large ledger, spliced ones.
"""

import argparse
import compileall
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import decisis
from benchmarks import peer
from benchmarks.baselines import Baselines
from benchmarks.timing import load, median, report, sentences, spliced, timed
from decisis import Ledger
from decisis.config import model_files
from decisis.models.files import EMBEDDER
from decisis.search import matrix

COMMAND = [sys.executable, "-m", "decisis"]
FLOOR = """
import sys, numpy, onnxruntime, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
tokenizer.padding = None
ids = numpy.array([tokenizer.compile().encode("How long are sessions kept?").ids])
feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
onnxruntime.InferenceSession(sys.argv[1] + "/onnx/model.onnx").run(None, feed)
"""


def run(*command: object, **variables: str) -> None:
    done = subprocess.run(list(map(str, command)), env=os.environ | variables, capture_output=True, text=True)
    if done.returncode not in ((0, 1) if list(command[:3]) == COMMAND else (0,)):
        raise SystemExit(done.stderr)


def beside_mem0(texts: list[str], fresh: list[str], scratch: Path) -> None:
    folder, memory, queries = scratch / "ledger", peer.open_memory(scratch), fresh[:50]
    theirs = timed(lambda: peer.load(memory, texts))
    with Ledger.open(folder) as ledger:
        report("Bulk load", timed(lambda: load(ledger, texts, scratch)), theirs, "mem0", "2.5 times as fast")
        theirs = median(lambda query: peer.search(memory, query), queries)
        report("Warm search", median(ledger.search, queries), theirs, "mem0", "15 times as fast")
        checked_write(ledger, fresh[50:100])
    memory.vector_store.client.close()
    first = median(lambda query: run(sys.executable, "-m", "benchmarks.peer", scratch, query), queries[:3])
    ours = median(
        lambda query: run(*COMMAND, "search", "--json", "--ledger", folder, "--", query), queries[:9]
    )
    home = model_files().folder / EMBEDDER.name
    floor = median(lambda _: run(sys.executable, "-c", FLOOR, home, ORT_DISABLE_TELEMETRY="1"), queries[:9])
    report("New process, search", ours, first, "mem0", "8 times as fast")
    report("New process, search", ours, floor, "loading MiniLM and embedding once", "1.4 times as long")
    ours = median(lambda text: run(*COMMAND, "add", "--json", "--ledger", folder, "--", text), fresh[100:105])
    report("New process, checked write", ours, first, "mem0's first search", "faster")


def checked_write(ledger: Ledger, texts: list[str]) -> None:
    plain = Baselines()
    top = {text: [hit.text for hit in ledger.search(text, min_confidence=0)] for text in texts}

    def both_ways(text: str) -> None:
        plain.contradiction([pair for prior in top[text] for pair in ((prior, text), (text, prior))])

    both_ways(texts[0])
    ledger.add(texts[0])
    theirs = median(both_ways, texts[1:])
    report("Warm checked write", median(ledger.add, texts[1:]), theirs, "the plain model", "5 times as fast")


def audit_again(adrs: Path, scratch: Path) -> None:
    copy = shutil.copytree(adrs, scratch / "adr", copy_function=shutil.copyfile)
    fresh_cache = {"DECISIS_CACHE": str(scratch / "cache"), "DECISIS_MODELS": str(model_files().folder)}
    run(*COMMAND, "compare", "The model is prepared.", "This is not timed.", **fresh_cache)

    def audit() -> None:
        run(*COMMAND, "audit", copy, "--json", "--ledger", scratch / "none", **fresh_cache)

    first = timed(audit)
    changed = sorted(copy.rglob("*.md"))[len(list(copy.rglob("*.md"))) // 2]
    text = changed.read_text("utf-8")
    changed.write_text(
        text.replace("# Decision\n", "# Decision\n\nThis is reviewed every year.\n", 1) + "\nIt stands.\n",
        "utf-8",
    )
    report("Audit after one file changed", timed(audit), first, "the first audit", "10 times as fast")


def ten_times(texts: list[str], queries: list[str], scratch: Path, rng: random.Random) -> None:
    with Ledger.open(scratch / "ledger") as small, Ledger.open(scratch / "large") as large:
        load(large, spliced(texts, 10 * len(texts), rng), scratch)
        small.search("anything")
        ours, theirs = median(large.search, queries), median(small.search, queries)
        report("Search in ten times the entries", ours, theirs, "before", "3 times as long")
        found = [{hit.id for hit in large.search(query)} for query in queries]
        with mock.patch.object(matrix, "EXACT_BELOW", 10**9):
            exact = [{hit.id for hit in large.search(query)} for query in queries]
    kept = sum(len(a & b) for a, b in zip(found, exact, strict=True)) / sum(map(len, exact))
    script = "import decisis.cli.main as m, sys; m.run(sys.argv[1:]); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", script, "add", queries[0], "--json", "--ledger", scratch / "large"]
    status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    peak = int(status.split("VmHWM:")[1].split()[0]) / 1e6
    print(
        f"  keeps {kept:.1%} of the exact top 10 (target: 98%); a checked write peaks at {peak:.2f} GB (1.5)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adrs", type=Path, help="a folder of ADRs in Markdown")
    parser.add_argument("--entries", type=int, default=10_000)
    args, rng = parser.parse_args(), random.Random(0)
    texts, fresh = sentences(rng)
    compileall.compile_dir(Path(decisis.__file__).parent, quiet=1)  # As pip has done for mem0.
    with tempfile.TemporaryDirectory() as scratch:
        beside_mem0(texts[: args.entries], fresh, Path(scratch))
        audit_again(args.adrs, Path(scratch))
        ten_times(texts[: args.entries], fresh[150:], Path(scratch), rng)


if __name__ == "__main__":
    main()
