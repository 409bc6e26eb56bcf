"""Parses YAML and JSON into trees whose nodes know their lines.

Every scalar stays text: YAML 1.1 would read the port `2222:22` as a number in base 60, and `no` as false.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import yaml

from decisis.records.errors import InputError
from decisis.records.limits import MAX_ALIASED_NODES, MAX_YAML_DEPTH
from decisis.records.system.graph import Evidence
from decisis.text.secrets import mask

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TEMPLATE = re.compile(r"^[^#\n]*?(?<!\$)\{[{%]", re.M)
RENDER_FIRST = (
    "it is a template; render it first, as in `helm template CHART | decisis observe - --source NAME`"
)


class BrokenInput(InputError):
    """An error for input that cannot be read, which names the file and, unless it is 0, the line.

    `fault` is the message without its closing "Nothing was changed."
    """

    def __init__(self, ref: str, line: int, reason: str) -> None:
        place = f"{ref}:{line}" if line else ref
        self.fault = mask(f"Cannot read {place}: {reason}.")
        super().__init__(f"{self.fault} Nothing was changed.")


@dataclass(slots=True)
class Node:
    """A mapping, list or scalar of a document, with its file and line.

    A missing key gives an empty node, so lookups can be chained. The wrong shape raises BrokenInput.
    """

    value: "dict[str, Node] | list[Node] | str | None"
    ref: str
    line: int = 0
    tag: str = ""

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: str) -> "Node":
        found = self.pairs.get(key)
        return Node(None, self.ref, self.line) if found is None else found

    @property
    def pairs(self) -> "dict[str, Node]":
        """The node as a mapping, which is empty if the node is. Raises BrokenInput for another shape."""
        if self.value and not isinstance(self.value, dict):
            raise self.broken("a mapping was expected here")
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """The node as a list, which is empty if the node is. Raises BrokenInput for another shape."""
        if self.value and not isinstance(self.value, list):
            raise self.broken("a list was expected here")
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        """The node as a string, which is empty for null. Raises BrokenInput for a mapping or a list."""
        if isinstance(self.value, dict | list):
            raise self.broken("a single value was expected here")
        return self.value or ""

    @property
    def texts(self) -> list[str]:
        """The node as a list of strings. A single value counts as a list of one."""
        return [self.value] if isinstance(self.value, str) else [each.text for each in self.items]

    @property
    def flag(self) -> bool | None:
        """Whether the node says `true`, `yes` or `on`, or None if it is null or missing."""
        return None if self.value is None else self.text.lower() in ("true", "yes", "on")

    def walk(self) -> "Iterator[Node]":
        """Yield this node and every node below it."""
        yield self
        if isinstance(self.value, dict | list):
            for child in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from child.walk()

    def evidence(self, says: str) -> Evidence:
        """Return evidence that points at the node's line, described by `says`."""
        return Evidence(self.ref, self.line, says=says)

    def broken(self, reason: str) -> BrokenInput:
        """Return an error that points at the node's line, for the caller to raise."""
        return BrokenInput(self.ref, self.line, reason)


def parse(text: str, ref: str) -> list[Node]:
    """Return the documents of a YAML or JSON text, without the empty ones. Raises BrokenInput."""
    like_json = text.lstrip().startswith(("{", "["))
    try:
        # Tabs may indent JSON but not YAML, and no JSON string holds a raw one.
        return list(
            _Builder(ref).documents(yaml.parse(text.replace("\t", " ") if like_json else text, _LOADER))
        )
    except yaml.YAMLError as error:
        if like_json and (found := _plain_json(text, ref)):
            return [found]
        if template := _TEMPLATE.search(text):
            raise BrokenInput(ref, text.count("\n", 0, template.start()) + 1, RENDER_FIRST) from error
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a bad character")
        raise BrokenInput(ref, mark.line + 1 if mark else 0, f"it is not valid YAML ({problem})") from error


