"""PostgreSQL as hosts often offer it: with pgvector in a schema of its own, or behind a pooler."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import postgres
import pytest
from helpers import QUOTAS, conflict, texts
from postgres import sql
from systems import EXPOSURE, manifests, shop

from decisis import InputError, Ledger

LOCKS = """SELECT 1 FROM pg_locks WHERE locktype = 'advisory'
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


@pytest.fixture(params=["transaction", "session"])
def pooled(request, postgres_server, database):
    if not postgres.pgbouncer():
        pytest.skip("PgBouncer is not installed; set PGBOUNCER to its path")
    with closing(postgres.Pooler(postgres_server, request.param)) as pooler:
        yield pooler.url(database)


@pytest.mark.scripted_judge
def test_pgvector_is_found_in_any_schema(database, models):
    with Ledger.open(database, models=models) as early:
        assert early.entries() == []
        sql(database, 'CREATE SCHEMA "Add-ons, too"; CREATE EXTENSION vector SCHEMA "Add-ons, too"')
        early.add("Money is returned within 14 days.")
    with Ledger.open(database, models=models) as ledger:
        assert ledger.search("refund window", min_confidence=0.1)
    assert sql(database, "SELECT 1 FROM decisis.vectors")


def test_a_schema_of_pgvector_that_the_role_may_not_use_names_the_remedy(cli, postgres_server, database):
    name = database.rpartition("/")[2]
    sql(database, f"CREATE ROLE {name} LOGIN; GRANT CREATE ON DATABASE {name} TO {name}")
    sql(database, "CREATE SCHEMA addons; CREATE EXTENSION vector SCHEMA addons")
    arguments = ("add", "Lunch is free.", "--ledger", postgres_server.url(name, user=name))
    assert "GRANT USAGE ON SCHEMA addons" in cli(*arguments).err
    sql(database, f"GRANT USAGE ON SCHEMA addons TO {name}")
    assert cli(*arguments).code == 0


@pytest.mark.scripted_judge
def test_everything_works_behind_a_pooler_and_leaves_nothing_on_its_sessions(pooled, database, models):
    with Ledger.open(pooled, models=models) as ledger:
        prior, _, question = conflict(ledger)
        with pytest.raises(InputError):
            ledger.answer(question.id, "no such key")
        ledger.answer(question.id, "supersede")
        assert ledger.search("size of exports", min_confidence=0.1)
        ledger.observe(manifests([*shop(), EXPOSURE]), source="shop")
        assert ledger.guard(ledger.add("Redis is private.").entries[0].id, not_public="cart-redis").findings
        assert ledger.graph().resources and ledger.access.holder(ledger.access.create("ci", "reader"))
        ledger.purge(prior.id)
        assert not sql(database, LOCKS)
        assert not sql(database, "SELECT 1 FROM pg_stat_activity WHERE state LIKE 'idle in%'")
        assert sql(database, "SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = 'journal'")[0][0]
        for _ in range(4):
            assert "decisis" not in sql(pooled, "SHOW search_path")[0][0]


def test_more_writers_than_a_pooler_has_sessions_take_turns(pooled, database):
    def add(number):
        with Ledger.open(pooled) as ledger:
            ledger.add(QUOTAS[number // 2].format(number + 1))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add, range(8)))
    with Ledger.open(pooled) as ledger:
        assert len(ledger.questions()) == 4 and not sql(database, LOCKS)


def test_a_writer_that_is_killed_behind_a_pooler_keeps_its_write_and_frees_its_lock(pooled, database):
    script = f"""
import os, signal, decisis
from decisis.store.store import Store
commit = Store.commit
Store.commit = lambda *given: (commit(*given), os.kill(os.getpid(), signal.SIGKILL))
decisis.Ledger.open({pooled!r}).add("First.")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    while sql(database, LOCKS):
        time.sleep(0.01)
    with Ledger.open(pooled) as ledger:
        ledger.add("Last.")
        assert texts(ledger) == {"First.", "Last."}
