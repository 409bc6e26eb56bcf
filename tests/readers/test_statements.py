import json
from datetime import date

import pytest

from decisis.readers.statements import make_statement, parse_day, read_pairs, read_statements
from decisis.records.documents import Statement
from decisis.records.errors import InputError


def test_every_field(write):
    row = {"name": "q", "group": "jobs", "driver": "cost", "source": "chat", "open": True, "paths": ["a/**"]}
    content = (
        "\n"
        + json.dumps({"text": " Use SQS. ", "date": "2024-01-02", **row})
        + '\r\n\n{"Text": "B", "name": ""}'
    )
    assert read_statements(write("in.jsonl", content.encode("utf-16")), "in.jsonl") == [
        Statement("Use SQS.", "q", "jobs", "cost", "chat", None, date(2024, 1, 2), ("a/**",), True),
        Statement("B", source="in.jsonl", line=4),
    ]


@pytest.mark.parametrize(
    "written", ["2024-03-14T23:30:00-08:00", "2024-03-14 09:00", "14/03/2024", "March 14, 2024", 20240314]
)
def test_date_spellings(write, written):
    (statement,) = read_statements(write("in.jsonl", json.dumps({"text": "A", "date": written})), "in.jsonl")
    assert (statement.decided_on, statement.warnings) == (date(2024, 3, 14), ())


def test_an_ambiguous_date_is_left_out_with_a_warning(write):
    (statement,) = read_statements(write("in.jsonl", '{"text": "A", "date": "01/02/2024"}'), "in.jsonl")
    assert statement.decided_on is None
    assert statement.warnings[0].startswith(
        "in.jsonl:1: the date 01/02/2024 could be 2024-01-02 or 2024-02-01"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{text", "not valid JSON"),
        ('"A"', "not a JSON object"),
        ("[" * 5000, "too large"),
        ('{"name": "a"}', 'no "text"'),
        ('{"text": 5}', "must be a string"),
        ('{"text": " "}', "empty"),
        ('{"text": "a\\u0000"}', "NUL"),
        ('{"text": "a\\ud800"}', "not valid Unicode"),
        ('{"text": "A", "date": "soon"}', "not a date"),
        ('{"text": "A", "date": "2024-02-30"}', "not a date"),
        ('{"text": "A", "open": "maybe"}', "true or false"),
        ('{"text": "A", "paths": [1]}', "must be a string"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named(write, line, message):
    with pytest.raises(InputError, match=rf"^in\.jsonl:2: .*{message}"):
        read_statements(write("in.jsonl", '{"text": "A"}\n' + line), "in.jsonl")


def test_an_empty_export_is_not_a_success(write):
    with pytest.raises(InputError, match="is empty"):
        read_statements(write("in.jsonl", "\n"), "in.jsonl")


def test_pairs(write):
    assert read_pairs(write("p.jsonl", '{"prior": "A", "new": "B", "label": 1}\n'), "p") == [("A", "B")]
    with pytest.raises(InputError, match='p:1: This line has no "new"'):
        read_pairs(write("p.jsonl", '{"prior": "A"}'), "p")


def test_every_field_is_masked():
    text = "DB_PASSWORD=" + "swordfish"
    statement = make_statement(text, name=text, group=text, driver=text, source=text, paths=[text])
    assert "swordfish" not in repr(statement)


@pytest.mark.parametrize("fields", [{"text": "a" * 20_001}, {"text": "A", "name": "a" * 501}])
def test_limits(fields):
    with pytest.raises(InputError, match="the limit is"):
        make_statement(**fields)


@pytest.mark.parametrize("text", ["20240102", "2024-1-2", "2024-02-30", "2024-W01-1", ""])
def test_a_typed_day_is_strict(text):
    assert parse_day("2024-01-02") == date(2024, 1, 2)
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        parse_day(text)
