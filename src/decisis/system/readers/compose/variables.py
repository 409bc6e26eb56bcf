"""Reads Compose's `.env` files, and fills their variables into a project.

The shell's variables are not read, so that every machine gets the same graph.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from decisis.system.readers.nodes import Node

_ENTRY = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.\[\]-]+)[ \t]*[=:][ \t]*(?:'([^']*)'|"((?:\\.|[^"\\])*)"|(.*))""", re.M
)
_START = re.compile(r"\$(?:(\$)|([A-Za-z_]\w*)|\{)")
_BRACED = re.compile(r"([A-Za-z_]\w*)(?:(:?)([-?+])(.*))?", re.S)
_BRACE = re.compile("[{}]")
_MAX_DEPTH, _MAX_VALUE_CHARS = 20, 1 << 20
_MAX_TOTAL_CHARS = 16 << 20


@dataclass(slots=True)
class _ExpansionTotal:
    """The size of all expansions in a project, since a long value can be used any number of times."""

    characters: int = 0


class Variables:
    """The variables of a Compose project.

    `on_unset` is called with the name of each variable that is used with no value and no default.
    """

    def __init__(self, on_unset: Callable[[str], None], values: dict[str, Node] | None = None) -> None:
        self._on_unset, self.values = on_unset, dict(values or {})
        self._expanded = _ExpansionTotal()

    def copy(self) -> "Variables":
        """Return a copy that can load files of its own. Both count towards one limit on expansion."""
        copy = Variables(self._on_unset, self.values)
        copy._expanded = self._expanded
        return copy

    def load(self, text: str, ref: str) -> dict[str, Node]:
        """Set the variables of a `.env` file, whose values may use earlier ones, and return them."""
        found, line, position = {}, 1, 0
        for entry in _ENTRY.finditer(text):
            line, position = line + text.count("\n", position, entry.start()), entry.start()
            key, literal, quoted, bare = entry.groups()
            node = Node(literal, ref, line)
            if literal is None:
                raw = (
                    re.split(r"\s#", bare, maxsplit=1)[0].strip()
                    if quoted is None
                    else quoted.replace("\\$", "$$")
                )
                node.value = self._expand(raw, node)
            self.values[key] = found[key] = node
        return found

    def interpolated(self, node: Node) -> Node:
        """Return a copy of the tree with variables filled into its values, not its keys. Raises Broken."""
        value = node.value
        if isinstance(value, dict):
            value = {key: self.interpolated(child) for key, child in value.items()}
        elif isinstance(value, list):
            value = [self.interpolated(child) for child in value]
        elif value:
            value = self._expand(value, node)
        return Node(value, node.ref, node.line, node.tag)

    def _expand(self, text: str, node: Node, depth: int = 0) -> str:
        if depth > _MAX_DEPTH:
            raise node.broken(f"its variables are nested more than {_MAX_DEPTH} deep")
        result, position = "", 0
        while found := _START.search(text, position):
            result += text[position : found.start()]
            if found[1] or found[2]:
                result, position = result + (found[1] or self._value(found[2], node, depth)), found.end()
            else:
                end = _closing_brace(text, found.end(), node)
                result, position = result + self._value(text[found.end() : end], node, depth), end + 1
            if len(result) > _MAX_VALUE_CHARS:
                raise node.broken("its variables expand to more than 1 MB")
        return result + text[position:]

    def _value(self, inside: str, node: Node, depth: int) -> str:
        """Return the value of what stands inside `${...}`: a name, perhaps with `-`, `+` or `?` after it."""
        if (found := _BRACED.fullmatch(inside)) is None:
            raise node.broken("a ${...} holds no variable; write $$ for a dollar sign")
        name, colon, operator, rest = found.groups()
        value = self.values[name].text if name in self.values else None
        given = bool(value) if colon else value is not None
        if operator == "?" and not given:
            raise node.broken(f"it requires {name}; set that in .env, or in a file given with --env-file")
        if operator == ("+" if given else "-"):
            return self._expand(rest, node, depth + 1)
        if value is None and not operator:
            self._on_unset(name)
        self._expanded.characters += len(value or "")
        if self._expanded.characters > _MAX_TOTAL_CHARS:
            raise node.broken(f"its variables expand to more than {_MAX_TOTAL_CHARS >> 20} MB in all")
        return value or ""


def _closing_brace(text: str, start: int, node: Node) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    raise node.broken("a ${ is never closed")
