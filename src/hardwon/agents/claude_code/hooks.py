"""Claude Code's hooks."""

from __future__ import annotations

import json
import os

from hardwon.agents import payloads
from hardwon.agents.claude_code.notifications import OPENINGS, endings
from hardwon.agents.moments import Moment
from hardwon.agents.paths import end_of
from hardwon.agents.payloads import string
from hardwon.agents.transcripts.injected import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload

reply = payloads.reply

_TRANSCRIPT_BYTES = 4 << 20


def understand(payload: Payload) -> Moment | None:
    if not (moment := payloads.understand(payload)):
        return None
    if moment.kind == "stop":
        moment.transcripts += tuple(os.path.join(os.path.splitext(path)[0], "subagents") for path in moment.transcripts)
    elif saved := string(payload.get("tool_response"), "persistedOutputPath"):  # the input has only its start
        moment.output = end_of(saved) or moment.output
    elif moment.prompt.startswith(OPENINGS):
        return _ended_in_background(payload, moment.prompt)
    return moment


def _ended_in_background(payload: Payload, text: str) -> Moment | None:
    if not (ended := endings(text)):
        return None
    _, code, notification = max(ended, key=lambda ending: bool(ending[1]))
    command = _command(string(payload, "transcript_path"), inside(notification, "tool-use-id"))
    output = end_of(inside(notification, "output-file"))
    return payloads.moment(payload, "command", command=command, output=output, exit_code=code)


def _command(transcript: str, call_id: str) -> str:
    """A notification has only the command's description."""
    after = end_of(transcript, _TRANSCRIPT_BYTES).partition(f'"id":"{call_id}"')[2].partition('"input":')[2]
    try:
        return string(json.JSONDecoder().raw_decode(after)[0], "command")
    except ValueError:
        return ""
