import json
import subprocess

import pytest
from helpers import COMMAND, commit, git, write
from systems import (
    EXPOSURE,
    TRESPASS,
    decide,
    deployment,
    manifests,
    shop,
)

pytestmark = pytest.mark.contract


@pytest.fixture
def entry(offline):
    entry = decide(offline, 'Only cart talks to [the "cart Redis"](x).')
    offline.guard(entry, only_caller=("cart", "cart-redis"), severity="medium")
    return entry


def test_reads_find_nothing_and_create_nothing(cli, project):
    for command, key in (
        ("graph", "resources"),
        ("signals", "signals"),
        ("findings", "findings"),
        ("guard", "guards"),
    ):
        assert cli(command, "--json").json[key] == []
    assert cli("watch", "--once").code == 0 and cli("explain", "abc").code == 2
    assert cli("findings", "--fail-on", "high").code == 3 and not (project / ".decisis").exists()


def test_a_finding_is_reported_once_and_fails_only_at_its_severity(cli, entry):
    cli("observe", manifests(shop(TRESPASS)), "--source", "app")
    assert cli("findings", "--fail-on", "medium").code == 1
    first, second = (cli("watch", "--once", "--detect-only") for _ in range(2))
    assert (
        (first.code, second.code) == (1, 0)
        and "web is set to call cart-redis" in first.out
        and entry[:6] in first.out
    )
    assert cli("findings").code == cli("findings", "--fail-on", "high").code == 0
    [finding] = cli("findings", "--json").json["findings"]
    assert cli("acknowledge", finding["id"], " ").code == 2
    assert cli("acknowledge", finding["id"], "Known").code == cli("findings", "--fail-on", "low").code == 0


def test_what_could_not_be_checked_fails_the_build(cli, entry):
    cli("guard", entry, "--cel", 'resource.labels["tier"] == "edge"')
    cli("observe", manifests(shop()), "--source", "app")
    result = cli("findings", "--fail-on", "high")
    assert result.code == 3 and "Not fully checked" in result.err and "in what could be checked" in result.out


def test_sarif_points_at_the_line_and_keeps_text_as_text(cli, entry):
    path = manifests(shop(TRESPASS), "my deploy/k8s.yaml")
    cli("observe", path, "--source", "app")
    [run] = cli("findings", "--format", "sarif").json["runs"]
    [result] = run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20deploy/k8s.yaml" and result["level"] == "warning"
    assert "cart-redis:6379" in path.read_text().splitlines()[place["region"]["startLine"] - 1]
    assert (
        "\\[the" in result["message"]["text"] and result["ruleId"] == run["tool"]["driver"]["rules"][0]["id"]
    )


def test_the_graph_shows_the_decisions_that_govern_it(cli, entry):
    write("odd.jsonl", json.dumps({"from": "web", "to": '"]\x1b[2J<b>'}))
    cli("observe", manifests([*shop(), EXPOSURE]), "odd.jsonl", "--source", "app")
    text, diagram = cli("graph").out, cli("graph", "--format", "mermaid").out
    assert (
        "LoadBalancer Service debug" in text and text.count(entry[:6]) == 2 and "\x1b" not in text + diagram
    )
    assert '[("cart-redis")]' in diagram and diagram.count("d0 -.- ") == 2 and "<b>" not in diagram
    assert {"from", "to", "kind", "basis"} <= cli("graph", "--json").json["relations"][0].keys()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--not-public", "x"],
        ["E", "--not-public", ""],
        ["E", "--not-public", "x", "--cel", "true"],
        ["--remove", "zz"],
    ],
)
def test_a_malformed_guard_is_bad_input(cli, entry, arguments):
    assert cli("guard", *(entry if each == "E" else each for each in arguments)).code == 2


def test_preview_reports_only_what_the_working_tree_adds(cli, entry, project):
    git("init", "-q")
    write(".gitignore", ".env\n")
    write("deploy/.env", "STORE=cart-redis:6379\n")
    base = "services:\n  cart-redis: {image: redis}\n  old: {image: x, environment: {A_ADDR: '${STORE}'}}\n"
    write("deploy/compose.yaml", base)
    manifests([deployment("linked", TRESPASS)], "common/linked.yaml")
    (project / "deploy/linked.yaml").symlink_to("../common/linked.yaml")
    commit()
    assert cli("preview", "deploy", "--base", "HEAD", "--detect-only").code == 0
    write("deploy/compose.yaml", base + "  new: {image: x, environment: {A_ADDR: '${STORE}'}}\n")
    result = cli("preview", "deploy", "--base", "HEAD", "--detect-only", "--json")
    [finding] = result.json["findings"]
    assert result.code == 1 and finding["resources"][0] == "new"
    assert (finding["places"][0]["ref"], finding["places"][0]["line"]) == ("deploy/compose.yaml", 4)
    assert not (project / ".decisis/local/state.sqlite").exists()
    assert "fetch it first" in cli("preview", "deploy", "--base", "nowhere").err


def test_watch_runs_until_stopped_and_observe_reads_a_pipe(entry):
    with subprocess.Popen(
        [*COMMAND, "watch", "--json", "--detect-only"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as watcher:
        try:
            assert b"Watching" in watcher.stderr.readline()
            piped = manifests(shop(TRESPASS)).read_bytes()
            subprocess.run(
                [*COMMAND, "observe", "-", "--source", "app"], input=piped, check=True, capture_output=True
            )
            assert json.loads(watcher.stdout.readline())["findings"][0]["entries"] == [entry]
        finally:
            watcher.terminate()
        assert watcher.wait() == 0
