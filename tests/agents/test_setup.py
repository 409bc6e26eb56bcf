import json
import tomllib
from pathlib import Path

import pytest
from helpers import write

from decisis.agents.setup import AGENTS

THEIRS = {
    ".mcp.json": {"mcpServers": {"other": {"command": "other"}}},
    ".cursor/mcp.json": {"mcpServers": {"other": {"command": "other"}}},
    ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "lint"}]}},
    ".codex/hooks.json": {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lint"}]}]}},
    ".claude/settings.json": {"model": "größer", "hooks": {"Stop": [{"hooks": [{"command": "lint"}]}]}},
}


def contents(project):
    files = (path for path in project.rglob("*") if path.is_file() and ".decisis" not in path.parts)
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("agent", AGENTS)
def test_setup_shows_its_change_keeps_the_rest_repeats_and_comes_out_whole(cli, project, agent):
    for name, settings in THEIRS.items():
        text = json.dumps(settings, indent=4, ensure_ascii=False) + "\n"
        write(name, "").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    write(".codex/config.toml", '# Ours\nmodel = "large"\n\n[mcp_servers.other]\ncommand = "other"  # Kept\n')
    before = contents(project)
    assert "+" in cli("setup", agent, "--dry-run").out and contents(project) == before
    first = cli("setup", agent)
    after = contents(project)
    assert first.code == 0 and f"hook --agent {agent}" in first.out and "models --download" in first.err
    assert "already set up" in cli("setup", agent).out and contents(project) == after
    assert cli("setup", agent, "--remove").code == 0 and contents(project) == before


@pytest.mark.parametrize("agent", AGENTS)
def test_removal_from_a_clean_project_leaves_only_the_ledger(cli, project, agent):
    cli("setup", agent)
    text = Path(AGENTS[agent].servers_file).read_text()
    servers = (tomllib if agent == "codex" else json).loads(text)[AGENTS[agent].servers_key]
    assert "mcp" in servers["decisis"]["args"]
    cli("setup", agent, "--remove")
    assert {path.name for path in project.iterdir()} == {".git", ".decisis"}


@pytest.mark.parametrize("text", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_understood_stop_everything(cli, project, text):
    write(".claude/settings.json", text)
    result = cli("setup", "claude-code")
    assert result.code == 2 and ".claude/settings.json" in result.err and len(contents(project)) == 1


def test_doctor_names_each_fault_and_its_remedy(cli, project, monkeypatch):
    cli("setup", "claude-code")
    cli("add", "Services log in JSON.")
    write(".decisis/journal/broken.json", "{")
    (project / ".mcp.json").unlink()
    monkeypatch.setenv("DECISIS_LLM", "nonsense")
    result = cli("doctor", "--json")
    faults = {each["part"]: each["remedy"] for each in result.json["checks"] if each["state"] == "fault"}
    assert result.code == 1 and faults.keys() == {
        "ledger",
        "search model",
        "judge's model",
        "LLM",
        "claude-code",
    }
    assert "git" in faults["ledger"] and "setup claude-code" in faults["claude-code"] and all(faults.values())


def test_doctor_is_content_with_a_sound_project(cli, installed_models):
    cli("setup", "codex")
    cli("add", "Services log in JSON.")
    result = cli("doctor")
    assert result.code == 0 and "1 entry and 0 questions" in result.out and "fault" not in result.out


def test_a_command_that_an_agent_runs_says_so(cli, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    cli("add", "Services log in JSON.")
    assert "recorded by claude-code" in cli("list").out


def test_dotted_keys_and_comments_in_toml_survive(cli):
    theirs = 'mcp_servers.a.command = "a"\nmodel = "x"\n'
    path = write(".codex/config.toml", theirs)
    cli("setup", "codex")
    assert tomllib.loads(path.read_text())["model"] == "x"
    write(path, path.read_text() + (later := "\n# Why\n[other]\nsince = 2025-01-01\n"))
    cli("setup", "codex", "--remove")
    assert path.read_text() == theirs + later
    write(path, 'mcp_servers = {a = {command = "a"}}')
    assert "cannot be changed safely" in cli("setup", "codex").err


def test_hooks_and_entries_that_the_user_has_shaped_are_kept(cli):
    lines = {"Stop": "./lint.sh && decisis hook", "SessionStart": "env decisis hook --ledger x"}
    hooks = {event: [{"hooks": [{"command": line}]}] for event, line in lines.items()}
    path = write(".claude/settings.json", json.dumps({"hooks": hooks}))
    server = write(
        ".mcp.json", entry := '{"mcpServers": {"decisis": {"command": "env", "args": ["decisis"]}}}'
    )
    cli("setup", "claude-code")
    assert json.loads(path.read_text())["hooks"].items() >= hooks.items() and server.read_text() == entry
    cli("setup", "claude-code", "--remove")
    assert json.loads(path.read_text())["hooks"] == {"Stop": hooks["Stop"]}
