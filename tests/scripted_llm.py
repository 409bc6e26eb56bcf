"""A loopback server that speaks OpenAI chat completions and Anthropic messages from a script.

with ScriptedLlm({"verdict": "conflict"}, Status(500)) as server:
    llm = Llm.from_environment(server.environment)

Each request takes the next step, and the last step repeats. A step is the reply's text, a dict to send as
JSON text, one of the classes below, or a function from the prompt to any of those.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


@dataclass(frozen=True)
class CutOff:
    """A reply that ran into the limit on output tokens."""

    text: str = '{"verdict": "rel'


@dataclass(frozen=True)
class Calls:
    """A reply that calls a tool. Arguments that are text are sent as they are."""

    tool: str
    arguments: object


class Refusal:
    """The protocol's own way to decline."""


@dataclass(frozen=True)
class Status:
    """A raw response. By default it allows a retry at once, so that no test waits."""

    code: int
    body: str = '{"error": {"type": "api_error", "message": "scripted"}}'
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


class Silence:
    """No response until the server closes."""


class Trickle:
    """A response that keeps sending spaces and never ends."""


class HangUp:
    """The connection closes without a response."""


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return _plain(content)


def _plain(content):
    return (
        content
        if isinstance(content, str)
        else "".join(_plain(p.get("text") or p["content"]) for p in content)
    )


class ScriptedLlm:
    def __init__(self, *script, provider="openai"):
        self.script, self.provider, self.requests = list(script), provider, []
        self.closing, self._lock = threading.Event(), threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.scripted, self._server.daemon_threads = self, False
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()

    @property
    def environment(self):
        url = f"{self.url}/v1" if self.provider == "openai" else self.url
        return {"DECISIS_LLM": f"{self.provider}:scripted", "DECISIS_LLM_URL": url}

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def next_step(self, request):
        with self._lock:
            self.requests.append(request)
            step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if isinstance(step, type):
            return step()
        return step(request.prompt) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, body)
        match step := self.server.scripted.next_step(request):
            case Silence():
                self.server.scripted.closing.wait()
            case Trickle():
                self._trickle()
            case HangUp():
                self.close_connection = True
            case Status():
                self._send(step)
            case _:
                reply = _message(step) if request.path.endswith("/messages") else _completion(step)
                self._send(Status(200, json.dumps(reply), {}))

    def _send(self, status):
        body = status.body.encode()
        self._start(status.code, {"Content-Length": str(len(body)), **status.headers})
        self.wfile.write(body)

    def _start(self, code, headers):
        self.send_response(code)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def _trickle(self):
        try:
            self._start(200, {})
            while not self.server.scripted.closing.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            self.close_connection = True  # The client gave up, as it should.

    def log_message(self, *_):
        """Keeps the server out of the output that tests capture."""


def _text(step):
    if isinstance(step, CutOff):
        return step.text
    if isinstance(step, Calls):
        return _text(step.arguments)
    return step if isinstance(step, str) else json.dumps(step)


def _completion(step):
    refused = isinstance(step, Refusal)
    said = {"content": None, "refusal": "I cannot help with that."} if refused else {"content": _text(step)}
    finish = "length" if isinstance(step, CutOff) else "stop"
    if isinstance(step, Calls):
        call = {"id": "call_1", "type": "function", "function": {"name": step.tool, "arguments": _text(step)}}
        said, finish = {"content": None, "tool_calls": [call]}, "tool_calls"
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [{"index": 0, "message": {"role": "assistant", **said}, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def _message(step):
    content = [] if isinstance(step, Refusal) else [{"type": "text", "text": _text(step)}]
    if isinstance(step, Calls):
        content = [{"type": "tool_use", "id": "toolu_1", "name": step.tool, "input": step.arguments}]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": content,
        "stop_reason": {CutOff: "max_tokens", Refusal: "refusal", Calls: "tool_use"}.get(
            type(step), "end_turn"
        ),
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }
