"""Measure what the prompt hook supplies on real ADR folders: python -m benchmarks.relevance DATA_FOLDER"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from decisis import Ledger
from decisis.decisions.queries.briefing import Occasion, brief
from decisis.store.hook_view import open_hook_view


def measure(folder: Path, rows: list[dict]) -> Counter:
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch, Ledger.open(Path(scratch) / ".decisis") as ledger:
        ledger.ingest(folder, check=False)
        files = {entry.id: entry.sources[0].ref for entry in ledger.entries()}
        with open_hook_view(ledger.folder) as view:
            for row in rows:
                occasion, kind = (
                    Occasion("prompt", row["prompt"]),
                    "related" if row["governed_by"] else "unrelated",
                )
                counts[kind] += 1
                for mode, told in (
                    ("cold", brief(occasion, view)),
                    ("warm", ledger.internal.brief(occasion)),
                ):
                    hit = any(files[key].endswith(tuple(row["governed_by"])) for key in told.entries)
                    counts[mode, kind] += hit if row["governed_by"] else bool(told.entries)
                    counts[mode, "supplied"] += len(told.entries)
                    counts[mode, "spoke"] += bool(told.entries)
    return counts


def line(name: str, counts: Counter) -> str:
    return f"{name:40}" + "  ".join(
        f"{mode}: {counts[mode, 'related']}/{counts['related']} related, "
        f"{counts[mode, 'unrelated']}/{counts['unrelated']} unrelated, "
        f"{counts[mode, 'supplied'] / max(1, counts[mode, 'spoke']):.1f} at a time"
        for mode in ("warm", "cold")
    )


def main() -> None:
    for path in sorted(Path(__file__).with_name("data").glob("prompts-*.jsonl")):
        rows, total = [json.loads(each) for each in path.read_text("utf-8").splitlines()], Counter()
        for name in dict.fromkeys(row["folder"] for row in rows):
            counts = measure(Path(sys.argv[1]) / "adr" / name, [row for row in rows if row["folder"] == name])
            print(line(name, counts), flush=True)
            total.update(counts)
        print(line(path.stem, total))


if __name__ == "__main__":
    main()
