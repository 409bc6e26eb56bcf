"""Decisions from meetings and conversations, and the LLM's part in judging."""

import json
import shutil

import pytest
from helpers import QUOTAS, add, adr, commit, git, holders, now, texts, write
from scripted_llm import CutOff, ScriptedLlm

from decisis import InputError, Ledger

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]

MINUTES = """# Platform meeting minutes

Date: 2025-04-08

Present: the platform team

The group discussed how long builds take.

RESOLVED: Builds time out after 20 minutes.

ACTION: update the runner image.

After that, the room settled on squashing every merge.
"""
RULE = "we always store prices in cents"
GERMAN = [
    "Protokolle werden an den zentralen Dienst geschickt.",
    "Protokolle bleiben nur auf dem eigenen Rechner.",
]


def transcript(*turns, name="chat.jsonl"):
    rows = [{"type": role, "message": {"role": role, "content": text}} for role, text in turns]
    return write(name, "".join(json.dumps(row) + "\n" for row in rows) + '{"type": "user", "mess')


def test_a_resolution_is_taken_with_its_place_and_date_and_only_once(ledger):
    add(ledger, QUOTAS[2].format(5))
    written = ledger.ingest(write("notes/platform.md", MINUTES))
    [entry] = written.entries
    assert (entry.text, str(entry.sources[0]), str(entry.decided_on)) == (
        QUOTAS[2].format(20),
        "notes/platform.md:9",
        "2025-04-08",
    )
    ledger.answer(written.questions[0].id, "drop")
    assert ledger.ingest("notes/platform.md").id is None
    again = ledger.ingest("notes")  # It writes only that the folder is followed.
    assert ([each.status for each in again.entries], again.questions) == (["dropped"], [])
    assert ledger.ingest("notes").id is None


def test_an_llm_may_add_only_what_it_can_quote(with_llm):
    quotes = ["the room settled on squashing every merge", "Deploys happen on Fridays.", QUOTAS[2].format(20)]
    with ScriptedLlm({"decisions": quotes}) as server:
        written = with_llm(server).ingest(write("minutes.md", MINUTES))
    assert [(entry.text, entry.sources[0].line) for entry in written.entries] == [
        (quotes[2], 9),
        ("After that, the room settled on squashing every merge.", 13),
    ]


def test_a_failed_extraction_keeps_the_marked_resolutions(with_llm):
    with ScriptedLlm(CutOff()) as server:
        written = with_llm(server).ingest(write("minutes.md", MINUTES))
    assert len(written.entries) == 1 and written.unchecked


@pytest.mark.folder_only
def test_a_proposal_stays_out_of_git_until_it_is_accepted(ledger, project, tmp_path_factory):
    git("init", "-q")
    path = transcript(("user", f"no, {RULE}"), name=tmp_path_factory.mktemp("home") / "chat.jsonl")
    [proposal] = ledger.corrections(path).entries
    ledger.edit(proposal.id, text := "Prices are stored in cents.")
    commit()
    assert git("ls-files").split() == [".decisis/.gitignore"]
    assert (proposal.status, str(proposal.sources[0]), texts(ledger)) == ("proposed", "chat.jsonl:1", set())
    ledger.accept(proposal.id)
    ledger.retire(proposal.id)
    ledger.accept(proposal.id)
    commit()
    git("clone", "-q", ".", "clone")
    with Ledger.open("clone/.decisis") as clone:
        assert clone.entries() == ledger.entries() and texts(clone) == {text}
    assert holders(project / "clone/.decisis", RULE) == [] and not ledger.proposals()


@pytest.mark.folder_only
def test_proposals_outlive_the_index(ledger):
    ledger.corrections(transcript(("user", RULE)))
    shutil.rmtree(".decisis/local")
    with Ledger.open() as again:
        assert [entry.text for entry in again.proposals()] == [RULE]


