"""A wrong argument from Python raises InputError, as the methods' docstrings say, and writes nothing."""

import pytest
from helpers import add

from decisis import InputError


def test_a_row_must_be_a_mapping(offline):
    with pytest.raises(InputError, match="mapping"):
        offline.add_all([{"text": "Logs are JSON."}, 3])
    assert not offline.log()


def test_a_guard_needs_both_of_its_names(offline):
    entry = add(offline, "Only the cart talks to Redis.")
    with pytest.raises(InputError, match="2 arguments"):
        offline.guard(entry.id, no_call=("cart",))


def test_an_error_gives_its_remedy_apart(offline):
    with pytest.raises(InputError) as raised:
        offline.add("Logs are JSON.", date="soon")
    assert raised.value.remedy == "write it as YYYY-MM-DD."
    assert str(raised.value) == f"{raised.value.problem}; {raised.value.remedy}"
