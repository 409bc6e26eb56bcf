"""What the manual shows is promised: a later release keeps it.

surface.txt records the promise, so that a name cannot leave the product and the manual together unnoticed.
Each line has a kind, an owner, a colon and the owner's names. When the manual shows more, add to the file.
Never remove a name from it. Whatever the manual does not show is free to change.
"""

import http.client
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import click
import msgspec

import decisis
from decisis.agents.mcp import tools
from decisis.cli.app import app
from decisis.consolidation.consolidator import Resolution
from decisis.ledger.tokens import Access
from decisis.records.results import BranchChecked, Migrated
from decisis.records.system.signals import Findings, Watched
from decisis.records.usage import Usage
from decisis.web.api import openapi

ROOT = Path(__file__).parents[2]
FOR_CONTRIBUTORS = {"architecture", "contributing", "extending", "glossary"}
PAGES = [ROOT / "README.md", *(page for page in ROOT.glob("docs/*.md") if page.stem not in FOR_CONTRIBUTORS)]
# Every command takes these options, except the commands that are listed.
COMMON_OPTIONS = {
    "--json": {"mcp", "hook", "serve", "completion"},
    "--ledger": {"setup", "migrate", "completion"},
}


def spelled_out(owner, names=()):
    """Return an owner and each of its names, as in `command list` and `command list --all`."""
    return {owner, *(f"{owner} {name}" for name in names)}


def promised(*kinds):
    """Return the names in surface.txt, or those of some kinds."""
    found = set()
    for line in Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines():
        owner, _, names = line.partition(":")
        if not kinds or owner.split()[0] in kinds:
            found |= spelled_out(owner, names.split())
    return found


# What the manual shows


def spans(text):
    return re.findall(r"`([^`\n]+)`", text)


def rows(heading):
    """Yield the cells of each row of the manual's tables whose header starts with `heading`."""
    for page in PAGES:
        pattern = rf"^\| {re.escape(heading)} \|.*\n.*\n((?:\|.*\n)+)"
        for table in re.findall(pattern, page.read_text("utf-8"), re.M):
            yield from (row.split(" |") for row in table.splitlines())


def shown_in_tables():
    found = set()
    for usage in (usage for row in rows("Command | What it does") for usage in spans(row[0])):
        name = re.match(r"[a-z]+( [a-z]+)?", usage).group()
        found |= spelled_out(f"command {name}", re.findall(r"--[a-z-]+", usage))
    for member in (member for row in rows("Member") for member in spans(row[0])):
        name, _, arguments = member.partition("(")
        found |= spelled_out(f"python {name}", re.findall(r"(?:^|[ *])(\w+)", arguments))
    found |= {f"python {name}" for row in rows("Import from `decisis`") for name in spans(row[0])}
    tables = {
        "Command | Key": "output",
        "Type | Fields": "json",
        "Route": "route",
        "Tool | Arguments": "tool",
    }
    for heading, kind in tables.items():
        for row in rows(heading):
            found = found.union(*(spelled_out(f"{kind} {owner}", spans(row[1])) for owner in spans(row[0])))
    return found


def shown_in_prose():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    variables = re.findall(r"\b(?:DECISIS|BICAMERAL|HF|OPENAI|ANTHROPIC)_[A-Z_]+|NO_COLOR", text)
    imports = [".".join(each) for each in re.findall(r"from (decisis\.[\w.]+) import (\w+)", text)]
    imports += re.findall(r"`(decisis\.[\w.]+)`", text)
    return {f"variable {name}" for name in variables} | {f"import {name}" for name in imports}


def test_the_promise_is_exactly_what_the_manual_shows():
    shown = shown_in_tables() | shown_in_prose()
    assert not promised() - shown, "these are promised, so the manual must go on showing them"
    assert not shown - promised(), "the manual shows these, so add them to surface.txt"


def test_each_option_that_the_manual_mentions_is_promised():
    options = {name.split()[-1] for name in promised("command")} | {*COMMON_OPTIONS, "--help"}
    for page in PAGES:
        text = page.read_text("utf-8")
        for code in [*spans(text), *re.findall(r"\bdecisis [a-z].*", text)]:
            assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", code)) <= options, (page.name, code)


