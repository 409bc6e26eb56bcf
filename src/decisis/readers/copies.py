"""Recognises the records and rules that are copies of each other, with edits that leave the meaning alone.

Any other edit makes two decisions, which must be judged against each other.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from decisis.readers.agent_files import governed_folder
from decisis.readers.file_names import parse_name
from decisis.records.documents import Document
from decisis.text.lookalikes import Lookalikes
from decisis.text.rewording import likeness, same_meaning
from decisis.text.words import terms

_SHARED_WORDS, _ALIKE_RECORDS = 0.3, 0.75
_CLOSEST, _MOST_NAMESAKES = 3, 50
_FILLER = re.compile(
    r"(?<!\S)(?<!not )(?<!n['’]t )"
    r"(?:please|also|always|all|each|every|we|you|your|our|must|should|shall|will|make sure (?:to|that))"
    r"(?=[,.]?(?!\S))",
    re.I,
)


def edited_copies(documents: Sequence[Document]) -> Iterator[tuple[Document, Document]]:
    """Yield each copy that is worded otherwise than its original but decides the same, with that original."""
    files: dict[tuple[str, tuple[str, ...]], dict[str, list[Document]]] = defaultdict(dict)
    records: dict[str, list[Document]] = defaultdict(list)
    for each in sorted(documents, key=lambda each: each.precedence):
        if each.kind == "rule":
            scope = governed_folder(each.imported_by or each.ref), each.paths
            files[scope].setdefault(each.ref, []).append(each)
        elif not each.anchor and (name := parse_name(each.ref)).slug and (name.formal or name.day):
            records[name.stem.lower()].append(each)
    for in_scope in files.values():
        yield from _edited_rules(in_scope) if len(in_scope) > 1 else ()
    for namesakes in records.values():
        pairs = combinations(namesakes[:_MOST_NAMESAKES], 2)
        yield from ((copy, original) for original, copy in pairs if _is_edited_record(original, copy))


def _edited_rules(files: Mapping[str, list[Document]]) -> Iterator[tuple[Document, Document]]:
    """Yield each rule that rewords one of an earlier file, with that one."""
    earlier: Lookalikes[Document] = Lookalikes()
    keys = {ref: {rule.key for rule in rules} for ref, rules in files.items()}
    for rules in files.values():
        worded = [(rule, set(terms(rule.text))) for rule in rules]
        for rule, words in worded:
            near = [each for each, _ in earlier.of(words, _SHARED_WORDS) if rule.key not in keys[each.ref]]
            if original := next((each for each in near[:_CLOSEST] if _agree(each.text, rule.text)), None):
                yield rule, original
        for rule, words in worded:
            earlier.add(rule, words)


def _is_edited_record(original: Document, copy: Document) -> bool:
    """Return whether two records with one file name differ, though one decides all that the other does."""
    if original.content == copy.content or original.decided_on != copy.decided_on:
        return False
    texts = (" ".join(claim.text for claim in each.claims)[:4000] for each in (original, copy))
    return likeness(*texts) >= _ALIKE_RECORDS and (_repeats(original, copy) or _repeats(copy, original))


def _repeats(record: Document, other: Document) -> bool:
    """Return whether a record makes each of the other's decisions, in their order, and amends none."""
    own = iter(claim for claim in record.claims if claim.role == "decision")
    amendments = [{claim.amended_on for claim in each.claims} for each in (record, other)]
    return amendments[0] == amendments[1] and all(
        any(_agree(each.text, claim.text) for each in own)
        for claim in other.claims
        if claim.role == "decision"
    )


def _agree(one: str, other: str) -> bool:
    """Return whether two claims differ only in typos, punctuation and words such as "please"."""
    return one == other or same_meaning(one, other) or same_meaning(_plain(one), _plain(other))


def _plain(text: str) -> str:
    return " ".join(_FILLER.sub("", text).split())
