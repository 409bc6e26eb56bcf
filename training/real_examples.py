"""Makes examples from real records: the labelled pairs, and those that the judge shortlists beside them."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from decisis.catalogue.catalogue import Catalogue
from decisis.commitments.reading import Point, Reading
from decisis.judge import wording
from decisis.judge.adr.record_index import RecordIndex
from decisis.judge.adr.views import View, views, worded
from decisis.judge.steps.relevance import Relevance, names_option
from decisis.readers.plans import read_plan
from decisis.records.documents import Claim
from decisis.search.vectors import Vectors
from decisis.text.ids import digest
from decisis.text.pieces import pieces
from decisis.text.words import terms
from training.cases import Case, Evidence, Folder
from training.examples import DATA, NOT_CONFLICT, Example
from training.supersessions import Hidden

MOST_RECORDS, FEW_RECORDS = 100, 45
FOR_A_STEP, FOR_A_PLANNED_STEP = 10, 4
NEIGHBOURS, VIEWS, VIEWS_OF_A_SUPERSESSION = 3, 6, 16


def relevance_of(folder: Folder, vectors: Vectors, catalogue: Catalogue) -> Relevance:
    """Index the records that the cases were written for, and as many others as keep the work bounded."""
    labelled_first = sorted(folder.standing, key=lambda ref: ref not in folder.binds)[:MOST_RECORDS]
    return Relevance([folder.standing[ref] for ref in labelled_first], vectors, catalogue)


def steps_of(case: Case) -> list[Claim]:
    if case.form != "step":
        return [claim for claim in read_plan(case.text) if claim.binds]
    title, _, decision = case.text.rpartition(" || ")
    return [Claim(decision, context=title)]


def breaking_step(steps: list[Claim], evidence: Evidence) -> Claim | None:
    """Return the step that a mark follows, or None if the plan's reader did not take it for a step."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text)

    if not evidence.after:
        return steps[0]
    marked = letters(evidence.after)
    ending = (step for step in steps if marked.endswith(letters(step.text)[-24:]))
    # A step goes on after its mark if code follows it.
    return next(chain(ending, (step for step in steps if marked[-24:] in letters(step.text))), None)


def points_of(
    catalogue: Catalogue, record: Reading, claims: list[Claim], step: Claim, kind: str
) -> list[Point]:
    """Return a point for each claim, commitment or not, and for any option that the step revives by name."""
    words, options = set(terms(step.text)), record.points if kind in ("revival", "swap") else ()
    found = [each for each in options if names_option(catalogue, step.text, each)]
    if kind == "swap":  # Then the step may share an option's words by naming the job.
        found = [each for each in found if catalogue.tools_in(each.text)]
    for claim in claims:
        piece = max(pieces(claim.text), key=lambda piece: len(words.intersection(terms(piece))))
        role = claim.role if claim.role in ("title", "decision", "option") else "other"
        found.append(Point(record.main if role == "title" else claim, piece, role, 1.0))
    return found


def of_cases(folder: Folder, relevance: Relevance) -> Iterator[Example]:
    catalogue = relevance.catalogue
    rng, records = random.Random(0), {record.state.ref: record for record in relevance.records}
    planned = [step for case in folder.cases if case.form != "step" for step in steps_of(case)]
    contexts = [step.context for step in planned if step.context] or [""]
    relevance.steps([step for case in folder.cases for step in steps_of(case)])  # Embeds them in batches.

    def example(record: Reading, point: Point, new: str, label: str, kind: str) -> Example:
        prior, noted = wording.with_note(catalogue, wording.of_point(record, point), new)
        # A rule of an agent file has no title, so some examples go without.
        is_bare = point.kind == "decision" and rng.random() < 0.15 and len(point.terms) > 4
        other = point.text if is_bare else wording.of_point(record, point, wide=True)
        return Example(prior, noted, label, kind, folder.source.name, other_prior=other, source="steps")

    for case in folder.cases:
        steps = steps_of(case)
        said = {step: wording.of_step(step.text, step.context) for step in steps}
        if case.form == "step" and (step := steps[0]).context and rng.random() < 0.7:
            said[step] = wording.of_later(step.context, step.text)
        elif case.form == "step" and not step.context and rng.random() < 0.3:
            # Only the steps of plans have a context, and few of those break anything.
            said[step] = wording.of_step(step.text, rng.choice(contexts))
        broken = {each.ref: breaking_step(steps, each) if steps else None for each in case.breaks}
        labelled = set()
        for evidence in filter(None, (*case.breaks, case.touches)):
            if (step := breaking_step(steps, evidence) if steps else None) and evidence.ref in records:
                label = "conflict" if case.breaks else NOT_CONFLICT
                record, claims = records[evidence.ref], folder.shown_by(evidence)
                for point in points_of(catalogue, record, claims, step, evidence.kind):
                    labelled.add((step, point.text))
                    yield example(record, point, said[step], label, evidence.kind)
        for ranked in relevance.ranked(relevance.steps(steps)) if steps else ():
            for step, record, point, share in ranked[: FOR_A_STEP if len(steps) == 1 else FOR_A_PLANNED_STEP]:
                # A record that the text breaks may show it in more sentences than were marked.
                if (step.claim, point.text) not in labelled and record.state.ref not in broken:
                    met = example(record, point, said[step.claim], NOT_CONFLICT, "met")
                    yield replace(
                        met, is_mined=True, is_doubtful=step.claim in broken.values(), relevance=share
                    )


def view_key(view: View) -> str:
    """Return the name by which `data/views.txt` refers to two sentences without quoting them."""
    return digest(view.point.text, view.claim.text)[:12]


@cache
def _view_labels() -> dict[str, str]:
    lines = (line.split(": ") for line in (DATA / "views.txt").read_text("utf-8").splitlines())
    return {key: label for label, keys in lines for key in keys.split()}


def of_supersessions(folder: Hidden, catalogue: Catalogue) -> Iterator[Example]:
    """Yield the labelled views of a folder's records, and those of each record's other neighbours."""
    index = RecordIndex(folder.records)
    nearest = {
        (int(prior), new)
        for new in range(1, len(folder.records))
        for prior in np.argsort(-(index.wholes.row(new) + index.openings.row(new))[:new])[:NEIGHBOURS]
    }
    # A large folder that states no supersession more likely lacks the habit than the supersessions.
    states_them = bool(folder.overturns) or len(folder.records) < FEW_RECORDS
    for pair in sorted((nearest - folder.unclear) | folder.overturns):
        old, young = (index.records[each] for each in pair)
        overturns = pair in folder.overturns
        for view in views(index, *pair, VIEWS_OF_A_SUPERSESSION if overturns else VIEWS):
            label = _view_labels().get(view_key(view))
            if label != "unknown" and (label or (states_them and not overturns)):
                yield Example(
                    *worded(catalogue, old, young, view),
                    label or NOT_CONFLICT,
                    "records",
                    folder.name,
                    other_prior=wording.of_point(old, view.point, wide=True),
                    source="records",
                    is_mined=not label,
                    is_doubtful=not label,
                )
