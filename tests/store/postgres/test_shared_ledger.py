"""What only a shared ledger has to do. The rest is in the tests marked `contract`."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from helpers import COMMAND, QUOTAS, adr, commit, conflict, git, jsonl, texts, write
from msgspec.structs import replace
from postgres import sql
from systems import EXPOSURE, TRESPASS, manifests, shop

from decisis import InputError, Ledger, StoreError
from decisis.records.system.signals import Change, InvestigationRequest
from decisis.store import copying
from decisis.store.postgres.connection import lock_key
from decisis.store.state.state import State

SHORT, LONG = QUOTAS[1].format(14), QUOTAS[1].format(30)
NOW = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.fixture
def shared(database):
    """Opens the ledger once more, as another machine would."""
    opened = []
    yield lambda **options: opened.append(Ledger.open(database, **options)) or opened[-1]
    for ledger in opened:
        ledger.close()


def together(count, work):
    barrier = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda number: (barrier.wait(), work(number))[1], range(count)))


def wait_for_a_waiter(database):
    while not sql(database, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"):
        threading.Event().wait(0.01)


def test_reads_create_nothing_and_writers_that_start_together_migrate_once(shared, database, project):
    assert shared().entries() == [] and not sql(
        database, "SELECT 1 FROM pg_namespace WHERE nspname = 'decisis'"
    )
    ledgers = [shared() for _ in QUOTAS]
    together(len(QUOTAS), lambda number: ledgers[number].add(QUOTAS[number].format(1)))
    assert len(shared().entries()) == len(QUOTAS) and not (project / ".decisis").exists()


def test_a_newer_schema_is_refused(shared, database):
    shared().add(SHORT)
    sql(database, "INSERT INTO decisis.migrations VALUES (99)")
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        shared().add(LONG)


def test_the_state_tables_are_the_same_in_both_stores_and_all_are_copied(shared, database):
    shared().add(SHORT)
    with closing(State()) as state:
        tables = state.database.column(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        local = {
            each: state.database.column(f"SELECT name FROM pragma_table_info('{each}')") for each in tables
        }
    assert local == {table: names.split() for table, names in copying.STATE.items()}
    for table, columns in local.items():
        sql(database, f"SELECT {', '.join(columns)} FROM decisis.{table}")


@pytest.mark.parametrize("password", ["s3cret", "s3c@ret", "s3c/ret", "s3c%zzret", "s3c[ret"])
def test_a_refusal_is_clear_and_never_shows_the_password(cli, postgres_server, password):
    result = cli("list", "--ledger", postgres_server.url("absent", user=f"postgres:{password}"))
    assert result.code in (2, 3) and result.err.count("\n") == 1
    assert "s3c" not in result.err and "ret" not in result.err
    assert "does not exist" in result.err or "address cannot be read" in result.err


def test_a_missing_extension_names_the_remedy(cli, postgres_server, database):
    name = database.rpartition("/")[2]
    sql(database, f"CREATE ROLE {name} LOGIN; GRANT CREATE ON DATABASE {name} TO {name}")
    arguments = ("add", SHORT, "--ledger", postgres_server.url(name, user=name))
    assert "administrator run `CREATE EXTENSION vector`" in cli(*arguments).err
    sql(database, "CREATE EXTENSION vector")
    assert cli(*arguments).code == 0


def test_a_restart_is_reported_and_then_survived(shared, postgres_server):
    (ledger := shared()).add(SHORT)
    with ledger.internal.watching(detect_only=True) as poll:
        postgres_server.crash()
        try:
            with pytest.raises(StoreError, match=r"Cannot connect.*refused"):
                ledger.add(LONG)
            assert "trying again" in poll().failures[0].reason
        finally:
            postgres_server.start()
        assert "trying again" not in poll().failures[0].reason
    assert len(ledger.add(LONG).questions) == 1


@pytest.mark.contract
def test_two_conflicting_statements_at_the_same_moment_raise_their_question(store):
    def add(number):
        with Ledger.open(store) as ledger:
            return len(ledger.add((SHORT, LONG)[number]).questions)

    assert sorted(together(2, add)) == [0, 1]


def test_a_change_in_an_open_transaction_is_not_skipped(shared, database):
    slow, quick, watcher = shared(), shared(), shared()
    slow.observe(manifests(shop()), source="shop")
    watcher.watch(detect_only=True)
    paths = [write(f"{name}.jsonl", f'{{"from": "{name}", "to": "vault", "kind": "calls"}}') for name in "ab"]
    with ThreadPoolExecutor() as pool:
        with slow.internal.system.state.database.transaction():
            slow.observe(paths[0], source="shop-a")
            later = pool.submit(quick.observe, paths[1], source="shop-b")
            wait_for_a_waiter(database)
            assert sql(database, "SELECT head - cursor FROM decisis.positions") == [(0,)]
        later.result()
    outbox = watcher.internal.system.state.outbox
    rows = outbox.between(outbox.cursor, outbox.head)
    assert len(rows) == outbox.head - outbox.cursor
    assert [row.id for row in rows if isinstance(row, Change) and " calls " in row.id] == [
        "a calls vault",
        "b calls vault",
    ]


def test_a_detector_takes_over_when_the_one_at_work_dies(shared, database):
    first, second = shared(), shared()
    first.guard(first.add("Redis is private.").entries[0].id, not_public="cart-redis")
    first.observe(manifests([*shop(), EXPOSURE]), source="shop")
    with ThreadPoolExecutor() as pool:
        with pytest.raises(StoreError, match="was lost"), first.internal.system.state.database.transaction():
            first.internal.system.detect()
            waiting = pool.submit(second.watch, detect_only=True)
            wait_for_a_waiter(database)
            holder = f"locktype = 'advisory' AND granted AND objid = {lock_key('state') & 0xFFFFFFFF}"
            sql(database, f"SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE {holder}")
        assert len(waiting.result().findings) == 1
    assert len(first.findings(all=True).findings) == 1


def test_workers_pass_over_a_job_that_another_is_taking(shared):
    one, other = shared(), shared()
    one.observe(manifests(shop()), source="shop")
    one.observe(manifests(shop(TRESPASS)), source="shop")
    [signal] = [each for each in other.signals() if each.disposition == "queued"]
    ours, theirs = (ledger.internal.system.state.queue for ledger in (one, other))
    # With no anchor in common, it stays a job of its own.
    apart = replace(signal, anchors=("cart",))
    ours.enqueue(InvestigationRequest(signals=(apart,), first_seq=1, last_seq=1, topology="changed"))
    with one.internal.system.state.database.transaction():
        held = ours.claim(NOW, NOW + timedelta(minutes=1))
        assert theirs.claim(NOW, NOW + timedelta(hours=1)).number != held.number
        assert theirs.claim(NOW, NOW) is None
    heir = theirs.claim(NOW + timedelta(minutes=2), NOW + timedelta(hours=1))
    assert heir.number == held.number and not ours.finish(held) and theirs.finish(heir)


def test_a_filter_costs_the_hnsw_index_no_result(shared, database, models):
    ledger = shared(models=models)
    sql(database, f"ALTER DATABASE {database.rpartition('/')[2]} SET enable_sort = off")
    old = ledger.ingest(
        jsonl("old.jsonl", [f"Money is returned within {n} days." for n in range(300)]), check=False
    )
    ledger.ingest(
        jsonl("new.jsonl", [f"Shoppers get {n}% of their cash back." for n in range(5)], date="2020-01-01"),
        check=False,
    )
    ledger.close()
    assert (
        len(old.entries) == 300
        and len(shared(models=models).search("refund window", as_of="2021-01-01", min_confidence=0.1)) == 5
    )
    nearest = "vector <#> (SELECT vector FROM decisis.vectors LIMIT 1)"
    plan = sql(database, f"EXPLAIN SELECT passage FROM decisis.vectors ORDER BY {nearest} LIMIT 30")
    assert "vectors_nearest" in str(plan)


def test_files_come_from_each_repositorys_default_branch(shared, repository, tmp_path_factory, monkeypatch):
    git("remote", "add", "origin", "git@example.test:Acme/Shop.git")
    path, ledger = adr("docs/adr/0001-invitations.md", "Invitations", SHORT), shared()
    with pytest.raises(InputError, match="commit it first"):
        ledger.ingest(path)
    commit()
    assert ledger.ingest(path).entries[0].sources[0].ref == "acme/shop::docs/adr/0001-invitations.md"
    git("switch", "-qc", "work")
    adr(path, "Invitations", QUOTAS[1].format(7))
    adr("docs/adr/0002-onboarding.md", "Onboarding", LONG)
    commit()
    with pytest.raises(InputError, match="default branch"):
        ledger.ingest("docs")
    ledger.audit()
    assert SHORT in ledger.entries()[0].text and len(ledger.check_base("main").report.conflicts) == 1
    monkeypatch.chdir(tmp_path_factory.mktemp("billing"))
    git("init", "-q", "-b", "main")
    adr(path, "Invitations", LONG)
    commit()
    other = shared()
    [question] = other.ingest(path).questions
    assert len(other.entries()) == 2 and other.answer(question.id, "supersede").patch is None


def test_a_checkout_that_is_behind_cannot_set_the_files_back(shared, repository, monkeypatch):
    path, ledger = adr("docs/adr/0001-invitations.md", "Invitations", SHORT), shared()
    commit()
    ledger.ingest(path)
    adr(path, "Invitations", LONG)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00")
    commit()
    ledger.audit()
    git("reset", "-q", "--hard", "HEAD~1")
    with pytest.raises(InputError, match="pull first"):
        ledger.ingest(path)
    assert LONG in ledger.entries()[0].text
    git("reset", "-q", "--hard", "ORIG_HEAD")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
    adr(path, "Invitations", SHORT)
    commit()
    assert SHORT in ledger.ingest(path).entries[0].text


def test_a_whole_ledger_goes_there_and_back(offline, shared, database, repository, cli):
    offline.ingest(
        adr("docs/adr/0001-invitations.md", "Invitations", SHORT), write("AGENTS.md", "- Never force-push.\n")
    )
    write("AGENTS.md", "- Never force-push.\n- Always write tests.\n")
    offline.answer(offline.add(LONG).questions[0].id, "supersede")
    conflict(offline)
    offline.corrections(write("talk.txt", "User: From now on, always use pnpm for installs."))
    offline.guard(offline.add("Redis is private.").entries[0].id, not_public="cart-redis")
    for objects in (shop(), [*shop(TRESPASS), EXPOSURE]):
        offline.observe(manifests(objects), source="shop")
    findings = offline.findings()
    commit()
    there = cli("migrate", ".decisis", database, "--json")
    assert there.json["entries"] == 8 and cli("migrate", ".decisis", database, "--json").json == there.json
    remote = shared()
    assert remote.findings() == findings and remote.questions() == offline.questions()
    remote.observe(manifests(shop()), source="shop")
    assert remote.findings().findings == [] and remote.add("Lunch is free.").id
    assert "already holds another" in cli("migrate", ".decisis", database).err
    assert cli("migrate", database, "back").code == 0
    with Ledger.open("back") as back:
        assert texts(back, all=True) == texts(offline, all=True) | {"Lunch is free."}
        assert (
            back.findings(all=True) == remote.findings(all=True)
            and len(list(back.folder.glob("proposals/*.json"))) == 1
        )


def test_copies_logs_and_a_teams_statuses_go_there_and_back(offline, shared, database, repository, cli):
    write("AGENTS.md", f"- {SHORT}"), write("CLAUDE.md", f"- {LONG}")
    records = ("## D-1: Vendor\n\nStatus: Simmering\n\nWe buy from Acme.", "## D-2: Queue\n\nWe use Kafka.")
    write("DECISIONS.md", "\n\n".join(("# Decisions", *records)))
    offline.ingest(".", check=False)
    write("CLAUDE.md", f"- {SHORT}"), offline.ingest(".", check=False), commit()
    write(".decisis/config.toml", '[statuses]\nsimmering = "proposed"\n')
    assert "config.toml is not as committed" in cli("migrate", ".decisis", database).err
    commit()
    wanted = {(each.id, each.status, len(each.sources)) for each in offline.entries(all=True)}
    assert sorted(each[1:] for each in wanted) == [("live", 1), ("live", 2), ("proposed", 1)]
    assert cli("migrate", ".decisis", database).code == 0
    git("rm", "-q", ".decisis/config.toml"), commit()
    git("checkout", "-qb", "elsewhere"), write("notes.txt", "Lunch."), commit()
    assert cli("migrate", database, "back").code == 0
    with Ledger.open("back") as back:
        assert {(each.id, each.status, len(each.sources)) for each in back.entries(all=True)} == wanted


def test_a_teams_statuses_count_only_once_they_are_committed(shared, repository):
    adr("adr/0001-guests.md", "Guests", SHORT, "Simmering"), commit()
    (ledger := shared()).ingest("adr", check=False)
    write(".decisis/config.toml", '[statuses]\nsimmering = "retired"\n')
    assert [each.status for each in ledger.ingest("adr", check=False).entries] == ["live"]
    commit()
    assert [each.status for each in ledger.entries(all=True)] == ["retired"]


def test_a_target_that_lacks_a_file_is_refused_and_one_that_differs_is_not_verified(
    offline, cli, tmp_path_factory
):
    offline.ingest(path := adr("docs/adr/0001-invitations.md", "Invitations", SHORT))
    assert cli("migrate", ".decisis", tmp_path_factory.mktemp("backup") / "copy").code == 0
    (clone := tmp_path_factory.mktemp("clone")).joinpath(".git").mkdir()
    assert (
        "lacks 1 file" in cli("migrate", ".decisis", clone / ".decisis").err
        and not (clone / ".decisis").exists()
    )
    adr(clone / path, "Invitations", LONG)
    result = cli("migrate", ".decisis", clone / ".decisis")
    assert result.code == 3 and "differs in 1 entry, such as docs/adr/0001" in result.err


def test_a_second_migration_overwrites_nothing(offline, shared, database, cli):
    offline.add(SHORT)
    offline.access.create("old", "writer")
    offline.observe(manifests(shop()), source="shop")
    assert cli("migrate", ".decisis", database, "--json").json["tokens"] == 1
    (remote := shared()).access.revoke("old")
    assert cli("migrate", ".decisis", database).code == 0 and not remote.access.tokens()
    remote.observe(manifests(shop(TRESPASS)), source="shop")
    graph = remote.graph()
    assert "has been used" in cli("migrate", ".decisis", database).err and remote.graph() == graph
    assert "to itself" in cli("migrate", database, f"{database}?client_encoding=utf8").err


def test_a_hook_reads_a_shared_ledger(shared, database):
    shared().add(SHORT)
    event = '{"hook_event_name": "UserPromptSubmit", "prompt": "Change when invitations expire"}'
    code = "import sys; from decisis.agents.hooks import running; running.DEADLINE = 60; running.main()"
    done = subprocess.run(
        [COMMAND[0], "-c", code],
        input=event,
        env=os.environ | {"DECISIS_LEDGER": database},
        capture_output=True,
        text=True,
    )
    assert SHORT in done.stdout


def test_an_audit_on_the_default_branch_follows_edits_moves_and_removals(shared, repository):
    rules, ledger = write("AGENTS.md", "- Never force-push.\n- Always write tests.\n"), shared()
    adr("adr/0001-invitations.md", "Invitations", SHORT)
    commit()
    record = ledger.ingest("adr", rules).entries[0]
    git("mv", "adr", "decisions")
    write(rules, "- Never force-push.\n")
    commit()
    ledger.audit()
    assert [each.sources[0].ref.partition("::")[2] for each in ledger.entries()] == [
        "decisions/0001-invitations.md",
        "AGENTS.md",
    ]
    assert (
        "decisions/0001-invitations.md" in ledger.supersede(record.id, ledger.add(LONG).entries[0].id).patch
    )


def test_a_purge_leaves_the_text_in_no_row(shared, database, postgres_server, models):
    ledger = shared(models=models)
    entry = ledger.add("The launch partner is Zanzibarco.", source="zanzibarco call").entries[0]
    ledger.search("partner")
    assert "backups" in ledger.purge(entry.id).notes[0]
    dump = postgres_server.run("pg_dump", database).lower()
    assert b"[purged]".hex().encode() in dump and not sql(database, "SELECT 1 FROM decisis.vectors")
    assert b"anzibar" not in dump and b"anzibar".hex().encode() not in dump
