"""Codex rollouts: bare, in envelopes, and paginated.

Messages are read from the response items, which all three generations have; the events repeat them. A message has no
id, and a fork gives its copies new times, so a message is known by its turn's id and its place in that turn.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.codex import tools as codex_tools
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import branches
from hardwon.agents.transcripts.dialect import (
    Answered,
    Block,
    Ended,
    Event,
    Identity,
    Said,
    State,
    Stopped,
    text_of,
)
from hardwon.agents.transcripts.injected import inside
from hardwon.agents.transcripts.times import note_time, utc
from hardwon.text.plain import printable
from hardwon.types.turns import Place, Role

AGENT = "codex"


class _Item(Struct):
    type: str = ""
    id: str | None = None
    role: str = ""
    phase: str | None = None
    content: str | list[Block] | None = None
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: str | list[Block] | dict[str, Any] | None = None
    turn_id: str | None = None
    cwd: str | None = None
    source: Any = None
    item: Any = None
    history_mode: Any = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    result: Any = None
    num_turns: int = 0


class _Record(_Item):
    """An envelope around a payload or, in the bare generation, the item itself."""

    timestamp: Any = None
    payload: _Item | None = None


decoder = msgspec.json.Decoder(_Record)
interpret = codex_tools.interpret

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_UUID = re.compile(r"[0-9a-f-]{36}")
_TIME_ORDERED = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_INJECTED = re.compile(
    r"""<(?:[a-z]+_[a-z_]+|skill|INSTRUCTIONS)[ >](?s:.*)>\s*$  # <environment_context>, <subagent_notification>
      | </?image\b
      | \#\ AGENTS\.md\ instructions
      | Warning:\ (?:apply_patch|The\ maximum\ number\ of|Your\ account\ was)""",
    re.VERBOSE,
)
_SUMMARIES = ("Another language model started to solve", "You were originally given instructions from a user")
_RELAYED = ("PLEASE IMPLEMENT THIS PLAN", "A previous agent produced the plan")
_EDITOR_CONTEXT = (
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# In app browser",
    "# Selected text",
)


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    bare = "type" not in record and "instructions" in record and "timestamp" in record
    header = record if bare else record.get("payload") if record.get("type") == "session_meta" else None
    if not (isinstance(header, dict) and (conversation := string(header, "id"))):
        return None
    git = header.get("git")
    remote = _without_credentials(string(git, "repository_url"))
    place = Place(string(header, "cwd"), remote, string(git, "branch"), string(git, "commit_hash"))
    scripted = header.get("source") in ("exec", "mcp") or header.get("originator") == "codex_exec"
    return Identity(conversation, place, _is_subagent(header.get("source")), scripted=scripted)


def concerns(record: dict[str, Any]) -> bool:
    kind = string(record.get("payload"), "type") or record.get("type")
    return kind in ("session_meta", "turn_context", "message", *_CALLS, *_OUTPUTS)


def translate(record: _Record, state: State) -> Iterator[Event]:
    item = record.payload or record
    if record.type == "session_meta":
        _note_header(item, state)
    elif record.type == "turn_context" or item.type == "task_started":
        _note_turn(item, state)
    elif item.type in ("token_count", "reasoning", "agent_message", "user_message"):
        return
    note_time(state, state.get("inherited") or record.timestamp)
    if item.type == "message":
        yield from _message(item, state)
    elif item.type in _CALLS:
        tool = f"{item.namespace.removesuffix('__')}__{item.name}" if item.namespace else item.name
        arguments = item.arguments or item.input or item.action
        if tool == "exec":  # the record of a script's command does not say how it was asked for
            state["#escalated"] = int(codex_tools.ESCALATION in str(arguments))
        yield codex_tools.asked(item.call_id or item.id or "", tool, arguments, paginated="paginated" in state)
    elif item.type in _OUTPUTS and item.call_id:
        yield _answered(item.call_id, item.output, state)
    elif item.type == "exec_command_end" and item.call_id and item.exit_code is not None:
        yield Ended(item.call_id, item.aggregated_output or "", item.exit_code)
    elif item.type == "mcp_tool_call_end" and codex_tools.is_mcp_error(item.result):
        state[f"#failed {item.call_id}"] = 1
    elif item.type == "item_completed":
        yield from codex_tools.completed(item.item, state)
    elif item.type == "thread_rolled_back":
        yield from branches.back_by(state, item.num_turns)
    elif item.type in ("task_complete", "turn_aborted"):
        yield Stopped()


def _note_header(header: _Item, state: State) -> None:
    """A fork's own header is followed by those of its ancestors, the oldest last."""
    state["thread"] = printable(header.id or "")
    if header.history_mode == "paginated":
        state["paginated"] = 1
    if _is_subagent(header.source):
        state["spawned"] = state["thread"]


