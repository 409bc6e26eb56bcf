import base64
import gzip
import json
from datetime import timedelta
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict
from helpers import Clock, holders, write
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
from systems import (
    app,
    calls,
    decide,
    deploy,
    detect,
    http,
    inner,
    query,
    resources,
    shop,
    span,
    traffic,
)

from decisis import InputError, Ledger
from decisis.system.readers.inputs import read_request, traffic_of
from decisis.system.readers.traces import traffic as pairing

EXPECTED = {("web", "cart"), ("cart", "cart-redis")}


def checkout():
    return [
        *http("web", "cart", "POST", "/carts/1234?token=canary", host="127.0.0.1"),
        *query("cart", "cart-redis", "set"),
    ]


def merged(requests, ids=str, key="resourceSpans"):
    for each in map(inner, requests):
        each |= {name: ids(each[name]) for name in ("traceId", "spanId", "parentSpanId") if name in each}
    return {key: [each["resourceSpans"][0] for each in requests]}


def in_base64(text):
    return base64.b64encode(bytes.fromhex(text)).decode()


def protobuf(requests):
    return ParseDict(merged(requests, in_base64), TracesData()).SerializeToString()


def tempo(requests):
    text = json.dumps(merged(requests, in_base64, "batches"), indent=1).replace(
        "scopeSpans", "instrumentationLibrarySpans"
    )
    return (
        text.replace('"kind": 2', '"kind": "SPAN_KIND_SERVER"')
        .replace('"kind": 3', '"kind": "SPAN_KIND_CLIENT"')
        .encode()
    )


def jaeger(requests):
    spans, processes = [], {}
    for number, request in enumerate(requests):
        own, name = (
            inner(request),
            request["resourceSpans"][0]["resource"]["attributes"][0]["value"]["stringValue"],
        )
        tags = [
            {"key": each["key"], "value": next(iter(each["value"].values()))} for each in own["attributes"]
        ]
        tags.append({"key": "span.kind", "value": {2: "server", 3: "client"}[own["kind"]]})
        parents = (
            [{"refType": "CHILD_OF", "traceID": "ab", "spanID": own["parentSpanId"]}]
            if "parentSpanId" in own
            else []
        )
        spans.append(
            {
                "traceID": "ab",
                "spanID": own["spanId"],
                "processID": f"p{number}",
                "tags": tags,
                "references": parents,
            }
        )
        processes[f"p{number}"] = {"serviceName": name}
    return json.dumps({"data": [{"spans": spans, "processes": processes}]}).encode()


def lines(requests):
    return "\r\n\r\n".join(map(json.dumps, requests[::-1]))


FORMS = {
    "lines": lambda requests: lines(requests).encode("utf-8-sig"),
    "utf-16": lambda requests: lines(requests).encode("utf-16"),
    "upper case": lambda requests: json.dumps(merged(requests, str.upper), indent=2).encode(),
    "numbers as text": lambda requests: lines(requests).replace('"kind": 3', '"kind": "3"').encode(),
    "tempo": tempo,
    "jaeger": jaeger,
    "protobuf": protobuf,
    "framed protobuf": lambda requests: b"".join(
        len(b := protobuf([each])).to_bytes(4) + b for each in requests
    ),
    "gzip": lambda requests: gzip.compress(protobuf(requests)),
}


def operations(ledger):
    return {str(each) for relation in ledger.graph().relations for each in relation.operations}


@pytest.mark.parametrize("form", FORMS)
def test_every_export_gives_the_same_graph_and_keeps_no_query(offline, project, form):
    Path("export").write_bytes(FORMS[form](checkout()))
    assert offline.observe("export", source="app").spans == 3
    assert calls(offline) == EXPECTED and operations(offline) == {"POST /carts/{id}", "SET"}
    assert resources(offline)["cart-redis"].store and all(
        each.evidence[0].span for each in offline.graph().relations
    )
    assert not holders(project / ".decisis", "canary")


@pytest.mark.parametrize("form", FORMS)
def test_an_export_that_is_cut_short_is_refused_whole(offline, form):
    Path("export").write_bytes(FORMS[form](checkout())[:-20])
    with pytest.raises(InputError, match="Cannot read export"):
        offline.observe("export", source="app")
    assert not offline.graph().resources


