"""Holds the turns of a conversation in which a model may call tools."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class ToolSpec(NamedTuple):
    """A tool that the model is offered, with the JSON schema of its arguments."""

    name: str
    description: str
    schema: dict[str, Any]


class ToolCall(NamedTuple):
    """The model's request to run a tool. `arguments` is JSON text, which may be malformed."""

    id: str
    name: str
    arguments: str


class Reply(NamedTuple):
    """One turn of the model.

    `fault` says why the reply is unusable, if it is. Its tokens are spent even then.
    """

    text: str
    fault: str | None
    input_tokens: int
    output_tokens: int
    calls: tuple[ToolCall, ...] = ()


class Results(NamedTuple):
    """The turn that gives the model the result of each tool call in its last reply."""

    texts: Sequence[tuple[ToolCall, str]]


class Conversation(NamedTuple):
    """All that one request sends to the model.

    A turn that is a string is the user's. Without `may_call`, the tools are listed but the model must answer.
    """

    turns: Sequence[str | Reply | Results]
    system: str = ""
    tools: Sequence[ToolSpec] = ()
    may_call: bool = True
