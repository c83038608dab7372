"""What a run will cost, said before it starts."""

from collections.abc import Sequence

from hardwon.gate.llm.prompts import step_prompt
from hardwon.gate.llm.windows import pack, piece_of
from hardwon.models.chat import Llm, prompt_tokens
from hardwon.types.gating import Chunk, StandingQuery

Work = Sequence[tuple[Sequence[Chunk], Sequence[StandingQuery]]]
"""Chunks that are read together, each group with the queries that read it."""

MEMORY_SHARE = 0.75
"""Of a full memory, for each call: it is read half full, and written again at every other step."""


def estimate(work: Work, llm: Llm, budget: int) -> str:
    prompts = [
        prompt_tokens(step_prompt(query.question, window, "", llm.memory_tokens))
        for chunks, queries in work
        for window in pack(map(piece_of, chunks), llm.step_tokens)
        for query in queries
    ]
    tokens = sum(prompts) + int(len(prompts) * llm.memory_tokens * MEMORY_SHARE)
    return (
        f"For {llm.recipient}: chunks {sum(len(chunks) for chunks, _ in work):,}, "
        f"calls {len(prompts):,}, tokens about {tokens:,}. The budget is {budget:,}."
    )
