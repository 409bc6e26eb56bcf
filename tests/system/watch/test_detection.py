import shutil
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from helpers import Clock, adr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from systems import (
    EXPOSURE,
    TRESPASS,
    app,
    binding,
    decide,
    deploy,
    detect,
    http,
    open_findings,
    policy,
    query,
    service,
    shop,
    thing,
    traffic,
)

from decisis import InputError, Ledger, StoreError
from decisis.models.loader import Models
from decisis.store.postgres.connection import Postgres
from decisis.store.sqlite import Sqlite
from decisis.store.state import baselines, outbox

pytestmark = pytest.mark.contract

HARDENED = {"container": {"securityContext": {"runAsNonRoot": True}}}
POLICY = policy("redis", "cart-redis", "cart")


def after(ledger, before, now):
    deploy(ledger, before)
    assert not detect(ledger).signals
    deploy(ledger, now)
    return {(each.risk, *each.reasons) for each in detect(ledger).signals}


@pytest.mark.parametrize(
    ("before", "now", "signals"),
    [
        (
            shop(),
            [*shop(image="shop/web:2", labels={"v": "2"}), service("more", "web"), thing("ConfigMap", "m")],
            set(),
        ),
        (shop(), shop(TRESPASS), {("medium", "new_communication_path", "established_source")}),
        (shop(), shop() + app("new", TRESPASS), {("low", "new_communication_path", "first_source_activity")}),
        (
            shop(),
            shop({"X_URL": "https://x.example.com"}),
            {("high", "new_communication_path", "established_source", "external_destination")},
        ),
        (
            shop(),
            shop({"X_URL": "https://kubernetes.default.svc"}),
            {("high", "new_communication_path", "established_source", "sensitive_destination_role")},
        ),
        (shop(), [*shop(), EXPOSURE], {("high", "new_public_exposure")}),
        (shop(**HARDENED), shop(), {("high", "security_semantics_removed")}),
        (shop(), shop(hostPID=True), {("medium", "security_semantics_changed")}),
        (shop(), shop(serviceAccountName="admin"), {("medium", "workload_identity_changed")}),
        (shop(), [*shop(), binding("default", "edit")], {("medium", "sensitive_resource_added")}),
        ([*shop(), POLICY], shop(), {("high", "lost_governance"), ("high", "security_semantics_removed")}),
        (
            [*shop(), POLICY],
            [*shop(), policy("redis", "cart-redis", ingress=[{}])],
            {("high", "lost_governance"), ("medium", "security_semantics_changed")},
        ),
        ([*shop(), POLICY], [*shop(), policy("renamed", "cart-redis", "cart")], set()),
        ([*shop(), POLICY], app("web"), set()),
    ],
)
def test_novelty_in_manifests(offline, before, now, signals):
    assert after(offline, before, now) == signals


def test_the_first_sight_of_a_source_is_quiet_but_for_what_it_does_to_known_parts(offline):
    deploy(offline, shop())
    deploy(
        offline,
        [*app("blog"), service("out", "blog", type="NodePort"), binding("blog", "edit"), EXPOSURE],
        source="more",
    )
    traffic(offline, http("web", "cart"), query("web", "cart-redis"))
    assert [each.anchors for each in detect(offline).signals] == [("cart-redis",)]


def test_traces_alone_make_a_window_and_queue_a_request(offline):
    traffic(offline, http("web", "cart"))
    traffic(offline, http("web", "vault"), http("web", "mail"), http("web", "cart", "DELETE"))
    result = detect(offline)
    assert {each.anchors for each in result.signals} == {("web", "vault"), ("web", "mail")}
    traffic(offline, http("web", "search"))
    assert (result.waiting, detect(offline).waiting) == (1, 1)
    [finding] = offline.watch().findings
    analysis = offline.explain(finding.id).analysis
    assert {each.anchors[1] for each in analysis.signals} == {"vault", "mail", "search"}


def test_a_signal_on_what_a_decision_names_is_at_least_medium(offline):
    entry = decide(offline, "Only the cart service talks to Redis.")
    deploy(offline, shop())
    detect(offline)
    deploy(offline, shop() + app("new", TRESPASS))
    [signal] = detect(offline).signals
    assert (signal.risk, signal.entries, signal.disposition) == ("medium", (entry,), "queued")


@pytest.mark.folder_only
def test_a_new_or_changed_entry_makes_the_watcher_look_again(offline):
    deploy(offline, shop())
    decide(offline, "Invoices are numbered without gaps.")
    adr("adr/0001-x.md", "Baskets", "Baskets expire after a week.", context="The web service is slow.")
    offline.ingest("adr", check=False)
    assert not detect(offline).signals
    adr("adr/0001-x.md", "Baskets", "Baskets are kept in the cart Redis.")
    assert {each.fact for each in detect(offline).signals} == {"cart-redis", "cart calls cart-redis"}
    assert list(offline.graph().governing) == ["cart-redis"]