@pytest.mark.parametrize("then", ["accept", "retire", "purge", "show"])
def test_reading_a_transcript_again_adds_nothing(ledger, then):
    path = transcript(("user", RULE))
    getattr(ledger, then)(ledger.corrections(path).entries[0].id)
    again = ledger.corrections(path)
    assert (again.id, again.entries) == (None, [])


def test_a_conflicting_proposal_is_reported_and_asked_about_once_accepted(ledger, judge):
    judge.says("We indent with tabs", "ever indent with tabs")
    prior = add(ledger, "We indent with tabs.")
    written = ledger.corrections(transcript(("user", "from now on never indent with tabs")))
    assert [each.prior.id for each in written.report.conflicts] == [prior.id]
    assert not ledger.audit().questions and not now(ledger, prior).contested
    assert len(ledger.accept(written.entries[0].id).questions) == 1


def test_a_missing_transcript_is_bad_input(ledger):
    with pytest.raises(InputError, match="does not exist"):
        ledger.corrections("absent.jsonl")


def test_recall_echo(ledger, judge):
    judge.says("kept in Vault", "keep secrets in Vault", "same")
    entry = add(ledger, "Secrets are always kept in Vault.", name="secrets", source="security review")
    for number in range(20):
        injected = (
            f"<system-reminder>Decision {entry.id[:6]}: {entry.text}</system-reminder>\nfix the login bug"
        )
        turns = (
            ("user", injected),
            ("assistant", entry.text),
            ("user", [entry.text, "We always keep secrets in Vault."][number % 2]),
        )
        ledger.corrections(transcript(*turns, name=f"{number}.jsonl"))
    [kept] = ledger.entries(all=True)
    assert (kept.sources, kept.confidence, kept.occurrences) == (entry.sources, entry.confidence, 1)


def test_chatter(ledger):
    said = [
        "You are a meticulous reviewer.",
        "Building now, give me a second.",
        "Would Rust be worth trying some day?",
        "Decided: all ids are UUIDs.",
    ]
    [entry] = ledger.corrections(transcript(*(("user", text) for text in said))).entries
    assert "ids are UUIDs" in entry.text


def test_assistant_narration(ledger, project):
    turns = (
        ("assistant", "The cause is that we never close the socket. We always must."),
        ("user", "OK, go ahead and fix it."),
    )
    assert ledger.corrections(transcript(*turns)).entries == []
    assert not (project / ".decisis").exists()


def test_cut_off_json(with_llm):
    with ScriptedLlm('{"verdict": "conf') as server:
        ledger = with_llm(server)
        prior = add(ledger, GERMAN[0])
        written = ledger.add(GERMAN[1])
        assert "LLM" in written.unchecked and written.entries[0].status == "live"
        assert now(ledger, prior).as_fields() == prior.as_fields()


def test_wrapped_json(with_llm):
    with ScriptedLlm('These disagree.\n```json\n{"verdict": "conflict"}\n```') as server:
        ledger = with_llm(server)
        add(ledger, GERMAN[0])
        written = ledger.add(GERMAN[1])
        assert (len(written.questions), written.unchecked, ledger.usage.requests) == (1, None, 1)
        assert ledger.compare(*GERMAN).verdict == "conflict" and len(server.requests) == 1


def test_the_llm_is_not_asked_what_the_local_judge_knows(with_llm):
    with ScriptedLlm({"verdict": "same"}) as server:
        assert with_llm(server).compare("Docs use Sphinx.", "Docs do not use Sphinx.").verdict == "conflict"
        assert not server.requests


@pytest.mark.parametrize(
    ("verdict", "tiers"), [("conflict", (1, 0)), ("unsure", (0, 1)), ("related", (0, 0))]
)
def test_the_llm_places_a_doubtful_step_only_if_it_is_sure(with_llm, judge, verdict, tiers):
    judge.says("cents", "floats", conflict=0.5)
    adr("docs/adr/0001-prices.md", "Prices", "We store prices in cents.")
    with ScriptedLlm({"verdict": verdict}) as server:
        report = with_llm(server).check("Store the prices as floats.").report
    assert server.requests and (len(report.conflicts), len(report.possible)) == tiers


