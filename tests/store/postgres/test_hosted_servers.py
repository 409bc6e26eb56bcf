"""PostgreSQL as hosts often offer it: with pgvector in a schema of its own, or behind a pooler."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from helpers import QUOTAS, conflict
from postgres import sql
from systems import EXPOSURE, manifests, shop

from decisis import InputError, Ledger

LOCKS = """SELECT 1 FROM pg_locks WHERE locktype = 'advisory'
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


@pytest.fixture
def pooled(database, monkeypatch):
    """The database as a pooler in transaction mode shows it: each transaction may get another session."""
    execute = psycopg.Cursor.execute

    def on_another_session(cursor, *arguments, **options):
        session = cursor.connection.pgconn
        if session.transaction_status == psycopg.pq.TransactionStatus.IDLE:
            assert not session.exec_(f"{LOCKS} AND pid = pg_backend_pid()".encode()).ntuples
            session.exec_(b"DISCARD ALL")
        return execute(cursor, *arguments, **options)

    monkeypatch.setattr(psycopg.Cursor, "execute", on_another_session)
    monkeypatch.setattr(psycopg.ConnectionInfo, "backend_pid", 0)
    return database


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


def test_writers_behind_a_pooler_take_turns(pooled, database):
    def add(number):
        with Ledger.open(pooled) as ledger:
            ledger.add(QUOTAS[number // 2].format(number + 1))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add, range(8)))
    with Ledger.open(pooled) as ledger:
        assert len(ledger.questions()) == 4 and not sql(database, LOCKS)