@pytest.fixture
def entry(offline):
    return decide(offline, "Baskets have one home.")


@pytest.mark.parametrize(
    "rule",
    [
        {"no_call": ("WEB", "*redis")},
        {"only_caller": ("cart,backup", "default/cart-redis")},
        {"not_public": "cart-*"},
        {"cel": 'kind == "calls" && to.store && from.name != "cart"'},
        {"cel": "resource.store && resource.public"},
    ],
)
def test_a_guard_cites_its_entry_once_and_resolves(offline, entry, rule):
    deploy(offline, shop())
    assert not offline.guard(entry, **rule).findings
    deploy(offline, [*shop(TRESPASS), EXPOSURE])
    [finding] = detect(offline).findings
    assert (finding.origin, finding.entries, finding.places[0].ref) == ("rule", (entry,), "k8s.yaml")
    deploy(offline, [*shop(TRESPASS, image="shop/web:2"), EXPOSURE])
    assert not detect(offline).findings
    deploy(offline, shop())
    assert [each.id for each in detect(offline).resolved] == [finding.id] and not offline.findings().findings


def test_a_guard_is_checked_when_added_and_lives_as_long_as_its_entry(offline, entry):
    deploy(offline, shop(TRESPASS))
    guarded = offline.guard(entry, only_caller=("cart", "cart-redis"))
    assert guarded.findings == detect(offline).findings == open_findings(offline) != []
    retired = offline.retire(entry)
    assert not open_findings(offline) and not offline.guards()
    offline.undo(retired.id)
    assert len(open_findings(offline)) == 1
    offline.remove_guard(guarded.guard.id[:5])
    assert [each.note for each in offline.findings(all=True).findings] == ["its guard was removed"]


@pytest.mark.folder_only
def test_a_guard_that_is_absent_on_this_branch_suspends_its_finding_and_keeps_the_acknowledgement(
    offline, entry, project
):
    deploy(offline, shop(TRESPASS))
    journal = project / ".decisis/journal"
    before = set(journal.iterdir())
    [finding] = offline.guard(entry, no_call=("web", "cart-redis")).findings
    offline.acknowledge(finding.id, "Until the migration ends")
    moved = {path: path.rename(project / path.name) for path in set(journal.iterdir()) - before}
    assert [each.status for each in offline.findings(all=True).findings] == ["invalidated"]
    for home, path in moved.items():
        path.rename(home)
    assert [(each.status, each.note) for each in offline.findings().findings] == [
        ("acknowledged", "Until the migration ends")
    ]


@pytest.mark.folder_only
def test_an_acknowledgement_holds_in_another_clone_and_can_be_undone(offline, entry, project):
    deploy(offline, shop(TRESPASS))
    [finding] = offline.guard(entry, no_call=("web", "cart-redis")).findings
    write = offline.acknowledge(finding.id.split(":")[2][:6], "Known").id
    shutil.copytree(project / ".decisis/journal", project / "clone/.decisis/journal")
    with Ledger.open(project / "clone/.decisis") as clone:
        deploy(clone, shop(TRESPASS))
        assert [each.status for each in detect(clone).findings] == ["acknowledged"]
    offline.undo(write)
    assert len(open_findings(offline)) == 1


def test_the_latest_reason_for_an_acknowledgement_is_shown_until_it_is_undone(offline, entry):
    deploy(offline, shop(TRESPASS))
    [finding] = offline.guard(entry, no_call=("web", "cart-redis")).findings
    writes = [offline.acknowledge(finding.id, f"Until week {week}").id for week in range(1, 6)]
    assert [each.note for each in offline.findings().findings] == ["Until week 5"]
    offline.undo(writes[-1])
    assert [each.note for each in offline.findings().findings] == ["Until week 4"]


def test_a_shadow_guard_only_signals_until_it_is_made_active(offline, entry):
    deploy(offline, shop(TRESPASS))
    offline.guard(entry, no_call=("web", "cart-redis"), shadow=True)
    result = detect(offline)
    assert [each.origin for each in result.signals] == ["shadow"] and not result.findings
    assert len(offline.guard(entry, no_call=("web", "cart-redis")).findings) == len(offline.guards()) == 1


