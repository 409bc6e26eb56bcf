"""The ledger is a function of the set of events."""

import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import QUOTAS, Clock, adr, jsonl

from decisis import InputError, Ledger


def statement(rng):
    return " ".join(
        template.format(rng.randint(1, 4)) for template in rng.sample(QUOTAS[:3], rng.choice([1, 1, 2]))
    )


def act(ledger, rng):
    entries, questions, writes = ledger.entries(all=True), ledger.questions(), ledger.log()
    action = rng.choice(
        [
            "add",
            "add",
            "ingest",
            "answer",
            "answer",
            "answer",
            "undo",
            "edit",
            "retire",
            "accept",
            "supersede",
            "purge",
            "audit",
        ]
    )
    if action == "add" or not entries:
        day = rng.choice([None, f"202{rng.randint(0, 5)}-01-01"])
        ledger.add(
            statement(rng),
            date=day,
            open=rng.random() < 0.1,
            group=rng.choice([None, "Limits"]),
            driver=rng.choice([None, "SLA"]),
        )
    elif action == "ingest":
        ledger.ingest(
            jsonl("batch.jsonl", [statement(rng) for _ in range(3)]), "adr", check=rng.random() < 0.7
        )
    elif action == "answer" and questions:
        question = rng.choice(questions)
        ledger.answer(question.id, rng.choice(question.options).key, text="Other")
    elif action == "undo":
        ledger.undo(rng.choice(writes).write)
    elif action == "edit":
        ledger.edit(rng.choice(entries).id, statement(rng))
    elif action == "supersede":
        ledger.supersede(rng.choice(entries).id, rng.choice(entries).id)
    elif action == "audit":
        ledger.audit()
    elif action != "answer":
        getattr(ledger, action)(rng.choice(entries).id)


def view(ledger):
    found = {
        hit.id: hit.score for hit in ledger.search("exports invitations", top_k=500, min_confidence=0.01)
    }
    return ledger.entries(all=True), ledger.entries(as_of="2023-06-01"), ledger.questions(), found


def deliver(paths, folder):
    (folder / "journal").mkdir(parents=True, exist_ok=True)
    for path in paths:
        shutil.copy(path, folder / "journal")


@pytest.mark.parametrize("seed", range(12))
def test_the_same_writes_in_any_order_give_the_same_ledger(project, seed):
    """Two clones work apart and sometimes pull. Others then get the files all at once, or one by one."""
    rng = random.Random(seed)
    adr("adr/0001-a.md", "Exports", QUOTAS[0].format(1))
    adr("adr/0002-b.md", "Exports", QUOTAS[0].format(2), status=rng.choice(["Accepted", "Supersedes ADR 1"]))
    with Ledger.open("one", clock=Clock()) as one, Ledger.open("two", clock=Clock("2026-01-01")) as two:
        for _ in range(30):
            ledger, other = rng.sample([one, two], 2)
            if rng.random() < 0.25:
                deliver(other.folder.glob("journal/*"), ledger.folder)
            with suppress(InputError):
                act(ledger, rng)
        deliver(two.folder.glob("journal/*"), one.folder)
        expected, paths = view(one), sorted(one.folder.glob("journal/*"))
    assert len(paths) > 8
    deliver(paths, Path("at-once"))
    with Ledger.open("at-once") as at_once, Ledger.open("shuffled") as shuffled:
        for path in rng.sample(paths, len(paths)):
            deliver([path], shuffled.folder)
            shuffled.entries()
        assert view(at_once) == expected
        assert view(shuffled) == expected