def times(ledger, resource):
    detect(ledger)
    return sum(each.count.times for each in ledger.internal.system.state.history.baselines([resource]))


@pytest.mark.parametrize("order", [1, -1])
def test_a_pair_that_is_split_across_runs_is_one_call_counted_once(offline, order):
    for request in http("web", "cart_api", host="cart")[::order]:
        traffic(offline, [request])
    assert calls(offline) == {("web", "cart-api")} and set(resources(offline)) == {"web", "cart-api"}
    detect(offline)
    assert times(offline, "web") == 1


def test_spans_that_are_sent_again_change_and_count_nothing(offline):
    requests = checkout()
    traffic(offline, requests)
    assert traffic(offline, requests).changes == 0 and times(offline, "web") == 1
    assert traffic(offline, checkout()).changes == 0 and times(offline, "web") == 2


def test_old_attribute_names_and_outside_hosts(offline):
    old = {
        "http.method": "GET",
        "http.status_code": "403",
        "http.url": "https://u:pw@api.stripe.com/v1/x9y8?k=1",
    }
    database = {
        "db.system": "postgresql",
        "db.statement": "delete from t where a = 'x'",
        "net.peer.name": "db",
    }
    pod_address = {"http.method": "GET", "net.peer.ip": "10.0.0.7"}
    traffic(
        offline,
        [span("web", 3, each) for each in (old, database, pod_address)],
        [span("web", 2, {"server.address": "me"})],
    )
    assert calls(offline) == {("web", "api.stripe.com"), ("web", "db")}
    assert operations(offline) == {"GET /v1/{id} (denied)", "DELETE"}
    assert set(resources(offline, "external")) == {"api.stripe.com"}


def test_a_message_through_a_broker_is_no_direct_call(offline):
    kafka = {"messaging.system": "kafka", "server.address": "bus", "messaging.destination.name": "orders"}
    sent = span("web", 4, kafka)
    links = [{key: inner(sent)[key] for key in ("traceId", "spanId")}]
    traffic(offline, [sent, span("mailer", 5, kafka, links=links)])
    assert calls(offline) == {("web", "bus"), ("mailer", "bus"), ("web", "mailer")}
    assert not offline.guard(decide(offline, "Mail is sent later."), no_call=("web", "mailer")).findings


@pytest.mark.parametrize("traces_first", [True, False])
@pytest.mark.parametrize(
    ("traced", "process"),
    [("prod-cart", {}), ("Basket", {}), ("prod-cart.shop", {}), ("x", {"k8s.deployment.name": "prod-cart"})],
)
def test_one_service_in_manifests_and_in_traces_is_one_resource(offline, traces_first, traced, process):
    objects = [
        *app("prod-cart", {"OTEL_SERVICE_NAME": "basket", "DB_HOST": "db"}, "shop"),
        *app("db", None, "shop"),
    ]
    client = span(traced, 3, {"db.system": "mysql", "server.address": "db"}, process=process)
    steps = [lambda: deploy(offline, objects), lambda: traffic(offline, [client], source="traces")]
    for step in steps[:: -1 if traces_first else 1]:
        step()
    [call] = [each for each in offline.graph().relations if each.kind == "calls"]
    assert set(resources(offline)) == {"shop/prod-cart", "shop/db"}
    assert (call.basis, call.declared, {each.source for each in call.evidence}) == (
        "observed",
        True,
        {"app", "traces"},
    )
    assert not [each for each in detect(offline).signals if each.risk != "low"]


def test_endless_paths_are_folded_and_memory_is_bounded(offline, monkeypatch):
    monkeypatch.setattr(pairing, "GENERATION_SIZE", 10)
    names = ["".join(chr(97 + int(digit)) for digit in str(n)) for n in range(200)]
    for half in (names[:100], names[100:]):
        traffic(offline, *(http("web", "users", path=f"/u/{name}") for name in half))
    assert len(operations(offline)) == 65 and "GET *" in operations(offline)
    assert len(offline.internal.system.state.shares.hops("app")) <= 20 and times(offline, "web") == 200


