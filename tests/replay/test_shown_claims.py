"""How replay follows the claims of a ruling, from events alone."""

from datetime import UTC, datetime

import pytest

from decisis.records.documents import Claim, Document
from decisis.records.events import Add, Ask, Edit, Recorded, Ruling
from decisis.replay.snapshot import Files, replay

PRIOR, NEW = "Exports are limited to 10 MB.", "Exports are limitted to 20 MB."
CLAIMS = (Claim(PRIOR).hash, Claim(NEW).hash)
ASKED = [
    Add(entry="prior", text=PRIOR),
    Add(entry="new", text=NEW),
    Ask(question="q", kind="supersession", entries=("prior", "new"), claims=CLAIMS, incoming="new"),
]


def replayed(*events, **documents):
    at = datetime(2026, 1, 1, tzinfo=UTC)
    writes = [Recorded(seq, at, f"w{seq}", 0, "test", each) for seq, each in enumerate([*ASKED, *events], 1)]
    return replay(writes, Files(documents))


@pytest.mark.parametrize("texts", [(), ("[purged]", "[purged]")])
@pytest.mark.parametrize(("amount", "phase"), [(20, "answered"), (30, "lapsed")])
def test_a_statements_history_gives_the_wording_that_a_ruling_lacks(texts, amount, phase):
    ruling = Ruling(question="q", key="keep_both", entries=("prior", "new"), claims=CLAIMS, texts=texts)
    text = f"Exports are limited to {amount} MB."
    question = replayed(ruling, Edit(entry="new", text=text)).questions["q"]
    assert question.phase == phase
    assert (question.ask.claims[1] == Claim(text).hash) == (phase == "answered")


@pytest.mark.parametrize(("key", "phase"), [("keep_both", "answered"), ("supersede", "open")])
def test_a_ruling_that_saw_the_two_the_other_way_round_retires_neither(key, phase):
    snapshot = replayed(Ruling(question="q", key=key, entries=("new", "prior"), claims=CLAIMS[::-1]))
    assert snapshot.questions["q"].phase == phase
    assert all(state.stands for state in snapshot.entries.values())


@pytest.mark.parametrize(
    ("kind", "text", "phase"),
    [
        ("rule", "Exports are limitted to 10 MB.", "answered"),
        ("rule", "Exports are limited to CSV files.", "lapsed"),
        ("adr", "Exports are limited to CSV files.", "open"),
        ("adr", "Exports are limited to 20 MB.", "lapsed"),
    ],
)
def test_a_superseded_file_that_is_rewritten(kind, text, phase):
    ruling = Ruling(
        question="q", key="supersede", entries=("prior", "new"), claims=CLAIMS, texts=(PRIOR, NEW)
    )
    snapshot = replayed(ruling, prior=Document(kind, "a.md", 1, text, (Claim(text),)))
    assert snapshot.questions["q"].phase == phase
    assert snapshot.entries["prior"].stands == (phase != "answered")
