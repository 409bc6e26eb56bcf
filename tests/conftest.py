import json
import os
import shutil
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import postgres
import pytest
from helpers import Clock, Notices, commit, git, write
from scripted_judge import ScriptedJudge

from decisis import Ledger, Progress
from decisis.cli.main import run
from decisis.config import model_files
from decisis.models.files import EMBEDDER, ENTAILMENT
from decisis.models.loader import load_models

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


@pytest.fixture
def repository(project, monkeypatch):
    """A real git repository, with a first commit on main."""
    for name in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{name}_NAME", "test")
        monkeypatch.setenv(f"GIT_{name}_EMAIL", "test@example.test")
    git("init", "-q", "-b", "main")
    write("README.md", "# Shop\n")
    commit()
    return project


@pytest.fixture(scope="session")
def real_models():
    if FILES.missing(EMBEDDER) or FILES.missing(ENTAILMENT):
        pytest.skip("the models are not downloaded; run `decisis models --download`")
    return load_models(FILES, Progress())


@pytest.fixture
def judge():
    return ScriptedJudge()


@pytest.fixture
def models(request, real_models, judge):
    """The real models, but with `judge` as the judge's in a test that is marked `scripted_judge`."""
    return (
        replace(real_models, judge=judge)
        if request.node.get_closest_marker("scripted_judge")
        else real_models
    )


@pytest.fixture
def installed_models(real_models, monkeypatch):
    """For commands and other processes, which load the real models themselves."""
    monkeypatch.setenv("DECISIS_MODELS", str(FILES.folder))
    for pattern in ("judge-*.onnx", "search-*", "verified"):  # Preparing them again takes ten seconds.
        for prepared in FILES.cache.glob(pattern):
            Path(os.environ["DECISIS_CACHE"], prepared.name).symlink_to(prepared)


@pytest.fixture
def uncovered(monkeypatch):
    """For tests of what a new process imports, since measuring its coverage imports much more."""
    for name in ("COVERAGE_PROCESS_CONFIG", "COVERAGE_PROCESS_START"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture(scope="session")
def node_modules():
    if not (folder := Path(__file__).with_name("node_modules")).is_dir() or not shutil.which("node"):
        pytest.skip("Node.js or the packages of tests/package.json are not installed")
    return folder


@pytest.fixture(scope="session")
def postgres_server():
    if (folder := postgres.programs()) is None:
        pytest.skip("PostgreSQL with pgvector is not installed; set POSTGRES_BIN to the folder of its initdb")
    with closing(postgres.Server(folder)) as server:
        yield server


@pytest.fixture
def database(postgres_server):
    url = postgres_server.new_database()
    yield url
    postgres_server.drop(url)


def pytest_generate_tests(metafunc):
    """The contract suite: each test that is marked `contract` and opens a ledger runs on both stores."""
    marked = metafunc.definition.get_closest_marker
    if "store" in metafunc.fixturenames and marked("contract") and not marked("folder_only"):
        metafunc.parametrize("store", ["folder", "postgres"], indirect=True)


@pytest.fixture
def store(request, project, monkeypatch):
    """Where the ledger is."""
    if getattr(request, "param", "folder") == "folder":
        return project / ".decisis"
    monkeypatch.setenv("DECISIS_LEDGER", url := request.getfixturevalue("database"))
    return url


@pytest.fixture
def ledger(store, models, notices):
    with Ledger.open(store, clock=Clock(), progress=notices, models=models) as opened:
        yield opened


@pytest.fixture
def offline(store, notices):
    """A ledger with no models."""
    with Ledger.open(store, clock=Clock(), progress=notices) as opened:
        yield opened


@pytest.fixture
def with_llm(models, monkeypatch):
    opened = []

    def open_ledger(server):
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        opened.append(Ledger.open(models=models))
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
def cli(capfd, store):
    def call(*arguments):
        code = run([str(each) for each in arguments])
        return Result(code, *capfd.readouterr())

    return call
