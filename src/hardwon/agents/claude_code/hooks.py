"""Claude Code's hooks."""

from __future__ import annotations

import os

from hardwon.agents import payloads
from hardwon.agents.moments import Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload

reply = payloads.reply


def understand(payload: Payload) -> Moment | None:
    moment = payloads.understand(payload)
    if moment and moment.kind == "stop":
        moment.transcripts += tuple(os.path.join(os.path.splitext(path)[0], "subagents") for path in moment.transcripts)
    if moment and moment.prompt.startswith("<task-notification>"):
        return None
    return moment
