"""What holds for every gate."""

import pytest
from support.gate import chunks_of
from support.history import DECISION
from support.model_server import model_server, quoting

from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.llm import LlmGate
from hardwon.gate.llm.loop import Loop
from hardwon.types.gating import BUILT_IN


@pytest.fixture(params=["extractive", "llm"])
def gate(request):
    with model_server(quoting("We decided[^.]*")) as server:
        yield ExtractiveGate() if request.param == "extractive" else LlmGate(Loop(server.llm(), 1_000_000))


def test_it_quotes_whole_sentences_of_the_chunk_for_a_query_that_was_asked(gate):
    (chunk,) = chunks_of(f"Thanks.\n\n{DECISION}")
    decision = gate.decide(chunk, BUILT_IN, {})
    assert [(quote.standing, chunk.turn.text[quote.start : quote.end]) for quote in decision.quotes] == [
        ("decisions", DECISION)
    ]
    assert 0 <= decision.quotes[0].score <= 1
    assert gate.decide(chunk, BUILT_IN, {}) == decision
    assert gate.decide(chunk, (), {}).quotes == ()


def test_it_says_who_it_is_and_why_it_kept_nothing(gate):
    (chunk,) = chunks_of("Let me have a look.", role="agent")
    decision = gate.decide(chunk, BUILT_IN, {})
    assert decision.quotes == ()
    assert decision.reason and gate.name and gate.version >= 1
