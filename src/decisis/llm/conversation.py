"""The turns of a conversation in which a model may call tools."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class ToolSpec(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str


class Reply(NamedTuple):
    """Tokens are spent even on a reply that has a `fault`."""

    text: str
    fault: str | None
    input_tokens: int
    output_tokens: int
    calls: tuple[ToolCall, ...] = ()


class Results(NamedTuple):
    """What the tools gave, for each call of the reply before."""

    texts: Sequence[tuple[ToolCall, str]]


class Conversation(NamedTuple):
    """A text is the user's turn. Without `may_call`, the tools are listed but the model must answer."""

    turns: Sequence[str | Reply | Results]
    system: str = ""
    tools: Sequence[ToolSpec] = ()
    may_call: bool = True
