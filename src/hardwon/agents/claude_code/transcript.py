"""Claude Code sessions: no header, and most `user` records were not written by the user."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import (
    Answered,
    Asked,
    Block,
    Event,
    Identity,
    Result,
    Said,
    State,
    exited,
    text_of,
)
from hardwon.agents.transcripts.injected import inside, without
from hardwon.agents.transcripts.times import note_time
from hardwon.text.plain import printable
from hardwon.types.turns import Call, Place, Role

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
    session_id: str | None = None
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

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_USER_SHELL = "!"
_WRAPPERS = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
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
_RELAYED = ("Implement the following plan", "This session is being continued from a previous", "<teammate-message")
_REFUSED = re.compile(
    r"""<tool_use_error>
      | The\ user\ doesn't\ want\ to
      | \[Request\ interrupted\ by\ user
      | Permission\ (?:for\ this|to\ use)\    # Permission to use Bash has been denied
      | Claude\ requested\ permissions\ to
      | This\ (?:Bash\ )?command\ (?:requires\ approval|contains\ multiple\ operations)
      | .{0,300}\ was\ blocked\.\ For\ security
      | Command\ contains\ .{0,40}substitution
      | (?:PreToolUse:\S+\ hook|Hook\ PreToolUse|\w+\ operation\ blocked\ by\ hook)
      | Working\ directory\ .{0,300}\ was\ deleted
      | (?:Sibling\ tool\ call\ errored|Cancelled:|Interrupted\ by\ user)""",
    re.VERBOSE,
)
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,10})(?:\n|$)")
_BACKGROUND = re.compile(r"Command (?:running in background|was manually backgrounded by user) with ID: (\w+)")
_PERSISTED = re.compile(r"<persisted-output>\n.{0,1000}?\nPreview \([^)\n]*\):\n", re.DOTALL)
_AFTER_ANSWER = re.compile(r'"(?:\. You can now| selected preview| user notes|$)')


def identify(record: dict[str, Any], name: str) -> Identity | None:
    if not (concerns(record) and string(record, "uuid") and (session := string(record, "sessionId"))):
        return None
    place = Place(folder=string(record, "cwd"), branch=string(record, "gitBranch"))
    # Version 1.0 began a resumed conversation's file with records of the old one; only the name has the new id.
    conversation = name if _UUID.fullmatch(name) else session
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
    if record.type not in ("user", "assistant", "attachment"):
        return
    note_time(state, record.timestamp)
    if record.cwd and (record.cwd != state["folder"] or (record.git_branch or "") != state["branch"]):
        state["folder"], state["branch"] = printable(record.cwd), printable(record.git_branch or "")
    key = record.uuid or f"{record.session_id} {state.get('time')} {state['line']}"
    if record.attachment:
        yield from _attached(record.attachment, record, key)
    if not record.message or record.message.model == "<synthetic>" or record.is_api_error_message:
        return
    content = record.message.content
    parts = content if isinstance(content, list) else [_Part("text", content)]
    if text := "\n".join([part.text for part in parts if part.type == "text" and part.text]):
        yield from _prompt(text, _author(record), key) if record.type == "user" else [Said(key, "agent", text)]
    for part in parts:
        if part.type == "tool_use":
            yield _asked(part)
        elif part.type == "tool_result":
            output = "" if isinstance(part.content, dict) else text_of(part.content)
            yield Answered(part.tool_use_id, f"{key} {part.tool_use_id}", output, bool(part.is_error))


def interpret(asked: Asked, answered: Answered) -> Result:
    call, text = asked.calls[0], without(answered.text, "system-reminder")
    if answered.is_error and _REFUSED.match(text):
        return _refused(call, text)
    if persisted := _PERSISTED.match(text):
        text = text[persisted.end() :].replace("</persisted-output>", "")
    if call.tool == _USER_SHELL:
        return Result(text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), "unknown")
    if call.kind == "command":
        return _command_result(text, answered.is_error)
    if answered.is_error:
        return Result(text, "failed")
    if asked.polls and (code := inside(text[:500], "exit_code")).isdecimal():
        return exited("\n".join(inside(text, tag).strip("\n") for tag in ("output", "stdout", "stderr")), int(code))
    if asked.polls:
        return Result(text, "ok", partial=True)
    return Result(text, "ok", said=list(_agreed(asked, text)))


def _author(record: _Record) -> Role | None:
    if record.is_compact_summary:
        return "relayed"
    if record.is_meta or record.prompt_source == "system" or string(record.origin, "kind") not in ("", "human"):
        return None
    return "relayed" if record.is_sidechain else "user"


def _attached(attachment: _Attachment, record: _Record, key: str) -> Iterator[Event]:
    if attachment.type == "queued_command" and attachment.command_mode in (None, "prompt"):
        typed = not attachment.is_meta and string(attachment.origin, "kind") in ("", "human")
        yield from _prompt(_loose_text(attachment.prompt), _author(record) if typed else None, key)
    elif attachment.type.startswith("hook_"):
        text = _loose_text(attachment.content) or _loose_text(attachment.stdout)
        # A hook's JSON reply is followed by an attachment with the text that it held.
        if not text.startswith("{"):
            yield Said(key, None, text)


def _loose_text(content: object) -> str:
    items = content if isinstance(content, list) else [content]
    return "\n".join(filter(None, (item if isinstance(item, str) else string(item, "text") for item in items)))


def _prompt(text: str, author: Role | None, key: str) -> Iterator[Event]:
    """Sort a text in the user's place by who wrote it."""
    text = without(text, *_WRAPPERS).strip()
    if text.startswith("<bash-input>"):
        yield Asked(_USER_SHELL, [calls.command(_USER_SHELL, inside(text, "bash-input"))])
    if text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
        if "<bash-std" in text:
            yield Answered(_USER_SHELL, key, f"{inside(text, 'bash-stdout')}\n{inside(text, 'bash-stderr')}")
    elif text.startswith(("<command-name>", "<command-message>")):
        # `/model opus` sets the client up; `/fix the build is red` speaks to the agent.
        if " " in (arguments := inside(text, "command-args").strip()):
            yield Said(key, author, f"{inside(text, 'command-name')} {arguments}")
    elif text.startswith("<user-memory-input>"):
        yield Said(key, author, inside(text, "user-memory-input"))
    elif _INJECTED.match(text):
        yield Said(key, None, text)
    else:
        yield Said(key, "relayed" if author and text.startswith(_RELAYED) else author, text)


def _asked(part: _Part) -> Asked:
    tool, given = part.name, part.input if isinstance(part.input, dict) else {}
    if tool in ("Bash", "PowerShell"):
        call = calls.command(tool, given.get("command"))
    elif tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        changes = [(string(one, "old_string"), string(one, "new_string", "content", "new_source")) for one in edits]
        call = calls.edit(tool, string(given, "file_path", "notebook_path"), changes)
    elif tool in ("Read", "NotebookRead", "Grep", "Glob", "LS"):
        call = calls.read(tool, given)
    else:
        call = calls.other(tool, given)
    polls = string(given, "bash_id", "task_id") if tool in ("BashOutput", "TaskOutput") else ""
    return Asked(part.id, [call], polls, plan=string(given, "plan") if tool == "ExitPlanMode" else "")


def _command_result(text: str, is_error: bool) -> Result:
    if is_error:
        status = _EXIT_CODE.match(text)
        return Result(text[status.end() :], "failed", int(status[1])) if status else Result(text, "failed")
    if background := _BACKGROUND.match(text):
        return Result("", "unknown", running=background[1])
    output, _, last = text.rpartition("\n")
    text = output if last.startswith("Shell cwd was reset to ") else text
    return exited("" if text == "(Bash completed with no output)" else text, 0)


def _refused(call: Call, text: str) -> Result:
    """A person who turns a call down may say why. A server could forge that, so only the client's tools are heard."""
    by_user = text.startswith("The user doesn't want to") and not call.tool.startswith(("mcp__", "Web"))
    notice, _, reason = text.partition("the user said:\n") if by_user else (text, "", "")
    said: list[tuple[Role, str]] = [("user", reason.partition("\n\nNote: The user's next message")[0])]
    return Result(inside(notice, "tool_use_error") or notice, "refused", said=said)


def _agreed(asked: Asked, text: str) -> Iterator[tuple[Role, str]]:
    """The plan that the user approved, or the questions that they answered."""
    if asked.plan:
        yield "relayed", asked.plan
    elif asked.calls[0].tool == "AskUserQuestion":
        for pair in text.partition(': "')[2].split(', "'):  # ...: "Which store?"="SQLite", "Why?"="No server". You can
            question, _, answer = pair.partition('"="')
            if answer:
                yield "agent", question
                yield "user", _AFTER_ANSWER.split(answer, 1)[0]
