"""Model files, from a hub on the loopback interface."""

import hashlib
import logging
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat
from types import SimpleNamespace

import huggingface_hub
import pytest
from helpers import write
from huggingface_hub import constants

from decisis import Progress
from decisis.config import model_files
from decisis.models.files import ModelFiles, Pinned, PinnedFile
from decisis.records.errors import ModelError

WEIGHTS = b"weights" * 300_000
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
MODEL = Pinned("maker/tiny", "a" * 40, "MIT", "test model", (PinnedFile("onnx/m.bin", len(WEIGHTS), SHA256),))
URL = f"/maker/tiny/resolve/{MODEL.revision}/onnx/m.bin"


class Hub(BaseHTTPRequestHandler):
    """Answers as Hugging Face does, with its offer of the Xet backend and its warning to the anonymous."""

    def do_HEAD(self):
        self.answer(self.server.status, len(self.server.body))

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        start *= self.server.resumes
        length = len(self.server.body) - start if self.server.states_length else None
        self.answer(206 if start else self.server.status, length)
        self.wfile.write(self.server.body[start : next(self.server.cuts, None)])

    def answer(self, status, length):
        self.server.log.append(f"{self.command} {self.path}")
        self.server.headers.append(self.headers)
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.send_header("ETag", f'"{SHA256}"')
        self.send_header("X-Repo-Commit", MODEL.revision)
        self.send_header("X-Xet-Hash", SHA256)
        self.send_header("X-Xet-Refresh-Route", f"{self.server.url}/xet-token")
        self.send_header("X-HF-Warning", "unauthenticated; Please set a token.")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(notices, monkeypatch):
    """Its `log` is the list of notices too, so that it shows which came first."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    huggingface_hub.close_session()  # A session reads the proxy settings once.
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.log, server.headers, server.url = (
            notices.messages,
            [],
            f"http://127.0.0.1:{server.server_port}",
        )
        server.status, server.body, server.cuts = 200, WEIGHTS, iter(())
        server.resumes = server.states_length = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
    huggingface_hub.close_session()


@pytest.fixture
def files(hub, project):
    return ModelFiles(project / "models", project / "cache", hub=hub.url)


@pytest.fixture
def pauses(monkeypatch):
    """The library's pauses between attempts, which are recorded and not waited for."""
    seconds = []
    for module in ("huggingface_hub.file_download", "huggingface_hub.utils._http"):
        monkeypatch.setattr(f"{module}.time", SimpleNamespace(sleep=seconds.append))
    return seconds


@pytest.fixture
def python(hub, project):
    """Runs code in a new process, in which the library has its default settings and `MODEL` is defined."""

    def run(code, **variables):
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HF_", "DISABLE_TELEMETRY", "DO_NOT_TRACK", "DECISIS_OFFLINE"))
        }
        environment |= {"HF_ENDPOINT": f"{hub.url}/", "HF_HOME": "hf", "DECISIS_MODELS": "models"}
        preamble = (
            "import sys; from decisis import Progress; from decisis.config import model_files\n"
            f"from decisis.models.files import Pinned, PinnedFile; MODEL = {MODEL!r}\n"
        )
        command = [sys.executable, "-c", preamble + code]
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True)

    return run


def stored(folder):
    return sorted(
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    )


def test_the_size_is_stated_first_and_the_pinned_revision_is_fetched_once(files, notices):
    for _ in range(2):
        assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS
    stated, *requests = notices.messages
    assert "(2 MB, MIT)" in stated and requests == [f"HEAD {URL}", f"GET {URL}"]
    assert stored(files.folder) == ["tiny/onnx/m.bin"]


def test_progress_counts_the_bytes_of_all_files_together(files, notices):
    steps, size, megabyte = [], len(WEIGHTS), 1 << 20
    notices.advance = lambda *step: steps.append(step)
    files.fetch(replace(MODEL, files=(*MODEL.files, PinnedFile("other.bin", size, SHA256))), notices)
    counts = [before + received for before in (0, size) for received in (megabyte, 2 * megabyte, size)]
    assert steps == [("Downloading", done, 2 * size) for done in counts]


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, WEIGHTS[:999], "cut short 3 times, at best after 999 of 2,100,000 bytes"),
        (200, WEIGHTS[::-1], "does not match its pinned hash"),
        (200, WEIGHTS + b"!", "larger than its pinned size"),
        (404, b"", "could not be downloaded from .*404 Not Found"),
        (503, b"", "could not be downloaded from .*503 Service Unavailable"),
    ],
    ids=["short", "wrong", "long", "absent", "down"],
)
def test_a_bad_download_leaves_nothing_and_the_next_run_recovers(files, hub, notices, status, body, message):
    hub.status, hub.body = status, body
    with pytest.raises(ModelError, match=message) as raised:
        files.fetch(MODEL, notices)
    assert stored(files.folder) == [] and "\n" not in str(raised.value)
    hub.status, hub.body = 200, WEIGHTS
    assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS


