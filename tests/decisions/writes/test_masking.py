"""What a write keeps of plain values and of credentials, and what it tells the writer."""

import pytest
from helpers import add, adr, jsonl, texts, write
from systems import TRESPASS, deploy, shop

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]

SECRET, OTHER = "Xk9/" + "q7Zr2mLm7+a", "Pw4+" + "z8Qn3vTt1/b"
STAGING = "Staging uses postgres://app:{}@db.internal/app"
IN_THE_TEXT = "A secret in the text was replaced by [secret]."


def places(result):
    assert SECRET not in repr(result)
    return [warning.partition(": A secret")[0] for warning in result.warnings]


def test_two_amounts_stay_two_entries(ledger):
    said = {
        f"The rate limit for each API key is {amount} requests per day" for amount in ("10,000", "50,000")
    }
    assert [ledger.add(text).warnings for text in said] == [[], []]
    assert texts(ledger) == said


def test_add_names_each_field_that_was_masked(ledger):
    result = ledger.add(STAGING.format(SECRET), driver=f"DB_PASSWORD={SECRET}", group="Staging")
    assert result.warnings == [IN_THE_TEXT, "A secret in the driver was replaced by [secret]."]
    assert texts(ledger) == {STAGING.format("[secret]")}


def test_a_mask_that_the_writer_typed_is_no_news(ledger):
    result = ledger.add(STAGING.format("[secret]"))
    assert result.warnings == []
    assert ledger.edit(result.entries[0].id, "Jobs run with DB_PASSWORD=[secret]").warnings == []
    assert ledger.ingest(write("AGENTS.md", "- Always run tests with API_TOKEN=[secret]\n")).warnings == []


def test_edit_tells(ledger):
    entry = add(ledger, "Staging uses its own database")
    assert ledger.edit(entry.id, STAGING.format(SECRET)).warnings == [IN_THE_TEXT]


def test_statements_that_differ_only_in_a_secret_do_not_join_in_silence(ledger):
    entry = add(ledger, STAGING.format(SECRET))
    [joined] = set(ledger.add(STAGING.format(OTHER)).warnings) - {IN_THE_TEXT}
    assert joined.startswith(entry.id[:6]) and "read alike" in joined


def test_nor_do_they_within_one_file(ledger):
    result = ledger.ingest(jsonl("in.jsonl", [STAGING.format(SECRET), STAGING.format(OTHER)]))
    assert len(result.entries) == 1 and sum("read alike" in each for each in result.warnings) == 1


def test_ingest_names_the_file_and_the_line(ledger):
    text = STAGING.format(SECRET)
    files = [
        jsonl("in.jsonl", ["Logs are kept for a week", f"{text} for reports"]),
        adr("docs/adr/0001-staging.md", "1. Staging", text),
        write("AGENTS.md", f"- Never push to main.\n- Always test with DB_PASSWORD={SECRET}\n"),
        write("minutes.md", f"# Meeting minutes\n\nDate: 2025-04-08\n\nRESOLVED: {text} for jobs\n"),
    ]
    assert sorted(places(ledger.ingest(*files))) == [
        "AGENTS.md:2",
        "docs/adr/0001-staging.md:9",
        "in.jsonl:2",
        "minutes.md:5",
    ]
    assert SECRET not in repr(ledger.entries())


def test_a_secret_that_markup_hid_is_told_beside_another(ledger):
    rules = f"- Always test with DB_PASSWORD={SECRET}\n\n\n- Always deploy with pass<b>word</b> {OTHER}\n"
    assert places(ledger.ingest(write("AGENTS.md", rules))) == ["AGENTS.md:1", "AGENTS.md:4"]


@pytest.mark.folder_only
def test_a_followed_file_is_told_by_the_write_that_records_it(ledger):
    ledger.ingest(write("AGENTS.md", "- Never push to main.\n"))
    write("AGENTS.md", f"- Never push to main.\n- Always test with DB_PASSWORD={SECRET}\n")
    assert places(ledger.add("Logs are kept for a week")) == ["AGENTS.md:2"]
    assert places(ledger.add("Invoices are sent on Mondays")) == []


def test_corrections_tell(ledger):
    result = ledger.corrections(
        write("chat.txt", f"User: No, always run the tests with DB_PASSWORD={SECRET}\n")
    )
    assert places(result) == ["chat.txt:1"]


def test_a_topic_and_an_answer_tell(ledger):
    for text in ("Logs are kept for a week", "Audits happen in March", "Laptops are encrypted"):
        add(ledger, text, driver="SOC2", group="Audit")
    [question] = ledger.add("Visitors sign in at the desk", group="Audit").questions
    result = ledger.answer(question.id, "other", text=f"DB_PASSWORD={SECRET}")
    assert result.warnings == [IN_THE_TEXT] and SECRET not in repr(result)
    assert places(ledger.add("Invoices are sent on Mondays", topic=f"DB_PASSWORD={SECRET}")) == [
        "A secret in the topic was replaced by [secret]."
    ]


def test_a_guard_and_an_acknowledgement_tell(ledger):
    entry = add(ledger, "Only the cart talks to its Redis")
    guarded = ledger.guard(entry.id, not_public=f"DB_PASSWORD={SECRET}")
    assert places(guarded)[0] == "A secret in the names was replaced by [secret]."
    deploy(ledger, shop(TRESPASS))
    [finding] = ledger.guard(entry.id, no_call=("web", "cart-redis")).findings
    assert places(ledger.acknowledge(finding.id, STAGING.format(SECRET))) == [
        "A secret in the reason was replaced by [secret]."
    ]
