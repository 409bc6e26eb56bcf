"""The pages. They work without scripts; the one script adds the keys."""

from decisis.web.pages import decisions, entering, inbox, system

ROUTES = [*entering.ROUTES, *inbox.ROUTES, *decisions.ROUTES, *system.ROUTES]
