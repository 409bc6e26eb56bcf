"""Turns a signed-in request into a Visit, through which a page runs calls and renders its template."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from decisis.calls.base import Call, Lane
from decisis.calls.entries import ListProposals
from decisis.calls.questions import ListQuestions
from decisis.calls.system import ListFindings
from decisis.ledger.ledger import Ledger
from decisis.records.errors import Forbidden
from decisis.records.events import Author
from decisis.web.errors import Refused, refusal_for
from decisis.web.limits import body_of
from decisis.web.pages.rendering import render
from decisis.web.site import Session, is_same_secret, site_of

_FORM_BYTES, _FORM_FIELDS = 1 << 20, 50


class Visit:
    """One signed-in request for a page. It keeps its ledger to itself, so that a view can only run calls."""

    def __init__(self, ledger: Ledger, session: Session, fields: Mapping[str, str]) -> None:
        """`fields` are the values in the request's path, and in its query or its form."""
        self._ledger, self.session, self._fields = ledger, session, fields

    def __getitem__(self, name: str) -> str:
        """Return a field of the request, stripped. A missing one is empty."""
        return self._fields.get(name, "").strip()

    def may(self, call_type: type[Call]) -> bool:
        """Return whether the visitor may run a call. A template asks this before it shows a button."""
        return call_type.allows(self.session.token)

    def run(self, call: Call) -> Any:
        """Run a call as the visitor, and return its result.

        Raises Refused if the role is too low, which a view that catches InputError lets through.
        """
        try:
            return call.run_as(self.session.token, self._ledger)
        except Forbidden as error:
            raise refusal_for(error) from error

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        """Render a template with what every page's header shows. The last confirmation is used up."""
        waiting, session = self._count_waiting(), self.session
        confirmation, session.confirmation = session.confirmation, None
        return render(
            template,
            status,
            visit=self,
            session=session,
            waiting=waiting,
            confirmation=confirmation,
            project=self._project_name(),
            **values,
        )

    def _count_waiting(self) -> int:
        open_findings = sum(each.status == "open" for each in self.run(ListFindings.unpaged()).findings)
        questions = self.run(ListQuestions.unpaged()).questions
        return len(questions) + len(self.run(ListProposals())) + open_findings

    def _project_name(self) -> str:
        """Return the name of the project's folder, or of the database."""
        folder, place = self._ledger.folder, self._ledger.internal.place
        return folder.parent.name if place == str(folder) else place.rpartition("/")[2]


View = Callable[[Visit], Response]


def page_route(path: str, view: View) -> Route:
    """Return the route of a page. A visitor who is not signed in is sent to sign in first."""

    async def respond(request: Request) -> Response:
        if (session := await site_of(request).session(request)) is None:
            wanted = f"{request.url.path}?{request.url.query}" if request.url.query else request.url.path
            query = "" if wanted == "/" else f"?{urlencode({'next': wanted})}"
            return RedirectResponse(f"/sign-in{query}", 303)
        return await _run_view(request, view, session, dict(request.query_params), "reading")

    return Route(path, respond, methods=["GET"])


def form_route(path: str, call_type: type[Call], view: View) -> Route:
    """Return the route that takes a form. The call that `view` runs gives it its role and its lane."""

    async def respond(request: Request) -> Response:
        if (session := await site_of(request).session(request)) is None:
            raise Refused(401, "Your session has ended, so nothing was saved. Go back, and sign in again.")
        form = await checked_form(request, session)
        call_type.authorize(session.token)
        return await _run_view(request, view, session, form, call_type.lane)

    return Route(path, respond, methods=["POST"])


async def _run_view(
    request: Request, view: View, session: Session, fields: dict[str, str], lane: Lane
) -> Response:
    fields, author = fields | request.path_params, Author("web", who=session.token.name)
    pool = site_of(request).pool
    return await pool.run(lambda ledger: view(Visit(ledger, session, fields)), author, lane=lane)


async def form_of(request: Request) -> dict[str, str]:
    """Return the fields of a posted form. Raises Refused if it is too large."""
    try:
        text = (await body_of(request, _FORM_BYTES)).decode(errors="replace")
        return dict(parse_qsl(text, max_num_fields=_FORM_FIELDS))
    except ValueError as error:
        raise Refused(400, "The form has too many fields.") from error


async def checked_form(request: Request, session: Session) -> dict[str, str]:
    """Return the fields of a posted form. Raises Refused unless it has this session's CSRF value."""
    form = await form_of(request)
    if not is_same_secret(form.get("csrf", ""), session.csrf):
        raise Refused(403, "This form is from another session, so nothing was saved. Reload its page.")
    return form
