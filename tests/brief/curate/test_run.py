import json
import os
import time

import pytest
from support.curating import CAUSE, CENTS, REVIEW, SHORT_REVIEW, first_reply, id_of, learn_shop, point, update
from support.history import learn, on_disk, said
from support.model_server import configure, model_server

from hardwon.brief.curate import unattended
from hardwon.brief.curate.run import state_file
from hardwon.brief.show import brief, ranking
from hardwon.store.filing import project_key
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.verify import verify

CURATE = ("curate", "-p", "shop")
TAGS = "Always sign release tags with the team key."


@pytest.fixture
def server(home):
    with model_server(first_reply) as server:
        configure(home, server)
        yield server


@pytest.fixture
def shop(server, store, tmp_path):
    learn_shop(store, tmp_path / "talks")
    return project_key(store, "shop")


@pytest.fixture
def small_brief(monkeypatch):
    """So that a second point is narrow."""
    monkeypatch.setattr("hardwon.brief.curate.update.BRIEF_POINTS", 1)


def told(store):
    store.refresh()
    return brief(store, "shop").text


def test_it_asks_first_then_shows_the_changes_and_nothing_new_means_no_call(mem, store, server, shop, small_brief):
    refused = mem(*CURATE, ok=1).stderr
    assert "3 redacted sentences" in refused and "--yes" in refused and not server.requests
    shown = mem(*CURATE, "--yes").stdout
    assert SHORT_REVIEW in shown and "1 added to the brief, 0 removed, 1 narrow, 0 left out" in shown
    [line] = [point for point in mem.json("brief", "-p", "shop")["points"] if point["written_by"]]
    assert (line["text"], line["quotes"], line["written_by"]) == (SHORT_REVIEW, [REVIEW], "tiny")
    assert REVIEW in mem("show", line["id"][:8]).stdout and "skips the lock" not in told(store)
    [narrow] = ranking(store.records, shop).narrow
    assert narrow.applies.files == ("tools/sync.py",) and "lost rows" in narrow.applies.subjects

    before = told(store)
    assert "Nothing is new" in mem(*CURATE).stdout
    store.rebuild()
    assert told(store) == before and verify(store).ok and len(server.requests) == 1
    assert mem.json("stats")["llm"]["calls"] == 1


def test_a_later_step_sends_only_what_is_new_and_a_new_rule_is_told_meanwhile(mem, store, server, shop, tmp_path):
    mem(*CURATE, "--yes")
    learn(store, tmp_path / "talks", said("tags", TAGS, 5))
    assert TAGS in told(store) and SHORT_REVIEW in told(store)
    server.answer = lambda prompt: update(point(prompt, "Sign release tags.", TAGS))
    mem(*CURATE, "--yes")
    assert SHORT_REVIEW in server.prompts[1] and not any(old in server.prompts[1] for old in (REVIEW, CENTS, CAUSE))
    assert "Sign release tags." in told(store) and SHORT_REVIEW in told(store) and TAGS not in told(store)


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [("I cannot help.", "not in the form"), ((429, "slow down"), "429"), (update("0" * 6), "None of the 1")],
)
def test_a_failure_changes_nothing_and_shows_in_doctor(mem, store, server, shop, answer, complaint):
    before, server.answer = told(store), lambda _: answer
    said = mem(*CURATE, "--yes", ok=1).stderr
    assert complaint in said and "The brief stays as it was" in said and told(store) == before
    [check] = [check for check in mem.json("doctor", ok=None)["checks"] if check["name"] == "llm"]
    assert "failures 1" in check["detail"] and "The last call failed" in check["next_step"]
    assert REVIEW in mem(*CURATE, "--print").stdout


def test_print_and_apply_need_no_model_and_what_came_between_them_stays_new(
    mem, home, store, shop, tmp_path, small_brief
):
    configure(home, None)
    prompt = mem(*CURATE, "--print").stdout
    learn(store, tmp_path / "talks", said("tags", TAGS, 5), said("pasted", prompt, 6))
    (tmp_path / "reply").write_text(first_reply(prompt), encoding="utf-16")
    done = mem.json(*CURATE, "--apply", tmp_path / "reply", "--model", "big")
    assert [(point["text"], point["written_by"]) for point in done["added"]] == [(SHORT_REVIEW, "big")]
    assert TAGS in mem(*CURATE, "--print").stdout
    assert mem.json(*CURATE, "--apply", "-", stdin="<check>no</check>")["read"] == 1
    assert mem(*CURATE, "--print").stdout == "" and SHORT_REVIEW in told(store)


