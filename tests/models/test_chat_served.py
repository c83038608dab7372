import pytest
from support.small_model import MODEL, served

from hardwon.gate.llm.loop import Loop
from hardwon.gate.llm.windows import Piece
from hardwon.models.chat import Llm, complete


@pytest.mark.torch
def test_the_client_talks_to_a_real_model_server(tmp_path):
    with served(tmp_path / "server.log") as url:
        llm = Llm(url=url, model=MODEL, memory_tokens=32)
        answer = complete(llm, [{"role": "user", "content": "What is the capital of France?"}], 12)
        loop = Loop(llm)
        step = loop.step("What did we decide?", [Piece("c", "agent", "Let me run the tests.")], "- Use uv.")
    assert "Paris" in answer.text and 30 < answer.tokens < 60
    assert loop.usage.calls == 1 and loop.usage.tokens > 150
    # What this untrained model replies depends on the CPU. Only a real quote may cost the old memory.
    assert bool(step.spans) == (step.memory != "- Use uv.")
