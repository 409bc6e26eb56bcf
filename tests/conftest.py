import json
import os
from dataclasses import dataclass

import pytest
from helpers import Clock, Notices

from decisis import Ledger, Progress
from decisis.cli import run
from decisis.config import model_files
from decisis.models.classifier import Deberta
from decisis.models.embedder import MiniLM
from decisis.models.files import EMBEDDER, ENTAILMENT

FILES = model_files()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def project(tmp_path, tmp_path_factory, monkeypatch):
    """Each test runs in a repository of its own, with no models and no way to download them."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("DECISIS_", "BICAMERAL_", "GIT_", "CLAUDE", "CURSOR_", "CODEX_"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DECISIS_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("DECISIS_OFFLINE", "1")
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def models():
    if FILES.missing(EMBEDDER) or FILES.missing(ENTAILMENT):
        pytest.skip("the models are not downloaded; run `decisis models --download`")
    return {"embedder": MiniLM(FILES, Progress()), "classifier": Deberta(FILES, Progress())}


@pytest.fixture
def installed_models(models, monkeypatch):
    """For commands and other processes, which load the real models themselves."""
    monkeypatch.setenv("DECISIS_MODELS", str(FILES.folder))


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def ledger(project, models, notices):
    with Ledger.open(project / ".decisis", clock=Clock(), progress=notices, **models) as opened:
        yield opened


@pytest.fixture
def offline(project, notices):
    """A ledger with no models."""
    with Ledger.open(project / ".decisis", clock=Clock(), progress=notices) as opened:
        yield opened


@pytest.fixture
def with_llm(models, monkeypatch):
    opened = []

    def open_ledger(server):
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        opened.append(Ledger.open(**models))
        return opened[-1]

    yield open_ledger
    for ledger in opened:
        ledger.close()


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    def call(*arguments):
        code = run([str(each) for each in arguments])
        return Result(code, *capfd.readouterr())

    return call
