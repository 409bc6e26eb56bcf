"""The pages. They work without scripts; the one script adds the keys."""

from decisis.web.pages import decisions, inbox, sign_in, system

PAGE_ROUTES = [*sign_in.ROUTES, *inbox.ROUTES, *decisions.ROUTES, *system.ROUTES]
