"""Push and pull between real stores, over HTTP."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import closing

import pytest
from support.hooks import MEM, missing, repository
from support.team import RULES, Served, bearer, learn, new_store, nodes, on_disk, server_process, token

from hardwon import features
from hardwon.brief import show as briefs
from hardwon.errors import Forbidden, HardwonError, NotFound, Unavailable
from hardwon.failures import context as cases
from hardwon.failures.events import FEEDBACK
from hardwon.gate import notes
from hardwon.gate.events import NoteData
from hardwon.log.streams import Stream
from hardwon.store.filing import merge_projects, rename_project
from hardwon.team import wire
from hardwon.team.exchange import pull, push
from hardwon.team.remote import Remote
from hardwon.types.events import SHARED, Draft, new_id, now
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.merge import merge
from hardwon.upkeep.verify import verify

KEY = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


class Laptop:
    def __init__(self, server, name, home=None, **rights):
        self.server, self.store = server, new_store(home or server.store.home.with_name(name))
        self.token = token(server.store, name, **(rights or {"write": "shop"}))

    def push(self, *projects, **options):
        return self.server.exchange(push, self.store, self.token, *projects, **options)

    def pull(self, *projects, **options):
        return self.server.exchange(pull, self.store, self.token, *projects, **options)

    def forget(self, **what):
        forget(self.store, plan_forget(self.store, **what))

    def note(self, text):
        return notes.remember(self.store, text, project="shop")


@pytest.fixture
def server(tmp_path):
    with Served(new_store(tmp_path / "server")) as served:
        yield served


@pytest.fixture
def alice(server):
    """She has learnt a fix and a rule, and pushed them."""
    laptop = Laptop(server, "alice")
    learn(laptop.store)
    assert laptop.push().withheld == []
    return laptop


@pytest.fixture
def bob(server, alice):
    laptop = Laptop(server, "bob")
    laptop.pull()
    return laptop


def test_a_fix_learnt_on_one_laptop_reaches_a_teammates_hook(tmp_path, home, mem, monkeypatch):
    with Served(new_store(tmp_path / "server")) as server:
        alice, bob = Laptop(server, "alice"), Laptop(server, "bob", home, read="shop")
        learn(alice.store)
        alice.push()
        monkeypatch.setenv("MEM_TOKEN", bob.token)
        assert "shop: pulled" in mem("pull", "shop", "--url", server.url).stdout

    # The server is down by now, and Bob's clone is in a folder of his own.
    clone = repository(tmp_path / "bobs-clone", "https://example.org/acme/shop")
    call = {"tool_name": "Bash", "tool_input": {"command": "python run.py"}}
    event = {"hook_event_name": "PostToolUseFailure", "session_id": "s", "cwd": str(clone), **call}
    event["error"] = f"Exit code 1\n{missing('toml', clone, 41)}"
    said = subprocess.run([MEM, "hook", "claude-code"], input=json.dumps(event).encode(), capture_output=True).stdout
    told = json.loads(said)["hookSpecificOutput"]["additionalContext"]
    assert "pip install toml" in told
    assert "alice" in told
    assert "pull request. — alice" in mem("brief", "--project", "shop").stdout


def test_only_the_chosen_project_leaves_and_its_archive_only_when_asked(server, alice, bob):
    learn(alice.store, "payroll")
    assert alice.push().events == 0
    assert b"It runs now" in on_disk(alice.store)
    assert nodes(server.store, "passage") == []

    alice.push(archive=True)
    assert b"zanzibar" not in on_disk(server.store)
    assert nodes(server.store, "passage")
    assert (bob.pull().events, nodes(bob.store, "passage")) == (0, [])
    bob.pull(archive=True)
    assert {node.author for node in nodes(bob.store, "passage")} == {"alice"}


def test_all_stores_agree_and_nothing_is_sent_twice(server, alice, bob):
    bob.note("Prices are stored in cents.")
    cases.feedback(bob.store, nodes(bob.store, "case")[0].id, worked=True)
    assert bob.push().events == 2
    alice.pull(), bob.pull()

    assert [laptop.push().events + laptop.pull().events for laptop in (alice, bob)] == [0, 0]
    assert nodes(alice.store, "case")[0].details["worked"] == 2
    assert len({briefs.brief(store, "shop").text for store in (alice.store, bob.store, server.store)}) == 1
    assert verify(server.store).ok


def test_what_its_author_forgets_goes_everywhere_with_what_others_said_of_it(server, alice, bob):
    cases.feedback(bob.store, nodes(bob.store, "case")[0].id, worked=True)
    bob.push(), alice.pull()
    alice.forget(match="toml")

    assert alice.push().withheld == []
    bob.pull()
    for store in (server.store, bob.store):
        assert b"toml" not in on_disk(store)
        assert store.records.count_events(FEEDBACK) == 0
        assert RULES["shop"] in briefs.brief(store, "shop").text
    assert bob.push().events == 0


def test_forgetting_a_teammates_words_stays_local_and_blocks_nothing(server, alice, bob):
    bob.note("A pull request needs two quokka reviews.")
    bob.push()
    bob.forget(match="pull request")
    bob.note("Prices are stored in cents.")

    assert [event.type for event in bob.push().withheld] == ["erase"]
    alice.pull(), bob.pull()
    for store in (server.store, alice.store):
        assert RULES["shop"] in briefs.brief(store, "shop").text
        assert "cents" in briefs.brief(store, "shop").text
        assert b"quokka" not in on_disk(store)
    assert b"pull request" not in on_disk(bob.store)
    assert (bob.push().events, verify(server.store).ok) == (0, True)


def test_an_admin_erases_for_the_team_and_the_author_cannot_bring_it_back(server, alice):
    carol = Laptop(server, "carol", admin="shop")
    carol.pull()
    carol.forget(match="pull request")
    assert carol.push().withheld == []

    alice.push(archive=True)
    assert b"pull request" not in on_disk(server.store)
    alice.pull()
    assert b"pull request" not in on_disk(alice.store)


def test_a_project_erased_on_the_server_can_start_again_without_its_past(server, alice):
    forget(server.store, plan_forget(server.store, project="shop"))
    (alice.store.home / "writer").unlink()
    alice.note("Prices are stored in cents.")
    alice.push(), alice.pull()
    for store in (server.store, alice.store):
        assert "cents" in briefs.brief(store, "shop").text
        assert b"pull request" not in on_disk(store)


def test_a_pull_leaves_the_laptops_other_projects_alone(server, alice, bob):
    """Documents of equally named sources can have one id on two machines."""
    clash, shop = new_id(), alice.store.records.projects().find("shop")
    bob.store.append(SHARED, [Draft("page", clash, {"text": "mine"})])
    alice.store.append(shop, [Draft("page", clash, {"text": "theirs"}, revision=5)])
    alice.push()
    assert [event.id for event in bob.pull().withheld] == [clash]
    alice.forget(ids=[clash])
    alice.push(), bob.pull()
    assert bob.store.records.event(clash).data == {"text": "mine"}


def test_a_secret_stops_the_push_until_it_is_forgotten(server, alice):
    shop = alice.store.records.projects().find("shop")
    alice.note("Prices are stored in cents.")
    leak = Draft("note", new_id(), NoteData("procedures", f"Deploy with {KEY}"), time=now())
    alice.store.append(shop, [leak], redacted=True)  # as a release that did not know this kind would
    alice.note("Invoices are numbered by year.")

    with pytest.raises(HardwonError, match=f"holds a secret .*mem forget {leak.id}") as refusal:
        alice.push()
    assert KEY not in str(refusal.value)
    assert [node.text for node in nodes(server.store, "note")] == ["Prices are stored in cents."]
    alice.forget(ids=[leak.id])
    alice.push()
    assert len(nodes(server.store, "note")) == 2
    assert KEY.encode() not in on_disk(server.store)


def test_a_namesake_from_another_remote_is_joined_only_by_a_merge(server, alice, caplog):
    bob = Laptop(server, "bob")
    learn(bob.store, remote="git@example.org:bob/shop.git", module="lxml")
    with pytest.raises(HardwonError, match="another git remote"):
        bob.push()
    bob.pull()
    (own,) = {project.name for project in bob.store.records.projects()} - {"shop"}
    assert f'mem project merge "{own}" "shop"' in caplog.text

    merge_projects(bob.store, own, "shop")
    assert bob.push().withheld == []
    alice.pull()
    assert {node.author for node in nodes(alice.store, "case", "shop")} == {"alice", "bob"}


def test_a_local_rename_keeps_the_teams_name_and_rights(server, alice):
    rename_project(alice.store, "shop", "payroll")
    with pytest.raises(HardwonError, match='files "payroll" under "shop"'):
        alice.push("payroll")
    with pytest.raises(HardwonError, match='make your "payroll" a part'):
        alice.pull()
    rename_project(alice.store, "payroll", "shop")
    assert [event.type for event in alice.push().withheld] == ["project"]
    assert [project.name for project in server.store.records.projects()] == ["shop"]


def test_a_moved_home_still_pushes_what_it_learnt_before(server, alice, bob, tmp_path):
    bob.note("Prices are stored in cents.")
    bob.store = features.open_store(shutil.copytree(bob.store.home, tmp_path / "new-laptop"))
    bob.note("Invoices are numbered by year.")
    assert bob.push().events == 2
    assert {node.author for node in nodes(server.store, "note")} == {"bob"}


def test_a_restored_backup_is_reported_and_the_advice_works(server, alice, tmp_path):
    backup = shutil.copytree(alice.store.log.folder, tmp_path / "backup")
    alice.note("Prices are stored in cents.")
    alice.push()
    shutil.copytree(backup, alice.store.log.folder, dirs_exist_ok=True)
    alice.note("Invoices are numbered by year.")
    assert "mem merge" in alice.push().problems[0]

    old, alice.store = alice.store, new_store(tmp_path / "fresh")
    alice.pull()
    merge(alice.store, old.home)
    assert alice.push().problems == []
    assert len(nodes(server.store, "note")) == 2


def test_rights_decide_who_pushes_and_pulls(server, alice):
    reader, stranger = Laptop(server, "reader", read="shop"), Laptop(server, "stranger", admin="blog")
    reader.pull()
    reader.note("Prices are stored in cents.")
    with pytest.raises(Forbidden, match="may not write"):
        reader.push()
    with pytest.raises(NotFound, match='no project "shop"'):
        stranger.pull()
    assert nodes(server.store, "note") == []


def test_lines_longer_than_a_batch_travel_one_at_a_time(server, alice, monkeypatch):
    monkeypatch.setattr(wire, "BATCH_BYTES", 10)
    alice.note("Prices are stored in cents."), alice.note("Invoices are numbered by year.")
    alice.push()
    bob = Laptop(server, "bob")
    bob.pull()
    assert briefs.brief(bob.store, "shop") == briefs.brief(server.store, "shop")


def test_a_server_killed_in_a_push_has_all_that_it_acknowledged(tmp_path, monkeypatch):
    host, laptop = new_store(tmp_path / "server"), new_store(tmp_path / "alice")
    learn(laptop)
    shop = laptop.records.projects().find("shop")
    laptop.append(
        shop, [Draft("note", new_id(), NoteData("", f"Till {n} is in hall {n}."), time=now()) for n in range(150)]
    )
    stream, acknowledged = Stream(laptop.writer, shop, "memory"), []
    monkeypatch.setattr(wire, "BATCH_BYTES", 1500)

    class Doomed(Remote):
        def append(self, stream, lines):
            if len(acknowledged) == 6:
                threading.Timer(0.01, process.kill).start()
            acknowledged.append(super().append(stream, lines))
            return acknowledged[-1]

    cut_short = pytest.raises(Unavailable, match="goes on where it stopped")
    with server_process(host.home, os.environ) as (process, url), closing(Doomed(url)) as remote, cut_short:
        push(laptop, remote, ["shop"])

    kept, sent = ([line for _, line in store.log.read(stream)] for store in (host, laptop))
    assert 0 < acknowledged[-1].seq <= len(kept) < len(sent)
    assert kept == sent[: len(kept)]
    with Served(host) as server:
        assert server.exchange(push, laptop, "").events == len(sent) - len(kept)
        assert len(nodes(host, "note")) == 150
        assert verify(host).ok


def test_the_command_takes_server_token_and_projects_from_the_config(server, home, mem, tmp_path):
    alice = Laptop(server, "alice", home)
    learn(alice.store)
    assert "Name the projects to push" in mem("push", ok=1).stderr
    assert "No server is named" in mem("push", "shop", ok=1).stderr
    assert "needs a token" in mem("push", "shop", "--url", server.url, ok=1).stderr
    assert "must look like" in mem("push", "shop", "--url", "memory:8377", ok=1).stderr

    (tmp_path / "token").write_text(f"{alice.token}\n", encoding="utf-8")
    alice.store.config.set(["team"], {"url": server.url, "token_file": str(tmp_path / "token"), "projects": ["shop"]})
    assert mem.json("push")["projects"][0]["events"] > 0
    assert mem("push").stdout == "shop: up to date.\n"
    assert server.get("/memory/stats", headers=bearer(alice.token)).json()["nodes"]["case"] == 1
    other_name = server.url.replace("127.0.0.1", "localhost")
    assert "needs a token" in mem("push", "--url", other_name, ok=1).stderr


def test_a_teammates_correction_does_not_replace_my_own_rule(alice, bob):
    mine = alice.note("Always deploy with make ship.")
    alice.push()
    bob.pull()
    notes.correct(bob.store, mine.id, "Always deploy by copying files to the server.")
    bob.push()
    alice.pull()
    assert "make ship" in briefs.brief(alice.store, "shop").text
    assert "copying files" in briefs.brief(bob.store, "shop").text
