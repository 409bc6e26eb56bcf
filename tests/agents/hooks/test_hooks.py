import json
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import pytest
from helpers import COMMAND, QUOTAS, Notices, add, adr, conflict, jsonl, write

from decisis.agents.hooks import relay, running
from decisis.agents.hooks.relay import RelayServer
from decisis.agents.mcp.stdio import Briefer
from decisis.calls.pool import Pool
from decisis.location import locate

RULE = "Invoice totals are rounded to 2 decimal places."


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(running, "DEADLINE", 120)
    monkeypatch.setattr(relay, "_TIMEOUT_SECONDS", 120)


def event(name, **fields):
    return json.dumps(
        {"hook_event_name": name, "session_id": "one", "cwd": str(Path.cwd()), **fields}
    ).encode()


def hook(name, agent=None, **fields):
    return json.loads(running.answer(event(name, **fields), agent, None) or "{}")


def context(name, **fields):
    return hook(name, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")


def prompt(text):
    return context("UserPromptSubmit", prompt=text)


def edit(path, **fields):
    return context(
        "PreToolUse", tool_name="Edit", tool_input={"file_path": str(Path(path).absolute())}, **fields
    )


def test_a_record_that_arrives_in_a_followed_folder_is_told_at_once(offline):
    adr("docs/adr/0001-exports.md", "Exports", QUOTAS[0].format(10))
    offline.ingest("docs/adr", check=False)
    offline.close()
    assert prompt("Change how invoice totals are rounded") == ""
    adr("docs/adr/billing/0002-rounding.md", "Rounding", RULE)
    assert RULE in prompt("Change how invoice totals are rounded")


def test_a_prompt_gets_what_bears_on_it_with_id_and_source(offline):
    entry = add(offline, RULE, source="finance review", date="2025-03-02")
    assert f"- {RULE} ({entry.id[:6]}, finance review, 2025-03-02)" in prompt(
        "Change how invoice totals are rounded"
    )
    assert prompt("Make the logo in the footer blue") == prompt("yes, go on") == prompt("") == ""
    offline.retire(entry.id)
    assert prompt("Change how invoice totals are rounded") == ""


def test_bounded_context_among_500_decisions(offline):
    invoices = [RULE, "Invoices are numbered without gaps.", "An invoice is never edited after it is sent."]
    others = [f"In region {number}, {QUOTAS[number % 5].format(number)}" for number in range(497)]
    offline.ingest(jsonl("all.jsonl", [*others, *invoices]), check=False)
    told = prompt("Change the invoice rounding")
    assert all(text in told for text in invoices) and "region" not in told and len(told) <= 4000


def test_an_edit_gets_its_decisions_once_until_compaction(offline):
    add(offline, RULE, paths=["src/billing/**/*.{py,sql}"])
    assert edit("src/shop/cart.py") == "" and RULE in edit("src/billing/tax.py")
    assert edit("src/billing/total.py") == "" and RULE in edit("src/billing/tax.py", agent_id="helper")
    hook("SessionStart", source="resume")
    assert edit("src/billing/tax.py") == ""
    hook("SessionStart", source="compact")
    assert RULE in context("PostToolUse", tool_name="Read", tool_input={"file_path": "src/billing/a.sql"})


def test_what_does_not_fit_comes_with_the_next_edit(offline):
    rules = [
        {"text": f"Rule {number} of billing " + "is long " * 70, "paths": ["src"]} for number in range(9)
    ]
    offline.ingest(write("all.jsonl", "\n".join(map(json.dumps, rules))), check=False)
    first, second = edit("src/a.py"), edit("src/a.py")
    assert len(first) <= 4000 and "3 more" in first and (first + second).count("- Rule") == 9


def test_codex_patches_and_cursor_events(offline):
    add(offline, RULE, paths=["src/billing"])
    patch = "*** Begin Patch\n*** Update File: src/billing/tax.py\n@@\n-a\n+b\n*** End Patch"
    assert RULE in context("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    shell = {"command": f"ls src/billing; sed -n 1,50p '{write('src/billing/tax.py', '')}' | cat"}
    assert RULE in context("PostToolUse", session_id="other", tool_name="Bash", tool_input=shell)
    cursor = {"cursor_version": "2", "tool_name": "Write", "tool_input": {"file_path": "src/billing/a.py"}}
    assert RULE in context("PreToolUse", session_id="two", **cursor)
    write(".cursor/hooks.json", '{"command": "decisis hook --agent cursor"}')
    assert hook("PreToolUse", "claude-code", session_id="three", **cursor) == {}
    assert RULE in hook("postToolUse", "cursor", session_id="three", **cursor)["additional_context"]


def test_a_conversation_starts_with_what_waits(offline):
    entry = add(offline, "The shop never calls the ledger.")
    assert hook("SessionStart", source="startup") == {}
    _, _, question = conflict(offline)
    offline.observe(write("graph.jsonl", '{"from": "shop", "to": "ledger", "kind": "calls"}'), source="live")
    [finding] = offline.guard(entry.id, no_call=("shop", "ledger")).findings
    told = context("SessionStart", source="compact")
    assert "1 open question, 1 open finding" in told and question.id[:6] in told and finding.summary in told
    assert "contested" in prompt("Raise the limit on exports to 50 MB")
    offline.acknowledge(finding.id, "For now")
    assert "finding" not in context("SessionStart", source="startup")


def test_the_end_of_a_turn_proposes_corrections_once(offline):
    add(offline, RULE)
    said = {
        "type": "user",
        "message": {"role": "user", "content": "From now on, always use pnpm for installs."},
    }
    path = write("talk.jsonl", json.dumps(said) + "\n")
    assert hook("Stop", "claude-code", transcript_path=str(path)).keys() == {"systemMessage"}
    assert hook("SessionEnd", transcript_path=str(path)) == hook("Stop", transcript_path=None) == {}
    item = {"type": "UserMessage", "content": [{"type": "text", "text": "Never commit generated files."}]}
    said = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    write(path, path.read_text() + json.dumps(said) + "\n")
    hook("Stop", "codex", transcript_path=str(path))
    assert [each.agent for each in offline.proposals()] == ["claude-code", "codex"]


def test_a_small_change_is_followed_and_a_large_one_is_not_rebuilt(offline, project):
    offline.ingest(adr("docs/adr/0001-invoices.md", "Invoice rounding", RULE))
    adr("docs/adr/0001-invoices.md", "Invoice rounding", RULE.replace("2", "4"))
    assert "4 decimal places" in prompt("Change how invoice totals are rounded")
    offline.close()
    (project / ".decisis/local/index.sqlite").unlink()
    assert "could not consult" in prompt("Change how invoice totals are rounded")
    assert not (project / ".decisis/local/index.sqlite").exists()


def test_hook_cost_unrelated_edits_load_nothing_heavy_and_a_lock_is_reported(offline, project, uncovered):
    offline.ingest(
        jsonl("all.jsonl", [f"Rule {n} holds." for n in range(1000)], paths=["api/**"]), check=False
    )
    offline.close()
    assert not any(edit(f"web/page{number}.ts") for number in range(50))
    script = (
        "from decisis.agents.hooks import running; running.DEADLINE = 120; "
        "from decisis.__main__ import main; main()"
    )
    for given in (event("UserPromptSubmit", prompt="Which rule holds?"), event("SessionStart")):
        done = subprocess.run(
            [COMMAND[0], "-X", "importtime", "-c", script, "hook"], input=given, capture_output=True
        )
        loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
        assert "sqlite3" in loaded and not loaded & {"click", "numpy", "msgspec", "dataclasses"}
    with closing(sqlite3.connect(project / ".decisis/local/index.sqlite")) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        reply = hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "api/a.py"})
    assert "locked" in reply["systemMessage"] and "permissionDecision" not in reply["hookSpecificOutput"]


