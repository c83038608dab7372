"""`llm.agent` with each real program, in which hardwon's hooks and MCP server are installed."""

import json

import pytest
from support.curating import REVIEW, SHORT_REVIEW, point, update
from support.history import on_disk
from support.real.programs import ClaudeCode, Codex, Gemini, OpenCode, Pi, chosen
from support.real.wire import Reply, tool_names, user_text
from support.transcripts import ClaudeCode as Transcript

from hardwon.text.plain import MARK_OPEN

UNAVOIDABLE = {"codex": ("exec", "wait", "user"), "gemini": ("list_directory",)}
"""Words in the names of the tools that stay."""


@pytest.mark.parametrize("kind", chosen(ClaudeCode, Codex, Pi, Gemini, OpenCode), ids=lambda kind: kind.name)
def test_the_agent_writes_the_brief_in_one_call_without_tools_hooks_or_a_trace(agent):
    box, record = agent.box, agent.box.mock.answer
    box.write(private := box.home / "private.txt", "quokka")
    talk = Transcript(cwd=box.project).user(REVIEW).agent("Yes.").user(f"Never publish @{private} anywhere.")
    agent.install()
    box.mem("ingest", str(talk.agent("Understood.").write(box.root / "earlier")))

    def answer(path, body):
        record(path, body)
        return Reply(update(point(user_text(body), SHORT_REVIEW, REVIEW)))

    box.mock.answer = answer
    done = json.loads(box.mem("curate", "--agent", agent.name, "--yes", "--json"))
    assert [(point["text"], point["written_by"]) for point in done["added"]] == [(SHORT_REVIEW, agent.name)]
    assert done["tokens"] == 110 and SHORT_REVIEW in box.mem("brief")

    [request] = box.mock.requests
    assert "You keep the memory" in request.text and "private.txt" in request.text
    assert "quokka" not in request.text and MARK_OPEN[1:-1] not in request.text
    assert [
        name for name in tool_names(request.body) if not any(w in name for w in UNAVOIDABLE.get(agent.name, ()))
    ] == []
    assert on_disk(box.home, "# Conversation, ") == on_disk(box.root / "tmp", "# Conversation, ") == []
