"""Reads the cases in `data/real/`, which refer to the sentences of public decision records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from decisis.records.documents import Claim, Document
from decisis.records.progress import Progress
from decisis.records.states import EntryState
from decisis.replay.snapshot import Files, replay
from decisis.repository.statuses import TeamWords
from decisis.repository.working_tree import WorkingTree

REAL = Path(__file__).parent / "data/real"
_STEP = re.compile(r"([!+]) ([a-z-]+) ([\w,]+) \| (.+)")
_MARK = re.compile(r" ?\{\{!(\S+) (\S+) (\S+)\}\}")


class Source(NamedTuple):
    """One line of `sources.csv`: a public folder of records, and what it is used for."""

    repository: str
    path: str
    commit: str
    licence: str
    use: str

    @property
    def name(self) -> str:
        return self.repository.replace("/", "+")


class Evidence(NamedTuple):
    """The sentences of a record that a text breaks, or nearly touches."""

    ref: str
    sentences: tuple[str, ...]
    kind: str
    after: str = ""
    """In a whole text, the line up to the end of the sentence that breaks the record."""


class Case(NamedTuple):
    form: str
    """`step`, `line`, `message` or `plan`."""
    text: str
    breaks: tuple[Evidence, ...] = ()
    touches: Evidence | None = None


@dataclass
class Folder:
    source: Source
    root: Path
    cases: list[Case] = field(default_factory=list)
    binds: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def documents(self) -> list[Document]:
        """The records that are a file each, since a case names a record by its file."""
        found = WorkingTree(self.root, Progress(), TeamWords("", dict)).gather([self.root]).documents
        uses = Counter(each.ref for each in found)
        return [each for each in found if each.kind == "adr" and uses[each.ref] == 1]

    @cached_property
    def standing(self) -> dict[str, EntryState]:
        return states_of([each for each in self.documents if each.status == "live"])

    def claims(self, ref: str) -> dict[str, Claim]:
        """Return a record's claims by the ids that cases use: `T`, or a line, as in `14` and then `14b`."""
        if ref not in self.standing:
            return {}
        title, *rest = self.standing[ref].claims
        found, seen = {"T": title}, Counter()
        for claim in rest:
            found[f"{claim.line}{chr(ord('a') + seen[claim.line]) if seen[claim.line] else ''}"] = claim
            seen[claim.line] += 1
        return found

    def shown_by(self, evidence: Evidence) -> list[Claim]:
        claims = self.claims(evidence.ref)
        return [claims[each] for each in evidence.sentences if each in claims]


def states_of(documents: list[Document]) -> dict[str, EntryState]:
    """Return the documents as entries, by ref, in the order of their numbers."""
    ordered = sorted(documents, key=lambda each: each.order)
    states = replay([], Files({each.ref: each for each in ordered})).entries
    return {each.ref: replace(states[each.ref], order=(1, at)) for at, each in enumerate(ordered)}


def sources() -> list[Source]:
    with (REAL / "sources.csv").open(encoding="utf-8", newline="") as file:
        return [Source(**row) for row in csv.DictReader(file)]


def folders(records: Path, *uses: str) -> Iterator[Folder]:
    """Yield the folders that have one of these uses. `records` is what `training.fetch` has filled."""
    for source in (each for each in sources() if each.use in uses):
        if not (records / source.name).is_dir():
            raise SystemExit(f"{records} lacks {source.name}. Run `python -m training.fetch {records}`.")
        folder = Folder(source, (records / source.name).resolve())
        if (path := REAL / f"{source.name}.txt").exists():
            _read_cases(path.read_text("utf-8"), folder)
        yield folder


def _read_cases(text: str, folder: Folder) -> None:
    steps, *texts = ("\n" + text).split("\n=== ")
    ref = ""
    for line in steps.splitlines():
        if line.startswith("@ "):
            ref = line[2:].strip()
        elif line.startswith("binds:"):
            folder.binds[ref] = set(line.split()[1:])
        elif found := _STEP.fullmatch(line):
            evidence = Evidence(ref, tuple(found[3].split(",")), found[2])
            breaks = found[1] == "!"
            folder.cases.append(Case("step", found[4], (evidence,) * breaks, None if breaks else evidence))
    for form, _, marked in (each.partition("\n") for each in texts):
        breaks = tuple(
            Evidence(mark[2], tuple(mark[3].split(",")), mark[1], _MARK.sub("", line[: mark.start()]))
            for line in marked.splitlines()
            for mark in _MARK.finditer(line)
        )
        folder.cases.append(Case(form.strip(), _MARK.sub("", marked).strip(), breaks))