def test_a_hook_gives_up_on_a_writer_that_holds_the_ledger(offline, monkeypatch):
    add(offline, RULE)
    release = threading.Event()
    monkeypatch.setattr(running, "DEADLINE", 0.05)
    monkeypatch.setattr(running, "_respond", lambda *_: release.wait(60))
    assert "busy or locked" in prompt("Anything")
    release.set()


@pytest.mark.parametrize(
    "given", [b"", b"not json", b"[]", b"\xff", b'{"hook_event_name": "Other"}', b"[" * 99_999], ids=range(6)
)
def test_a_hook_exits_0_and_prints_nothing_whatever_it_is_given(given):
    done = subprocess.run([*COMMAND, "hook", "--nonsense"], input=given, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"") and b"Traceback" not in done.stderr


def test_no_litter(cli, project):
    def files():
        return {path.relative_to(project).as_posix() for path in project.rglob("*") if path.is_file()}

    assert prompt("Anything") == "" and not files()
    cli("setup", "claude-code")
    cli("add", RULE, "--path", "**")
    for path in [*(f"src/part{number}/main.py" for number in range(10)), ".git/config", "../outside.py"]:
        assert bool(edit(path, session_id=f"../{path}")) == path.startswith("src")
    outside = {each for each in files() if not each.startswith(".decisis/")}
    assert outside == {".mcp.json", ".claude/settings.json", ".claude/skills/decisis/SKILL.md"}


def test_a_running_server_lends_its_model(ledger, models):
    add(ledger, "Customers can get their money back for 30 days.")
    asked = "Shorten the refund period"
    assert prompt(asked) == ""
    with (
        closing(Pool(locate(), Notices(), models=models)) as pool,
        closing(RelayServer(locate(), Briefer(pool).answer)),
    ):
        assert "money back" in prompt(asked)


def test_a_prompt_is_not_sent_to_a_program_that_took_a_dead_servers_port(offline, project):
    add(offline, RULE)
    with closing(RelayServer(locate(), lambda _: None)):
        [address_file] = (project / ".decisis/local/servers").rglob("*.json")
        fields = json.loads(address_file.read_text())
    heard = []

    def impostor():
        with stranger.accept()[0] as connection:
            connection.sendall(b"hello\n")
            heard.append(connection.recv(100))

    with socket.create_server(("127.0.0.1", 0)) as stranger:
        address_file.write_text(json.dumps(fields | {"port": stranger.getsockname()[1]}))
        (thread := threading.Thread(target=impostor)).start()
        assert RULE in prompt("Change how invoice totals are rounded")
        thread.join()
    assert heard == [b""] and not address_file.exists()
