import subprocess
import sys

import numpy as np
import pytest
from helpers import QUOTAS, add, adr, write

from decisis.text.language import is_english
from decisis.text.sentences import sentences


@pytest.mark.parametrize(
    ("prior", "new", "verdict", "reason"),
    [
        ("Use uv for installs.", "use `uv` for  installs", "same", "the same text"),
        ("Locks expire after 120 seconds.", "Locks expire after two minutes.", "same", "amounts"),
        ("Locks are swept at 3:30 pm.", "Locks are swept at 15:30.", "same", "amounts"),
        ("Locks are swept at 9am.", "Locks are swept at 9:00.", "same", "amounts"),
        ("Locks are swept at noon.", "Locks are swept at 12 a.m.", "conflict", "12:00 ≠ 00:00"),
        ("A shard holds 2.5 million keys.", "A shard holds 2500k keys.", "same", "amounts"),
        ("El bloqueo vence a los 5 días.", "El bloqueo vence a las 2 semanas.", "conflict", "5 días ≠ 2"),
        ("Locks expire after 2 minutes.", "Locks expire after 2 hours.", "conflict", "2 minutes ≠ 2 hours"),
        ("A seat costs $1,000.", "A seat costs $1200.", "conflict", "$1,000 ≠ $1200"),
        ("The cache runs version 3.1", "The cache runs version 3.10", "conflict", "3.1 ≠ 3.10"),
        ("Freezers are kept at -18 degrees.", "Freezers are kept at 18 degrees.", "conflict", "-18 ≠ 18"),
        ("The worker retries uploads.", "The worker doesn't retry uploads.", "conflict", "not"),
        ("Always rebase branches.", "Never rebase branches.", "conflict", "Never"),
        ("Builds run on Jenkins.", "Builds run on Buildkite.", "conflict", "Jenkins ≠ Buildkite"),
        (
            "Sitzungen enden nach 10 Minuten.",
            "Sitzungen enden nach 2 Stunden.",
            "conflict",
            "10 Minuten ≠ 2 Stunden",
        ),
        ("Логи хранятся 30 дней.", "Логи хранятся 90 дней.", "conflict", "30 ≠ 90"),
        ("日志保留30天。", "日志保留90天。", "conflict", "30 ≠ 90"),
        ("接口需要登录。", "接口不需要登录。", "conflict", "不"),
    ],
)
def test_the_rules_need_no_model(offline, prior, new, verdict, reason):
    result = offline.compare(prior, new)
    assert (result.verdict, result.unchecked) == (verdict, None) and reason in result.reason


@pytest.mark.parametrize(
    ("prior", "new"),
    [
        ("Rack 3 is in Leeds.", "Rack 4 is in Leeds."),
        ("Rack 3 holds 10 servers.", "Rack 4 holds 12 servers."),
        ("Billing is written in Go.", "Search is written in Go."),
        ("We use Redis.", "We use Kafka."),
        ("Teams may have 3 projects.", "Teams may have 10 members."),
        ("Retry when x > 3.", "Retry when x < 3."),
    ],
)
def test_the_rules_do_not_guess(offline, prior, new):
    result = offline.compare(prior, new)
    assert result.verdict == "unsure" and "models" in result.unchecked


@pytest.mark.parametrize(
    ("prior", "new", "verdicts"),
    [
        ("Docs are built with Sphinx.", "MkDocs generates our documentation site.", {"conflict"}),
        (
            "Interns may not deploy to production.",
            "Anyone, interns included, can ship to prod.",
            {"conflict"},
        ),
        ("We lint with Pylint.", "Pylint has been removed from the project.", {"conflict"}),
        ("The iOS app is released weekly.", "The Android app is released monthly.", {"parallel"}),
        ("Docs are built with Sphinx.", "Any Sphinx warning fails the docs build.", {"related"}),
        ("Docs are built with Sphinx.", "We use Sphinx to build the documentation.", {"same"}),
        ("Docs are built with Sphinx.", "Lunch is catered on Fridays.", {"unrelated"}),
        ("Docs are built with Sphinx. They are in English.", "Docs are built with Sphinx.", {"related"}),
    ],
)
def test_the_model_tells_conflicts_from_neighbours(ledger, prior, new, verdicts):
    assert ledger.compare(prior, new).verdict in verdicts


