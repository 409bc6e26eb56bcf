"""Faults that users of similar tools have met."""

import os
import subprocess
import zlib
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, add, adr, by_file, commit, git, holders, jsonl, now, texts, write

from decisis import Ledger
from decisis.text.words import terms

pytestmark = pytest.mark.contract


class HashingEmbedder:
    """Another model: its vectors mean nothing in MiniLM's space."""

    def __init__(self, size):
        self.id, self.size, self.seen = f"hashing-{size}", size, []

    def embed(self, texts):
        self.seen += texts
        vectors = np.full((len(texts), self.size), 0.01, np.float32)
        for row, text in zip(vectors, texts, strict=True):
            row[[zlib.crc32(term.encode()) % self.size for term in terms(text)]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_usable_warning(ledger, cli):
    prior = add(ledger, "A tenant may run 4 imports at a time.")
    new = add(ledger, "A tenant may run 16 imports at a time.")
    listed = cli("questions").out
    for part in (prior.id[:6], new.id[:6], prior.text, new.text, "4 ≠ 16", "decisis answer", "keep_both"):
        assert part in listed


def test_names_untranslated(ledger, cli):
    add(ledger, text := "红枫团队维护青鸟服务。")
    assert cli("list", "--json").json["entries"][0]["text"] == text
    assert text in cli("list").out


@pytest.mark.parametrize("which", ["ledger", "offline"])
@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("每次发布前必须完成安全评审。", "安全评审"),
        ("每次发布前必须完成安全评审。", "评审"),
        ("障害の連絡は当番が行う。", "当番"),
    ],
)
def test_chinese_search(request, which, text, query):
    ledger = request.getfixturevalue(which)
    ledger.ingest(jsonl("all.jsonl", ["日志保留三十天。", text, "Logs are JSON."]), check=False)
    assert ledger.search(query)[0].text == text


@pytest.mark.parametrize("key", ["supersede", "drop"])
def test_late_import(ledger, key):
    current = add(ledger, "The site is hosted on Netlify.", date="2026-02-01")
    written = ledger.add("The site is hosted on Dreamhost.", date="2022-05-01")
    [question] = written.questions
    assert (question.conflict.new.id, now(ledger, current).status) == (current.id, "live")
    assert texts(ledger, as_of="2024-01-01") == {"The site is hosted on Dreamhost."}
    ledger.answer(question.id, key)
    assert texts(ledger) == {current.text}
    assert len(texts(ledger, as_of="2024-01-01")) == (key == "supersede")


def test_backdate_hides_nothing(ledger):
    add(ledger, "Uptime is watched by Pingdom.", date="2026-04-01")
    add(ledger, "Go code is formatted with gofumpt.", date="2024-01-01")
    assert [entry.status for entry in ledger.entries()] == ["live", "live"]


def test_no_future_leak(ledger):
    add(ledger, "Demos are on Fridays.", date="2025-01-15")
    add(ledger, "Commits are signed.", date="2025-10-01")
    add(ledger, "Branches are short-lived.")
    assert texts(ledger, as_of="2025-06-01") == {"Demos are on Fridays."}
    assert not ledger.search("signed commits", as_of="2025-06-01")


def test_embedder_resized(ledger, models):
    add(ledger, "Avatars are stored in S3.")
    assert ledger.search("where are avatars stored")
    with Ledger.open(models=replace(models, search=HashingEmbedder(48))) as other:
        assert [hit.text for hit in other.search("where are avatars stored")] == ["Avatars are stored in S3."]


def test_embedder_same_size(ledger, models):
    add(ledger, "Avatars are stored in S3.")
    assert ledger.search("avatars")
    embedder = HashingEmbedder(384)
    with Ledger.open(models=replace(models, search=embedder)) as other:
        assert other.add("Avatars are stored in Google Cloud Storage.").questions
    assert "Avatars are stored in S3." in embedder.seen


@pytest.mark.folder_only
def test_same_number(ledger):
    git("init", "-q", "-b", "main")
    git("commit", "-qm", "Start", "--allow-empty")
    for branch, decision in (("cache", "Pages are cached by Varnish."), ("icons", "Icons are inline SVG.")):
        git("checkout", "-qb", branch, "main")
        adr(f"adr/0005-{branch}.md", branch.title(), decision)
        ledger.ingest("adr")
        commit()
    git("merge", "-q", "--no-edit", "cache")
    assert len({entry.id for entry in ledger.ingest("adr").entries}) == len(ledger.entries()) == 2
    assert {problem.kind for problem in ledger.audit().problems} == {"repeated_number"}


def test_date_filenames(ledger):
    write("adr/20240305-metrics.md", "# Metrics\n\n- Status: accepted\n\nMetrics go to Prometheus.\n")
    write("adr/20241130-types.md", "# Types\n\n- Status: accepted\n\nPython is checked with mypy.\n")
    found = [(entry.status, entry.decided_on) for entry in ledger.ingest("adr").entries]
    assert found == [("live", date(2024, 3, 5)), ("live", date(2024, 11, 30))]
    assert not ledger.audit().problems


@pytest.mark.parametrize("zone", ["XXX+8", "XXX-13"])
def test_date_only(offline, zone):
    offline.ingest(adr("0001-paging.md", "Paging", "Lists are paged by cursor.", date="2025-11-03"))
    done = subprocess.run([*COMMAND, "list"], env=os.environ | {"TZ": zone}, capture_output=True, text=True)
    assert "2025-11-03" in done.stdout


