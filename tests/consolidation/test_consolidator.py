import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_llm import CutOff, ScriptedLlm

from decisis.consolidation.consolidator import Consolidator, Resolution
from decisis.consolidation.verify_merge import merge_flaw
from decisis.llm.client import Llm, LlmError

OLD, NEW = "Refunds take 5 days.", "Refunds go to the original card."
GOOD = "Refunds take 5 days and go to the original card."

# Two claims, then merges of them: "+" is faithful and "-" is not.
MERGES = """
Refunds take 5 days. | Refunds go to the original card.
+ Refunds take five days and are sent back to the original card.
+ Refunds go to the original card and take 5 days.
+ Refunds, which take 5 days, go to the original card.
+ Refunds take 5 days. They go to the original card.
+ Refunds go to the original card within 5 days.
+ A refund takes 5 days; it goes to the original card.
- Refunds take 5 days.
- Refunds go to the original card.
- Refunds take 50 days and go to the original card.
- Refunds take 5 weeks and go to the original card.
- Refunds take 5 business days and go to the original card.
- Refunds take 5 days and go to the card.
- Refunds take 5 days or go to the original card.
- Refunds take 5 days and do not go to the original card.
- Refunds take 5 days and go to the original Visa card.
- Refunds take 5 days and go to the original card. Managers approve them.
- Refunds take 5 days and may go to the original card.

Access tokens expire after 15 minutes. | Refresh tokens expire after 30 days.
+ Access tokens expire after 15 minutes and refresh tokens after 30 days.
+ Refresh tokens expire after 30 days, while access tokens expire after 15 minutes.
- Access tokens expire after 30 days and refresh tokens after 15 minutes.
- Access and refresh tokens expire after 15 minutes and 30 days.
- Access tokens expire after 30 days with refresh tokens expiring after 15 minutes.
- Access tokens expire after 15 minutes and refresh tokens after 30 days. Access tokens expire after 30 days.
- Access tokens expire before 15 minutes and refresh tokens after 30 days.

Logs are not encrypted. | Logs are compressed.
+ Logs are compressed but not encrypted.
+ Logs aren't encrypted, but they are compressed.
- Logs are encrypted but not compressed.
- Logs are encrypted and compressed.
- Logs are not encrypted or compressed.
- Logs are neither encrypted nor compressed.

Logs are not encrypted. | Logs are not compressed.
+ Logs are not encrypted or compressed.
+ Logs are neither encrypted nor compressed.
- Logs are not encrypted but are compressed.
- Logs are encrypted and not compressed.

Logs are kept for 30 days. | Traces are kept for 30 days.
+ Logs and traces are kept for 30 days.
+ Traces and logs are retained for 30 days.
- Logs are kept for 30 days and traces are kept.

We use Redis for caching. | We use Kafka for events.
+ We use Redis for caching and Kafka for events.
+ Caching uses Redis, and events use Kafka.
- We use Kafka for caching and Redis for events.
- We use Valkey for caching and Kafka for events.

Refunds take 5 days and go to the original card. | Exchanges take 9 days.
+ Exchanges take 9 days, while refunds take 5 days and go to the original card.
- Refunds take 5 days. Exchanges take 9 days and go to the original card.

Only admins can delete projects. | Deleted projects are kept for 1 week.
+ Only admins may delete projects, and deleted projects are kept for 7 days.
+ Projects can only be deleted by admins, and deleted projects are kept for 1 week.
- Admins can delete projects, and deleted projects are kept for 1 week.
- Admins can delete projects, and deleted projects are kept for only 1 week.

Billing calls Ledger. | Billing is written in Go.
+ Billing is written in Go and calls Ledger.
+ Ledger is called by Billing. Billing is written in Go.
- Ledger calls Billing. Billing is written in Go.
- Billing is called by Ledger and is written in Go.
- Billing calls Ledger. Ledger is written in Go.
- Billing calls Ledger, which is written in Go.

Pools grow from 2 to 8 workers. | Pools are per tenant.
+ Pools are per tenant and grow from 2 to 8 workers.
- Pools are per tenant and grow from 8 to 2 workers.

Logs are kept for 30 days. | Logs are kept in S3 for 30 days.
+ Logs are kept for 30 days in S3.
- Logs are kept for 30 days.

EU refunds take 5 days. US exchanges take 9 days. | US refunds take 7 days. EU exchanges take 3 days.
+ EU refunds take 5 days and US refunds 7 days. US exchanges take 9 days and EU exchanges 3 days.
- EU refunds take 7 days and US refunds 5 days. US exchanges take 9 days and EU exchanges 3 days.

In production, queries are not logged. | Queries time out after 30 seconds.
+ Queries are not logged in production. Queries time out after 30 seconds.
- Queries are not logged. In production, queries time out after 30 seconds.
- In production, queries are not logged and time out after 30 seconds.

We deploy with Helm, not Kustomize. | We deploy on Tuesdays.
+ We deploy on Tuesdays. We deploy with Helm rather than Kustomize.
- We deploy on Tuesdays. We deploy with Kustomize rather than Helm.

Lint `*.py` files. | Lint rules follow [[style-guide]].
+ Lint `*.py` files; lint rules follow [[style-guide]].
- Lint `.py` files; lint rules follow [[style-guide]].
- Lint `*.py` files; lint rules follow style-guide.

Readers opt in to the digest. | The digest is weekly.
+ Readers opt in to the digest, which is weekly.
- Readers opt out of the digest. The digest is weekly.

The build uses make. | The build runs in Docker.
- The build runs in Docker.

The CLI is written in go. | The CLI is written by the tools team.
- The CLI is written by the tools team.

Drafts are kept for up to 9 days. | Drafts are private.
- Drafts are kept for 9 days and are private.

We prefer tabs to spaces. | Lines end with LF.
- We prefer spaces to tabs. Lines end with LF.

Rückerstattungen dauern 5 Tage. | Umtausch dauert 9 Tage.
+ Rückerstattungen dauern 5 Tage und Umtausch dauert 9 Tage.
- Rückerstattungen dauern 9 Tage und Umtausch dauert 5 Tage.

退款需要5天。 | 换货需要9天。
+ 退款需要5天，换货需要9天。
- 退款需要9天，换货需要5天。
"""


