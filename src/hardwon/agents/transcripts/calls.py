"""Describing a tool call in the same way for every agent."""

import json
import re
import shlex
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from hardwon.agents.payloads import string
from hardwon.text.plain import one_line
from hardwon.types.turns import Call

_LONGEST_ARGUMENT = 2000
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*)$", re.MULTILINE)
_MOVED_FILE = re.compile(r"^\*\*\* Move to: (.*)$", re.MULTILINE)


def command(tool: str, text: object, folder: str = "", *, escalated: bool = False) -> Call:
    """A shell command, given as a string or as an argument list."""
    if isinstance(text, list):
        words = [word for word in text if isinstance(word, str)]
        through_shell = len(words) >= 3 and words[-2] in ("-c", "-lc", "-Command", "/c", "/C") and _is_shell(words[0])
        text = words[-1] if through_shell else shlex.join(words)
    return Call("command", tool, text.strip() if isinstance(text, str) else "", "unknown", folder, escalated=escalated)


def edit(tool: str, path: str, replacements: Iterable[tuple[str, str]]) -> Call:
    lines = [line for old, new in replacements for line in _changed_lines(old, new)]
    return Call("edit", tool, "\n".join(lines), "unknown", path)


def patch(tool: str, text: str) -> list[Call]:
    """One edit for each file of a patch in the `*** Begin Patch` format."""
    pieces = _PATCHED_FILE.split(text)
    edits = []
    for action, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        changed = "\n".join(line for line in body.split("\n") if line.startswith(("-", "+")))
        edits.append(Call("edit", tool, "(file deleted)" if action == "Delete" else changed, "unknown", path.strip()))
    edits += [Call("edit", tool, "(file moved here)", "unknown", path.strip()) for path in _MOVED_FILE.findall(text)]
    return edits or [other(tool, text)]


def read(tool: str, arguments: object) -> Call:
    """A look at files: reading, listing or searching."""
    path = string(arguments, "file_path", "filePath", "notebook_path", "path", "absolute_path", "dir_path")
    return Call("read", tool, one_line(f"{string(arguments, 'pattern')} {path}"), "unknown", path)


def other(tool: str, arguments: object) -> Call:
    """Any other call, told by its plain arguments.

    A long argument is left out rather than cut: half of a secret would no longer be recognised as one.
    """
    if isinstance(arguments, dict) and tool.startswith("mcp__"):  # whole, so that two tries can be compared
        brief = {name: value for name, value in arguments.items() if _is_brief(str(value))}
        text = json.dumps(brief, ensure_ascii=False)
    elif isinstance(arguments, dict):
        text = " ".join(f"{name}={value}" for name, value in arguments.items() if _is_brief(value))
    else:
        text = str(arguments) if _is_brief(arguments) else ""
    return Call("other", tool, one_line(text), "unknown")


def mcp(server: str, tool: str, arguments: object) -> Call:
    return other(f"mcp__{server}__{tool}", arguments)


def json_object(value: object) -> dict[str, Any]:
    """Arguments and results come as objects, or as JSON inside a string that the model may have got wrong."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def _is_brief(value: object) -> bool:
    return len(value) <= _LONGEST_ARGUMENT if isinstance(value, str) else isinstance(value, int | float)


def _is_shell(program: str) -> bool:
    return program.lower().removesuffix(".exe").endswith(("sh", "powershell", "cmd"))


def _changed_lines(old: str, new: str) -> list[str]:
    """The two texts as `-` and `+` lines, without the lines at either end that only anchor the edit."""
    before, after = old.splitlines(), new.splitlines()
    for _ in ("start", "end"):
        same = sum(takewhile(bool, map(str.__eq__, before, after)))
        before, after = before[same:][::-1], after[same:][::-1]
    return [f"-{line}" for line in before] + [f"+{line}" for line in after]
