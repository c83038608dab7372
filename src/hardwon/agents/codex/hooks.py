"""Codex's hooks. Failures and successes are one event, without an exit code."""

from __future__ import annotations

from hardwon.agents import payloads
from hardwon.agents.moments import Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.agents.payloads import Payload

reply = payloads.reply


def understand(payload: Payload) -> Moment | None:
    moment, response = payloads.understand(payload), payload.get("tool_response")
    if moment and moment.exit_code == 0 and not (isinstance(response, dict) and "exit_code" in response):
        moment.exit_code = None
    return moment
