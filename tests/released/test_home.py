"""A whole home that release 0.1 wrote, indexes included, opens with all that its user put there."""

import tarfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support.history import on_disk
from support.team import Served, bearer
from support.transcripts import ClaudeCode

ARCHIVE = Path(__file__).parents[1] / "fixtures" / "released" / "home-0.1.tar.gz"
TOKEN = "hardwon_fbfc4d88779f87e9b5254f1561d92550dfb1c4395c10e1b5"
PAUSED_AT = datetime(2026, 12, 30, 7, 3, 45, tzinfo=UTC)


@pytest.fixture(autouse=True)
def unpacked(home):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(home, filter="data")


def test_it_is_sound(mem):
    assert mem.json("verify")["ok"]


def test_notes_pins_and_corrections_are_in_the_brief(mem):
    brief = mem("brief", "-p", "tidepool").stdout
    assert "Staging deploys happen on Tuesdays only." in brief
    assert "`BLPOP` removes a job" in brief
    assert "a migration that has been released" in brief
    assert "already on main" not in brief


def test_a_fix_keeps_its_track_record(mem):
    known = mem.json("context", "ImportError: libpq.so.5: cannot open shared object file: No such file or directory")
    assert (known["tier"], known["cases"][0]["worked"]) == (1, 2)


def test_what_was_erased_stays_erased(mem, home):
    mem("rebuild", "--no-embed")
    assert on_disk(home, "zanzibarquux") == []
    assert "No node" in mem("show", "e11d66e0", ok=1).stderr


def test_the_pause_and_the_exclusions_hold(mem, tmp_path):
    paused = ClaudeCode("paused", PAUSED_AT).user("Never mention the okapi.").user("Never feed the quokka.")
    excluded = ClaudeCode("excluded", cwd="/home/dev/payroll").user("Never export the salaries.")
    mem("ingest", paused.write(tmp_path), excluded.write(tmp_path), "--no-embed")
    assert [word in mem("export").stdout for word in ("okapi", "quokka", "salaries")] == [False, True, False]


def test_the_catalog_keeps_its_playbooks_skills_and_confirmations(mem):
    assert mem.json("match", "set up the cache")["path"] == "/srv/example/infra/squid.yml"
    assert mem.json("skill", "match", "edit an Excel spreadsheet")["skills"][0]["name"] == "xlsx"


def test_the_token_still_signs_in(store):
    with Served(store) as server:
        assert server.get("/memory/stats").status_code == 401
        assert server.get("/memory/stats", headers=bearer(TOKEN)).status_code == 200