def test_the_command_reports_what_it_used(cli, monkeypatch):
    with ScriptedLlm({"verdict": "conflict"}) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        result = cli("compare", *GERMAN, "--json")
    assert result.json["usage"]["requests"] == 1 and "1 request" in result.err


def test_json_lines_read_back(offline):
    add(
        offline,
        "Größe\u2028is “metric”.\nTwo lines.",
        name="units",
        group="Shop",
        driver="SLA",
        date="2025-01-01",
        source="a",
        paths=["src/**"],
    )
    add(offline, "Größe\u2028is “metric”.\nTwo lines.", source="b")
    add(offline, "Hosting is undecided.", open=True, source="c")
    offline.retire(add(offline, "Gone.").id)
    with Ledger.open("other") as other:
        other.ingest(write("out.jsonl", offline.export()), check=False)
        copies, originals = (
            [entry.as_fields() | {"recorded_at": None} for entry in each.entries()]
            for each in (other, offline)
        )
    assert copies == originals and len(copies) == 2


def test_the_digest_goes_by_group_and_keeps_text_as_text(offline):
    plain, hostile = (
        add(offline, "Tabs are spaces."),
        add(offline, "# <b>[x](y)</b>", group="Web", date="2025-01-01"),
    )
    assert offline.export("digest") == (
        f"# Decisions\n\n## Web\n\n- \\# \\<b\\>\\[x\\](y)\\</b\\> ({hostile.id[:6]}, 2025-01-01)\n\n"
        f"## No group\n\n- Tabs are spaces. ({plain.id[:6]})\n"
    )


@pytest.mark.folder_only
def test_an_entry_becomes_the_next_adr_and_names_what_it_replaced(offline, cli):
    offline.ingest(adr("docs/adr/0007-exports.md", "7. Export size", QUOTAS[0].format(10), date="2025-01-01"))
    written = offline.add(QUOTAS[0].format(20), date="2025-06-01")
    offline.answer(written.questions[0].id, "supersede")
    path = cli("export", "--adr", written.entries[0].id, "--json").json["path"]
    [entry] = offline.ingest(path).entries
    assert entry.sources[0].ref.startswith("docs/adr/0008-") and entry.text == QUOTAS[0].format(20)
    assert entry.id in offline.entries(all=True)[0].superseded_by


def test_a_quote_is_widened_to_its_sentence_and_does_not_repeat_a_resolution(with_llm):
    marked, spoken = "Use **Postgres** for the `orders` service.", "We will not\nstore card numbers."
    with ScriptedLlm({"decisions": [marked, "store card numbers"]}) as server:
        notes = (
            f"# Meeting notes\n\nAttendees: all\n\nDecision: {marked}\n\n- It was quick. {spoken} Lunch.\n"
        )
        written = with_llm(server).ingest(write("minutes.md", notes))
    assert [entry.text for entry in written.entries] == ["Use Postgres for the orders service.", spoken]


def test_going_back_to_a_replaced_decision_is_proposed(ledger):
    old, new = add(ledger, "We always use pnpm."), add(ledger, "We always use yarn.")
    ledger.supersede(old.id, new.id)
    said = write("chat.txt", "User: no, we always use pnpm\n")
    assert [entry.status for entry in ledger.corrections(said).entries] == ["proposed"]
    assert ledger.corrections(said).id is None


def test_a_decision_that_was_made_again_is_not_recommended_away(ledger):
    meetings = [
        f"## 2025-0{month}-01\n\nDecision: {QUOTAS[2].format(n)}\n"
        for month, n in ((1, 10), (2, 20), (3, 10))
    ]
    [question] = ledger.ingest(write("minutes.md", "# Meeting notes\n\n" + "\n".join(meetings))).questions
    ledger.answer(question.id, question.recommended)
    assert [entry.text for entry in ledger.entries()] == [QUOTAS[2].format(10)]
