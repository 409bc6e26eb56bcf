"""Renders the pages' templates."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import jinja2
from starlette.responses import HTMLResponse, Response

from decisis.calls.checks import CheckPlan
from decisis.calls.entries import AcceptEntry, RetireEntry
from decisis.calls.questions import AnswerQuestion, JudgeChanges
from decisis.calls.system import AcknowledgeFinding
from decisis.calls.writes import UndoWrite
from decisis.records.entries import Conflict
from decisis.records.system.signals import short_hash
from decisis.reports.claims import claim_pairs
from decisis.reports.coverage import unlisted
from decisis.reports.encoding import displayable
from decisis.text.differences import differing_spans
from decisis.text.display import counted, shorten
from decisis.text.ids import short_id
from decisis.web.errors import Refused

_CALLS_WITH_BUTTONS = (
    AcceptEntry,
    AcknowledgeFinding,
    AnswerQuestion,
    CheckPlan,
    JudgeChanges,
    RetireEntry,
    UndoWrite,
)
"""The calls that a template can name, as in `{% if visit.may(AcceptEntry) %}`."""


def render(template: str, status: int = 200, **values: Any) -> Response:
    """Return a template's HTML as a response, with the values escaped."""
    return HTMLResponse(displayable(_templates().get_template(template).render(values)), status)


def error_page(refused: Refused) -> Response:
    """Return the page that tells a person why a request was refused."""
    response = render("error.html", refused.status, message=str(refused), missing=refused.status == 404)
    response.headers.update(refused.headers)
    return response


class _ClaimPiece(NamedTuple):
    text: str
    differs: bool


def _claim_pieces(conflict: Conflict) -> Iterator[list[_ClaimPiece]]:
    """Yield the prior claim and then the new one, cut where they differ. The template makes the markup."""
    claims = conflict.prior_claim, conflict.new_claim
    for claim, spans in zip(claims, differing_spans(*claims), strict=True):
        pieces, at = list[_ClaimPiece](), 0
        for start, end in spans:
            if pieces and not claim[at:start].strip():
                pieces[-1] = _ClaimPiece(pieces[-1].text + claim[at:end], True)
            else:
                pieces += [_ClaimPiece(claim[at:start], False), _ClaimPiece(claim[start:end], True)]
            at = end
        yield [*pieces, _ClaimPiece(claim[at:], False)]


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("decisis.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {each.__name__: each for each in _CALLS_WITH_BUTTONS}
    templates.filters |= {
        "short_id": short_id,
        "short_hash": short_hash,
        "shorten": shorten,
        "counted": counted,
        "unlisted": unlisted,
        "claim_pairs": claim_pairs,
        "claim_pieces": _claim_pieces,
    }
    return templates
