"""A claim that is too long for the models is split, and judged all the same."""

import random

import pytest
from helpers import add, adr

from decisis.text.pieces import LONGEST_WHOLE, pieces, size

REASONS = ", ".join(
    f"since the {team} team asked for {wish}"
    for team in ("support", "finance", "warehouse", "legal", "design", "sales", "data")
    for wish in ("a simpler process", "fewer forms", "clearer reports", "shorter meetings")
)
PRIOR, CLAUSE = (
    "Sessions expire after 30 minutes of inactivity.",
    "sessions expire after 8 hours of inactivity",
)
LONG = {
    "start": f"From now on {CLAUSE}, {REASONS}.",
    "middle": f"As agreed, {REASONS}, {CLAUSE}, {REASONS.replace('asked', 'hoped')}.",
    "end": f"As agreed, {REASONS}, {CLAUSE}.",
}


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_short_and_lose_no_word(seed):
    choose = random.Random(seed)
    marks = choose.choice([[" "], [" ", " ", " ", ", ", "; "], ["/"], ["\n", "、"]])
    words = [f"w{number}" for number in range(choose.randrange(1, 900))]
    split = pieces("".join(word + choose.choice(marks) for word in words))
    assert max(map(size, split)) <= LONGEST_WHOLE
    assert all(any(word in piece for piece in split) for word in words)


def test_every_piece_keeps_the_opening():
    split = pieces("Never deploy to " + ", ".join(f"region number {n}" for n in range(60)) + ".")
    assert len(split) > 1 and all(piece.startswith("Never deploy to") for piece in split)


@pytest.mark.parametrize("where", LONG)
def test_compare_finds_a_conflict_anywhere_in_a_long_claim(ledger, where):
    result = ledger.compare(PRIOR, LONG[where])
    assert (result.verdict, result.unchecked) == ("conflict", None)


def test_two_long_claims_are_compared(ledger):
    result = ledger.compare(LONG["end"].replace("8 hours", "30 minutes"), LONG["start"])
    assert (result.verdict, result.unchecked) == ("conflict", None)


def test_a_piece_that_repeats_a_claim_does_not_make_the_two_the_same(ledger):
    result = ledger.compare(f"{CLAUSE.capitalize()}.", LONG["start"])
    assert result.verdict not in ("same", "conflict") and not result.unchecked


@pytest.mark.contract
def test_search_finds_the_end_of_a_long_claim_and_the_conflict_names_all_of_it(ledger):
    add(ledger, LONG["end"])
    [conflict] = ledger.check(PRIOR).report.conflicts
    assert conflict.prior_claim == LONG["end"]


def test_a_long_claim_of_a_record_is_judged(ledger):
    adr("adr/0001-a.md", "Sessions", PRIOR)
    adr("adr/0002-b.md", "A simpler process", LONG["middle"])
    audit = ledger.audit("adr")
    assert [each.new_claim for each in audit.conflicts] == [LONG["middle"]] and not audit.unchecked
