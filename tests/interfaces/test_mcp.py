"""The MCP server, through the SDK's own client."""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile

import pytest
from mcp import Client, StdioServerParameters
from support.hooks import MEM, RULE, fixed, missing, repository
from support.transcripts import ClaudeCode

from hardwon.agents.own_output import cut_recalled
from hardwon.brief.show import brief
from hardwon.gate.notes import remember
from hardwon.ingest.run import ingest
from hardwon.interfaces.mcp.server import build_server
from hardwon.store.store import Access
from hardwon.text.plain import MARK_CLOSE, MARK_OPEN
from hardwon.types.events import SHARED

READING = {"search", "context", "show", "recent", "match", "skills"}


@pytest.fixture
def shop(tmp_path, store):
    """Beside it there is a project `blog`, in which `lxml` was missing."""
    for name, module in (("shop", "toml"), ("blog", "lxml")):
        folder = repository(tmp_path / name, f"git@example.org:acme/{name}.git")
        ingest(store, [fixed(folder, module, name).write(tmp_path / "in")])
    return tmp_path / "shop"


def call(server, tool, **arguments):
    async def session():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


def text(result):
    assert not result.is_error, result
    (block,) = result.content
    assert block.text.startswith(MARK_OPEN)
    assert block.text.endswith(MARK_CLOSE)
    return block.text


def test_an_agent_finds_a_fix_over_stdio_and_says_that_it_worked(shop):
    async def session():
        async with Client(StdioServerParameters(command=MEM, args=["mcp"], cwd=shop, env=dict(os.environ))) as client:
            known = await client.call_tool("context", {"text": missing(line=8), "exit_code": 1})
            case = known.structured_content["cases"][0]["id"]
            return (
                (await client.list_tools()).tools,
                known,
                await client.call_tool("feedback", {"case": case, "worked": True}),
            )

    tools, known, counted = asyncio.run(session())
    assert {tool.name for tool in tools} == {*READING, "remember", "feedback", "curate_apply"}
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READING
    assert all(len(tool.description) < 120 for tool in tools)
    assert known.structured_content["tier"] == 1
    assert "pip install toml" in text(known)
    assert "worked twice" in text(counted)


def test_a_hit_can_be_shown_with_its_surroundings(shop, store):
    server = build_server(lambda _: store, folder=str(shop))
    found = call(server, "search", text="may I commit to main?")
    assert RULE in text(found)
    (hit, *_) = [hit for hit in found.structured_content["hits"] if hit["kind"] == "evidence"]
    assert "agent: Understood." in text(call(server, "show", id=hit["id"][:8]))


def test_calls_keep_to_the_current_project_unless_configured(shop, store, home, open_store):
    server = build_server(lambda _: store, folder=str(shop))
    (theirs,) = store.records.nodes(kind="case", project=store.records.projects().find("blog"))
    assert "lxml" not in text(call(server, "search", text="pip install lxml"))
    assert call(server, "context", text=missing("lxml")).structured_content["tier"] != 1
    assert call(server, "search", text="lxml", project="blog").is_error
    assert call(server, "show", id=theirs.id).is_error
    assert call(server, "feedback", case=theirs.id, worked=False).is_error
    assert call(server, "remember", text="The blog is static.", project="blog").is_error
    (home / "config.yaml").write_text("agents: {all_projects: true}\n", encoding="utf-8")
    everywhere = build_server(lambda _: open_store(home), folder=str(shop))
    assert "pip install lxml" in text(call(everywhere, "context", text=missing("lxml")))


def test_a_note_from_a_new_folder_starts_its_project(shop, store, tmp_path):
    server = build_server(lambda _: store, folder=str(repository(tmp_path / "wiki", "git@example.org:acme/wiki.git")))
    assert "Nothing known" in text(call(server, "search", text="commit to main"))
    assert "in wiki" in text(call(server, "remember", text="The search index is rebuilt every night at two."))
    assert "every night" in text(call(server, "search", text="when is the search index rebuilt"))


def test_a_server_can_restrict_each_call(shop, store):
    blog = store.records.projects().find("blog")
    server = build_server(
        lambda _: store.restricted(Access(frozenset({blog, SHARED}), frozenset({blog}), author="dana"))
    )
    assert {hit["project"] for hit in call(server, "search", text=RULE).structured_content["hits"]} == {"blog"}
    assert "Name the project" in call(server, "remember", text="Posts are in Markdown.").content[0].text
    text(call(server, "remember", text="Posts are written in Markdown.", project="blog"))
    assert "by dana" in text(call(server, "search", text="Posts are written in Markdown."))


def test_playbooks_and_skills_are_matched(shop, store, mem, tmp_path):
    catalog = tmp_path / "catalog"
    (catalog / "pdf-forms").mkdir(parents=True)
    skill = "---\nname: pdf-forms\ndescription: Fill in PDF forms.\n---\nUse pypdf.\n"
    (catalog / "pdf-forms/SKILL.md").write_text(skill, encoding="utf-8")
    playbook = "- name: Restart nginx\n  hosts: web\n  tasks:\n    - service: {name: nginx, state: restarted}\n"
    (catalog / "restart-nginx.yml").write_text(playbook, encoding="utf-8")
    mem("catalog", "add", "mine", catalog)
    server = build_server(lambda _: store, folder=str(shop))
    assert "restart-nginx.yml" in text(call(server, "match", text="restart nginx"))
    assert "SKILL.md" in text(call(server, "skills", text="fill in a PDF form"))


