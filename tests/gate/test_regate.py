"""The LLM gate over a real store, with a scripted model."""

import shutil
from datetime import timedelta

import pytest
from filelock import FileLock
from support.model_server import NO, configure, model_server, part, quoting, yes
from support.transcripts import START, ClaudeCode

from hardwon.gate.llm.usage import model_usage
from hardwon.gate.regate.run import pending_chunks

RULE = "From now on, always run the linter before you commit."
FIRST, SECOND = "Zebra invoices go out on Fridays.", "Zebra refunds wait a week."
"""Words that only the scripted model keeps."""
ZEBRA = r"Zebra [^.]*\."


@pytest.fixture
def server():
    with model_server(quoting(ZEBRA)) as server:
        yield server


@pytest.fixture
def history(tmp_path):
    ClaudeCode("one").user(RULE).agent(f"Looking at the walrus file. {FIRST}").user("Thanks.").write(tmp_path)
    ClaudeCode("two", START + timedelta(days=1)).user("Go on.").agent(SECOND).user("Fine.").write(tmp_path)
    return tmp_path


@pytest.fixture
def ingested(mem, home, server, history):
    configure(home, server)
    mem("ingest", history)


def texts(mem, level):
    return sorted(node["text"] for node in mem.lines("export", "--level", level))


def test_an_endpoint_alone_sends_nothing_and_an_estimate_comes_before_any_call(mem, server, ingested):
    refused = mem("regate", "llm", ok=1)
    assert "chunks 6, calls 8, tokens about" in refused.stderr and "--yes" in refused.stderr
    assert server.requests == []


def test_without_an_endpoint_it_says_what_to_set(mem):
    assert "llm.url" in mem("regate", "llm", "--yes", ok=1).stderr


def test_the_model_overrules_the_default_gate_and_its_memory_recurs(mem, server, ingested):
    assert texts(mem, "L0") == [RULE]
    report = mem.json("regate", "llm", "--yes")
    assert (report["chunks"], report["accepted"], report["pending"], report["usage"]["calls"]) == (6, 2, 0, 8)
    assert texts(mem, "L0") == [FIRST, SECOND]
    assert part(server.prompts[4], "memory") == f"Noted: {FIRST}"
    [memory] = mem.lines("export", "--level", "L1")
    assert (memory["text"], len(memory["parents"])) == (f"Noted: {FIRST} {SECOND}", 2)


def test_neither_a_rebuild_nor_a_second_run_nor_a_way_back_calls_the_model(mem, home, server, ingested):
    mem("regate", "llm", "--yes")
    before, calls = mem.lines("export"), len(server.requests)
    shutil.rmtree(home / "index")
    assert mem.lines("export") == before
    mem("regate", "default")
    assert texts(mem, "L0") == [RULE] and "Zebra" not in "".join(texts(mem, "L1"))
    mem("regate", "llm")
    assert (mem.lines("export"), len(server.requests)) == (before, calls)


@pytest.mark.parametrize("answer", [(429, "slow down"), (500, ""), "nonsense", yes("words that nobody said")])
def test_a_failing_model_leaves_chunks_pending_and_the_ingest_whole(mem, home, server, history, answer):
    configure(home, server, gate=True)
    working, server.answer = server.answer, lambda _: answer
    assert "pending for the LLM gate: 6" in mem("ingest", history).stderr
    assert texts(mem, "L0") == [RULE]
    server.answer = working
    mem("ingest", history)
    assert texts(mem, "L0") == [FIRST, SECOND]


def test_ingest_stops_paying_for_nonsense_and_regate_tries_again(mem, home, open_store, server, history):
    configure(home, server, gate=True)
    server.answer = lambda _: "nonsense"
    for _ in range(3):
        mem("ingest", history)
    store = open_store(home)
    assert (len(server.requests), model_usage(store).malformed, pending_chunks(store)) == (16, 16, 6)
    server.answer = lambda _: NO
    assert mem.json("regate", "llm", "--yes")["pending"] == 0


