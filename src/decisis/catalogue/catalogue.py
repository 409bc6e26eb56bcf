"""Holds `Catalogue`, which says what job a tool does and which tools are its rivals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache

from decisis.catalogue.listing import ALL, ANY, ORDINARY, Job, Listing, shipped
from decisis.catalogue.names import Mention, Names
from decisis.text.words import terms

_PACKAGES = ("npm", "pypi", "gem", "cargo")
_LONGEST_PHRASE = 3


class Catalogue:
    """Tools by the jobs that they do. It is read when first asked something."""

    def __init__(self, own: Sequence[Listing] = ()) -> None:
        """`own` are a team's listings, which add to the shipped ones."""
        self._own = own
        self.mentions = lru_cache(maxsize=1 << 14)(self._mentions)
        """Return the tools that a text names, in order."""
        self.rivals_of = cache(self._rivals_of)
        """Return every tool whose place this one would take."""
        self.jobs_in = lru_cache(maxsize=1 << 14)(self._jobs_in)
        """Return the names of the jobs that a text speaks of in words, such as "job queue"."""

    @property
    def tools(self) -> list[str]:
        """The name of every tool."""
        return sorted(self._listings)

    def tools_in(self, text: str) -> list[str]:
        """Return the name of each tool that a text names, once."""
        return list(dict.fromkeys(mention.tool for mention in self.mentions(text)))

    def jobs_of(self, tool: str) -> list[str]:
        """Return the names of the jobs that a tool does."""
        return list(self._listings.get(tool, ()))

    def rivalry(self, one: str, other: str) -> list[str]:
        """Return the jobs in which one tool would take the other's place."""
        theirs = self._listings.get(other, {})
        return [
            job
            for job, ours in self._listings.get(one, {}).items()
            if one != other and job in theirs and _exclude_each_other(ours, theirs[job])
        ]

    def _rivals_of(self, tool: str) -> list[str]:
        peers = dict.fromkeys(peer for job in self.jobs_of(tool) for peer in self._by_job[job])
        return [peer for peer in peers if self.rivalry(tool, peer)]

    def spellings_of(self, tool: str) -> list[str]:
        """Return a tool's name and its aliases."""
        aliases = (alias for each in self._listings.get(tool, {}).values() for alias in each.aliases)
        return list(dict.fromkeys([tool, *map(_plain, aliases)]))

    def _jobs_in(self, text: str) -> frozenset[str]:
        stems = terms(text)
        return frozenset(
            job
            for length in range(1, _LONGEST_PHRASE + 1)
            for start in range(len(stems) - length + 1)
            for job in self._phrases.get(tuple(stems[start : start + length]), ())
        )

    def _mentions(self, text: str) -> tuple[Mention, ...]:
        def is_expected(tool: str) -> bool:
            return not self.jobs_in(text).isdisjoint(self._listings[tool])

        return tuple(self._names.find(text, is_expected))

    @cached_property
    def _all(self) -> list[Listing]:
        """The shipped listings and then the team's, whose tools and jobs go by their shipped names."""
        listings = list(_shipped())
        if not self._own:
            return listings
        shipped_jobs = list(dict.fromkeys(each.job for each in listings))
        jobs = {phrase.casefold(): job for job in shipped_jobs[::-1] for phrase in job.words}
        jobs |= {job.name.casefold(): job for job in shipped_jobs}
        tools = {
            _plain(spelling).casefold(): each.name
            for each in (*self._own, *listings)
            for spelling in (each.name, *each.aliases)
        }
        return listings + [
            each._replace(
                job=jobs.get(each.job.name.casefold(), each.job),
                name=tools[_plain(each.name).casefold()],
                lives_with=tuple(tools.get(_plain(name).casefold(), name) for name in each.lives_with),
            )
            for each in self._own
        ]

    @cached_property
    def _listings(self) -> dict[str, dict[str, Listing]]:
        """Each tool's listing under each of its jobs."""
        found: dict[str, dict[str, Listing]] = defaultdict(dict)
        for each in self._all:
            jobs = found[_plain(each.name)]
            known = jobs.get(each.job.name)
            jobs[each.job.name] = (
                known._replace(lives_with=known.lives_with + each.lives_with) if known else each
            )
        return dict(found)

    @cached_property
    def _by_job(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for each in self._all:
            found[each.job.name].append(_plain(each.name))
        return dict(found)

    @cached_property
    def _names(self) -> Names:
        names = Names()
        for each in self._all:
            for spelling in (each.name, *each.aliases):
                names.add(_plain(each.name), spelling)
        for each in self._all:
            for package in _telling_packages(each.marks):
                names.add(_plain(each.name), package)
        return names

    @cached_property
    def _phrases(self) -> dict[tuple[str, ...], set[str]]:
        found = defaultdict(set)
        jobs: Iterable[Job] = {each.job.name: each.job for each in self._all}.values()
        for job in jobs:
            for phrase in (job.name, *job.words):
                found[tuple(terms(phrase))].add(job.name)
        return dict(found)


@lru_cache(maxsize=1)
def _shipped() -> tuple[Listing, ...]:
    return tuple(shipped())


def _plain(name: str) -> str:
    return name.removeprefix(ORDINARY)


def _telling_packages(marks: Iterable[str]) -> Iterable[str]:
    """Return the names of those packages that cannot be taken for words, as `aws-sdk-s3` cannot."""
    split = (mark.partition(":") for mark in marks)
    return (name for kind, _, name in split if kind in _PACKAGES and not name.isalnum() and "*" not in name)


def _exclude_each_other(one: Listing, other: Listing) -> bool:
    """Return whether a team that has chosen one of two tools of a job would not also have the other."""
    ecosystems = {*one.ecosystems}, {*other.ecosystems}
    meet = ANY in ecosystems[0] | ecosystems[1] or not ecosystems[0].isdisjoint(ecosystems[1])
    live_together = any(
        _plain(name) in (ALL, _plain(second.name))
        for first, second in ((one, other), (other, one))
        for name in first.lives_with
    )
    return one.job.is_exclusive and meet and not live_together