def test_a_rule_sees_removals_and_operations(offline, entry):
    offline.guard(entry, cel='removed && kind == "governed_by" && from.store')
    offline.guard(entry, cel='operation.startsWith("DELETE") && outcome == "denied"')
    deploy(offline, [*shop(), POLICY])
    deploy(offline, shop())
    traffic(offline, http("web", "cart", "DELETE"), http("web", "cart", status=403))
    assert [each.summary.partition(",")[0] for each in open_findings(offline)] == [
        "cart-redis is no longer governed by NetworkPolicy redis"
    ]
    deploy(offline, [*shop(), POLICY])
    traffic(offline, http("web", "cart", "DELETE", status=403))
    assert [each.facts for each in open_findings(offline)] == [("web calls cart",)]


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("to.nmae == 'x'", "undeclared reference to 'to.nmae'"),
        ("to.name", "true or false"),
        ("to.store == 1", "no matching overload"),
        ("resource.store && to.store", "undeclared"),
        ("to.name.matches('(')", "regular expression"),
        ("(", "Syntax error"),
    ],
)
def test_a_rule_is_checked_when_saved(offline, entry, expression, words):
    with pytest.raises(InputError, match=words):
        offline.guard(entry, cel=expression)
    assert not offline.guards()


def test_a_failing_rule_is_reported_and_loses_nothing(offline, entry):
    offline.guard(entry, cel='resource.id == "web" && resource.labels["tier"] == "edge"')
    offline.guard(entry, no_call=("web", "cart-redis"))
    deploy(offline, shop(labels={"tier": "edge"}))
    deploy(offline, shop(TRESPASS))
    for _ in range(2):
        [failure] = detect(offline).failures
        assert "Key not found" in failure.reason and len(open_findings(offline)) == 2
    deploy(offline, shop(TRESPASS, labels={"tier": "core"}))
    assert not detect(offline).failures and len(open_findings(offline)) == 1


def test_a_glob_that_matches_nothing_gets_a_warning(offline, entry):
    deploy(offline, shop())
    assert offline.guard(entry, not_public="redis").warnings == [
        "Nothing in the graph is named redis; did you mean cart-redis?"
    ]


def test_changes_during_downtime_are_seen_and_history_outlives_the_process(offline, entry, project):
    offline.guard(entry, not_public="cart-redis")
    for objects in (shop(), [*shop(), EXPOSURE], shop()):
        deploy(offline, objects)
    with Ledger.open() as later:
        result = detect(later)
    assert [each.status for each in result.findings] == ["resolved"] and not result.open
    assert "new_public_exposure" in {reason for each in result.signals for reason in each.reasons}
    state = offline.internal.system.state
    assert state.history.moments(["cart-redis"]) and not state.outbox.between(0, 10**9)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM outbox WHERE seq = (SELECT max(seq) FROM outbox)",
        "DELETE FROM checkpoints",
        "UPDATE outbox SET body = (SELECT body FROM outbox ORDER BY seq LIMIT 1)",
        None,
    ],
)
def test_a_gap_is_a_rebase_on_the_graph_as_it_is(offline, entry, monkeypatch, damage):
    offline.guard(entry, not_public="cart-redis")
    deploy(offline, shop())
    detect(offline)
    monkeypatch.setattr(outbox, "BACKLOG", 1000 if damage else 1)
    deploy(offline, [*shop(), EXPOSURE])
    deploy(offline, [*shop(TRESPASS), EXPOSURE])
    state = offline.internal.system.state
    state.database.rows(damage or "SELECT 1")
    assert len(detect(offline).open) == 1 and state.seen.digest == state.graph.digest
    offline.watch()
    analyses = [offline.explain(each.id).analysis for each in offline.signals() if each.origin == "novelty"]
    assert {each.packet.topology_change for each in analyses} == {"unknown"}


def test_history_is_bounded(offline, monkeypatch):
    monkeypatch.setattr(baselines, "BASELINES", 3)
    monkeypatch.setattr(baselines, "MOMENTS", 4)
    for name in "abcdefg":
        traffic(offline, http("web", name))
    detect(offline)
    kept = offline.internal.system.state.history
    assert [each.to for each in kept.baselines(["web"])] == list("efg") and len(
        kept.moments([*"abcdefg"])
    ) == 4


def test_a_damaged_state_file_is_named_and_left_alone(project):
    with Ledger.open() as ledger:
        deploy(ledger, shop())
    Path(".decisis/local/state.sqlite").write_bytes(b"not a database" * 100)
    with (
        Ledger.open() as ledger,
        pytest.raises(StoreError, match=r"state.sqlite is damaged.*observe each source again"),
    ):
        ledger.findings()


