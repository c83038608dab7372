"""Times as turns hold them."""

import re
from datetime import UTC, datetime

from hardwon.agents.transcripts.dialect import State

_USUAL = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z", re.A)


def utc(value: object) -> str:
    """ISO text, or Unix seconds or milliseconds, as `2026-03-02T09:00:00.000Z`. Anything else is empty."""
    try:
        if isinstance(value, str):
            if _USUAL.fullmatch(value):
                return value
            moment = datetime.fromisoformat(value)
        elif isinstance(value, int | float) and value > 1:
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            return ""
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return ""
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def note_time(state: State, value: object) -> None:
    if time := utc(value):
        state["time"] = time
