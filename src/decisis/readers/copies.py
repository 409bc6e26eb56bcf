"""Recognises the records and rules that are copies of each other, exact or lightly edited."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from decisis.readers.agent_files import governed_folder
from decisis.readers.file_names import parse_name
from decisis.records.documents import Document
from decisis.text.rewording import likeness
from decisis.text.words import terms

_ALIKE_RULES, _ALIKE_RECORDS = 0.6, 0.75
_MOST_COMPARED = 50


def edited_copies(documents: Sequence[Document]) -> Iterator[tuple[Document, Document]]:
    """Yield each copy that differs a little from its original, with that original."""
    files: dict[tuple[str, tuple[str, ...]], dict[str, list[Document]]] = defaultdict(dict)
    records: dict[str, list[Document]] = defaultdict(list)
    for each in sorted(documents, key=lambda each: each.precedence):
        if each.kind == "rule":
            scope = governed_folder(each.imported_by or each.ref), each.paths
            files[scope].setdefault(each.ref, []).append(each)
        elif not each.anchor and (name := parse_name(each.ref)).slug and (name.formal or name.day):
            records[name.stem.lower()].append(each)
    for in_scope in files.values():
        keys = {ref: {rule.key for rule in rules} for ref, rules in in_scope.items()}
        for first, second in combinations(in_scope, 2):
            if shared := keys[first] & keys[second]:
                yield from _edited_rules(in_scope[first], in_scope[second], shared)
    for namesakes in records.values():
        pairs = combinations(namesakes[:_MOST_COMPARED], 2)
        yield from ((copy, original) for original, copy in pairs if _is_edited_record(original, copy))


def _edited_rules(
    original: list[Document], copy: list[Document], shared: set[str]
) -> list[tuple[Document, Document]]:
    """Return the pairs of rules that differ, if most of the shorter file is also in the other."""
    shorter = min(len(original), len(copy))
    if 4 * len(shared) < shorter:
        return []
    unmatched = {rule.key: (rule, set(terms(rule.text))) for rule in original if rule.key not in shared}
    pairs = []
    for rule in islice((each for each in copy if each.key not in shared), 10 * _MOST_COMPARED):
        words = set(terms(rule.text))
        closest = max(unmatched.values(), key=lambda each: len(words & each[1]), default=None)
        if closest and likeness(closest[0].text[:1000], rule.text[:1000]) >= _ALIKE_RULES:
            pairs.append((rule, unmatched.pop(closest[0].key)[0]))
    return pairs if 2 * (len(shared) + len(pairs)) > shorter else []


def _is_edited_record(original: Document, copy: Document) -> bool:
    """Return whether two records with one file name are the same decision, though they differ."""
    if original.content == copy.content or original.decided_on != copy.decided_on:
        return False
    texts = (" ".join(claim.text for claim in each.claims)[:4000] for each in (original, copy))
    return likeness(*texts) >= _ALIKE_RECORDS