def _plain_json(text: str, ref: str) -> Node | None:
    """Parse JSON that the YAML parser rejects, such as an escaped emoji, or return None.

    The nodes have no line numbers.
    """
    try:
        again = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace").decode()
        [root] = _Builder(ref).documents(yaml.parse(again, _LOADER))
    except (ValueError, RecursionError, yaml.YAMLError):
        return None
    for node in root.walk():
        node.line = 0
    return root


@dataclass(slots=True)
class _Subtree:
    """A node under construction, with the number of nodes and of levels that it would expand to."""

    node: Node
    anchor: str | None
    size: int = 1
    height: int = 1
    key: Node | None = None
    """In a mapping, the key that waits for its value."""
    merged: list[Node] = field(default_factory=list)
    """The mappings that `<<` merges into it."""


class _Builder:
    """A builder of nodes from the YAML parser's events.

    It does not recurse, and it counts what aliases would expand to without expanding them.
    """

    def __init__(self, ref: str) -> None:
        self._ref = ref
        self._stack: list[_Subtree] = []
        self._anchors: dict[str, _Subtree] = {}
        self._aliased = 0

    def documents(self, events: Iterable[yaml.Event]) -> Iterator[Node]:
        """Yield the root of each document that is not empty. Raises BrokenInput."""
        for event in events:
            if (done := self._completed(event)) is None:
                continue
            if len(self._stack) + done.height > MAX_YAML_DEPTH + 1:
                raise done.node.broken(f"it is nested more than {MAX_YAML_DEPTH} deep")
            if self._stack:
                self._attach(self._stack[-1], done)
            elif done.node:
                yield done.node

    def _completed(self, event: yaml.Event) -> _Subtree | None:
        """Take in one event, and return the subtree that it completes, if it completes one."""
        line = event.start_mark.line + 1 if event.start_mark else 0
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
            return self._anchored(_Subtree(Node(value, self._ref, line, event.tag or ""), event.anchor))
        if isinstance(event, yaml.CollectionStartEvent):
            if len(self._stack) >= MAX_YAML_DEPTH:
                raise BrokenInput(self._ref, line, f"it is nested more than {MAX_YAML_DEPTH} deep")
            empty = Node(
                {} if isinstance(event, yaml.MappingStartEvent) else [], self._ref, line, event.tag or ""
            )
            self._stack.append(_Subtree(empty, event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self._stack.pop()
            if done.merged:
                sources = (*reversed(done.merged), done.node)
                done.node.value = {key: node for source in sources for key, node in source.pairs.items()}
            return self._anchored(done)
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line)
        return None

    def _anchored(self, done: _Subtree) -> _Subtree:
        if done.anchor:
            self._anchors[done.anchor] = done
        return done

    def _alias(self, anchor: str, line: int) -> _Subtree:
        if (found := self._anchors.get(anchor)) is None:
            raise BrokenInput(self._ref, line, "an alias has no anchor before it")
        self._aliased += found.size + (
            len(found.node.value) // 100 if isinstance(found.node.value, str) else 0
        )
        if self._aliased > MAX_ALIASED_NODES:
            raise BrokenInput(
                self._ref, line, f"its aliases expand to more than {MAX_ALIASED_NODES:,} values"
            )
        return found

    def _attach(self, parent: _Subtree, child: _Subtree) -> None:
        parent.size += child.size
        parent.height = max(parent.height, child.height + 1)
        node, siblings = child.node, parent.node.value
        if isinstance(siblings, list):
            siblings.append(node)
        elif parent.key is None:
            if isinstance(node.value, dict | list):
                raise node.broken(
                    RENDER_FIRST if isinstance(node.value, dict) else "a list stands where a key should"
                )
            parent.key = node
        elif isinstance(siblings, dict):
            key, parent.key = parent.key.text, None
            if key == "<<":
                parent.merged += node.value if isinstance(node.value, list) else [node]
            else:
                siblings[key] = node
