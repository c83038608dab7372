"""pi's tools, called directly or from a `codemode` script."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon.agents.own_output import cut_recalled
from hardwon.agents.payloads import string
from hardwon.agents.transcripts import calls
from hardwon.agents.transcripts.dialect import Answered, Asked, Result, exited
from hardwon.text.plain import mark
from hardwon.types.turns import Call

_ENDING = re.compile(r"Command (?:exited with code (-?\d{1,10})|timed out after [\d.]+ seconds|(aborted))")
_REFUSED = ("Skipped due to", "Tool execution was blocked", "Validation failed for tool", "Operation aborted")


def asked(call_id: str, tool: str, arguments: object) -> Asked:
    """A script is no step of its own: its result lists the calls that it made."""
    return Asked(call_id, [] if tool == "codemode" else [_call(tool, arguments if isinstance(arguments, dict) else {})])


def scripted(nested: object, moment: object, printed: str) -> Iterator[Asked | Answered]:
    """The calls of a script. pi keeps only the start of an error, so their output is taken from what it printed."""
    listed = nested.get("calls") if isinstance(nested, dict) else None
    made = [call for call in listed if string(call, "id")] if isinstance(listed, list) else []
    commands = [call["id"] for call in made if call.get("name") == "bash"]
    results = [found for found in map(calls.json_object, printed.split("\n")) if "exit_code" in found]
    paired = dict(zip(commands, results, strict=True)) if len(commands) == len(results) else {}
    for call in made:
        text, failed = string(call, "error"), call.get("status") != "ok"
        if result := paired.get(call["id"]):
            text = string(result, "output") + (f"\nCommand exited with code {result['exit_code']}" if failed else "")
        elif len(made) == 1 and not failed:
            text = printed
        yield asked(call["id"], string(call, "name"), call.get("arguments"))
        yield Answered(call["id"], f"{moment} {call['id']}", text, failed)


def interpret(asked: Asked, answered: Answered) -> Result:
    if answered.is_error and answered.text.startswith(_REFUSED):
        return Result(answered.text, "refused")
    if asked.calls[0].kind != "command":
        return Result(answered.text, "failed" if answered.is_error else "ok")
    if not answered.is_error:
        return exited("" if answered.text == "(no output)" else answered.text, 0)
    # The status is the last line, unless our extension has put a hint after it.
    text, recalled = cut_recalled(answered.text)
    output, _, last = text.rstrip().rpartition("\n")
    if not (ending := _ENDING.fullmatch(last)):
        return Result(answered.text, "failed")
    hint = mark(recalled) if recalled else ""
    if ending[1]:
        return Result(output + hint, "failed", int(ending[1]))
    return Result(output + hint, "unknown") if ending[2] else Result(answered.text, "failed")


def _call(tool: str, given: dict[str, Any]) -> Call:
    if tool == "bash":
        return calls.command(tool, given.get("command"))
    if tool in ("edit", "write"):
        edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
        changes = [(string(one, "oldText"), string(one, "newText", "content")) for one in edits]
        return calls.edit(tool, string(given, "path"), changes)
    return calls.read(tool, given) if tool in ("read", "grep", "find", "ls") else calls.other(tool, given)
