"""Measures how often an analyzer tells a harmful change from its harmless twin.

Run it with `python -m benchmarks.investigation`. It uses the local analyzer, or the configured LLM with
DECISIS_ANALYZER=llm. The product is given only a twin's decisions and files. Which twin it is, and what it
breaks, stay here.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml

from decisis import Ledger, Progress
from decisis.config import model_files
from decisis.models.loader import load_models
from decisis.records.system.signals import Watched

SCENARIOS = Path(__file__).parent / "data" / "investigations"
BROKERS = ("kafka", "rabbitmq", "nats")


def trace(number: int, call: str) -> dict:
    """Return the client span that an SDK would send for `a -> b GET /path 403` or `a -> b redis SET`."""
    caller, _, callee, *rest = call.split()
    attributes = {"server.address": callee}
    if rest and rest[0].islower():
        prefix, key = ("messaging", "operation.type") if rest[0] in BROKERS else ("db", "operation.name")
        attributes |= {f"{prefix}.system": rest[0], f"{prefix}.{key}": "".join(rest[1:2])}
    elif rest:
        attributes |= dict(
            zip(("http.request.method", "url.template", "http.response.status_code"), rest, strict=False)
        )

    def listed(pairs: dict[str, str]) -> list[dict]:
        return [{"key": key, "value": {"stringValue": value}} for key, value in pairs.items()]

    span = {
        "traceId": f"{number:032x}",
        "spanId": f"{number:016x}",
        "kind": 3,
        "attributes": listed(attributes),
    }
    return {
        "resourceSpans": [
            {"resource": {"attributes": listed({"service.name": caller})}, "scopeSpans": [{"spans": [span]}]}
        ]
    }


def observe(ledger: Ledger, folder: Path, system: dict, first_span: int) -> None:
    """Write a scenario's services, manifests and calls to files, and have the ledger observe them."""

    def write(name: str, text: str) -> Path:
        (folder / name).write_text(text, "utf-8")
        return folder / name

    def lines(rows: list[dict]) -> str:
        return "".join(json.dumps(row) + "\n" for row in rows)

    declared = [{"resource": name, "public": name in system["public"]} for name in system["services"]]
    paths = [write("services.jsonl", lines(declared))]
    paths += [write("manifests.yaml", system["manifests"])] if system["manifests"] else []
    ledger.observe(*paths, source="system")
    if system["calls"]:
        spans = [trace(number, call) for number, call in enumerate(system["calls"], first_span)]
        ledger.observe(write("traces.jsonl", lines(spans)), source="system")


class Outcome(NamedTuple):
    """What `watch` reported before and after a change, the decisions' ids, and the LLM tokens spent."""

    baseline: Watched
    changed: Watched
    entries: list[str]
    tokens: int


def run(scenario: dict, twin: str, models: dict) -> Outcome:
    """Play a scenario's baseline and then one twin's change, in a new ledger."""
    before, change = scenario["before"], scenario[twin]
    ends = {name for call in before.get("calls", []) for name in call.split()[0:3:2] if "." not in name}
    base = {"calls": [], "public": [], "manifests": None} | before
    base["services"] = sorted(ends | set(base["public"]))
    after = {
        "calls": change.get("calls", []),
        "public": [*base["public"], *change.get("public", [])],
        "manifests": change.get("manifests", base["manifests"]),
        "services": sorted({*base["services"], *change.get("public", [])}),
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        Ledger.open(Path(scratch) / ".decisis", models=models) as ledger,
    ):
        texts, folder = [*scenario["decisions"], *change.get("decisions", [])], Path(scratch)
        (folder / "decisions.jsonl").write_text(
            "".join(json.dumps({"text": text}) + "\n" for text in texts), "utf-8"
        )
        entries = [each.id for each in ledger.ingest(folder / "decisions.jsonl", check=False).entries]
        results, tokens = [], 0
        for system, first_span in ((base, 1), (after, 1000)):
            observe(ledger, folder, system, first_span)
            results.append(ledger.watch())
            tokens += ledger.usage.input_tokens + ledger.usage.output_tokens if ledger.usage else 0
        return Outcome(*results, entries, tokens)


def score(path: Path, models: dict, verbose: bool) -> None:
    """Run both twins of every scenario in a file, and print recall and specificity."""
    scenarios, count, started = yaml.safe_load(path.read_text("utf-8")), Counter(), time.monotonic()
    for scenario in scenarios:
        for twin in ("harmful", "harmless"):
            baseline, changed, entries, tokens = run(scenario, twin, models)
            found, wanted = changed.open, scenario["breaks"]
            if twin == "harmful":
                # A finding that blames the wrong decision has not found the problem.
                right = any(wanted is None or entries[wanted] in each.entries for each in found)
            else:
                right = not found
            count.update({twin: right, "baseline": bool(baseline.open), "tokens": tokens})
            count["failed"] += bool(baseline.failures or changed.failures)
            if verbose and (not right or baseline.open):
                said = [each.summary for each in (*baseline.open, *(found or changed.signals[:1]))]
                print(
                    f"  {scenario['name']}, {twin}{', at baseline' if right else ''}:",
                    "; ".join(said) or "no signal",
                    flush=True,
                )
    n, seconds = len(scenarios), time.monotonic() - started
    print(
        f"{path.stem}: recall {count['harmful'] / n:.2f} ({count['harmful']}/{n}), "
        f"specificity {count['harmless'] / n:.2f} ({count['harmless']}/{n}); of {2 * n} runs, "
        f"{count['baseline']} had a finding before the change and {count['failed']} failed; "
        f"{count['tokens']:,} tokens, {seconds / n / 2:.1f} s a run"
    )


def main() -> None:
    """Score the files that the command line names, or else all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(SCENARIOS.glob("*.yaml")))
    parser.add_argument("--verbose", action="store_true", help="name each twin that was judged wrongly")
    args, files = parser.parse_args(), model_files()
    models = load_models(files, Progress())
    for path in args.files:
        score(path, models, args.verbose)


if __name__ == "__main__":
    main()
