import shutil

import pytest
from support.history import RULE, learn, on_disk, said, texts

from hardwon import redact
from hardwon.ingest import lessons, redacting
from hardwon.ingest.run import ingest
from hardwon.ingest.withholding import Screen
from hardwon.upkeep.merge import merge
from hardwon.upkeep.verify import verify

SECRETS = "Walnut57grove", "Pecan81orchard", "zanzibarquux"


@pytest.fixture
def old_rules(monkeypatch):
    """Within it, nothing is redacted."""

    def enter(patch):
        patch.setattr(redact, "VERSION", 1)
        patch.setattr(redact, "secrets_in", lambda text: [])
        patch.setattr(Screen, "admit", lambda self, turn: turn)
        patch.setattr(lessons, "without_files", lambda call, output: output)
        patch.setattr(redacting, "_in_its_setting", lambda event, data, secrets: data)

    return enter


@pytest.fixture
def backup(store, mem, tmp_path, old_rules):
    """A copy of the store, as older rules left both."""
    talk = said("talk", RULE).shell("echo $DB_PASSWORD", SECRETS[0]).shell("cat plan.md", f"Buy {SECRETS[2]} in May.")
    with pytest.MonkeyPatch.context() as patch:
        old_rules(patch)
        learn(store, tmp_path / "in", talk)
        note = mem.json("remember", f"Staging takes admin / {SECRETS[1]} only.", "-p", "shop")
        mem("pin", note["id"])
    assert all(on_disk(store.home, secret) for secret in SECRETS)
    return shutil.copytree(store.home, tmp_path / "backup")


def is_clean(store):
    return not any(on_disk(store.home, secret) for secret in SECRETS) and verify(store).ok


def test_the_next_ingest_redacts_what_is_stored_and_keeps_the_rest(store, tmp_path, backup):
    ingest(store, [tmp_path / "in"], embed=False)
    assert is_clean(store)
    (note,) = [node for node in store.records.nodes(level="L0") if "Staging takes admin / [REDACTED" in node.text]
    assert note.details["pinned"]
    assert any(RULE in text for text in texts(store, "T"))
    assert not redacting.is_due(store)


def test_a_backup_brings_no_secret_back(store, open_store, tmp_path, backup):
    fresh = open_store(tmp_path / "fresh")
    for each in (store, fresh):
        redacting.redact_again(each)
        merge(each, backup)
        assert is_clean(each)
    assert verify(store).digest == verify(fresh).digest


def test_a_merge_carries_it_to_a_store_with_older_rules(store, open_store, backup, old_rules, monkeypatch):
    redacting.redact_again(store)
    old_rules(monkeypatch)
    merge(old := open_store(backup), store.home)
    assert not any(on_disk(old.home, secret) for secret in SECRETS[:2])


def test_a_kill_before_the_indexes_are_rebuilt_is_made_good(store, backup, monkeypatch):
    def killed():
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(store, "rebuild", killed)
        redacting.redact_again(store)
    redacting.redact_again(store)
    assert is_clean(store)
