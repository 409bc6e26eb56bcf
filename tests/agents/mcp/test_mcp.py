import json
import subprocess
from contextlib import closing, contextmanager

import anyio
import pytest
from helpers import COMMAND, QUOTAS, Notices, add, adr, conflict, jsonl, now, texts
from mcp import Client, types

from decisis.agents.mcp.server import ToolService
from decisis.calls.pool import Pool
from decisis.location import locate

PRIOR, NEW = QUOTAS[0].format(10), QUOTAS[0].format(20)


@pytest.fixture(params=["auto", "legacy"])
def call(request, models):
    """Calls one tool, in each revision. With `replies` the client elicits, and `call.forms` has the forms."""
    with closing(Pool(locate(), Notices(), models=models)) as pool:
        server = ToolService(pool).server

        def run(tool, replies=None, **arguments):
            async def elicit(_, form):
                run.forms.append(form)
                reply = replies.pop(0)
                reply = reply() if callable(reply) else reply
                if reply in ("decline", "cancel"):
                    return types.ElicitResult(action=reply)
                return types.ElicitResult(
                    action="accept", content={"key": reply} if isinstance(reply, str) else reply
                )

            async def session():
                options = {} if replies is None else {"elicitation_callback": elicit}
                info = types.Implementation(name="some-agent", version="1")
                async with Client(server, mode=request.param, client_info=info, **options) as client:
                    run.tools = {each.name: each for each in (await client.list_tools()).tools}
                    return await client.call_tool(tool, arguments)  # It validates against the output schema.

            result = anyio.run(session)
            return result.content[0].text if result.is_error else result.structured_content

        run.forms = []
        yield run


def test_tools_are_short_typed_and_say_whether_they_write(call):
    call("questions")
    writing = {name for name, tool in call.tools.items() if not tool.annotations.read_only_hint}
    assert writing == {"record", "answer", "flag"}
    assert call.tools.keys() - writing == {"preflight", "check", "search", "questions", "findings"}
    assert all(
        len(tool.description) < 120 and tool.output_schema["properties"] for tool in call.tools.values()
    )


def test_a_client_that_cannot_ask_relays_the_question_and_confirms_the_answer(call, ledger):
    prior = add(ledger, PRIOR)
    written = call("record", text=NEW)
    [question] = written["questions"]
    assert "user's to rule on" in written["next"][0]
    assert call.tools["answer"].meta == {"anthropic/requiresUserInteraction": True}
    call("answer", question=question["id"][:6], key="supersede")
    assert texts(ledger) == {NEW} and ledger.entries()[0].agent == "some-agent" and prior.agent is None
    assert ledger.show(prior.id).history[-1].by == "some-agent, through mcp"


def test_a_person_rules_inside_the_call_which_records_once(call, ledger):
    prior = add(ledger, PRIOR, source="retro")
    written = call("record", ["supersede"], text=NEW)
    [form] = call.forms
    assert all(each in form.message for each in (PRIOR, NEW, "retro", "10 MB ≠ 20 MB"))
    assert "default" not in form.requested_schema["properties"]["key"]
    assert (written["questions"], written["entries"][0]["status"]) == ([], "live")
    assert [(step.command, step.channel) for step in ledger.log(2)] == [
        ("answer", "elicitation"),
        ("add", "mcp"),
    ]
    assert now(ledger, prior).status == "superseded"


@pytest.mark.parametrize("reply", ["decline", "cancel", "later", "nonsense", {}])
def test_a_question_that_is_not_answered_stays_open(call, ledger, reply):
    add(ledger, PRIOR)
    written = call("record", [reply], text=NEW)
    assert [each["id"] for each in written["questions"]] == [each.id for each in ledger.questions()] != []
    assert written["entries"][0]["status"] == "collision_pending" and len(call.forms) == 1


def test_where_it_can_answer_asks_the_person_whose_word_counts(call, ledger):
    _, _, question = conflict(ledger)
    written = call("answer", ["drop"], question=question.id, key="supersede")
    assert "The agent says that you chose: Supersede" in call.forms[0].message
    assert texts(ledger) == {PRIOR} and written["dropped"] and call.tools["answer"].meta is None


def test_an_answer_to_a_question_that_was_settled_meanwhile_is_refused(call, ledger):
    add(ledger, PRIOR)
    written = call(
        "record", [lambda: ledger.answer(ledger.questions()[0].id, "drop") and "supersede"], text=NEW
    )
    assert texts(ledger) == {PRIOR} and "in the meantime" in written["notes"][0]


