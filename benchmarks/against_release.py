"""Time a check and an audit beside an earlier version: python -m benchmarks.against_release ADRS COMMIT

Both versions run with this environment's packages, in new processes, on the same long records.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.timing import report
from decisis.config import model_files

ROOT = Path(__file__).parent.parent
PLAN = Path(__file__).with_name("data") / "plan.md"


class Version:
    """One version of decisis with a cache of its own, in which its models are prepared."""

    def __init__(self, source: Path, adrs: Path, scratch: Path) -> None:
        self.project = scratch / "project"
        shutil.copytree(adrs, self.project / "adr", copy_function=shutil.copyfile)
        self._variables = os.environ | {
            "PYTHONPATH": str(source),
            "DECISIS_CACHE": str(scratch / "cache"),
            "DECISIS_MODELS": str(model_files().folder),
        }
        self.run("compare", "The models are prepared.", "This is not timed.")
        for text in ("The models are prepared.", "Preparing the models is not timed."):
            self.run("add", text, "--ledger", str(scratch / "warm/.decisis"))

    def run(self, *arguments: str) -> tuple[float, float]:
        """Run a command, and return the seconds that it took and its peak memory in GB."""
        command, started = (
            [sys.executable, "-m", "decisis", arguments[0], "--json", *arguments[1:]],
            time.perf_counter(),
        )
        with subprocess.Popen(
            command, cwd=self.project, env=self._variables, stdout=subprocess.DEVNULL
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        # An earlier version may leave a sentence that is too long unjudged, and exit with 3.
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            raise SystemExit(f"{' '.join(command)} failed.")
        return time.perf_counter() - started, usage.ru_maxrss / 1e6

    def check(self) -> tuple[float, float]:
        """Check the plan with the records' vectors cached, and no verdict."""
        for cache in self.project.rglob("cache.sqlite"):
            with closing(sqlite3.connect(cache)) as database, database:
                database.execute("DELETE FROM results WHERE model LIKE 'judge-%'")
        return self.run("check", "--", PLAN.read_text("utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adrs", type=Path, help="a folder of long ADRs")
    parser.add_argument("commit", help="the earlier version")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = subprocess.run(
            ["git", "-C", ROOT, "archive", args.commit, "src"], check=True, capture_output=True
        )
        subprocess.run(["tar", "-xC", scratch], input=archive.stdout, check=True)
        versions = [
            Version(source / "src", args.adrs, scratch / side)
            for source, side in ((ROOT, "now"), (scratch, "then"))
        ]
        audits = [each.run("audit", "adr") for each in versions]
        for each in versions:
            each.run("ingest", "adr", "--no-check")
        firsts = [each.run("search", "anything") for each in versions]
        checks = [each.check() for each in versions]
    for work, (now, then), target in (
        ("A first audit", audits, "3 times as fast"),
        ("Indexing for the first search or check", firsts, "none"),
        ("A plan's check", checks, "10 times as fast"),
    ):
        report(work, now[0], then[0], args.commit, target)
        print(f"  peak memory: {now[1]:.2f} GB, against {then[1]:.2f} GB")


if __name__ == "__main__":
    main()
