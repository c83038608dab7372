"""The two commands that agents run, and what they were told."""

from typing import Annotated

import typer

from hardwon.agents.registry import AGENTS
from hardwon.hook import told as tellings
from hardwon.interfaces.cli.terminal import Json, Project, emit, paint, plural, read_store

MOMENTS = {"brief": "At the start", "prompt": "On a prompt", "file": "On a file", "failure": "On a failure"}
STATES = {"same": "", "changed": "; it has changed since", "gone": ""}


def hook(
    agent: Annotated[str, typer.Argument(help=f"One of {', '.join(AGENTS)}.", show_default=False)],
    home: Annotated[str | None, typer.Option(help="The store, in place of $MEM_HOME.", show_default=False)] = None,
) -> None:
    """Answer one event of an agent, given as JSON on stdin. `mem install` sets this up."""
    from hardwon.hook.main import main

    main([agent, *(("--home", home) if home else ())])


def mcp() -> None:
    """Serve the memory to an agent over MCP, on stdin and stdout."""
    from hardwon.interfaces.mcp.stdio import serve

    serve()


def told(
    conversation: Annotated[
        str | None, typer.Argument(help="A conversation's id, or its start.", show_default=False)
    ] = None,
    project: Project = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many conversations.")] = tellings.CONVERSATIONS,
    as_json: Json = False,
) -> None:
    """Show what the hooks told your agents, when and why."""
    found = tellings.told(read_store(), project=project, conversation=conversation, k=k)
    if as_json:
        return emit(found)
    return print(
        "\n\n".join(map(_conversation, found.conversations)) or "No agent was told anything in such a conversation."
    )


def _conversation(each: tellings.ToldConversation) -> str:
    facts = [each.agent, each.conversation, each.subagent and f"subagent {each.subagent}", plural(each.tokens, "token")]
    lines = [f"{paint(each.project or 'no project', 'bold')} {paint(', '.join(filter(None, facts)), 'dim')}"]
    for telling in each.tellings:
        moment = MOMENTS.get(telling.moment, "Compacted or cleared")
        lines.append(f"  {paint(moment, 'level')} {paint(f'{telling.time[:10]} {telling.time[11:19]} UTC', 'dim')}")
        for item in telling.items:
            lines += [f"    {paint(line)}" for line in item.text.splitlines()]
            if telling.moment != "brief" or item.state == "changed":
                lines.append(f"      {paint(f'Why: {item.why}{STATES[item.state]}', 'dim')}")
    return "\n".join(lines)
