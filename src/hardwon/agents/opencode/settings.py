"""Wiring OpenCode: one plug-in, which also registers the MCP server."""

from functools import partial
from pathlib import Path

from hardwon.agents.opencode.files import home
from hardwon.agents.wiring import edits
from hardwon.agents.wiring.edits import Part

NEXT_STEP = "Restart OpenCode."


def parts() -> list[Part]:
    return [Part("plug-in", Path(home(), "plugins", "hardwon.js"), partial(edits.extension, "opencode"))]
