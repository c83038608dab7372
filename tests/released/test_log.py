"""A log that a released version wrote opens whole. The fixtures are never written again."""

import hashlib
import shutil
from pathlib import Path

import pytest
from support.history import files

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "log-v1"
DIGEST = "7da350852c7b55b0a373d82a9b0f9f38d6f632ef0c3016ce7e52937a06c324bd"


@pytest.fixture
def opened(home, open_store):
    shutil.copytree(VERSION_1, home / "log")
    return open_store(home)


def test_every_event_still_fits_its_type_and_the_log_is_unchanged(opened, mem):
    assert mem.json("verify")["ok"]
    assert mem.json("verify")["misfits"] == {}
    counts = {name: opened.records.count_events(type_) for name, type_ in opened.features().events.items()}
    assert sum(map(bool, counts.values())) >= 14
    assert files(opened.home / "log") == files(VERSION_1)


def test_all_that_it_knew_is_still_known(opened, mem):
    assert [project["name"] for project in mem.json("project", "list")["projects"]] == ["tides"]
    brief, everything = mem("brief", "-p", "tides").stdout, mem("export").stdout
    assert all(text in brief for text in ("use uv", "harbour office", "make release", "Never edit a migration"))
    assert all(text in everything for text in ("drop Redis", "How do we cut a release again?", "pg_restore"))
    assert not any(text in everything for text in ("zanzibarquux", "A retired page"))
    assert "queue" in mem("standing", "list").stdout
    context = mem.json("context", "ImportError: libpq.so.5: cannot open shared object file: No such file or directory")
    assert (context["tier"], context["cases"][0]["worked"]) == (1, 2)
    assert mem.json("match", "set up the dashboards")["path"].endswith("deploy-grafana.yml")
    assert list(opened.home.glob("vault/skills/_drafts/*/SKILL.md"))


def test_its_live_events_have_the_digest_that_the_release_gave_them(opened):
    rows = sorted(map(tuple, opened.records.db.execute("SELECT id, type, project, about, time, data FROM events")))
    assert hashlib.sha256(repr(rows).encode()).hexdigest() == DIGEST
