"""Each size in docs/limits.md that a reader guards is refused in words that name it."""

import os

import pytest

from decisis.readers.chats.transcripts import read_corrections
from decisis.readers.formats import read_documents
from decisis.readers.minutes.read_minutes import read_minutes
from decisis.readers.statements import read_statements
from decisis.records.errors import InputError
from decisis.records.system.shares import Options
from decisis.system.readers.inputs import Reader

MB = 2**20


def observe(path, ref):
    return Reader(path.parent, lambda _: ref, Options(), []).read([path])


CASES = {
    "statement": (read_statements, f'{{"text": "{"a" * 20_001}"}}', 0, "limit is 20,000"),
    "name": (read_statements, f'{{"text": "a", "name": "{"a" * 501}"}}', 0, "limit is 500"),
    "record": (read_documents, "# A", 2 * MB, "larger than 2 MB"),
    "minutes": (read_minutes, "# A", 2 * MB, "larger than 2 MB"),
    "import": (read_statements, "{}", 100 * MB, "larger than 100 MB"),
    "lines": (read_statements, "{}\n" * 200_001, 0, "more than 200,000 lines"),
    "transcript": (read_corrections, "{}", 1024 * MB, "larger than 1,024 MB"),
    "plain transcript": (read_corrections, ("a" * 1023 + "\n") * 16_385, 0, "larger than 16 MB"),
    "manifest": (observe, "kind: Pod\n", 64 * MB, "larger than 64 MB"),
    "nesting": (observe, "a: " + "[" * 101, 0, "more than 100 deep"),
    "traces": (observe, '{"resourceSpans": [', 256 * MB, "larger than 256 MB"),
}


@pytest.mark.parametrize("name", CASES)
def test_input_beyond_a_limit_is_refused(write, name):
    read, start, limit, words = CASES[name]
    path = write("input", start)
    if limit:
        os.truncate(path, limit + 1)
    with pytest.raises(InputError, match=words):
        read(path, "input")
