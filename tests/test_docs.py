"""The docs cannot drift: their examples run, and their links lead somewhere."""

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

from decisis.cli.app import app
from decisis.records.events import Event

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def lantern(project, installed_models):
    shutil.copytree(ROOT / "examples/lantern", project, dirs_exist_ok=True)


def test_the_readme_shows_what_the_demo_prints(cli, lantern):
    result = cli("audit", "docs/adr", "AGENTS.md")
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


def test_the_python_example_runs(installed_models):
    [example] = blocks(ROOT / "docs/commands.md", "python")
    exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_each_page_is_in_the_readme_and_each_events_fields_are_in_the_format():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])
    rows = [
        line.split("|")[1:3]
        for line in (ROOT / "docs/journal.md").read_text("utf-8").splitlines()
        if line.startswith("| `")
    ]
    for event in get_args(Event):
        tag = event.__struct_config__.tag.replace("propose", "add")
        fields = next(fields for names, fields in rows if f"`{tag}`" in names)
        assert set(re.findall(r"`(\w+)", fields)) == set(event.__struct_fields__), tag