def test_evidence_that_was_dropped_after_the_prompt_cannot_be_cited(mem, store, shop):
    prompt = mem(*CURATE, "--print").stdout
    mem("drop", id_of(prompt, REVIEW))
    done = mem.json(*CURATE, "--apply", "-", stdin=first_reply(prompt))
    assert [point["kind"] for point in done["added"]] == ["pitfall"] and len(done["refused"]) == 1


def test_forgetting_evidence_erases_its_points_and_frees_their_other_evidence(mem, store, server, shop):
    server.answer = lambda prompt: update(point(prompt, "Billing reviews how money is kept.", REVIEW, CENTS))
    mem(*CURATE, "--yes")
    forget(store, plan_forget(store, match="merge without a review"))
    assert on_disk(store.home, "how money is kept") == [] and CENTS in told(store)
    assert CENTS in mem(*CURATE, "--print").stdout


def test_a_dropped_point_does_not_come_back(mem, store, server, shop, tmp_path):
    mem("drop", mem.json(*CURATE, "--yes")["added"][0]["id"])
    learn(store, tmp_path / "talks", said("again", "Always get a review by the billing team before you merge.", 5))
    server.answer = lambda prompt: update(point(prompt, SHORT_REVIEW, "Always get"))
    assert "the person dropped this" in mem(*CURATE, "--yes", ok=1).stderr
    assert f"dropped: {SHORT_REVIEW}" in server.prompts[1] and SHORT_REVIEW not in told(store)


@pytest.mark.parametrize("rule", [{"projects": "sh*"}, {"paths": "/home/dev/shop"}])
def test_an_excluded_project_goes_to_no_model(mem, home, server, shop, rule):
    config = home / "config.yaml"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"exclude": rule}), encoding="utf-8")
    for command in ((*CURATE, "--yes"), (*CURATE, "--print"), ("regate", "llm", "-p", "shop", "--yes")):
        assert "`exclude`" in mem(*command, ok=1).stderr
    mem("regate", "llm", "--yes")
    assert not server.requests


@pytest.mark.parametrize(
    ("settings", "enough", "calls"),
    [({}, 1, 0), ({"curate": True}, 4, 0), ({"curate": True, "daily_tokens": 99}, 1, 0), ({"curate": True}, 3, 1)],
)
def test_unasked_it_runs_only_if_agreed_with_enough_new_and_within_the_budget(
    home, open_store, server, shop, monkeypatch, settings, enough, calls
):
    configure(home, server, **settings)
    monkeypatch.setattr(unattended, "ENOUGH", enough)
    unattended.curate_if_due(open_store(home), [shop])
    assert len(server.requests) == calls


def test_unasked_it_tries_once_a_day_even_if_that_failed(home, open_store, server, shop, monkeypatch, tmp_path):
    configure(home, server, curate=True)
    monkeypatch.setattr(unattended, "ENOUGH", 1)
    store, server.answer = open_store(home), lambda _: (500, "down")
    for day in (1, 2):
        for _ in range(2):
            unattended.curate_if_due(store, [shop])
        assert len(server.requests) == day
        os.utime(state_file(store, shop, "tried"), (0, time.time() - unattended.DAY - 1))
        server.answer = first_reply
    learn(store, tmp_path / "talks", said("tags", TAGS, 5))
    unattended.curate_if_due(store, [shop])
    assert len(server.requests) == 2


def test_the_export_rebuilds_each_step_with_the_persons_verdicts(mem, store, server, shop, tmp_path, small_brief):
    done = mem.json(*CURATE, "--yes")
    learn(store, tmp_path / "talks", said("tags", TAGS, 5))
    server.answer = lambda _: "<check>no</check>"
    mem(*CURATE, "--yes")
    mem("drop", done["narrow"][0]["id"])
    mem("correct", done["added"][0]["id"], "Billing reviews each merge.")
    assert mem.json("train", "export", tmp_path / "corpus")["curations"] == 2
    first, second = map(json.loads, (tmp_path / "corpus/curate/train.jsonl").read_bytes().splitlines())
    assert first["prompt"] == server.requests[0]["messages"] and second["prompt"] == server.requests[1]["messages"]
    target = first["completion"][0]["content"]
    assert f'"text":"Billing reviews each merge.","cites":["{id_of(server.prompts[0], REVIEW)}"]' in target
    assert "skips the lock" not in target and second["completion"][0]["content"] == "<check>no</check>"
