"""Model files, from a hub on the loopback interface."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from decisis.models.files import ModelFiles, Pinned, PinnedFile
from decisis.records.errors import ModelError

WEIGHTS = b"weights" * 300_000
MODEL = Pinned(
    "maker/tiny",
    "abc123",
    "MIT",
    "test model",
    (PinnedFile("onnx/m.bin", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest()),),
)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.log.append(self.path)
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(notices, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.log, server.status, server.body = notices.messages, 200, WEIGHTS
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def files(hub, project):
    return ModelFiles(project / "models", project / "cache", hub=f"http://127.0.0.1:{hub.server_port}")


def test_the_size_is_stated_first_and_the_pinned_revision_is_fetched_once(files, notices):
    for _ in range(2):
        assert (files.fetch(MODEL, notices) / "onnx/m.bin").read_bytes() == WEIGHTS
    stated, requested = notices.messages
    assert "(2 MB, MIT)" in stated and requested == "/maker/tiny/resolve/abc123/onnx/m.bin"


@pytest.mark.parametrize(
    ("status", "body"),
    [(200, WEIGHTS[:999]), (200, WEIGHTS[::-1]), (404, b"")],
    ids=["cut", "wrong", "absent"],
)
def test_a_bad_download_leaves_nothing_and_the_next_run_recovers(files, hub, notices, status, body):
    hub.status, hub.body = status, body
    with pytest.raises(ModelError):
        files.fetch(MODEL, notices)
    assert list(files.folder.rglob("m.bin*")) == []
    hub.status, hub.body = 200, WEIGHTS
    assert (files.fetch(MODEL, notices) / "onnx/m.bin").exists()


def test_a_folder_of_ones_own_is_read_without_the_network_and_checked(files, notices):
    path, offline = files.folder / "tiny/onnx/m.bin", replace(files, download=False)
    path.parent.mkdir(parents=True)
    path.write_bytes(WEIGHTS[::-1])
    with pytest.raises(ModelError, match="hash"):
        offline.fetch(MODEL, notices)
    path.write_bytes(WEIGHTS)
    assert offline.fetch(MODEL, notices) == files.folder / "tiny" and not notices.messages
