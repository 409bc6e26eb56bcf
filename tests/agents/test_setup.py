import json
import re
import tomllib
from pathlib import Path

import pytest
from helpers import write

from decisis.agents import settings_file
from decisis.agents.setup import AGENTS, command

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


def test_what_is_added_to_toml_after_our_entry_survives_its_removal(cli):
    theirs = 'mcp_servers.a.command = "a"\nmodel = "x"\n'
    path = write(".codex/config.toml", theirs)
    cli("setup", "codex")
    assert tomllib.loads(path.read_text())["model"] == "x"
    write(path, path.read_text() + (later := "\n# Why\n[other]\nsince = 2025-01-01\n"))
    cli("setup", "codex", "--remove")
    assert path.read_text() == theirs + later


LAYOUTS = {
    "only a comment": "# Nothing yet\n",
    "no final line break": 'model = "x"',
    "blank lines at both ends": '\n\nmodel   =   "x"\n\n\n',
    "tables": '[mcp_servers.a]  # First\n  command = "a"\n\n# Why\n[other]\nsince = 2025-01-01\n# End\n',
    "tables out of order": '[mcp_servers.a]\ncommand = "a"\n[other]\n[mcp_servers.b]\ncommand = "b"\n',
    "an empty table": "[mcp_servers]\n",
    "keys in the table": '[mcp_servers]\na = {command = "a"}\nb.command = "b"\n\n# Why\n[other]\n',
    "dotted keys": 'mcp_servers.a.command = "a"  # First\nmodel = "x"\nmcp_servers.b.command = "b"\n',
    "an inline table": 'mcp_servers = {a = {command = "a"}}  # First\nmodel = "x"\n',
    "an inline table with spaces": 'mcp_servers = { a.command = "a", b = { command = "b" } }\n',
    "an empty inline table": "mcp_servers = {}\n",
    "our header in a string": 'notes = """\n[mcp_servers.decisis]\ncommand = "x"\n"""\n',
}


@pytest.mark.parametrize("theirs", LAYOUTS.values(), ids=LAYOUTS)
def test_toml_gains_only_our_entry_once_and_comes_back_as_it_was(cli, theirs):
    path = write(".codex/config.toml", theirs)
    assert cli("setup", "codex").code == 0
    text = path.read_text()
    settings = tomllib.loads(text)
    assert "mcp" in settings["mcp_servers"].pop("decisis")["args"]
    assert settings == {"mcp_servers": {}} | tomllib.loads(theirs)
    assert re.findall("#.*", text) == re.findall("#.*", theirs)
    assert "already set up" in cli("setup", "codex").out and path.read_text() == text
    assert cli("setup", "codex", "--remove").code == 0 and path.read_text() == theirs


STALE = {
    "a table": (
        '[mcp_servers.decisis]\ncommand = "gone"\n\n[mcp_servers.decisis.env]\nA = "1"\n# Why\n[other]\n',
        "# Why\n[other]\n",
    ),
    "tables out of order": (
        '[mcp_servers.decisis]\ncommand = "gone"\n# Why\n[other]\n\n[mcp_servers.decisis.env]\nA = "1"\n',
        "# Why\n[other]\n",
    ),
    "dotted keys": (
        'mcp_servers.decisis.command = "gone"\nmcp_servers.decisis.env.A = "1"\n# Why\nmodel = "x"\n',
        '# Why\nmodel = "x"\n',
    ),
    "dotted keys in the table": (
        '[mcp_servers]\ndecisis.command = "gone"\ndecisis.env = {A = "1"}\n# Why\na.command = "a"\n',
        '[mcp_servers]\n# Why\na.command = "a"\n',
    ),
    "an inline table": (
        '[mcp_servers]\ndecisis = {command = "gone", env = {A = "1"}}\n# Why\na = {command = "a"}\n',
        '[mcp_servers]\n# Why\na = {command = "a"}\n',
    ),
    "nested inline tables": (
        '# Why\nmcp_servers = {decisis = {command = "gone", env = {A = "1"}},a = {command = "a"}}\n',
        '# Why\nmcp_servers = {a = {command = "a"}}\n',
    ),
}


@pytest.mark.parametrize(("stale", "rest"), STALE.values(), ids=STALE)
def test_a_stale_toml_entry_is_mended_or_removed_however_it_is_written(cli, stale, rest):
    path = write(".codex/config.toml", stale)
    assert cli("setup", "codex").code == 0
    entry = tomllib.loads(path.read_text())["mcp_servers"]["decisis"]
    assert entry["command"] == command()[0] and "mcp" in entry["args"] and entry["env"] == {"A": "1"}
    assert "# Why\n" in path.read_text() and "already set up" in cli("setup", "codex").out
    write(path, stale)
    assert cli("setup", "codex", "--remove").code == 0 and path.read_text() == rest


@pytest.mark.parametrize("text", ["[mcp_servers", "mcp_servers = 1", "[[mcp_servers]]"])
def test_toml_that_cannot_be_understood_is_left_alone(cli, project, text):
    path = write(".codex/config.toml", text)
    result = cli("setup", "codex")
    assert result.code == 2 and ".codex/config.toml" in result.err
    assert path.read_text() == text and len(contents(project)) == 1


def test_an_edit_that_would_change_other_toml_settings_is_refused(cli, monkeypatch):
    path = write(".codex/config.toml", 'model = "x"\n')
    monkeypatch.setattr(settings_file, "_toml_with_entry", lambda text, *_: f"[mcp_servers.decisis]\n{text}")
    assert "cannot be changed safely" in cli("setup", "codex").err and path.read_text() == 'model = "x"\n'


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
