import numpy as np
import pytest
from helpers import add, adr, jsonl

from decisis.search.matrix import EXACT_BELOW, Matrix

pytestmark = pytest.mark.contract

TEXTS = [
    "Customers get their money back within a month.",
    "The deploy script is called shipit_v2.",
    "We write services in C++ and tools in C#.",
    "Résumés are stored encrypted.",
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("refund window", 0), ("shipit_v2", 1), ("c++", 2), ("resume", 3), ("DEPLOYING", 1)],
)
def test_meaning_and_words_both_find(ledger, query, expected):
    ledger.ingest(jsonl("all.jsonl", TEXTS), check=False)
    assert ledger.search(query)[0].text == TEXTS[expected]


@pytest.mark.parametrize(
    "query",
    [
        '"',
        "what's a-b",
        "NEAR(a b)",
        "* OR ^x",
        "terms: deploy",
        "'; DROP TABLE entries; --",
        "🙂",
        "the",
        "a " * 9000,
        "%_\\",
    ],
    ids=range(10),
)
def test_any_query_is_safe(ledger, query):
    ledger.ingest(jsonl("all.jsonl", TEXTS), check=False)
    assert all(0.25 <= hit.score <= 1 for hit in ledger.search(query))
    assert len(ledger.entries()) == len(TEXTS)


def test_top_k_and_min_confidence(ledger):
    ledger.ingest(jsonl("all.jsonl", [f"Warehouse {n} ships by lorry." for n in range(15)]), check=False)
    scores = [hit.score for hit in ledger.search("warehouse shipping")]
    assert len(scores) == 10 and scores == sorted(scores, reverse=True)
    assert len(ledger.search("warehouse shipping", top_k=12)) == 12
    assert ledger.search("warehouse shipping", min_confidence=0.99) == ledger.search("sonnets") == []


@pytest.mark.parametrize("which", ["ledger", "offline"])
def test_entries_that_are_filtered_out_cost_no_result(request, which):
    ledger = request.getfixturevalue(which)
    ledger.ingest(jsonl("new.jsonl", [f"Lorry {n}." for n in range(80)], date="2025-01-01"), check=False)
    ledger.ingest(
        jsonl("old.jsonl", ["Heavy goods go to the far depot by lorry."], date="2020-01-01"), check=False
    )
    assert len(ledger.search("lorry", top_k=1, as_of="2021-01-01")) == 1


def test_words_find_an_adr_by_its_context(ledger):
    ledger.ingest(adr("0001-cache.md", "Caching", "Pages are cached.", context="The Hollowmere outage hurt."))
    assert [hit.title for hit in ledger.search("hollowmere")] == ["Caching"]


def test_with_no_model_words_still_find_and_the_user_is_told(offline, notices):
    add(offline, TEXTS[1])
    assert offline.search("deploy scripts")[0].text == TEXTS[1]
    assert "words only" in notices.messages[-1]


def test_a_large_matrix_keeps_the_nearest_vectors():
    rng = np.random.default_rng(0)
    vectors = (
        rng.normal(size=(300, 128))[rng.integers(300, size=EXACT_BELOW + 500)]
        + rng.normal(size=(EXACT_BELOW + 500, 128))
    ).astype("f")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    matrix = Matrix()
    for start, end in ((0, EXACT_BELOW), (EXACT_BELOW, len(vectors))):
        matrix.extend(list(range(start + 1, end + 1)), vectors[start:end])
        for query in vectors[end - 5 : end]:
            assert set(matrix.nearest(query, 10) - 1) == set(np.argsort(-vectors[:end] @ query)[:10])
