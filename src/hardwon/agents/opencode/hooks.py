"""OpenCode's hooks. Our plug-in turns its events into Claude Code's."""

from __future__ import annotations

import os

from hardwon.agents import payloads
from hardwon.agents.moments import Moment
from hardwon.agents.opencode.files import transcripts
from hardwon.agents.payloads import string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload

reply = payloads.reply


def understand(payload: Payload) -> Moment | None:
    if payloads.event_name(payload) != "Stop":
        return payloads.understand(payload)
    from hardwon.agents.opencode.packed import holds

    session = string(payload, "agent_id", "session_id")
    return payloads.stop(payload, *(os.path.join(path, session) for path in transcripts() if holds(path, session)))
