"""A hook event of Claude Code, Codex or Cursor, and the reply that its sender understands."""

import json
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from decisis.records.errors import InputError

_EDITS = {"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "StrReplace", "Delete"}
_PATH_KEYS = ("file_path", "notebook_path", "path", "target_file")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)

Kind = Literal["start", "prompt", "edit", "end"]


class Event(NamedTuple):
    """`kind` is None for an event that is no concern of ours."""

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
        """`context` is for the agent and `notice` for the user. Context at the end would prolong the turn."""
        context = "" if self.kind == "end" else context
        if self.name[:1].islower():  # Cursor's own events
            return json.dumps({"additional_context": context}) if context else ""
        reply: dict[str, object] = {"systemMessage": notice} if notice else {}
        if context:
            reply["hookSpecificOutput"] = {"hookEventName": self.name, "additionalContext": context}
        return json.dumps(reply) if reply else ""


def parse(given: bytes) -> Event:
    try:
        fields = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise InputError("Its input is not JSON.") from error
    if not isinstance(fields, dict) or not (name := _text(fields, "hook_event_name")):
        raise InputError("Its input has no hook_event_name.")
    roots = fields.get("workspace_roots")
    folder = Path(
        _text(fields, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else ".")
    ).absolute()
    # A subagent has a context of its own, which has seen nothing that its parent was told.
    conversation = _text(fields, "session_id", "conversation_id") + _text(fields, "agent_id")
    return Event(
        name,
        _kind(name, _text(fields, "tool_name")),
        conversation,
        folder,
        _text(fields, "prompt"),
        [folder / path for path in _paths(fields.get("tool_input"))],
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
        # What is added to an edit arrives with its result. Agents read a file first, and that is in time.
        case "PostToolUse" | "postToolUse" if tool == "Read" or tool in _EDITS:
            return "edit"
        case "Stop" | "SessionEnd" | "stop" | "sessionEnd":
            return "end"
    return None


def _paths(arguments: object) -> list[str]:
    if not isinstance(arguments, dict):
        return []
    named = _text(arguments, *_PATH_KEYS)
    found = [named] if named else _PATCHED.findall(_text(arguments, "command", "patch", "input"))
    return [path for path in found[:100] if "\0" not in path]


def _text(fields: dict[str, Any], *keys: str) -> str:
    found = next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")
    return found.encode(errors="replace").decode()
