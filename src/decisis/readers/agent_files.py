"""Knows where coding agents keep their rules."""

import posixpath
import re

from decisis.readers.file_names import markup_of, parse_name

_NAMES = (
    "agents.md", "agent.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md",
    ".goosehints", ".roorules", ".clinerules",
)  # fmt: skip
_ENDINGS = (".windsurfrules", "copilot-instructions.md", ".instructions.md")
_RULES_IN = {
    ".agent": "rules/",
    ".agents": "rules/",
    ".ai": r"rules/|(?i:rules|guidelines)\.",
    ".aiassistant": "rules/",
    ".amazonq": "rules/",
    ".augment": "rules/",
    ".claude": "rules/",
    ".clinerules": "(?!workflows/|hooks/|skills/)",
    ".continue": "rules/",
    ".cursor": "rules/",
    ".gemini": r"styleguide\.",
    ".github": "instructions/(?!README)",
    ".junie": r"guidelines\.",
    ".kilocode": r"rules[\w-]*/",
    ".kiro": "steering/",
    ".roo": r"rules[\w-]*/",
    ".specify": r"memory/constitution\.",
    ".trae": "rules/",
    ".windsurf": "rules/",
}
"""Each tool's folder, with a pattern for how the paths of the rules in it begin."""
TOOL_FOLDERS = frozenset(_RULES_IN)
NOT_THE_TEAMS = frozenset({"worktrees", "skills", "plugins", "templates"})
"""Folders inside a tool's folder that hold other branches, or what the team has only installed."""

_RULES = re.compile(
    r"(?:^|/)(?:memory/constitution\.md$|"
    + "|".join(f"{re.escape(folder)}/{rules}" for folder, rules in _RULES_IN.items())
    + ")"
)
_IN_TOOL_FOLDER = re.compile(rf"(?:^|/)(?:memory$|(?:{'|'.join(map(re.escape, _RULES_IN))})(?:/.*)?$)")


def is_agent_file(ref: str) -> bool:
    """Return whether a path names a file of rules for coding agents, such as AGENTS.md."""
    file = posixpath.basename(ref)
    if file.lower() in _NAMES or file.lower().endswith((".mdc", ".cursorrules")):
        return True
    if _RULES.search(ref) and (markup_of(file) == "markdown" or file.endswith(".txt")):
        return True
    # `0012-adopt-AGENTS.md` is a record about agent files.
    name = parse_name(file)
    ends_so = file.lower().endswith(_ENDINGS) or file.endswith(("AGENTS.md", "CLAUDE.md"))
    return ends_so and name.number is None and name.day is None


def governed_folder(ref: str) -> str:
    """Return the folder that an agent file's rules apply to, which is empty for the whole project."""
    folder = _IN_TOOL_FOLDER.sub("", posixpath.dirname(ref))
    return "" if folder.startswith(("/", "../")) else folder
