"""The docs cannot drift: their examples run, and their links lead somewhere."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import click
import pytest
from helpers import commit, git

import decisis
from decisis import Consolidator, Ledger, Progress
from decisis.cli.app import app
from decisis.ledger.tokens import Access
from decisis.records.events import Event

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = ROOT / "docs/python.md"
UNPROMISED_ARGUMENTS = {("Ledger.open", "clock"), ("Ledger.open", "models")}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def lantern(project, installed_models):
    shutil.copytree(ROOT / "examples/lantern", project, dirs_exist_ok=True)


def test_the_readme_shows_what_the_demo_prints(cli, lantern):
    result = cli("audit")
    assert result.code == 1 and "1 conflict," in result.out
    assert result.out in (ROOT / "README.md").read_text("utf-8")


def test_the_quick_start_runs_as_written(lantern, monkeypatch):
    git("init", "-q", "-b", "main")
    git("config", "user.name", "test")
    git("config", "user.email", "test@example.test")
    commit()
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for line in "".join(blocks(ROOT / "docs/quick-start.md", "sh")).splitlines():
        done = subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == ("# exits 1" in line), (line, done.stdout, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_line_parses(page):
    for line in re.findall(r"(?:^|\| )decisis ([^|>\n]*)", "".join(blocks(page, "sh")), re.M):
        command, words = app, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("decisis", words)


PYTHON_EXAMPLES = [
    pytest.param(example, id=f"{page.name}-{number}")
    for page in PAGES
    for number, example in enumerate(blocks(page, "python"), 1)
]


@pytest.mark.parametrize("example", PYTHON_EXAMPLES)
def test_each_python_example_runs(example, request):
    if "Ledger" in example:
        request.getfixturevalue("installed_models")
    exec(example, {"__name__": "example"})


def test_the_python_reference_has_each_export():
    rows = re.findall(r"^\| (`\w+`(?:, `\w+`)*) \|", REFERENCE.read_text("utf-8"), re.M)
    assert set(re.findall(r"\w+", " ".join(rows))) == set(decisis.__all__)


def described(name, member):
    """Return a method or property, and the type of its result, as the Python reference writes them."""
    signature = inspect.signature(member.fget if isinstance(member, property) else member)
    result = signature.return_annotation
    result = result if isinstance(result, str) else inspect.formatannotation(result)
    if not isinstance(member, property):
        arguments = [
            each.replace(annotation=each.empty)
            for each in signature.parameters.values()
            if each.name != "self" and (name, each.name) not in UNPROMISED_ARGUMENTS
        ]
        name += str(inspect.Signature(arguments)).replace("'", '"')
    return name, re.sub(r"\w+\.", "", result).replace("|", "\\|")


@pytest.mark.parametrize("kind", [Ledger, Progress, Consolidator, Access], ids=lambda kind: kind.__name__)
def test_the_python_reference_has_each_public_member_with_its_signature(kind):
    pattern = rf"^\| `({kind.__name__}\.[a-z].*?)` \| `(.*?)` \|"
    shown = set(re.findall(pattern, REFERENCE.read_text("utf-8"), re.M))
    members = {
        described(f"{kind.__name__}.{name}", member)
        for name, member in inspect.getmembers(kind)
        if name[0].islower()
    }
    # Of the classes that are not exported, the reference may show only a part.
    assert not shown - members
    if kind.__name__ in decisis.__all__:
        assert not members - shown


def test_the_python_reference_has_the_consolidators_constructor():
    name, _ = described("Consolidator", Consolidator.__init__)
    assert f"| `{name}` |" in REFERENCE.read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_each_page_is_in_the_readme():
    assert all(f"({page.relative_to(ROOT)})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_cited_source_file_and_benchmark_exists(page):
    text = page.read_text("utf-8")
    paths = re.findall(r"`((?:src|tests|training|benchmarks|examples)/[\w./-]+)`", text)
    paths += [f"benchmarks/{name}.py" for name in re.findall(r"python -m benchmarks\.([a-z_]+)", text)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_each_events_fields_are_in_the_journals_format():
    rows = [
        line.split("|")[1:3]
        for line in (ROOT / "docs/journal.md").read_text("utf-8").splitlines()
        if line.startswith("| `")
    ]
    for event in get_args(Event):
        tag = event.__struct_config__.tag.replace("propose", "add")
        fields = next(fields for names, fields in rows if f"`{tag}`" in names)
        assert set(re.findall(r"`(\w+)", fields)) == set(event.__struct_fields__), tag