# What the product has


def commands(group=app, prefix="command"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", {option for each in command.params for option in each.opts}


def test_each_promised_command_and_option_exists():
    present = set()
    for name, options in commands():
        present |= spelled_out(name, options)
        if name in promised("command"):
            for option, exceptions in COMMON_OPTIONS.items():
                assert option in options or name.split()[1] in exceptions, (name, option)
    assert not promised("command") - present


def test_each_promised_key_is_printed(cli):
    commands_run = {
        "list": [],
        "search": ["refunds"],
        "questions": [],
        "compare": ["Refunds take 5 days", "Refunds take 6 days"],
        "signals": [],
        "token create": ["ci", "--role", "reader"],
    }
    present = set()
    for name, arguments in commands_run.items():
        present |= spelled_out(f"output {name}", cli(*name.split(), *arguments, "--json").json)
    assert not promised("output") - present


def test_each_promised_json_field_exists():
    _, outside_the_api = msgspec.json.schema_components([BranchChecked, Findings, Migrated, Usage, Watched])
    present = set()
    for name, schema in (openapi()["components"]["schemas"] | outside_the_api).items():
        # Where two classes share a name, each schema's name starts with its module.
        present |= spelled_out(f"json {name.rpartition('.')[2]}", schema.get("properties", ()))
    assert not promised("json") - present


def test_each_promised_python_name_and_argument_exists():
    owners = {name: getattr(decisis, name) for name in decisis.__all__}
    owners |= {"Access": Access, "Resolution": Resolution("related"), "DecisisError": decisis.InputError("")}
    present = set()
    for name, owner in owners.items():
        present |= spelled_out(f"python {name}", arguments_of(owner))
        for member in dir(owner):
            present |= spelled_out(f"python {name}.{member}", arguments_of(getattr(owner, member, None)))
    assert not promised("python") - present
    for name in promised("import"):
        pkgutil.resolve_name(name.split()[1])


def arguments_of(function):
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return ()


def test_each_promised_tool_and_argument_exists():
    present = set()
    for tool in tools.listing(True):
        present |= spelled_out(f"tool {tool.name}", tool.input_schema.get("properties", ()))
    assert not promised("tool") - present


def test_each_promised_route_and_argument_exists():
    present = set()
    for path, methods in openapi()["paths"].items():
        for method, operation in methods.items():
            names = [each["name"] for each in operation["parameters"]]
            if body := operation.get("requestBody"):
                names += body["content"]["application/json"]["schema"].get("properties", ())
            present |= spelled_out(f"route {method.upper()} {path}", names)
    # The API's description leaves out a few routes, so a running server is asked for those.
    command = [sys.executable, "-m", "decisis", "serve", "--port", "0", "--no-watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[1] for line in server.stdout if (found := re.search("http://([^/]+)", line)))
            for name in promised("route") - present:
                _, method, path, *argument = name.split()
                assert not argument, name
                with closing(http.client.HTTPConnection(address)) as connection:
                    connection.request(method, path)
                    assert connection.getresponse().status in (200, 401), name
        finally:
            server.kill()


def test_each_promised_variable_is_read(cli, monkeypatch):
    source = "".join(path.read_text("utf-8") for path in Path(decisis.__file__).parent.rglob("*.py"))
    read = set(re.findall(r'"([A-Z_]+)"', source))
    read.add("NO_COLOR")  # The library rich reads this one, and tests/cli/test_terminal.py checks its effect.
    # Some names are put together at run time, so note what commands ask the environment for.
    lookup = type(os.environ).__getitem__

    def noting(environment, name):
        read.add(name)
        return lookup(environment, name)

    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(type(os.environ), "__getitem__", noting)
    for provider in ("openai", "anthropic"):
        monkeypatch.setenv("DECISIS_LLM", f"{provider}:never-called")
        assert cli("list").code == 0
    assert not promised("variable") - {f"variable {name}" for name in read}
