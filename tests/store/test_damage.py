"""Local files that are damaged: a clear message, nothing lost, and the next run recovers."""

from datetime import timedelta

import pytest
from helpers import Clock, holders
from systems import EXPOSURE, manifests, shop

from decisis import Ledger

SECRET = "The launch partner is Zanzibarco."


def damage(path, place):
    data = bytearray(path.read_bytes())
    start = 0 if place == "start" else 4096
    data[start:] = b"\x5a" * (len(data) - start)
    path.write_bytes(data)


@pytest.fixture
def entry(models):
    with Ledger.open(models=models) as ledger:
        ledger.observe(manifests(shop()), source="shop")
        ledger.access.create("ci", "writer")
        ledger.add("Launches are on Mondays.")
        return ledger.add(SECRET).entries[0].id


@pytest.mark.parametrize("place", ["start", "middle"])
@pytest.mark.parametrize("name", ["index", "cache", "state", "tokens"])
def test_a_purge_erases_the_journal_whichever_file_is_damaged(cli, project, entry, name, place):
    damage(project / f".decisis/local/{name}.sqlite", place)
    result = cli("purge", entry)
    assert not holders(project, "Zanzibarco") and "undo" not in result.out
    assert (result.code, "run it again" in result.err) == ((3, True) if name == "state" else (0, False))
    assert "Launches are on Mondays." in cli("list").out


@pytest.mark.parametrize("place", ["start", "middle"])
@pytest.mark.parametrize(
    ("name", "remedy"), [("state", "observe each source"), ("tokens", "create the tokens")]
)
def test_doctor_names_a_damaged_file_and_its_remedy_works(cli, project, entry, name, remedy, place):
    damage(path := project / f".decisis/local/{name}.sqlite", place)
    found = cli("doctor", "--json").json["checks"][0]
    assert (
        path.name in found["detail"] and remedy in found["remedy"] and cli("add", "Lunch is free.").code == 0
    )
    path.unlink()
    assert cli("doctor", "--json").json["checks"][0]["state"] == "ok"


def test_a_job_does_not_wait_for_a_clock_that_was_set_back(models):
    with Ledger.open(clock=(clock := Clock()), models=models) as ledger:
        for objects in (shop(), [*shop(), EXPOSURE]):
            ledger.observe(manifests(objects), source="shop")
        ledger.watch(detect_only=True)
        assert ledger.internal.system.state.queue.claim(clock.now, clock.now + timedelta(minutes=20))
        assert ledger.watch().waiting == 1
        clock.now -= timedelta(days=365)
        assert ledger.watch().waiting == 0