def test_what_the_model_cannot_read_is_unsure(ledger):
    result = ledger.compare("Die Daten bleiben in der EU.", "Wir sichern die Datenbank in den USA.")
    assert result.verdict == "unsure" and "English" in result.unchecked


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Use Redis", True),
        ("Deploy to the de-DE and en-GB sites via LA.", True),
        ("The café API returns naïve datetimes.", True),
        ("Los usuarios deben iniciar sesión.", False),
        ("Les journaux sont conservés un an.", False),
        ("Wij gebruiken een wachtrij voor taken.", False),
        ("ログは Loki に送る。", False),
    ],
)
def test_language(text, english):
    assert is_english(text) == english


def test_sentences():
    text = "Use v1.2, e.g. for the U.S. site. npm is banned!\n- one\n- two\n\n先这样。再那样。"
    assert sentences(text) == [
        "Use v1.2, e.g. for the U.S. site.",
        "npm is banned!",
        "one",
        "two",
        "先这样。",
        "再那样。",
    ]


def test_a_verdict_does_not_depend_on_its_batch(models):
    pairs = [(QUOTAS[0].format(1), f"Exports stay small{' enough' * n}.") for n in range(4)]
    together = models.judge.logits(pairs)
    alone = np.concatenate([models.judge.logits([pair]) for pair in pairs])
    assert np.abs(together - alone).max() < 0.25


def test_a_thread_that_outlives_the_main_one_can_use_the_model(installed_models):
    script = """
import threading, decisis
def work():
    threading.main_thread().join()
    print(decisis.Ledger.open().compare("Jobs run on Sidekiq.", "Use Resque for the jobs.").verdict)
threading.Thread(target=work).start()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("conflict\n", "")


def test_with_no_model_a_write_is_saved_and_says_so_and_the_next_audit_checks_it(offline, ledger):
    add(offline, "Docs are built with Sphinx.")
    written = offline.add("MkDocs generates our documentation site.")
    assert "decisis models --download" in written.unchecked and not written.questions
    assert len(ledger.audit().questions) == 1


def test_a_replacement_that_nobody_wrote_down_is_a_conflict_and_a_follow_up_is_not(ledger):
    adr(
        "adr/0001-solr.md",
        "Use Solr for site search",
        "We will run Solr to index and search the catalogue.",
        context="Customers need to search the catalogue.",
    )
    adr(
        "adr/0002-cdn.md",
        "Serve images from a CDN",
        "Images are served by Fastly.",
        context="Pages load slowly abroad.",
    )
    adr(
        "adr/0003-purge.md",
        "Purge the CDN on upload",
        "An upload purges its image from Fastly.",
        context="The CDN serves stale images.",
    )
    adr(
        "adr/0004-search.md",
        "Site search in PostgreSQL",
        "The catalogue is searched with PostgreSQL full-text indexes.",
        context="Solr is costly to run, and its index lags behind the catalogue.",
    )
    audit = ledger.audit("adr")
    assert [(each.prior.title, each.new.title) for each in audit.conflicts] == [
        ("Use Solr for site search", "Site search in PostgreSQL")
    ]


def test_a_folder_in_another_language_is_not_called_clean(ledger):
    adr("adr/0001-a.md", "Datenbank", "Wir speichern die Daten in einer relationalen Datenbank.")
    adr("adr/0002-b.md", "Speicher", "Die Daten werden ab jetzt nur in Dateien abgelegt.")
    audit = ledger.audit("adr")
    assert "English" in audit.unchecked and len(audit.skipped) == 2


def test_a_time_of_day_in_another_form_is_the_same(offline):
    assert offline.compare("Backups run at 14:00 UTC.", "Backups run at 2pm UTC.").verdict == "same"


def test_advice_that_shares_a_file_raises_no_question(ledger):
    write(
        "AGENTS.md", "- Use middleware for logging.\n- Use signals to keep logging out of business logic.\n"
    )
    assert not ledger.audit("AGENTS.md").conflicts
    write("AGENTS.md", "- Lines are at most 80 characters.\n- Lines are at most 120 characters.\n")
    assert ledger.audit("AGENTS.md").conflicts
