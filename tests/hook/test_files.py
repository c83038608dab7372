"""What an agent is told when it reads or edits a file."""

import json
import subprocess
import sys

import pytest
from support.hooks import repository
from support.told import reading, told, with_files
from support.transcripts import ClaudeCode

from hardwon.gate.notes import remember
from hardwon.ingest.run import ingest

CONSTRAINT = "Never sort the rows in billing/export.py, because the bank reads them by position."


@pytest.fixture
def shop(shop, store):
    remember(store, CONSTRAINT, project="shop")
    return with_files(shop, "billing/export.py", "reports/export.py", "billing/ledger.py")


def test_a_file_brings_what_is_known_of_it_once_and_its_namesakes_bring_nothing(shop, tmp_path):
    assert not reading(shop, "reports/export.py")
    assert not reading(shop, "billing/ledger.py")
    blog = with_files(repository(tmp_path / "blog", "git@example.org:acme/blog.git"), "billing/export.py")
    assert not reading(blog, "billing/export.py")
    assert not reading(shop, blog / "billing/export.py")
    assert CONSTRAINT in reading(shop, "billing/export.py")
    assert not reading(shop, "billing/export.py", "Edit")
    assert CONSTRAINT in reading(shop, "billing/export.py", "Edit", session="two")


def test_a_bare_name_counts_only_if_one_file_has_it(shop, store):
    remember(store, "ledger.py keeps amounts in cents.", project="shop")
    remember(store, "export.py must stay ASCII.", project="shop")
    assert "in cents" in reading(shop, "billing/ledger.py")
    assert not reading(shop, "reports/export.py")


def test_a_file_brings_two_things_however_often_it_is_read_and_a_folders_rule_comes_last(shop, store):
    remember(store, "Everything in billing/ needs a second reviewer.", project="shop")
    for note in ("Dates in billing/export.py are in UTC.", "The header of billing/export.py is fixed by contract."):
        remember(store, note, project="shop")
    assert reading(shop, "billing/export.py").count("billing/export.py") == 2
    assert not reading(shop, "billing/export.py")
    assert "second reviewer" in reading(shop, "billing/ledger.py")


def test_a_failure_that_came_back_is_told_on_the_file_that_mended_it(shop, store, tmp_path):
    error = "Traceback (most recent call last):\n  File \"billing/ledger.py\", line 2\nKeyError: 'currency'"
    for number in range(2):
        assert not reading(shop, "billing/ledger.py")
        talk = ClaudeCode(f"talk{number}", cwd=str(shop)).user("Run the ledger.")
        talk.shell("python billing/ledger.py", error, 1)
        talk.edit(str(shop / "billing/ledger.py"), "row = {}", "row = {'currency': 'EUR'}")
        ingest(store, [talk.shell("python billing/ledger.py", "ok").write(tmp_path / "in")], embed=False)
    assert "KeyError: 'currency'" in reading(shop, "billing/ledger.py")


def test_what_the_brief_told_what_was_dropped_and_what_is_switched_off_is_not_told(shop, store, home, mem):
    assert CONSTRAINT in told("SessionStart", shop)
    assert not reading(shop, "billing/export.py")
    (home / "config.yaml").write_text("agents: {files: false}\n", encoding="utf-8")
    assert not reading(shop, "billing/export.py", session="two")
    (home / "config.yaml").unlink()
    mem("drop", next(store.records.nodes(kind="note")).id)
    assert not reading(shop, "billing/export.py", session="two")


def test_it_stays_on_the_fast_path(shop):
    call = {"tool_name": "Read", "tool_input": {"file_path": str(shop / "billing/export.py")}}
    event = json.dumps({"hook_event_name": "PostToolUse", "cwd": str(shop), **call})
    command = [sys.executable, "-X", "importtime", "-m", "hardwon", "hook", "claude-code"]
    done = subprocess.run(command, input=event, capture_output=True, text=True, timeout=60)
    assert "by position" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"typer", "msgspec", "numpy", "dataclasses", "pathlib", "typing", "subprocess"}