def test_a_model_that_never_follows_the_format_is_given_up(mem, home, server, tmp_path):
    configure(home, server)
    for n in range(9):
        ClaudeCode(f"talk {n}").user("Hello.").agent("Hello.").user("Bye.").write(tmp_path)
    mem("ingest", tmp_path)
    server.answer = lambda _: "nonsense"
    assert "in a row were of no use" in mem("regate", "llm", "--yes", ok=1).stderr
    assert len(server.requests) == 12


def test_it_stops_at_the_days_budget_and_resumes_without_repeating_a_call(mem, home, server, history):
    configure(home, server, gate=True, memory_tokens=32, daily_tokens=600)
    assert "budget is spent" in mem("ingest", history).stderr
    calls = len(server.requests)
    assert 0 < calls < 6
    mem("regate", "llm", "--yes", ok=1)
    assert len(server.requests) == calls
    assert mem.json("regate", "llm", "--yes", "--budget", 5000)["pending"] == 0
    assert len(server.requests) == 8


def test_the_prefilter_shows_only_what_the_default_gate_accepts(mem, home, server, history):
    configure(home, server, gate=True, prefilter=True)
    mem("ingest", history)
    assert {part(prompt, "log") for prompt in server.prompts} == {f"user: {RULE}"}


def test_a_new_standing_query_is_all_that_is_asked_again(mem, server, ingested):
    mem("regate", "llm", "--yes")
    mem("standing", "add", "billing", "When is money moved?", "--project", "shop")
    mem("regate", "llm", "--yes")
    assert [part(prompt, "question") for prompt in server.prompts[8:]] == ["When is money moved?"] * 2


def test_an_agents_words_become_no_convention_not_even_in_the_memory(mem, server, ingested):
    server.answer = quoting(f"{ZEBRA}|{RULE}", question="rules")
    mem("regate", "llm", "--yes")
    assert (texts(mem, "L0"), texts(mem, "L1")) == ([RULE], [f"- {RULE}"])


def test_a_models_memory_never_hides_a_persons_note(mem, ingested):
    mem("remember", "We decided to bill in euros.", "--project", "shop")
    mem("regate", "llm", "--yes")
    assert "euros" in "".join(texts(mem, "L1"))


def test_the_model_can_write_the_brief(mem, home, server, history):
    configure(home, server, gate=True, brief=True)
    gate = server.answer
    server.answer = lambda prompt: gate(prompt) if "<log>" in prompt else "- Money moves slowly."
    mem("ingest", history)
    assert texts(mem, "L2") == ["- Money moves slowly."] and SECOND in server.prompts[-1]


def test_forgetting_a_turn_erases_every_memory_that_has_seen_it(mem, home, open_store, server, tmp_path):
    ClaudeCode("one").user("Ask the walrus.").agent(FIRST).user("Thanks.").write(tmp_path)
    ClaudeCode("two", START + timedelta(days=1)).user("Go on.").agent(SECOND).user("Fine.").write(tmp_path)
    configure(home, server, gate=True)
    gate = server.answer
    server.answer = lambda prompt: gate(prompt).replace("Noted:", "A tusked animal knows:")
    mem("ingest", tmp_path)
    assert "tusked" in texts(mem, "L1")[0]
    mem("forget", "--match", "walrus", "--yes")
    assert not any(b"tusked" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert texts(mem, "L0") == [FIRST, SECOND] and model_usage(open_store(home)).tokens == 800


def test_forgetting_a_phrase_spares_the_later_turns_whose_memory_only_repeated_it(mem, ingested):
    mem("regate", "llm", "--yes")
    mem("forget", "--match", "Fridays", "--yes")
    archive = "".join(texts(mem, "T"))
    assert "Go on." in archive and "Fridays" not in archive + "".join(texts(mem, "L1"))


def test_a_gate_that_keeps_everything_is_warned_of(mem, home, server, tmp_path):
    talk = ClaudeCode()
    for n in range(12):
        talk.user(f"Zebra question {n}.").agent(f"Zebra answer {n}.")
    configure(home, server, gate=True)
    assert "update rate of llm:tiny is 1.00" in mem("ingest", talk.write(tmp_path)).stderr


def test_two_runs_do_not_both_pay(mem, home, server, ingested):
    with FileLock(home / "regate.lock"):
        assert "another process" in mem("regate", "llm", "--yes", ok=1).stderr
    assert server.requests == []
