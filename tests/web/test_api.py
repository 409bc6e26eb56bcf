import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import httpx2
import pytest
from helpers import QUOTAS, add, conflict, jsonl, texts
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.trace import SpanKind
from systems import EXPOSURE, manifests, shop

PRIOR, NEW = QUOTAS[0].format(10), QUOTAS[0].format(20)


def eventually(find):
    for _ in range(600):
        if found := find():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


def calls(ledger):
    return {(each.from_, each.to) for each in ledger.graph().relations}


@pytest.mark.contract
def test_a_stale_edit_is_refused(served, ledger):
    reviewer, [entry] = served.client("reviewer"), ledger.add(PRIOR).entries
    path, seen = f"/api/entries/{entry.id}/edit", {"version": entry.version}
    assert reviewer.post(path, json={"path": "src/**"} | seen).json()["entries"][0]["paths"] == ["src/**"]
    stale = reviewer.post(path, json={"text": NEW} | seen)
    assert (stale.status_code, stale.json()["error"]["code"]) == (409, "changed")
    assert [each.text for each in ledger.entries()] == [PRIOR]


@pytest.mark.contract
def test_a_writer_records_and_a_reviewer_rules_by_name(served, ledger):
    writer, reviewer = served.client("writer"), served.client("reviewer")
    writer.post("/api/ingest", json={"statements": [{"text": PRIOR, "date": "2025-01-10"}]})
    [question] = writer.post("/api/entries", json={"text": NEW}).json()["questions"]
    path = f"/api/questions/{question['id']}/answer"
    stale = reviewer.post(path, json={"key": "supersede", "version": "older"})
    assert (stale.status_code, stale.json()["error"]["code"]) == (409, "changed")
    written = reviewer.post(path, json={"key": "supersede", "version": question["version"]}).json()
    [step] = reviewer.get("/api/writes", params={"limit": 1}).json()["writes"]
    assert (step["write"], step["who"], step["channel"]) == (written["id"], "reviewer", "api")
    assert [each["text"] for each in writer.get("/api/entries?as_of=2025-06-01").json()["entries"]] == [PRIOR]
    assert reviewer.post(f"/api/writes/{written['id']}/undo").json()["questions"]


@pytest.mark.contract
@pytest.mark.parametrize("filters", [{}, {"group": "Rules"}])
def test_paging_gives_each_entry_once(served, ledger, filters):
    ledger.ingest(jsonl("all.jsonl", [f"Rule {n} holds." for n in range(25)], group="Rules"), check=False)
    client, offset, seen = served.client("reader"), 0, []
    while offset is not None:
        page = client.get("/api/entries", params={"limit": 10, "offset": offset, **filters}).json()
        seen, offset = seen + [each["text"] for each in page["entries"]], page["next_offset"]
    assert seen == [f"Rule {n} holds." for n in reversed(range(25))] and page["total"] == 25


def test_every_error_has_one_shape(served):
    client = served.client("reviewer")
    replies = [
        client.get("/api/entries?limit=0"),
        client.post("/api/entries", json=["text"]),
        served.client().get("/api/entries"),
        client.get("/api/entries/zz"),
        client.get("/api/nothing"),
        client.put("/api/entries"),
        client.post("/api/entries", data={"text": "A form"}),
    ]
    assert [each.status_code for each in replies] == [400, 400, 401, 404, 404, 405, 415]
    assert all(
        each.json().keys() == {"error"} and each.json()["error"].keys() == {"code", "message"}
        for each in replies
    )


def test_schemathesis_finds_nothing(served, ledger):
    entry, _, _ = conflict(ledger)
    ledger.observe(manifests([*shop(), EXPOSURE]), source="shop")
    ledger.guard(entry.id, not_public="cart-redis")
    program = Path(sys.executable).with_name("schemathesis")
    options = "--max-examples 12 --seed 1 --phases examples,coverage,fuzzing --generation-database none"
    # An id that no entry has, or an empty text, fits the schema and is rightly refused.
    options += " --exclude-checks positive_data_acceptance"
    header = f"Authorization: Bearer {served.tokens['reviewer']}"
    command = [program, "run", f"{served.url}/api/openapi.json", "--header", header, *options.split()]
    served.site._guesses = served.site._rate
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("role", ["reader", "writer", "reviewer"])
def test_mcp_over_http_keeps_the_roles(served, ledger, mode, role):
    add(ledger, PRIOR)

    async def elicit(*_):
        return types.ElicitResult(action="accept", content={"key": "supersede"})

    async def session():
        headers = {"Authorization": f"Bearer {served.tokens[role]}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http:
            transport = streamable_http_client(f"{served.url}/mcp", http_client=http)
            async with Client(transport, mode=mode, elicitation_callback=elicit) as client:
                await client.call_tool("record", {"text": NEW})
                return await client.call_tool("answer", {"question": "zz", "key": "drop"})

    assert ("needs the role reviewer" in anyio.run(session).content[0].text) == (role != "reviewer")
    assert texts(ledger) == {"reader": {PRIOR}, "writer": {PRIOR, NEW}, "reviewer": {NEW}}[role]
    assert ledger.log(1)[0].who == (None if role == "reader" else role)
    assert served.client().post("/mcp", json={}).status_code == 401


@pytest.mark.contract
def test_the_real_sdks_traces_become_a_finding_with_nobody_running_watch(serve, ledger):
    served = serve(watch=True)
    ledger.guard(add(ledger, "The shop never calls the vault.").id, no_call=("shop", "vault"))

    def tracer(name, compression):
        headers = {"Authorization": f"Bearer {served.tokens['writer']}"}
        provider = TracerProvider(resource=Resource({"service.name": name}), shutdown_on_exit=False)
        exporter = OTLPSpanExporter(
            f"{served.url}/v1/traces", headers=headers, compression=compression, timeout=120
        )
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        served.stack.callback(provider.shutdown)
        return provider.get_tracer("test")

    with tracer("shop", Compression.Gzip).start_as_current_span("GET", kind=SpanKind.CLIENT):
        tracer("vault", Compression.NoCompression).start_span("GET /key", kind=SpanKind.SERVER).end()
    assert calls(ledger) == {("shop", "vault")}
    eventually(lambda: served.client().get("/healthz").json()["lag"]["changes"] == 0)
    assert (
        len(ledger.internal.system.state.findings.all()) == 1 == len(ledger.watch(detect_only=True).findings)
    )


def request(service, trace, span, parent=""):
    spans = [
        {
            "traceId": f"{trace:032x}",
            "spanId": f"{span:016x}",
            "parentSpanId": parent,
            "kind": 2 if parent else 3,
        }
    ]
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}


