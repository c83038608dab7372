"""Calling the hook as an agent does, and reading what it says."""

import json
import subprocess
from unittest.mock import patch

from support.hooks import MEM, missing

from hardwon.agents.moments import Moment
from hardwon.agents.registry import AGENTS
from hardwon.home import default_home
from hardwon.hook import answers
from hardwon.text.plain import MARK_CLOSE, MARK_OPEN


def run(stdin, *arguments):
    done = subprocess.run([MEM, "hook", *arguments], input=stdin, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def told(name, folder, agent="claude-code", session="one", **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(folder), **fields}
    if not (stdout := run(json.dumps(event).encode(), agent)):
        return ""
    reply = json.loads(stdout)["hookSpecificOutput"]
    assert reply["hookEventName"] == name
    assert reply["additionalContext"].startswith(MARK_OPEN)
    assert reply["additionalContext"].endswith(MARK_CLOSE)
    return reply["additionalContext"]


def failing(folder, module="toml", **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": "python run.py"}}
    return told("PostToolUseFailure", folder, error=f"Exit code 1\n{missing(module, '/srv/x', 41)}", **call, **fields)


def asking(folder, prompt, session="one", subagent=""):
    """In this process and with time to spare, so that a busy machine cannot pass for silence."""
    moment = Moment("prompt", str(folder), prompt=prompt, session=session, subagent=subagent)
    with patch.object(answers, "PROMPT_SECONDS", 120):
        return answers.answer(default_home(), AGENTS["claude-code"], moment)


def reading(folder, path, tool="Read", **fields):
    return told("PostToolUse", folder, tool_name=tool, tool_input={"file_path": str(folder / path)}, **fields)


def with_files(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    return folder