def test_several_questions_are_asked_in_turn(call, ledger):
    ledger.ingest(jsonl("all.jsonl", [each.format(10) for each in QUOTAS[:3]]))
    written = call(
        "record", ["keep_both", "decline", "keep_both"], text=" ".join(q.format(20) for q in QUOTAS[:3])
    )
    assert len(call.forms) == 3 and len(written["questions"]) == 1


def test_the_agent_is_invited_to_flag_and_the_person_is_asked(call, ledger):
    prior = add(ledger, "Invoices are sent by email.")
    written = call("record", text="Invoices are available in the customer portal.")
    assert [each["id"] for each in written["report"]["nearby"]] == [prior.id] and "`flag`" in written["next"][
        0
    ]
    call("flag", ["supersede"], prior=prior.id, new=written["entries"][0]["id"])
    assert now(ledger, prior).status == "superseded"


def test_reading_tools_see_other_writers_and_write_nothing(call, ledger, project):
    assert call("search", query="exports") == {"entries": []} and not (project / ".decisis").exists()
    add(ledger, PRIOR, paths=["src/export/**"])
    assert call("check", text=NEW)["report"]["conflicts"][0]["prior"]["text"] == PRIOR
    assert call("preflight", topic="tidy up", path="src/export/csv.py")["entries"][0]["text"] == PRIOR
    assert call("findings")["findings"] == [] and len(ledger.log()) == 1


def test_a_long_record_does_not_flood_the_context(call, ledger):
    ledger.ingest(
        adr("docs/adr/0001-exports.md", "Exports", "Exports are streamed as CSV files. " * 2000), check=False
    )
    assert len(json.dumps(call("search", query="exports"))) < 1500


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("record", {"txt": "x"}, "The arguments are: text, name"),
        ("record", {"text": " "}, "empty"),
        ("record", {"text": "Fine.", "date": "today"}, "date"),
        ("answer", {"question": "zz", "key": "yes"}, "No question"),
        ("remember", {}, "The tools are: preflight"),
    ],
)
def test_errors_say_what_to_do(call, tool, arguments, advice):
    assert advice in call(tool, **arguments)


@contextmanager
def bare_client():
    """Speaks the protocol by hand, and fails on any line of stdout that is no message."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "mcp"], text=True, **pipes) as process:

        def send(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=process.stdin,
                flush=True,
            )
            return json.loads(process.stdout.readline())["result"]

        send(
            "initialize",
            protocolVersion="2025-06-18",
            capabilities={},
            clientInfo={"name": "bare", "version": "1"},
        )
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin, flush=True)
        send("tools/list")
        yield send
        process.stdin.close()
        assert process.stdout.read() == "" and process.wait(60) == 0


def test_cold_start_with_no_model_downloads_nothing_and_says_what_was_not_checked(
    monkeypatch, offline, tmp_path_factory
):
    offline.add("Logs are kept for a month.")
    monkeypatch.delenv("DECISIS_OFFLINE")
    monkeypatch.setenv("DECISIS_MODELS", str(folder := tmp_path_factory.mktemp("models")))
    with bare_client() as send:
        written = send("tools/call", name="record", arguments={"text": "Services log in JSON."})[
            "structuredContent"
        ]
    assert "decisis models --download" in written["unchecked"] and not list(folder.iterdir())
    assert "Services log in JSON." in texts(offline)


def test_clean_stdout_with_debug_logging(monkeypatch, installed_models):
    monkeypatch.setenv("DECISIS_DEBUG", "1")
    with bare_client() as send:
        result = send("tools/call", name="record", arguments={"text": "Services log in JSON."})
    assert result["structuredContent"]["entries"][0]["agent"] == "bare"


def test_the_tool_list_loads_no_model_library():
    code = (
        "import sys, decisis.cli.app, decisis.agents.mcp.stdio;"
        "decisis.agents.mcp.tools.listing(True); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [COMMAND[0], "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "mcp" in loaded and not {"numpy", "onnxruntime", "decisis.ledger.ledger"}.intersection(loaded)


def test_the_typescript_sdk_goes_through_record_question_and_answer(node_modules, installed_models):
    script = node_modules.parent / "agents/mcp/client.mjs"
    done = subprocess.run(["node", script, *COMMAND, "mcp"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
