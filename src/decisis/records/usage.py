"""Holds the count of what one command asked of an LLM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    """The requests and tokens that one command spent on an LLM.

    `requests` counts every attempt, failed ones too. Tokens are as the server reported them.
    """

    model: str
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