def _note_turn(item: _Item, state: State) -> None:
    if item.cwd:
        state["folder"] = printable(item.cwd)
    if item.turn_id and item.turn_id != state.get("turn") and _UUID.fullmatch(item.turn_id):
        for counter in [name for name in state if name.startswith("#")]:
            del state[counter]
        state["turn"] = item.turn_id
        # A fork stamps the history that it copies with the time of the fork; the turn's id still has the true one.
        copied = _precedes(item.turn_id, state["conversation"])
        state["inherited"] = utc(int(item.turn_id[:13].replace("-", ""), 16)) if copied else ""


def _precedes(one: str, other: str) -> bool:
    """Version 7 UUIDs begin with their time."""
    return bool(_TIME_ORDERED.match(one) and _TIME_ORDERED.match(other)) and one[:13] < other[:13]


def _next_key(state: State, kind: str) -> str:
    """Each kind is counted alone, because a fork may copy prompts and final answers and leave out the rest."""
    number = state[f"#{kind}"] = state.get(f"#{kind}", 0) + 1
    return f"{state.get('turn') or state.get('thread') or state['conversation']} {kind} {number}"


def _answered(call_id: str, output: str | list[Block] | dict[str, Any] | None, state: State) -> Answered:
    text = string(output, "content") if isinstance(output, dict) else text_of(output)
    # Some providers number their calls from zero in every reply.
    key = call_id if len(call_id) >= 20 else _next_key(state, "output")
    if text.startswith("You are the newly spawned agent"):  # in the parent's file this call has its real result
        return Answered(call_id, f"{key} fork", "")
    return Answered(call_id, key, text, bool(state.pop(f"#failed {call_id}", 0)))


def _message(item: _Item, state: State) -> Iterator[Event]:
    blocks = [block.text or "" for block in item.content] if isinstance(item.content, list) else [item.content or ""]
    if item.role == "assistant":
        text = "\n".join(blocks)
        kind = "answer" if item.phase == "final_answer" else "agent"
        yield Said(f"{_next_key(state, kind)} {len(text)}", "agent", text)
        return
    typed = [block for block in blocks if item.role == "user" and block and not _INJECTED.match(block.lstrip())]
    for block in blocks:
        if block.startswith("<user_shell_command>"):
            yield from codex_tools.run_by_user(_next_key(state, "shell"), block)
        elif block.startswith("<environment_context>") and not state["folder"]:  # the bare header names no folder
            state["folder"] = printable(inside(block, "cwd"))
        elif block not in typed and "</" in block:
            yield Said(_next_key(state, "injected"), None, block)
    if text := "\n".join(typed).strip():
        key = f"{_next_key(state, 'prompt')} {len(text)}"
        if not text.startswith(_SUMMARIES):
            branches.note_prompt(state)
            yield Said(key, _author(text, state), _request(text))


def _author(text: str, state: State) -> Role:
    by_person = "spawned" not in state or _precedes(state.get("turn", ""), state["spawned"])
    return "user" if by_person and not text.startswith(_RELAYED) else "relayed"


def _request(text: str) -> str:
    """An editor puts its open files and selection before what was typed."""
    return text.rpartition("## My request for Codex:")[2] if text.startswith(_EDITOR_CONTEXT) else text


def _is_subagent(source: object) -> bool:
    return isinstance(source, dict) and "subagent" in source


def _without_credentials(remote: str) -> str:
    """`git@host:path` stays as it is; a URL loses its user, password and query."""
    scheme, separator, rest = remote.partition("://")
    return scheme + separator + rest.rpartition("@")[2].partition("?")[0]
