import gzip
import re
import subprocess

import httpx2
import pytest
from helpers import COMMAND, add, conflict, holders, write

from decisis.records.access import ROLES
from decisis.web import limits
from decisis.web.api import API_ROUTES
from decisis.web.pages.routes import PAGE_ROUTES

# Written out, so that a route whose role changes by accident fails.
WRITERS = {
    "POST /api/entries",
    "POST /api/ingest",
    "POST /api/audit",
    "POST /api/questions",
    "POST /api/observe",
    "POST /v1/traces",
    "POST /changes/judge",
}
READERS = {"POST /api/check", "POST /api/preflight", "POST /api/compare", "POST /check"}


def allowed(method, path):
    route = f"{method} {path}"
    return ROLES[0 if method == "GET" or route in READERS else 1 if route in WRITERS else 2 :]


def filled(path):
    return re.sub(r"\{\w+\}", "zz", path)


def test_every_api_route_against_every_role(served):
    routes = [
        *((each.method, each.path) for each in API_ROUTES),
        ("POST", "/v1/traces"),
        ("GET", "/api/openapi.json"),
    ]
    callers = {role: served.client(role) for role in (None, *ROLES)} | {
        "cookie": served.signed_in("reviewer")[0]
    }
    served.site._guesses = limits.RateLimit(10**6)
    for method, path in routes:
        for role, client in callers.items():
            status = client.request(method, filled(path), json={} if method == "POST" else None).status_code
            if role in allowed(method, path) or (role, path) == ("cookie", "/api/openapi.json"):
                assert status in (200, 400, 404), (method, path, role)
            else:
                assert status == (403 if role in ROLES else 401), (method, path, role)


def test_every_page_against_every_role(served):
    callers = {role: served.signed_in(role) for role in ROLES} | {None: (served.client("reviewer"), "")}
    for route in (each for each in PAGE_ROUTES if not each.path.startswith("/sign-")):
        method = min(route.methods)
        for role, (client, csrf) in callers.items():
            reply = client.request(
                method, filled(route.path), data={"csrf": csrf} if method == "POST" else None
            )
            refusal = 403 if role else 303 if method == "GET" else 401
            succeeded = (303,) if route.path == "/changes/judge" else (200, 400, 404)
            assert reply.status_code in (succeeded if role in allowed(method, route.path) else (refusal,))
            assert "default-src 'none'" in reply.headers["content-security-policy"]


@pytest.mark.contract
def test_tokens_are_hashed_listed_and_revoked_with_their_sessions(served, cli, project):
    secret = cli("token", "create", "ci", "--role", "writer", "--json").json["token"]
    served.tokens["ci"] = secret
    client, (browser, _) = served.client("ci"), served.signed_in("ci")
    assert client.get("/api/entries").status_code == browser.get("/").status_code == 200
    assert not holders(project, secret) and not list(project.glob(".decisis/journal/*"))
    assert (
        "writer    ci" in cli("token", "list").out
        and cli("token", "create", "ci", "--role", "reader").code == 2
    )
    assert cli("token", "revoke", "ci").code == 0 and cli("token", "revoke", "ci").code == 2
    assert (client.get("/api/entries").status_code, browser.get("/").status_code) == (401, 303)


def test_the_link_works_once_and_leads_only_to_this_site(served):
    link, first = served.link, served.client()
    reply = first.get(f"{link}&next=//elsewhere.test")
    assert reply.headers["location"] == "/" and "HttpOnly" in reply.headers["set-cookie"]
    assert "owner" in first.get("/").text and served.client().get(link).status_code == 401
    assert served.client().get("/sign-in?code=").status_code == 401


def test_a_form_needs_its_sessions_csrf_value_and_this_origin(served, ledger):
    _, _, question = conflict(ledger)
    (client, csrf), (_, others) = served.signed_in("reviewer"), served.signed_in("reviewer")
    path, form = f"/questions/{question.id}/answer", {"key": "drop", "version": question.version}
    for given, origin in (
        (None, served.url),
        (others, served.url),
        (csrf, "http://127.0.0.1:1"),
        (csrf, "null"),
    ):
        assert client.post(path, data=form | {"csrf": given}, headers={"Origin": origin}).status_code == 403
    assert client.post(path, data=form | {"csrf": csrf}, headers={"Origin": served.url}).status_code == 303
    assert ledger.log(1)[0].by == "reviewer, through web"


def test_only_known_host_names_are_answered(serve):
    client = serve(hosts=["Decisions.example.test"]).client("reader")
    hosts = (
        "localhost:1",
        "decisions.example.test",
        "[::1]:80",
        "rebound.test",
        "localhost.rebound.test",
        "x@localhost",
    )
    statuses = [client.get("/api/entries", headers={"Host": each}).status_code for each in hosts]
    assert statuses == [200, 200, 200, 400, 400, 400]


def test_bodies_are_limited_before_and_after_decompression(served):
    client, packed = served.client("writer"), {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    large = b" " * (limits.TRACE_BYTES + 1)
    for path in ("/api/entries", "/v1/traces"):
        assert client.post(path, content=gzip.compress(large), headers=packed).status_code == 413
        assert client.post(path, content=gzip.compress(b"{}")[:-4], headers=packed).status_code == 400
    chunks = iter([b" " * (1 << 20)] * 5)
    assert client.post("/api/entries", content=chunks).json()["error"]["code"] == "too_large"


def test_the_rate_is_limited_by_token_and_guesses_lock_nobody_out(serve):
    served = serve(rate=2)
    reader, stranger = served.client("reader"), served.client("wrong")
    replies = [reader.get("/api/entries") for _ in range(3)]
    assert [each.status_code for each in replies] == [200, 200, 429] and int(
        replies[2].headers["retry-after"]
    ) > 0
    assert 429 in {stranger.get("/api/entries").status_code for _ in range(200)}
    assert served.client("writer").get("/api/entries").status_code == 200


def test_no_route_reads_a_file_that_the_caller_names(served, ledger):
    secret, client = (
        write("private.env", "DB_URL=postgres://hidden-db/x").absolute(),
        served.client("reviewer"),
    )
    add(ledger, "Logs are JSON.")
    compose = f"services:\n  web:\n    image: web\n    env_file: {secret}\n"
    assert client.post("/api/observe", json={"source": "s", "text": compose}).status_code == 400
    assert client.post("/api/observe", json={"source": "s", "text": str(secret)}).status_code == 400
    assert client.post("/api/audit", json={"paths": [str(secret)]}).status_code == 400
    assert (
        client.get("/static/..%2Fapp.py").status_code == 404
        and client.get("/static/keys.js").status_code == 200
    )


def test_the_command_prints_its_link_listens_on_loopback_and_stops_cleanly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], **pipes) as process:
        try:
            link = httpx2.URL([process.stdout.readline() for _ in range(2)][1].strip())
            with httpx2.Client(trust_env=False, follow_redirects=True, timeout=120) as client:
                assert link.host == "127.0.0.1" and "The ledger is empty" in client.get(link).text
            taken = subprocess.run([*COMMAND, "serve", "--port", str(link.port)], timeout=120, **pipes)
            assert taken.returncode == 3 and "try another --port" in taken.stderr
        finally:
            process.terminate()
        assert "Traceback" not in process.communicate(timeout=120)[1] and process.returncode == 0
