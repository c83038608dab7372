"""The page in real Chromium, with sign-in on."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import history
from support.hooks import MEM, missing
from support.team import CLIENT, RULES, Issuer, Served, bearer, learn, new_store, nodes, on_disk, token
from support.transcripts import ClaudeCode

from hardwon.brief.show import brief
from hardwon.gate import notes
from hardwon.ingest.pausing import pause
from hardwon.sources.manage import add_source
from hardwon.sources.sync import sync
from hardwon.team.exchange import pull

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

    hit = page.locator("article", has_text="said by a person")
    expect(hit).to_contain_text(RULES["shop"])
    expect(page.get_by_label("Project", exact=True).locator("option")).to_have_text(["All projects", "shop"])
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


def edit(page, scope, text):
    press(scope, "Edit")
    page.get_by_label("The line").fill(text)
    press(page, "Save")


def test_a_line_of_the_brief_opens_its_conversation_and_is_kept_dropped_and_edited_with_undo(page, server):
    sign_in(page, server, admin="shop")
    lines = page.locator(".brief .lines > li")
    rule = lines.filter(has_text=RULES["shop"])
    expect(page.locator(".intro")).to_contain_text("hardwon keeps")
    expect(rule.locator("time")).to_have_text("2026-03-02")
    rule.locator("summary").click()
    expect(rule).to_contain_text("Understood.")

    press(rule, "Keep")
    expect(rule).to_contain_text("pinned")
    expect(rule.get_by_role("button", name="Unpin")).to_be_focused()
    press(page, "Undo")
    expect(rule).not_to_contain_text("pinned")

    stored = server.store.records.count_nodes(), len(nodes(server.store, "passage"))
    press(rule, "Drop")
    expect(page.locator(".dropped")).to_contain_text(RULES["shop"])
    assert RULES["shop"] not in brief(server.store, "shop").text
    assert len(nodes(server.store, "passage")) == stored[1]
    press(page, "Undo")

    edit(page, rule, "Small fixes may go straight to main.")
    expect(lines.filter(has_text="Small fixes may go straight to main. — erin")).to_be_visible()
    expect(rule).to_have_count(0)
    press(page, "Undo")
    expect(lines.filter(has_text="Small fixes")).to_have_count(0)
    assert (RULES["shop"] in brief(server.store, "shop").text, server.store.records.count_nodes()) == (True, stored[0])


def test_a_candidate_joins_the_brief_and_an_edit_outlasts_the_network_and_a_rival(page, server, tmp_path):
    cause = "The root cause is that `pg_restore` fails because the dump lacks the owner role."
    history.learn(server.store, tmp_path, ClaudeCode().user("Why?").agent(cause))
    sign_in(page, server, write="shop")
    press(page.locator(".candidates li", has_text="pg_restore"), "Keep")
    line = page.locator(".brief .lines > li", has_text="pg_restore")
    expect(line).to_contain_text("pinned")

    page.context.set_offline(True)
    edit(page, line, "Restore with --no-owner.")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.get_by_label("The line")).to_have_value("Restore with --no-owner.")
    page.context.set_offline(False)
    (said,) = [node for node in nodes(server.store, "evidence") if "pg_restore" in node.text]
    rival = bearer(token(server.store, "finn", write="shop"))
    server.post(f"/memory/nodes/{said.id}/correction", json={"text": "Create the role first."}, headers=rival)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text('finn has changed it already, to: "Create the role first."')
    press(page, "Save")
    expect(page.locator(".brief")).to_contain_text("Restore with --no-owner. — erin")
    expect(page.locator(".brief")).not_to_contain_text("pg_restore")


def test_a_hit_marks_the_sentence_that_is_pinned_and_only_its_author_may_erase_it(page, server, tmp_path):
    history.learn(server.store, tmp_path, ClaudeCode().user(f"Thanks for that. {history.DECISION} {RULES['payroll']}"))
    sign_in(page, server, "search?text=why+did+we+drop+Redis", write="shop")
    card = page.locator("article").first
    expect(card.locator("mark")).to_contain_text("drop Redis")
    assert not re.search(r"\b(L[012]|T)\b", card.inner_text())
    press(card, "Pin to brief")
    expect(card).to_contain_text("pinned")
    (pinned,) = [node.text for node in nodes(server.store, "evidence") if node.details.get("pinned")]
    assert pinned == card.locator("mark").inner_text()
    card.get_by_text("Where this comes from").click()
    press(card, "Erase for good…")
    expect(page.get_by_role("status")).to_contain_text("author or an admin")


def test_cases_show_what_has_no_fix_take_feedback_and_keep_a_pasted_error(page, server, tmp_path):
    talk = ClaudeCode("many").user("Build it.")
    for name in [*"abcdefghijklmnopqrstuvwxyz", "a"]:
        talk.shell(f"./build{name} {'--flag ' * 200}", f"error: the target {name}{name}lib was not found", 1)
    history.learn(server.store, tmp_path, talk)
    sign_in(page, server, "cases?project=shop", admin="shop")
    first = page.locator("article").first
    expect(first).to_contain_text("no fix known")
    expect(first.get_by_text("the target aalib")).to_be_in_viewport()
    assert first.bounding_box()["height"] < 200
    press(page, "Show more")
    expect(page.locator("article")).to_have_count(27)

    page.get_by_label("Failure").fill(missing(line=80))
    press(page, "Find a fix")
    page.reload()
    expect(page.get_by_text("This very failure was fixed before")).to_be_visible()
    fix = page.locator(".fix")
    press(fix, "It worked")
    expect(fix).to_contain_text("worked 2×")
    press(fix, "It failed")
    expect(fix).to_contain_text("failed 1×")


def test_a_drop_and_an_erasure_on_the_page_reach_a_store_that_pulls(page, server, tmp_path):
    laptop, secret = new_store(tmp_path / "laptop"), token(server.store, "finn", read="shop")
    server.exchange(pull, laptop, secret)
    assert b"pull request" in on_disk(laptop)
    sign_in(page, server, admin="shop")
    rule = page.locator(".brief .lines > li", has_text=RULES["shop"])
    press(rule, "Drop")
    expect(page.locator(".dropped")).to_be_visible()
    server.exchange(pull, laptop, secret)
    assert RULES["shop"] not in brief(laptop, "shop").text
    press(page, "Put back")
    rule.locator("summary").click()
    press(rule, "Erase for good…")
    press(page.get_by_role("dialog"), "Cancel")
    assert b"pull request" in on_disk(server.store)
    press(rule, "Erase for good…")
    press(page.get_by_role("dialog"), "Erase")
    expect(rule).to_have_count(0)
    server.exchange(pull, laptop, secret)
    assert b"pull request" not in on_disk(laptop) + on_disk(server.store)
    assert nodes(laptop, "case")


def test_stored_markup_stays_text_and_a_reader_gets_no_buttons(page, server):
    text = f"Banners hold {MARKUP}, **bold** and [a link](javascript:alert(1))\n\n- one\n- two"
    notes.remember(server.store, text, project=MARKUP[:40])
    sign_in(page, server, "search?text=banners&level=L0,L1,L2", read="*")
    card = page.locator("article").first
    card.get_by_text("Where this comes from").click()
    expect(card.locator("blockquote")).to_contain_text(MARKUP)
    expect(card.locator("blockquote strong, blockquote li")).to_have_text(["bold", "one", "two"])
    expect(page.locator("article :is(button, a)")).to_have_count(0)
    page.get_by_role("link", name="brief").click()
    page.get_by_label("Project", exact=True).select_option(MARKUP[:40])
    expect(page.get_by_role("heading", name=MARKUP[:40])).to_be_visible()
    assert (page.title(), page.locator("main img, main script").count()) == ("hardwon", 0)


def test_the_frame_keeps_the_focus_and_the_form_and_leaves_a_project_of_another_token(page, server):
    sign_in(page, server, "brief?project=payroll", read="shop")
    expect(page.get_by_role("heading", name="shop")).to_be_visible()
    choice, tab = page.get_by_label("Project", exact=True), page.get_by_role("link", name="timeline")
    choice.focus()
    choice.select_option("shop")
    expect(tab).to_have_attribute("href", "#timeline?project=shop")
    expect(choice).to_be_focused()
    tab.press("Enter")
    expect(page.locator("article")).to_contain_text(RULES["shop"])
    expect(tab).to_be_focused()

    page.goto(f"{server.url}/#search?text=commit&level=nonsense")
    expect(page.get_by_role("alert")).to_contain_text("level")
    expect(page.get_by_label("Question")).to_have_value("commit")


def test_it_shows_what_an_agent_was_told(page, server, home):
    event = {"hook_event_name": "SessionStart", "session_id": "one", "cwd": f"/home/{home.name}/shop"}
    subprocess.run([MEM, "hook", "claude-code"], input=json.dumps(event).encode(), capture_output=True, check=True)
    sign_in(page, server, "told", read="shop")
    expect(page.locator("article", has_text="At the start")).to_contain_text(RULES["shop"])


def test_health_on_a_phone_shows_what_keeps_failing_a_pause_the_agents_and_a_failing_source(page, server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "tills.md").write_text("# Tills\n\nEach till is rebooted at night.", encoding="utf-8")
    add_source(server.store, "runbooks", {"type": "folder", "path": str(docs)})
    shutil.rmtree(docs)
    sync(server.store)
    learn(server.store, name="again")
    (folder := Path.home() / ".codex" / "sessions").mkdir(parents=True)
    pause(server.store)
    page.set_viewport_size({"width": 375, "height": 700})
    sign_in(page, server, "health", admin="*")

    expect(page.get_by_role("alert")).to_contain_text("paused")
    expect(page.locator(".tiles")).to_contain_text("fixes told to agents")
    expect(page.locator(".bars li")).to_contain_text("2 times in 2 conversations, fix known")
    expect(page.get_by_text("The last ingest was")).to_be_visible()
    expect(page.get_by_role("row", name="codex")).to_contain_text(f"3{folder}")
    assert min(label.bounding_box()["height"] for label in page.locator(".chart text").all()) > 11
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator(".chart circle")).to_have_count(1)
    expect(page.locator(".chart circle title")).to_contain_text("2026-03-02: ")
    expect(page.get_by_role("row", name="runbooks")).to_contain_text("failing")
    press(page, "Sync")
    expect(page.get_by_role("status")).to_contain_text("Syncing runbooks")
