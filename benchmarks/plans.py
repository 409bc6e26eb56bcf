"""Measure the check of lines, messages and plans against real ADRs: python -m benchmarks.plans CASES RECORDS

Each line of CASES has a `folder` of RECORDS, a `form`, a `kind`, a `text`, and the files that it `breaks`.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from decisis import Entry, Ledger, Report

Case = dict[str, Any]


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def reports(cases: list[Case], records: Path, **options: Any) -> Iterator[tuple[Case, Report]]:
    """Check each case against a new ledger of its folder. `options` go to `Ledger.open`."""
    for name in dict.fromkeys(case["folder"] for case in cases):
        with tempfile.TemporaryDirectory() as project:
            copy = shutil.copytree(records / name, Path(project) / "adr", copy_function=shutil.copyfile)
            with Ledger.open(Path(project) / ".decisis", **options) as ledger:
                ledger.ingest(copy, check=False)
                for case in (each for each in cases if each["folder"] == name):
                    checked = ledger.check(case["text"])
                    if failure := ledger.internal.core.judge.failure:
                        raise SystemExit(f"No figures can be given: {failure}.")
                    yield case, checked.report or Report()


def tally(case: Case, report: Report) -> Counter[str]:
    def files(entries: Iterable[Entry]) -> set[str]:
        return {source.ref.removeprefix("adr/") for entry in entries for source in entry.sources}

    broken, raised = set(case["breaks"]), files(each.prior for each in report.conflicts)
    listed = raised | files(each.prior for each in report.possible)
    count = Counter(raised=len(raised), real=len(raised & broken))
    if broken:
        printed = listed | files(report.nearby[:3])
        count.update(
            breaking=1,
            caught=bool(raised & broken),
            listed=bool(listed & broken),
            printed=bool(printed & broken),
        )
    else:
        count.update(harmless=1, alarms=bool(raised), doubts=bool(listed))
    return count


def line(name: str, count: Counter[str]) -> str:
    shares = [
        (part, whole)
        for whole, parts in (
            ("breaking", ("caught", "listed", "printed")),
            ("harmless", ("alarms", "doubts")),
            ("raised", ("real",)),
        )
        for part in parts
    ]
    return f"{name[:30]:30}" + "".join(
        f"  {part} {count[part]:3}/{count[whole]:<3}" for part, whole in shares
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("records", type=Path)
    args = parser.parse_args()
    counts = [(case, tally(case, report)) for case, report in reports(read_cases(args.cases), args.records)]
    for key in ("folder", "form", "kind"):
        for value in sorted({case[key] for case, _ in counts}):
            print(line(value, sum((count for case, count in counts if case[key] == value), Counter())))
        print()
    print(line("all", sum((count for _, count in counts), Counter())))


if __name__ == "__main__":
    main()