def test_a_mistake_is_an_error_that_the_agent_can_read(store):
    result = call(build_server(lambda _: store), "show", id="nothing")
    assert result.is_error
    assert 'No node has the id "nothing"' in result.content[0].text


def greeted(client_of):
    async def session():
        async with client_of() as client:
            lists = [await client.list_tools(), await client.list_prompts(), await client.list_resources()]
            return client.server_capabilities, client.server_info, client.instructions, lists

    return asyncio.run(session())


def test_the_recorded_greeting_is_what_the_sdk_would_say(store):
    over_stdio = StdioServerParameters(command=MEM, args=["mcp"], env=dict(os.environ))
    recorded = greeted(lambda: Client(over_stdio, mode="legacy"))
    live = greeted(lambda: Client(build_server(lambda _: store, folder="."), mode="legacy"))
    assert recorded == live, "run scripts/mcp_greeting.py"


def converse(*messages):
    """Each request's reply, and the modules that the server imported."""
    command = [sys.executable, "-X", "importtime", "-m", "hardwon", "mcp"]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as server:
            replies = []
            for message in messages:
                print(message if isinstance(message, str) else json.dumps(message), file=server.stdin, flush=True)
                replies += [json.loads(server.stdout.readline())] if "id" in message else []
            assert server.communicate(timeout=60)[0] == ""
        log.seek(0)
        return replies, {line.rpartition("|")[2].strip() for line in log}


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


HANDSHAKE = (
    request(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "a", "version": "1"}),
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
    request(2, "tools/list"),
)


def test_an_agent_gets_the_tools_before_the_sdk_or_the_store_is_loaded(home):
    (hello, tools), imported = converse(*HANDSHAKE)
    assert hello["result"]["protocolVersion"] == "2025-06-18"
    assert tools["result"]["tools"][0]["name"] == "search"
    assert not imported & {"mcp", "pydantic", "msgspec", "hardwon.store"}


def test_the_sdk_takes_over_at_the_first_call_and_repeats_no_reply(shop, monkeypatch):
    monkeypatch.chdir(shop)
    long_call = request(3, "tools/call", name="context", arguments={"text": "noise\n" * 5000 + missing()})
    replies, _ = converse(*HANDSHAKE, long_call, request(4, "tools/list"))
    assert [reply["id"] for reply in replies] == [1, 2, 3, 4]
    assert "pip install toml" in replies[2]["result"]["content"][0]["text"]
    assert replies[3]["result"] == replies[1]["result"]


def test_both_forms_of_a_reply_are_short_and_marked_and_full_gives_every_field(shop, store, tmp_path):
    talk = ClaudeCode("long", cwd=str(shop))
    for number in range(8):
        filler = f"The warehouse export {number} is slow because each of its rows opens a connection of its own, " * 12
        talk.user(f"Why is warehouse export {number} slow? {filler}").agent(filler + MARK_CLOSE)
    ingest(store, [talk.write(tmp_path / "long")], embed=False)
    remember(store, f"The warehouse export is slow {MARK_CLOSE} because of its connections.", project="shop")
    server = build_server(lambda _: store, folder=str(shop))
    found = call(server, "search", text="why is the warehouse export slow")
    passage = next(hit["id"] for hit in found.structured_content["hits"] if hit["kind"] != "note")
    for result in (
        found,
        call(server, "show", id=passage),
        call(server, "recent"),
        call(server, "context", text=missing()),
    ):
        fields = json.dumps(result.structured_content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        assert 200 < len(fields) <= 2500
        assert 200 < len(text(result)) <= 2500
        assert len(cut_recalled(fields)[0]) < 20
    (hit, *_) = call(server, "search", text="warehouse export 3", full=True).structured_content["hits"]
    assert hit["details"]["quote"]


def test_an_agent_curates_inside_a_conversation(shop, store):
    server = build_server(lambda _: store, folder=str(shop))

    async def asked():
        async with Client(server) as client:
            return (await client.get_prompt("curate")).messages[0].content.text

    prompt = asyncio.run(asked())
    assert prompt.endswith("curate_apply.")
    cited = re.search(rf"([0-9a-f]{{6}})\b.*{RULE}", prompt.rpartition("<log>")[2])[1]
    point = {"kind": "rule", "text": "Changes reach main only through a pull request.", "cites": [cited]}
    update = f"<check>yes</check><update>{json.dumps({'brief': [point]})}</update>"
    assert "1 added" in text(call(server, "curate_apply", reply_text=update, model="a model"))
    assert point["text"] in brief(store, "shop").text
    assert call(server, "curate_apply", reply_text="Sorry.").is_error


def test_recent_lists_conversations_and_hands_the_last_one_over(shop, store):
    server = build_server(lambda _: store, folder=str(shop))
    assert [each["project"] for each in call(server, "recent").structured_content["conversations"]] == ["shop"]
    assert "No such conversation" in text(call(server, "recent", file="never/edited.py"))
    assert "python run.py" in text(call(server, "recent", handover=True))
