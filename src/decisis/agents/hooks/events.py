"""Parses a hook event from Claude Code, Codex or Cursor, and formats the reply that it understands."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from decisis.records.errors import InputError

_EDITS = {"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "StrReplace", "Delete"}
_PATH_KEYS = ("file_path", "notebook_path", "path", "target_file")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)

Kind = Literal["start", "prompt", "edit", "end"]


class Event(NamedTuple):
    """One hook event, in the same form for every agent. `kind` is None for an event that decisis ignores."""

    name: str
    kind: Kind | None
    conversation: str
    folder: Path
    prompt: str
    paths: list[Path]
    transcript: str
    from_cursor: bool
    resumed: bool

    def reply(self, context: str, notice: str = "") -> str:
        """Return the JSON that gives `context` to the agent and `notice` to the user, or "" for no reply.

        Context is left out at the end of a turn, where it would make the agent go on.
        """
        context = "" if self.kind == "end" else context
        if self.name[:1].islower():  # Cursor's own events
            return json.dumps({"additional_context": context}) if context else ""
        reply: dict[str, object] = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": self.name, "additionalContext": context}
        return json.dumps(reply) if reply else ""


def parse(given: bytes) -> Event:
    """Return the event that an agent wrote to a hook's input. Raises InputError."""
    try:
        fields = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise InputError("Its input is not JSON.") from error
    if not isinstance(fields, dict) or not (name := _text(fields, "hook_event_name")):
        raise InputError("Its input has no hook_event_name.")
    roots = fields.get("workspace_roots")
    paths = _paths(tool := _text(fields, "tool_name"), fields.get("tool_input"))
    folders = [Path(str(each)) for each in roots] if isinstance(roots, list) and roots else [Path()]
    holder = next((each for each in folders if paths and Path(paths[0]).is_relative_to(each)), folders[0])
    folder = Path(_text(fields, "cwd") or holder).absolute()
    found = [folder / path for path in paths]
    # A subagent has a context of its own, which has seen nothing that its parent was told.
    conversation = _text(fields, "session_id", "conversation_id") + _text(fields, "agent_id")
    return Event(
        name,
        _kind(name, tool),
        conversation,
        folder,
        _text(fields, "prompt"),
        [path for path in found if tool != "Bash" or os.path.isfile(path)],  # noqa: PTH113 (it never raises)
        _text(fields, "transcript_path"),
        from_cursor="cursor_version" in fields,
        resumed=fields.get("source") == "resume",
    )


def _kind(name: str, tool: str) -> Kind | None:
    match name:
        case "SessionStart" | "sessionStart":
            return "start"
        case "UserPromptSubmit":
            return "prompt"
        case "PreToolUse" if tool in _EDITS:
            return "edit"
        # Context for an edit reaches the agent only with the edit's result. Agents read a file before they
        # edit it, so context for the read arrives in time.
        case "PostToolUse" | "postToolUse" if tool in ("Read", "Bash", *_EDITS):
            return "edit"
        case "Stop" | "SessionEnd" | "stop" | "sessionEnd":
            return "end"
    return None


def _paths(tool: str, arguments: object) -> list[str]:
    """Return the paths that a tool's arguments name. For a shell command, each word may be one."""
    if not isinstance(arguments, dict):
        return []
    named, command = _text(arguments, *_PATH_KEYS), _text(arguments, "command", "patch", "input")
    # Codex reads files through the shell.
    words = re.findall(r"[^\s;|&<>()\"']+", command[:2000]) if tool == "Bash" else _PATCHED.findall(command)
    found = [named] if named else list(dict.fromkeys(words))
    return [path for path in found[:100] if "\0" not in path]


def _text(fields: dict[str, Any], *keys: str) -> str:
    """Return the first of the fields that is a string, or ""."""
    found = next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")
    return found.encode(errors="replace").decode()
