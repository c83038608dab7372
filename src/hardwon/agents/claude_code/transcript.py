"""Claude Code sessions: no header, and most `user` records were not written by the user."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.claude_code import notifications, tools
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import branches, calls
from hardwon.agents.transcripts.dialect import (
    Answered,
    Asked,
    Block,
    Ended,
    Event,
    Identity,
    Said,
    State,
    stem,
    text_of,
)
from hardwon.agents.transcripts.injected import inside, without
from hardwon.agents.transcripts.times import note_time
from hardwon.text.plain import printable
from hardwon.types.turns import Place, Role

AGENT = "claude-code"


class _Part(Struct):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: str | list[Block] | dict[str, Any] | None = None
    is_error: bool | None = None


class _Message(Struct):
    content: str | list[_Part] | None = None
    model: str | None = None


class _Attachment(Struct, rename="camel"):
    type: str = ""
    prompt: Any = None
    command_mode: str | None = None
    content: Any = None
    stdout: Any = None
    origin: Any = None
    is_meta: bool | None = None


class _Record(Struct, rename="camel"):
    type: str = ""
    uuid: str | None = None
    parent_uuid: str | None = ""
    session_id: str | None = None
    agent_id: str | None = None
    entrypoint: str | None = None
    timestamp: Any = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: Any = None
    prompt_source: str | None = None
    message: _Message | None = None
    attachment: _Attachment | None = None


decoder = msgspec.json.Decoder(_Record)
interpret = tools.interpret

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
_WRAPPERS += ("system_instruction", "system-instruction")  # from editors that are built on the SDK
_INJECTED = re.compile(
    r"""<local-command-                       # <local-command-stdout>Set model to ...
      | <(?:task|bash|agent)-notification>
      | <[\w-]+-hook>                         # <session-start-hook>
      | \[Request\ interrupted\ by\ user
      | Caveat:\ The\ messages\ below
      | \w+\ hook\ feedback:                  # Stop hook feedback:
      | Unknown\ (?:skill|slash\ command):
      | Warmup$""",
    re.VERBOSE,
)
_RELAYED = re.compile(
    r"""Implement\ the\ following\ plan
      | Another\ Claude\ session\ sent
      | <(?:[a-z]+-)+(?:message|event|task|command)[ >]  # <teammate-message ...>, <ci-monitor-event>
      | <channel\ """,
    re.VERBOSE,
)
_SUMMARY = "This session is being continued from a previous"
_NO_PROMPTS = ("[Request interrupted", "<local-command-", "<bash-", "<task-")
_ONLY_SCRIPTS = ("sdk-cli", "mcp", "claude-code-github-action")
_CASTING = re.compile(r"\W*(?:You are|You're an? |Your (?:only )?(?:task|job|role) is|Act as )")


def identify(record: dict[str, Any], path: Path) -> Identity | None:
    if not (concerns(record) and string(record, "uuid") and (session := string(record, "sessionId"))):
        return None
    place = Place(folder=string(record, "cwd"), branch=string(record, "gitBranch"))
    # Version 1.0 began a resumed conversation's file with records of the old one; only the name has the new id.
    conversation = stem(path) if _UUID.fullmatch(stem(path)) else session
    subagent = record.get("isSidechain") is True
    return Identity(conversation, place, subagent, origin=f"{session} {string(record, 'agentId')}")


def concerns(record: dict[str, Any]) -> bool:
    return record.get("type") in ("user", "assistant", "attachment")


def is_bookkeeping(record: dict[str, Any]) -> bool:
    """A record of the kind with which a session begins, and which is all that an unused one leaves."""
    return not concerns(record) and (
        "sessionId" in record or record.get("type") in ("summary", "file-history-snapshot")
    )


def translate(record: _Record, state: State) -> Iterator[Event]:
    if record.type not in ("user", "assistant", "attachment") or (record.agent_id or "").startswith("acompact"):
        return
    note_time(state, record.timestamp)
    if record.cwd and (record.cwd != state["folder"] or (record.git_branch or "") != state["branch"]):
        state["folder"], state["branch"] = printable(record.cwd), printable(record.git_branch or "")
    if record.parent_uuid:
        state["chained"] = 1
    key = record.uuid or f"{record.session_id} {state.get('time')} {state['line']}"
    if record.attachment:
        yield from _attached(record.attachment, record, key, state)
    if not record.message or record.message.model == "<synthetic>" or record.is_api_error_message:
        return
    content = record.message.content
    parts = content if isinstance(content, list) else [_Part("text", content)]
    if text := "\n".join([part.text for part in parts if part.type == "text" and part.text]):
        yield from _in_users_place(text, record, key, state) if record.type == "user" else [Said(key, "agent", text)]
    for part in parts:
        if part.type == "tool_use":
            yield tools.asked(part.id, part.name, part.input if isinstance(part.input, dict) else {})
        elif part.type == "tool_result":
            output = "" if isinstance(part.content, dict) else text_of(part.content)
            yield Answered(part.tool_use_id, f"{key} {part.tool_use_id}", output, bool(part.is_error))


def _in_users_place(text: str, record: _Record, key: str, state: State) -> Iterator[Event]:
    if record.is_compact_summary or text.startswith(_SUMMARY):
        return
    author = _author(record)
    if author == "user" and record.parent_uuid != "" and not text.startswith(_NO_PROMPTS):
        # After /rewind, a prompt has the same parent as the one that it replaces. A record may also be written twice.
        parent = record.parent_uuid or "root"
        if not branches.is_noted(state, parent, key):
            yield from branches.back_to(state, parent) if "chained" in state else ()
            branches.note_prompt(state, parent, key)
    yield from _prompt(text, author, key, author == "user" and _is_scripted(text, record, state))


def _is_scripted(text: str, record: _Record, state: State) -> bool:
    """Both scripts and editors are built on the SDK. A script seldom says a second thing, unless it cast a role."""
    entrypoint = record.entrypoint or ""
    if string(record.origin, "kind") == "human" or not (entrypoint in _ONLY_SCRIPTS or entrypoint.startswith("sdk")):
        return False
    first = "cast" not in state
    if first:
        state["cast"] = int(bool(_CASTING.match(without(text, *_WRAPPERS))))
    return entrypoint in _ONLY_SCRIPTS or bool(state["cast"]) or (first and record.prompt_source == "sdk")


def _author(record: _Record) -> Role | None:
    if record.is_meta or record.prompt_source == "system" or string(record.origin, "kind") not in ("", "human"):
        return None
    return "relayed" if record.is_sidechain else "user"


def _attached(attachment: _Attachment, record: _Record, key: str, state: State) -> Iterator[Event]:
    if attachment.type == "queued_command" and attachment.command_mode in (None, "prompt", "task-notification"):
        typed = not attachment.is_meta and string(attachment.origin, "kind") in ("", "human")
        author = _author(record) if typed and attachment.command_mode != "task-notification" else None
        text = _loose_text(attachment.prompt)
        yield from _prompt(text, author, key, author == "user" and _is_scripted(text, record, state))
    elif attachment.type.startswith("hook_"):
        text = _loose_text(attachment.content) or _loose_text(attachment.stdout)
        # A hook's JSON reply is followed by an attachment with the text that it held.
        if not text.startswith("{"):
            yield Said(key, None, text)


def _loose_text(content: object) -> str:
    items = content if isinstance(content, list) else [content]
    return "\n".join(filter(None, (item if isinstance(item, str) else string(item, "text") for item in items)))


def _prompt(text: str, author: Role | None, key: str, scripted: bool) -> Iterator[Event]:
    """Sort a text in the user's place by who wrote it."""
    text = without(text, *_WRAPPERS).strip()
    if text.startswith("<bash-input>"):
        yield Asked(tools.USER_SHELL, [calls.command(tools.USER_SHELL, inside(text, "bash-input"))])
    if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
        if "<bash-std" in text:
            yield Answered(tools.USER_SHELL, key, f"{inside(text, 'bash-stdout')}\n{inside(text, 'bash-stderr')}")
    elif text.startswith(("<command-name>", "<command-message>")):
        # `/model opus` sets the client up; `/fix the build is red` speaks to the agent.
        if " " in (arguments := inside(text, "command-args").strip()):
            yield Said(key, author, f"{inside(text, 'command-name')} {arguments}", scripted)
    elif text.startswith("<user-memory-input>"):
        yield Said(key, author, inside(text, "user-memory-input"))
    elif _INJECTED.match(text):
        yield Said(key, None, text)
        if text.startswith(notifications.OPENINGS):
            yield from (Ended(task, None, code) for task, code, _ in notifications.endings(text))
    else:
        yield Said(key, "relayed" if author and _RELAYED.match(text) else author, text, scripted)
