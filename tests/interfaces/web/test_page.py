"""The page in real Chromium, with sign-in on."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.hooks import missing
from support.team import CLIENT, RULES, Issuer, Served, learn, new_store, nodes, on_disk, token

from hardwon.gate import notes
from hardwon.sources.manage import add_source
from hardwon.sources.sync import sync

pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")  # the provider's own

MARKUP = '<img src=x onerror="document.title=1"> and <script>document.title=2</script>'
PATIENCE = 60_000


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def issuer():
    yield (running := Issuer())
    running.close()


@pytest.fixture
def server(home, issuer, monkeypatch):
    monkeypatch.setenv("CLIENT_SECRET", "any")
    oidc = {"issuer": issuer.url, "client_id": CLIENT, "client_secret_env": "CLIENT_SECRET"}
    store = new_store(home, oidc=oidc, groups={"devs": {"admin": ["shop"]}})
    learn(store), learn(store, "payroll")
    with Served(store) as served:
        yield served


@pytest.fixture
def page(browser, server, issuer):
    """It may reach the server and the provider only. A script error or an attempt to go elsewhere fails the test."""
    faults = []

    def elsewhere(route):
        if route.request.frame.url.startswith(server.url):  # the provider's own form wants a CDN
            faults.append(route.request.url)
        route.abort()

    with browser.new_context() as context:
        context.route(lambda url: not url.startswith((server.url, issuer.url)), elsewhere)
        opened = context.new_page()
        opened.set_default_timeout(PATIENCE)
        opened.on("pageerror", faults.append)
        opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        yield opened
    assert faults == []


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def sign_in(page, server, view="", **rights):
    page.goto(f"{server.url}/#{view}")
    page.get_by_label("API token").fill(token(server.store, "erin", **rights))
    press(page, "Continue")


def test_single_sign_on_returns_to_the_search_and_shows_only_that_users_projects(page, server, issuer):
    issuer.add_user("dana", "devs")
    page.goto(f"{server.url}/#search?text=commit+to+main&level=L0,L1,L2")
    press(page, "Sign in with single sign-on")
    page.locator("input[name=sub]").fill("dana")
    page.keyboard.press("Enter")

    hit = page.locator("article", has_text="L0 evidence")
    expect(hit).to_contain_text(RULES["shop"])
    expect(page.get_by_label("Project").locator("option")).to_have_text(["All projects", "shop"])
    assert "code=" not in page.url
    hit.get_by_text("Where this comes from").click()
    for fact in (".jsonl:", "0a1b2c3d", "Understood."):
        expect(hit).to_contain_text(fact)
    press(page, "Sign out")
    page.reload()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_sign_in_that_this_tab_did_not_start_and_a_wrong_token_are_refused(page, server):
    page.goto(f"{server.url}/?code=abc&state=def")
    expect(page.get_by_role("alert")).to_contain_text("not started here")
    page.get_by_label("API token").fill("hardwon_wrong")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("unknown")


def test_a_case_shows_its_record_and_takes_right_wrong_and_forget(page, server):
    sign_in(page, server, "cases?project=shop", admin="shop")
    fix = page.locator(".fix")
    expect(fix).to_contain_text("$ pip install toml")
    press(fix, "Right")
    expect(fix).to_contain_text("worked 2×")
    press(fix, "Wrong")
    expect(fix).to_contain_text("failed 1×")
    press(fix, "Right")
    expect(fix).to_contain_text("worked 3×")
    page.get_by_label("Failure").fill(missing(line=80))
    press(page, "Find a fix")
    expect(page.get_by_text("This very failure was fixed before")).to_be_visible()

    press(fix, "Forget")
    press(page.get_by_role("dialog"), "Cancel")
    assert nodes(server.store, "case", "shop")
    press(fix, "Forget")
    press(page.get_by_role("dialog"), "Erase")
    expect(page.get_by_text("No case yet")).to_be_visible()
    assert nodes(server.store, "case", "shop") == []


def test_a_statement_is_pinned_and_corrected_and_only_its_author_may_forget_it(page, server):
    sign_in(page, server, "search?text=commit+to+main&level=L0,L1,L2", write="shop")
    card = page.locator("article", has=page.locator(".badge.L0")).first
    press(card, "Forget")
    expect(page.get_by_role("status")).to_contain_text("author or an admin")
    press(card, "Right")
    expect(card).to_contain_text("pinned")
    press(card, "Wrong")
    page.get_by_role("textbox", name="What is right").fill("Small fixes may go straight to main.")
    press(page, "Correct")
    expect(card).to_contain_text("by erin")

    page.get_by_role("link", name="briefs").click()
    expect(page.locator(".outline li")).to_have_text(["Small fixes may go straight to main. — erin"])
    assert b"pull request" in on_disk(server.store)


def test_stored_markup_stays_text_and_a_reader_gets_no_buttons(page, server):
    notes.remember(server.store, f"Banners hold {MARKUP}", project=MARKUP[:40])
    sign_in(page, server, "search?text=banners&level=L0,L1,L2", read="*")
    expect(page.locator("article").first).to_contain_text(MARKUP)
    expect(page.locator("article button")).to_have_count(0)
    page.get_by_role("link", name="briefs").click()
    expect(page.get_by_role("heading", name=MARKUP[:40])).to_be_visible()
    assert (page.title(), page.locator("main img, main script").count()) == ("hardwon", 0)


def test_health_charts_the_update_rate_and_names_a_failing_source(page, server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "tills.md").write_text("# Tills\n\nEach till is rebooted at night.", encoding="utf-8")
    add_source(server.store, "runbooks", {"type": "folder", "path": str(docs)})
    shutil.rmtree(docs)
    sync(server.store)
    sign_in(page, server, "health", admin="*")

    expect(page.locator(".chart circle")).to_have_count(1)
    expect(page.locator(".chart circle title")).to_contain_text("2026-03-02: ")
    expect(page.get_by_role("row", name="runbooks")).to_contain_text("failing")
    press(page, "Sync")
    expect(page.get_by_role("status")).to_contain_text("Syncing runbooks")
