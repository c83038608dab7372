"""The MCP server, through the SDK's own client."""

import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters
from support.hooks import MEM, RULE, fixed, missing, repository

from hardwon.ingest.run import ingest
from hardwon.interfaces.mcp import build_server
from hardwon.store.store import Access
from hardwon.text.plain import MARK_CLOSE, MARK_OPEN
from hardwon.types.events import SHARED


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
    assert {tool.name for tool in tools} == {"search", "context", "show", "remember", "feedback", "match", "skills"}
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
