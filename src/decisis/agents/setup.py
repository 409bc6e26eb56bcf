"""Plans the edits that give a coding agent an MCP entry, hooks and a skill, or take them away."""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from decisis.agents.settings_file import FileEdit, Table, edited, parsed, read, with_entry

_OUR_HOOK = re.compile(r"""decisis(?:\.exe)?["']?(?: --ledger[ =]\S+)? hook\b""")
_TIMEOUT = 10


@dataclass(frozen=True)
class Agent:
    """Where one coding agent keeps its settings, and what decisis adds to them.

    `events` maps each hook event to the pattern of tools that it is for, or to None for all. `next_step`
    tells the user what is left to do by hand.
    """

    servers_file: str
    hooks_file: str
    skill_file: str
    events: dict[str, str | None]
    next_step: str
    servers_key: str = "mcpServers"
    arguments: tuple[str, ...] = ()
    server_extras: dict[str, Any] = field(default_factory=dict)


AGENTS = {
    "claude-code": Agent(
        ".mcp.json",
        ".claude/settings.json",
        ".claude/skills/decisis/SKILL.md",
        {
            "SessionStart": None,
            "UserPromptSubmit": None,
            "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit",
            "PostToolUse": "Read",
            "Stop": None,
            "SessionEnd": None,
        },
        "Start Claude Code in this project, and approve the decisis server when it asks.",
    ),
    "cursor": Agent(
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        ".cursor/skills/decisis/SKILL.md",
        {"sessionStart": None, "postToolUse": "Read|Write|Delete", "stop": None},
        "Turn the decisis server on in Cursor's MCP settings.",
        arguments=("--project", "${workspaceFolder}"),
    ),
    "codex": Agent(
        ".codex/config.toml",
        ".codex/hooks.json",
        ".agents/skills/decisis/SKILL.md",
        {
            "SessionStart": None,
            "UserPromptSubmit": None,
            "PreToolUse": "apply_patch",
            "PostToolUse": "Bash",
            "Stop": None,
        },
        "Start Codex, trust this project, and trust the new hooks in /hooks.",
        servers_key="mcp_servers",
        # Codex passes a server only the variables that it names, and gives a tool a minute.
        server_extras={
            "env_vars": ["DECISIS_LEDGER", "DECISIS_MODELS", "DECISIS_CACHE", "DECISIS_GUIDED_MODE"],
            "tool_timeout_sec": 600,
        },
    ),
}


def command() -> list[str]:
    """Return the command line that starts decisis.

    It is the plain name if the path has it, since the settings are shared with the team.
    """
    if shutil.which("decisis"):
        return ["decisis"]
    beside = shutil.which("decisis", path=os.path.dirname(sys.executable))  # noqa: PTH120
    return [beside] if beside else [sys.executable, "-m", "decisis"]


def plan(name: str, root: Path, *, remove: bool = False) -> list[FileEdit]:
    """Return the edits still needed to set an agent up, or to remove decisis from it.

    Nothing is written. Raises InputError for a file that cannot be understood.
    """
    agent, argv = AGENTS[name], None if remove else command()
    skill = None if remove else Path(__file__).with_name("skill.md").read_text("utf-8")
    edits = [
        _server_edit(agent, argv, root),
        edited(root, agent.hooks_file, partial(_set_hooks, name, argv)),
        FileEdit(root / agent.skill_file, agent.skill_file, read(root, agent.skill_file), skill),
    ]
    return [edit for edit in edits if edit.before != edit.after]


def configured(name: str, root: Path) -> tuple[str | None, set[str]]:
    """Return the program that the agent's MCP entry starts, if any, and the events that have our hook."""
    agent = AGENTS[name]
    servers, hooks = (parsed(read(root, ref), ref) for ref in (agent.servers_file, agent.hooks_file))
    program = _as_table(_as_table(servers.get(agent.servers_key)).get("decisis")).get("command")
    events = {event for event, groups in _as_table(hooks.get("hooks")).items() if _our_commands(groups)}
    return program and str(program), events


def _as_table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _server_edit(agent: Agent, argv: list[str] | None, root: Path) -> FileEdit:
    """Return the edit to the MCP entry. With no `argv`, it removes the entry.

    An entry whose program exists is kept, since the user may have given it a wrapper, arguments or variables.
    """
    ref, key = agent.servers_file, agent.servers_key
    before = read(root, ref)
    old = _as_table(_as_table(parsed(before, ref).get(key)).get("decisis"))
    if argv and shutil.which(str(old.get("command"))):
        return FileEdit(root / ref, ref, before, before)
    entry = None
    if argv:
        entry = old | {"command": argv[0], "args": [*argv[1:], "mcp", *agent.arguments]}
        entry |= {name: value for name, value in agent.server_extras.items() if name not in old}
    return with_entry(root, ref, key, entry)


def _set_hooks(name: str, argv: list[str] | None, settings: Table) -> None:
    """Add our hooks to the settings, keeping any of ours that work. With no `argv`, remove them."""
    hooks, events, changed = settings.get("hooks", {}), AGENTS[name].events if argv else {}, False
    for event in dict.fromkeys([*hooks, *events]):
        old = hooks.get(event, [])
        if argv and any(shutil.which(_program(each)) or _is_chain(each) for each in _our_commands(old)):
            continue
        groups = _without_ours(old) + (
            [_hook_group(name, argv, events[event])] if argv and event in events else []
        )
        if groups != old:
            changed, hooks[event] = True, groups
            if not groups:
                del hooks[event]
    if hooks and changed:
        if name == "cursor":
            settings.setdefault("version", 1)
        settings["hooks"] = hooks
    elif changed:
        del settings["hooks"]
        if settings.keys() == {"version"}:
            settings.clear()


def _hook_group(name: str, argv: list[str], tools: str | None) -> dict[str, Any]:
    """Return our hook for one event, in the form that the agent expects."""
    hook = {"command": shlex.join([*argv, "hook", "--agent", name]), "timeout": _TIMEOUT}
    matcher = {"matcher": tools} if tools else {}
    return matcher | (hook if name == "cursor" else {"hooks": [{"type": "command", **hook}]})


def _our_commands(groups: object) -> list[str]:
    """Return the command lines among an event's hooks that run `decisis hook`."""
    found = []
    for group in map(_as_table, groups if isinstance(groups, list) else ()):
        line = str(group.get("command"))
        found += [line] if _OUR_HOOK.search(line) else _our_commands(group.get("hooks"))
    return found


def _program(line: str) -> str:
    quoted = re.match(r"""(["'])(.*?)\1""", line)
    return quoted[2] if quoted else line.split()[0]


def _is_chain(line: str) -> bool:
    """Return whether the line runs other commands too. Such a hook is the user's, and is never removed."""
    return bool(re.search(r"[;&|\n]", line))


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        inner, line = _as_table(group).get("hooks"), str(_as_table(group).get("command"))
        if isinstance(inner, list) and (left := _without_ours(inner)) != inner:
            kept += [group | {"hooks": left}] if left else []
        elif not _OUR_HOOK.search(line) or _is_chain(line):
            kept.append(group)
    return kept
