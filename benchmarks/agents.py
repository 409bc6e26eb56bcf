"""Time the hooks and the MCP handshake at 10,000 entries, as ratios: python -m benchmarks.agents"""

import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import decisis
from benchmarks.timing import load, report, sentences, timed
from decisis import Ledger

PROGRAM = str(Path(sys.executable).with_name("decisis"))
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


def beside(ours, theirs, runs: int) -> tuple[float, float]:
    """Return the median seconds of each. They run in turns, so that both meet the same load."""
    times = [(ours(), timed(theirs)) for _ in range(runs)]
    return tuple(statistics.median(each) for each in zip(*times, strict=True))


def python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True)


def hook(work: str, expected: bytes, **event: object) -> None:
    def run() -> None:
        given = json.dumps({"session_id": os.urandom(8).hex(), **event}).encode()
        reply = subprocess.run([PROGRAM, "hook"], input=given, capture_output=True, check=True).stdout
        assert expected in reply and b"could not" not in reply, reply

    report(work, *beside(lambda: timed(run), lambda: python("pass"), 25), "bare Python", "10 times as long")


@contextmanager
def server():
    """Run an MCP server for the length of the block, and yield the seconds until its tool list arrived."""
    started = time.perf_counter()
    with subprocess.Popen(
        [PROGRAM, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for message in (
            {"id": 1, "method": "initialize", "params": HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            assert "id" not in message or "result" in json.loads(process.stdout.readline())
        yield time.perf_counter() - started
        process.terminate()


def tool_list() -> float:
    with server() as seconds:
        return seconds


def main() -> None:
    texts, _ = sentences(random.Random(0))
    compileall.compile_dir(Path(decisis.__file__).parent, quiet=1)  # As pip does.
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with Ledger.open() as ledger:
            load(ledger, texts[:10_000], Path(scratch))
            ledger.add("Invoice totals are rounded to 2 decimal places.", paths=["src/billing"])
        said = {"type": "user", "message": {"role": "user", "content": "Why does this test fail?"}}
        Path("talk.jsonl").write_text(json.dumps(said) + "\n")
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Change how invoice totals are rounded"}
        edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/billing/tax.py"}}
        hook("Start", b"", hook_event_name="SessionStart")
        hook("Prompt, cold", b"2 decimal", **prompt)
        hook("Edit", b"2 decimal", hook_event_name="PreToolUse", **edit)
        hook("End of a turn", b"", hook_event_name="Stop", transcript_path="talk.jsonl")
        with server():
            time.sleep(5)
            hook("Prompt, warm", b"2 decimal", **prompt)
        times = beside(tool_list, lambda: python("import os, mcp.server.lowlevel; os._exit(0)"), 9)
        report("Tool list", *times, "importing the SDK", "1.3 times as long")


if __name__ == "__main__":
    main()
