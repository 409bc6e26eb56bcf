"""The pages, in Chromium."""

import json
import os
import random
import shutil
from itertools import combinations

import pytest
from helpers import QUOTAS, add, adr, conflict, now, texts, write
from playwright.sync_api import expect, sync_playwright
from systems import EXPOSURE, TRESPASS, manifests, shop

from decisis.web.diagram import Arrow, Box, lay_out

MARKUP = """<img src=x onerror="document.title='run'"><script>document.title='run'</script>{{ 7 * 7 }}"""
_FLAGS = "--disable-quic --disable-background-networking --disable-component-update --disable-sync"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the path; install it, or set CHROMIUM")
    with sync_playwright() as playwright:
        yield (opened := playwright.chromium.launch(executable_path=program, args=_FLAGS.split()))
        opened.close()


@pytest.fixture
def page(browser, served):
    """Signed in by the link. A script's error, a broken policy or a request elsewhere fails the test."""
    context, problems = browser.new_context(base_url=served.url), []
    page = context.new_page()
    page.set_default_timeout(60_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    page.on("request", lambda sent: sent.url.startswith((served.url, "data:")) or problems.append(sent.url))
    page.goto(served.link)
    yield page
    context.close()
    assert not problems


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


@pytest.fixture
def busy(ledger):
    """A conflict, a proposal and a finding, and a decision that replaced another."""
    old = ledger.ingest(
        adr("docs/adr/0001-invitations.md", "Invitations", QUOTAS[1].format(7), date="2024-01-05")
    ).entries[0]
    ledger.answer(ledger.add(QUOTAS[1].format(14), date="2025-02-01").questions[0].id, "supersede")
    conflict(ledger)
    ledger.corrections(write("talk.txt", "User: From now on, always use pnpm for installs."))
    guarded = add(ledger, "Only cart may call cart-redis.")
    ledger.observe(manifests([*shop(TRESPASS), EXPOSURE]), source="shop")
    [finding] = ledger.guard(guarded.id, only_caller=("cart", "cart-redis")).findings
    return [
        f"/decisions/{old.id}",
        f"/decisions/{guarded.id}",
        f"/findings/{finding.id}",
        "/system?focus=cart",
    ]


def test_the_whole_review_by_keyboard(page, ledger, busy):
    page.reload()
    cards = page.locator("article")
    assert page.locator("mark").all_inner_texts() == ["10", "20"] and cards.count() == 3
    assert "Supersede (recommended)" in cards.first.inner_text() and "2025-01-10" in cards.first.inner_text()
    press(page, "s")
    assert QUOTAS[0].format(10) not in texts(ledger) and cards.count() == 2
    press(page, "u")
    assert len(ledger.questions()) == 1
    page.keyboard.press("l")
    press(page, "a")
    assert "pnpm" in " ".join(texts(ledger))
    page.keyboard.press("a")
    page.keyboard.type("Until the audit is done")
    press(page, "Enter")
    assert ledger.findings().findings[0].note == "Until the audit is done"
    press(page, "k")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert ledger.log(1)[0].by == "owner, through web"


def test_an_answer_to_a_question_that_changed_is_refused_and_the_news_is_shown(page, ledger):
    prior, new, _ = conflict(ledger)
    page.reload()
    ledger.edit(new.id, QUOTAS[0].format(50))
    press(page, "s")
    alert = page.get_by_role("alert").inner_text()
    assert (
        "in the meantime" in alert
        and "50 MB" in alert
        and page.locator("mark").all_inner_texts() == ["10", "50"]
    )
    page.keyboard.press("s")
    assert now(ledger, prior).status == "live"


def test_search_a_date_an_entrys_page_and_a_check(page, busy):
    page.goto("/decisions")
    page.keyboard.press("/")
    page.keyboard.type("how long is an invite valid")
    page.get_by_label("As of").fill("2024-06-01")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Invitations", exact=True).click()
    expect(page.locator(".box")).to_have_count(2)
    assert "Answered question" in page.locator(".trail").inner_text()
    page.goto("/check")
    page.get_by_role("textbox").fill(QUOTAS[1].format(90))
    page.get_by_role("button", name="Check").click()
    expect(page.locator("mark")).to_have_text(["14", "90"])


def test_the_map_marks_a_finding_whose_page_has_its_evidence_and_decision(page, busy):
    page.goto("/system")
    assert page.locator(".arrow.flagged").count() == 1 and page.locator(".box.public").count() == 1
    page.locator(".rows .label").click()
    expect(page.locator("main")).to_contain_text("Only cart may call cart-redis.")
    assert "k8s.yaml:" in page.locator(".trail").inner_text()


def serious_violations(page, node_modules):
    page.evaluate((node_modules / "axe-core/axe.min.js").read_text("utf-8"))
    found = page.evaluate("axe.run({preload: false})")["violations"]
    return [
        (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_each_page_empty_and_full_fits_and_is_accessible(page, request, node_modules, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})

    def inspect(paths):
        for path in paths:
            page.goto(path)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
            assert not serious_violations(page, node_modules), path
            yield page.locator("main").inner_text()

    empty = list(inspect(["/", "/decisions", "/system", "/check", "/decisions/zz"]))
    assert "decisis ingest" in empty[0] and "No decisions yet" in empty[1] and "decisis observe" in empty[2]
    assert all(inspect(["/", "/decisions?status=all", "/system", *request.getfixturevalue("busy")]))
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(246, 247, 249)"
    page.get_by_role("button", name="Sign out").click()
    assert dark == (scheme == "dark") and "Your token" in next(inspect(["/decisions"]))


def test_markup_inside_a_decision_stays_text(page, ledger):
    prior = add(
        ledger, f"{QUOTAS[0].format(10)} {MARKUP}", source=MARKUP, group=MARKUP, driver="javascript:x"
    )
    new = add(ledger, f"{MARKUP} is limited to 20 MB.")
    ledger.flag(prior.id, new.id)
    ledger.supersede(add(ledger, "An old one.").id, new.id)
    ledger.observe(
        write("graph.jsonl", json.dumps({"from": "<b>web</b>", "to": "vault", "kind": "calls"})),
        source=MARKUP,
    )
    finding = ledger.guard(prior.id, no_call=("*", "vault")).findings[0]
    for path in ("/", f"/decisions?q={MARKUP}", f"/decisions/{new.id}", "/system", f"/findings/{finding.id}"):
        page.goto(path)
        assert "<img src=x" in page.locator("main").text_content() and page.title() != "run", path
        assert not page.locator("main img, main script, .box b").count()


@pytest.mark.parametrize("size", [1, 12, 45, 200])
def test_a_map_with_cycles_has_no_overlap_and_stays_in_reach(size):
    rng, keys = random.Random(size), [f"service-{n}" for n in range(size)]
    arrows = [Arrow(rng.choice(keys), rng.choice(keys), "calls") for _ in range(2 * size)]
    diagram = lay_out([Box(key, key, "") for key in keys], arrows, letters=24)
    boxes = diagram.boxes.values()
    assert all(
        0 <= each.x < diagram.width - each.width and 0 <= each.y < diagram.height - each.height
        for each in boxes
    )
    assert not any(
        one.x == other.x and abs(one.y - other.y) < one.height for one, other in combinations(boxes, 2)
    )
    assert all(each.path for each in diagram.arrows) and (
        size < 200 or (diagram.width < 1700 and diagram.height < 1200)
    )


def test_an_entrys_page_settles_an_open_point_and_undoes_an_old_ruling(page, ledger):
    point = add(ledger, "Tickets are deleted; when is not decided.", open=True)
    for button, status in (("Accept", "live"), ("Undo", "context_pending")):
        page.goto(f"/decisions/{point.id}")
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()
        assert now(ledger, point).status == status
