"""Templates, and what every page does before its own work."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from decisis.calls.pool import Lane
from decisis.ledger.ledger import Ledger
from decisis.records.access import Role
from decisis.records.entries import Conflict
from decisis.records.events import Author
from decisis.records.system.signals import short_id
from decisis.text.differences import differing
from decisis.text.sentences import counted, printable, short, shorten
from decisis.web.errors import Refused
from decisis.web.limits import body_of
from decisis.web.site import Session, matches, site_of


@dataclass(frozen=True)
class Visit:
    """One request for a page. `given` has its path's, query's and form's values; a missing one is empty."""

    ledger: Ledger
    session: Session
    given: Mapping[str, str]

    def __getitem__(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        ledger, session = self.ledger, self.session
        open_findings = sum(each.status == "open" for each in ledger.findings().findings)
        waiting = len(ledger.questions()) + len(ledger.proposals()) + open_findings
        done, session.done = session.done, None
        project = (
            ledger.folder.parent.name
            if ledger.internal.place == str(ledger.folder)
            else ledger.internal.place.rpartition("/")[2]
        )
        return render(
            template,
            status,
            visit=self,
            session=session,
            waiting=waiting,
            done=done,
            project=project,
            **values,
        )


def page(path: str, view: Callable[[Visit], Response], posted_by: Role | None = None) -> Route:
    """With `posted_by` it takes a form from that role, and otherwise any reader may get it."""

    lane: Lane = "reading" if posted_by is None else "judging" if posted_by == "reader" else "writing"

    async def respond(request: Request) -> Response:
        site = site_of(request)
        if (session := await site.session(request)) is None:
            if posted_by:
                raise Refused(
                    401, "Your session has ended, so nothing was saved. Go back, and sign in again."
                )
            wanted = request.url.path + "?" * bool(request.url.query) + request.url.query
            return RedirectResponse("/sign-in" + f"?{urlencode({'next': wanted})}" * (wanted != "/"), 303)
        given = await checked_form(request, session) if posted_by else dict(request.query_params)
        session.token.require(posted_by or "reader")
        given |= request.path_params
        author = Author("web", who=session.token.name)
        return await site.pool.run(lambda ledger: view(Visit(ledger, session, given)), author, lane=lane)

    return Route(path, respond, methods=["POST" if posted_by else "GET"])


async def form_of(request: Request) -> dict[str, str]:
    try:
        return dict(parse_qsl((await body_of(request, 1 << 20)).decode(errors="replace"), max_num_fields=50))
    except ValueError as error:
        raise Refused(400, "The form has too many fields.") from error


async def checked_form(request: Request, session: Session) -> dict[str, str]:
    form = await form_of(request)
    if not matches(form.get("csrf", ""), session.csrf):
        raise Refused(403, "This form is from another session, so nothing was saved. Reload its page.")
    return form


def render(template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(printable(_templates().get_template(template).render(values)), status)


def error_page(refused: Refused) -> Response:
    response = render("error.html", refused.status, message=str(refused), missing=refused.status == 404)
    response.headers.update(refused.headers)
    return response


def _marked(conflict: Conflict) -> Iterator[list[tuple[str, bool]]]:
    """For each claim, its pieces and whether each differs. The template makes the markup."""
    claims = conflict.prior_claim, conflict.new_claim
    for claim, spans in zip(claims, differing(*claims), strict=True):
        pieces, at = list[tuple[str, bool]](), 0
        for start, end in spans:
            if pieces and not claim[at:start].strip():
                pieces[-1] = (pieces[-1][0] + claim[at:end], True)
            else:
                pieces += [(claim[at:start], False), (claim[start:end], True)]
            at = end
        yield [*pieces, (claim[at:], False)]


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("decisis.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "short": short,
        "short_id": short_id,
        "shorten": shorten,
        "counted": counted,
        "marked": _marked,
    }
    return templates