def merges(sign):
    for block in MERGES.strip().split("\n\n"):
        claims, *lines = block.splitlines()
        yield from ((*claims.split(" | "), line[2:]) for line in lines if line.startswith(sign))


def related(body):
    return json.dumps({"verdict": "related", "merged_body": body})


def resolve(answer, existing=OLD, new=NEW):
    def ask(_prompt):
        if isinstance(answer, Exception):
            raise answer
        return answer

    return Consolidator(ask=ask).resolve(existing_body=existing, new_body=new)


@pytest.mark.parametrize(("existing", "new", "merged"), list(merges("+")))
def test_an_honest_rewording_passes(existing, new, merged):
    assert merge_flaw(existing, new, merged) is None
    assert merge_flaw(new, existing, merged) is None


@pytest.mark.parametrize(("existing", "new", "merged"), list(merges("-")))
def test_a_merge_that_loses_invents_or_moves_something_is_refused(existing, new, merged):
    assert merge_flaw(existing, new, merged)
    assert merge_flaw(new, existing, merged)


def test_a_refusal_says_what_changed():
    assert merge_flaw(OLD, NEW, GOOD.replace("5", "50")) == "the merged text loses the number “5 days”"
    assert merge_flaw(OLD, NEW, GOOD + " A $9 fee applies.") == "the merged text invents the number “$9”"


@settings(max_examples=60, deadline=None)
@given(st.text(), st.text(), st.text())
def test_any_text_can_be_checked_and_a_whole_join_is_faithful(existing, new, merged):
    merge_flaw(existing, new, merged)
    assert merge_flaw(existing, new, f"{existing}\n{new}") is None


def test_one_call_shows_both_claims_and_merges():
    prompts = []
    consolidator = Consolidator(ask=lambda prompt: prompts.append(prompt) or related(f" {GOOD}\n"))
    assert consolidator.resolve(existing_body=OLD, new_body=NEW) == Resolution("related", GOOD)
    [prompt] = prompts
    assert OLD in prompt and NEW in prompt
    assert (consolidator.model, consolidator.MAX_MERGED_BODY) == ("utility_model", 2000)


def test_an_honest_contradiction_is_no_failure():
    assert resolve(json.dumps({"verdict": "contradicting", "merged_body": GOOD})) == Resolution(
        "contradicting"
    )


@pytest.mark.parametrize(
    "answer",
    [
        *("", "no", "[]", None, 7, '{"verdict": "rel', '{"verdict": "related"}', '{"verdict": ["related"]}'),
        *map(related, (" ", 7, None, OLD, GOOD + "\ud800", GOOD + "\x1b")),
        *(TimeoutError(), LlmError("the LLM refused to answer")),
    ],
    ids=ascii,
)
def test_anything_unusable_is_contradicting_and_says_why(answer):
    result = resolve(answer)
    assert (result.verdict, result.merged_body) == ("contradicting", None)
    assert result.failure


def test_without_an_llm_everything_is_contradicting():
    result = Consolidator(ask=None).resolve(existing_body=OLD, new_body=NEW)
    assert result == Resolution("contradicting", failure="no LLM is configured")


def test_the_limit_is_2000_characters():
    def padded(length):
        return related(OLD + " " * (length - len(OLD + NEW)) + NEW)

    assert resolve(padded(2000)).verdict == "related"
    assert "longer than 2,000" in resolve(padded(2001)).failure


def test_claims_that_plainly_conflict_are_not_joined():
    other = "Refunds take 7 days."
    assert "5 days ≠ 7 days" in resolve(related(f"{OLD} {other}"), new=other).failure


def test_secrets_reach_neither_the_prompt_nor_the_failure():
    secret = "ghp_" + "a1B2" * 9

    def ask(prompt):
        assert secret not in prompt
        raise RuntimeError(secret)

    result = Consolidator(ask=ask).resolve(existing_body=OLD, new_body=f"The token is {secret}")
    assert result.failure == "the consolidation failed with RuntimeError"


def test_over_http():
    with ScriptedLlm(f"Here you are:\n```json\n{related(GOOD)}\n```", CutOff()) as server:
        consolidator = Consolidator(ask=Llm.from_environment(server.environment).ask)
        first, second = (consolidator.resolve(existing_body=OLD, new_body=NEW) for _ in range(2))
    assert first == Resolution("related", GOOD)
    assert second == Resolution("contradicting", failure="the LLM's reply was cut off")
