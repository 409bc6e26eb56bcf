"""Sends one request through pydantic-ai. The vendors' errors are translated here and nowhere else."""

import re
from collections.abc import Mapping
from functools import partial
from ipaddress import ip_address
from urllib.parse import urlsplit

import anthropic
import httpx2
import openai
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from decisis.llm.conversation import Conversation, Reply, Results, ToolCall
from decisis.llm.endpoint import Endpoint
from decisis.llm.errors import BusyError, LlmError, UnavailableError

_PROTOCOL_HEADERS = frozenset({"host", "accept", "content-type", "content-length", "anthropic-version"})
_VENDOR_HEADERS = frozenset({"openai-organization", "openai-project", "anthropic-beta"})
# Without a key of their own, the SDKs look for one in the environment and on disk. This one is never sent.
_PLACEHOLDER_KEY = "unused"


async def request(endpoint: Endpoint, conversation: Conversation, max_tokens: int) -> Reply:
    """Send the conversation once and return the model's reply. It sets no time limit. Raises LlmError."""
    settings = ModelSettings(max_tokens=max_tokens)
    if endpoint.provider == "openai" and not endpoint.is_vendor:
        settings["temperature"] = 0  # Local servers sample by default; the vendors' newer models refuse this.
    if not conversation.may_call:
        settings["tool_choice"] = "none"
    messages = [_message(turn, conversation.system or None) for turn in conversation.turns]
    tools = [
        ToolDefinition(name=name, description=text, parameters_json_schema=schema)
        for name, text, schema in conversation.tools
    ]
    parameters = ModelRequestParameters(function_tools=tools)
    try:
        async with http_client(endpoint) as http:
            # A direct request has no agent, so there is no banner, and no retry that is not ours.
            model = _model(endpoint, http)
            response = await model_request(
                model,
                messages,
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            )
            return _reply(response, bool(tools))
    except Exception as error:  # noqa: BLE001 - on a malformed body the SDKs fail with arbitrary types
        # The cause is cut off because it quotes the server's body, which can repeat the key.
        raise _translated(error, endpoint) from None


def _message(turn: str | Reply | Results, system: str | None) -> ModelMessage:
    if isinstance(turn, str):
        return ModelRequest.user_text_prompt(turn, instructions=system)
    if isinstance(turn, Results):
        return ModelRequest(
            [ToolReturnPart(call.name, text, call.id) for call, text in turn.texts], instructions=system
        )
    calls = [ToolCallPart(call.name, call.arguments, call.id) for call in turn.calls]
    return ModelResponse([*([TextPart(turn.text)] if turn.text else []), *calls])


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """Return an HTTP client that follows no redirect, and uses no proxy for a server on this machine."""
    return httpx2.AsyncClient(
        follow_redirects=False,
        trust_env=not _is_local(urlsplit(endpoint.url).hostname or ""),
        timeout=None,
        event_hooks={"request": [partial(_set_headers, endpoint)]},
    )


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def _set_headers(endpoint: Endpoint, outgoing: httpx2.Request) -> None:
    """Remove all but the listed headers from a request, and add the user agent and the key.

    The SDKs add headers from ever more environment variables, and those must not be sent.
    """
    allowed = _PROTOCOL_HEADERS | _VENDOR_HEADERS if endpoint.is_vendor else _PROTOCOL_HEADERS
    for name in set(outgoing.headers) - allowed:
        del outgoing.headers[name]
    outgoing.headers["user-agent"] = "decisis"
    if endpoint.key:
        outgoing.headers["authorization"] = f"Bearer {endpoint.key}"


def _model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    if endpoint.provider == "anthropic":
        messages = anthropic.AsyncAnthropic(
            base_url=endpoint.url,
            api_key=_PLACEHOLDER_KEY,
            http_client=http,
            max_retries=0,
            timeout=None,
            open_telemetry=False,
        )
        return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=messages))
    chat = openai.AsyncOpenAI(
        base_url=endpoint.url, api_key=_PLACEHOLDER_KEY, http_client=http, max_retries=0, timeout=None
    )
    # Compatible servers all know `max_tokens`, and some ignore its newer name.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=endpoint.is_vendor)
    return OpenAIChatModel(endpoint.model, provider=OpenAIProvider(openai_client=chat), profile=profile)


def _reply(response: ModelResponse, has_tools: bool) -> Reply:
    made = response.tool_calls if has_tools else []
    calls = tuple(ToolCall(each.tool_call_id, each.tool_name, each.args_as_json_str()) for each in made)
    text, fault = response.text or "", None
    if response.finish_reason == "length":
        fault = "the LLM's reply was cut off"
    elif response.finish_reason == "content_filter":
        fault = "the LLM refused to answer"
    elif calls:
        pass
    elif response.finish_reason not in ("stop", None):
        fault = "the LLM did not finish its reply"
    elif not text.strip():
        fault = "the LLM's reply was empty"
    return Reply(text, fault, response.usage.input_tokens, response.usage.output_tokens, calls)


def _translated(error: Exception, endpoint: Endpoint) -> LlmError:
    """Return the LlmError for an SDK's error, without anything from the server's body."""
    cause = error.__cause__
    # The SDK's error has the status as it was sent; pydantic-ai's may have one guessed from the body.
    if isinstance(cause, openai.APIStatusError | anthropic.APIStatusError) and cause.status_code >= 300:
        return _from_status(cause.status_code, cause.response.headers, endpoint)
    if isinstance(cause, openai.APIConnectionError | anthropic.APIConnectionError):
        return UnavailableError(f"the connection to the LLM server at {urlsplit(endpoint.url).netloc} failed")
    return UnavailableError(
        f"the LLM server gave no reply in the {endpoint.provider} protocol ({type(error).__name__})"
    )


def _from_status(status: int, headers: Mapping[str, str], endpoint: Endpoint) -> LlmError:
    if status in (408, 429) or status >= 500:
        trouble = "is limiting requests" if status == 429 else "failed"
        wait = re.fullmatch(r"[0-9]*\.?[0-9]+", headers.get("retry-after", ""))
        return BusyError(f"the LLM server {trouble} (HTTP {status})", float(wait[0]) if wait else None)
    if status in (401, 403):
        trouble = "did not accept the key" if endpoint.key else "wants a key in DECISIS_LLM_KEY"
        return UnavailableError(f"the LLM server {trouble} (HTTP {status})")
    if status == 404:
        return UnavailableError("the LLM server has no such model or path (HTTP 404)")
    if status < 400:
        return UnavailableError(f"the LLM server redirects elsewhere, which is not followed (HTTP {status})")
    # These can be about one prompt, such as one that is too long for the model.
    kind = LlmError if status in (400, 413, 422) else UnavailableError
    return kind(f"the LLM server rejected the request (HTTP {status})")
