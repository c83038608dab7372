"""The command that takes a conversation up again in its agent."""

import re
import shlex

from hardwon.types.turns import Transcript


def resume_command(transcript: Transcript) -> str:
    """A shell command to run in the conversation's folder, or an empty string where the agent has none."""
    if transcript.agent == "pi":
        return shlex.join(["pi", "--session", transcript.path])
    # The id comes from the file: one that starts with a dash would be taken for an option.
    if not re.fullmatch(r"\w[\w.-]*", transcript.conversation):
        return ""
    program = {"claude-code": "claude --resume", "codex": "codex resume"}.get(transcript.agent)
    return f"{program} {shlex.quote(transcript.conversation)}" if program else ""
