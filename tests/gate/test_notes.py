import pytest
from support.history import DECISION, RULE, learn, said, working_day

from hardwon.gate.notes import remember
from hardwon.text.plain import count_tokens

NPM = "Always use npm to install the dependencies of this project."
PNPM = "From now on use pnpm, not npm, to install the dependencies of this project."


def node_saying(mem, text, level="L0"):
    return next(node for node in mem.lines("export", "--level", level) if text in node["text"])


def brief(mem):
    return mem.json("brief", "--project", "shop")["text"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_replaced_rule_leaves_the_brief_whichever_is_read_first(store, mem, tmp_path, order):
    for talk in [said("old", NPM, month=1), said("new", PNPM, month=2)][::order]:
        learn(store, tmp_path, talk)
    assert "pnpm" in brief(mem)
    assert "use npm" not in brief(mem)
    assert node_saying(mem, NPM)["details"]["superseded_by"] == node_saying(mem, PNPM)["id"]


def test_a_pin_outranks_a_later_statement_until_it_is_removed(store, mem, tmp_path):
    learn(store, tmp_path, said("old", NPM, month=1), said("new", PNPM, month=2))
    mem("pin", node_saying(mem, NPM)["id"])
    assert "use npm" in brief(mem)
    mem("pin", node_saying(mem, NPM)["id"], "--remove")
    assert "use npm" not in brief(mem)


def test_the_latest_correction_replaces_the_evidence(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    wrong = node_saying(mem, DECISION)["id"]
    mem("correct", wrong, "The queue lives in SQLite.")
    mem("correct", wrong[:8], "Jobs wait in NATS.")
    assert [word in brief(mem) for word in ("Redis", "SQLite", "NATS")] == [False, False, True]
    assert "only L0" in mem("correct", node_saying(mem, "NATS", "L2")["id"], "No.", ok=1).stderr


def test_a_note_starts_a_project_and_is_found(mem, tmp_path, monkeypatch):
    (folder := tmp_path / "blog").mkdir()
    monkeypatch.chdir(folder)
    note = mem.json("remember", stdin="Staging deploys happen on Tuesdays only.\n")
    assert (note["project"], note["kind"], note["source"]) == ("blog", "note", None)
    assert "Tuesdays" in mem("brief").stdout
    assert mem.json("query", "when do staging deploys happen?")["hits"][0]["id"] == note["id"]
    assert "1 to 4,000 characters" in mem("remember", "  ", ok=1).stderr
    assert 'did you mean "decisions"' in mem("remember", "x", "--standing", "decision", ok=1).stderr


def test_an_agents_note_is_never_a_convention(store):
    assert remember(store, RULE, project="shop").standing == "conventions"
    assert remember(store, RULE, project="shop", standing="conventions", by_agent=True).standing != "conventions"


def test_memory_and_brief_stay_within_their_budgets(store, mem, tmp_path):
    rules = [
        f"Always keep module_{n} below {n + 100} lines, and never import vendor_{n * 7} in file_{n}.py."
        for n in range(120)
    ]
    talk = said("many", RULE)
    for rule in rules:
        talk.user(rule).agent("Okay.")
    learn(store, tmp_path, talk)
    assert len(mem.lines("export", "--level", "L0")) > 100
    assert 0 < max(count_tokens(node["text"]) for node in mem.lines("export", "--level", "L1")) <= 1024
    assert 0 < count_tokens(brief(mem)) <= 600


def test_a_new_standing_query_runs_over_the_archive_and_later_transcripts(store, mem, tmp_path):
    fact = "The checkout page has a latency of 800 ms under load."
    learn(store, tmp_path, said("old", "Hello.").agent(fact))
    added = mem.json("standing", "add", "speed", "What do we know about latency under load?")
    learn(
        store, tmp_path, said("new", "Hello.", month=5).agent("The search latency under load is 90 ms with the cache.")
    )

    def found():
        return [node for node in mem.lines("export", "--level", "L0") if node["standing"] == "speed"]

    assert (added["evidence"], len(found())) == (1, 2)
    assert "speed" in mem("standing", "list").stdout
    mem("standing", "add", "speed", "Which colours does the logo have?")
    assert found() == []
    mem("standing", "remove", "speed")
    assert "speed" not in mem("standing", "list").stdout
    assert "built in" in mem("standing", "remove", "decisions", ok=1).stderr