def test_a_call_that_is_not_seen_for_a_month_ends(project):
    with Ledger.open(clock=(clock := Clock())) as ledger:
        traffic(ledger, http("web", "cart"), http("web", "old"))
        clock.now += timedelta(days=31)
        traffic(ledger, http("web", "cart"))
        assert calls(ledger) == {("web", "cart")} and "old" not in resources(ledger)


def test_a_span_with_an_invalid_id_is_counted_in_a_warning(offline):
    assert (
        "1 span had an invalid id"
        in traffic(offline, checkout(), [span("x", 2, spanId="0" * 16)]).warnings[0]
    )


def test_json_lines_describe_anything_else(offline):
    deploy(offline, shop())
    text = """{"resource": "Exports", "kind": "bucket", "attributes": {"region": "eu", "api_key": "x"}}
{"from": "cart", "to": "exports", "operation": "PUT", "basis": "observed"}
"""
    offline.observe(write("cloud.jsonl", text), source="cloud")
    assert ("cart", "exports") in calls(offline) and resources(offline, "bucket")["exports"].attributes == {
        "region": "eu"
    }
    with pytest.raises(InputError, match=r"cloud.jsonl:3: .*`pubic`"):
        offline.observe(write("cloud.jsonl", text + '{"resource": "x", "pubic": true}'), source="cloud")


@pytest.mark.parametrize(
    ("code", "status", "expected"),
    [(0, 0, "shop.Cart/Get"), (7, 2, "shop.Cart/Get (denied)"), (14, 2, "shop.Cart/Get (error)")],
)
def test_a_grpc_call_has_its_method_and_outcome(offline, code, status, expected):
    rpc = {"rpc.system": "grpc", "rpc.service": "shop.Cart", "rpc.method": "Get", "server.address": "cart"}
    traffic(offline, [span("web", 3, rpc | {"rpc.grpc.status_code": code}, status={"code": status})])
    assert operations(offline) == {expected}


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"peer.service": "cart", "server.address": "proxy"}, {("web", "cart")}),
        ({"upstream_cluster": "outbound|80||cart.shop.svc.cluster.local"}, {("web", "cart.shop")}),
        ({"db.system": "sqlite", "server.address": "db"}, set()),
    ],
)
def test_whom_a_client_span_called(offline, attributes, expected):
    traffic(offline, [span("web", 3, attributes)])
    assert calls(offline) == expected


def test_a_service_with_no_name_takes_its_deployments(offline):
    traffic(offline, [span("unknown_service:java", 2, process={"k8s.deployment.name": "cart"})])
    assert set(resources(offline)) == {"cart"}


def test_an_sdks_span_around_its_own_request_is_one_call(offline):
    outer = span("web", 3, {"rpc.system": "aws-api", "rpc.method": "PutObject", "peer.service": "s3"})
    request = span("web", 3, {"http.method": "PUT", "http.url": "https://files.example.com/a"}, outer)
    traffic(offline, [outer, request])
    assert calls(offline) == {("web", "files.example.com")}


def test_one_jaeger_trace_needs_no_envelope(offline):
    [trace] = json.loads(jaeger(checkout()))["data"]
    offline.observe(write("trace.json", json.dumps(trace)), source="app")
    assert calls(offline) == EXPECTED


def test_a_malformed_span_is_refused_with_its_line(offline):
    with pytest.raises(InputError, match=r"traces\.jsonl:4: a span is malformed"):
        traffic(offline, checkout(), [span("web", 2, startTimeUnixNano="yesterday")])
    assert not offline.graph().resources


@pytest.mark.parametrize("is_protobuf", [False, True])
def test_one_otlp_request_is_read_whole_or_refused(is_protobuf):
    body = protobuf(checkout()) if is_protobuf else json.dumps(merged(checkout())).encode()
    share, _ = traffic_of(read_request(body, is_protobuf), []).traffic.finish()
    assert {(link.from_.text, link.to.text) for link in share.links} == EXPECTED
    with pytest.raises(InputError, match="the request: it is cut short"):
        read_request(body[:-20], is_protobuf)
