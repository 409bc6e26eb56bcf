"""A call's role is the only statement of who may do it: the pages' forms and buttons follow it."""

import re
from typing import NamedTuple

import pytest
from helpers import QUOTAS, add, adr, conflict, write
from systems import TRESPASS, manifests, shop

from decisis.calls.checks import CheckPlan
from decisis.calls.entries import AcceptEntry, ListEntries, RetireEntry, ShowEntry
from decisis.calls.questions import AnswerQuestion, JudgeChanges
from decisis.calls.system import AcknowledgeFinding, ExplainFinding, ShowGraph
from decisis.calls.writes import UndoWrite
from decisis.records.system.signals import short_hash
from decisis.web.pages.routes import PAGE_ROUTES

FORM_ROUTES = {
    AnswerQuestion: "/questions/{id}/answer",
    AcceptEntry: "/decisions/{id}/accept",
    RetireEntry: "/decisions/{id}/retire",
    AcknowledgeFinding: "/findings/{id}/acknowledge",
    UndoWrite: "/writes/{id}/undo",
    CheckPlan: "/check",
    JudgeChanges: "/changes/judge",
}


class Form(NamedTuple):
    id: str
    fields: dict
    button: str
    pages: list


@pytest.fixture
def forms(ledger):
    """For each call, a form that would succeed, its button's label, and the pages that show it."""
    _, _, question = conflict(ledger)
    [proposal] = ledger.corrections(write("talk.txt", "User: From now on, always use pnpm.")).entries
    guarded, ended = add(ledger, "Only cart may call cart-redis."), add(ledger, "Logs are JSON.")
    ledger.observe(manifests(shop(TRESPASS)), source="shop")
    finding = short_hash(ledger.guard(guarded.id, only_caller=("cart", "cart-redis")).findings[0].id)
    proposal_pages = ["/", f"/decisions/{proposal.id}"]
    ledger.ingest(adr("adr/0001-fonts.md", "Fonts", "Fonts are self-hosted.").parent)
    found = {
        AnswerQuestion: Form(question.id, {"key": "drop", "version": question.version}, "Supersede", ["/"]),
        AcceptEntry: Form(proposal.id, {}, "Accept", proposal_pages),
        RetireEntry: Form(proposal.id, {}, "Reject", proposal_pages),
        AcknowledgeFinding: Form(finding, {"reason": "Agreed"}, "Acknowledge", ["/", f"/findings/{finding}"]),
        UndoWrite: Form(ledger.retire(ended.id).id, {}, "Undo", [f"/decisions/{ended.id}"]),
        CheckPlan: Form("", {"plan": QUOTAS[0].format(30)}, "Check", ["/check"]),
        JudgeChanges: Form("", {}, "Judge now", ["/"]),
    }
    adr("adr/0002-icons.md", "Icons", "Icons are inline SVG.")
    return found


def shows_button(client, path, label):
    return any(label in each for each in re.findall(r"<button.*?</button>", client.get(path).text, re.S))


def test_every_form_is_listed_here():
    posted = {each.path for each in PAGE_ROUTES if "POST" in each.methods}
    assert posted - {"/sign-in", "/sign-out"} == set(FORM_ROUTES.values())


@pytest.mark.parametrize("call", FORM_ROUTES)
def test_a_form_and_its_button_follow_the_role_of_the_call(served, ledger, forms, monkeypatch, call):
    form, (client, csrf), writes = forms[call], served.signed_in("writer"), len(ledger.log())
    path, fields = FORM_ROUTES[call].format(id=form.id), form.fields | {"csrf": csrf}

    monkeypatch.setattr(call, "role", "reviewer")
    assert not any(shows_button(client, each, form.button) for each in form.pages)
    assert client.post(path, data=fields).status_code == 403 and len(ledger.log()) == writes

    monkeypatch.setattr(call, "role", "writer")
    assert all(shows_button(client, each, form.button) for each in form.pages)
    outcome = client.post(path, data=fields).status_code, len(ledger.log())
    assert outcome == ((200, writes) if call is CheckPlan else (303, writes + 1))


def test_a_page_is_refused_to_a_role_that_may_not_run_its_call(served, forms, monkeypatch):
    client, _ = served.signed_in("writer")
    for call, path in (
        (ListEntries, "/decisions"),
        (ShowEntry, f"/decisions/{forms[AcceptEntry].id}"),
        (ShowGraph, "/system"),
        (ExplainFinding, f"/findings/{forms[AcknowledgeFinding].id}"),
    ):
        assert client.get(path).status_code == 200, path
        with monkeypatch.context() as patch:
            patch.setattr(call, "role", "reviewer")
            assert client.get(path).status_code == 403, path
