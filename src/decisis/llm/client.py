"""Calls the configured LLM, within limits on the time, retries and tokens that one command can spend."""

import os
import threading
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, replace
from typing import Any

from decisis.llm.conversation import Conversation, Reply
from decisis.llm.endpoint import Endpoint, read_endpoint
from decisis.llm.errors import BusyError, LlmError, UnavailableError
from decisis.records.errors import install_extra
from decisis.records.usage import Usage
from decisis.text.display import counted
from decisis.text.secrets import mask

__all__ = ["Limits", "Llm", "LlmError"]

_Request = Callable[[Endpoint, Conversation, int], Coroutine[Any, Any, "Reply"]]


@dataclass(frozen=True)
class Limits:
    """How much may be spent on the LLM.

    `requests` and `tokens` are for one command, and the rest are for one `ask`. `first_wait` is the seconds
    before the first retry, and doubles with each further one.
    """

    requests: int = 100
    tokens: int = 200_000
    output_tokens: int = 4096
    retries: int = 2
    first_wait: float = 0.5


class Llm:
    """A client for one model, which counts its `usage` against a budget.

    Threads may share one, and then they share its budget.
    """

    def __init__(self, endpoint: Endpoint, limits: Limits | None = None) -> None:
        self.model = endpoint.model
        self.id = f"{endpoint.provider}:{endpoint.model}@{endpoint.url}"
        self.limits = limits or Limits()
        self.usage = Usage(self.model)
        self._endpoint = endpoint
        self._usage_at_renewal = self.usage
        self._outage: str | None = None
        self._lock = threading.Lock()

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Llm | None":
        """Return the client that DECISIS_LLM configures, or None if that is not set.

        It sends no request. Raises InputError for a malformed setting.
        """
        endpoint = read_endpoint(environment)
        return cls(endpoint) if endpoint else None

    def begin(self) -> None:
        """Start a command: reset the usage and the budget, and give a server that was down another chance."""
        with self._lock:
            self.usage = Usage(self.model)
        self.renew()

    def renew(self) -> None:
        """Grant a fresh budget and forget an outage, but go on counting the usage of this command."""
        with self._lock:
            self._usage_at_renewal, self._outage = self.usage, None

    def ask(self, prompt: str) -> str:
        """Return the model's whole reply to a prompt, whose secrets are masked first. Raises LlmError."""
        return self.converse(Conversation([prompt])).text

    def converse(self, conversation: Conversation) -> Reply:
        """Return the model's next turn. Secrets in the user's turns are masked first. Raises LlmError."""
        turns = [
            mask(t).encode(errors="replace").decode() if isinstance(t, str) else t for t in conversation.turns
        ]
        if self._outage:
            raise UnavailableError(self._outage)
        try:
            self._require_key()
            reply = self._with_retries(_load_request(), conversation._replace(turns=turns))
        except UnavailableError as error:
            self._outage = str(error)
            raise
        self._count_tokens(reply)
        if reply.fault:
            raise LlmError(reply.fault)
        return reply

    def _require_key(self) -> None:
        if self._endpoint.is_vendor and not self._endpoint.key:
            raise UnavailableError(
                f"there is no key for {self._endpoint.provider}", remedy="set DECISIS_LLM_KEY"
            )

    def _with_retries(self, request: _Request, prompt: Conversation) -> "Reply":
        deadline = time.monotonic() + self._endpoint.timeout
        for retry in range(self.limits.retries):
            try:
                return self._attempt(request, prompt, deadline)
            except BusyError as error:
                wait = self.limits.first_wait * 2**retry if error.wait is None else error.wait
                if time.monotonic() + wait >= deadline:
                    raise
            time.sleep(wait)
        return self._attempt(request, prompt, deadline)

    def _attempt(self, request: _Request, prompt: Conversation, deadline: float) -> "Reply":
        self._count_request()
        try:
            return _run(request(self._endpoint, prompt, self.limits.output_tokens), deadline)
        except TimeoutError:
            raise UnavailableError(f"the LLM did not answer within {self._endpoint.timeout:g} s") from None

    def _count_request(self) -> None:
        """Count one more request. Raises LlmError if the budget is spent."""
        with self._lock:
            used, before, limits = self.usage, self._usage_at_renewal, self.limits
            if used.requests - before.requests >= limits.requests:
                raise LlmError(f"this command reached its limit of {counted(limits.requests, 'LLM request')}")
            if (
                used.input_tokens + used.output_tokens - before.input_tokens - before.output_tokens
                >= limits.tokens
            ):
                raise LlmError(f"this command reached its limit of {counted(limits.tokens, 'LLM token')}")
            self.usage = replace(used, requests=used.requests + 1)

    def _count_tokens(self, reply: "Reply") -> None:
        with self._lock:
            self.usage = replace(
                self.usage,
                input_tokens=self.usage.input_tokens + reply.input_tokens,
                output_tokens=self.usage.output_tokens + reply.output_tokens,
            )


def _load_request() -> _Request:
    try:
        from decisis.llm.providers import request
    except ImportError as error:
        raise UnavailableError("the llm extra is not installed", remedy=install_extra("llm")) from error
    return request


def _run(call: Coroutine[Any, Any, "Reply"], deadline: float) -> "Reply":
    """Run a request until the deadline, on a new thread since the caller's may have an event loop.

    Raises TimeoutError.
    """
    import asyncio
    from concurrent.futures import Future

    outcome: Future[Reply] = Future()

    async def deliver() -> None:
        try:
            # A socket's timeout starts again with every byte, so only cancelling stops a trickle.
            outcome.set_result(await asyncio.wait_for(call, deadline - time.monotonic()))
        except (LlmError, TimeoutError) as error:
            outcome.set_exception(error)

    threading.Thread(target=asyncio.run, args=(deliver(),), name="decisis-llm", daemon=True).start()
    # The spare second lets the connection close. A loop that is blocked for longer is left behind.
    return outcome.result(max(0, deadline - time.monotonic()) + 1)
