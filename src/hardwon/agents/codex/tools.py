"""Codex's tools. Their outputs have no error flag: the outcome is in a header, or in JSON inside the string."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.calls import json_object
from hardwon.agents.transcripts.dialect import Answered, Asked, Ended, Ran, Result, State, exited
from hardwon.agents.transcripts.injected import inside
from hardwon.types.turns import Call

ESCALATION = "require_escalated"
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell", "")
_HEADER = re.compile(r"Command: |Chunk ID: |Wall time|Exit code: |Process |Script (?:completed|running|failed|termin)")
_STATUS = re.compile(
    r"^(?:(?:Exit code:|Process exited with code) (-?\d{1,10})"
    r"|(?:Process running with session|Script running with cell) ID (\S+))$",
    re.MULTILINE,
)
_LINE_COUNT = re.compile(r"\A(?:Warning: truncated output.*\n)?Total output lines: \d+\n\n")
_REFUSED = re.compile(
    r"""\w+\ (?:verification\ )?failed[:\ ]  # exec_command failed: ..., apply_patch verification failed: ...
      | failed\ to\ parse\ function\ arguments
      | (?:Wall\ time:.*\n)?aborted(?:\ by\ user|$)
      | (?:exec\ command|patch)\ rejected
      | unsupported\ (?:custom\ tool\ )?call""",
    re.VERBOSE,
)
_SANDBOXED = re.compile(r"Sandbox\(?Denied|failed in sandbox|sandbox denied")
_SCRIPTED_COMMAND = re.compile(r"""\bcmd["']?: ?("(?:[^"\\\n]|\\.){1,20000}+"|'[^'\n]{1,20000}+'|`[^`]{1,20000}+`)""")
_ASKS_US = re.compile(r"\bmem\b|hardwon")
_SCRIPTED_PATCH = re.compile(r'"\*\*\* Begin Patch(?:[^"\\\n]|\\.)*+"')
_PRINTED_CODE = re.compile(r'"exit_code": ?(-?\d{1,10})')


def asked(call_id: str, tool: str, arguments: object, paginated: bool) -> Asked:
    given = json_object(arguments)
    if tool == "apply_patch":
        return Asked(call_id, calls.patch(tool, string(given, "input") or str(arguments)))
    if tool in _SHELLS:
        escalated = given.get("sandbox_permissions") == ESCALATION or given.get("with_escalated_permissions") is True
        call = calls.command(
            tool or "shell", given.get("cmd") or given.get("command"), string(given, "workdir"), escalated=escalated
        )
        if not (call.text.startswith(("apply_patch", "applypatch")) and "*** Begin Patch" in call.text):
            return Asked(call_id, [call])
        edits = calls.patch("apply_patch", call.text)
        return Asked(call_id, [replace(edit, path=posixpath.join(call.path, edit.path)) for edit in edits])
    if paginated and tool in ("exec", "wait"):  # each call of a script has a record of its own
        return Asked(call_id, [])
    if tool == "exec" and ((scripted := _scripted(str(arguments))) or _ASKS_US.search(str(arguments))):
        return Asked(call_id, scripted)  # what a script printed of our output could not be told from the rest
    if tool in ("read_file", "list_dir", "grep_files", "view_image"):
        return Asked(call_id, [calls.read(tool, given)])
    handle = given.get("session_id" if tool == "write_stdin" else "cell_id") if tool in ("write_stdin", "wait") else ""
    return Asked(call_id, [calls.other(tool, given or arguments)], polls=f"{handle}" if handle else "")


def interpret(asked: Asked, answered: Answered) -> Result:
    text = answered.text
    if answered.is_error:
        return Result(_split(text)[1] if _HEADER.match(text) else text, "failed")
    if text.startswith('{"output"') and isinstance(metadata := (wrapped := json_object(text)).get("metadata"), dict):
        output, code = string(wrapped, "output"), metadata.get("exit_code")
        return exited(output, code) if isinstance(code, int) else Result(output, "unknown")
    if _REFUSED.match(text):
        return Result(text, "failed" if _SANDBOXED.search(text[:300]) else "refused")
    if not _HEADER.match(text):
        return Result(text, "unknown" if asked.calls[0].kind == "command" else "ok")
    header, output = _split(text)
    # The header may repeat a command of several lines, so the last status in it is the true one.
    if statuses := _STATUS.findall(header):
        code, handle = statuses[-1]
        return exited(output, int(code)) if code else Result(output, "unknown", running=handle)
    if header.startswith("Script") and (codes := _PRINTED_CODE.findall(output)):
        return exited(_printed(output), max(map(int, codes), key=bool))
    if header.startswith("Script failed"):
        return Result(output, "failed")
    return Result(output, "unknown" if asked.calls[0].kind == "command" else "ok")


def run_by_user(key: str, text: str) -> Iterator[Asked | Answered]:
    """A command that the user ran with `!`."""
    yield Asked(key, [calls.command("!", inside(text, "command"))])
    yield Answered(key, key, inside(text, "result").lstrip())


def completed(item: object, state: State) -> Iterator[Ran | Ended]:
    """A paginated rollout's event. For a call that an `exec` script made, it is the only record."""
    if not isinstance(item, dict):
        return
    key, kind, output = string(item, "id"), item.get("type"), string(item, "aggregated_output")
    by_script, failed = key.startswith("exec-"), item.get("status") != "completed"
    if kind == "CommandExecution" and isinstance(code := item.get("exit_code"), int):
        folder = _folder(string(item, "cwd"), state["folder"])
        call = calls.command("exec", item.get("command"), folder, escalated=bool(state.get("#escalated")))
        call = replace(call, outcome="failed" if code else "ok", exit_code=code)
        yield Ran(key, call, output) if by_script else Ended(key, output, code)
    elif kind == "FileChange" and by_script and isinstance(changes := item.get("changes"), dict):
        for number, (path, change) in enumerate(sorted(changes.items())):
            yield Ran(f"{key} {number}", replace(_file_change(path, change), outcome="refused" if failed else "ok"), "")
    elif kind == "McpToolCall" and by_script:
        call = calls.mcp(string(item, "server"), string(item, "tool"), item.get("arguments"))
        yield Ran(key, replace(call, outcome="failed" if failed else "ok"), _mcp_text(item))
    elif kind == "McpToolCall" and failed:
        state[f"#failed {key}"] = 1


def is_mcp_error(result: object) -> bool:
    return isinstance(result, dict) and ("Err" in result or json_object(result.get("Ok")).get("isError") is True)


def _mcp_text(item: dict[str, Any]) -> str:
    blocks = json_object(item.get("result")).get("content")
    texts = [string(block, "text") for block in blocks] if isinstance(blocks, list) else []
    return "\n".join(texts) or string(item.get("error"), "message")


def _folder(address: str, usual: str) -> str:
    """The folder of a `file:` address, if it is not the usual one."""
    folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(address.removeprefix("file://")))
    return "" if folder == usual.replace("\\", "/") else folder


def _file_change(path: str, change: object) -> Call:
    if string(change, "type") == "add":
        return calls.edit("apply_patch", path, [("", string(change, "content"))])
    action = "Delete" if string(change, "type") == "delete" else "Update"
    return calls.patch("apply_patch", f"*** {action} File: {path}\n{string(change, 'unified_diff')}")[0]


def _printed(output: str) -> str:
    """A script that prints a command's whole result prints it as JSON, one to a line."""
    results = ((line, json_object(line)) for line in output.split("\n"))
    return "\n".join(string(result, "output") if "output" in result else line for line, result in results)


def _split(text: str) -> tuple[str, str]:
    header, _, output = text.partition("\nOutput:")
    return header, _LINE_COUNT.sub("", output.removeprefix("\n"))


def _scripted(script: str) -> list[Call]:
    """The patch or else the shell commands that a script names literally."""
    if patches := _SCRIPTED_PATCH.findall(script):
        return calls.patch("exec", "\n".join(map(_literal, patches)))
    commands = "\n".join(map(_literal, _SCRIPTED_COMMAND.findall(script))).strip()
    return [calls.command("exec", commands, escalated=ESCALATION in script)] if commands else []


def _literal(quoted: str) -> str:
    return string(json_object(f'{{"text": {quoted}}}'), "text") if quoted[0] == '"' else quoted[1:-1]
