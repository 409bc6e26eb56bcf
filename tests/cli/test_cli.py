import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, QUOTAS, conflict, jsonl, write

from decisis.cli.app import app

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", sorted(app.commands))
def test_each_command_is_listed_has_an_example_and_is_documented(cli, name):
    assert re.search(rf"^  {name} ", cli("--help").out, re.M)
    assert re.search(rf"Example:\n.*decisis {name}", cli(name, "--help").out)
    assert f"`{name}" in (ROOT / "docs/commands.md").read_text("utf-8")


def test_the_json_of_a_write(cli):
    assert cli("add", QUOTAS[0].format(10), "--date", "2025-01-10", "--source", "retro", "--json").code == 0
    result = cli("add", QUOTAS[0].format(20), "--json")
    written = result.json
    assert result.code == 1 and "not fully checked" in result.err
    assert written.keys() >= {
        "id",
        "entries",
        "report",
        "questions",
        "notes",
        "dropped",
        "skipped",
        "unchecked",
    }
    [found] = written["report"]["conflicts"]
    assert (found["prior"]["decided_on"], found["prior"]["sources"]) == (
        "2025-01-10",
        [{"ref": "retro", "line": None}],
    )
    assert found["prior"]["contested"] and found["new"]["status"] == "collision_pending"
    assert written["questions"][0]["options"][0].keys() == {"key", "label"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", " "], "empty"),
        (["add", "x" * 20_001], "limit is 20,000"),
        (["add", "Fine.", "--date", "10/01/2025"], "YYYY-MM-DD"),
        (["list", "--as-of", "2025-02-30"], "YYYY-MM-DD"),
        (["ingest", "good.jsonl", "absent.md"], "absent.md does not exist"),
        (["ingest", "good.jsonl", "cut.jsonl"], "cut.jsonl:2"),
        (["ingest", "photo.md"], "binary"),
        (["ingest", "huge.md"], "larger than 2 MB"),
        (["show", "zz"], "No entry"),
        (["show", "%"], "No entry"),
        (["undo", ""], "No write"),
        (["answer", "zz", "yes"], "No question"),
        (["search", "x", "--top-k", "0"], "top-k"),
        (["compare", "One."], "two statements"),
        (["list", "--ledger", "good.jsonl"], "is a file"),
        (["list", "--ledger", "mysql://me:s3cret@db.example.test/x"], "not supported"),
        (["add", "Fine.", "--ledger", "host=db password=s3cret"], "as an address"),
    ],
    ids=range(17),
)
def test_bad_input_gets_one_sentence_and_writes_nothing(cli, project, arguments, cause):
    jsonl("good.jsonl", ["Fine."])
    write("cut.jsonl", '{"text": "Fine."}\n{"text": "Cu')
    write("photo.md", "\0\1\2" * 99)
    write("huge.md", "word " * 500_000)
    result = cli(*arguments, "--json")
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err and "s3cret" not in result.err
    assert not (project / ".decisis").exists()


@pytest.mark.parametrize(
    "arguments", [["check", "Docs use MkDocs."], ["audit"], ["compare", "Cats purr.", "Dogs bark."]]
)
def test_could_not_check_never_looks_like_no_conflict(cli, arguments):
    cli("ingest", jsonl("all.jsonl", ["Docs are built by Sphinx.", "Lunch is free."]), "--no-check")
    as_json, plain = cli(*arguments, "--json"), cli(*arguments)
    assert as_json.code == plain.code == 3 and as_json.json["unchecked"]
    assert "No conflict" not in plain.out and "Not fully checked" in plain.err


def test_commands_that_only_list_exit_0(cli, offline):
    prior, *_ = conflict(offline)
    for arguments in (
        ["list"],
        ["questions"],
        ["review"],
        ["search", "exports"],
        ["preflight", "exports"],
        ["show", prior.id],
    ):
        result = cli(*arguments)
        assert result.code == 0 and prior.text in result.out


def test_advisory_mode_from_the_config_file_exits_0(cli):
    write(".decisis/config.toml", "guided_mode = false\n")
    cli("add", QUOTAS[0].format(10))
    result = cli("add", QUOTAS[0].format(20))
    assert result.code == 0 and "Note: " in result.out


def test_the_config_file_cannot_name_a_host(cli):
    write(".decisis/config.toml", 'hub = "https://example.test"\n')
    assert "not a setting" in cli("list").err


def test_the_ledger_can_be_named_in_three_ways(cli, monkeypatch):
    cli("--ledger", "elsewhere", "add", "One.")
    monkeypatch.setenv("DECISIS_LEDGER", "elsewhere")
    assert "One." in cli("list").out and "One." not in cli("list", "--ledger", "other").out


def test_users_text_stays_text(cli):
    text = "Use [bold]x[/bold] :smile: \x1b]0;title\x07\x1b[2J\x9b\u202e now."
    entry = cli("add", text, "--source", text, "--group", text, "--json").json["entries"][0]
    assert entry["text"] == text
    for arguments in (["list"], ["list", "--json"], ["show", entry["id"]], ["log"], ["search", "bold"]):
        printed = cli(*arguments).out
        assert "[bold]x[/bold] :smile:" in printed and not re.search("[\x1b\x07\x9b\u202e]", printed)


def test_completion_offers_ids(offline):
    prior, *_ = conflict(offline)
    words = {
        "_DECISIS_COMPLETE": "bash_complete",
        "COMP_WORDS": f"decisis show {prior.id[:3]}",
        "COMP_CWORD": "2",
    }
    done = subprocess.run(COMMAND, env=os.environ | words, capture_output=True, text=True)
    assert done.stdout == f"plain,{prior.id}\n"


def test_importing_and_help_load_nothing_heavy(uncovered):
    script = "import sys, decisis.cli.main; decisis.cli.main.run(['-h']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "onnxruntime", "rich", "markdown_it", "sqlite3"} & set(loaded.split())