@pytest.mark.contract
def test_spans_that_arrive_at_once_in_different_requests_are_joined(served, ledger):
    client = served.client("writer")
    halves = [
        half for n in range(1, 9) for half in (request(f"a{n}", n, 1), request(f"b{n}", n, 2, f"{1:016x}"))
    ]
    with ThreadPoolExecutor(8) as pool:
        assert {
            each.text for each in pool.map(lambda half: client.post("/v1/traces", json=half), halves)
        } == {"{}"}
    assert calls(ledger) == {(f"a{n}", f"b{n}") for n in range(1, 9)}


def test_the_receiver_answers_as_otlp_says(served, ledger):
    from google.rpc.status_pb2 import Status

    client, protobuf = served.client("writer"), {"Content-Type": "application/x-protobuf"}
    broken = client.post("/v1/traces", content=b"\n\x05no", headers=protobuf)
    assert broken.status_code == 400 and "cut short" in Status.FromString(broken.content).message
    assert client.post("/v1/traces", content=b"", headers=protobuf).status_code == 200
    assert client.post("/v1/traces", json=request("a", 0, 1)).json()["partialSuccess"]["rejectedSpans"] == "1"
    assert (
        client.post("/v1/traces", content=json.dumps({})).status_code == 415 and not ledger.graph().resources
    )


def test_health_tells_of_lag_and_of_a_broken_store(served, ledger, project):
    ledger.add("Logs are JSON.")
    ledger.observe(manifests(shop()), source="shop")
    health = served.client().get("/healthz").json()
    assert (health["status"], health["watcher"]) == ("ok", "off") and health["lag"]["changes"] > 0
    served.site.watcher = type("Stuck", (), {"is_working": True, "stop": lambda _: None})()
    assert served.client().get("/healthz").json()["watcher"] == "behind"
    (project / ".decisis/journal/broken.json").write_text("{")
    reply = served.client().get("/healthz")
    assert (reply.status_code, reply.json()["store"]) == (
        503,
        "unavailable",
    ) and "broken.json" not in reply.text
    assert served.client("reader").get("/api/entries").status_code == 503


def test_the_receiver_takes_all_that_the_protocol_allows(served):
    client, whole = served.client("writer"), request("a", 1, 1) | {"data": 1}
    whole["resourceSpans"][0]["scopeSpans"][0]["spans"][0] |= {"kind": None, "startTimeUnixNano": None}
    body = json.dumps(whole).replace('"a"}', '"a"}\n')
    assert client.post("/v1/traces", content=body, headers={"Content-Type": "application/json"}).json() == {}
    replies = (
        client.post("/v1/traces", content=each, headers={"Content-Type": "application/x-protobuf"})
        for each in (b"\x10\x01", bytes(400))
    )
    assert [each.status_code for each in replies] == [200, 400]


def test_nothing_goes_into_files_that_were_cleaned_away_under_the_server(served, ledger, project):
    ledger.add(PRIOR)
    served.client("writer").post("/v1/traces", json=request("a", 1, 1))
    shutil.rmtree(project / ".decisis/local")
    client = served.client(ledger.access.create("again", "writer"))
    for half in (request("b", 2, 1), request("c", 2, 2, f"{1:016x}")):
        client.post("/v1/traces", json=half)
    assert calls(ledger) == {("b", "c")} and client.get("/api/entries").json()["total"] == 1


def test_a_callers_paths_tell_it_nothing_of_the_disk(served, project):
    (project / "loop").symlink_to("loop")
    (project / "link").symlink_to("hidden")
    client, path = served.client("writer"), str(project / "link/notes.md")
    [entry] = client.post("/api/entries", json={"text": PRIOR, "source": path}).json()["entries"]
    assert (entry["sources"][0]["ref"], entry["who"]) == (path, "writer")
    assert (
        client.post("/api/preflight", json={"topic": "exports", "path": ["a\0/b", "loop/x"]}).status_code
        == 200
    )
