"""Wiring pi: one extension, which also registers the MCP server."""

from functools import partial
from pathlib import Path

from hardwon.agents.pi.files import home
from hardwon.agents.wiring import edits
from hardwon.agents.wiring.edits import Part

NEXT_STEP = "Restart pi."


def parts() -> list[Part]:
    return [Part("extension", Path(home(), "extensions", "hardwon.ts"), partial(edits.extension, "pi"))]
