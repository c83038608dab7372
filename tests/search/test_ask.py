import pytest
from support.model_server import NO, configure, model_server, part, yes
from support.transcripts import ClaudeCode

FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"


@pytest.fixture
def server(mem, home, tmp_path):
    """Its store holds the fact in enough passages to fill several steps."""
    for n in range(4):
        ClaudeCode(f"talk {n}").user(f"Question {n}.").agent(FACT + f" Filler {n} follows." * 8).user("Ok.").write(
            tmp_path
        )
    with model_server() as server:
        configure(home, server, step_tokens=64)
        mem("ingest", tmp_path)
        yield server


def scripted(after, answer="It is 6543 [1], not ports[0] [9]."):
    def reply(prompt):
        if "<quotes>" in prompt:
            return answer
        return yes(FACT, "Port 6543.", after) if FACT in part(prompt, "log") else NO

    return reply


def test_the_answer_cites_real_words_and_only_those(mem, server, tmp_path):
    server.answer = scripted("end")
    asked = mem.json("ask", QUESTION)
    [cited] = asked["citations"]
    assert (asked["answer"], cited["quote"]) == ("It is 6543 [1], not ports[0].", FACT)
    assert cited["source"]["path"].startswith(str(tmp_path))
    assert part(server.prompts[-1], "memory") == "Port 6543." and "Filler" not in server.prompts[-1]
    assert f"[1] {FACT}" in mem("ask", QUESTION).stdout


def test_the_exit_gate_saves_the_remaining_steps(mem, server):
    server.answer = scripted("end")
    mem("ask", QUESTION)
    assert len(server.requests) == 2
    server.answer = scripted("continue")
    mem("ask", QUESTION)
    assert len(server.requests) > 2 + 3


def test_a_model_that_is_only_a_gate_answers_with_its_memory(mem, server):
    server.answer = scripted("end", answer=NO)
    assert mem.json("ask", QUESTION)["answer"] == "Port 6543."


def test_without_evidence_no_answer_is_asked_for(mem, server):
    assert mem("ask", QUESTION).stdout == "Nothing known.\n"
    assert server.prompts and all("<log>" in prompt for prompt in server.prompts)


@pytest.mark.parametrize(("answer", "cause"), [((503, ""), "did not answer"), ("nonsense", "did not parse")])
def test_a_failing_model_gives_the_best_evidence_not_nothing_known(mem, server, answer, cause):
    server.answer = lambda _: answer
    done = mem("ask", QUESTION)
    assert cause in done.stderr and FACT in done.stdout


def test_without_an_endpoint_it_says_so_and_shows_the_best_evidence(mem, home, server):
    configure(home, None)
    done = mem("ask", QUESTION)
    assert "No model is configured" in done.stderr and FACT in done.stdout and server.requests == []
