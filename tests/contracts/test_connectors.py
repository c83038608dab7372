"""What holds for every built-in connector that logs documents or entries."""

import pytest
from support.agent_manager import Sessions
from support.sources import PAPERLESS_TOKEN, Bucket, Folder, Paperless, Repository, configure, contents

from hardwon.sources.registry import BUILT_IN
from hardwon.sources.sync import scanning as reading
from hardwon.sources.sync import sync

PLAYBOOK = "- name: {}\n  hosts: all\n  tasks:\n    - name: Ping\n      ping:\n"
SKILL = "---\nname: {}\ndescription: {}\n---\n"
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6" * 3
KINDS = ["folder", "obsidian", "git", "git-remote", "s3", "paperless", "ansible", "skills", "catalog", "agent-manager"]


class Place:
    """Writes an item in the form that its kind of source holds."""

    def __init__(self, kind, holder, store):
        self.kind, self.holder, self.store = kind, holder, store
        configure(store.home, it=holder.block)

    def file(self, name):
        return {"ansible": f"{name}.yml", "catalog": f"{name}.yml", "skills": f"{name}/SKILL.md"}.get(
            self.kind, f"{name}.md"
        )

    def put(self, name, text):
        forms = {".yml": PLAYBOOK.format(text), "SKILL.md": SKILL.format(name, text), ".md": text}
        self.holder.put(self.file(name), next(form for end, form in forms.items() if self.file(name).endswith(end)))

    def delete(self, name):
        self.holder.delete(self.file(name))

    def sync(self, **options):
        (report,) = sync(self.store, embed=False, **options).sources
        return report

    def holds(self, *words):
        """Those of the words that a live node has."""
        live = str(list(self.store.records.scan()))
        return [word for word in words if word in live]


@pytest.fixture(params=KINDS)
def holder(request, tmp_path, monkeypatch):
    kind = request.param
    if kind == "paperless":
        with Paperless(monkeypatch).running() as server:
            yield kind, server
    elif kind == "s3":
        yield kind, Bucket(monkeypatch, tmp_path)
    elif kind == "agent-manager":
        yield kind, Sessions(tmp_path / "agent-manager")
    elif kind.startswith("git"):
        yield kind, Repository(tmp_path / "repo", remote=kind == "git-remote")
    else:
        yield kind, Folder(tmp_path / "docs", kind)


@pytest.fixture
def place(holder, store, monkeypatch):
    monkeypatch.setattr(reading, "BACKOFF_SECONDS", (0,))
    place = Place(*holder, store)
    place.put("first", f"Feed the quokka with {TOKEN}")
    place.put("second", "Brush the wombat")
    assert len(place.sync().added) == 2
    return place


def drift(report):
    return len(report.added), len(report.changed), len(report.retired), report.unchanged


def test_the_suite_covers_every_such_connector():
    assert set(BUILT_IN) - set(KINDS) == {"transcripts"}


def test_the_log_follows_the_source_and_only_when_it_changes(place, home):
    log = contents(home / "log")
    place.put("first", f"Feed the quokka with {TOKEN}")
    assert drift(place.sync()) == (0, 0, 0, 2)
    place.put("first", "Feed the numbat")
    place.put("third", "Count the emus")
    place.delete("second")
    assert drift(place.sync(dry_run=True)) == (1, 1, 1, 0)
    assert contents(home / "log") == log
    assert drift(place.sync()) == (1, 1, 1, 0)
    assert place.holds("quokka", "numbat", "wombat", "emus") == ["numbat", "emus"]
    place.put("second", "Brush the wombat")
    assert drift(place.sync()) == (1, 0, 0, 2)
    assert place.holds("wombat")


def test_no_secret_is_kept_and_a_source_out_of_reach_retires_nothing(place, home):
    log = contents(home / "log")
    place.holder.cut_off()
    assert place.sync().error
    assert contents(home / "log") == log
    on_disk = b"".join(contents(home).values())
    assert b"quokka" in on_disk
    assert TOKEN.encode() not in on_disk
    assert PAPERLESS_TOKEN.encode() not in on_disk
