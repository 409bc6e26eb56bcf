"""Fit the weights that tell which decisions bear on a prompt, on the invented teams' prompts."""

import json
from collections import defaultdict
from dataclasses import replace

from sklearn.linear_model import LogisticRegression

from decisis.config import model_files
from decisis.models.loader import load_models
from decisis.records.progress import Progress
from decisis.records.states import EntryState
from decisis.search import prompt_relevance
from decisis.search.searcher import Searcher
from decisis.search.vectors import Vectors
from decisis.store.cache import Cache
from decisis.store.hook_view import HookView
from decisis.store.index.index import Index
from decisis.text.words import terms
from training.examples import DATA, teams


def everyday(rows: list[dict]) -> dict[str, float]:
    """Return a discount for each word that several teams use in prompts that no decision governs."""
    users = defaultdict(set)
    for row in rows:
        for term in terms(row["prompt"]) if not row["governed_by"] else ():
            users[term].add(row["team"])
    return {term: round(1 - 1 / len(by) ** 0.7, 2) for term, by in sorted(users.items()) if len(by) > 1}


def as_statement(record: EntryState) -> EntryState:
    """Return the ADR cut down to a one-sentence statement, since ledgers hold those too."""
    claims = tuple(claim for claim in record.claims if claim.role == "decision")[:1]
    return replace(record, claims=claims, entry=replace(record.entry, kind="statement", title=None, forks=[]))


def fit(cases: list[tuple[set[str], list]]) -> dict:
    names = list(next(found for _, found in cases if found)[0][1])
    x = [[features[name] for name in names] for _, found in cases for _, features in found]
    y = [summary.id in wanted for wanted, found in cases for summary, _ in found]
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=5000).fit(x, y)
    return {name: round(float(each), 3) for name, each in zip(names, model.coef_[0], strict=True)}


def main() -> None:
    rows = [json.loads(line) for line in (DATA / "prompts.jsonl").read_text("utf-8").splitlines()]
    files, cases = model_files(), {"cold": [], "warm": []}
    vectors = Vectors(
        load_models(files, Progress()).search,
        Cache(lambda: files.cache / "cache.sqlite", Progress()),
        Progress(),
    )
    for team in teams():
        own = [row for row in rows if row["team"] == team.name]
        # The discounts come from other teams' prompts, since a real team's are not in the data.
        discounts = everyday([row for row in rows if row["team"] != team.name])
        ended = {old for old, _ in team.overturns}
        standing = [each for at, each in enumerate(team.records) if at not in ended]
        for records in (standing, list(map(as_statement, standing))) if own else ():
            index = Index.of(records)
            view, searcher = HookView(index.database, index.fulltext, list), Searcher(index, vectors)
            for row in own:
                wanted = {each.id for each in team.records if each.entry.title in row["governed_by"]}
                for mode, meaning in (("cold", None), ("warm", searcher.meaning)):
                    cases[mode].append(
                        (wanted, prompt_relevance.candidates(row["prompt"], view, meaning, discounts))
                    )
    fitted = {mode: fit(each) for mode, each in cases.items()} | {"everyday": everyday(rows)}
    prompt_relevance.WEIGHTS.write_text(json.dumps(fitted, indent=0, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
