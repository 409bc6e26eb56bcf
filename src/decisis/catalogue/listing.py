"""Reads the shipped lists of tools. docs/catalogue.md describes their format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")
ANY = "any"
"""The ecosystem of a tool that serves every language."""
ALL = "*"
"""Stands for every tool of a job, in `lives_with`."""
ORDINARY = "~"
"""Goes before a name that is also an ordinary word."""


class Job(NamedTuple):
    """A job that several tools do."""

    name: str
    """Its name, as in "Sidekiq was chosen for background jobs"."""
    is_exclusive: bool = True
    """Whether a team has only one tool for it, as a rule."""
    words: tuple[str, ...] = ()
    """The other phrases by which people name it."""


class Listing(NamedTuple):
    """One tool under one job."""

    job: Job
    name: str
    ecosystems: tuple[str, ...] = (ANY,)
    aliases: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    """What shows the tool in code, such as `gem:sidekiq`."""
    lives_with: tuple[str, ...] = ()
    """The tools of the same job that it stands beside without replacing them."""


def shipped() -> Iterator[Listing]:
    """Yield the listings that come with decisis."""
    for path in sorted(DATA.glob("*.txt")):
        for section in path.read_text("utf-8").split("\n== ")[1:]:
            heading, *lines = filter(None, section.splitlines())
            name, number, words = heading.split("|")
            job = Job(name.strip(), number.strip() == "one", _items(words))
            for line in lines:
                tool, *columns = line.split("|")
                yield Listing(job, tool.strip(), *map(_items, columns))


def own_listing(name: str, job: str, aliases: Sequence[str] = (), lives_with: Sequence[str] = ()) -> Listing:
    """Return the listing for a tool in a team's config."""
    return Listing(Job(job.strip()), name.strip(), aliases=tuple(aliases), lives_with=tuple(lives_with))


def _items(column: str) -> tuple[str, ...]:
    return tuple(column.strip().split(", ")) if column.strip() else ()
