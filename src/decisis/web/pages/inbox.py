"""Shows all that waits for a person, and takes the forms that settle it."""

from collections.abc import Callable
from dataclasses import replace

from starlette.responses import RedirectResponse, Response

from decisis.calls.entries import AcceptEntry, ListProposals, LookUpEntries, RetireEntry, ShowEntry
from decisis.calls.questions import AnswerQuestion, JudgeChanges, ListQuestions
from decisis.calls.system import AcknowledgeFinding, ListFindings
from decisis.calls.writes import ListWrites, UndoWrite
from decisis.records.errors import Changed, InputError
from decisis.records.results import Written
from decisis.text.secrets import mask
from decisis.web.pages.visit import View, Visit, form_route, page_route
from decisis.web.site import Confirmation

_CARDS_OF_A_KIND = 40
_ENTRIES_OF_A_QUESTION = 10
_EARLIER_UNDOS = 50


def inbox(visit: Visit, problem: InputError | None = None) -> Response:
    """Render the questions, proposals and open findings. `problem` is why a form was just refused."""
    refused_ids = visit["entries"].split()[:_ENTRIES_OF_A_QUESTION]
    waiting = visit.run(ListQuestions.unpaged())
    questions = waiting.questions
    # After a refusal, the question about the same entries comes first.
    questions.sort(key=lambda each: not set(refused_ids).intersection(each.entries))
    questions = questions[:_CARDS_OF_A_KIND]
    proposals = visit.run(ListProposals())[:_CARDS_OF_A_KIND]
    found = visit.run(ListFindings.unpaged())
    findings = [each for each in found.findings if each.status == "open"][:_CARDS_OF_A_KIND]
    cited_ids = [
        *(key for each in findings for key in each.entries),
        *(key for each in questions for key in each.entries[:_ENTRIES_OF_A_QUESTION]),
    ]
    status, changed_entries = 400 if problem else 200, []
    if isinstance(problem, Changed):
        status = 409
        changed_entries = [visit.run(ShowEntry(id=key)) for key in visit.run(LookUpEntries(ids=refused_ids))]
    return visit.render(
        "inbox.html",
        status,
        questions=questions,
        unjudged=waiting.unjudged,
        proposals=proposals,
        findings=findings,
        failures=[each for each in found.failures if each.is_fault],
        cited=visit.run(LookUpEntries(ids=cited_ids)),
        problem=problem,
        changed_entries=changed_entries,
        is_empty=not visit.run(ListWrites(limit=1)).writes,
    )


def _then_inbox(write: Callable[[Visit], Confirmation]) -> View:
    """Return a view that makes a write, and then leads to the inbox, which confirms it or says why not."""

    def view(visit: Visit) -> Response:
        session = visit.session
        try:
            session.confirmation = confirmation = write(visit)
        except InputError as problem:
            return inbox(visit, problem)
        if confirmation.written.id and not confirmation.is_undo:
            session.undoable = [*session.undoable[-_EARLIER_UNDOS:], confirmation.written.id]
        return RedirectResponse("/", 303)

    return view


def _answer(visit: Visit) -> Confirmation:
    key = visit["key"]
    text = (visit["text"] or None) if key == "other" else None
    written = visit.run(AnswerQuestion(question=visit["id"], key=key, text=text, version=visit["version"]))
    return Confirmation(f"Answered: {mask(text) if text else key.replace('_', ' ')}.", written)


def _judge(visit: Visit) -> Confirmation:
    # It is no ruling, so it offers no Undo.
    return Confirmation("Judged.", replace(visit.run(JudgeChanges()), id=None))


def _accept(visit: Visit) -> Confirmation:
    return Confirmation("Accepted.", visit.run(AcceptEntry(id=visit["id"])))


def _retire(visit: Visit) -> Confirmation:
    written = visit.run(RetireEntry(id=visit["id"]))
    return Confirmation(f"{written.entries[0].status.capitalize()}.", written)


def _acknowledge(visit: Visit) -> Confirmation:
    acknowledged = visit.run(AcknowledgeFinding(id=visit["id"], reason=visit["reason"]))
    return Confirmation("Acknowledged.", Written(acknowledged.id, warnings=acknowledged.warnings))


def _undo(visit: Visit) -> Confirmation:
    visit.session.undoable = [each for each in visit.session.undoable if each != visit["id"]]
    return Confirmation("Undone.", visit.run(UndoWrite(id=visit["id"])), is_undo=True)


ROUTES = [
    page_route("/", inbox),
    form_route("/questions/{id}/answer", AnswerQuestion, _then_inbox(_answer)),
    form_route("/changes/judge", JudgeChanges, _then_inbox(_judge)),
    form_route("/decisions/{id}/accept", AcceptEntry, _then_inbox(_accept)),
    form_route("/decisions/{id}/retire", RetireEntry, _then_inbox(_retire)),
    form_route("/findings/{id}/acknowledge", AcknowledgeFinding, _then_inbox(_acknowledge)),
    form_route("/writes/{id}/undo", UndoWrite, _then_inbox(_undo)),
]
