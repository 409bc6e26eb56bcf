"""What programs may rely on. A line of surface.txt is never removed."""

import inspect
import os
from pathlib import Path

import click
import msgspec

import decisis
from decisis.agents.mcp import tools
from decisis.cli.app import app
from decisis.cli.doctor import Diagnosis
from decisis.records.results import BranchChecked, Migrated
from decisis.records.system.signals import Findings, Watched
from decisis.web.api import openapi

PROMISED = Path(__file__).with_name("surface.txt")
# The surfaces need these of a ledger, but they are promised to nobody.
INTERNAL = {"brief", "cited", "lag", "observe_spans", "serve_tools", "verify", "without_models"}


def python():
    yield from (f"export {name}" for name in decisis.__all__)
    for kind in (decisis.Ledger, decisis.Consolidator, decisis.Progress):
        for name, member in inspect.getmembers(kind):
            if (name == "__init__" and kind is decisis.Consolidator) or not (
                name[0] == "_" or name in INTERNAL
            ):
                yield f"python {kind.__name__}.{name}"
                yield from (f"python {kind.__name__}.{name}({each})" for each in parameters(member))


def parameters(member):
    found = inspect.signature(member).parameters.values() if callable(member) else ()
    for position, each in enumerate(each for each in found if each.name != "self"):
        place = (
            "keyword"
            if each.kind is each.KEYWORD_ONLY
            else "many"
            if each.kind is each.VAR_POSITIONAL
            else position
        )
        default = (
            "" if each.default is each.empty else "=…" if callable(each.default) else f"={each.default!r}"
        )
        yield f"{place}: {each.name}{default}"


def commands(group=app, name="decisis"):
    yield f"command {name}"
    for each in group.params:
        yield from (f"command {name} {spelling}{' (required)' * each.required}" for spelling in each.opts)
    for key, command in group.commands.items() if isinstance(group, click.Group) else ():
        yield from commands(command, f"{name} {key}")


def fields(owner, schema):
    return (f"{owner} {name}" for name in schema.get("properties", ()))


def over_the_wire():
    described = openapi()
    _, more = msgspec.json.schema_components([BranchChecked, Diagnosis, Findings, Migrated, Watched])
    for name, schema in (described["components"]["schemas"] | more).items():
        yield from fields(f"json {name}", schema)
    yield from (
        "route GET /healthz",
        "route POST /v1/traces",
        "route POST /mcp",
        "route GET /api/openapi.json",
    )
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            yield from (f"{route} {each['name']}" for each in operation["parameters"])
            if body := operation.get("requestBody"):
                yield from fields(route, body["content"]["application/json"]["schema"])
    for tool in tools.listing(True):
        yield f"tool {tool.name}"
        yield from fields(f"tool {tool.name}", tool.input_schema)


def test_nothing_promised_is_gone_and_nothing_is_promised_by_accident():
    present, promised = (
        {*python(), *commands(), *over_the_wire()},
        set(PROMISED.read_text("utf-8").splitlines()),
    )
    assert not promised - present
    if os.environ.get("UPDATE_SURFACE"):
        promised = present
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised)), "utf-8")
    assert not present - promised, "to promise these, run this test with UPDATE_SURFACE=1"
