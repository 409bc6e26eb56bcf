"""A ruling settles the claims that the person saw, and follows them through edits."""

import shutil
from pathlib import Path

import pytest
from helpers import QUOTAS, add, adr, conflict, jsonl, now, texts, write

from decisis import InputError, Ledger
from decisis.records.errors import Changed

pytestmark = [pytest.mark.contract, pytest.mark.scripted_judge]


def limits(*amounts):
    return " ".join(template.format(amount) for template, amount in zip(QUOTAS, amounts, strict=False))


def reasons(found):
    return {found.reason, *(each.reason for each in found.more)}


class Statements:
    """A prior and a new entry, as statements."""

    def __init__(self, ledger):
        self.ledger, self.ids = ledger, []

    def start(self, prior, new):
        self.ids.append(add(self.ledger, prior, date="2025-01-01").id)
        written = self.ledger.add(new, date="2025-06-01")
        self.ids.append(written.entries[0].id)
        [question] = written.questions
        return question

    def edit(self, side, text):
        self.ledger.edit(self.ids[side], text)

    def status(self, side):
        return self.ledger.show(self.ids[side]).entry.status


class Records(Statements):
    """The same, as ADRs."""

    def start(self, prior, new):
        self._write(0, prior)
        self._write(1, new)
        [question] = self.ledger.ingest("adr").questions
        self.ids = question.entries
        return question

    def edit(self, side, text):
        self._write(side, text)
        self.ledger.ingest("adr")

    def _write(self, side, text):
        adr(f"adr/000{side + 1}-limits.md", "Limits", text, date=f"202{side}-01-01")


@pytest.fixture(params=[Statements, Records])
def two(request, ledger):
    return request.param(ledger)


def test_one_question_shows_every_conflict_and_its_ruling_settles_them(two, ledger):
    question = two.start(limits(10, 10, 10), limits(20, 20, 10))
    assert reasons(question.conflict) == {"10 MB ≠ 20 MB", "10 days ≠ 20 days"}
    assert "1 more pair" in question.text
    assert not ledger.answer(question.id, "keep_both").questions
    assert not ledger.audit().conflicts


@pytest.mark.parametrize("key", ["keep_both", "amend"])
def test_a_later_conflict_gets_its_own_question(two, ledger, key):
    first = two.start(limits(10, 10), limits(20, 10))
    ledger.answer(first.id, key)
    two.edit(1, limits(20, 30))
    [second] = ledger.questions()
    assert second.id != first.id and reasons(second.conflict) == {"10 days ≠ 30 days"}


@pytest.mark.parametrize("key", ["keep_both", "amend"])
def test_a_conflict_that_came_while_the_question_waited_follows_its_ruling(two, ledger, key):
    first = two.start(limits(10, 10), limits(20, 10))
    two.edit(1, limits(20, 30))
    assert [each.id for each in ledger.questions()] == [first.id]
    [second] = ledger.answer(first.id, key).questions
    assert reasons(second.conflict) == {"10 days ≠ 30 days"}


def test_amend_replaces_every_shown_claim(ledger):
    two = Statements(ledger)
    question = two.start(limits(10, 10, 10), limits(20, 20))
    assert not ledger.answer(question.id, "amend").questions
    assert ledger.show(two.ids[0]).entry.text == limits(20, 20, 10)


def test_amend_is_offered_only_if_a_claim_would_remain(two):
    assert "amend" not in [each.key for each in two.start(limits(10, 10), limits(20, 20)).options]


def test_a_question_lapses_only_with_its_last_pair(two, ledger):
    question = two.start(limits(10, 10), limits(20, 20))
    two.edit(1, limits(10, 20))
    [left] = ledger.questions()
    assert (left.id, reasons(left.conflict)) == (question.id, {"10 days ≠ 20 days"})
    with pytest.raises(Changed):
        ledger.answer(question.id, "keep_both", version=question.version)
    two.edit(1, limits(10, 10))
    assert not ledger.questions()


def test_a_pair_that_was_gone_at_the_ruling_is_not_covered_by_it(two, ledger):
    question = two.start(limits(10, 10), limits(20, 20))
    two.edit(1, limits(10, 20))
    ledger.answer(question.id, "keep_both")
    two.edit(1, limits(20, 20))
    [again] = ledger.audit().questions
    assert reasons(again.conflict) == {"10 MB ≠ 20 MB"}


@pytest.mark.parametrize("key", [None, "keep_both", "supersede", "amend", "drop"])
def test_fixing_a_typo_keeps_the_question_and_its_ruling(two, ledger, key):
    prior, new = "Exports are limitted to 10 MB. Lunch is free.", "Exports are limitted to 20 MB."
    question = two.start(prior, new)
    if key:
        ledger.answer(question.id, key)
    before = two.status(0), two.status(1), [each.id for each in ledger.questions()]
    two.edit(1, new.replace("limitted", "limited"))
    if key != "amend":
        two.edit(0, prior.replace("limitted", "limited"))
    assert (two.status(0), two.status(1), [each.id for each in ledger.audit().questions]) == before
    assert bool(ledger.show(two.ids[0]).entry.amendments) == (key == "amend")
    assert all("limitted" not in each.text for each in ledger.questions())


def test_a_question_is_not_hidden_by_a_lapsed_one_with_the_same_claims(two, ledger):
    question = two.start(limits(10), limits(20))
    ledger.answer(question.id, "supersede")
    two.edit(1, limits(30))
    ledger.answer(question.id, "keep_both")
    two.edit(1, limits(20))
    [again] = ledger.questions()
    assert again.id != question.id and reasons(again.conflict) == {"10 MB ≠ 20 MB"}