def test_detection_never_calls_a_model(project):
    class Forbidden:
        def __getattr__(self, name):
            raise AssertionError(name)

    with Ledger.open() as ledger:
        entry = decide(ledger, "Only cart talks to cart-redis.")
    with Ledger.open(models=Models(*[Forbidden()] * 3)) as ledger:
        ledger.guard(entry, only_caller=("cart", "cart-redis"))
        deploy(ledger, shop(TRESPASS))
        assert detect(ledger).findings


class Crash(BaseException):
    pass


class Crasher:
    """Stops the program at the nth statement that it sends to a database."""

    def __init__(self, patch):
        self.left = None
        for kind, name in product((Sqlite, Postgres), ("rows", "many")):
            patch.setattr(kind, name, self._counting(getattr(kind, name)))

    def _counting(self, method):
        def counted(database, *arguments):
            name = getattr(database, "_name", None) or (database.path and database.path.stem)
            if self.left is not None and name == "state":
                self.left -= 1
                if self.left < 0:
                    self.left = None
                    raise Crash
            return method(database, *arguments)

        return counted


def test_the_cursor_advances_only_after_the_sinks_record_the_evaluation(offline, entry, monkeypatch):
    offline.guard(entry, not_public="cart-redis")
    deploy(offline, shop())
    detect(offline)
    deploy(offline, [*shop(), EXPOSURE])
    state, crasher, seen = offline.internal.system.state, Crasher(monkeypatch), set()
    for step in range(200):
        crasher.left = step
        with suppress(Crash):
            offline.signals()
        crasher.left = None
        seen.add(
            (
                state.outbox.cursor == state.outbox.head,
                len(state.findings.all()),
                len(state.signals.all()),
                state.queue.waiting(),
            )
        )
    assert seen == {(False, 0, 0, 0), (True, 1, 2, 1)}


CALLS = [("web", "cart-redis"), ("cart", "cart-redis"), ("batch", "cart-redis"), ("web", "vault")]
STEPS = st.lists(
    st.one_of(st.tuples(st.booleans(), st.booleans(), st.booleans()), st.sampled_from(CALLS)),
    min_size=2,
    max_size=6,
)
CRASHES = st.one_of(st.none(), st.integers(0, 90))


@settings(
    max_examples=25, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(STEPS, st.data())
def test_any_batching_with_a_crash_at_any_step_ends_with_the_same_open_findings(
    tmp_path_factory, steps, data
):
    def play(erratic, crasher):
        folder, reported = tmp_path_factory.mktemp("ledger"), []

        def attempt(action):
            crasher.left = data.draw(CRASHES) if erratic else None
            with suppress(Crash), Ledger.open(folder, clock=Clock()) as ledger:
                return action(ledger)
            with Ledger.open(folder, clock=Clock()) as ledger:
                return action(ledger)

        with Ledger.open(folder) as ledger:
            entry = decide(ledger, "Baskets have one home.")
            ledger.guard(entry, only_caller=("cart", "cart-redis"))
            ledger.guard(entry, not_public="*redis")
            ledger.guard(entry, cel='kind == "calls" && to.public')
            ledger.guard(entry, cel='removed && kind == "governed_by"')
        held = []
        for step in steps:
            if len(step) == 2:
                held += query(*step)
            else:
                objects = shop(TRESPASS if step[0] else None) + [EXPOSURE] * step[1] + [POLICY] * step[2]
                attempt(lambda ledger, objects=objects: deploy(ledger, objects))
            if held and (not erratic or data.draw(st.booleans())):
                attempt(lambda ledger, held=held: traffic(ledger, held))
                held = []
            if not erratic or data.draw(st.booleans()):
                reported += [attempt(detect)]
        if held:
            attempt(lambda ledger: traffic(ledger, held))
        reported += [attempt(detect)]
        crasher.left = None
        with Ledger.open(folder) as ledger:
            everything, state = ledger.findings(all=True).findings, ledger.internal.system.state
            assert len({(each.guard, each.facts) for each in everything}) == len(everything)
            signals = [each.id for result in reported for each in result.signals]
            assert len(signals) == len(set(signals)) and state.seen.digest == state.graph.digest
            return sorted(each.id for each in everything if each.status == "open"), state.graph.digest

    with pytest.MonkeyPatch.context() as patch:
        crasher = Crasher(patch)
        assert play(True, crasher) == play(False, crasher)


def test_an_acknowledgement_does_not_cover_another_way_in(offline, entry):
    deploy(offline, [*shop(), EXPOSURE])
    offline.acknowledge(offline.guard(entry, not_public="cart-redis").findings[0].id, "For the demo")
    detect(offline)
    deploy(offline, [*shop(), service("world", "cart-redis", type="NodePort")])
    [finding] = detect(offline).open
    assert "NodePort Service world" in finding.summary and offline.findings().findings == [finding]
