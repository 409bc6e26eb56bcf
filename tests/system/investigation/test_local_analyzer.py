import pytest
from systems import (
    EXPOSURE,
    app,
    binding,
    decide,
    deploy,
    http,
    policy,
    query,
    service,
    shop,
    traffic,
)


def changed(ledger, *texts):
    """web begins to read cart's Redis."""
    entries = [decide(ledger, text) for text in texts]
    traffic(ledger, http("web", "cart"), query("cart", "cart-redis"))
    assert not ledger.watch().findings
    traffic(ledger, query("web", "cart-redis"))
    return entries, ledger.watch()


@pytest.mark.parametrize(
    ("text", "guard"),
    [
        ("Only the cart service talks to Redis.", ("--only-caller", "cart", "cart-redis")),
        ("web must never connect to cart-redis.", ("--no-call", "web", "cart-redis")),
        ("The cart Redis is private to cart.", ("--only-caller", "cart", "cart-redis")),
    ],
)
def test_a_decision_in_plain_words_catches_new_traffic_and_offers_its_guard(ledger, text, guard):
    entries, result = changed(ledger, text, "web is written in Go.")
    [finding] = result.findings
    assert (finding.entries, finding.resources, finding.offered_guard[1:]) == (
        (entries[0],),
        ("web", "cart-redis"),
        guard,
    )


@pytest.mark.parametrize(
    "texts",
    [
        ["Both cart and web may read cart-redis."],
        ["Only cart writes to cart-redis."],
        ["cart-redis keeps baskets for a week, and never longer."],
        ["Only cart talks to cart-redis.", "As an exception, web is allowed to read cart-redis."],
    ],
)
def test_the_same_traffic_is_no_finding_where_it_is_allowed(ledger, texts):
    result = changed(ledger, *texts)[1]
    assert not result.findings and [each.note for each in result.signals] == ["no finding"]


def test_a_new_decision_is_set_against_what_already_runs(ledger):
    deploy(ledger, [*shop(), service("out", "cart", type="LoadBalancer")])
    assert not ledger.watch().findings
    entry = decide(ledger, "cart is internal, and must never be reachable from the internet.")
    [finding] = ledger.watch().findings
    assert (
        finding.offered_guard == (entry[:6], "--not-public", "cart")
        and "LoadBalancer" in finding.places[0].says
    )


VAULT = [*app("vault"), service("out", "web", type="LoadBalancer")]
ADMIN = [binding("deployer", "edit"), *app("ci", serviceAccountName="deployer")]


@pytest.mark.parametrize(
    ("before", "now", "category"),
    [
        (shop(), [*shop(), EXPOSURE], "new_exposure"),
        (shop(), [*shop(), service("out", "web", type="LoadBalancer")], None),
        ([*shop(), policy("p", "cart-redis", "cart")], shop(), "loss_of_governance"),
        (shop() + VAULT, shop({"VAULT_ADDR": "vault:8200"}) + VAULT, "possible_lateral_path"),
        (shop() + VAULT, [*shop({"VAULT_ADDR": "vault:8200"}), *VAULT, policy("p", "vault", "web")], None),
        (shop() + ADMIN, shop(serviceAccountName="deployer") + ADMIN, "identity_reuse"),
        (shop() + ADMIN, shop(serviceAccountName="web") + ADMIN, None),
        (shop(), [*shop(), binding("default", "cluster-admin")], "unknown_security_effect"),
    ],
)
def test_plain_dangers_need_no_decision_and_no_model(offline, before, now, category):
    deploy(offline, before)
    deploy(offline, now)
    result = offline.watch()
    assert [each.category for each in result.findings] == [category] * bool(category) and not result.failures


def test_without_the_model_a_decision_is_not_called_kept(offline):
    result = changed(offline, "Only cart talks to cart-redis.")[1]
    assert not result.findings and "could not be investigated" in result.failures[0].reason


def test_a_decision_in_another_language_is_not_called_kept(ledger):
    result = changed(ledger, "Nur der Dienst cart darf auf cart-redis zugreifen, und sonst niemand.")[1]
    assert "not in English" in result.failures[0].reason


def test_an_acknowledgement_does_not_cover_another_problem_of_the_same_resource(offline):
    redis = app("cart-redis", image="redis:7", serviceAccountName="deployer")
    for objects in (app("cart-redis", image="redis:7"), redis):
        deploy(offline, [*ADMIN, *objects, policy("p", "cart-redis", "ci")])
    offline.acknowledge(offline.watch().findings[0].id, "Sharing is fine")
    deploy(offline, ADMIN + redis)
    assert [each.category for each in offline.watch().open] == ["loss_of_governance"]
    assert [each.status for each in offline.findings().findings] == ["open", "acknowledged"]


def test_a_decision_about_a_class_is_set_against_what_is_public(ledger):
    deploy(ledger, [*shop(), EXPOSURE, service("out", "web", type="LoadBalancer")])
    entry = decide(ledger, "No database may be public.")
    assert [(each.entries, each.resources) for each in ledger.watch().findings] == [
        ((entry,), ("cart-redis",))
    ]
