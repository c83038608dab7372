"""Claude Code's tools, and what their results mean."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon.agents.payloads import EDITORS, SHELLS, string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import Answered, Asked, Result, exited
from hardwon.agents.transcripts.injected import inside, without
from hardwon.types.turns import Call, Role

USER_SHELL = "!"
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
_OUTPUT_FILE = re.compile(r"tasks[/\\](\w+)\.output\b")


def asked(call_id: str, tool: str, given: dict[str, Any]) -> Asked:
    if tool in SHELLS:
        call = calls.command(tool, given.get("command"), escalated=given.get("dangerouslyDisableSandbox") is True)
    elif tool in EDITORS:
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        changes = [(string(one, "old_string"), string(one, "new_string", "content", "new_source")) for one in edits]
        call = calls.edit(tool, string(given, "file_path", "notebook_path"), changes)
    elif tool in ("Read", "NotebookRead", "Grep", "Glob", "LS"):
        call = calls.read(tool, given)
    else:
        call = calls.other(tool, given)
    polls = string(given, "bash_id", "task_id") if tool in ("BashOutput", "TaskOutput") else ""
    peeked = _OUTPUT_FILE.search(call.text) if ".output" in call.text and call.kind in ("read", "command") else None
    plan = string(given, "plan") if tool == "ExitPlanMode" else ""
    return Asked(call_id, [call], polls, plan, peeked[1] if peeked else "")


def interpret(asked: Asked, answered: Answered) -> Result:
    call, text = asked.calls[0], without(answered.text, "system-reminder")
    if answered.is_error and _REFUSED.match(text):
        return _refused(call, text)
    if persisted := _PERSISTED.match(text):
        text = text[persisted.end() :].replace("</persisted-output>", "")
    if call.tool == USER_SHELL:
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
    author: Role = "relayed" if reason.startswith("The user wants to clarify") else "user"  # the client's own words
    said: list[tuple[Role, str]] = [(author, reason.partition("\n\nNote: The user's next message")[0])]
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
