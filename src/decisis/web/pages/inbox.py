"""All that waits for a person, and the forms that settle it."""

from collections.abc import Callable

from starlette.responses import RedirectResponse, Response

from decisis.records.errors import Changed, InputError
from decisis.records.results import Written
from decisis.web.pages.rendering import Visit, page

_SHOWN = 40


def inbox(visit: Visit, problem: InputError | None = None) -> Response:
    ledger, about = visit.ledger, visit["entries"].split()[:10]
    questions, proposals, found = ledger.questions(), ledger.proposals(), ledger.findings()
    findings = [each for each in found.findings if each.status == "open"]
    # After a refusal, the question as it is now comes first.
    questions.sort(key=lambda each: not set(about).intersection(each.entries))
    questions, proposals, findings = questions[:_SHOWN], proposals[:_SHOWN], findings[:_SHOWN]
    cited = ledger.internal.cited(
        [
            *(key for each in findings for key in each.entries),
            *(key for each in questions for key in each.entries[:10]),
        ]
    )
    changed = isinstance(problem, Changed)
    return visit.render(
        "inbox.html",
        409 if changed else 400 if problem else 200,
        questions=questions,
        proposals=proposals,
        findings=findings,
        failures=[each for each in found.failures if each.is_fault],
        cited=cited,
        problem=problem,
        news=[ledger.show(key) for key in ledger.internal.cited(about)] if changed else [],
        is_empty=not ledger.log(1),
    )


def _settling(act: Callable[[Visit], tuple[str, Written]]) -> Callable[[Visit], Response]:
    def view(visit: Visit) -> Response:
        try:
            visit.session.done = act(visit)
        except InputError as problem:
            return inbox(visit, problem)
        if act is not _undo and (write := visit.session.done[1].id):
            visit.session.undoable = [*visit.session.undoable[-50:], write]
        return RedirectResponse("/", 303)

    return view


def _answer(visit: Visit) -> tuple[str, Written]:
    key = visit["key"]
    text = visit["text"] or None if key == "other" else None
    result = visit.ledger.answer(visit["id"], key, text=text, version=visit["version"])
    return f"Answered: {text or key.replace('_', ' ')}.", result


def _accept(visit: Visit) -> tuple[str, Written]:
    return "Accepted.", visit.ledger.accept(visit["id"])


def _retire(visit: Visit) -> tuple[str, Written]:
    result = visit.ledger.retire(visit["id"])
    return f"{result.entries[0].status.capitalize()}.", result


def _acknowledge(visit: Visit) -> tuple[str, Written]:
    return "Acknowledged.", Written(visit.ledger.acknowledge(visit["id"], visit["reason"]).id)


def _undo(visit: Visit) -> tuple[str, Written]:
    visit.session.undoable = [each for each in visit.session.undoable if each != visit["id"]]
    return "Undone.", visit.ledger.undo(visit["id"])


ROUTES = [
    page("/", inbox),
    page("/questions/{id}/answer", _settling(_answer), "reviewer"),
    page("/decisions/{id}/accept", _settling(_accept), "reviewer"),
    page("/decisions/{id}/retire", _settling(_retire), "reviewer"),
    page("/findings/{id}/acknowledge", _settling(_acknowledge), "reviewer"),
    page("/writes/{id}/undo", _settling(_undo), "reviewer"),
]
