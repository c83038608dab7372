"""The model's memories as L1, and its brief as L2. They are events, so a rebuild calls no model."""

from hardwon.gate.events import WRITTEN, WrittenData
from hardwon.gate.llm.loop import REPLY_FACTOR, Loop
from hardwon.gate.llm.prompts import brief_prompt
from hardwon.gate.llm.replies import prose
from hardwon.gate.regate.steps import Backlog
from hardwon.store.store import Store
from hardwon.text.plain import count_tokens
from hardwon.types.events import new_id, now
from hardwon.types.gating import BRIEF

BRIEF_TOKENS = 600


def publish_memories(store: Store, backlog: Backlog, model: str) -> None:
    """Only a memory that has seen everything. The others stay derived from the evidence, as without a model."""
    with store.writing():
        nodes, drafts = list(store.records.nodes(project=backlog.project, level="L0")), []
        for query in backlog.queries:
            own = [node for node in nodes if node.standing == query.id]
            by_person = any(node.kind == "note" or node.details.get("pinned") for node in own)
            step = backlog.memories.get(query.id)
            if step and not by_person and not backlog.pending([query]):
                parents = tuple(node.id for node in own if "superseded_by" not in node.details)
                data = WrittenData(step.data.memory, model, parents)
                drafts.append(WRITTEN.draft(new_id(), data, query.id, (step.id, *parents), now()))
        store.append(backlog.project, drafts)


def write_brief(store: Store, backlog: Backlog, loop: Loop) -> None:
    time = now()  # Whatever arrives during the call outdates the brief.
    memories = list(store.records.nodes(project=backlog.project, level="L1"))
    if not memories:
        return
    prompt = brief_prompt(((node.details["question"], node.text) for node in memories), BRIEF_TOKENS)
    text = prose(loop.call(prompt, BRIEF_TOKENS * REPLY_FACTOR).text)
    if not 0 < count_tokens(text) <= BRIEF_TOKENS:
        loop.usage.malformed += 1
        return
    sources = (*(id_ for node in memories for id_ in node.parents), *(step.id for step in backlog.memories.values()))
    data = WrittenData(text, loop.llm.name, tuple(node.standing for node in memories))
    store.append(backlog.project, [WRITTEN.draft(new_id(), data, BRIEF, sources, time)])
