"""Measures what a window and a trace export cost, each as a ratio in one run: python -m benchmarks.watch"""

import json
import random
import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from decisis import Ledger
from decisis.records.system.shares import Options
from decisis.system.readers.inputs import Reader

DEGREE, WINDOWS = 10, 15


def request(service: str, spans: list[dict]) -> str:
    """Return one line of an OTLP export that holds a service's spans."""
    process = attributes(
        {"service.name": service, "telemetry.sdk.language": "python", "telemetry.sdk.version": "1.40"}
    )
    return (
        json.dumps(
            {"resourceSpans": [{"resource": {"attributes": process}, "scopeSpans": [{"spans": spans}]}]}
        )
        + "\n"
    )


def attributes(pairs: dict) -> list[dict]:
    """Return pairs as a list of OTLP attributes."""
    return [
        {"key": k, "value": {"intValue" if isinstance(v, int) else "stringValue": v}}
        for k, v in pairs.items()
    ]


def span(rng: random.Random, kind: int, host: str, parent: dict | None = None) -> dict:
    """Return a random HTTP span: a client's if `kind` is 3, or else a server's."""
    path = f"/v1/{rng.choice(['orders', 'carts', 'users'])}/{rng.randrange(10**6)}"
    own = {"url.full": f"http://{host}:8080{path}"} if kind == 3 else {"url.path": path, "url.scheme": "http"}
    common = {
        "http.request.method": "GET",
        "server.address": host,
        "server.port": 8080,
        "http.response.status_code": 200,
    }
    return {
        "traceId": parent["traceId"] if parent else rng.randbytes(16).hex(),
        "spanId": rng.randbytes(8).hex(),
        "parentSpanId": parent["spanId"] if parent else "",
        "name": "GET",
        "kind": kind,
        "startTimeUnixNano": "1790000000000000000",
        "endTimeUnixNano": "1790000000004000000",
        "attributes": attributes(
            own | common | {"network.peer.address": "10.0.3.7", "network.protocol.version": "1.1"}
        ),
        "status": {"code": 0},
    }


def timed(work: Callable[[], object]) -> float:
    """Run a function, and return the seconds that it took."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def windows(folder: Path) -> None:
    """Print what ten new calls cost, with three guards and a decision, in a small graph and a large one.

    The two graphs take turns, so that both meet the same load on the machine.
    """
    rng, ledgers = random.Random(1), {}
    for relations in (10_000, 100_000):
        ledger = ledgers[relations] = Ledger.open(folder / str(relations) / ".decisis")
        services = relations // DEGREE
        rows = [{"resource": f"s{n}"} for n in range(services)]
        rows += [
            {"from": f"s{n}", "to": f"s{(n + k) % services}"}
            for n in range(services)
            for k in range(1, DEGREE + 1)
        ]
        (graph := folder / "graph.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        (decision := folder / "decision.jsonl").write_text('{"text": "Only s1 may call s700."}\n')
        entry = ledger.ingest(decision, check=False).entries[0].id
        took = timed(lambda: ledger.observe(graph, source="graph"))  # noqa: B023
        for rule in (
            {"only_caller": ("s6*", "s700")},
            {"not_public": "s7*"},
            {"cel": "from.public && to.store"},
        ):
            ledger.guard(entry, **rule)
        print(f"{relations:,} relations: the first observe took {took:.1f} s")
    times: dict[int, list[tuple[float, float]]] = {size: [] for size in ledgers}
    for number in range(WINDOWS + 1):
        calls = [request(f"s{n}", [span(rng, 3, f"s{500 + 20 * number + n}")]) for n in range(10)]
        (traces := folder / "traces.jsonl").write_text("".join(calls))
        for size, ledger in ledgers.items():
            observing = timed(lambda: ledger.observe(traces, source="traces"))  # noqa: B023
            times[size].append((observing, timed(lambda: ledger.watch(detect_only=True))))  # noqa: B023
    for part, name in enumerate(("Observing 10 new calls", "A window of 10 changes")):
        small, large = (statistics.median(each[part] for each in found[1:]) for found in times.values())
        print(f"{name}: {small * 1e3:.1f} ms and {large * 1e3:.1f} ms, {large / small:.2f} times")
    for ledger in ledgers.values():
        ledger.close()


def reading(folder: Path) -> None:
    """Print how fast a trace export is read beside `json.loads`, and the peak memory at two sizes."""
    rng, path = random.Random(2), folder / "export.jsonl"

    def export(spans: int) -> None:
        with path.open("w") as file:
            for _ in range(spans // 200):
                caller, callee = (f"s{n}" for n in rng.sample(range(20), 2))
                clients = [span(rng, 3, callee) for _ in range(100)]
                file.write(
                    request(callee, [span(rng, 2, callee, each) for each in clients])
                    + request(caller, clients)
                )

    def ours() -> None:
        Reader(folder, str, Options(), ()).read([path]).traffic.finish()

    def bare() -> None:
        with path.open("rb") as file:
            for line in file:
                json.loads(line)

    export(200_000)
    floor, took = map(min, zip(*((timed(bare), timed(ours)) for _ in range(3)), strict=True))
    size = path.stat().st_size / 1e6
    print(
        f"Reading 200,000 spans ({size:.0f} MB): {took:.2f} s, "
        f"and json.loads {floor:.2f} s, {floor / took:.2f} of its speed"
    )
    for spans in (200_000, 600_000):
        export(spans)
        tracemalloc.start()
        ours()
        print(f"Peak memory for {spans:,} spans: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        windows(Path(scratch))
        reading(Path(scratch))