def test_a_superseded_entry_that_comes_to_agree_is_not_asked_about_again(two, ledger):
    ledger.answer(two.start(limits(10), limits(20)).id, "supersede")
    two.edit(0, limits(20))
    assert not ledger.questions()


def test_a_sentence_that_both_always_had_is_not_taken_for_agreement(two, ledger):
    shared = "Support tickets from paying customers are answered within one working day."
    question = two.start(f"{limits(10)} {shared}", f"{limits(20)} {shared}")
    ledger.answer(question.id, "supersede")
    two.edit(0, f"{limits(11)} {shared}")
    two.edit(1, f"{limits(21)} {shared}")
    [again] = ledger.questions()
    assert again.reopened and again.conflict.new_claim == limits(21)


def test_a_superseded_rule_that_is_rewritten_is_not_asked_about_again(ledger):
    write("AGENTS.md", "- Exports are limited to 10 MB.\n")
    ledger.ingest("AGENTS.md")
    ledger.answer(ledger.add(limits(20)).questions[0].id, "supersede")
    write("AGENTS.md", "- Exports are limited to CSV files.\n")
    ledger.ingest("AGENTS.md")
    assert not ledger.questions() and "Exports are limited to CSV files." in texts(ledger)


def test_a_purged_successor_keeps_its_effect_after_a_typo_was_fixed(ledger):
    adr("adr/0001-a.md", "Exports", "Exports are limitted to 10 MB.", date="2025-01-01")
    ledger.ingest("adr")
    written = ledger.add("Exports are limitted to 20 MB.")
    ledger.answer(written.questions[0].id, "supersede")
    adr("adr/0001-a.md", "Exports", limits(10), date="2025-01-01")
    ledger.ingest("adr")
    ledger.purge(written.entries[0].id)
    assert not texts(ledger)


def test_flag_asks_about_claims_that_have_no_ruling(ledger):
    two = Statements(ledger)
    first = two.start(f"{limits(10)} We ship small changes.", f"{limits(20)} The rewrite lands in March.")
    ledger.answer(first.id, "keep_both")
    [second] = ledger.flag(*two.ids).questions
    assert (second.conflict.prior_claim, second.conflict.new_claim) != (limits(10), limits(20))
    assert second.id != first.id and ledger.flag(*two.ids).id is None


def test_flag_refuses_when_every_claim_has_a_ruling(ledger):
    prior, new, question = conflict(ledger)
    ledger.answer(question.id, "keep_both")
    with pytest.raises(InputError, match="ruled parallel"):
        ledger.flag(prior.id, new.id)


@pytest.mark.folder_only
@pytest.mark.parametrize("amounts", [(20, 20), (10, 20)])
def test_a_ruling_does_not_cover_what_another_branch_found(offline, amounts):
    offline.ingest(jsonl("all.jsonl", [limits(10, 10), limits(20, 10)]), check=False)
    _, new = offline.entries()
    shutil.copytree(".decisis/journal", "branch/journal")
    with Ledger.open("branch") as branch:
        assert branch.edit(new.id, f"{limits(*amounts)} Lunch is free.").questions
    offline.answer(offline.audit().questions[0].id, "keep_both")
    for path in Path("branch/journal").rglob("*.json"):
        if not (target := ".decisis" / path.relative_to("branch")).exists():
            shutil.copy(path, target)
    [question] = offline.questions()
    assert "10 days ≠ 20 days" in reasons(question.conflict) and now(offline, new).contested
    offline.answer(question.id, "keep_both")
    assert not offline.audit().questions


def batch_after(ledger, new):
    *_, batch = ledger.ingest(jsonl("new.jsonl", new)).questions
    assert batch.kind == "batch"
    return batch


TOOLS = {
    "Queues": ("kafka", "a table"),
    "Pages": ("react", "plain templates"),
    "Builds": ("bazel", "make"),
    "Invoices": ("latex", "a browser"),
}


@pytest.mark.parametrize(
    ("kind", "recommended"), [("statement", "keep_all"), ("rule", "review"), ("adr", "review")]
)
def test_a_batch_recommends_review_over_a_record_or_a_rule(ledger, judge, kind, recommended):
    priors = [f"{what} are made with {old}." for what, (old, _) in TOOLS.items()]
    for old, new in TOOLS.values():
        judge.says(f"with {old}", f"with {new}")
    if kind == "adr":
        for number, (what, text) in enumerate(zip(TOOLS, priors, strict=True), 1):
            adr(f"adr/000{number}-a.md", what, text)
        ledger.ingest("adr")
    elif kind == "rule":
        ledger.ingest(write("AGENTS.md", "".join(f"- {text}\n" for text in priors)))
    else:
        ledger.ingest(jsonl("old.jsonl", priors))
    batch = batch_after(ledger, [f"{what} are made with {new}." for what, (_, new) in TOOLS.items()])
    assert batch.recommended == recommended
    assert [each.prior.kind for each in batch.conflicts] == [kind]
    assert ("may override a commitment" in batch.text) == (recommended == "review")


def test_a_batch_recommends_review_over_a_plain_contradiction(ledger):
    uses = ["AWS Lambda", "signed cookies", "feature branches", "nightly reports"]
    ledger.ingest(jsonl("old.jsonl", [f"Never use {each}." for each in uses]))
    assert batch_after(ledger, [f"Use {each}." for each in uses]).recommended == "review"


def test_a_batch_shows_what_still_waits_and_its_version_follows(ledger):
    ledger.ingest(jsonl("old.jsonl", [text.format(10) for text in QUOTAS]))
    batch = batch_after(ledger, [text.format(20) for text in QUOTAS])
    gone, left = batch.conflicts
    ledger.retire(gone.new.id)
    *_, smaller = ledger.questions()
    assert [each.new_claim for each in smaller.conflicts] == [left.new_claim]
    assert smaller.version != batch.version
