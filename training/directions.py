"""Makes pairs from the catalogue that differ only in the direction of a change of tool."""

import random
from collections.abc import Iterator

from decisis.catalogue.catalogue import Catalogue
from training.examples import NOT_CONFLICT, Example

TOOLS = 350
CHOICES = (
    "Use {tool} for {job}",
    "Use {tool}. We will use {tool} for {job}",
    "We chose {tool} for {job}",
    "{tool} handles {job}",
    "Adopt {tool}",
    "We use {tool} instead of {rival}",
    "We moved from {rival} to {tool}",
)
CHANGES = (
    "Use {new} instead of {old}",
    "We will use {new} rather than {old}",
    "Replace {old} with {new}",
    "Swap {old} for {new}",
    "Migrate from {old} to {new}",
    "Move off {old} and onto {new}",
    "{new} replaces {old}",
    "Drop {old} in favour of {new}",
    "Instead of {old}, use {new}",
    "Use {new}, not {old}",
    "Stop using {old}",
)


def directions(catalogue: Catalogue, rng: random.Random) -> Iterator[Example]:
    """Yield, for some tools that have a rival, a change away from it and the same change towards it."""
    for tool in rng.sample([each for each in catalogue.tools if catalogue.rivals_of(each)], TOOLS):
        rival = rng.choice(sorted(catalogue.rivals_of(tool)))
        job = min(catalogue.rivalry(rival, tool))
        prior = rng.choice(CHOICES).format(tool=tool, rival=rival, job=job) + rng.choice(("", "."))
        change = rng.choice(CHANGES) + rng.choice(("", f" for {job}")) + rng.choice(("", "."))
        yield Example(prior, change.format(old=tool, new=rival), "conflict", "outright", job)
        yield Example(prior, change.format(old=rival, new=tool), NOT_CONFLICT, "outright", job)