@pytest.mark.parametrize(
    "head",
    [
        "# SMS\n\n## Status\n\nAccepted\n",
        "# SMS\n\n* Status: accepted\n",
        "---\nstatus: accepted\n---\n# SMS\n",
    ],
)
def test_status_layouts(ledger, head):
    path = write(
        "adr/0001-sms.md", content := f"{head}\n## Decision\n\nText messages are sent with Twilio.\n"
    )
    [entry] = ledger.ingest("adr").entries
    assert entry.status == "live"
    written = ledger.answer(ledger.add("Text messages are sent with Vonage.").questions[0].id, "supersede")
    assert (now(ledger, entry).status, path.read_text()) == ("superseded", content)
    assert "status line is out of date" in written.notes[0] and "uperseded" in written.patch


def test_package_link(ledger):
    folder = "packages/feed/docs/adr"
    adr(
        f"{folder}/20240101-store.md",
        "Store",
        "Feeds live in MongoDB.",
        "Superseded by [a later one](20240901-store.md)",
    )
    adr(f"{folder}/20240901-store.md", "Store", "Feeds live in DynamoDB.")
    adr("packages/mail/docs/adr/20240901-store.md", "Store", "Mail is archived on tape.")
    assert not ledger.ingest(".").questions
    successor = by_file(ledger, f"{folder}/20240901-store.md")
    assert (by_file(ledger, "20240101-store.md").superseded_by, successor.status) == ([successor.id], "live")


@pytest.mark.folder_only
def test_one_sided_supersede(ledger):
    adr("adr/0002-mocha.md", "Mocha", "Unit tests use Mocha.")
    adr("adr/0006-vitest.md", "Vitest", "Unit tests use Vitest.", "Accepted. Replaces ADR 2.")
    ledger.ingest("adr")
    assert texts(ledger) == {"Unit tests use Vitest."}
    assert [(each.kind, each.ref) for each in ledger.audit().problems] == [
        ("outdated_status", "adr/0002-mocha.md")
    ]


def test_proposal_cannot_retire(ledger):
    adr("adr/0003-polling.md", "Polling", "Clients get updates by polling.")
    adr("adr/0008-sockets.md", "Sockets", "Clients get updates over WebSockets.", "Proposed. Replaces ADR 3.")
    written = ledger.ingest("adr")
    assert [(entry.status, entry.superseded_by) for entry in written.entries] == [
        ("live", []),
        ("proposed", []),
    ]
    assert not written.questions and not ledger.audit().problems


def test_partial_supersede(ledger):
    adr("adr/0002-reports.md", "Reports", "Reports are uploaded to S3. Reports are formatted as CSV.")
    adr("adr/0007-format.md", "Report format", "Reports are now formatted as Parquet.")
    [question] = ledger.ingest("adr").questions
    assert (question.conflict.prior_claim, question.recommended) == ("Reports are formatted as CSV.", "amend")
    ledger.answer(question.id, "amend")
    assert by_file(ledger, "reports.md").status == "live" and not ledger.audit().conflicts
    assert ledger.check("Reports are uploaded to Dropbox.").report.conflicts
    assert not ledger.check("Format the reports as Parquet.").report.conflicts


@pytest.mark.folder_only
def test_stale_agent_file(ledger):
    adr("adr/0003-requests.md", "Requests", "HTTP calls use requests.", "Superseded by ADR 5")
    adr("adr/0005-httpx.md", "httpx", "HTTP calls use httpx.")
    write("AGENTS.md", "# Rules\n\n- Follow ADR 3 and make HTTP calls with requests.\n")
    [problem] = ledger.audit(".").problems
    assert (problem.kind, problem.ref, problem.line) == ("stale_rule", "AGENTS.md", 3)


def test_retired_is_not_drift(ledger):
    adr("adr/0001-grunt.md", "Grunt", "Assets are built with Grunt.", "Superseded")
    adr("adr/0004-esbuild.md", "esbuild", "Assets are built with esbuild; Grunt was dropped.")
    audit = ledger.audit("adr")
    assert (audit.conflicts, audit.possible, audit.problems, audit.unchecked) == ([], [], [], None)


def test_pasted_secret(project, models, cli):
    secret, embedder = "hunter2" + "-xyzzy", HashingEmbedder(64)
    text = f"The job reads mysql://etl:{secret}@db.example.test/shop."
    with Ledger.open(models=replace(models, search=embedder)) as ledger:
        add(ledger, "The job reads the shop database.")
        entry = add(ledger, text, source=text, topic=text)
        ledger.edit(entry.id, f"{text} Nightly.")
        ledger.search(text), ledger.check(text), ledger.preflight(text)
        ledger.ingest(adr("adr/0001-etl.md", "ETL", text), jsonl("more.jsonl", [text]))
    assert embedder.seen and secret not in repr(embedder.seen)
    assert holders(project / ".decisis", "xyzzy") == []
    assert secret not in repr(cli("list", "--all", "--json"))


def test_parallel_writers(offline, project):
    script = """
import sys, decisis
with decisis.Ledger.open() as ledger:
    for number in range(25):
        ledger.add(f"{sys.argv[1]}x{number}")
"""
    writers = [subprocess.Popen([COMMAND[0], "-c", script, f"w{n}"]) for n in range(8)]
    while any(writer.poll() is None for writer in writers):
        subprocess.run([*COMMAND, "list", "--json"], check=True, capture_output=True)
        for path in Path(".decisis/local").glob("index.sqlite*"):
            path.unlink(missing_ok=True)
    assert [writer.returncode for writer in writers] == [0] * 8
    assert texts(offline) == {f"w{n}x{i}" for n in range(8) for i in range(25)}


def test_chinese_migration(ledger):
    add(ledger, "用户服务的缓存使用 Memcached。")
    [question] = ledger.add("用户服务的缓存已改用 Redis。").questions
    assert (question.recommended, question.conflict.reason) == ("supersede", "Memcached ≠ Redis")
    assert "English" in ledger.add("用户服务不再需要任何缓存层。").unchecked
