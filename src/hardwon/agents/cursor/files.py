"""Where Cursor keeps its transcripts."""

import os

from hardwon.agents.paths import below, each_of


def transcripts() -> list[str]:
    return each_of(below(os.path.expanduser("~/.cursor/projects")), "agent-transcripts")
