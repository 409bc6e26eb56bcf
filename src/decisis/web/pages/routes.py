"""Gathers the routes of all pages."""

from decisis.web.pages import decisions, inbox, sign_in, system

PAGE_ROUTES = [*sign_in.ROUTES, *inbox.ROUTES, *decisions.ROUTES, *system.ROUTES]