def test_a_broken_connection_is_resumed_where_it_broke(files, hub, notices, pauses):
    hub.cuts = iter([1_500_000])
    assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS
    assert hub.headers[-1]["Range"] == f"bytes={1 << 20}-"


def test_a_cut_that_looks_like_the_end_of_the_file_is_tried_again(files, hub, notices):
    hub.cuts, hub.states_length = iter([1_500_000, 999]), False
    assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS


@pytest.mark.parametrize("resumes", [True, False])
def test_a_connection_that_always_breaks_is_given_up_on_and_called_cut(files, hub, notices, pauses, resumes):
    hub.cuts, hub.resumes = repeat(1_500_000), resumes
    with pytest.raises(ModelError, match="was cut short 3 times") as raised:
        files.fetch(MODEL, notices)
    assert "hash" not in str(raised.value) and len(hub.headers) < 30 and stored(files.folder) == []


@pytest.mark.parametrize("value", ["1", "TRUE", "True", "ON", "yes", "0", "FALSE", "", "maybe"])
def test_hf_hub_offline_is_read_as_the_library_reads_it(value):
    assert model_files({"HF_HUB_OFFLINE": value}).download is not constants._is_true(value)


def test_a_hub_that_cannot_be_reached_is_reported_without_a_second_attempt(files, notices, pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"could not be downloaded from {address} .*refused"):
            replace(files, hub=address).fetch(MODEL, notices)
    assert pauses == []


def test_a_hub_that_never_answers_is_given_up_on(files, notices, pauses, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(ModelError, match="timed out"):
        replace(files, hub=f"http://127.0.0.1:{mute.getsockname()[1]}").fetch(MODEL, notices)
    assert pauses == []


def test_a_damaged_file_is_replaced_and_what_a_killed_download_left_is_cleared(files, notices):
    write(files.folder / "tiny/onnx/m.bin", "x" * len(WEIGHTS))
    write(files.folder / "tiny/.download/left.incomplete", "weig")
    assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS
    assert stored(files.folder) == ["tiny/onnx/m.bin"]


def test_threads_that_need_one_model_download_it_once(files, hub):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: files.fetch(MODEL, Progress()), range(4)))
    assert hub.log == [f"HEAD {URL}", f"GET {URL}"]


def test_only_anonymous_file_requests_are_sent_though_the_library_was_imported_first(python, hub, project):
    write("hf/token", "hf_made_up")
    done = python(
        "from huggingface_hub import hf_hub_download, get_token; assert get_token() == 'hf_made_up'\n"
        "model_files().fetch(MODEL, Progress())",
        AI_AGENT="some-agent",
        HF_HUB_USER_AGENT_ORIGIN="some-company",
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert hub.log == [f"HEAD {URL}", f"GET {URL}"]
    for headers in hub.headers:
        assert headers["User-Agent"] == f"huggingface_hub/{huggingface_hub.__version__}"
        assert "hf_made_up" not in str(headers)
    assert stored(project / "hf") == ["token"]


@pytest.mark.parametrize("status", [200, 404])
def test_the_callers_own_settings_of_the_library_are_put_back(files, hub, notices, monkeypatch, status):
    theirs = {"HF_HUB_OFFLINE": True, "HF_HUB_DISABLE_TELEMETRY": False, "HF_HUB_DISABLE_XET": False}
    for name, value in theirs.items():
        monkeypatch.setattr(constants, name, value)
    hub.status = status
    try:
        files.fetch(MODEL, notices)
    except ModelError:
        assert status == 404
    assert {name: getattr(constants, name) for name in theirs} == theirs
    assert logging.getLogger("huggingface_hub").isEnabledFor(logging.ERROR)


def test_hf_hub_offline_forbids_downloads_except_by_the_models_command(python, hub, project):
    refused = python("model_files().fetch(MODEL, Progress())", HF_HUB_OFFLINE="1")
    assert "downloads are off" in refused.stderr and hub.log == []
    done = python(
        "from decisis.models import files; files.EMBEDDER = files.ENTAILMENT = MODEL\n"
        "from decisis.cli.main import run; sys.exit(run(['models', '--download']))",
        HF_HUB_OFFLINE="1",
    )
    assert done.returncode == 0, done.stderr
    assert (project / "models/tiny/onnx/m.bin").read_bytes() == WEIGHTS


def test_files_that_are_in_place_are_used_without_importing_the_library(python, hub, project):
    write("models/tiny/onnx/m.bin", WEIGHTS.decode())
    done = python("model_files().fetch(MODEL, Progress()); print('huggingface_hub' in sys.modules)")
    assert (done.stdout, done.stderr, hub.log) == ("False\n", "", [])


def test_a_folder_of_ones_own_is_read_without_the_network_and_checked(files, notices):
    path, offline = files.folder / "tiny/onnx/m.bin", replace(files, download=False)
    path.parent.mkdir(parents=True)
    path.write_bytes(WEIGHTS[::-1])
    with pytest.raises(ModelError, match="hash"):
        offline.fetch(MODEL, notices)
    path.write_bytes(WEIGHTS)
    assert offline.fetch(MODEL, notices) == files.folder / "tiny" and not notices.messages
