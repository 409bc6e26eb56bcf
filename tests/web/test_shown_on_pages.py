"""What the pages and the API show of coverage, further claims, warnings and uncertain entries."""

import pytest
from helpers import QUOTAS, adr
from results import BATCH, CONFLICT, COVERAGE, GAP, PAIR, SUMMARY, UNCHECKED

from decisis import Ledger
from decisis.records.results import Checked, Written


def test_an_incomplete_check_names_its_gaps_and_gives_no_all_clear(served, monkeypatch):
    monkeypatch.setattr(Ledger, "check", lambda *_, **__: Checked(None, UNCHECKED, COVERAGE))
    client, csrf = served.signed_in("reader")
    page = client.post("/check", data={"csrf": csrf, "plan": "Use Redis."}).text
    assert all(each in page for each in (GAP.reason, SUMMARY, "4 less likely"))
    assert "No conflict" not in page and "No decision" not in page
    answer = served.client("reader").post("/api/check", json={"text": "Use Redis."}).json()
    assert answer["coverage"]["gaps"][0]["reason"] == GAP.reason


@pytest.mark.parametrize("question", [PAIR, BATCH])
def test_the_inbox_shows_every_claim_in_full_and_the_warnings_of_a_ruling(served, monkeypatch, question):
    monkeypatch.setattr(Ledger, "questions", lambda _: [question])
    monkeypatch.setattr(Ledger, "answer", lambda *_, **__: Written("w", warnings=["a secret was masked"]))
    client, csrf = served.signed_in("reviewer")
    page = client.post("/questions/q/answer", data={"csrf": csrf, "key": "k"}, follow_redirects=True).text
    assert CONFLICT.reason in page and "365 ≠ 7" in page and page.count("care") == 60
    assert "a secret was masked" in page


def test_an_entry_that_ended_on_an_unknown_day_is_shown_as_uncertain(served, ledger):
    ledger.ingest(adr("adr/0001-jobs.md", "Jobs", "Jobs run on Celery.", "Deprecated", "2020-01-10"))
    page = served.signed_in("reader")[0].get("/decisions?as_of=2021-01-01").text
    assert ">uncertain<" in page and "or may have held" in page
    [entry] = served.client("reader").get("/api/entries?as_of=2021-01-01").json()["entries"]
    assert entry["uncertain"]


def test_the_api_and_the_inbox_tell_of_a_secret_and_do_not_repeat_it(served, monkeypatch):
    secret = "hunter" + "22"
    text = f"Jobs run with DB_PASSWORD={secret}"
    answer = served.client("writer").post("/api/entries", json={"text": text})
    assert "A secret in the text" in answer.json()["warnings"][0] and secret not in answer.text
    monkeypatch.setattr(Ledger, "answer", lambda *_, **__: Written("w"))
    client, csrf = served.signed_in("reviewer")
    form = {"csrf": csrf, "key": "other", "text": text}
    page = client.post("/questions/q/answer", data=form, follow_redirects=True).text
    assert "DB_PASSWORD=[secret]" in page and secret not in page


@pytest.mark.folder_only
def test_the_inbox_is_not_clear_while_a_new_record_is_unjudged(served, ledger):
    adr("adr/0001-exports.md", "Exports", QUOTAS[0].format(10))
    ledger.ingest("adr")
    adr("adr/0002-exports.md", "Exports", QUOTAS[0].format(20))
    page = served.signed_in("reader")[0].get("/").text
    assert "1 new or edited decision" in page and "Nothing waits" not in page and "Judge now" not in page
    client, csrf = served.signed_in("writer")
    page = client.post("/changes/judge", data={"csrf": csrf}, follow_redirects=True).text
    assert "10 MB ≠ 20 MB" in page and "Not judged yet" not in page
