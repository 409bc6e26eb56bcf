"""Signs a person in and out."""

import re

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from decisis.web.errors import Refused
from decisis.web.pages.rendering import render
from decisis.web.pages.visit import checked_form, form_of
from decisis.web.site import SESSION_SECONDS, site_of


async def sign_in(request: Request) -> Response:
    """Start a session from a posted token or from the sign-in link, or else show the form."""
    site = site_of(request)
    given = await form_of(request) if request.method == "POST" else dict(request.query_params)
    # `next` must be a page of this site. A browser takes //host and /\host for another one.
    wanted = given["next"] if re.fullmatch(r"/(?!/)[\w/?&=%+.:~-]*", given.get("next", ""), re.A) else "/"
    try:
        if request.method == "POST":
            key = await site.sign_in(request, given.get("token", "").strip())
        elif await site.session(request):
            return RedirectResponse(wanted, 303)
        elif request.method == "GET" and "code" in given:
            key = site.follow_link(request, given["code"])
        else:
            return render("sign-in.html", next=wanted, problem=None)
    except Refused as refused:
        return render("sign-in.html", refused.status, next=wanted, problem=str(refused))
    response = RedirectResponse(wanted, 303)
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(site.cookie, key, SESSION_SECONDS, httponly=True, samesite="lax", secure=secure)
    return response


async def sign_out(request: Request) -> Response:
    """End the session, and lead to the sign-in form."""
    site = site_of(request)
    if session := await site.session(request):
        await checked_form(request, session)
        site.sign_out(request)
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(site.cookie)
    return response


ROUTES = [Route("/sign-in", sign_in, methods=["GET", "POST"]), Route("/sign-out", sign_out, methods=["POST"])]
