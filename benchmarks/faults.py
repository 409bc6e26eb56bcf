"""Check that no write is lost when processes are killed and the database crashes: python -m benchmarks.faults

It needs the `dev` extra and PostgreSQL, as the tests do. Writers check by rules alone, since sixteen copies
of the model would measure the processor. Workers run the real analyzer.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from decisis import Ledger, StoreError
from decisis.ledger.ledger import open_without_models
from decisis.location import locate
from tests import postgres

WRITERS, WORKERS = 16, 4


def acknowledge(kind: str, what: str) -> None:
    with Path(f"{os.getpid()}.{kind}").open("a") as file:
        file.write(f"{what}\n")


def write(where: str) -> None:
    with open_without_models(locate(where)) as ledger:
        for number in itertools.count():
            name = os.urandom(6).hex()
            try:
                acknowledge("added", ledger.add(f"{name} {os.urandom(6).hex()}").entries[0].id)
                if number % 4 == 1:
                    # It breaks a guard, and it makes the front end call something new, which is investigated.
                    lines = (
                        f'{{"from": "app-{name}", "to": "vault"',
                        f'{{"from": "web", "to": "{name}.example.com"',
                    )
                    (path := Path(f"{name}.jsonl")).write_text(
                        "".join(f'{each}, "kind": "calls"}}\n' for each in lines)
                    )
                    ledger.observe(first_sight(name), source=name)
                    ledger.observe(path, source=name)
                    acknowledge("observed", f"app-{name} calls vault")
            except StoreError:
                time.sleep(0.2)


def first_sight(name: str) -> Path:
    """Write a file to observe first, since the first observation of a source raises no signals."""
    (path := Path(f"{name}-first.jsonl")).write_text('{"from": "web", "to": "cart", "kind": "calls"}\n')
    return path


def work(where: str) -> None:
    with Ledger.open(where) as ledger, ledger.internal.watching() as poll:
        while True:
            for finding in poll().findings:
                acknowledge("reported", finding.cause)
            time.sleep(0.2)


def lines(kind: str) -> list[str]:
    return [line for path in Path().glob(f"*.{kind}") for line in path.read_text().splitlines()]


def storm(where: str, server: postgres.Server | None, seconds: int) -> bool:
    rng = random.Random(0)
    with Ledger.open(where) as ledger:
        ledger.guard(
            ledger.add("Only the broker calls the vault.").entries[0].id, only_caller=("broker", "vault")
        )
        ledger.add("The web front end never calls outside hosts.")

    def start(role: str) -> subprocess.Popen:
        return subprocess.Popen([sys.executable, "-m", "benchmarks.faults", "--be", role, where])

    roles = ["writer"] * WRITERS + ["worker"] * WORKERS
    running, kills, crashes = list(map(start, roles)), 0, 0
    try:
        for second in range(seconds):
            time.sleep(1)
            if second % 2:
                at = rng.randrange(len(roles))
                assert all(each.poll() is None for each in running), "a process has died by itself"
                running[at].kill()
                running[at].wait()
                running[at], kills = start(roles[at]), kills + 1
            if server and second % 25 == 24:
                server.crash()
                server.start()
                crashes += 1
    finally:
        for process in running:
            process.kill()
            process.wait()
    # An hour on, the leases of the workers that were killed have run out.
    with Ledger.open(where, clock=lambda: datetime.now(UTC) + timedelta(hours=1)) as ledger:
        last = ledger.watch()
        entries, findings = {entry.id for entry in ledger.entries()}, ledger.findings().findings
        investigated = sum(each.disposition == "investigated" for each in ledger.signals())
    lost = set(lines("added")) - entries | set(lines("observed")) - {
        each.facts[0] for each in findings if each.facts
    }
    causes = Counter(each.cause for each in findings)
    reports = Counter([*lines("reported"), *(each.cause for each in last.findings)])
    doubled = {cause for counts in (causes, reports) for cause, count in counts.items() if count > 1}
    print(
        f"{kills} kills and {crashes} crashes: {len(lines('added')):,} writes and {len(lines('observed')):,} "
        f"observations acknowledged, {len(lost)} lost; {investigated} signals investigated; {len(findings)} "
        f"findings, {len(doubled)} doubled; {last.waiting} jobs left",
        flush=True,
    )
    return not (lost or doubled or last.waiting)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=80)
    parser.add_argument("--be", nargs=2, help=argparse.SUPPRESS)
    args, sound = parser.parse_args(), True
    if args.be:
        {"writer": write, "worker": work}[args.be[0]](args.be[1])
    os.environ["PYTHONPATH"] = os.pathsep.join(os.path.abspath(each) for each in sys.path)  # noqa: PTH100
    with closing(postgres.Server(postgres.programs(), durable=True)) as server:
        for name, where in (("Folder", ".decisis"), ("PostgreSQL", server.new_database())):
            with tempfile.TemporaryDirectory() as scratch:
                os.chdir(scratch)
                print(f"{name}: ", end="")
                sound &= storm(where, server if "://" in where else None, args.seconds)
                os.chdir("/")
    sys.exit(not sound)


if __name__ == "__main__":
    main()
