"""Words a pair for the model: each side with its context, and what the catalogue knows of their tools."""

from typing import NamedTuple

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.reading import Point, Reading
from decisis.text.pieces import opening

# With a note, the parts of these sizes fit in the model together as a rule.
_TITLE, _MAIN, _POINT, _CONTEXT, _STEP = 22, 26, 90, 24, 90
_LEADS = {"turned_down": "Turned down: ", "option": "Options: "}
LATER = "Later: "
"""Opens the side of a later record, which may speak of the earlier one as history."""


class Swap(NamedTuple):
    """A tool that a text brings in, the one whose place it takes, and their job."""

    new: str
    old: str
    job: str


def sentence(text: str, most: int) -> str:
    """Return the text, cut to about `most` tokens, with a stop at its end."""
    cut = opening(text, most).rstrip(":,; ")
    return cut if cut.endswith((".", "!", "?")) or not cut else f"{cut}."


def of_title(title: str) -> str:
    """Return a record's title as a short sentence."""
    return sentence(title, _TITLE)


def of_point(record: Reading, point: Point, *, wide: bool = False) -> str:
    """Return a point under its record's title. If `wide`, the record's main claim stands between them."""
    wide = wide or point.kind in ("title", "turned_down", "option")
    is_main = point.claim == record.main and point.kind == "decision"
    parts = [
        of_title(record.title),
        sentence(record.main.text, _MAIN) if wide and not is_main else "",
        "" if point.kind == "title" else _LEADS.get(point.kind, "") + sentence(point.text, _POINT),
    ]
    return " ".join(dict.fromkeys(filter(None, parts)))


def bracketed(context: str) -> str:
    """Return a step's context in brackets, since it is not what is being judged."""
    return context and f"({opening(context, _CONTEXT).rstrip('.:')})"


def of_step(text: str, context: str) -> str:
    """Return a step after its context."""
    return f"{bracketed(context)} {text}".lstrip().replace("`", "")


def of_later(title: str, text: str, *, binds: bool = True) -> str:
    """Return a sentence of a later record, under its title."""
    text = text.replace("`", "")
    said = "" if text == title else ("" if binds else "Background: ") + sentence(text, _STEP)
    return f"{LATER}{of_title(title)} {said}".rstrip()


def swap_in(catalogue: Catalogue, prior: str, new: str) -> Swap | None:
    """Return the first tool that only the new text names, if it is a rival of one that the prior names."""
    chosen = catalogue.tools_in(prior)
    swaps = [
        Swap(tool, old, job)
        for tool in (catalogue.tools_in(new) if chosen else ())
        for old in chosen
        for job in catalogue.rivalry(tool, old)
        if tool not in chosen
    ]
    spoken_of = catalogue.jobs_in(f"{prior} {new}") if len(swaps) > 1 else frozenset()
    return max(swaps, key=lambda each: each.job in spoken_of, default=None)


def with_note(catalogue: Catalogue, prior: str, new: str) -> tuple[str, str]:
    """Return the pair with a note after the new text, if the catalogue ties a tool of one to the other."""
    if swap := swap_in(catalogue, prior, new):
        return prior, f"{new} [{swap.new} is an alternative to {swap.old} for {swap.job}.]"
    for one, other in ((prior, new), (new, prior)):
        if tools := [tool for tool in catalogue.tools_in(one) if tool not in catalogue.tools_in(other)]:
            spoken_of = catalogue.jobs_in(other)
            for tool in tools:
                if job := next((job for job in catalogue.jobs_of(tool) if job in spoken_of), None):
                    return prior, f"{new} [{tool} is for {job}.]"
    return prior, new
