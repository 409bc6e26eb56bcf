"""What the tools' results and forms keep when they are cut to size."""

from dataclasses import replace

import pytest
from results import BATCH, CONFLICT, COVERAGE, GAP, LONG_CLAIM, PAIR, SUMMARY, UNCHECKED

from decisis.agents.mcp import tools
from decisis.agents.mcp.asking import QuestionRound
from decisis.records.access import ServerToken
from decisis.records.results import Checked, Report, Written

MANY = replace(CONFLICT, more=CONFLICT.more * 20)


@pytest.mark.parametrize("question", [PAIR, BATCH])
def test_a_form_shows_every_claim_in_full(question):
    message = QuestionRound(ServerToken("", "reviewer"), Written(None)).form(question).message
    assert LONG_CLAIM in message and CONFLICT.new_claim in message


def test_the_claims_of_a_question_stay_whole_and_a_cut_batch_says_so():
    questions = [replace(PAIR, conflict=MANY), replace(BATCH, conflicts=[CONFLICT] * 20)]
    result = tools.success("record", Written("w", questions=questions, warnings=["a secret was masked"]))
    fields = result.structured_content
    pair, batch = fields["questions"]
    assert (len(pair["conflict"]["more"]), len(batch["conflicts"])) == (20, 12)
    assert all(each in " ".join(fields["next"]) for each in ("8 more conflicts", "a secret was masked"))


def test_a_check_counts_the_gaps_and_claims_that_it_leaves_out():
    checked = Checked(Report(conflicts=[MANY]), UNCHECKED, replace(COVERAGE, gaps=[GAP] * 15))
    fields = tools.success("check", checked).structured_content
    assert (fields["coverage"]["summary"], len(fields["coverage"]["gaps"])) == (SUMMARY, 12)
    assert all(each in " ".join(fields["next"]) for each in ("Not fully checked", "3 more", "8 pairs"))
